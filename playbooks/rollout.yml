---
# Applies a change of one stack set to a few accounts at a time, and runs your checks in between.
# Its variables are documented in roles/rollout/README.md.
- name: Roll a change out in waves
  hosts: localhost
  connection: local
  gather_facts: false
  vars_files: [vars/shared.yml]
  vars:
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
    rollout_files_dir: "{{ stacksets_files_dir }}"
  module_defaults:
    group/stacksets.aws.aws: "{{ stacksets_shared_options }}"
  pre_tasks:
    - name: Load the variables
      ansible.builtin.import_tasks: tasks/variables.yml
  roles:
    - stacksets.aws.rollout
