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
  - Creates the administration role in the caller's account, and the execution role in each target account.
  - The administration role may only assume the execution role. The execution role trusts only the administration
    role, and gets C(cloudformation:*) and C(s3:*), which StackSets itself needs. Add what your templates need with
    O(execution_actions), O(execution_statements) or O(execution_policy_arns).
  - Its roles carry the tag C(stacksets.aws/managed). A role without it is someone else's, and is used as it is where it
    suffices. Otherwise that account fails, unless O(extend_foreign_roles=true).
  - An account that cannot be reached fails the task after all the others are done. With
    O(ignore_failed_instances=true) it is a warning.
  - It never deletes a role, and never takes trust from a principal that exists.
options:
  name:
    description: An existing self-managed stack set, whose role names are used where the task gives none.
    type: str
    aliases: [stack_set_name]
  accounts:
    description:
      - The accounts that get the execution role, by id or by name.
      - Without this and O(deployment_targets), only the caller's own account gets one.
    type: list
    elements: raw
    aliases: [account_id]
  deployment_targets:
    description: The accounts that get the execution role, by OU. Suspended accounts are skipped.
    type: dict
    suboptions:
      organizational_unit_ids:
        description: OUs by id or path, with all below them. V(/) is the whole organization.
        type: list
        elements: raw
      accounts:
        description: Accounts by id or name.
        type: list
        elements: raw
      accounts_url:
        description: Refused by this module, which has to know the accounts.
        type: str
      account_filter_type:
        description: How the accounts combine with the OUs. Required where both are given.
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
        description: Only accounts with all of these tags. A list allows any of its values.
        type: dict
      include_nested:
        description: Whether accounts in the OUs below the given ones count.
        type: bool
        default: true
  regions:
    description:
      - The regions that stacks will go to. For each opt-in region among them, the administration role also trusts
        that region's CloudFormation. The region itself must already be enabled in the accounts.
    type: list
    elements: raw
  administration_role_name:
    description: By default V(AWSCloudFormationStackSetAdministrationRole), which a set uses unless told otherwise.
    type: str
  execution_role_name:
    description: By default V(AWSCloudFormationStackSetExecutionRole), which a set uses unless told otherwise.
    type: str
  member_role_name:
    description: The role to assume in each account but the caller's own, in order to work on IAM there.
    type: str
    default: OrganizationAccountAccessRole
  execution_actions:
    description:
      - IAM actions that the execution role may use on any resource, such as V(logs:*).
      - Together with O(execution_statements) these are the whole of its inline policy C(stacksets-resources).
        Without both, that policy is left as it is; V([]) removes it.
    type: list
    elements: str
  execution_statements:
    description: IAM policy statements for the execution role. C(Effect) is C(Allow) where it is left out.
    type: list
    elements: dict
  execution_policy_arns:
    description: Exactly these managed policies are attached to the execution role. Without it they stay as they are.
    type: list
    elements: str
  tags:
    description: Tags for the module's own roles, over O(default_tags). Other tags stay.
    type: dict
  extend_foreign_roles:
    description: Add the trust and permissions that someone else's role lacks, with a warning. Nothing is taken from it.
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
  - In judging whether someone else's role suffices, conditions, denials and permission boundaries are not evaluated.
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
  description: For the option of this name in M(stacksets.aws.cfn_stack_set).
  returned: always
  type: str
  sample: arn:aws:iam::111111111111:role/AWSCloudFormationStackSetAdministrationRole
execution_role_name:
  description: For the option of this name in M(stacksets.aws.cfn_stack_set).
  returned: always
  type: str
plan:
  description: What differed.
  returned: always
  type: dict
  contains:
    administration_role:
      description: V(none), V(create) or V(update).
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
  description: Accounts whose execution role is now as asked, or would be.
  returned: always
  type: list
  elements: str
skipped_accounts:
  description: Suspended accounts among the targets, where the organization was read.
  returned: always
  type: list
  elements: str
foreign_roles:
  description: ARNs of the roles that someone else made.
  returned: always
  type: list
  elements: str
failures:
  description: Accounts that are not ready, by cause, the largest first. Each has C(reason), C(count) and C(accounts).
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
