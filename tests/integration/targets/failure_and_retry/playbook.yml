---
- name: Check where the calls will go
  ansible.builtin.import_playbook: ../common/destination.yml

- name: An update fails in one account, and the rerun retries only that one
  hosts: localhost
  gather_facts: false
  vars_files: [../common/organization.yml]
  vars:
    module: cfn_stack_set
    set_name: "{{ prefix }}-failure-and-retry"
    state: "{{ lookup('sandbox', 'snapshot', stack_set=set_name) }}"
    retention: "{{ state.instances | map(attribute='parameters.RetentionDays') | list }}"
    update:
      name: "{{ set_name }}"
      parameters: {RetentionDays: 90}
      operation_preferences: {failure_tolerance_count: 1}
  tasks:
    - name: Test, and clean up
      when: in_sandbox
      block:
        - name: Create the set
          stacksets.aws.cfn_stack_set:
            name: "{{ set_name }}"
            template: "{{ baseline_template }}"
            permission_model: SERVICE_MANAGED
            stack_instances:
              - deployment_targets: {organizational_unit_ids: ["{{ ous.prod.id }}"]}
                regions: ["{{ home_region }}"]

        - name: Make an account fail once
          ansible.builtin.set_fact:
            broken: "{{ lookup('sandbox', 'fail_account', account=account.prod_data.id, reason='execution_role', times=1) }}"

        - name: Update, with a failure that AWS tolerates
          stacksets.aws.cfn_stack_set:
            name: "{{ set_name }}"
            parameters: "{{ update.parameters }}"
            operation_preferences: "{{ update.operation_preferences }}"
          register: partial
          ignore_errors: true

        - name: The task fails all the same, and says where and why
          ansible.builtin.assert:
            that:
              - partial is failed and partial is changed
              - partial.operations | map(attribute='status') | list == ['SUCCEEDED']
              - account.prod_data.id in partial.msg and home_region in partial.msg and 'trust relationship' in partial.msg
              - partial.failures[0].instances == [dict(account=account.prod_data.id, region=home_region)]
              - "'Restore the role' in partial.failures[0].hint"
              - partial.plan.counts.to_update == 2
              - retention == ['90', '30']

        - name: Run the same task again
          ansible.builtin.include_tasks: ../common/steps/converges.yml
          vars:
            arguments: "{{ update }}"

        - name: Only the failed account was deployed to
          ansible.builtin.assert:
            that:
              - real.plan.to_update[home_region] == [account.prod_data.id]
              - state.operations[-1].results | map(attribute='account') | list == [account.prod_data.id]
              - retention == ['90', '90']

        - name: Slow operations down
          ansible.builtin.set_fact:
            slow: "{{ lookup('sandbox', 'configure', operation_seconds=8) }}"

        - name: Run out of time
          stacksets.aws.cfn_stack_set:
            name: "{{ set_name }}"
            parameters: {RetentionDays: 180}
            wait_timeout: 3
          register: late
          ignore_errors: true

        - name: Speed later operations up again
          ansible.builtin.set_fact:
            fast: "{{ lookup('sandbox', 'configure', operation_seconds=0.2) }}"

        - name: Resume
          stacksets.aws.cfn_stack_set:
            name: "{{ set_name }}"
            parameters: {RetentionDays: 180}
          register: resumed

        - name: The operation was left running, and the second task only saw it to its end
          ansible.builtin.assert:
            that:
              - late is failed and late.timed_out
              - late.operations[0].operation_id in late.msg
              - resumed is not changed
              - state.operations[-1].operation_id == late.operations[0].operation_id
              - retention == ['180', '180']
      always:
        - name: Clean up
          ansible.builtin.include_tasks: ../common/steps/remove.yml
