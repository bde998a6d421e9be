#!/usr/bin/python
# Copyright: the stacksets.aws contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: cfn_stack_set_import
short_description: Adopt existing stacks into a CloudFormation stack set, or move them from another
version_added: 1.0.0
author: stacksets.aws contributors (!UNKNOWN)
description:
  - This module is meant for users.
  - It turns existing stacks into instances of a stack set, which AWS calls importing them. An instance is the set's
    stack in one account and region. No stack is created, replaced or deleted.
  - Give O(stack_ids) to adopt stacks that belong to no set, or O(from_stack_set) to move the stacks of another set. A
    moved stack keeps its overrides, which are parameter values that replace those of the set.
  - The receiving set must already exist, and must have the same template as the stacks.
  - The task imports ten stacks in each operation. It skips the stacks that are already in the set, so after a failure
    you can run it again and it continues where it stopped.
options:
  name:
    description: The stack set's name, id or ARN. If the set does not exist, the task fails, or warns in check mode.
    type: str
    required: true
    aliases: [stack_set_name]
  stack_ids:
    description:
      - The ARNs of the stacks to adopt. You can list any number of them, but only one for each account and region.
      - If the set already has a different stack in one of those accounts and regions, the task fails before it changes
        anything.
    type: list
    elements: raw
  from_stack_set:
    description:
      - The name, id or ARN of the set whose stacks should move. All of its stacks move, unless you give O(accounts) or
        O(regions).
      - The task first checks both sets. It then releases ten stacks at a time from the old set, which leaves them in no
        set, and imports them into the new one.
      - Each stack keeps its parameter values. If the two sets have different values for a parameter, the old value
        becomes an override.
      - Stacks in suspended accounts stay in the old set, with a warning.
    type: str
    version_added: 1.1.0
  accounts:
    description:
      - With O(from_stack_set), move only the stacks in these accounts, given by id or name. An empty list is an error.
    type: list
    elements: raw
    version_added: 1.1.0
  regions:
    description: With O(from_stack_set), move only the stacks in these regions. An empty list is an error.
    type: list
    elements: raw
    version_added: 1.1.0
  journal_path:
    description:
      - With O(from_stack_set), the path of the journal, a file in which the task records each stack before releasing
        it. The file is on the host that runs the module.
      - A rerun needs the journal to finish an interrupted move, so choose a place that outlives the job.
      - The default is C(stacksets-move-SOURCE-to-NAME.json) in the module's working folder. With a local connection,
        that is the playbook's folder.
    type: path
    version_added: 1.1.0
  organizational_unit_ids:
    description:
      - For a service-managed set, the organizational units (OUs) through which the set reaches the stacks, by id or
        path. Each stack's account must be below one of them.
      - If the set already targets an OU above the account in the stack's region, that OU is always used. Otherwise, if
        this option is omitted, the task takes an OU above the account that the set targets in another region, or else
        the account's parent.
      - The chosen OU becomes a target of the set. If the set has auto-deployment, AWS then deploys to every account
        that joins that OU, so the task adds only OUs that you list here.
      - This option is required if the task cannot read the organization.
    type: list
    elements: raw
  no_log_parameters:
    description:
      - The names of parameters whose values to hide, as if the template marked them as secret with C(NoEcho). Their
        values stay out of the journal too.
    type: list
    elements: str
extends_documentation_fragment:
  - stacksets.aws.connection
  - stacksets.aws.shared
  - stacksets.aws.attributes
attributes:
  check_mode:
    support: full
    details:
      - The task does not read the stacks themselves, which are in other accounts. With O(stack_ids), only a real run
        finds out that a stack is missing, belongs to another set, or has another template. A move makes all of its
        checks, but writes no journal.
  diff_mode:
    support: full
notes:
  - AWS cannot import a stack with NoEcho parameters, or a stack of the management account into a service-managed set.
    The task refuses both before it changes anything.
  - With O(stack_ids), the failure tolerance in O(operation_preferences) applies to each operation of ten stacks. In a
    move, it applies to the whole task. Once it is exceeded, the task releases no more stacks, but still imports those
    that it has released.
  - A move waits for its operations even with O(wait=false). Use C(async) to run it in the background.
seealso:
  - module: stacksets.aws.cfn_stack_set
  - module: stacksets.aws.cfn_stack_set_instance
