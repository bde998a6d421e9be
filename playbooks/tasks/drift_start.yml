---
- name: Start every detection, so that they run together
  stacksets.aws.cfn_stack_set_drift:
    name: "{{ item.name }}"
    region: "{{ item.region }}"
    call_as: "{{ item.call_as }}"
    max_age: "{{ drift_max_age | default(0, true) }}"
    max_differences: 0
    no_log_parameters: "{{ stacksets_checked.no_log_parameters[item.key.partition('@')[0]] | default('') }}"
    wait: false
  loop: "{{ drift_sets }}"
  loop_control:
    label: "{{ item.key }}"
  # The task for each set meets the same failure, and reports it.
  failed_when: false
