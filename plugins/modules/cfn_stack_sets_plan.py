#!/usr/bin/python
# Copyright: the stacksets.aws contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: cfn_stack_sets_plan
short_description: Save the plan of many stack sets, for review and for a later apply
version_added: 1.1.0
author: stacksets.aws contributors (!UNKNOWN)
description:
  - This module stands behind the playbook C(stacksets.aws.plan), which is what most users run.
  - It works out what M(stacksets.aws.cfn_stack_sets) would change, and saves that plan. It never changes anything in
    AWS.
  - It writes three files. C(plan.json) is for M(stacksets.aws.cfn_stack_sets_apply), C(plan.md) is a comment for a pull
    request, and C(plan.html) shows the plan in full. It removes the result files of an earlier plan.
  - If it refuses the change or meets an error, it still writes the files, and then fails.
extends_documentation_fragment:
  - stacksets.aws.connection
  - stacksets.aws.shared
  - stacksets.aws.attributes
  - stacksets.aws.pull_request
attributes:
  check_mode:
    support: full
    details: The task makes the plan, but writes no file.
  diff_mode:
    support: full
options:
  plan_dir:
    description: The folder for the three files, on the host that runs the task. It is created if it is missing.
    type: path
    default: stacksets-plan
  fail_on_changes:
    description:
      - Whether to fail if the plan has anything to do, or leaves an instance behind, inoperable or drifted. This suits
        a nightly job that looks for changes made by hand.
    type: bool
    default: false
"""

EXAMPLES = r"""
- name: Save the plan of a change
  stacksets.aws.cfn_stack_sets_plan:
    stack_sets:
      - name: baseline
        parameters: {RetentionDays: 365}
    plan_dir: "{{ playbook_dir }}/stacksets-plan"
"""

RETURN = r"""
folder:
  description: The folder that holds the three files.
  returned: unless they could not be written
  type: str
review:
  description: The top of C(plan.md), as lines of plain text.
  returned: unless the files could not be written
  type: list
  elements: str
destructive:
  description: Whether the plan deletes a set or a stack, or would or might lose a resource.
  returned: success
  type: bool
unlisted:
  description: The active stack sets that O(stack_sets) does not name.
  returned: success
  type: list
  elements: str
plans:
  description:
    - The plan for each set, as in M(stacksets.aws.cfn_stack_sets). That module's other values are returned too.
  returned: success
  type: dict
checksums:
  description: A mapping of each set's name to the checksum that C(plan.json) holds for it.
  returned: success
  type: dict
"""

from functools import partial

from ..module_utils import _interpreter  # noqa: F401  # pylint: disable=unused-import
from ..module_utils._features.pull_request.fleet import PLAN
from ..module_utils._features.pull_request.planning import write_plan
from ..module_utils._features.stack_sets.options import read_and_hide
from ..module_utils._module import StackSetsModule


def main() -> None:
    module = StackSetsModule(PLAN)
    entries = partial(read_and_hide, check_mode=module.check_mode, no_log_values=module.no_log_values)
    module.run(lambda: write_plan(module.params, entries, module.context, module.check_mode))


if __name__ == "__main__":
    main()
