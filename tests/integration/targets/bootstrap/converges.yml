---
# Runs the role as a dry run, for real, and again, between a deployment that fails and one that succeeds.
- name: Deploy too early
  stacksets.aws.cfn_stack_set:
    name: "{{ set_name }}"
    template: "{{ baseline_template }}"
    permission_model: "{{ bootstrap_permission_model }}"
    stack_instances: "{{ in_prod }}"
  register: early
  failed_when: "'the bootstrap role' not in early.msg | default('')"
  when: in_sandbox

- name: Clear the call log
  ansible.builtin.set_fact:
    cleared: "{{ lookup('sandbox', 'clear_calls') if in_sandbox else none }}"

- name: Dry run
  ansible.builtin.import_role:
    name: stacksets.aws.bootstrap
  check_mode: true

- name: Keep the dry run
  ansible.builtin.set_fact:
    dry: "{{ outcome }}"
    dry_writes: "{{ lookup('sandbox', 'writes') if in_sandbox else [] }}"

- name: Real run
  ansible.builtin.import_role:
    name: stacksets.aws.bootstrap

- name: Keep the real run
  ansible.builtin.set_fact:
    real: "{{ outcome }}"
    cleared: "{{ lookup('sandbox', 'clear_calls') if in_sandbox else none }}"

- name: Rerun
  ansible.builtin.import_role:
    name: stacksets.aws.bootstrap

- name: The dry run wrote nothing and foretold the plan, and the rerun is idle
  ansible.builtin.assert:
    quiet: true
    that:
      - dry_writes == []
      - dry.plan == real.plan
      - outcome is not changed
      - not in_sandbox or (real is changed and lookup('sandbox', 'writes') == [])

- name: Deploy
  stacksets.aws.cfn_stack_set:
    name: "{{ set_name }}"
    template: "{{ baseline_template }}"
    permission_model: "{{ bootstrap_permission_model }}"
    stack_instances: "{{ in_prod }}"
  register: deployed
  failed_when: deployed is failed or deployed.instance_counts.succeeded != 2
