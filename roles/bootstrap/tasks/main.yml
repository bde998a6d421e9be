---
- name: Check the permission model
  ansible.builtin.fail:
    # Anything longer than a word may be another answer, with a secret in it.
    msg: >-
      bootstrap_permission_model is '{{ bootstrap_permission_model | string | regex_replace('(?s)[^\w -].*', '...') }}'.
      Give SELF_MANAGED or SERVICE_MANAGED.
  when: bootstrap_permission_model | upper not in ['SELF_MANAGED', 'SERVICE_MANAGED']

- name: Check the roles for member accounts
  ansible.builtin.fail:
    msg: "{{ bootstrap_problem }}"
  when: bootstrap_problem | length > 0
  vars:
    bootstrap_reader: "{{ bootstrap_reader_role_name | default('', true) | trim }}"
    bootstrap_repairer: "{{ bootstrap_repair_role_name | default('', true) | trim }}"
    bootstrap_actions: "{{ [bootstrap_repair_actions | default('', true)] | flatten | join | trim }}"
    bootstrap_problem: >-
      {{ 'bootstrap_repair_role_name and bootstrap_repair_actions need bootstrap_reader_role_name. Give that too.'
         if (bootstrap_repairer or bootstrap_actions) and not bootstrap_reader else
         'bootstrap_reader_role_name is deployed by a service-managed set. Set bootstrap_permission_model to SERVICE_MANAGED.'
         if bootstrap_reader and bootstrap_permission_model | upper != 'SERVICE_MANAGED' else
         'bootstrap_repair_role_name and bootstrap_repair_actions go together. Give both, or neither.'
         if (bootstrap_repairer | length > 0) != (bootstrap_actions | length > 0) and bootstrap_repairer != 'none' else
         'bootstrap_repair_role_name is the same as bootstrap_reader_role_name, which only reads. Give another name.'
         if bootstrap_reader and bootstrap_repairer | lower == bootstrap_reader | lower else '' }}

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
    account_management: "{{ bootstrap_account_management | default('', true) | trim or false }}"
  when: bootstrap_permission_model | upper == 'SERVICE_MANAGED'
  register: bootstrap_access

# A role is global, so one region is enough.
- name: Put a role to read with into every member account
  stacksets.aws.cfn_stack_set:
    name: stacksets-member-roles
    call_as: "{{ bootstrap_access.call_as }}"
    template: member-roles.yml
    capabilities: [CAPABILITY_NAMED_IAM]
    parameters:
      TrustedAccounts: "{{ [bootstrap_access.management_account] + bootstrap_access.delegated_administrators }}"
      ReaderRoleName: "{{ bootstrap_reader_role_name | trim }}"
      RepairRoleName: "{{ bootstrap_repair_role_name | default('', true) | trim or bootstrap_kept }}"
      RepairActions: >-
        {{ [bootstrap_repair_actions | default('', true)] | flatten | join(' ') | replace(',', ' ') | split
           or bootstrap_kept }}
    permission_model: SERVICE_MANAGED
    auto_deployment: {enabled: true}
    stack_instances:
      - deployment_targets: {organizational_unit_ids: [/]}
        regions: ["{{ bootstrap_access.region }}"]
  vars:
    bootstrap_kept: {use_previous_value: true}
  when: bootstrap_reader_role_name | default('', true) | trim | length > 0
  register: bootstrap_member_roles
