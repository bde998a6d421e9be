---
- name: Check where the calls will go
  ansible.builtin.import_playbook: ../common/destination.yml

- name: A template goes into an OU, changes, and is removed
  hosts: localhost
  gather_facts: false
  vars_files: [../common/organization.yml]
  vars:
    set_name: "{{ prefix }}-main-job"
    state: "{{ lookup('sandbox', 'snapshot', stack_set=set_name) }}"
    regions: ["{{ home_region }}", "{{ other_region }}"]
    members: "{{ [account.audit.id, account.log_archive.id] | sort }}"
    everywhere: "{{ {home_region: members, other_region: members} }}"
    deployed: "{{ state.instances | map(attribute='parameters') | unique | list }}"
  module_defaults:
    group/stacksets.aws.aws:
      region: "{{ home_region }}"
      assume_role: {role_arn: "{{ delegated_role_arn }}"}
      call_as: DELEGATED_ADMIN
      operation_preferences: {max_concurrent_percentage: 25, concurrency_mode: SOFT_FAILURE_TOLERANCE}
  tasks:
    - name: Test, and clean up
      block:
        - name: Deploy from nothing
          ansible.builtin.include_tasks: three_runs.yml
          vars: {job: deploy.yml, encrypt: true, retention: 365}

        - name: Both accounts have the stack in both regions
          ansible.builtin.assert:
            that:
              - real[0].plan.stack_set == 'create'
              - real[0].stack_set.managed_execution
              - real[0].stack_set.auto_deployment.enabled
              - real[1].plan.to_create == everywhere
              - real[1].plan.targets_added[home_region] == [ous.security.id]
              - real[1].instance_counts.succeeded == 4
              - not in_sandbox or writes | map(attribute='action') | list == ['CreateStackSet', 'CreateStackInstances']
              - not in_sandbox or writes[1].params.OperationPreferences.MaxConcurrentPercentage | int == 25
              - not in_sandbox or deployed == [dict(RetentionDays='365', Encrypt='true')]

        - name: Change a parameter and an override
          ansible.builtin.include_tasks: three_runs.yml
          vars: {job: deploy.yml, encrypt: false, retention: 180}

        - name: Every stack is updated in place
          ansible.builtin.assert:
            that:
              - real[0].plan.changes == ['parameters']
              - real[0].plan.to_update == everywhere
              - real[1].plan.to_update == everywhere
              - not in_sandbox or writes | map(attribute='action') | list == ['UpdateStackSet', 'UpdateStackInstances']
              - not in_sandbox or deployed == [dict(RetentionDays='180', Encrypt='false')]
              - not in_sandbox or lookup('sandbox', 'deleted_stacks') == []

        - name: Remove one region, and then the set with the rest
          ansible.builtin.include_tasks: three_runs.yml
          vars: {job: remove.yml}

        - name: Nothing is left
          ansible.builtin.assert:
            that:
              - real[0].plan.to_delete == {other_region:members}
              - real[1].plan.stack_set == 'delete'
              - real[1].stack_set is none
              - not in_sandbox or not state
              - not in_sandbox or lookup('sandbox', 'deleted_stacks') | length == 4
      always:
        - name: Clean up
          ansible.builtin.include_tasks: ../common/steps/remove.yml
