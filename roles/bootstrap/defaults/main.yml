---
# The variables without a default leave what they govern as it is.
bootstrap_accounts: []
bootstrap_organizational_units: []
bootstrap_exclude_accounts: []
bootstrap_regions: []
bootstrap_administration_role_name: AWSCloudFormationStackSetAdministrationRole
bootstrap_execution_role_name: AWSCloudFormationStackSetExecutionRole
bootstrap_member_role_name: OrganizationAccountAccessRole
bootstrap_tags: {}
bootstrap_extend_foreign_roles: false
bootstrap_purge_delegated_administrators: false
bootstrap_account_management: false
