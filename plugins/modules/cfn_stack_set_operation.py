#!/usr/bin/python
# Copyright: the stacksets.aws contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: cfn_stack_set_operation
short_description: Wait for or stop operations on a CloudFormation stack set
version_added: 1.0.0
author: stacksets.aws contributors (!UNKNOWN)
description:
  - Waits for operations that another task or another tool started, and reports their failures by cause. Or stops them.
options:
  name:
    description: The stack set's name, id or ARN. A missing set is an error, and in check mode a warning.
    type: str
    required: true
    aliases: [stack_set_name]
  operation_ids:
    description:
      - The operations' ids. One that the set does not have is an error, before any is stopped.
      - V(all) is every running or queued one, and any that comes before the last has ended. It leaves out those that
        ended before the task began, so name an operation whose outcome matters.
    type: list
    elements: raw
    required: true
  state:
    description:
      - V(finished) waits, and fails where an operation failed, was stopped, or has failed instances. One that has
        already ended is judged in the same way. It is never a change.
      - V(stopped) stops those that run or are queued, and waits until they have stopped. AWS lets stacks that are
        under way finish, and rolls nothing back. Failed instances are a warning.
      - With O(wait=false), the task takes one look and returns.
    type: str
    choices: [finished, stopped]
    default: finished
  no_log_parameters:
    description: Parameters to hide as if they were NoEcho.
    type: list
    elements: str
extends_documentation_fragment:
  - stacksets.aws.connection
  - stacksets.aws.shared
  - stacksets.aws.attributes
attributes:
  check_mode:
    support: full
    details: It neither stops nor waits. Operations that have ended are judged as in a real run.
  diff_mode:
    support: full
seealso:
  - module: stacksets.aws.cfn_stack_set
  - module: stacksets.aws.cfn_stack_set_info
"""

EXAMPLES = r"""
- name: Start a rollout, and go on
  stacksets.aws.cfn_stack_set:
    name: baseline
    parameters: {RetentionDays: 180}
    wait: false
  register: rollout

- name: Wait for it later
  stacksets.aws.cfn_stack_set_operation:
    name: baseline
    operation_ids: "{{ rollout.operations | map(attribute='operation_id') }}"
    wait_timeout: 3600
  when: rollout.operations | length > 0

- name: Stop whatever runs or is queued
  stacksets.aws.cfn_stack_set_operation:
    name: baseline
    operation_ids: all
    state: stopped
"""

RETURN = r"""
plan:
  description: What the task stops, or in check mode would.
  returned: always
  type: dict
  contains:
    to_stop: {description: "The operations' ids, in the order of stopping.", type: list, elements: str}
operations:
  description: The operations that the task was about.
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
  description: The instances whose last operation is one of these, as in M(stacksets.aws.cfn_stack_set_info).
  returned: with O(return_instances)
  type: list
  elements: dict
timed_out:
  description: True where O(wait_timeout) ran out. The operation goes on.
  returned: after a time-out
  type: bool
"""

from ..module_utils import _interpreter  # noqa: F401  # pylint: disable=unused-import
from ..module_utils._features.operation.options import OPERATION, read_operation_request
from ..module_utils._features.operation.run import end_operations
from ..module_utils._module import Result, StackSetsModule


def main() -> None:
    module = StackSetsModule(OPERATION)

    def task() -> Result:
        wanted = read_operation_request(module.params)
        return end_operations(module.context(), wanted)

    module.run(task)


if __name__ == "__main__":
    main()
