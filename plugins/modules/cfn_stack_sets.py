#!/usr/bin/python
# Copyright: the stacksets.aws contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: cfn_stack_sets
short_description: Deploy or remove many stack sets in dependency order
version_added: 1.0.0
author: stacksets.aws contributors (!UNKNOWN)
description:
  - This module stands behind the role C(stacksets.aws.deploy), which is what most users run.
  - It does for each entry of O(stack_sets) what M(stacksets.aws.cfn_stack_set) does for one set, and uses that module's
    terms. Sets that do not depend on each other are deployed at the same time.
  - It validates and plans every set before it changes any. The task fails with nothing changed if the dependencies form
    a cycle, a name is unknown, an option is wrong, or a plan exceeds C(max_deletions) or lacks a required approval.
  - If a set fails, the sets that depend on it are skipped and the others go on.
extends_documentation_fragment:
  - stacksets.aws.connection
  - stacksets.aws.shared
  - stacksets.aws.attributes
attributes:
  check_mode:
    support: full
    details: If a set uses an output of an instance that is about to change, the task plans as if that output changed.
  diff_mode:
    support: full
options:
  stack_sets:
    description:
      - One entry for each set, with the options of M(stacksets.aws.cfn_stack_set). YAML or JSON text is accepted too.
      - An entry's C(after) names the sets that must be deployed before it. If both sets are being removed, the order is
        reversed.
      - Shared options in an entry, such as C(region) or C(operation_preferences), replace those of the task.
      - "A parameter or an override can take its value from a stack output of another entry. Write it as
        C({stack_set: NAME, output: KEY, account: ID_OR_NAME, region: REGION}). You need C(account) and C(region) only
        if the other set has several of them."
      - An entry also comes after any entry whose output it uses, and after any that it names in
        C(auto_deployment.depends_on).
      - An entry's C(saved_plan) takes the plan of a rollout that M(stacksets.aws.cfn_stack_set_waves) returned. The
        task runs its waves in order, and stops after the one whose number is in C(through_wave).
    type: list
    elements: dict
    required: true
  state:
    description: V(absent) removes every listed set. With V(present), each entry's own C(state) decides.
    type: str
    choices: [present, absent]
    default: present
  purge_instances:
    description: Whether removing a set also removes its instances. The C(max_deletions) of its entry still applies.
    type: bool
    default: false
  override:
    description:
      - A list of mappings whose options replace those of every entry. They are applied in order, and a null removes an
        option.
    type: list
    elements: dict
  max_parallel:
    description: The largest number of sets to work on at the same time.
    type: int
    default: 20
  outputs_role_name:
    description:
      - The name of the IAM role to assume in order to read a stack's output in any account but the caller's own.
    type: str
  expected_plans:
    description:
      - The RV(checksums) or RV(plans) that a run in check mode returned. Giving them approves those plans. Whole
        plans also hold where someone else has done a part of the work.
      - They must name exactly the listed sets, and each set must accept its checksum as its C(expected_plan). Otherwise
        the task fails before it changes anything.
      - If check mode could not know the value of an output, the checksum covers which outputs the set uses, but not
        their values.
    type: dict
  require_approval:
    description: Whether to refuse a real run in which any set has no approved checksum.
    type: bool
    default: false
  files_dir:
    description:
      - A folder on the controller in which to look first for templates and parameter files. Its C(files) subfolder is
        searched before the folder itself.
    type: path
notes:
  - O(wait_timeout) applies to the whole task. The task waits for a set that others depend on, even with O(wait=false).
  - The result stays under 700 kB, which is the most that AWX keeps for one task. If it would be larger, the longest
    lists are shortened and RV(truncated) is true.
"""

EXAMPLES = r"""
- name: Deploy a log group, and then alarms that take its name
  stacksets.aws.cfn_stack_sets:
    outputs_role_name: OrganizationAccountAccessRole
    stack_sets:
      - name: logs
        template: baseline.yml
        stack_instances: [{accounts: [audit], regions: [us-east-1]}]
      - name: alarms
        template_body:
          Parameters: {LogName: {Type: String}}
          Resources:
            Topic: {Type: "AWS::SNS::Topic", Properties: {DisplayName: {Ref: LogName}}}
        parameters:
          LogName: {stack_set: logs, output: AuditLogName}
        stack_instances: [{accounts: [prod-web, prod-data], regions: [us-east-1]}]

- name: Remove both, the alarms first
  stacksets.aws.cfn_stack_sets:
    state: absent
    purge_instances: true
    stack_sets:
      - name: logs
      - name: alarms
        after: [logs]
"""

RETURN = r"""
stack_sets:
  description:
    - A mapping of each set's name to what M(stacksets.aws.cfn_stack_set) returns, without C(plan).
    - C(status) is V(changed), V(unchanged), V(failed), V(skipped) or V(waiting). A set is waiting where it has waves
      left and has not changed, or comes after one that has waves left. C(msg) says why a set failed or was held back.
    - C(pending_outputs) lists the outputs that check mode could not know yet. C(truncated) is true if the set's result
      was shortened.
  returned: unless the options are invalid
  type: dict
plans:
  description:
    - A mapping of each set's name to the C(plan) that M(stacksets.aws.cfn_stack_set) returns.
    - If a plan's lists were shortened, its C(truncated) is true. Its counts and its C(checksum) still cover the whole
      plan.
  returned: unless the options are invalid
  type: dict
checksums:
  description:
    - A mapping of each set's name to its plan's checksum. Give it as O(expected_plans) to approve the plans. It is
      empty if any set failed.
  returned: unless the options are invalid
  type: dict
  sample: {logs: v2-6b4266cd2ee1f7cd26a2-19d5267081-0336f3b4-1a2c14c8b4e1-44136fa355-97288bd2}
summary:
  description: A line for each set.
  returned: unless the options are invalid
  type: list
  elements: str
  sample: ["logs: unchanged", "alarms: update parameters; 2 instances to update"]
review:
  description:
    - In check mode, lines of text that sum up the plan and name everything that a reviewer must not miss. The list is
      empty in a real run.
  returned: unless the options are invalid
  type: list
  elements: str
  version_added: 1.1.0
truncated:
  description: Whether any list in RV(plans) or RV(stack_sets) was shortened.
  returned: unless the options are invalid
  type: bool
"""

from ..module_utils import _interpreter  # noqa: F401  # pylint: disable=unused-import
from ..module_utils._features.stack_sets.options import STACK_SETS, read_and_hide
from ..module_utils._features.stack_sets.run import converge_all
from ..module_utils._module import Result, StackSetsModule


def main() -> None:
    module = StackSetsModule(STACK_SETS)

    def task() -> Result:
        entries = read_and_hide(module.params, module.check_mode, module.no_log_values)
        return converge_all(entries, module.context, module.params)

    module.run(task)


if __name__ == "__main__":
    main()
