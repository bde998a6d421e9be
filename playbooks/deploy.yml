---
- name: Deploy stack sets
  hosts: localhost
  connection: local
  gather_facts: false
  vars:
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
    deploy_files_dir: "{{ stacksets_vars_file | default('', true) | trim | dirname | realpath }}"
  module_defaults:
    group/stacksets.aws.aws:
      region: "{{ stacksets_region | default('') }}"
      call_as: "{{ stacksets_call_as | default('') }}"
      profile: "{{ stacksets_profile | default('') }}"
      assume_role: "{{ stacksets_assume_role | default(omit) }}"
      allowed_caller_account_ids: "{{ stacksets_allowed_caller_account_ids | default(omit) }}"
      operation_preferences: "{{ stacksets_operation_preferences | default('') }}"
      default_tags: "{{ stacksets_default_tags | default('') }}"
      wait_timeout: "{{ stacksets_wait_timeout | default('') }}"
  pre_tasks:
    - name: Load the variables
      ansible.builtin.import_tasks: tasks/variables.yml
  roles:
    - stacksets.aws.deploy
