---
- name: Check where the calls will go
  ansible.builtin.import_playbook: ../common/destination.yml

- name: A change reaches a canary first, and the rest later
  hosts: localhost
  gather_facts: false
  vars_files: [../common/organization.yml]
  vars:
    module: cfn_stack_set
    set_name: "{{ prefix }}-canary"
    state: "{{ lookup('sandbox', 'snapshot', stack_set=set_name) }}"
    retention: "{{ state.instances | map(attribute='parameters.RetentionDays') | list }}"
    change:
      name: "{{ set_name }}"
      parameters: {RetentionDays: 90}
    canary: "{{ state.instances | selectattr('account', 'eq', account.dev.id) | first }}"
  tasks:
    - name: Test, and clean up
      block:
        - name: Create the set
          stacksets.aws.cfn_stack_set:
            name: "{{ set_name }}"
            template: "{{ baseline_template }}"
            permission_model: SERVICE_MANAGED
            stack_instances:
              - deployment_targets: {organizational_unit_ids: ["{{ ous.workloads.id }}"]}
                regions: ["{{ home_region }}"]

        - name: A canary without an instance is refused
          ansible.builtin.include_tasks: ../common/steps/refuses.yml
          vars:
            arguments: "{{ change | combine({'update_targets': {'accounts': [account.audit.id]}}) }}"
            says: [update_targets, "{{ account.audit.id }}"]

        - name: Update one OU
          ansible.builtin.include_tasks: ../common/steps/converges.yml
          vars:
            arguments: "{{ change | combine({'update_targets': {'organizational_unit_ids': [ous.dev.path]}}) }}"

        - name: Only the canary has the new value
          ansible.builtin.assert:
            that:
              - real.plan.to_update[home_region] == [account.dev.id]
              - not in_sandbox or canary.parameters.RetentionDays == '90'
              - not in_sandbox or retention | sort == ['30', '30', '30', '30', '90']

        - name: Update the rest
          ansible.builtin.include_tasks: ../common/steps/converges.yml
          vars:
            arguments: "{{ change }}"

        - name: The canary was neither deployed to again nor marked outdated
          ansible.builtin.assert:
            that:
              - real.plan.counts.to_update == 4
              - account.dev.id not in real.plan.to_update[home_region]
              - not in_sandbox or canary.deployments == 2
              - not in_sandbox or state.instances | map(attribute='status') | unique | list == ['CURRENT']
              - not in_sandbox or retention == ['90'] * 5
      always:
        - name: Clean up
          ansible.builtin.include_tasks: ../common/steps/remove.yml
