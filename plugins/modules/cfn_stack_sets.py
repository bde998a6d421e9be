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
  - Does for each entry of O(stack_sets) what M(stacksets.aws.cfn_stack_set) does for one set. Sets that do not depend
    on each other run at the same time.
  - Every set is validated and planned before any is written to. A cycle, an unknown name, a bad option, a plan past
    C(max_deletions) or one that was not approved fails the task with nothing changed.
  - Where a set fails, those that come after it are skipped and the others go on.
  - The role C(stacksets.aws.deploy) wraps this module, and publishes its results for AWX.
extends_documentation_fragment:
  - stacksets.aws.connection
  - stacksets.aws.shared
  - stacksets.aws.attributes
attributes:
  check_mode:
    support: full
    details: A set that takes an output of an instance which is about to change is planned as if that output changed.
  diff_mode:
    support: full
options:
  stack_sets:
    description:
      - The options of M(stacksets.aws.cfn_stack_set), once for each set. YAML or JSON text is accepted too.
      - An entry's C(after) names the sets that go before it. Two sets that are both removed go in reverse.
      - An entry's own shared options, such as C(region) or C(operation_preferences), replace the task's.
      - "A parameter or an override can be C({stack_set: NAME, output: KEY, account: ID_OR_NAME, region: REGION}), the
        output of one instance of another entry. C(account) and C(region) are needed as far as the set has several."
      - Taking an output implies C(after), and so does naming an entry in C(auto_deployment.depends_on).
    type: list
    elements: dict
    required: true
  state:
    description: V(absent) removes every set. With V(present), an entry's own C(state) counts.
    type: str
    choices: [present, absent]
    default: present
  purge_instances:
    description: Lets a set that is removed take its instances with it. An entry's C(max_deletions) still holds.
    type: bool
    default: false
  override:
    description: Mappings of options that replace those of every entry, in turn. A null removes the option.
    type: list
    elements: dict
  max_parallel:
    description: The most sets to work on at once.
    type: int
    default: 20
  outputs_role_name:
    description: The role to assume where an output is read in another account than the caller's.
    type: str
  expected_plans:
    description:
      - The RV(checksums) or RV(plans) of a dry run. Fail before any write unless they name exactly the listed sets, and
        each set passes its checksum as C(expected_plan).
      - Where the dry run could not know an output, the checksum covers which outputs the set takes, not their values.
    type: dict
  require_approval:
    description: Refuse a real run in which a set has no approved checksum.
    type: bool
    default: false
  files_dir:
    description:
      - A folder on the controller to search first for templates and parameter files, in its C(files) subfolder and
        then in itself.
    type: path
notes:
  - O(wait_timeout) is for the whole task. A set that others come after is awaited even with O(wait=false).
  - The result stays under the 700 kB of an AWX event. Past that, the longest lists are cut and RV(truncated) is true.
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
    - By set name, what M(stacksets.aws.cfn_stack_set) returns, without C(plan).
    - C(status) is V(changed), V(unchanged), V(failed) or V(skipped), and C(msg) says why for the last two.
    - C(pending_outputs) lists the outputs that a dry run could not know yet. C(truncated) is true where it was cut.
  returned: unless the options are at fault
  type: dict
plans:
  description:
    - By set name, the C(plan) of M(stacksets.aws.cfn_stack_set).
    - One whose lists were cut has C(truncated) set to true. Its counts and its C(checksum) are whole.
  returned: unless the options are at fault
  type: dict
checksums:
  description: By set name, the checksum to give back in O(expected_plans). Empty where any set failed.
  returned: unless the options are at fault
  type: dict
  sample: {logs: v1-0f3c1b9a5d7e4c2b8a6f0e1d3c5b7a99}
summary:
  description: A line for each set.
  returned: unless the options are at fault
  type: list
  elements: str
  sample: ["logs: unchanged", "alarms: update parameters; 2 instances to update"]
review:
  description: In check mode, the verdict and all that a reviewer must not miss, as lines. It is empty in a real run.
  returned: success
  type: list
  elements: str
  version_added: 1.1.0
truncated:
  description: Whether anything in RV(plans) or RV(stack_sets) was cut.
  returned: unless the options are at fault
  type: bool
"""

from ..module_utils import _interpreter  # noqa: F401  # pylint: disable=unused-import
from ..module_utils._features.stack_sets.options import STACK_SETS, read_entries, secrets_of
from ..module_utils._features.stack_sets.run import converge_all
from ..module_utils._module import Result, StackSetsModule


def main() -> None:
    module = StackSetsModule(STACK_SETS)

    def task() -> Result:
        entries = read_entries(module.params, module.check_mode)
        module.no_log_values.update(secrets_of(entries))
        return converge_all(entries, module.context, module.params)

    module.run(task)


if __name__ == "__main__":
    main()
