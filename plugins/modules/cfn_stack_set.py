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
  - This module is meant for users.
  - It creates, updates or deletes a stack set, which is one CloudFormation template that AWS deploys to many accounts
    and regions. It can also manage the set's instances. An instance is the set's stack in one account and region, and
    its overrides are parameter values that replace those of the set.
  - A self-managed set deploys through IAM roles that you create. A service-managed set deploys through AWS
    Organizations, to the accounts in organizational units (OUs). An OU that AWS has recorded for the set is an OU
    target.
  - The task compares its options with what is in AWS, runs the fewest operations that remove the difference, and reads
    the result back. It deletes no stack unless O(purge_instances) is V(true).
options:
  name:
    description: The set's name, id or ARN, or a Terraform ID such as V(baseline,DELEGATED_ADMIN).
    type: str
    required: true
    aliases: [stack_set_name]
  state:
    description:
      - Whether the set should exist.
      - V(absent) fails if the set has instances, unless O(purge_instances) is V(true).
    type: str
    choices: [present, absent]
    default: present
  template:
    description:
      - The path of a template file on the controller. It is looked up like the C(src) of M(ansible.builtin.copy), and
        may be encrypted with Ansible Vault.
      - The file is sent unchanged. To render Jinja first, use the lookup P(ansible.builtin.template#lookup) in
        O(template_body).
      - A new set needs one of O(template), O(template_body) and O(template_url).
    type: str
  template_body:
    description: The template as text, or as a mapping, which is sent as JSON.
    type: raw
  template_url:
    description:
      - The template's address, as C(https://BUCKET.s3.REGION.amazonaws.com/KEY), C(s3://BUCKET/KEY) or
        C(ssm-doc://DOCUMENT_ARN).
      - The task reads the template through the AWS API in order to compare it with the set's. If the set exists and the
        template cannot be read, the task fails unless O(force_update) is V(true).
    type: str
  template_bucket:
    description:
      - An existing S3 bucket, as C(BUCKET) or C(BUCKET/PREFIX). It is needed for a template of more than 51,200 bytes,
        which AWS accepts only from S3.
      - The task uploads such a template only when it has to send it, and never deletes the upload. The object is named
        after the SHA-256 of its content, and the default prefix is C(stacksets/).
    type: str
  parameters:
    description:
      - The values of the template's parameters, by name. The AWS CLI's list of C(ParameterKey) and C(ParameterValue)
        works too.
      - The task fails on an unknown name, a missing required parameter, a value that breaks one of the template's
        constraints, or a value of more than 4,096 bytes.
      - An integer becomes text, and the list for a list parameter is joined with commas. A boolean is spelled as in the
        parameter's C(AllowedValues), or as C(true) or C(false) if its default is one of those. A null counts as
        omitted.
      - A value that YAML may have changed, such as an unquoted C(0755), C(NO) or C(1.10), is an error.
      - "To keep the value that the set has, write V({use_previous_value: true}) or V(****). V({value: x}) means the
        same as V(x)."
      - 'A NoEcho parameter is one whose value the template tells AWS to hide. A blank value for it keeps the stored
        value. To make it empty, write V({value: ""}). Keeping it is an error where the set has no value to keep.'
    type: dict
  parameters_file:
    description:
      - The path of a file of parameters. It is looked up like O(template), and may be encrypted with
        Ansible Vault. Values in O(parameters) take precedence over those in the file.
      - The file can hold a mapping of names to values, the AWS CLI's list of C(ParameterKey) and C(ParameterValue), a
        list or lines of C(NAME=VALUE), a CodePipeline configuration, or a deployment file of Git sync.
      - The tags in the last two count as if they stood in O(tags), whose own values take precedence.
      - Values stay as they are written, so C(007), C(no) and C(1.10) need no quotes. Jinja is not run on them.
    type: str
    version_added: 1.1.0
  parameters_file_body:
    description:
      - The content of a parameters file as text, for example from the lookup P(ansible.builtin.template#lookup). Use it
        in place of O(parameters_file).
    type: raw
    version_added: 1.1.0
  purge_parameters:
    description:
      - Whether the parameters that you do not list return to the template's defaults. This applies only if
        O(parameters) or O(parameters_file) is given.
      - A NoEcho parameter and a parameter without a default keep their values either way.
    type: bool
    default: true
  capabilities:
    description:
      - What you allow the template to do. If it needs a capability that is missing, the task fails before it changes
        anything.
    type: list
    elements: str
    choices: [CAPABILITY_IAM, CAPABILITY_NAMED_IAM, CAPABILITY_AUTO_EXPAND]
  description:
    description: The set's description, of at most 1,024 characters. A blank value counts as omitted.
    type: str
  administration_role_arn:
    description:
      - The IAM role that CloudFormation assumes in order to manage a self-managed set. AWS's default is
        C(AWSCloudFormationStackSetAdministrationRole).
      - For a service-managed set, any role but the one that AWS has filled in is an error.
    type: str
  execution_role_name:
    description:
      - The IAM role that deploys the stack in each account. For a self-managed set, AWS's default is
        C(AWSCloudFormationStackSetExecutionRole).
      - For a service-managed set, this names the role that O(execution_role_template) creates, and starts with
        C(stacksets-exec-custom-). Any other name, except the one that AWS has filled in, is an error.
    type: str
  execution_role_template:
    description:
      - The path of a template that creates a custom execution role for a service-managed set. Such a set needs one in
        order to use transforms or nested stacks. The file is looked up like O(template).
      - This option needs O(execution_role_name) and the capability V(CAPABILITY_NAMED_IAM).
      - AWS never shows this template again, so the task records a hash of it in the id of an operation. If no task has
        recorded one for the set, the task sends the template once.
    type: str
  execution_role_template_body:
    description: The execution role's template as text or as a mapping, in place of O(execution_role_template).
    type: raw
  execution_role_template_url:
    description: The address of the execution role's template, written as for O(template_url).
    type: str
  use_admin_execution_role:
    description:
      - Whether to switch a service-managed set from its custom execution role back to the role that AWS provides.
      - It cannot be combined with O(execution_role_name) or O(execution_role_template).
    type: bool
    default: false
  output_bucket:
    description:
      - The S3 bucket in which AWS stores the execution role template of a service-managed set.
      - AWS shows this setting only after it has stored such a template. Until then, the task sends the bucket with
        every create and update, but a new bucket alone causes no update.
    type: str
  tags:
    description:
      - Tags for the set and its stacks. They take precedence over O(default_tags). A set can have at most 50 tags.
      - A change of tags updates every instance.
    type: dict
  purge_tags:
    description:
      - Whether to remove the tags that neither O(tags) nor O(default_tags) lists. This applies only if O(tags) is
        given.
    type: bool
    default: true
  permission_model:
    description:
      - Whether the set is self-managed or service-managed.
      - If this is omitted, a new set is V(SELF_MANAGED), whatever the other options say. The model can change only
        while the set has no instances and no OU targets.
    type: str
    choices: [SELF_MANAGED, SERVICE_MANAGED]
  auto_deployment:
    description:
      - What a service-managed set does when accounts join or leave its OU targets. If this is omitted, a new set has
        auto-deployment turned off.
    type: dict
    suboptions:
      enabled:
        description: Whether AWS deploys to accounts that join, and removes the instances of accounts that leave.
        type: bool
      retain_stacks_on_account_removal:
        description: Whether an account that leaves keeps its stack.
        type: bool
      depends_on:
        description: The stack sets, by name or ARN, that AWS deploys to a joining account before this one.
        type: list
        elements: str
  managed_execution:
    description:
      - Whether AWS runs operations that do not conflict at the same time, and queues those that do.
      - "Give a boolean, or a mapping such as V({active: true})."
    type: raw
  stack_instances:
    description:
      - The instances that should exist, in groups. Each group has targets, regions and overrides, like one
        M(stacksets.aws.cfn_stack_set_instance) task.
      - It is an error if two groups give different overrides to the same instance.
    type: list
    elements: dict
    aliases: [stack_instances_group]
    suboptions:
      accounts:
        description:
          - The accounts to deploy to, by id or name. Give either this or O(stack_instances[].deployment_targets).
          - M(stacksets.aws.cfn_stack_set_instance) explains how a service-managed set reaches single accounts.
        type: list
        elements: raw
        aliases: [account_id]
      deployment_targets:
        description:
          - The accounts to deploy to, chosen by their place in the organization. An OU without accounts is a valid
            target.
          - A service-managed set never deploys to the organization's management account. For a self-managed set, an OU
            stands for all of its active accounts, including the management account.
          - Filters and overrides do not apply to the accounts that auto-deployment adds later. The task warns about
            that.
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
              - The address of an S3 object of at most 10 MB that holds more account ids, as a plain list, a JSON array
                or a CSV table.
            type: str
          account_filter_type:
            description:
              - How the listed accounts combine with the OUs. This is required if you give both.
              - V(NONE) selects all accounts in the OUs. V(INTERSECTION) selects only the listed accounts, which must be
                in the OUs. V(DIFFERENCE) selects the accounts in the OUs except the listed ones. V(UNION) selects the
                accounts in the OUs and the listed ones.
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
            description:
              - Keep only the accounts that have all of these tags. To allow several values of a tag, give a list.
            type: dict
          include_nested:
            description:
              - Whether to include the accounts in nested OUs. V(false) keeps only the accounts that are directly in the
                given OUs.
            type: bool
            default: true
      regions:
        description:
          - The regions to deploy to. Every group must have them.
          - V(enabled) stands, in each account, for the regions that are enabled both there and in the caller's account.
        type: list
        elements: raw
      exclude_regions:
        description: The regions to leave out of O(stack_instances[].regions).
        type: list
        elements: raw
        version_added: 2.0.0
      parameter_overrides:
        description:
          - The overrides that every instance in this group should have. Other overrides are removed, so V({}) clears
            them all.
          - Write the values as in O(parameters).
        type: dict
  purge_instances:
    description:
      - With O(state=present), whether to remove every instance and OU target that is in no group of O(stack_instances).
        You must then give both O(stack_instances) and O(max_deletions). An OU target that still holds a wanted instance
        stays, with a warning.
      - With O(state=absent), whether to remove all instances before removing the set.
    type: bool
    default: false
  update_targets:
    description:
      - Limits an update to some instances, so that you can try a change on a few accounts. O(waves) takes a change
        through all of them in stages.
      - The other instances stay C(OUTDATED), which this task does not count as a change. The same task without this
        option updates them.
      - AWS stores the new template and parameters in the set at once, so any instance that is created afterwards gets
        them too.
    type: dict
    suboptions:
      accounts:
        description: The accounts to update, by id or name.
        type: list
        elements: raw
      organizational_unit_ids:
        description: The OUs whose accounts are updated, by id or path. They add to O(update_targets.accounts).
        type: list
        elements: raw
      regions:
        description:
          - Limits the update to these regions. If you give no accounts or OUs, every instance in them is updated.
        type: list
        elements: raw
  waves:
    description:
      - Takes the change through the instances in stages, called waves. The definition, changed overrides and new
        instances all go through them, and removals come last. A failure halts the later waves, and a rerun resumes.
      - Each wave has any of C(accounts), C(organizational_unit_ids) and C(regions), as O(update_targets) does, or
        C(percent), which is a further share of all the set's accounts. An instance belongs to the first wave that
        names it, and a last wave is added for the rest. You can give 100 waves at most.
      - A task without waves is refused where it would finish a halted rollout. V(none) allows that, and updates every
        instance at once.
      - A task with waves always waits for its operations, and retries the instances that are behind.
    type: raw
    version_added: 2.0.0
  wave_pause:
    description:
      - How many seconds to wait after each wave that has changed something, before the next one. A rerun sits out what
        is left of it. The pause counts towards O(wait_timeout).
    type: int
    version_added: 2.0.0
  wave_alarms:
    description:
      - A list of up to 1,000 CloudWatch alarms that gate the waves. Each is a name, an ARN, or a mapping with C(name),
        C(region) and C(account). An alarm in another account is read through O(member_role_name).
      - Every run reads them before its first write, during each pause and after each wave, and so does a run with
        nothing to do. One that is in the state C(ALARM) fails the task, unless O(ignore_alarms) is set.
        C(INSUFFICIENT_DATA) passes with a warning. An alarm that does not exist or cannot be read is an error.
    type: raw
    version_added: 2.0.0
  through_wave:
    description:
      - Stops after this wave, counted from 1, and succeeds. A later run goes on from there. RV(plan) still shows the
        whole change.
    type: int
    version_added: 2.0.0
  rollback:
    description:
      - With V(previous), the task goes back to the old definition and overrides when a wave or an alarm fails, and then
        fails. Without it, the rollout halts.
      - A run that resumes a rollout needs O(rollback_backup) or a plan file for that, and is refused otherwise.
    type: str
    choices: [previous]
    version_added: 2.0.0
  rollback_backup:
    description:
      - A folder on the host that runs the task, or C(s3://BUCKET/PREFIX). The old definition and overrides are saved
        there before the first wave, without their hidden values, so that a later run can go back.
    type: str
    version_added: 2.0.0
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
  - Two templates count as equal if they differ only in line ends, a byte-order mark, comments or layout. Values are
    compared as they are written, so C(1.10) differs from C(1.1).
  - A template must be UTF-8 text of at most 1 MB, nested at most 100 levels deep.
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
    stack_instances:
      - accounts: ["555555555555", "666666666666"]
        regions: [us-east-1]
  vars:
    api_token: keep-this-in-a-vault

- name: Delete a set with all its stacks
  stacksets.aws.cfn_stack_set:
    name: audit-log
    state: absent
    purge_instances: true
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
      description: Each of the O(waves), with the last one that the task adds. It is empty where there is nothing to do.
      type: list
      elements: dict
      version_added: 2.0.0
      contains:
        number:
          description: The wave's number, counted from 1.
          type: int
        count:
          description: How many instances it has left to create or update.
          type: int
        instances:
          description: Those instances, as a mapping of regions to account ids.
          type: dict
    resources:
      description:
        - What happens to the resources in the stacks. There is one entry for each resource and outcome.
        - The most destructive outcomes come first, and at most 1,000 are listed. The list is empty if the task changes
          nothing.
      type: list
      version_added: 1.1.0
      elements: dict
      contains:
        logical_id:
          description:
            - The resource's name in the template, or V(Child/Name) for one in the nested stack C(Child).
            - V(*) stands for a whole stack, and V(Child/*) for all that is in a nested one.
          type: str
        type:
          description: The resource's type.
          type: str
          sample: AWS::KMS::Key
        action:
          description:
            - What happens to the resource. V(retain) means that it leaves the stack but is not deleted. V(rejected)
              means that AWS will refuse the change.
            - If the task cannot tell, the action is V(unknown), and never V(modify).
          type: str
          choices: [delete, replace, maybe_replace, unknown, rejected, retain, modify, add]
        properties:
          description: The names of the properties and attributes that change.
          type: list
          elements: str
        because:
          description: The changed properties that force a replacement, or that AWS refuses to change.
          type: list
          elements: str
        reason:
          description:
            - A sentence on why the resource is lost, or why the outcome is uncertain. It is null if there is no more to
              say.
          type: str
        policy:
          description:
            - What AWS does with the old resource, which is V(Delete), V(Retain) or V(Snapshot). It is null if no
              resource can be lost.
          type: str
        stateful:
          description: Whether resources of this type hold data or keys.
          type: bool
        count:
          description: The number of instances with this outcome.
          type: int
        instances:
          description:
            - The instances with this outcome, as account ids by region. A long list is shortened, and then holds fewer
              than C(count).
          type: dict
    permissions:
      description:
        - Each permission, denial or boundary that a resource gains or loses. Those that widen access come first, and at
          most 400 are listed.
      type: list
      version_added: 1.1.0
      elements: dict
      contains:
        logical_id:
          description: The resource that holds the policy.
          type: str
        change:
          description: Whether the permission is added or removed.
          type: str
          choices: [added, removed]
        grant:
          description:
            - A statement's effect, action, resource, principal and condition on one line. It may also be a managed
              policy, a boundary, or access that needs no policy, such as an assignment.
          type: str
          sample: allow s3:* on *
        widens:
          description: Whether the change widens access, as a gained grant does, or a lost denial or boundary.
          type: bool
          version_added: 2.0.0
        count:
          description: The number of instances that this applies to.
          type: int
        instances:
          description:
            - Those instances, as account ids by region. A long list is shortened, and then holds fewer than C(count).
          type: dict
          version_added: 2.0.0
    problems:
      description: The changes that will probably fail in AWS. At most 100 are listed.
      type: list
      version_added: 1.1.0
      elements: dict
      contains:
        logical_id:
          description: The resource at fault, or V(*) for the whole template.
          type: str
        message:
          description: What the problem is, and how to fix it.
          type: str
        count:
          description: The number of instances that this applies to.
          type: int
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
    - The number of instances in C(total), and the number with each detailed status under that status in lower case.
    - It counts the instances in O(stack_instances). If the task has no groups or purges instances, it counts all
      instances of the set.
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
    root_cause:
      description:
        - The C(logical_id), C(type), C(reason) and C(stack_id) of the first real failure in the stack's events. It is
          null without O(member_role_name), and where the events do not tell.
        - It is read for at most three instances of each reason. If those agree, it stands for the others too.
      type: dict
      version_added: 2.0.0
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
waves_left:
  description: How many waves still have work to do.
  returned: on success, and after a failure in the waves
  type: int
  version_added: 2.0.0
alarms:
  description: The C(name), C(region), C(account) and last C(state) of each of the O(wave_alarms).
  returned: with O(waves)
  type: list
  elements: dict
  version_added: 2.0.0
rolled_back:
  description: Whether the task has gone back, wholly or in part.
  returned: where O(rollback) was due
  type: bool
  version_added: 2.0.0
not_restored:
  description: The instances that still have the change, or may have it, as a mapping of regions to account ids.
  returned: after a rollback
  type: dict
  version_added: 2.0.0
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
from ..module_utils._features.waves.options import read_rollout
from ..module_utils._features.waves.run import converge_set
from ..module_utils._module import Result, StackSetsModule
from ..module_utils._options.foreign_options import ON_STACK_SET
from ..module_utils._options.spec import STACK_SET
from ..module_utils._options.wanted import wanted_stack_set


def main() -> None:
    module = StackSetsModule(STACK_SET, ON_STACK_SET)

    def task() -> Result:
        wanted = wanted_stack_set(module.params)
        rollout = read_rollout(module.params, wanted)
        return converge_set(module.context(), wanted, rollout)

    module.run(task)


if __name__ == "__main__":
    main()
