---
# Runs `module` with `arguments`. It must fail before any write, with each text of `says` in its message.
- name: Clear the call log
  ansible.builtin.set_fact:
    cleared: "{{ lookup('sandbox', 'clear_calls') if in_sandbox else none }}"

- name: Run with bad input
  action: stacksets.aws.{{ module }}
  args: "{{ arguments }}"
  register: refused
  ignore_errors: true

- name: The task failed clearly, before any write
  ansible.builtin.assert:
    quiet: true
    that:
      - refused is failed
      - refused is not changed
      - says | length > 0
      - says | reject('in', refused.msg) | list == []
      - not in_sandbox or lookup('sandbox', 'writes') == []
