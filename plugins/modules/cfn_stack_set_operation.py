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
  - This module is meant for users.
  - An operation is one job in which AWS creates, updates, deletes or checks the instances of a stack set. An instance
    is the set's stack in one account and region.
  - The module waits for operations that another task or tool started, and reports their failures by cause. It can also
    stop them.
options:
  name:
    description: The stack set's name, id or ARN. If the set does not exist, the task fails, or warns in check mode.
    type: str
    required: true
    aliases: [stack_set_name]
  operation_ids:
    description:
      - The ids of the operations. If the set does not have one of them, the task fails before it stops any.
      - V(all) means every running or queued operation, and any that is started before the last of them has ended. It
        leaves out operations that ended before the task began, so give the id of an operation whose outcome matters.
    type: list
    elements: raw
    required: true
  state:
    description:
      - V(finished) waits for the operations, and fails if one of them failed, was stopped, or has failed instances. An
        operation that has already ended is judged in the same way. The task never reports a change.
      - V(stopped) stops the running and queued operations, and waits until they have stopped. AWS finishes the stacks
        that it is working on, and rolls nothing back. Failed instances give only a warning.
      - With O(wait=false), the task reads the status once and returns.
    type: str
    choices: [finished, stopped]
    default: finished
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
    details: The task neither stops nor waits. It judges operations that have ended as a real run does.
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
  description: What the task stopped, or what it would stop in check mode.
  returned: always
  type: dict
  contains:
    to_stop: {description: "The operations' ids, in the order of stopping.", type: list, elements: str}
operations:
  description: The operations that O(operation_ids) selected.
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
  description: The instances whose last operation is in RV(operations), as in M(stacksets.aws.cfn_stack_set_info).
  returned: with O(return_instances)
  type: list
  elements: dict
timed_out:
  description: V(true) if O(wait_timeout) ran out. The operation keeps running in AWS.
  returned: after a time-out
  type: bool
"""

from ..module_utils import _interpreter  # noqa: F401  # pylint: disable=unused-import
from ..module_utils._features.operation.run import OPERATION, end_operations, read_operation_request
from ..module_utils._module import Result, StackSetsModule


def main() -> None:
    module = StackSetsModule(OPERATION)

    def task() -> Result:
        wanted = read_operation_request(module.params)
        return end_operations(module.context(), wanted)

    module.run(task)


if __name__ == "__main__":
    main()
