#!/usr/bin/python
# Copyright: the stacksets.aws contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: cfn_stack_sets_apply
short_description: Apply a saved plan of many stack sets, and nothing else
version_added: 1.1.0
author: stacksets.aws contributors (!UNKNOWN)
description:
  - This module stands behind the playbook C(stacksets.aws.apply), which is what most users run.
  - It deploys stack sets as M(stacksets.aws.cfn_stack_sets) does, but does nothing that was not in the plan that
    M(stacksets.aws.cfn_stack_sets_plan) saved. It checks every set against that plan before it changes any.
  - It writes C(result.md) and C(result.json) into the plan's folder. After a failure, run the same task again to finish
    the work.
extends_documentation_fragment:
  - stacksets.aws.connection
  - stacksets.aws.shared
  - stacksets.aws.attributes
  - stacksets.aws.pull_request
attributes:
  check_mode:
    support: full
    details: The task checks that the plan can still be applied, and writes no file.
  diff_mode:
    support: full
options:
  plan_file:
    description:
      - The path of the C(plan.json) to apply, or of its folder, on the host that runs the task. The file may have at
        most 256 MB.
      - The task refuses a plan that was made for another account, region or list of sets.
    type: path
    required: true
  through_wave:
    description:
      - Stops each set that has waves after this one, counted from 1. A set that comes after an unfinished one waits,
        and every other set is applied whole.
    type: int
    version_added: 2.0.0
  rollback:
    description: Whether to take back every set that this plan has changed, and do nothing else.
    type: bool
    default: false
    version_added: 2.0.0
  approved_by:
    description: Who has approved this run. It goes into the result files.
    type: str
    version_added: 2.0.0
  record:
    description:
      - A folder, or C(s3://BUCKET/PREFIX). Each run leaves its plan and its result in a new folder there.
    type: str
    version_added: 2.0.0
"""

EXAMPLES = r"""
- name: Save the plan of a change
  stacksets.aws.cfn_stack_sets_plan:
    stack_sets: &sets
      - name: baseline
        parameters: {RetentionDays: 365}
    plan_dir: "{{ playbook_dir }}/stacksets-plan"

- name: Apply that plan
  stacksets.aws.cfn_stack_sets_apply:
    stack_sets: *sets
    plan_file: "{{ playbook_dir }}/stacksets-plan/plan.json"
"""

RETURN = r"""
folder:
  description: The folder that holds the plan and the result files.
  returned: unless the result could not be written
  type: str
review:
  description: What C(result.md) says, as lines of plain text.
  returned: unless the result could not be written
  type: list
  elements: str
  version_added: 2.0.0
waves_left:
  description: How many waves the set with most of them has left.
  returned: unless the result could not be written
  type: int
  version_added: 2.0.0
stack_sets:
  description:
    - The result for each set, as in M(stacksets.aws.cfn_stack_sets). That module's other values are returned too.
  returned: unless the options or the plan file are invalid
  type: dict
"""

from functools import partial

from ..module_utils import _interpreter  # noqa: F401  # pylint: disable=unused-import
from ..module_utils._features.pull_request.applying import apply_plan
from ..module_utils._features.pull_request.fleet import APPLY
from ..module_utils._features.stack_sets.options import read_and_hide
from ..module_utils._module import StackSetsModule


def main() -> None:
    module = StackSetsModule(APPLY)
    entries = partial(read_and_hide, check_mode=module.check_mode, no_log_values=module.no_log_values)
    module.run(lambda: apply_plan(module.params, entries, module.context, module.check_mode))


if __name__ == "__main__":
    main()
