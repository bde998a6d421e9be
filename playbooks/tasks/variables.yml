---
# Ansible would quote the path that it cannot find, and a mapping that has landed here may hold a secret.
- name: Check the name of the variables file
  ansible.builtin.fail:
    msg: stacksets_vars_file holds a mapping or several lines. Give the path of one file.
  when: stacksets_vars_file | default('', true) | trim is search('[{].*:|\n')

- name: Load the variables file
  ansible.builtin.include_vars:
    file: "{{ stacksets_vars_file | trim | realpath }}"
  when: stacksets_vars_file | default('', true) | trim | length > 0

# The filter default also steps in for a variable that is set and refers to an undefined one, which would lift a guard.
# A role's own variables are evaluated when Ansible checks its arguments.
- name: Check that no setting refers to an undefined variable
  ansible.builtin.assert:
    that: lookup('ansible.builtin.vars', item) | string is string
    quiet: true
  loop: "{{ query('ansible.builtin.varnames', '^(' ~ stacksets_optional_variables | join('|') ~ ')$') }}"
  vars:
    stacksets_optional_variables:
      - stacksets_(vars_file|region|call_as|profile|role_arn|allowed_caller_account_ids|wait_timeout|default_tags)
      - stacksets_(ignore_failed_instances|operation_preferences|detach_unreachable|acknowledge_auto_deployment)
      - stacksets_(resource_preview|protect_resources|allow_destroy|preflight)
      - "{{ stacksets_playbook_variables | default('') }}"
