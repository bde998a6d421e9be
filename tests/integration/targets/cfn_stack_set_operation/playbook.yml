---
- name: Check where the calls will go
  ansible.builtin.import_playbook: ../common/destination.yml

- name: Wait for operations, and stop them
  hosts: localhost
  gather_facts: false
  vars_files: [../common/organization.yml]
  vars:
    module: cfn_stack_set_operation
    set_name: "{{ prefix }}-operation"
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
            wait: false
          register: started

        - name: Wait for the rollout
          stacksets.aws.cfn_stack_set_operation:
            name: "{{ set_name }}"
            operation_ids: "{{ started.operations | map(attribute='operation_id') }}"
          register: finished

        - name: It has succeeded, and waiting is no change
          ansible.builtin.assert:
            that:
              - finished is not changed
              - finished.operations | map(attribute='status') | list == ['SUCCEEDED']

        - name: Stop a long operation, which only the sandbox can be trusted to supply
          when: in_sandbox
          block:
            - name: Start someone else's operation
              ansible.builtin.set_fact:
                foreign: "{{ lookup('sandbox', 'start_foreign_operation', stack_set=set_name, seconds=600) }}"
                quick_stops: "{{ lookup('sandbox', 'configure', stop_seconds=0.2) }}"

            - name: Stop all
              ansible.builtin.include_tasks: ../common/steps/converges.yml
              vars:
                arguments: {name: "{{ set_name }}", operation_ids: all, state: stopped}

            - name: It has stopped
              ansible.builtin.assert:
                that:
                  - real.plan.to_stop == [foreign]
                  - real.operations | map(attribute='status') | list == ['STOPPED']

        - name: An unknown id is refused
          ansible.builtin.include_tasks: ../common/steps/refuses.yml
          vars:
            arguments: {name: "{{ set_name }}", operation_ids: nope, state: stopped}
            says: [operation_ids, nope]
      always:
        - name: Clean up
          ansible.builtin.include_tasks: ../common/steps/remove.yml
