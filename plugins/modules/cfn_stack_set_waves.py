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
  - Checks a change, its waves and its rollback against AWS, and divides the instances into waves. It never writes.
  - The division depends on which instances the set has, not on how far the rollout has come, so a rerun gets the same.
  - The role C(stacksets.aws.rollout) carries the plan out. Mappings and lists may be YAML or JSON text.
extends_documentation_fragment:
  - stacksets.aws.shared
  - stacksets.aws.attributes
attributes:
  check_mode:
    support: full
    details: Returns the same waves, with nothing to run, pause for or check.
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
  pause:
    description: Seconds between a wave and its check, where the next wave has instances to update.
    type: int
    default: 0
  check_tasks:
    description: A task file on the controller to run after each wave. Here it is only found and parsed.
    type: path
  rollback:
    description: The options that replace those of O(stack_set) to go back, usually C(template) and C(parameters).
    type: dict
  rollback_when:
    description: V(failure) goes back when a wave or its check fails, and V(now) in place of the rollout.
    type: str
    choices: [failure, now, never]
    default: failure
  expected_plans:
    description: The RV(checksums) of a dry run. They cover the whole change, but not its division into waves.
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
      description: Whether it is the wave of the rest, which also makes new instances, overrides and removals.
      type: bool
    accounts:
      description: The accounts of its instances.
      type: list
      elements: str
    regions:
      description: The regions of its instances.
      type: list
      elements: str
    instances:
      description: How many instances it has, without suspended and INOPERABLE ones.
      type: int
    to_update:
      description: How many of them do not run the wanted definition yet.
      type: int
    run:
      description: Whether to run M(stacksets.aws.cfn_stack_sets) for it.
      type: bool
    override:
      description: The C(override) for that task.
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
  description: Whether to go back C(now) or C(on_failure), and the C(override) that goes under O(rollback) for it.
  returned: success
  type: dict
"""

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
