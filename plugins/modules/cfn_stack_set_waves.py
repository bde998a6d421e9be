#!/usr/bin/python
# Copyright: the stacksets.aws contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: cfn_stack_set_waves
short_description: Plan the rollout of a stack set's change in waves
version_added: 1.0.0
author: stacksets.aws contributors (!UNKNOWN)
description:
  - Checks a change, its waves and its rollback against AWS, and divides the instances into waves. It writes
    nothing but the O(backup).
  - The division depends on which instances the set has, not on how far the rollout has come, so a rerun gets the same.
  - The role C(stacksets.aws.rollout) carries the plan out. Mappings and lists may be YAML or JSON text.
extends_documentation_fragment:
  - stacksets.aws.connection
  - stacksets.aws.shared
  - stacksets.aws.attributes
attributes:
  check_mode:
    support: full
    details: Returns the same waves, with nothing to run, pause for or check, and writes no backup.
  diff_mode:
    support: partial
    details: In check mode, returns the diff of the whole change.
options:
  stack_set:
    description: The options of M(stacksets.aws.cfn_stack_set), without C(update_targets).
    type: dict
    required: true
  waves:
    description:
      - Each has any of C(accounts), C(organizational_unit_ids) and C(regions), as in C(update_targets), or C(percent).
      - C(percent) takes that share of all the set's accounts, rounded up, from those that are left, by account id.
      - An instance belongs to the first wave that names it. A last wave is added for the rest.
      - Required unless O(rollback_when=now).
    type: list
    elements: dict
  waves_cover:
    description:
      - With V(definition), new instances and changed overrides wait for the last wave, and a warning says so.
      - V(everything) takes them through the waves too. Removals always come last.
    type: str
    choices: [definition, everything]
    default: definition
    version_added: 1.1.0
  pause:
    description: Seconds between a wave and its check, where the next wave has instances to update.
    type: int
    default: 0
  check_tasks:
    description: A task file on the controller to run after each wave. Here it is only found and parsed.
    type: path
  rollback:
    description:
      - V(previous) goes back to the template, parameters and tags that the set had before the first wave.
      - Or a mapping of the options to go back to, usually C(template) and C(parameters).
      - A rollback that would or might bring a part of the change to an instance without it is refused.
    type: raw
  rollback_when:
    description: V(failure) goes back when a wave or its check fails, and V(now) in place of the rollout.
    type: str
    choices: [failure, now, never]
    default: failure
  backup:
    description:
      - A folder on the host that runs the task, or C(s3://BUCKET/PREFIX). The set's definition is saved there before
        the first wave, without its hidden values, so that a later run can go back to V(previous).
      - A rerun of a halted rollout does not overwrite it.
    type: str
    version_added: 1.1.0
  memory:
    description: With O(rollback_when=now), the C(memory) in RV(rollback) of the plan whose rollout has just failed.
    type: str
    version_added: 1.1.0
  expected_plans:
    description: The RV(checksums) of a dry run. They cover the whole change, its waves and its rollback.
    type: dict
  require_approval:
    description: Refuse a real run without an approved checksum.
    type: bool
    default: false
  files_dir:
    description: A folder on the controller to search first, in its C(files) or C(tasks) subfolder and then in itself.
    type: path
"""

EXAMPLES = r"""
- name: See how a change would be divided
  stacksets.aws.cfn_stack_set_waves:
    stack_set:
      name: baseline
      parameters: {RetentionDays: 365}
    waves:
      - {organizational_unit_ids: [/Workloads/Dev]}
      - {percent: 25}
  register: rollout

- name: Show the waves
  ansible.builtin.debug:
    var: rollout.summary
"""

RETURN = r"""
waves:
  description: The waves in order, with the rest at the end. Empty with O(rollback_when=now).
  returned: success
  type: list
  elements: dict
  contains:
    number:
      description: Counted from 1.
      type: int
    last:
      description: Whether it is the wave of the rest, which also does all that no other wave has done.
      type: bool
    accounts:
      description: The accounts of its instances.
      type: list
      elements: str
    truncated:
      description: Whether its accounts were cut, to keep the result within an AWX event. A wave with checks is whole.
      returned: where they were cut
      type: bool
      version_added: 1.1.0
    regions:
      description: The regions of its instances.
      type: list
      elements: str
    instances:
      description: How many instances it has, without suspended and INOPERABLE ones.
      type: int
    to_update:
      description: How many instances it has left to update. The last wave counts changed overrides of earlier ones too.
      type: int
    to_create:
      description: How many instances it has left to create.
      type: int
      version_added: 1.1.0
    run:
      description: Whether to run M(stacksets.aws.cfn_stack_sets) for it.
      type: bool
    override:
      description: The C(override) for that task. It holds the task to this plan.
      type: dict
    pause:
      description: Seconds to wait after it.
      type: int
    check:
      description: Whether to run RV(check_tasks) after it.
      type: bool
summary:
  description: A line for the change, and one for each wave.
  returned: success
  type: list
  elements: str
review:
  description: In check mode, the verdict and all that a reviewer must not miss, as lines. It is empty in a real run.
  returned: success
  type: list
  elements: str
  version_added: 1.1.0
plans:
  description: Under the set's name, the C(plan) of the whole change.
  returned: success
  type: dict
checksums:
  description: Under the set's name, the checksum to give back in O(expected_plans).
  returned: success
  type: dict
would_change:
  description: Whether this is a dry run that found something to do.
  returned: success
  type: bool
check_tasks:
  description: Where O(check_tasks) was found, or null.
  returned: success
  type: str
rollback:
  description:
    - Whether to go back C(now) or C(on_failure), and the C(override) that goes under O(rollback) for it.
    - After a failure, give C(memory) to a task with O(rollback_when=now). That plans the way back from what the set
      has by then, and says in C(reaches_all) whether it leaves no instance out.
  returned: success
  type: dict
"""

from ..module_utils import _interpreter  # noqa: F401  # pylint: disable=unused-import
from ..module_utils._features.rollout.options import WAVES, read_rollout
from ..module_utils._features.rollout.run import plan_rollout
from ..module_utils._features.stack_sets.options import secrets_of
from ..module_utils._module import Result, StackSetsModule


def main() -> None:
    module = StackSetsModule(WAVES)

    def task() -> Result:
        rollout = read_rollout(module.params, module.check_mode)
        module.no_log_values.update(secrets_of(rollout.entries))
        return plan_rollout(rollout, module.context)

    module.run(task)


if __name__ == "__main__":
    main()
