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
  - This module is meant for users.
  - It creates or removes the instances of an existing stack set, and sets their overrides. An instance is the set's
    stack in one account and region, and its overrides are parameter values that replace those of the set.
  - A task's targets are the accounts or organizational units (OUs) that it names, in its regions. The task manages only
    the instances in its own targets, so several tasks can share one set. It deletes no stack unless O(state=absent).
  - A self-managed set deploys through IAM roles that you create. A service-managed set deploys through AWS
    Organizations, and AWS records the OUs that it deploys to as its OU targets. If such a set has auto-deployment, AWS
    also deploys to every account that later joins one of them.
options:
  stack_set_name:
    description:
      - The set's name, id or ARN, or a Terraform ID such as V(baseline,DELEGATED_ADMIN).
      - This is required unless O(id) is given.
    type: str
    aliases: [name]
  id:
    description:
      - A Terraform ID that replaces the set's name, the targets and the regions. Write it as C(NAME,ACCOUNT_ID,REGION)
        or C(NAME,OU_ID/OU_ID,REGION). Either form may end in C(,CALL_AS).
      - An OU in an ID means all accounts in that OU, because an ID cannot hold a filter.
    type: str
  state:
    description:
      - Whether the instances should exist. V(absent) removes the instances in the task's targets and nothing else. If
        the set does not exist, there is nothing to remove.
    type: str
    choices: [present, absent]
    default: present
  accounts:
    description:
      - The accounts to deploy to, by id or name. Give either this or O(deployment_targets), because there is no default
        target.
      - A service-managed set can reach an account only through an OU. The task uses an existing OU target above the
        account, or else adds the account's parent as an OU target.
      - If the set has auto-deployment, a new OU target would also deploy to future accounts. The task then fails
        instead, and shows how to ask for that OU explicitly.
      - With O(state=absent), V(all) means every account.
    type: list
    elements: raw
    aliases: [account_id]
  deployment_targets:
    description:
      - The accounts to deploy to, chosen by their place in the organization. An OU without accounts is a valid target.
      - A service-managed set never deploys to the organization's management account. For a self-managed set, an OU
        stands for all of its active accounts, including the management account.
      - Filters and overrides do not apply to the accounts that auto-deployment adds later. The task warns about that.
    type: dict
    suboptions:
      organizational_unit_ids:
        description:
          - The OUs, by id or by a path such as V(/Workloads/Prod EU). The root's id, or V(/), means the whole
            organization.
        type: list
        elements: raw
      accounts:
        description: Accounts by id or name. C(account_filter_type) says how they combine with the OUs.
        type: list
        elements: raw
      accounts_url:
        description:
          - The address of an S3 object of at most 10 MB that holds more account ids, as a plain list, a JSON array or a
            CSV table.
        type: str
      account_filter_type:
        description:
          - How the listed accounts combine with the OUs. This is required if you give both.
          - V(NONE) selects all accounts in the OUs. V(INTERSECTION) selects only the listed accounts, which must be in
            the OUs. V(DIFFERENCE) selects the accounts in the OUs except the listed ones. V(UNION) selects the accounts
            in the OUs and the listed ones.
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
        description: Keep only the accounts that have all of these tags. To allow several values of a tag, give a list.
        type: dict
      include_nested:
        description:
          - Whether to include the accounts in nested OUs. V(false) keeps only the accounts that are directly in the
            given OUs.
        type: bool
        default: true
  regions:
    description:
      - The regions to deploy to. This is required unless O(id) is given.
      - With O(state=absent), V(all) means every region.
      - V(enabled) stands, in each account, for the regions that are enabled both there and in the caller's account.
    type: list
    elements: raw
  exclude_regions:
    description: The regions to leave out of O(regions).
    type: list
    elements: raw
    version_added: 2.0.0
  parameter_overrides:
    description:
      - The overrides that every instance in the targets should have. Other overrides are removed, so V({}) clears them
        all. If this is omitted, the overrides stay as they are.
      - Write the values as in O(stacksets.aws.cfn_stack_set#module:parameters). As there, a NoEcho parameter is one
        whose value the template tells AWS to hide.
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
  description: The stack set's name. It is returned even if the set does not exist after the task.
  returned: success, and failures once the set has been read
  type: str
  sample: baseline
plan:
  description: What the task did, or what it would do in check mode. After a failure, this is what it set out to do.
  returned: unless the task fails before it reads the stack set
  type: dict
  contains:
    stack_set:
      description: What happens to the set itself.
      type: str
      choices: [none, create, update, delete]
    changes:
      description: The names of the set's options that differ from what is in AWS.
      type: list
      elements: str
      sample: [parameters, template]
    to_create:
      description: The instances that are created, as sorted account ids by region.
      type: dict
      sample: {eu-west-1: ["555555555555", "666666666666"]}
    to_update:
      description:
        - The instances that are updated, as account ids by region. A new template, new parameters or new tags update
          every instance.
      type: dict
    to_delete:
      description: The instances that are removed together with their stacks, as account ids by region.
      type: dict
    to_detach:
      description: The instances that are removed while their stacks stay, as account ids by region.
      type: dict
    counts:
      description: The number of instances in each of C(to_create), C(to_update), C(to_delete) and C(to_detach).
      type: dict
      sample: {to_create: 2, to_update: 0, to_delete: 0, to_detach: 0}
    targets_added:
      description: The OUs that become OU targets of the set, as ids by region.
      type: dict
      sample: {eu-west-1: [ou-ab12-33333333]}
    targets_removed:
      description: The OUs that stop being OU targets of the set, as ids by region.
      type: dict
    finishes_rollout:
      description:
        - How many of the instances to update had been left out by an earlier update that was limited to some instances
          and then went no further.
      type: int
      version_added: 1.1.0
    waves:
      description: This list is always empty, since only M(stacksets.aws.cfn_stack_set) has waves.
      type: list
      elements: dict
      version_added: 2.0.0
    resources:
      description: What happens to the resources in the stacks, as in M(stacksets.aws.cfn_stack_set).
      type: list
      version_added: 1.1.0
      elements: dict
    permissions:
      description: The permissions that policies gain or lose, as in M(stacksets.aws.cfn_stack_set).
      type: list
      version_added: 1.1.0
      elements: dict
    problems:
      description: The changes that will probably fail in AWS, as in M(stacksets.aws.cfn_stack_set).
      type: list
      version_added: 1.1.0
      elements: dict
    preview_counts:
      description: How many entries C(resources), C(permissions) and C(problems) have before they are shortened.
      type: dict
      version_added: 1.1.0
      sample: {resources: 3, permissions: 1, problems: 0}
    sequential_steps:
      description:
        - How many stack deployments run one after another with the given O(operation_preferences), if none fails.
        - If there are more than 100, a warning suggests faster preferences.
      type: int
      version_added: 1.1.0
    complete:
      description:
        - V(false) if the organization could not be read. The task may then touch more accounts than the plan lists.
      type: bool
    checksum:
      description: The value to give as O(expected_plan) in order to approve this plan.
      type: str
stack_set:
  description:
    - The set as it is after the task. In check mode, this is a prediction. It is null if the set does not exist then.
  returned: with RV(plan)
  type: dict
  contains:
    name:
      description: The set's name.
      type: str
    stack_set_id:
      description: The set's id. It is null in check mode if the set has yet to be created.
      type: str
    arn:
      description: The set's ARN. It is null in check mode if the set has yet to be created.
      type: str
    status:
      description: Its status in AWS.
      type: str
      sample: ACTIVE
    description:
      description: Its description, or null.
      type: str
    parameters:
      description: The value of every parameter by name, including defaults. A hidden value is shown as V(****).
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
      description: The ARN of the administration role, even if AWS chose it.
      type: str
    execution_role_name:
      description: The name of the execution role, even if AWS chose it.
      type: str
    auto_deployment:
      description:
        - The settings C(enabled), C(retain_stacks_on_account_removal) and C(depends_on). It is null for a self-managed
          set.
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
    - The number of instances in the task's targets in C(total), and the number with each detailed status under that
      status in lower case.
    - In check mode, it counts the instances as they are now.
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
      description: The OU that AWS reports for the instance. It is null for a self-managed set.
      type: str
    stack_id:
      description: Its stack's ARN, or null where it has no stack.
      type: str
    status:
      description:
        - V(CURRENT) if the stack is up to date with the set, and V(OUTDATED) if it is not. V(INOPERABLE) means that AWS
          failed to delete the stack, and now leaves it out of updates.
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
  description: The operations that the task started. The list is empty in check mode.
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
    - The failed instances, grouped by cause, with the largest group first.
    - There are at most 50 groups, and the last one collects any further causes. At most 2,000 instances are listed,
      shared evenly among the groups. M(stacksets.aws.cfn_stack_set_info) returns every instance with its reason.
  returned: with RV(plan)
  type: list
  elements: dict
  contains:
    reason:
      description: The reason that AWS gave, with placeholders for the account, the region and the request id.
      type: str
    count:
      description: How many instances failed for this reason, including those that are not listed.
      type: int
    instances:
      description: The C(account) and C(region) of each instance.
      type: list
      elements: dict
    hint:
      description: What usually fixes this failure.
      type: str
cancelled_count:
  description: How many instances AWS never tried, because an operation failed or was stopped.
  returned: with RV(plan)
  type: int
skipped_instances:
  description:
    - The C(account), C(region), C(reason) and C(hint) of each instance that AWS cannot deploy to. At most 1,000 are
      listed.
    - Such an instance is in a suspended account, has the status C(INOPERABLE), or would put a service-managed set into
      the management account.
  returned: with RV(plan)
  type: list
  elements: dict
skipped_count:
  description: How many instances were skipped, including those that are not listed.
  returned: with RV(plan)
  type: int
unverified_parameters:
  description:
    - The NoEcho parameters whose values the task could not compare, because they have no fingerprint.
    - It also lists the parameters that have an SSM type or hold a dynamic reference, because only AWS looks up the
      values behind them.
  returned: with RV(plan)
  type: list
  elements: str
timed_out:
  description: V(true) if O(wait_timeout) ran out. The operation that the message names keeps running in AWS.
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
