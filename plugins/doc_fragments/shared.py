# Copyright: the stacksets.aws contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  debug_botocore_endpoint_logs:
    description:
      - Whether to return C(resource_actions), the list of the AWS actions that the task called.
      - If it is omitted, E(ANSIBLE_DEBUG_BOTOCORE_LOGS) is used.
    type: bool
  operation_preferences:
    description:
      - How AWS runs each operation that the task starts. An operation is one job in which AWS creates, updates, deletes
        or checks stacks of a set. New preferences alone never cause a change.
      - Give either a count or the matching percentage. If you give both and one of them is zero, as Terraform prints
        them, the zero is ignored.
    type: dict
    suboptions:
      failure_tolerance_count:
        description:
          - The failure tolerance, which is how many accounts may fail in a region before AWS stops the operation. AWS's
            default is 0.
        type: int
      failure_tolerance_percentage:
        description: The failure tolerance as a percentage of the accounts. AWS rounds it down.
        type: int
      max_concurrent_count:
        description: How many accounts AWS deploys to at once in each region. AWS's default is 1.
        type: int
      max_concurrent_percentage:
        description:
          - How many accounts AWS deploys to at once, as a percentage. AWS rounds it down, but never below one account.
        type: int
      region_concurrency_type:
        description: Whether AWS deploys to one region after another, which is its default, or to all regions at once.
        type: str
        choices: [SEQUENTIAL, PARALLEL]
      region_order:
        description:
          - The order in which to deploy to the regions. If one step of the task needs several operations, they start in
            this order too.
        type: list
        elements: raw
      concurrency_mode:
        description:
          - With V(STRICT_FAILURE_TOLERANCE), which is AWS's default, AWS deploys to at most the failure tolerance plus
            one account at once. The task warns if that is fewer than you asked for.
          - With V(SOFT_FAILURE_TOLERANCE), AWS deploys to as many accounts at once as you asked for, so more accounts
            may fail than the tolerance allows.
        type: str
        choices: [STRICT_FAILURE_TOLERANCE, SOFT_FAILURE_TOLERANCE]
  wait:
    description:
      - Whether to wait until the task's last operation has ended. With V(false), the task returns as soon as that
        operation has started, so it cannot report the outcome.
      - The task still waits for any step that a later step depends on.
    type: bool
    default: true
  wait_timeout:
    description:
      - How many seconds the whole task may take, including retries and the wait for other people's operations.
      - After that time, the task fails with C(timed_out=true) and names the operation, which keeps running in AWS.
    type: int
    default: 86400
  ignore_failed_instances:
    description:
      - Whether a failed instance gives only a warning. An instance is the set's stack in one account and region.
      - AWS reports an operation as C(SUCCEEDED) as long as its failures stay within the failure tolerance. By default,
        the task fails in that case too.
      - An operation that ends as C(FAILED) or C(STOPPED) always fails the task.
    type: bool
    default: false
  default_tags:
    description: Tags for every stack set that the task creates or updates. The set's own C(tags) take precedence.
    type: dict
  return_instances:
    description:
      - Whether to return the list C(stack_instances). At about 1,700 instances, the result becomes too large for AWX to
        keep.
    type: bool
    default: false
  detach_unreachable:
    description:
      - Whether to detach the instances that the task should remove but whose stacks AWS cannot delete. Those are the
        instances with the status C(INOPERABLE) and the instances in suspended accounts.
      - Detaching takes the instance out of the set and leaves its stack in the account. Without this option, such an
        instance fails the task before it changes anything.
      - A detached instance is listed in C(plan.to_detach), and does not count against C(max_deletions).
    type: bool
    version_added: 1.1.0
    default: false
  acknowledge_auto_deployment:
    description:
      - Whether to turn off the warning about auto-deployment, with which AWS deploys a set to each account that joins a
        targeted organizational unit. The warning says that your account filters and parameter overrides do not apply to
        such an account.
    type: bool
    version_added: 1.1.0
    default: false
  resource_preview:
    description:
      - How the task predicts what happens to the resources in each stack. It evaluates the old and the new template
        with each instance's region, account, parameters and overrides, and returns the results in C(plan.resources),
        C(plan.permissions) and C(plan.problems).
      - V(basic) uses only the parameter overrides that the task reads anyway. It warns if the other overrides could
        change the prediction.
      - V(exact) reads those other overrides too, which takes one call for each instance.
      - V(none) skips the preview, and turns off the default of O(protect_resources). A level that you give there, and
        O(preflight=fail), still get the preview that they need.
      - A task that has nothing to do makes no extra call in any mode.
    type: str
    version_added: 1.1.0
    choices: [basic, exact, none]
    default: basic
  protect_resources:
    description:
      - Which resources to guard against loss. If one would or might be lost, the task fails before it changes anything.
        It fails in check mode too.
      - A resource counts as lost if the preview gives it the action V(delete), V(replace), V(maybe_replace) or
        V(unknown), and the template's policy for it is not C(Retain). Removing an instance loses its resources, unless
        its stack is retained.
      - V(updates) is the default, unless O(resource_preview=none). It refuses an update whose own change would or might
        lose a stateful resource, which is one that holds data or keys, such as a bucket, a table or a KMS key.
      - V(stateful) also refuses to remove instances that have such resources, and any doubt about one, even where the
        task has not caused it. V(all) does so for every resource. All three imply O(resource_preview=exact).
      - With V(none), the loss of a stateful resource gives only a warning. A blank value is an error.
    type: str
    version_added: 1.1.0
    choices: [none, updates, stateful, all]
  allow_destroy:
    description:
      - The logical ids of the resources that may be lost in spite of O(protect_resources). A logical id is a resource's
        name in the template. That of a resource in the nested stack C(Child) is V(Child/Name).
      - V(*) accepts a stack that cannot be previewed at all, such as one that a macro rewrites. V(Child/*) does the
        same for a nested stack whose template cannot be read. Neither allows any loss that the templates show.
      - V(Child) allows that nested stack to be deleted, with all that is in it.
    type: list
    version_added: 1.1.0
    elements: str
  preflight:
    description:
      - What to do about changes that will probably fail in AWS. The task lists them in C(plan.problems).
      - V(warn) gives a warning for each, V(fail) fails the task before it changes anything, and V(none) does not look
        for them.
      - V(fail) implies O(resource_preview=exact). A blank value is an error.
    type: str
    version_added: 1.1.0
    choices: [warn, fail, none]
    default: warn
  update_no_echo:
    description:
      - When to send the values of NoEcho parameters, which AWS never shows, if the task has no
        C(no_echo_fingerprint_key).
      - V(on_change) sends them when one has changed. That needs at least one value of 16 characters or more. Without
        one, a new set or instance gets the values with a warning, and an existing one fails the task.
      - V(on_create) sends them at creation and along with any other change, and a new value alone causes no update.
    type: str
    version_added: 2.0.0
    choices: [on_change, on_create]
    default: on_change
  ignore_alarms:
    description:
      - Whether to go on while one of a task's C(wave_alarms) is on, for example to let a fix through. It is no part of
        an approval. An alarm that cannot be read is still an error.
    type: bool
    version_added: 2.0.0
    default: false
  member_role_name:
    description:
      - The name of the IAM role to assume in a member account, to read its alarms and its stacks. It is the default of
        a module's C(outputs_role_name). Without it, no such role is assumed.
      - With it, a failure names its root cause, and the preview is exact for an instance that has missed an update.
        Where such a read is denied, the task warns and goes on.
    type: str
    version_added: 2.0.0
notes:
  - Every module of the collection accepts the connection options and the other shared options, such as O(wait) and
    O(operation_preferences), so one C(module_defaults) entry serves them all. A module ignores the shared options that
    it has no use for.
  - You can give a list as text, as an AWX survey does, with commas, spaces or line ends between the items. Account
    names and the paths of organizational units are not split at spaces.
  - You can write the value of an option with fixed choices in upper or lower case.
  - An account id has exactly 12 digits. Put it in quotes, because YAML changes a number that starts with 0.
"""
