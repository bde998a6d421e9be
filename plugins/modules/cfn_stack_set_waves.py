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
  - This module stands behind the role C(stacksets.aws.rollout), which is what most users run.
  - A rollout applies a change to a stack set's instances in stages, called waves. An instance is the set's stack in one
    account and region. The change is usually to the set's definition, which is its template, parameters and tags. A
    rollback returns the set to an earlier definition.
  - This module only plans a rollout, and the role carries it out. The module checks the change, the waves and the
    rollback against AWS, and divides the instances into waves. It writes nothing but the O(backup).
  - With O(rollback) or O(backup), a real run first waits for the operations under way that hide which instances have
    the change.
  - The waves depend on which instances the set has, and not on how far the rollout has come, so a rerun gets the same
    waves.
  - You can give any mapping or list as YAML or JSON text.
extends_documentation_fragment:
  - stacksets.aws.connection
  - stacksets.aws.shared
  - stacksets.aws.attributes
attributes:
  check_mode:
    support: full
    details: The task returns the same waves, but marks none to be run, paused after or checked. It writes no backup.
  diff_mode:
    support: partial
    details: In check mode, the task returns the diff of the whole change.
options:
  stack_set:
    description:
      - The change to roll out, written as the options of M(stacksets.aws.cfn_stack_set) without C(update_targets).
    type: dict
    required: true
  waves:
    description:
      - The waves, in order. A wave has either C(percent), or any of C(accounts), C(organizational_unit_ids) and
        C(regions), which work as in the C(update_targets) of M(stacksets.aws.cfn_stack_set).
      - C(percent) is a share of all the set's accounts, rounded up. The wave takes that many of the remaining accounts,
        in the order of their ids.
      - An instance belongs to the first wave that names it. A last wave is added for all remaining instances.
      - This is required unless O(rollback_when=now).
    type: list
    elements: dict
  waves_cover:
    description:
      - Which changes go through the waves. With V(definition), new instances and changed parameter overrides wait for
        the last wave, and a warning says so.
      - With V(everything), they go through the waves too. Instances are always removed last.
    type: str
    choices: [definition, everything]
    default: definition
    version_added: 1.1.0
  pause:
    description:
      - How many seconds to wait between a wave and its check. There is a pause only if the next wave has instances to
        update, or has instances to create while the waves cover V(everything).
    type: int
    default: 0
  check_tasks:
    description:
      - A task file on the controller, which the role runs after each wave. This module only finds and parses it.
    type: path
  rollback:
    description:
      - What a rollback returns to. V(previous) means the definition that the set had before the first wave.
      - You can instead give a mapping of the options to go back to, usually C(template) and C(parameters).
      - The task refuses a rollback that would or might bring part of the change to an instance that does not have it
        yet.
    type: raw
  rollback_when:
    description:
      - When to roll back. V(failure) does so when a wave or its check fails, and V(now) does so in place of the
        rollout. With V(never), a failure only halts the rollout.
    type: str
    choices: [failure, now, never]
    default: failure
  backup:
    description:
      - A folder on the host that runs the task, or C(s3://BUCKET/PREFIX). The set's definition is saved there before
        the first wave, without its hidden values, so that a later run can go back to V(previous).
      - A rerun of a halted rollout does not overwrite the backup.
    type: str
    version_added: 1.1.0
  memory:
    description:
      - With O(rollback_when=now), the value of C(memory) in RV(rollback) that this module returned for the rollout that
        has just failed.
    type: raw
    version_added: 1.1.0
  expected_plans:
    description:
      - The RV(checksums) that a run in check mode returned. Giving them approves the whole change, its waves and its
        rollback.
    type: dict
  require_approval:
    description: Whether to refuse a real run unless it is given the checksum that a run in check mode returned.
    type: bool
    default: false
  files_dir:
    description:
      - A folder on the controller in which to look first for files. Its C(files) or C(tasks) subfolder is searched
        before the folder itself.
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
  description:
    - The waves in order. The last one holds all remaining instances. The list is empty with O(rollback_when=now).
  returned: success
  type: list
  elements: dict
  contains:
    number:
      description: The wave's number, counted from 1.
      type: int
    last:
      description: Whether this is the last wave, which also does everything that no other wave has done.
      type: bool
    accounts:
      description: The accounts of its instances.
      type: list
      elements: str
    truncated:
      description:
        - Whether the list of accounts was shortened so that AWX can keep the result. It is never shortened for a wave
          with checks.
      returned: where they were cut
      type: bool
      version_added: 1.1.0
    regions:
      description: The regions of its instances.
      type: list
      elements: str
    instances:
      description: How many instances the wave has, not counting those that are suspended or C(INOPERABLE).
      type: int
    to_update:
      description:
        - How many instances the wave still has to update. The last wave also counts instances of earlier waves whose
          parameter overrides change.
      type: int
    to_create:
      description: How many instances it has left to create.
      type: int
      version_added: 1.1.0
    run:
      description: Whether the role has to run M(stacksets.aws.cfn_stack_sets) for this wave.
      type: bool
    override:
      description: An C(override) option for that task, with a saved plan of this wave alone.
      type: dict
    pause:
      description: How many seconds to wait after the wave.
      type: int
    check:
      description: Whether to run RV(check_tasks) after it.
      type: bool
saved_plan:
  description: The plan with all its waves, for an entry of M(stacksets.aws.cfn_stack_sets). It is null in check mode.
  returned: success
  type: dict
  version_added: 2.0.0
summary:
  description: A line for the change, and one for each wave.
  returned: success
  type: list
  elements: str
review:
  description:
    - In check mode, lines of text that sum up the plan and name everything that a reviewer must not miss. The list is
      empty in a real run.
  returned: success
  type: list
  elements: str
  version_added: 1.1.0
plans:
  description: A mapping of the set's name to the C(plan) of the whole change.
  returned: success
  type: dict
checksums:
  description: A mapping of the set's name to the plan's checksum. Give it as O(expected_plans) to approve the plan.
  returned: success
  type: dict
would_change:
  description: Whether the task ran in check mode and found something to do.
  returned: success
  type: bool
check_tasks:
  description: The path at which O(check_tasks) was found, or null.
  returned: success
  type: str
rollback:
  description:
    - The instructions for a rollback. C(now) and C(on_failure) say when to go back. The M(stacksets.aws.cfn_stack_sets)
      task that goes back takes C(override) as its first override, and the options in O(rollback) as its second.
    - After a failure, give C(memory) to a task with O(rollback_when=now). That task plans the rollback from the state
      that the set has by then, and says in C(reaches_all) whether the rollback reaches every instance. Only that
      task returns an C(override).
  returned: success
  type: dict
"""

from ..module_utils import _interpreter  # noqa: F401  # pylint: disable=unused-import
from ..module_utils._features.rollout.options import WAVES, read_request
from ..module_utils._features.rollout.run import plan_rollout
from ..module_utils._features.stack_sets.options import secrets_of
from ..module_utils._module import Result, StackSetsModule


def main() -> None:
    module = StackSetsModule(WAVES)

    def task() -> Result:
        request = read_request(module.params, module.check_mode)
        module.no_log_values.update(secrets_of(request.entries))
        return plan_rollout(request, module.context)

    module.run(task)


if __name__ == "__main__":
    main()
