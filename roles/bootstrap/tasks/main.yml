---
- name: Check the permission model
  ansible.builtin.fail:
    msg: bootstrap_permission_model is '{{ bootstrap_permission_model }}'. Give SELF_MANAGED or SERVICE_MANAGED.
  when: bootstrap_permission_model | upper not in ['SELF_MANAGED', 'SERVICE_MANAGED']

- name: Create the administration role and the execution roles
  stacksets.aws.cfn_stack_set_roles:
    deployment_targets: "{{ bootstrap_targets if bootstrap_accounts or bootstrap_organizational_units else omit }}"
    regions: "{{ bootstrap_regions or omit }}"
    administration_role_name: "{{ bootstrap_administration_role_name or omit }}"
    execution_role_name: "{{ bootstrap_execution_role_name or omit }}"
    member_role_name: "{{ bootstrap_member_role_name or omit }}"
    execution_actions: "{{ bootstrap_execution_actions | default(omit) }}"
    execution_statements: "{{ bootstrap_execution_statements | default(omit) }}"
    execution_policy_arns: "{{ bootstrap_execution_policy_arns | default(omit) }}"
    tags: "{{ bootstrap_tags }}"
    extend_foreign_roles: "{{ bootstrap_extend_foreign_roles }}"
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
    purge_delegated_administrators: "{{ bootstrap_purge_delegated_administrators }}"
  when: bootstrap_permission_model | upper == 'SERVICE_MANAGED'
  register: bootstrap_access
