---
- name: Plan the waves
  stacksets.aws.cfn_stack_set_waves:
    stack_set: "{{ rollout_stack_set }}"
    waves: "{{ rollout_waves }}"
    waves_cover: "{{ rollout_waves_cover }}"
    pause: "{{ rollout_pause }}"
    check_tasks: "{{ rollout_check_tasks }}"
    rollback: "{{ rollout_rollback }}"
    rollback_when: "{{ rollout_rollback_when }}"
    backup: "{{ rollout_backup }}"
    files_dir: "{{ rollout_files_dir }}"
    require_approval: "{{ rollout_require_approval }}"
    expected_plans: >-
      {{ rollout_approved_checksums
         | default(stacksets_checksums | default(omit) if rollout_require_approval | trim | lower in ['true', 'yes', 'on', '1'] else omit) }}
  register: rollout_plan
  changed_when: rollout_plan.would_change | default(false)

- name: Roll out
  # The plan is missing where the caller ignores errors.
  when: rollout_plan is succeeded
  block:
    - name: Show the waves
      stacksets.aws.show:
        lines: "{{ rollout_plan.summary }}"

    - name: Publish the plan
      ansible.builtin.set_stats:
        aggregate: false
        data:
          stacksets_plans: "{{ rollout_plan.plans }}"
          stacksets_checksums: "{{ rollout_plan.checksums }}"

    - name: Go through the waves
      ansible.builtin.include_tasks: rollout_wave.yml
      loop: "{{ rollout_plan.waves }}"
      loop_control:
        loop_var: rollout_wave
        label: wave {{ rollout_wave.number }}
      when: rollout_wave.run or rollout_wave.pause > 0 or rollout_wave.check

  rescue:
    - name: Halt where the plan no longer holds
      ansible.builtin.fail:
        msg: >-
          The rollout halted at the task '{{ ansible_failed_task.name }}', because what it would deploy is no longer
          what was planned. Later waves are untouched, and nothing was taken back. Look at a new dry run.
      when: ansible_failed_result.approval_void | default(false)

    # After `timeout:`, no further write may be sent.
    - name: Halt where a wave was broken off
      ansible.builtin.fail:
        msg: >-
          The rollout halted at the task '{{ ansible_failed_task.name }}', which gave no result. Later waves are
          untouched, and nothing was taken back. Run again to resume, or with rollout_rollback_when: now to go back.
      when: ansible_failed_task.action == 'stacksets.aws.cfn_stack_sets' and ansible_failed_result.stack_sets is undefined

    - name: Plan the way back
      stacksets.aws.cfn_stack_set_waves:
        stack_set: "{{ rollout_stack_set }}"
        rollback: "{{ rollout_rollback }}"
        rollback_when: now
        memory: "{{ rollout_plan.rollback.memory }}"
        files_dir: "{{ rollout_files_dir }}"
      register: rollout_back_plan
      when: rollout_plan.rollback.on_failure

    - name: Go back after the failure
      ansible.builtin.include_tasks: rollout_back.yml
      vars:
        rollout_way_back: "{{ rollout_back_plan }}"
      when: rollout_plan.rollback.on_failure

    - name: Halt
      vars:
        rollout_outcomes:
          halted: "Later waves are untouched. Mend the cause and run again: it resumes, and repeats the checks."
          all: Every instance is back on rollout_rollback.
          some: The instances that had the change are back on rollout_rollback. The others are untouched.
          most: The change was taken back, but not from the instances that the warning names.
        rollout_left: >-
          {{ (rollout_result.stack_sets | default({})).values() | map(attribute='not_restored', default={}) | select | list }}
        rollout_reach: >-
          {{ 'most' if rollout_left else 'all' if rollout_back_plan.rollback.reaches_all | default(false) else 'some' }}
      ansible.builtin.fail:
        msg: >-
          The rollout halted at the task '{{ ansible_failed_task.name }}'.
          {{ rollout_outcomes[rollout_reach if rollout_plan.rollback.on_failure else 'halted'] }}

- name: Go back as asked
  ansible.builtin.include_tasks: rollout_back.yml
  vars:
    rollout_way_back: "{{ rollout_plan }}"
  when: rollout_plan.rollback.now | default(false)

- name: Show what an approver must know
  stacksets.aws.show:
    lines: "{{ rollout_plan.review | default([]) }}"
