---
- name: Check where the calls will go
  ansible.builtin.import_playbook: ../common/destination.yml

- name: From a bare organization to a report, twice
  hosts: localhost
  gather_facts: false
  vars_files: [../common/organization.yml]
  vars:
    app: "{{ prefix }}-app"
    audit:
      - {accounts: ["{{ account.audit.id }}"], regions: ["{{ home_region }}"]}
    workloads:
      - {deployment_targets: {organizational_unit_ids: ["{{ ous.workloads.path }}"]}, regions: ["{{ home_region }}"]}
    deploy_outputs_role_name: OrganizationAccountAccessRole
    deploy_stack_sets:
      - name: "{{ app }}"
        template: topic.yml
        permission_model: SERVICE_MANAGED
        stack_instances: "{{ workloads }}"
        after: ["{{ prefix }}-logs", "{{ prefix }}-network"]
      - name: "{{ prefix }}-alarms"
        template: topic.yml
        permission_model: SERVICE_MANAGED
        stack_instances: "{{ workloads }}"
        after: ["{{ app }}"]
      - name: "{{ prefix }}-logs"
        template: topic.yml
        parameters:
          Upstream: {stack_set: "{{ prefix }}-keys", output: TopicArn}
        permission_model: SERVICE_MANAGED
        stack_instances: "{{ workloads }}"
      - name: "{{ prefix }}-network"
        template: topic.yml
        permission_model: SERVICE_MANAGED
        stack_instances: "{{ workloads }}"
        after: ["{{ prefix }}-keys"]
      - name: "{{ prefix }}-keys"
        template: topic.yml
        stack_instances: "{{ audit }}"
    rollout_stack_set: {name: "{{ app }}", parameters: {Release: "2"}}
    rollout_waves:
      - {organizational_unit_ids: ["{{ ous.dev.path }}"]}
      - {organizational_unit_ids: ["{{ ous.prod.path }}"]}
    rollout_check_tasks: health.yml
    rollout_rollback: {parameters: {Release: "1"}, tags: {Withdrawn: "2"}}
    # By account id: shared-services, prod-web, prod-data, prod-eu, dev.
    releases: "{{ app_state.instances | map(attribute='parameters.Release') | list if in_sandbox else [] }}"
    app_state: "{{ lookup('sandbox', 'snapshot', stack_set=app) }}"
  module_defaults:
    group/stacksets.aws.aws:
      region: "{{ home_region }}"
  tasks:
    - name: Make a folder for the report
      ansible.builtin.tempfile:
        state: directory
      register: scratch

    - name: Test, and clean up
      block:
        - name: Run the story
          ansible.builtin.include_tasks: tasks/story.yml

        - name: It halted, resumed with the failed check, and went back
          ansible.builtin.assert:
            that:
              - deploy_result.stack_sets.values() | map(attribute='status') | list == ['changed'] * 5
              - "'The wave is healthy' in halt"
              - passed_waves == [1, 1, 2, 3]
              - rollout_result is changed
              - prefix ~ '-alarms' in lookup('file', report_result.path)

        - name: Each account got each release once, and the sets came in order
          ansible.builtin.assert:
            that:
              - releases_at_halt == ['1', '2', '2', '1', '2']
              - releases_at_end == ['2'] * 5
              - releases == ['1'] * 5
              - app_state.instances | map(attribute='deployments') | list == [3] * 5
              - app_state.operations | map(attribute='results') | map('length') | list == [5, 1, 2, 2, 5]
              - created[0] == prefix ~ '-keys' and created[3:] == [app, prefix ~ '-alarms']
              - lookup('sandbox', 'snapshot', stack_set=prefix ~ '-logs').parameters.Upstream is match('topic-')
          vars:
            created: "{{ lookup('sandbox', 'calls', action='CreateStackSet') | map(attribute='params.StackSetName') | list }}"
          when: in_sandbox

        - name: Clear the call log
          ansible.builtin.set_fact:
            cleared: "{{ lookup('sandbox', 'clear_calls') }}"
          when: in_sandbox

        - name: Run the story again
          ansible.builtin.include_tasks: tasks/story.yml

        - name: Nothing has changed
          ansible.builtin.assert:
            that:
              - bootstrap_roles is not changed
              - deploy_result is not changed
              - rollout_result is not changed
              - report_result is not changed
              - not in_sandbox or lookup('sandbox', 'calls') | length > 0
              - not in_sandbox or lookup('sandbox', 'writes') | length == 0
      always:
        - name: Remove the sets
          ansible.builtin.include_role:
            name: stacksets.aws.deploy
          vars:
            deploy_state: absent
            deploy_purge_instances: true

        - name: Remove the report
          ansible.builtin.file:
            path: "{{ scratch.path }}"
            state: absent
