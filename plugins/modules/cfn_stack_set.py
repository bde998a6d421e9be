#!/usr/bin/python
# Copyright: the stacksets.aws contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: cfn_stack_set
short_description: Manage a CloudFormation stack set
version_added: 1.0.0
author: stacksets.aws contributors (!UNKNOWN)
description:
  - Creates, updates or deletes a stack set, and optionally its instances. An instance is the set's stack in one
    account and region.
  - The task reads what is in AWS, runs the fewest operations that reach what it asks for, and reads back.
    It deletes no stack unless O(purge_instances) is V(true).
options:
  name:
    description: The set's name, id or ARN, or a Terraform ID such as V(baseline,DELEGATED_ADMIN).
    type: str
    required: true
    aliases: [stack_set_name]
  state:
    description:
      - Whether the set should exist.
      - V(absent) fails on a set with instances, unless O(purge_instances) is V(true).
    type: str
    choices: [present, absent]
    default: present
  template:
    description:
      - A template file on the controller, found as M(ansible.builtin.copy) finds C(src). It may be vaulted.
      - It is sent untouched. For Jinja, put P(ansible.builtin.template#lookup) into O(template_body).
      - A new set needs one of O(template), O(template_body) and O(template_url).
    type: str
  template_body:
    description: The template as text, or as a mapping, which is sent as JSON.
    type: raw
  template_url:
    description:
      - The template as C(https://BUCKET.s3.REGION.amazonaws.com/KEY), C(s3://BUCKET/KEY) or C(ssm-doc://DOCUMENT_ARN).
      - Its content is read through the AWS API and compared. Where it cannot be read and the set exists, that is an
        error unless O(force_update) is V(true).
    type: str
  template_bucket:
    description:
      - An existing S3 bucket, as C(BUCKET) or C(BUCKET/PREFIX), for a template over 51,200 bytes.
      - Such a template is uploaded under the SHA-256 of its content, by default below C(stacksets/), and only when
        it has to be sent. The upload is never deleted.
    type: str
  parameters:
    description:
      - The template's parameters by name. Unknown names and missing required ones are errors, and so is a value that
        breaks one of the template's constraints. The AWS CLI's list of C(ParameterKey) and C(ParameterValue) works too.
      - Integers become text, and lists are joined by commas. A float is an error unless the parameter is a C(Number),
        since YAML turns C(1.10) into C(1.1). A boolean takes the spelling in C(AllowedValues), or else C(true) or
        C(false). A null counts as not listed. A value has 4,096 bytes at most.
      - "V({use_previous_value: true}) or V(****) keeps a value, and V({value: x}) is V(x)."
      - 'A blank NoEcho value keeps the stored one. To blank it, write V({value: ""}).'
    type: dict
  parameters_file:
    description:
      - A file of parameters in JSON or YAML, found as O(template) is. It may be vaulted. O(parameters) lies over it.
      - It holds a mapping of names to values, the AWS CLI's list of C(ParameterKey) and C(ParameterValue) or of
        C(NAME=VALUE), or CodePipeline's configuration, of which only C(Parameters) is read.
      - Values stay as they are written, so C(007), C(no) and C(1.10) need no quotes. Jinja is not run on them.
    type: str
    version_added: 1.1.0
  parameters_file_body:
    description: O(parameters_file) as text, such as P(ansible.builtin.template#lookup) gives.
    type: raw
    version_added: 1.1.0
  purge_parameters:
    description:
      - Where O(parameters) or O(parameters_file) is given, those that neither lists return to the template's default.
      - A NoEcho parameter, and one with no default, keeps its value either way.
    type: bool
    default: true
  capabilities:
    description: What the template is allowed to do. One that it needs and lacks is an error before any write.
    type: list
    elements: str
    choices: [CAPABILITY_IAM, CAPABILITY_NAMED_IAM, CAPABILITY_AUTO_EXPAND]
  description:
    description: The set's description, of 1,024 characters at most. A blank one counts as omitted.
    type: str
  administration_role_arn:
    description:
      - The role that CloudFormation assumes for a self-managed set.
        AWS's default is C(AWSCloudFormationStackSetAdministrationRole).
      - Ignored on a service-managed set.
    type: str
  execution_role_name:
    description:
      - The role that deploys in each account. For a self-managed set, AWS's default is
        C(AWSCloudFormationStackSetExecutionRole).
      - On a service-managed set, the name of the role that O(execution_role_template) makes, which starts with
        C(stacksets-exec-custom-). Any other name is ignored there.
    type: str
  execution_role_template:
    description:
      - A template file that makes a custom execution role for a service-managed set, found as O(template) is.
        Such a set needs one for transforms and nested stacks.
      - Needs O(execution_role_name) and V(CAPABILITY_NAMED_IAM).
      - AWS never shows this template, so the task records its digest in an operation's id. On a set where no task
        has recorded one, it warns; O(force_update) then sends and records the template.
    type: str
  execution_role_template_body:
    description: O(execution_role_template) as text or as a mapping.
    type: raw
  execution_role_template_url:
    description: O(execution_role_template) at a URL, in the forms of O(template_url).
    type: str
  use_admin_execution_role:
    description:
      - Take a service-managed set from its custom execution role back to the one that AWS provides.
      - Cannot be combined with O(execution_role_name) or O(execution_role_template).
    type: bool
    default: false
  output_bucket:
    description:
      - The S3 bucket where AWS stores a service-managed set's execution role template.
      - AWS shows it only once a role template is stored there. Until then it goes out with every create and update,
        but cannot cause one.
    type: str
  tags:
    description:
      - Tags for the set and its stacks, over O(default_tags). 50 at most.
      - A change of tags updates every instance.
    type: dict
  purge_tags:
    description: Where O(tags) is given, remove the tags that neither it nor O(default_tags) lists.
    type: bool
    default: true
  permission_model:
    description:
      - V(SELF_MANAGED) deploys through roles that you made, and V(SERVICE_MANAGED) through AWS Organizations.
      - A new set is V(SELF_MANAGED) where this is omitted; it is never inferred from other options.
        It can change only while the set has no instances and no OU targets.
    type: str
    choices: [SELF_MANAGED, SERVICE_MANAGED]
  auto_deployment:
    description: What a service-managed set does when accounts join and leave its OUs. Off on a new set that omits it.
    type: dict
    suboptions:
      enabled:
        description: Deploy to accounts that join, and remove the instances of those that leave.
        type: bool
      retain_stacks_on_account_removal:
        description: An account that leaves keeps its stack.
        type: bool
      depends_on:
        description: Stack sets, by name or ARN, that are deployed to a joining account before this one.
        type: list
        elements: str
  managed_execution:
    description:
      - Let AWS run operations side by side where they do not conflict, and queue those that do.
      - "A boolean, or V({active: true})."
    type: raw
  stack_instances:
    description:
      - Groups of instances that should exist, each like a M(stacksets.aws.cfn_stack_set_instance) task.
      - One instance in two groups with different overrides is an error.
    type: list
    elements: dict
    aliases: [stack_instances_group]
    suboptions:
      accounts:
        description:
          - Account ids or names. Give this or O(stack_instances[].deployment_targets).
          - M(stacksets.aws.cfn_stack_set_instance) says how a service-managed set reaches them.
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
            description: Keep only the accounts with all of these tags. A list as a value matches any of its items.
            type: dict
          include_nested:
            description: V(false) keeps only the accounts that are directly in the OUs.
            type: bool
            default: true
      regions:
        description:
          - The regions where the stacks go. Required.
        type: list
        elements: raw
      parameter_overrides:
        description:
          - Exactly these overrides, on every instance in the targets. V({}) clears them.
          - Values are written as in O(parameters).
        type: dict
  purge_instances:
    description:
      - With O(state=present), remove every instance and OU target that no group covers. That needs O(stack_instances)
        and O(max_deletions). An OU target that still holds a wanted instance stays, with a warning.
      - With O(state=absent), remove all instances, and then the set.
    type: bool
    default: false
  update_targets:
    description:
      - Update only these instances now, as a canary or a wave. The rest stay C(OUTDATED) and are no change for this
        task; a later wave, or the task without this option, brings them up to date.
      - AWS stores the new definition with the first wave, so instances that are created afterwards get it too.
    type: dict
    suboptions:
      accounts:
        description: Account ids or names.
        type: list
        elements: raw
      organizational_unit_ids:
        description: OUs by id or path. Their accounts are updated in addition to O(update_targets.accounts).
        type: list
        elements: raw
      regions:
        description: Only in these regions. Without accounts and OUs, every instance in them.
        type: list
        elements: raw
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
notes:
  - Two templates are equal when only line ends, a byte-order mark, comments or layout differ. Scalars compare as
    written, so C(1.10) is not C(1.1).
  - A template is UTF-8 text of at most 1 MB, nested at most 100 levels deep.
seealso:
  - module: stacksets.aws.cfn_stack_set_instance
  - module: stacksets.aws.cfn_stack_set_info
  - module: stacksets.aws.cfn_stack_set_operation
"""

EXAMPLES = r"""
- name: Deploy a template to an OU, and to every account that joins it
  stacksets.aws.cfn_stack_set:
    name: audit-log
    template: baseline.yml
    parameters:
      RetentionDays: 90
      Encrypt: true
    permission_model: SERVICE_MANAGED
    auto_deployment:
      enabled: true
    managed_execution: true
    stack_instances:
      - deployment_targets:
          organizational_unit_ids: [/Workloads]
        regions: [us-east-1, eu-west-1]
    operation_preferences:
      max_concurrent_percentage: 25
      concurrency_mode: SOFT_FAILURE_TOLERANCE

- name: Try a new value in one OU first
  stacksets.aws.cfn_stack_set:
    name: audit-log
    parameters:
      RetentionDays: 365
    purge_parameters: false
    update_targets:
      organizational_unit_ids: [/Workloads/Dev]

- name: Plan the same change for all other accounts
  stacksets.aws.cfn_stack_set:
    name: audit-log
    parameters:
      RetentionDays: 365
    purge_parameters: false
  check_mode: true
  register: preview

- name: Apply exactly what was planned
  stacksets.aws.cfn_stack_set:
    name: audit-log
    parameters:
      RetentionDays: 365
    purge_parameters: false
    expected_plan: "{{ preview.plan.checksum }}"

- name: Keep only the instances in one region
  stacksets.aws.cfn_stack_set:
    name: audit-log
    stack_instances:
      - deployment_targets:
          organizational_unit_ids: [/Workloads]
        regions: [eu-west-1]
    purge_instances: true
    max_deletions: 5

- name: Deploy a self-managed set, and update it whenever its secret changes
  stacksets.aws.cfn_stack_set:
    name: api-token
    template_body:
      Parameters:
        Token: {Type: String, NoEcho: true}
      Resources:
        Secret:
          Type: AWS::SecretsManager::Secret
          Properties:
            SecretString: {Ref: Token}
    parameters:
      Token: "{{ api_token }}"
    no_echo_fingerprint_key: "{{ fingerprint_key }}"
    stack_instances:
      - accounts: ["555555555555", "666666666666"]
        regions: [us-east-1]
  vars:
    api_token: keep-this-in-a-vault
    fingerprint_key: and-this-too

- name: Delete a set with all its stacks
  stacksets.aws.cfn_stack_set:
    name: audit-log
    state: absent
    purge_instances: true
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
      description:
        - What happens to the resources in the stacks, with one entry for each logical id and outcome.
        - The most destructive come first, and at most 1,000 are listed. It is empty where nothing is written.
      type: list
      version_added: 1.1.0
      elements: dict
      contains:
        logical_id:
          description: The resource's logical id. V(*) stands for a whole stack.
          type: str
        type:
          description: Its type.
          type: str
          sample: AWS::KMS::Key
        action:
          description:
            - With V(retain) it leaves the stack and lives on. With V(rejected) AWS will refuse the change.
            - In doubt it is V(unknown), and never V(modify).
          type: str
          choices: [delete, replace, maybe_replace, unknown, rejected, retain, modify, add]
        properties:
          description: The names of the properties and attributes that change.
          type: list
          elements: str
        because:
          description: Those of them that force a replacement, or that AWS refuses to change.
          type: list
          elements: str
        reason:
          description: Why it goes, or why that is in doubt, in words for people. Null where there is no more to say.
          type: str
        policy:
          description: The fate of the old resource, as V(Delete), V(Retain) or V(Snapshot). Null where none can go.
          type: str
        stateful:
          description: Whether its type holds data or keys.
          type: bool
        count:
          description: The number of instances with this outcome.
          type: int
        instances:
          description: Those instances, as account ids by region. A long list is cut, and holds fewer than C(count).
          type: dict
    permissions:
      description: Each grant that a policy gains or loses. Gains come first, and at most 400 are listed.
      type: list
      version_added: 1.1.0
      elements: dict
      contains:
        logical_id:
          description: The resource that holds the policy.
          type: str
        change:
          description: Whether the grant comes or goes.
          type: str
          choices: [added, removed]
        grant:
          description: The effect, action, resource, principal and condition as one line, or a managed policy.
          type: str
          sample: allow s3:* on *
        count:
          description: The number of instances.
          type: int
    problems:
      description: What will probably fail. At most 100 are listed.
      type: list
      version_added: 1.1.0
      elements: dict
      contains:
        logical_id:
          description: The resource at fault, or V(*) for the whole template.
          type: str
        message:
          description: The problem and its cure.
          type: str
        count:
          description: The number of instances.
          type: int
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
    - C(total), and a count for each detailed status in lower case, over the instances in O(stack_instances).
      Where the task has no groups, or purges, over all of the set's.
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
from ..module_utils._options.foreign_options import ON_STACK_SET
from ..module_utils._options.spec import STACK_SET
from ..module_utils._options.wanted import wanted_stack_set


def main() -> None:
    module = StackSetsModule(STACK_SET, ON_STACK_SET)

    def task() -> Result:
        wanted = wanted_stack_set(module.params)
        return converge(module.context(), wanted)

    module.run(task)


if __name__ == "__main__":
    main()
