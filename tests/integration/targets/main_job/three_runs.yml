---
# Runs the two tasks of `job` as a dry run, for real, and again. Leaves `dry`, `real` and `writes`.
- name: Clear the call log
  ansible.builtin.set_fact:
    cleared: "{{ lookup('sandbox', 'clear_calls') if in_sandbox else none }}"

- name: Dry run
  ansible.builtin.include_tasks:
    file: "{{ job }}"
    apply: {check_mode: true}

- name: Keep the dry run's results
  ansible.builtin.set_fact:
    dry: ["{{ first }}", "{{ second }}"]
    dry_writes: "{{ lookup('sandbox', 'writes') if in_sandbox else [] }}"

- name: Real run
  ansible.builtin.include_tasks: "{{ job }}"

- name: Keep the real run's results
  ansible.builtin.set_fact:
    real: ["{{ first }}", "{{ second }}"]
    writes: "{{ lookup('sandbox', 'writes') if in_sandbox else [] }}"

- name: Rerun
  ansible.builtin.include_tasks: "{{ job }}"

- name: The dry run wrote nothing and foretold the real run, and the rerun is idle
  ansible.builtin.assert:
    that:
      - dry_writes == []
      - (dry + real) | reject('changed') | list == []
      - dry[0].plan == real[0].plan
      # A dry run sees AWS as it is now, so the second task plans without the first one's work.
      - dry[1].plan.stack_set == real[1].plan.stack_set
      - dry[1].plan.to_create == real[1].plan.to_create
      - dry[1].plan.to_update == real[1].plan.to_update
      - dry[1].plan.targets_added == real[1].plan.targets_added
      - first is not changed and second is not changed
      - not in_sandbox or lookup('sandbox', 'writes') | length == writes | length
