#!/usr/bin/python
# Copyright: the stacksets.aws contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: cfn_stack_set_report
short_description: Write a report of stack sets and plans, as a web page or as Markdown
version_added: 1.0.0
author: stacksets.aws contributors (!UNKNOWN)
description:
  - This module stands behind the role C(stacksets.aws.report) and the playbook C(stacksets.aws.report), which are what
    most users run.
  - It reads stack sets and writes one file about them. It changes nothing in AWS. The file has a summary, the failures
    grouped by cause, any plans that you give, and a table for each set. That table shows the status of each instance,
    which is the set's stack in one account and region.
  - The web page is one file that loads nothing else. You can filter it by set, organizational unit, account and
    status. The Markdown form stays under 60,000 bytes, and so fits a comment on a pull request.
  - A plan is shown as in the comment of M(stacksets.aws.cfn_stack_sets_plan). Only a C(plan.json) brings parameter
    values and the template's diff into the file. It holds no time of day, so it changes only when the sets do.
  - The report also marks drift, which is a difference between a stack's resources and its template, as AWS last
    detected it. M(stacksets.aws.cfn_stack_set_drift) runs a new detection.
options:
  path:
    description: The file to write. Its name must end in C(.html) or C(.md). Missing folders are created.
    type: path
    required: true
  stack_sets:
    description:
      - The sets to show, by name, id or ARN. If this is omitted or empty, all active sets are shown.
      - If a listed set does not exist and has no plan in O(plans), the task fails, or warns in check mode.
    type: list
    elements: str
    aliases: [name, stack_set_name]
  regions:
    description:
      - The regions whose sets to read, or V(enabled) for all that the caller's account has enabled. By default, that is
        O(region). A name that several of them have is written C(NAME@REGION).
    type: list
    elements: raw
    version_added: 2.0.0
  listed_sets:
    description: The entries of a variables file. Each is read in its own region, whatever O(regions) says.
    type: list
    elements: dict
    version_added: 2.0.0
    suboptions:
      name: {description: The set's name., type: str, required: true}
      region: {description: Its region. By default that is O(region)., type: str}
      call_as: {description: Its own O(call_as)., type: str, choices: [SELF, DELEGATED_ADMIN]}
  plans:
    description:
      - The plans to show. A plan is the C(plan) that a module such as M(stacksets.aws.cfn_stack_set) returns.
      - Give a mapping of set names to plans, the registered result of a task or a loop, the content of a C(plan.json),
        or a list of these. JSON text works too.
    type: raw
  title:
    description: The report's heading.
    type: str
    default: StackSets report
  no_log_parameters:
    description: The names of parameters whose values are masked where AWS quotes them, in any set that has them.
    type: list
    elements: str
    version_added: 2.0.0
attributes:
  check_mode:
    support: full
    details: No file is written. For the report of a dry run, set C(check_mode) to V(false) on this task.
  diff_mode:
    support: full
    details: Markdown is compared line by line, and a web page by its summary.
extends_documentation_fragment:
  - stacksets.aws.connection
  - stacksets.aws.shared
  - stacksets.aws.attributes
"""

EXAMPLES = r"""
- name: Report on every stack set
  stacksets.aws.cfn_stack_set_report:
    path: reports/fleet.html

- name: Plan a change
  stacksets.aws.cfn_stack_set:
    name: baseline
    parameters: {RetentionDays: 365}
  check_mode: true
  register: dry_run

- name: Write the plan for a pull request
  stacksets.aws.cfn_stack_set_report:
    path: reports/plan.md
    stack_sets: [baseline]
    plans: "{{ dry_run }}"
"""

RETURN = r"""
path:
  description: The report's absolute path.
  returned: success
  type: str
summary:
  description: The verdict on the plans, if there are any, and the state of all the sets in one sentence.
  returned: success
  type: str
  sample: Of 10 instances, 2 failed, 1 drifted.
counts:
  description:
    - The numbers of C(stack_sets), C(accounts), C(regions) and C(instances), and the numbers of instances that are
      C(current), C(failed), C(inoperable), C(outdated), C(running), C(suspended) or C(drifted).
    - A drifted instance is never counted as current, but may also be counted under another status.
  returned: success
  type: dict
"""

from ..module_utils import _interpreter  # noqa: F401  # pylint: disable=unused-import
from ..module_utils._features.report.options import REPORT, read_report_request
from ..module_utils._features.report.run import write_report
from ..module_utils._module import Result, StackSetsModule


def main() -> None:
    module = StackSetsModule(REPORT)

    def task() -> Result:
        # Taken out, so that the result does not echo them: they can fill an AWX event by themselves.
        plans = module.params.pop("plans")
        request = read_report_request({**module.params, "plans": plans})
        return write_report(module.context(), request, module.atomic_move)

    module.run(task)


if __name__ == "__main__":
    main()
