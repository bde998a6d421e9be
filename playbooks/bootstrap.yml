---
# Prepares an account or an organization for stack sets.
# Its variables are documented in roles/bootstrap/README.md.
- name: Prepare an account or organization for stack sets
  hosts: localhost
  connection: local
  gather_facts: false
  vars_files: [vars/shared.yml]
  vars:
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
  module_defaults:
    group/stacksets.aws.aws: "{{ stacksets_shared_options }}"
  pre_tasks:
    - name: Load the variables
      ansible.builtin.import_tasks: tasks/variables.yml
  roles:
    - stacksets.aws.bootstrap
