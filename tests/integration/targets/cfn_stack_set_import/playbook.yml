---
- name: Check where the calls will go
  ansible.builtin.import_playbook: ../common/destination.yml

- name: Adopt stacks that a set has released
  hosts: localhost
  gather_facts: false
  vars_files: [../common/organization.yml]
  vars:
    module: cfn_stack_set_import
    set_name: "{{ prefix }}-import"
  tasks:
    - name: Test, and clean up
      block:
        - name: Deploy a set
          stacksets.aws.cfn_stack_set:
            name: "{{ set_name }}"
            template: "{{ baseline_template }}"
            permission_model: SERVICE_MANAGED
            stack_instances:
              - deployment_targets: {organizational_unit_ids: "{{ ous.prod.id }}"}
                regions: "{{ other_region }}"
            return_instances: true
          register: deployed

        - name: Release its stacks
          stacksets.aws.cfn_stack_set_instance:
            stack_set_name: "{{ set_name }}"
            deployment_targets: {organizational_unit_ids: "{{ ous.prod.id }}"}
            regions: all
            state: absent
            retain_stacks: true

        - name: Adopt them
          ansible.builtin.include_tasks: ../common/steps/converges.yml
          vars:
            arguments:
              name: "{{ set_name }}"
              stack_ids: "{{ deployed.stack_instances | map(attribute='stack_id') | join(', ') }}"
              return_instances: true

        - name: The same stacks are instances again
          ansible.builtin.assert:
            that:
              - real.plan.targets_added[other_region] == [ous.prod.id]
              - real.plan.to_import == deployed.stack_instances | map(attribute='stack_id') | list
              - real.plan.to_import == real.stack_instances | map(attribute='stack_id') | list
              - real.instance_counts.succeeded == 2

        - name: A second stack for one place is refused
          ansible.builtin.include_tasks: ../common/steps/refuses.yml
          vars:
            arguments:
              name: "{{ set_name }}"
              stack_ids: "{{ deployed.stack_instances[0].stack_id | replace('stack/StackSet-', 'stack/other-') }}"
            says: [already holds another stack]
      always:
        - name: Clean up
          ansible.builtin.include_tasks: ../common/steps/remove.yml
