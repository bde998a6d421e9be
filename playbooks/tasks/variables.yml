---
- name: Look through the variables
  ansible.builtin.set_fact:
    stacksets_checked: >-
      {{ lookup('stacksets.aws.check_variables', stacksets_vars_file | default('', true) | string,
                deploys=stacksets_playbook_deploys | default(false)) }}

# plan and apply show the problems later, once they have put them into their files.
- name: Check the variables
  stacksets.aws.show:
    result:
      msg: "{{ stacksets_checked.problems | join('\n') }}"
      review: "{{ [''] if stacksets_playbook_leaves_files | default(false) else [] }}"

# From -v on, this task would print all that it loads.
- name: Load the variables file
  ansible.builtin.include_vars:
    file: "{{ stacksets_vars_file | default('', true) | trim | default(playbook_dir ~ '/vars/none.yml', true) | expanduser | realpath }}"
  no_log: true

# The filter default also steps in for a variable that is set and refers to an undefined one, which would lift a guard.
# A role's own variables are evaluated when Ansible checks its arguments.
- name: Check that no setting refers to an undefined variable
  ansible.builtin.assert:
    that: query('ansible.builtin.vars', *stacksets_set_variables) | string is string
    quiet: true
  vars:
    stacksets_set_variables: "{{ query('ansible.builtin.varnames', '^(' ~ stacksets_optional_variables | join('|') ~ ')$') }}"
    stacksets_optional_variables:
      - stacksets_(vars_file|region|call_as|profile|role_arn|allowed_caller_account_ids|wait_timeout|default_tags)
      - stacksets_(ignore_failed_instances|operation_preferences|detach_unreachable|acknowledge_auto_deployment)
      - stacksets_(resource_preview|protect_resources|allow_destroy|preflight|update_no_echo|ignore_alarms)
      - stacksets_(member_role_name|revision)
      - "{{ stacksets_playbook_variables | default('') }}"
