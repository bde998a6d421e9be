#!/usr/bin/python
# Copyright: the stacksets.aws contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: cfn_stack_set_repair
short_description: Mend the stuck, inoperable and drifted instances of a CloudFormation stack set
version_added: 2.0.0
author: stacksets.aws contributors (!UNKNOWN)
description:
  - This module is meant for users.
  - The playbook C(stacksets.aws.repair) runs it. Its variables are C(repair_stack_set) for O(name), C(repair_fix),
    C(repair_accounts), C(repair_regions), C(repair_max_repairs), C(repair_skip_resources) and C(repair_journal_path).
  - It mends instances that an ordinary run cannot. An instance is the set's stack in one account and region. The task
    works inside those accounts, and so needs O(member_role_name).
  - The task first lists the stacks, as its dry run does, and writes to no others. It then mends one at a time, and
    stops at the first that fails or has changed meanwhile. It never deletes a stack. After a kill, run it again.
  - An account that refuses the role is listed as V(unreadable), and the others are still mended. The task then fails at
    its end, unless O(ignore_failed_instances) is set.
options:
  name:
    description: The stack set's name, id or ARN.
    type: str
    required: true
    aliases: [stack_set_name]
  fix:
    description:
      - What to mend. The fixes run in the order in which they stand here.
      - V(rollback) continues the rollback of a stack in C(UPDATE_ROLLBACK_FAILED). The next ordinary run retries the
        instance. The task looks at the instances that are not current or have drifted, and at all in O(accounts).
      - V(inoperable) detaches an C(INOPERABLE) instance and brings it back with its overrides. It imports a stack that
        is sound and runs the set's template and values, and creates a new one where the old one is gone. It leaves any
        other alone, and says why.
      - V(drift) runs a drift-aware change set on each stack that the last detection found drifted, with the stack's own
        template and values, and then detects drift again. A change set that would or might replace or remove a
        resource, or take a policy or a rule off it, is deleted and never run, unless O(allow_destroy) names
        it.
    type: list
    elements: str
    choices: [rollback, inoperable, drift]
    required: true
  accounts:
    description: Mend only the instances in these accounts, which you give by id or name.
    type: list
    elements: raw
  regions:
    description: Mend only the instances in these regions.
    type: list
    elements: raw
  max_repairs:
    description: If the task would repair more stacks than this, it fails before any write.
    type: int
    default: 20
  skip_resources:
    description:
      - The logical ids of resources that a rollback leaves as they are, so that they no longer match the template.
        V(Child/Name) is a resource in the nested stack V(Child). Only a resource whose rollback has failed is skipped.
    type: list
    elements: str
  journal_path:
    description:
      - The file in which V(inoperable) notes a stack for as long as it is in no set. Keep it until the task succeeds.
      - By default it is C(stacksets-repair-NAME.json) in the task's working folder.
    type: path
  no_log_parameters:
    description: The names of parameters whose values to hide, as if the template marked them as secret with C(NoEcho).
    type: list
    elements: str
extends_documentation_fragment:
  - stacksets.aws.connection
  - stacksets.aws.shared
  - stacksets.aws.attributes
attributes:
  check_mode:
    support: full
    details: The task lists the stacks. It makes no change set, so the real run may refuse some that have drifted.
  diff_mode:
    support: full
notes:
  - Drift repair on a member stack has not been seen on AWS, and AWS does not say whether it allows such a change set.
    If AWS refuses, the task fails and has changed nothing.
seealso:
  - module: stacksets.aws.cfn_stack_set_drift
"""

EXAMPLES = r"""
- name: Finish the rollbacks that have failed, and leave one resource as it is
  stacksets.aws.cfn_stack_set_repair:
    name: baseline
    fix: rollback
    skip_resources: [AuditLog]
    member_role_name: OrganizationAccountAccessRole

- name: Bring back what is inoperable in one account, and undo its drift
  stacksets.aws.cfn_stack_set_repair:
    name: baseline
    fix: [inoperable, drift]
    accounts: [prod-web]
    member_role_name: OrganizationAccountAccessRole
"""

RETURN = r"""
stack_set_name:
  description: The set's name.
  returned: always
  type: str
repairs:
  description: One entry for each instance and fix, 500 at most. Those that were skipped come last.
  returned: always
  type: list
  elements: dict
  contains:
    account: {description: The account's id., type: str}
    region: {description: The stack's region., type: str}
    fix: {description: "V(rollback), V(inoperable) or V(drift).", type: str}
    status:
      description:
        - V(planned) in check mode, and V(repaired) once the task has verified it.
        - V(skipped) where the fix cannot mend the instance, and V(unreadable) where its account cannot be read.
        - V(refused) for a change set that might destroy something, V(failed), or V(not_tried) after a failure.
      type: str
    reason: {description: "What the task does or has done, or why it has not.", type: str}
summary:
  description: A line for each repair that is planned or done.
  returned: always
  type: list
  elements: str
counts:
  description: The number of entries of each status. It is always complete.
  returned: always
  type: dict
  sample: {repaired: 2, skipped: 1}
operations:
  description: The operations that V(inoperable) has started, as in M(stacksets.aws.cfn_stack_set).
  returned: always
  type: list
  elements: dict
failures:
  description: The instances that failed in those operations, grouped by cause as in M(stacksets.aws.cfn_stack_set).
  returned: always
  type: list
  elements: dict
cancelled_count:
  description: How many instances AWS never tried, because an operation failed or was stopped.
  returned: always
  type: int
timed_out:
  description: V(true) if O(wait_timeout) ran out. What was started keeps running in AWS.
  returned: after a time-out
  type: bool
"""

from ..module_utils import _interpreter  # noqa: F401  # pylint: disable=unused-import
from ..module_utils._features.repair.options import REPAIR, wanted_repair
from ..module_utils._features.repair.run import repair
from ..module_utils._module import Result, StackSetsModule


def main() -> None:
    module = StackSetsModule(REPAIR)

    def task() -> Result:
        wanted = wanted_repair(module.params)
        return repair(module.context(), wanted)

    module.run(task)


if __name__ == "__main__":
    main()