"""

EXAMPLES = r"""
- name: Create the set that is to hold them
  stacksets.aws.cfn_stack_set:
    name: baseline-dev
    template: baseline.yml
    permission_model: SERVICE_MANAGED

- name: Move one account's stacks into it, with their overrides
  stacksets.aws.cfn_stack_set_import:
    name: baseline-dev
    from_stack_set: baseline
    accounts: ["888888888888"]
    journal_path: baseline-dev.move.json

- name: Adopt stacks that are in no set, where the variable loose_stacks lists their ARNs
  stacksets.aws.cfn_stack_set_import:
    name: baseline-dev
    stack_ids: "{{ loose_stacks }}"
    organizational_unit_ids: [/Workloads/Dev]
  when: loose_stacks is defined
"""

RETURN = r"""
stack_set_name:
  description: The name of the receiving stack set. It is returned even if the set does not exist.
  returned: success, and failures once the set has been read
  type: str
  sample: baseline
from_stack_set:
  description: The name of the set that the stacks come from.
  returned: with O(from_stack_set)
  type: str
  version_added: 1.1.0
journal_path:
  description: The journal's absolute path.
  returned: with O(from_stack_set)
  type: str
  version_added: 1.1.0
plan:
  description:
    - What the task did, or what it would do in check mode. It has the form of the plan of
      M(stacksets.aws.cfn_stack_set).
  returned: always
  type: dict
  contains:
    to_import: {description: The ids of the stacks to adopt., type: list, elements: str}
    to_create:
      description: The instances that the set gains, as account ids by region.
      type: dict
    to_release:
      description: In a move, the instances that O(from_stack_set) releases, as account ids by region.
      type: dict
      version_added: 1.1.0
    to_update:
      description:
        - In a move, the instances whose overrides an earlier run has not yet restored, as account ids by region.
      type: dict
      version_added: 1.1.0
    counts:
      description:
        - The numbers of instances, as in M(stacksets.aws.cfn_stack_set). C(to_create) counts the imported ones.
      type: dict
    targets_added: {description: "The OUs that become targets, by region.", type: dict}
    complete:
      description: V(false) if the organization could not be read.
      type: bool
instance_counts:
  description:
    - The number of instances in C(total), and the number with each detailed status under that status in lower case. It
      counts only the accounts and regions of the task's stacks.
  returned: always
  type: dict
operations:
  description: The operations that the task started.
  returned: always
  type: list
  elements: dict
  contains:
    operation_id: {description: The operation's id., type: str}
    action: {description: "V(CREATE), V(UPDATE), V(DELETE) or V(DETECT_DRIFT).", type: str}
    status: {description: Its status when the task last saw it., type: str, sample: SUCCEEDED}
    creation_timestamp: {description: When it was submitted., type: str}
    end_timestamp: {description: "When it ended, or null.", type: str}
    failed_count: {description: How many instances failed in it., type: int}
failures:
  description:
    - The failed instances, grouped by cause, with the largest group first. Each group has C(reason), C(count),
      C(instances), C(root_cause) and C(hint).
  returned: always
  type: list
  elements: dict
cancelled_count:
  description: How many instances AWS never tried, because an operation failed or was stopped.
  returned: always
  type: int
skipped_instances:
  description:
    - The instances in suspended accounts, which do not count as failures. Each has C(account), C(region), C(reason) and
      C(hint).
  returned: always
  type: list
  elements: dict
stack_instances:
  description:
    - The instances in the accounts and regions of the task's stacks, as in M(stacksets.aws.cfn_stack_set_info).
  returned: with O(return_instances)
  type: list
  elements: dict
timed_out:
  description: V(true) if O(wait_timeout) ran out. The operation keeps running in AWS.
  returned: after a time-out
  type: bool
"""

from ..module_utils import _interpreter  # noqa: F401  # pylint: disable=unused-import
from ..module_utils._features.move.options import wanted_move
from ..module_utils._features.move.run import move_stacks
from ..module_utils._features.stack_import.options import IMPORT, wanted_import
from ..module_utils._features.stack_import.run import import_stacks
from ..module_utils._module import Result, StackSetsModule


def main() -> None:
    module = StackSetsModule(IMPORT)

    def task() -> Result:
        if module.params["from_stack_set"] is not None:
            move = wanted_move(module.params)
            return move_stacks(module.context(), move)
        wanted = wanted_import(module.params)
        return import_stacks(module.context(), wanted)

    module.run(task)


if __name__ == "__main__":
    main()
