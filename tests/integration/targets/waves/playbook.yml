---
- name: Check where the calls will go
  ansible.builtin.import_playbook: ../common/destination.yml

- name: A change goes through waves, and comes back when an alarm is on
  hosts: localhost
  gather_facts: false
  vars_files: [../common/organization.yml]
  vars:
    module: cfn_stack_set
    set_name: "{{ prefix }}-waves"
    state: "{{ lookup('sandbox', 'snapshot', stack_set=set_name) }}"
    retention: "{{ state.instances | map(attribute='parameters.RetentionDays') | list }}"
    change:
      name: "{{ set_name }}"
      parameters: {RetentionDays: 90}
    # A survey gives a list as text.
    waves: "- organizational_unit_ids: [{{ ous.dev.path }}]\n- percent: 40"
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

        - name: Update the first wave
          ansible.builtin.include_tasks: ../common/steps/converges.yml
          vars:
            arguments: "{{ change | combine({'waves': waves, 'through_wave': 1}) }}"

        - name: Only development has the new value
          ansible.builtin.assert:
            that:
              - real.plan.waves | map(attribute='count') | list == [1, 2, 2]
              - real.waves_left == 2
              - not in_sandbox or retention | sort == ['30', '30', '30', '30', '90']

        - name: A task without waves does not finish the rollout
          ansible.builtin.include_tasks: ../common/steps/refuses.yml
          vars:
            arguments: "{{ change }}"
            says: ["waves: none"]

        - name: Update the rest
          ansible.builtin.include_tasks: ../common/steps/converges.yml
          vars:
            arguments: "{{ change | combine({'waves': waves, 'wave_pause': 1}) }}"

        - name: Trip an alarm in the pause
          when: in_sandbox
          block:
            - name: Let the alarm go off soon
              ansible.builtin.set_fact:
                quiet: "{{ lookup('sandbox', 'set_alarm', name='all errors', type='CompositeAlarm') }}"
                loud: "{{ lookup('sandbox', 'set_alarm', name='all errors', state='ALARM', type='CompositeAlarm', after_seconds=5) }}"

            - name: Ship the next change
              stacksets.aws.cfn_stack_set:
                name: "{{ set_name }}"
                parameters: {RetentionDays: 365}
                waves: "{{ waves }}"
                wave_pause: 60
                wave_alarms: [all errors]
                rollback: previous
              register: tripped
              failed_when: tripped is not failed

            - name: No instance has it
              ansible.builtin.assert:
                that:
                  - "'The alarm all errors is on' in tripped.msg"
                  - retention == ['90'] * 5
      always:
        - name: Clean up
          ansible.builtin.include_tasks: ../common/steps/remove.yml
