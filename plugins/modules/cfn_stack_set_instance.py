#!/usr/bin/python
# Copyright: the stacksets.aws contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: cfn_stack_set_instance
short_description: Manage the instances of a CloudFormation stack set
version_added: 1.0.0
author: stacksets.aws contributors (!UNKNOWN)
description:
  - Deploys an existing stack set to accounts, OUs and regions, sets their parameter overrides, or removes them.
    An instance is the set's stack in one account and region.
  - A task owns only the instances in its own targets, so several tasks can share one set.
    It deletes no stack unless O(state=absent).
options:
  stack_set_name:
    description:
      - The set's name, id or ARN, or a Terraform ID such as V(baseline,DELEGATED_ADMIN).
      - Required unless O(id) is given.
    type: str
    aliases: [name]
  id:
    description:
      - A Terraform ID in place of the name, targets and regions, as C(NAME,ACCOUNT_ID,REGION) or
        C(NAME,OU_ID/OU_ID,REGION). Either may end in C(,CALL_AS).
      - An OU in an ID means the whole OU, since the ID carries no filter.
    type: str
  state:
    description: V(absent) removes the instances in these targets, and nothing else. A missing set has none to remove.
    type: str
    choices: [present, absent]
    default: present
  accounts:
    description:
      - Account ids or names. Give this or O(deployment_targets); there is no default target.
      - On a service-managed set, an account is reached through an existing OU target above it, or else its direct
        parent. Where that would add a target under auto-deployment, and so enrol future accounts, it is an error
        that shows the explicit form.
      - With O(state=absent), V(all) means every account.
    type: list
    elements: raw
    aliases: [account_id]
  deployment_targets:
    description:
      - Accounts by their place in the organization. An empty OU is a valid target.
      - A service-managed set never reaches the management account. On a self-managed set, OUs expand to their
        active accounts, the management account included.
      - Accounts that auto-deployment adds later get neither filters nor overrides. The task warns of that.
    type: dict
    suboptions:
      organizational_unit_ids:
        description: OUs or the root, by id or by a path such as V(/Workloads/Prod EU). V(/) is the root.
        type: list
        elements: raw
      accounts:
        description: Account ids or names, combined with the OUs as the filter type says.
        type: list
        elements: raw
      accounts_url:
        description: An S3 object with more account ids, as a list, a JSON array or a table. 10 MB at most.
        type: str
      account_filter_type:
        description:
          - Required where both OUs and accounts are given.
          - V(NONE) is all accounts in the OUs, V(INTERSECTION) only the listed ones, which must be in the OUs,
            V(DIFFERENCE) all but the listed ones, and V(UNION) the listed ones as well.
        type: str
        choices: [NONE, INTERSECTION, DIFFERENCE, UNION]
      exclude_organizational_units:
        description: Leave out all accounts below these OUs, given by id or path.
        type: list
        elements: raw
      exclude_accounts:
        description: Leave out these accounts, given by id or name.
        type: list
        elements: raw
      account_tags:
        description: Keep only the accounts that have all of these tags. A list as a value matches any of its items.
        type: dict
      include_nested:
        description: V(false) keeps only the accounts that are directly in the OUs.
        type: bool
        default: true
  regions:
    description:
      - The regions where the stacks go. Required unless O(id) is given.
      - With O(state=absent), V(all) means every region.
    type: list
    elements: raw
  parameter_overrides:
    description:
      - Exactly these overrides, on every instance in the targets. V({}) clears them; omitted, they stay as they are.
      - Values are written as in O(stacksets.aws.cfn_stack_set#module:parameters).
    type: dict
extends_documentation_fragment:
  - stacksets.aws.connection
  - stacksets.aws.shared
  - stacksets.aws.convergence
  - stacksets.aws.attributes
attributes:
  check_mode:
    support: full
  diff_mode:
    support: full
seealso:
  - module: stacksets.aws.cfn_stack_set
  - module: stacksets.aws.cfn_stack_set_info
  - plugin: stacksets.aws.parse_id
    plugin_type: filter
"""

EXAMPLES = r"""
- name: Deploy to an OU and all OUs below it
  stacksets.aws.cfn_stack_set_instance:
    stack_set_name: baseline
    deployment_targets:
      organizational_unit_ids: [ou-ab12-11111111]
    regions: [us-east-1, eu-west-1]

- name: Keep logs for longer in the production accounts
  stacksets.aws.cfn_stack_set_instance:
    stack_set_name: baseline
    deployment_targets:
      organizational_unit_ids: [/Workloads]
      account_tags:
        env: prod
    regions: [us-east-1, eu-west-1]
    parameter_overrides:
      RetentionDays: 365

- name: Encrypt everywhere, and keep logs for longest in one OU
  stacksets.aws.cfn_stack_set_instance:
    stack_set_name: baseline
    deployment_targets:
      organizational_unit_ids: [/Workloads]
    regions: [us-east-1, eu-west-1]
    override_rules:
      - parameter_overrides: {Encrypt: true}
      - organizational_unit_ids: [/Workloads/Prod]
        parameter_overrides: {RetentionDays: 3653}

- name: Add a region, leaving out one OU and one account
  stacksets.aws.cfn_stack_set_instance:
    stack_set_name: baseline
    deployment_targets:
      organizational_unit_ids: [/Workloads]
      exclude_organizational_units: [/Workloads/Prod EU]
      exclude_accounts: [shared-services]
    regions: [us-west-2]

- name: Clear the overrides of one instance, given by its Terraform ID
  stacksets.aws.cfn_stack_set_instance:
    id: baseline,555555555555,eu-west-1
    parameter_overrides: {}

- name: Take an account out of the set, and leave its stacks behind
  stacksets.aws.cfn_stack_set_instance:
    stack_set_name: baseline
    accounts: ["888888888888"]
    regions: all
    state: absent
    retain_stacks: true

- name: Delete an OU's stacks in one region, but no more than two
  stacksets.aws.cfn_stack_set_instance:
    stack_set_name: baseline
    deployment_targets:
      organizational_unit_ids: [/Security]
    regions: [eu-west-1]
    state: absent
    max_deletions: 2
"""

RETURN = r"""
stack_set_name:
  description: The stack set's name, also where the set does not exist afterwards.
  returned: success, and failures once the set has been read
  type: str
  sample: baseline
plan:
  description: What the task did, or in check mode would do. After a failure, what it set out to do.
  returned: unless the task fails before it reads the stack set
  type: dict
  contains:
    stack_set:
      description: What happens to the set itself.
      type: str
      choices: [none, create, update, delete]
    changes:
      description: The names of the set's options that differ.
      type: list
      elements: str
      sample: [parameters, template]
    to_create:
      description: New instances, as sorted account ids by region.
      type: dict
      sample: {eu-west-1: ["555555555555", "666666666666"]}
    to_update:
      description: Instances that are updated, in the same form. A new definition updates every instance.
      type: dict
    to_delete:
      description: Instances that are removed with their stacks, in the same form.
      type: dict
    to_detach:
      description: Instances that are removed while their stacks stay, in the same form.
      type: dict
    counts:
      description: The number of instances in each of those four.
      type: dict
      sample: {to_create: 2, to_update: 0, to_delete: 0, to_detach: 0}
    targets_added:
      description: OUs that become targets, as ids by region.
      type: dict
      sample: {eu-west-1: [ou-ab12-33333333]}
    targets_removed:
      description: OUs that stop being targets, in the same form.
      type: dict
    finishes_rollout:
      description: How many of the instances to update were left out by a canary or a wave whose rollout has halted.
      type: int
      version_added: 1.1.0
    resources:
      description: What happens to the resources in the stacks, as in M(stacksets.aws.cfn_stack_set).
      type: list
      version_added: 1.1.0
      elements: dict
    permissions:
      description: The grants that come and go, as in M(stacksets.aws.cfn_stack_set).
      type: list
      version_added: 1.1.0
      elements: dict
    problems:
      description: What will probably fail, as in M(stacksets.aws.cfn_stack_set).
      type: list
      version_added: 1.1.0
      elements: dict
    preview_counts:
      description: How many entries each of those three lists has before it is cut.
      type: dict
      version_added: 1.1.0
      sample: {resources: 3, permissions: 1, problems: 0}
    sequential_steps:
      description:
        - How many stack deployments run one after another under O(operation_preferences), if none fails.
        - Over 100, a warning gives preferences that would shorten it.
      type: int
      version_added: 1.1.0
    complete:
      description: V(false) where the organization could not be read, so that more accounts may be touched.
      type: bool
    checksum:
      description: The value for O(expected_plan).
      type: str
stack_set:
  description: The set after the task, as predicted in check mode. Null where it does not exist then.
  returned: with RV(plan)
  type: dict
  contains:
    name:
      description: The set's name.
      type: str
    stack_set_id:
      description: Its id. Null in a dry run of its creation.
      type: str
    arn:
      description: Its ARN. Null in a dry run of its creation.
      type: str
    status:
      description: Its status in AWS.
      type: str
      sample: ACTIVE
    description:
      description: Its description, or null.
      type: str
    parameters:
      description: Every parameter by name, defaults included. Hidden values are V(****).
      type: dict
    tags:
      description: Its tags.
      type: dict
    capabilities:
      description: The capabilities that it was given.
      type: list
      elements: str
    permission_model:
      description: V(SELF_MANAGED) or V(SERVICE_MANAGED).
      type: str
    administration_role_arn:
      description: The administration role, also where AWS filled it in.
      type: str
    execution_role_name:
      description: The execution role, also where AWS filled it in.
      type: str
    auto_deployment:
      description: Holds C(enabled), C(retain_stacks_on_account_removal) and C(depends_on). Null on a self-managed set.
      type: dict
    managed_execution:
      description: Whether managed execution is on.
      type: bool
    organizational_unit_ids:
      description: The OUs that are its targets.
      type: list
      elements: str
    regions:
      description: The regions where it has instances.
      type: list
      elements: str
instance_counts:
  description:
    - C(total), and a count for each detailed status in lower case, over the task's targets.
    - In check mode, these are the instances as they are now.
  returned: with RV(plan)
  type: dict
  sample: {total: 4, succeeded: 3, failed: 1, cancelled: 0, pending: 0, running: 0, inoperable: 0,
           skipped_suspended_account: 0, failed_import: 0}
stack_instances:
  description: The instances that RV(instance_counts) counts.
  returned: with RV(plan), where O(return_instances=true)
  type: list
  elements: dict
  contains:
    id:
      description: The instance's ID, in Terraform's form.
      type: str
      sample: baseline,555555555555,eu-west-1
    account:
      description: Its account id.
      type: str
    region:
      description: Its region.
      type: str
    organizational_unit_id:
      description: The OU that AWS reports for it. Null on a self-managed set.
      type: str
    stack_id:
      description: Its stack's ARN, or null where it has no stack.
      type: str
    status:
      description: V(CURRENT), V(OUTDATED) or V(INOPERABLE).
      type: str
    detailed_status:
      description: How its last operation went.
      type: str
      sample: SUCCEEDED
    status_reason:
      description: AWS's reason for that status, or null.
      type: str
    drift_status:
      description: The result of the last drift detection.
      type: str
operations:
  description: The operations that the task started. Empty in check mode.
  returned: with RV(plan)
  type: list
  elements: dict
  contains:
    operation_id:
      description: The operation's id.
      type: str
    action:
      description: V(CREATE), V(UPDATE) or V(DELETE).
      type: str
    status:
      description: Its status when the task last looked.
      type: str
      sample: SUCCEEDED
    creation_timestamp:
      description: When it was submitted, in ISO 8601.
      type: str
    end_timestamp:
      description: When it ended, or null.
      type: str
    failed_count:
      description: How many of its instances failed.
      type: int
failures:
  description:
    - Failed instances, grouped by cause, the largest group first.
    - There are at most 50 groups, the last of which then takes all further causes. They share 2,000 listed instances
      evenly. M(stacksets.aws.cfn_stack_set_info) has every instance with its reason.
  returned: with RV(plan)
  type: list
  elements: dict
  contains:
    reason:
      description: AWS's reason, with placeholders where it differs by account, region or request id.
      type: str
    count:
      description: How many instances failed for it, listed or not.
      type: int
    instances:
      description: Their C(account) and C(region).
      type: list
      elements: dict
    hint:
      description: The usual cure.
      type: str
cancelled_count:
  description: How many instances AWS never tried, because an operation failed or was stopped.
  returned: with RV(plan)
  type: int
skipped_instances:
  description:
    - The C(account), C(region), C(reason) and C(hint) of each instance that cannot be reached, 1,000 at most.
    - These are in suspended accounts, C(INOPERABLE), or in the management account of a service-managed set.
  returned: with RV(plan)
  type: list
  elements: dict
skipped_count:
  description: How many instances cannot be reached, listed or not.
  returned: with RV(plan)
  type: int
unverified_parameters:
  description:
    - The NoEcho parameters whose values could not be compared. See O(no_echo_fingerprint_key).
    - Also those of an SSM type or with a dynamic reference, since only AWS looks up what they point to.
  returned: with RV(plan)
  type: list
  elements: str
timed_out:
  description: V(true). The operation that the message names is still running.
  returned: when O(wait_timeout) has passed
  type: bool
resource_actions:
  description: The AWS actions that the task called.
  returned: where O(debug_botocore_endpoint_logs=true)
  type: list
  elements: str
  sample: ["cloudformation:DescribeStackSet"]
"""

from ..module_utils import _interpreter  # noqa: F401  # pylint: disable=unused-import
from ..module_utils._engine.converge import converge
from ..module_utils._module import Result, StackSetsModule
from ..module_utils._options.foreign_options import ON_INSTANCE
from ..module_utils._options.spec import STACK_SET_INSTANCE
from ..module_utils._options.wanted import wanted_instances


def main() -> None:
    module = StackSetsModule(STACK_SET_INSTANCE, ON_INSTANCE)

    def task() -> Result:
        wanted = wanted_instances(module.params)
        return converge(module.context(), wanted)

    module.run(task)


if __name__ == "__main__":
    main()
