---
# Some types are raw because a survey sends blanks. The module checks each value.
argument_specs:
  main:
    short_description: Prepare an account or an organization for stack sets
    version_added: 1.0.0
    author: stacksets.aws contributors (!UNKNOWN)
    description:
      - For self-managed sets, creates the administration role and the execution roles with
        M(stacksets.aws.cfn_stack_set_roles), and registers its result as C(bootstrap_roles).
      - For service-managed sets, activates trusted access and registers delegated administrators with
        M(stacksets.aws.cfn_stack_set_access), and registers its result as C(bootstrap_access).
      - Credentials and region come from the environment, or from C(module_defaults) for C(group/stacksets.aws.aws).
    options:
      bootstrap_permission_model:
        description: V(SELF_MANAGED) or V(SERVICE_MANAGED), in any letter case.
        type: str
        required: true
      bootstrap_accounts:
        description:
          - Self-managed. Accounts that get the execution role, by id or name.
          - Without accounts and OUs, only the caller's own account gets one.
        type: list
        elements: raw
        default: []
      bootstrap_organizational_units:
        description: Self-managed. OUs, by id or path, whose accounts get the execution role as well.
        type: list
        elements: raw
        default: []
      bootstrap_exclude_accounts:
        description: Self-managed. Accounts to leave out of those, by id or name.
        type: list
        elements: raw
        default: []
      bootstrap_regions:
        description: Self-managed. Where stacks will go. Each opt-in region needs trust of its own.
        type: list
        elements: raw
        default: []
      bootstrap_administration_role_name:
        description: Self-managed. The role that CloudFormation assumes in the caller's account.
        type: str
        default: AWSCloudFormationStackSetAdministrationRole
      bootstrap_execution_role_name:
        description: Self-managed. The role that deploys stacks in each target account.
        type: str
        default: AWSCloudFormationStackSetExecutionRole
      bootstrap_member_role_name:
        description: Self-managed. The role to assume in each account, in order to create the execution role.
        type: str
        default: OrganizationAccountAccessRole
      bootstrap_execution_actions:
        description: Self-managed. IAM actions that your templates need, on any resource.
        type: list
        elements: str
      bootstrap_execution_statements:
        description: Self-managed. A list of the IAM policy statements that your templates need.
        type: raw
      bootstrap_execution_policy_arns:
        description: Self-managed. Exactly these managed policies are attached to the execution role.
        type: list
        elements: str
      bootstrap_tags:
        description: Self-managed. A mapping of tags for the roles.
        type: raw
        default: {}
      bootstrap_extend_foreign_roles:
        description: Self-managed. Add what is lacking to a role that someone else made, instead of failing.
        type: raw
        default: false
      bootstrap_delegated_administrators:
        description: Service-managed. Accounts, by id or name, that may manage stack sets for the organization.
        type: list
        elements: raw
      bootstrap_purge_delegated_administrators:
        description: Service-managed. Deregister the delegated administrators that are not listed.
        type: raw
        default: false
