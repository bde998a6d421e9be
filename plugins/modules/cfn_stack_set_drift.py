#!/usr/bin/python
# Copyright: the stacksets.aws contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: cfn_stack_set_drift
short_description: Detect drift in a CloudFormation stack set, down to the property
version_added: 1.0.0
author: stacksets.aws contributors (!UNKNOWN)
description:
  - Has AWS compare every stack of the set with its template, and returns each difference, expected beside actual.
  - The task is never C(changed). Drift is a warning, unless O(fail_on_drift) is set.
  - Other operations are waited out first. A detection that is already under way is joined, not repeated.
  - An instance that cannot be checked fails the task, unless O(ignore_failed_instances) is set, and never hides the
    others. For that, the failure tolerance is 100% unless O(operation_preferences) gives one.
options:
  name:
    description: The stack set's name, id or ARN. A missing set is an error, and in check mode a warning.
    type: str
    required: true
    aliases: [stack_set_name]
  max_age:
    description:
      - Use the last detection if it ended at most this many seconds ago. V(0) detects every time.
      - One whose failures would fail the task is not used.
    type: int
    default: 0
  fail_on_drift:
    description: Fail where any instance has drifted. The task then waits for the result, whatever O(wait) says.
    type: bool
    default: false
  max_differences:
    description:
      - The most entries in RV(drifted); V(-1) is all. Each drifted instance costs a call.
      - RV(drifted_instances) and RV(drift_counts) are always complete.
    type: int
    default: 1000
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
    details: It starts no detection and returns the last one's result, however old. O(fail_on_drift) applies to that.
  diff_mode:
    support: none
    details: Ansible shows a diff only for a change. The differences are in RV(drifted).
notes:
  - A property that the set's template fills from a NoEcho parameter, from one in O(no_log_parameters), or from a
    Secrets Manager or SecureString reference is shown as V(****). A secret that gets there in another way, such as
    through another resource's attribute or by hand, cannot be recognized. Use C(no_log) on the task for that.
  - AWS checks one account at a time unless O(operation_preferences) asks for more.
seealso:
  - module: stacksets.aws.cfn_stack_set_info
"""

EXAMPLES = r"""
- name: Detect drift in all accounts and regions at once
  stacksets.aws.cfn_stack_set_drift:
    name: baseline
    operation_preferences:
      max_concurrent_percentage: 100
      region_concurrency_type: PARALLEL
  register: drift

- name: Show each difference
  ansible.builtin.debug:
    msg: "{{ item.account }} {{ item.resource }} {{ item.property }}: {{ item.expected }} -> {{ item.actual }}"
  loop: "{{ drift.drifted }}"

- name: Refuse to go on if a detection from the last hour, or else a new one, finds drift
  stacksets.aws.cfn_stack_set_drift:
    name: baseline
    max_age: 3600
    fail_on_drift: true
"""

RETURN = r"""
drift_status:
  description:
    - V(DRIFTED) if any instance has drifted, else V(UNKNOWN) if any could not be checked, else V(IN_SYNC).
    - V(NOT_CHECKED) where there is no result, as with O(wait=false) or a set without stacks.
  returned: always
  type: str
drift_counts:
  description: Instances in C(total), C(drifted), C(in_sync), C(unknown) and C(not_checked).
  returned: always
  type: dict
drifted_instances:
  description: The accounts that have drifted, by region.
  returned: always
  type: dict
  sample: {eu-west-1: ["555555555555"]}
drifted:
  description: An entry for each property that differs and each resource that is gone.
  returned: always
  type: list
  elements: dict
  contains:
    account: {description: The account's id., type: str}
    region: {description: The stack's region., type: str}
    resource: {description: The resource's logical id., type: str, sample: AuditLog}
    resource_type: {description: The resource's type., type: str, sample: "AWS::Logs::LogGroup"}
    physical_id: {description: The resource's own id. Masked where it has a hidden property., type: str}
    status: {description: V(MODIFIED) or V(DELETED). For V(DELETED) the next four are null., type: str}
    property: {description: The property's path., type: str, sample: /RetentionInDays}
    difference: {description: "V(NOT_EQUAL), V(ADD) or V(REMOVE).", type: str}
    expected: {description: The template's value., type: str, sample: "30"}
    actual: {description: The resource's value., type: str, sample: "1"}
operation_id:
  description: The detection that the result is from, or null.
  returned: always
  type: str
last_drift_check_timestamp:
  description: When that detection ended, or null.
  returned: always
  type: str
operations:
  description: The detection, if this task started it.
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
  description: Every instance of the set, as in M(stacksets.aws.cfn_stack_set_info).
  returned: with O(return_instances)
  type: list
  elements: dict
timed_out:
  description: True where O(wait_timeout) ran out. The operation goes on.
  returned: after a time-out
  type: bool
"""

from ..module_utils import _interpreter  # noqa: F401  # pylint: disable=unused-import
from ..module_utils._features.drift.options import DRIFT, wanted_detection
from ..module_utils._features.drift.run import detect_drift
from ..module_utils._module import Result, StackSetsModule


def main() -> None:
    module = StackSetsModule(DRIFT)

    def task() -> Result:
        wanted = wanted_detection(module.params)
        return detect_drift(module.context(), wanted)

    module.run(task)


if __name__ == "__main__":
    main()
