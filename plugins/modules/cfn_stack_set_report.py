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
  - Reads stack sets as M(stacksets.aws.cfn_stack_set_info) does, and writes one file. It has a summary, failures by
    cause, plans, and each set's accounts by regions with status and drift. It changes nothing in AWS.
  - The web page is self-contained, makes no request, and filters by OU, account and status. The Markdown stays under
    60,000 bytes, to fit a comment on a pull request.
  - The file holds no time of day, so an unchanged fleet gives an unchanged file. It holds no parameter values.
  - Drift is the result of the last detection. M(stacksets.aws.cfn_stack_set_drift) runs a new one.
options:
  path:
    description: The file to write, ending in C(.html) or C(.md). Missing folders are made.
    type: path
    required: true
  stack_sets:
    description:
      - The sets to show, by name, id or ARN. All active ones where this is left out or empty.
      - One that does not exist and has no plan is an error, and in check mode a warning.
    type: list
    elements: str
    aliases: [name, stack_set_name]
  plans:
    description:
      - Plans to show. A mapping of set names to the C(plan) that a module returned, a registered result (of a loop
        too), a list of these, or any of them as JSON text.
    type: raw
  title:
    description: The report's heading.
    type: str
    default: StackSets report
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
  description: The report's verdict.
  returned: success
  type: str
  sample: Of 10 instances, 2 failed, 1 drifted.
counts:
  description:
    - The number of C(stack_sets), C(accounts), C(regions) and C(instances), and of instances that are C(current),
      C(failed), C(inoperable), C(outdated), C(running), C(suspended) or C(drifted).
    - A drifted instance is never counted as current, but may be counted under another status too.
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
