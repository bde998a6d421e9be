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
  - Makes existing stacks instances of a set, ten in each operation. No stack is created, replaced or deleted.
  - Stacks that the set holds already are left alone, so a rerun continues where a failed one stopped.
  - With O(stack_ids) it adopts stacks that are in no set. With O(from_stack_set) it moves those of another set, with
    their overrides. Give one of the two.
  - The set must exist, with the same template as the stacks.
options:
  name:
    description: The stack set's name, id or ARN. A missing set is an error, and in check mode a warning.
    type: str
    required: true
    aliases: [stack_set_name]
  stack_ids:
    description:
      - The stacks' ARNs, any number, at most one for each account and region.
      - Where the set holds another stack in one of these places, the task fails before any write.
    type: list
    elements: raw
  from_stack_set:
    description:
      - The name, id or ARN of the set whose stacks move here. Without O(accounts) and O(regions), all of them move.
      - Both sets are checked before the first stack is released. The stacks then move ten at a time.
      - Each stack keeps its parameter values. Where the two sets' values differ, the old one becomes an override.
      - Stacks in suspended accounts stay where they are, with a warning.
    type: str
    version_added: 1.1.0
  accounts:
    description: With O(from_stack_set), move only these accounts' stacks, by id or name. An empty list is an error.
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
      - With O(from_stack_set), the file that stacks are written into before they are released, on the host that runs
        the module. A rerun needs it to finish a move that was cut short, so put it where it outlives the job.
      - The default is C(stacksets-move-SOURCE-to-NAME.json) in the module's working folder. With a local connection,
        that is the playbook's folder.
    type: path
    version_added: 1.1.0
  organizational_unit_ids:
    description:
      - For a service-managed set, the OUs to map the stacks to, by id or path. Each account must be under one.
      - A target that already covers an account in that region is always used. Otherwise, without this option, the task
        takes an OU above the account that is a target in another region, or the account's parent.
      - The OU becomes a target. Under auto-deployment that enrols the accounts that join it later, so there the task
        adds only OUs that are named here.
      - Required where the organization cannot be read.
    type: list
    elements: raw
  no_log_parameters:
    description: Parameters to hide as if they were NoEcho. Their values stay out of the journal too.
    type: list
    elements: str
extends_documentation_fragment:
  - stacksets.aws.connection
  - stacksets.aws.shared
  - stacksets.aws.attributes
attributes:
  check_mode:
    support: full
    details: The stacks themselves are in other accounts and are not read. With O(stack_ids), only the real run finds
      out that one is missing, belongs to another set, or has another template. A move makes all its checks, and writes
      no journal.
  diff_mode:
    support: full
notes:
  - AWS imports no stack with NoEcho parameters, and none from the management account into a service-managed set. The
    task refuses both before any write.
  - With O(stack_ids), a failure tolerance in O(operation_preferences) holds for each operation of ten stacks. In a move
    it holds for the whole task. Past it no more stacks are released, and those that were are still imported.
  - A move waits for its operations whatever O(wait) says. Use C(async) to run it in the background.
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
  description: The stack set's name, also where the set does not exist afterwards.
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
  description: What the task does, or in check mode would, in the shape of M(stacksets.aws.cfn_stack_set)'s plan.
  returned: always
  type: dict
  contains:
    to_import: {description: The ids of the stacks to adopt., type: list, elements: str}
    to_create: {description: "Their accounts by region: the instances that the set gains.", type: dict}
    to_release:
      description: In a move, the accounts by region whose stacks O(from_stack_set) releases.
      type: dict
      version_added: 1.1.0
    to_update:
      description: In a move, the accounts by region whose overrides an earlier run has not yet restored.
      type: dict
      version_added: 1.1.0
    counts: {description: The number of those in C(to_create)., type: dict}
    targets_added: {description: "The OUs that become targets, by region.", type: dict}
    complete: {description: False where the organization could not be read., type: bool}
instance_counts:
  description: C(total), and a count for each detailed status in lower case, over the places of the task's stacks.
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
  description: Failed instances by cause, the largest first, each with C(reason), C(count), C(instances) and C(hint).
  returned: always
  type: list
  elements: dict
cancelled_count:
  description: How many instances AWS never tried, because an operation failed or was stopped.
  returned: always
  type: int
skipped_instances:
  description: Suspended accounts, which are no failure, each with C(account), C(region), C(reason) and C(hint).
  returned: always
  type: list
  elements: dict
stack_instances:
  description: The instances in the places of the task's stacks, as in M(stacksets.aws.cfn_stack_set_info).
  returned: with O(return_instances)
  type: list
  elements: dict
timed_out:
  description: True where O(wait_timeout) ran out. The operation goes on.
  returned: after a time-out
  type: bool
"""

from ..module_utils import _interpreter  # noqa: F401  # pylint: disable=unused-import
from ..module_utils._features.stack_import.options import IMPORT, wanted_import
from ..module_utils._features.stack_import.run import import_stacks
from ..module_utils._module import Result, StackSetsModule


def main() -> None:
    module = StackSetsModule(IMPORT)

    def task() -> Result:
        wanted = wanted_import(module.params)
        return import_stacks(module.context(), wanted)

    module.run(task)


if __name__ == "__main__":
    main()
