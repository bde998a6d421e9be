---
- name: Check where the calls will go
  ansible.builtin.import_playbook: ../common/destination.yml

- name: Take one set through each of the three repairs
  hosts: localhost
  gather_facts: false
  vars_files: [../common/organization.yml]
  vars:
    module: cfn_stack_set_repair
    set_name: "{{ prefix }}-repair"
    web: "{{ account.prod_web.id }}"
    wanted:
      name: "{{ set_name }}"
      template: "{{ baseline_template }}"
      permission_model: SERVICE_MANAGED
      stack_instances:
        - deployment_targets: {organizational_unit_ids: "{{ ous.prod.id }}"}
          regions: "{{ other_region }}"
          parameter_overrides: {RetentionDays: 7}
  module_defaults:
    group/stacksets.aws.aws: {member_role_name: OrganizationAccountAccessRole}
  tasks:
    # Only the sandbox can break a stack in these ways.
    - name: Test, and clean up
      when: in_sandbox
      block:
        - name: Deploy a set
          action: stacksets.aws.cfn_stack_set
          args: "{{ wanted }}"

        - name: Let an update and its rollback fail
          ansible.builtin.set_fact:
            bent: >-
              {{ lookup('sandbox', 'fail_account', account=web, reason='cancelled', resource='AuditLog',
                        message='The key is disabled.', rollback_fails=true, times=1) }}

        - name: Update
          stacksets.aws.cfn_stack_set:
            name: "{{ set_name }}"
            tags: {release: "2"}
          register: broken
          ignore_errors: true

        - name: The failure has its cause, and the command that mends it
          ansible.builtin.assert:
            that:
              - broken.failures[0].root_cause.reason == 'The key is disabled.'
              - "'repair_fix=rollback' in broken.msg"

        - name: Finish the rollback
          ansible.builtin.include_tasks: ../common/steps/converges.yml
          vars:
            arguments: {name: "{{ set_name }}", fix: rollback}

        - name: Retry the update
          stacksets.aws.cfn_stack_set:
            name: "{{ set_name }}"
            tags: {release: "2"}

        - name: Make an instance inoperable
          ansible.builtin.set_fact:
            before: "{{ lookup('sandbox', 'snapshot', stack_set=set_name).instances }}"
            bent: "{{ lookup('sandbox', 'make_inoperable', stack_set=set_name, account=web, region=other_region) }}"

        - name: Make a folder for the journal
          ansible.builtin.tempfile:
            state: directory
          register: folder

        - name: Bring it back
          ansible.builtin.include_tasks: ../common/steps/converges.yml
          vars:
            arguments: {name: "{{ set_name }}", fix: inoperable, journal_path: "{{ folder.path }}/journal.json"}

        - name: Change a resource by hand
          ansible.builtin.set_fact:
            bent: >-
              {{ lookup('sandbox', 'drift', stack_set=set_name, account=web, region=other_region,
                        resource='AuditLog', property_path='/RetentionInDays', expected=7, actual=1) }}

        - name: Find the drift
          stacksets.aws.cfn_stack_set_drift:
            name: "{{ set_name }}"

        - name: Put it back
          ansible.builtin.include_tasks: ../common/steps/converges.yml
          vars:
            arguments: {name: "{{ set_name }}", fix: drift}

        - name: Plan
          action: stacksets.aws.cfn_stack_set
          args: "{{ wanted }}"
          check_mode: true
          register: plan

        - name: Detect drift
          stacksets.aws.cfn_stack_set_drift:
            name: "{{ set_name }}"
          register: drift

        - name: The plan is idle, nothing has drifted, and every stack is the one that it was
          ansible.builtin.assert:
            that:
              - plan is not changed
              - drift.drift_status == 'IN_SYNC'
              - after | map(attribute='stack_id') | list == before | map(attribute='stack_id') | list
              - after | map(attribute='overrides') | list == before | map(attribute='overrides') | list
              - lookup('sandbox', 'deleted_stacks') == []
          vars:
            after: "{{ lookup('sandbox', 'snapshot', stack_set=set_name).instances }}"
      always:
        - name: Remove the journal
          ansible.builtin.file:
            path: "{{ folder.path }}"
            state: absent
          when: folder.path is defined

        - name: Clean up
          ansible.builtin.include_tasks: ../common/steps/remove.yml
