---
- name: Check where the calls will go
  ansible.builtin.import_playbook: ../common/destination.yml

- name: An assumed role outlives its session, and a wrong account is refused
  hosts: localhost
  gather_facts: false
  vars_files: [../common/organization.yml]
  vars:
    module: cfn_stack_set
    set_name: "{{ prefix }}-credentials"
    state: "{{ lookup('sandbox', 'snapshot', stack_set=set_name) }}"
    definition:
      name: "{{ set_name }}"
      template: "{{ baseline_template }}"
      permission_model: SERVICE_MANAGED
      call_as: DELEGATED_ADMIN
      allowed_caller_account_ids: ["{{ account.audit.id }}"]
      stack_instances:
        - deployment_targets: {organizational_unit_ids: ["{{ ous.dev.id }}"]}
          regions: ["{{ home_region }}"]
  tasks:
    - name: Test, and clean up
      block:
        - name: The management account's own credentials are refused
          ansible.builtin.include_tasks: ../common/steps/refuses.yml
          vars:
            arguments: "{{ definition }}"
            says: [allowed_caller_account_ids, "{{ account.management.id }}"]

        - name: Make operations longer than sessions
          ansible.builtin.set_fact:
            slow: "{{ lookup('sandbox', 'configure', operation_seconds=4, session_seconds=2) }}"
          when: in_sandbox

        - name: Deploy as the role
          ansible.builtin.include_tasks: ../common/steps/converges.yml
          vars:
            arguments: "{{ definition | combine({'assume_role': {'role_arn': delegated_role_arn}}) }}"

        - name: The session expired during the wait, and the task went on
          ansible.builtin.assert:
            that:
              - real.operations | map(attribute='status') | list == ['SUCCEEDED']
              - not in_sandbox or writes | map(attribute='account') | unique | list == [account.audit.id]
              - not in_sandbox or polls | map(attribute='error') | select | select('search', 'ExpiredToken') | list != []
          vars:
            polls: "{{ lookup('sandbox', 'calls', action='DescribeStackSetOperation') }}"

        - name: Speed operations up again
          ansible.builtin.set_fact:
            fast: "{{ lookup('sandbox', 'configure', operation_seconds=0.2) }}"
          when: in_sandbox
      always:
        - name: Clean up
          ansible.builtin.include_tasks: ../common/steps/remove.yml
