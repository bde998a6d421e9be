---
# Some types are raw because a survey sends blanks. The module checks each value.
argument_specs:
  main:
    short_description: Prepare an account or an organization for stack sets
    version_added: 1.0.0
    author: stacksets.aws contributors (!UNKNOWN)
    description:
      - This role prepares AWS for one of the two kinds of stack set.
      - A self-managed set deploys through two IAM roles, the administration role and the execution role. For such sets,
        this role creates both with M(stacksets.aws.cfn_stack_set_roles), and registers the result as
        C(bootstrap_roles).
      - A service-managed set deploys through AWS Organizations. For such sets, this role lets StackSets act in the
        organization with M(stacksets.aws.cfn_stack_set_access), and registers the result as C(bootstrap_access).
      - Credentials and the region come from the environment, or from C(module_defaults) for C(group/stacksets.aws.aws).
    options:
      bootstrap_permission_model:
        description:
          - The kind of set to prepare for, which is V(SELF_MANAGED) or V(SERVICE_MANAGED), in upper or lower case.
        type: str
        required: true
      bootstrap_accounts:
        description:
          - For self-managed sets, the accounts that get the execution role, by id or name.
          - If you give neither accounts nor organizational units, only the caller's own account gets the role.
        type: list
        elements: raw
        default: []
      bootstrap_organizational_units:
        description:
          - For self-managed sets, the organizational units whose accounts also get the execution role, by id or path.
        type: list
        elements: raw
        default: []
      bootstrap_exclude_accounts:
        description: For self-managed sets, the accounts to leave out, by id or name.
        type: list
        elements: raw
        default: []
      bootstrap_regions:
        description:
          - For self-managed sets, the regions that stacks will be deployed to. The administration role is made to trust
            CloudFormation in each opt-in region among them.
        type: list
        elements: raw
        default: []
      bootstrap_administration_role_name:
        description: For self-managed sets, the name of the role that CloudFormation assumes in the caller's account.
        type: str
        default: AWSCloudFormationStackSetAdministrationRole
      bootstrap_execution_role_name:
        description: For self-managed sets, the name of the role that deploys stacks in each target account.
        type: str
        default: AWSCloudFormationStackSetExecutionRole
      bootstrap_member_role_name:
        description:
          - For self-managed sets, the existing role to assume in each other account in order to create the execution
            role.
        type: str
        default: OrganizationAccountAccessRole
      bootstrap_execution_actions:
        description: For self-managed sets, the IAM actions that your templates need. They are allowed on any resource.
        type: list
        elements: str
      bootstrap_execution_statements:
        description: For self-managed sets, a list of the IAM policy statements that your templates need.
        type: raw
      bootstrap_execution_policy_arns:
        description:
          - For self-managed sets, the managed policies that the execution role should have. Any other is detached.
        type: list
        elements: str
      bootstrap_tags:
        description: For self-managed sets, a mapping of tags for the IAM roles.
        type: raw
        default: {}
      bootstrap_extend_foreign_roles:
        description:
          - For self-managed sets, whether to add missing trust and permissions to an IAM role that someone else made,
            instead of failing.
        type: raw
        default: false
      bootstrap_delegated_administrators:
        description:
          - For service-managed sets, the delegated administrators by id or name. These are member accounts that may
            manage stack sets for the organization.
        type: list
        elements: raw
      bootstrap_purge_delegated_administrators:
        description: For service-managed sets, whether to deregister the delegated administrators that are not listed.
        type: raw
        default: false
      bootstrap_reader_role_name:
        description:
          - For service-managed sets, the name of a role to put into every member account, and into each that joins. It
            only reads the stacks of stack sets, and alarms. Give the same name as C(member_role_name).
          - The set C(stacksets-member-roles) deploys it. It trusts the management account and the delegated
            administrators.
        type: str
        version_added: 2.0.0
      bootstrap_repair_role_name:
        description:
          - The name of a second role, which may also repair those stacks. V(none) removes it again.
        type: str
        version_added: 2.0.0
      bootstrap_repair_actions:
        description:
          - The IAM actions that CloudFormation needs in order to read and put back your templates' resources, such as
            V(logs:*). The second role has them only through CloudFormation.
        type: list
        elements: str
        version_added: 2.0.0
      bootstrap_account_management:
        description:
          - For service-managed sets, whether to turn on trusted access for AWS Account Management, which
            C(regions=enabled) needs in order to ask member accounts.
        type: raw
        default: false
        version_added: 2.0.0
