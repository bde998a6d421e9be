---
- name: Check the permission model
  ansible.builtin.fail:
    # Anything longer than a word may be another answer, with a secret in it.
    msg: >-
      bootstrap_permission_model is '{{ bootstrap_permission_model | string | regex_replace('(?s)[^\w -].*', '...') }}'.
      Give SELF_MANAGED or SERVICE_MANAGED.
  when: bootstrap_permission_model | upper not in ['SELF_MANAGED', 'SERVICE_MANAGED']

# The module refuses a blank for these options, where the role takes it for an unanswered survey question.
- name: Create the administration role and the execution roles
  stacksets.aws.cfn_stack_set_roles:
    deployment_targets: >-
      {{ bootstrap_targets if [bootstrap_accounts, bootstrap_organizational_units] | flatten | join | trim else omit }}
    regions: "{{ bootstrap_regions if [bootstrap_regions] | flatten | join | trim else omit }}"
    administration_role_name: "{{ bootstrap_administration_role_name | default('', true) | trim or omit }}"
    execution_role_name: "{{ bootstrap_execution_role_name | default('', true) | trim or omit }}"
    member_role_name: "{{ bootstrap_member_role_name | default('', true) | trim or omit }}"
    execution_actions: "{{ bootstrap_execution_actions | default(omit) }}"
    execution_statements: "{{ bootstrap_execution_statements | default(omit) }}"
    execution_policy_arns: "{{ bootstrap_execution_policy_arns | default(omit) }}"
    tags: "{{ bootstrap_tags }}"
    extend_foreign_roles: "{{ bootstrap_extend_foreign_roles | default('', true) | trim or false }}"
  vars:
    bootstrap_targets:
      organizational_unit_ids: "{{ bootstrap_organizational_units }}"
      accounts: "{{ bootstrap_accounts }}"
      account_filter_type: UNION
      exclude_accounts: "{{ bootstrap_exclude_accounts }}"
  when: bootstrap_permission_model | upper == 'SELF_MANAGED'
  register: bootstrap_roles

- name: Activate trusted access and register the delegated administrators
  stacksets.aws.cfn_stack_set_access:
    delegated_administrators: "{{ bootstrap_delegated_administrators | default(omit) }}"
    purge_delegated_administrators: "{{ bootstrap_purge_delegated_administrators | default('', true) | trim or false }}"
  when: bootstrap_permission_model | upper == 'SERVICE_MANAGED'
  register: bootstrap_access
