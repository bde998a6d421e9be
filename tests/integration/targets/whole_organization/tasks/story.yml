---
# Ends on release 1, with release 2 marked as withdrawn in a tag. That mark, read from AWS, is all that keeps a second
# pass from trying release 2 again: every other task runs in both passes.
- name: Activate trusted access
  ansible.builtin.include_role:
    name: stacksets.aws.bootstrap
  vars:
    bootstrap_permission_model: SERVICE_MANAGED

- name: Create the roles for the self-managed set
  ansible.builtin.include_role:
    name: stacksets.aws.bootstrap
  vars:
    bootstrap_permission_model: SELF_MANAGED
    bootstrap_accounts: ["{{ account.audit.id }}"]
    bootstrap_execution_actions: ["sns:*"]

- name: Deploy five dependent sets
  ansible.builtin.include_role:
    name: stacksets.aws.deploy

- name: Try release 2, unless it has been withdrawn
  when: deploy_result.stack_sets[app].stack_set.tags.Withdrawn | default('') != '2'
  block:
    - name: Meet a failing check
      block:
        - name: Roll out while an account of the second wave is unhealthy
          ansible.builtin.include_role:
            name: stacksets.aws.rollout
          vars:
            unhealthy_accounts: ["{{ account.prod_web.id }}"]
            rollout_rollback_when: never
      rescue:
        - name: Note the halt
          ansible.builtin.set_fact:
            halt: "{{ ansible_failed_result.msg }}"
            releases_at_halt: "{{ releases }}"

    - name: Resume
      ansible.builtin.include_role:
        name: stacksets.aws.rollout
      vars:
        unhealthy_accounts: []

    - name: Note the finished rollout
      ansible.builtin.set_fact:
        releases_at_end: "{{ releases }}"

- name: Go back to release 1
  ansible.builtin.include_role:
    name: stacksets.aws.rollout
  vars:
    rollout_rollback_when: now

- name: Write the report
  ansible.builtin.include_role:
    name: stacksets.aws.report
  vars:
    report_path: "{{ scratch.path }}/report.html"
