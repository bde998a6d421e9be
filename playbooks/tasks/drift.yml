---
- name: Detect drift in {{ drift_set.key }}
  stacksets.aws.cfn_stack_set_drift:
    name: "{{ drift_set.name }}"
    region: "{{ drift_set.region }}"
    call_as: "{{ drift_set.call_as }}"
    # Old enough to take the detection that this run has started.
    max_age: "{{ drift_max_age | default(0, true) | int + (drift_elapsed | int if drift_sets | length > 1 else 0) }}"
    no_log_parameters: "{{ stacksets_checked.no_log_parameters[drift_set.key.partition('@')[0]] | default('') }}"
    fail_on_drift: "{{ drift_fail | default(true) | string | trim or true }}"
  vars:
    # The margin covers the module's start and a clock that differs from AWS's.
    drift_elapsed: "{{ now().timestamp() - drift_began | float + 30 }}"
  # One set must not hide the others.
  failed_when: false
  register: drift_result

- name: Note the result of {{ drift_set.key }}
  ansible.builtin.set_fact:
    drift_found: "{{ drift_found | combine({drift_set.key: drift_counted}) }}"
    drift_lines: "{{ drift_lines + [drift_line] }}"
    drift_problems: "{{ drift_problems + ([drift_named_problem] if drift_result.msg is defined else []) }}"
  vars:
    drift_named_problem: >-
      {{ '' if drift_result.msg.startswith(drift_set.key ~ ' ') else drift_set.key ~ ': ' }}{{ drift_result.msg }}
    drift_counted:
      drift_status: "{{ drift_result.drift_status | default('UNKNOWN') }}"
      drift_counts: "{{ drift_result.drift_counts | default({}) }}"
    drift_line: >-
      {{ drift_set.key }}: {{ drift_counted.drift_status }},
      {{ drift_counted.drift_counts.in_sync | default(0) }} of {{ drift_counted.drift_counts.total | default(0) }} instances in sync
