---
- name: Plan the waves
  stacksets.aws.cfn_stack_set_waves:
    stack_set: "{{ rollout_stack_set }}"
    waves: "{{ rollout_waves }}"
    pause: "{{ rollout_pause }}"
    check_tasks: "{{ rollout_check_tasks }}"
    rollback: "{{ rollout_rollback }}"
    rollback_when: "{{ rollout_rollback_when }}"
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
      ansible.builtin.debug:
        msg: "{{ rollout_plan.summary }}"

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
    - name: Go back after the failure
      ansible.builtin.include_tasks: rollout_back.yml
      when: rollout_plan.rollback.on_failure

    - name: Halt
      ansible.builtin.fail:
        msg: >-
          The rollout halted at the task '{{ ansible_failed_task.name }}'.
          {{ 'Every instance is back on rollout_rollback.' if rollout_plan.rollback.on_failure
             else 'Later waves are untouched. Mend the cause and run again: it resumes, and repeats the checks.' }}

- name: Go back as asked
  ansible.builtin.include_tasks: rollout_back.yml
  when: rollout_plan.rollback.now | default(false)
