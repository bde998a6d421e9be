#!/usr/bin/python
# Copyright: the stacksets.aws contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: cfn_stack_set_roles
short_description: Create the IAM roles that self-managed stack sets need
version_added: 1.0.0
author: stacksets.aws contributors (!UNKNOWN)
description:
  - This module stands behind the role C(stacksets.aws.bootstrap), which is what most users run.
  - A self-managed stack set deploys through two IAM roles. CloudFormation assumes the administration role in the
    caller's account, and from there the execution role in each target account. The module creates both.
  - The administration role may do nothing but assume the execution role. The execution role trusts only the
    administration role, and gets C(cloudformation:*) and C(s3:*), which StackSets itself needs. Add what your templates
    need with O(execution_actions), O(execution_statements) or O(execution_policy_arns).
  - The module tags its roles with C(stacksets.aws/managed), and treats a role without that tag as someone else's. It
    uses such a role unchanged if the role has the needed trust and permissions. Otherwise that account fails, unless
    O(extend_foreign_roles=true).
  - If an account cannot be reached, the task finishes all the others and then fails. With
    O(ignore_failed_instances=true), it warns instead.
  - The module never deletes a role. It removes a principal from a trust policy only if that principal no longer exists.
options:
  name:
    description:
      - The name of an existing self-managed stack set. If the task gives no role names, it uses those of this set.
    type: str
    aliases: [stack_set_name]
  accounts:
    description:
      - The accounts that get the execution role, by id or name.
      - If you give neither this nor O(deployment_targets), only the caller's own account gets the role.
    type: list
    elements: raw
    aliases: [account_id]
  deployment_targets:
    description:
      - The accounts that get the execution role, chosen by organizational unit (OU). Suspended accounts are skipped.
    type: dict
    suboptions:
      organizational_unit_ids:
        description: The OUs, by id or path. Each includes the OUs below it, and V(/) means the whole organization.
        type: list
        elements: raw
      accounts:
        description: Accounts by id or name. C(account_filter_type) says how they combine with the OUs.
        type: list
        elements: raw
      accounts_url:
        description: This module refuses this option. Give the account ids in C(accounts) instead.
        type: str
      account_filter_type:
        description:
          - How the listed accounts combine with the OUs. This is required if you give both.
          - V(NONE) selects all accounts in the OUs. V(INTERSECTION) selects only the listed accounts, which must be in
            the OUs. V(DIFFERENCE) selects the accounts in the OUs except the listed ones. V(UNION) selects the accounts
            in the OUs and the listed ones.
        type: str
        choices: [NONE, INTERSECTION, DIFFERENCE, UNION]
      exclude_organizational_units:
        description: OUs to leave out, by id or path.
        type: list
        elements: raw
      exclude_accounts:
        description: Accounts to leave out, by id or name.
        type: list
        elements: raw
      account_tags:
        description: Keep only the accounts that have all of these tags. To allow several values of a tag, give a list.
        type: dict
      include_nested:
        description:
          - Whether to include the accounts in nested OUs. V(false) keeps only the accounts that are directly in the
            given OUs.
        type: bool
        default: true
  regions:
    description:
      - The regions that stacks will be deployed to. This matters for opt-in regions, which an account must enable
        before it can use them. The administration role is made to trust CloudFormation in each of those.
      - The module does not enable a region, so do that first in each account.
    type: list
    elements: raw
  administration_role_name:
    description:
      - The name of the administration role. The default is V(AWSCloudFormationStackSetAdministrationRole), which a
        stack set uses unless it is given another.
    type: str
  execution_role_name:
    description:
      - The name of the execution role. The default is V(AWSCloudFormationStackSetExecutionRole), which a stack set uses
        unless it is given another.
    type: str
  member_role_name:
    description: The existing role that the task assumes in order to work on IAM in each account but the caller's own.
    type: str
    default: OrganizationAccountAccessRole
  execution_actions:
    description:
      - The IAM actions that the execution role may use on any resource, such as V(logs:*).
      - These actions and O(execution_statements) together replace the role's inline policy C(stacksets-resources). If
        you omit both options, that policy stays as it is. V([]) removes it.
    type: list
    elements: str
  execution_statements:
    description: IAM policy statements for the execution role. A statement without C(Effect) gets C(Allow).
    type: list
    elements: dict
  execution_policy_arns:
    description:
      - The managed policies that the execution role should have. Any other managed policy is detached. If this is
        omitted, the attached policies stay as they are.
    type: list
    elements: str
  tags:
    description:
      - Tags for the roles that this module made. They take precedence over O(default_tags). Other tags on the roles
        stay.
    type: dict
  extend_foreign_roles:
    description:
      - Whether to add missing trust and permissions to a role that someone else made. The task warns when it does so,
        and takes nothing away from the role.
    type: bool
    default: false
attributes:
  check_mode:
    support: full
  diff_mode:
    support: full
extends_documentation_fragment:
  - stacksets.aws.connection
  - stacksets.aws.shared
  - stacksets.aws.attributes
notes:
  - When it judges whether someone else's role has what is needed, the module does not evaluate conditions, denials or
    permission boundaries.
seealso:
  - module: stacksets.aws.cfn_stack_set_access
"""

EXAMPLES = r"""
- name: Prepare every workload account for log groups and topics
  stacksets.aws.cfn_stack_set_roles:
    deployment_targets:
      organizational_unit_ids: [/Workloads]
    regions: [us-east-1, af-south-1]
    execution_actions: ["logs:*", "sns:*"]

- name: Give one team roles of its own
  stacksets.aws.cfn_stack_set_roles:
    accounts: [dev, "999999999999"]
    administration_role_name: QueuesAdministration
    execution_role_name: QueuesExecution
    execution_statements:
      - Action: "sqs:*"
        Resource: "arn:aws:sqs:*:*:team-*"
"""

RETURN = r"""
administration_role_arn:
  description: The value for the option of the same name in M(stacksets.aws.cfn_stack_set).
  returned: always
  type: str
  sample: arn:aws:iam::111111111111:role/AWSCloudFormationStackSetAdministrationRole
execution_role_name:
  description: The value for the option of the same name in M(stacksets.aws.cfn_stack_set).
  returned: always
  type: str
plan:
  description: What the task changed, or what it would change in check mode.
  returned: always
  type: dict
  contains:
    administration_role:
      description: What happens to the administration role, which is V(none), V(create) or V(update).
      type: str
    to_create:
      description: Accounts that lacked the execution role.
      type: list
      elements: str
    to_update:
      description: Accounts whose execution role differed.
      type: list
      elements: str
ready_accounts:
  description: The accounts whose execution role is now as the task asked, or would be after a real run.
  returned: always
  type: list
  elements: str
skipped_accounts:
  description: The suspended accounts among the targets. They are known only if the task read the organization.
  returned: always
  type: list
  elements: str
foreign_roles:
  description: ARNs of the roles that someone else made.
  returned: always
  type: list
  elements: str
failures:
  description:
    - The accounts that are not ready, grouped by cause, with the largest group first. Each group has C(reason),
      C(count) and C(accounts).
  returned: always
  type: list
  elements: dict
"""

from ..module_utils import _interpreter  # noqa: F401  # pylint: disable=unused-import
from ..module_utils._features.bootstrap.options import ROLES
from ..module_utils._features.bootstrap.run import ensure_roles
from ..module_utils._module import StackSetsModule


def main() -> None:
    module = StackSetsModule(ROLES)
    module.run(lambda: ensure_roles(module.params, module.context))


if __name__ == "__main__":
    main()
