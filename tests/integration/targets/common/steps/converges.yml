---
# Runs `module` with `arguments` as a dry run, for real, and again. Leaves `dry`, `real`, `rerun` and `writes`.
- name: Clear the call log
  ansible.builtin.set_fact:
    cleared: "{{ lookup('sandbox', 'clear_calls') if in_sandbox else none }}"

- name: Dry run
  action: stacksets.aws.{{ module }}
  args: "{{ arguments }}"
  check_mode: true
  register: dry

- name: The dry run announces a change and writes nothing
  ansible.builtin.assert:
    quiet: true
    that:
      - dry is changed
      - not in_sandbox or lookup('sandbox', 'writes') == []

- name: Real run
  action: stacksets.aws.{{ module }}
  args: "{{ arguments }}"
  register: real

- name: Keep the real run's writes
  ansible.builtin.set_fact:
    writes: "{{ lookup('sandbox', 'writes') if in_sandbox else [] }}"

- name: Rerun
  action: stacksets.aws.{{ module }}
  args: "{{ arguments }}"
  register: rerun

- name: The real run followed the dry run's plan, and the rerun is idle
  ansible.builtin.assert:
    quiet: true
    that:
      - real is changed
      - real.get('plan') == dry.get('plan')
      - rerun is not changed
      - not in_sandbox or writes | length > 0
      - not in_sandbox or lookup('sandbox', 'writes') | length == writes | length
