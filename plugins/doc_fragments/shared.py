# Copyright: the stacksets.aws contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  debug_botocore_endpoint_logs:
    description:
      - Also return C(resource_actions), the AWS actions that the task called.
      - Otherwise E(ANSIBLE_DEBUG_BOTOCORE_LOGS).
    type: bool
  operation_preferences:
    description:
      - How AWS runs each operation that the task starts. Preferences alone never cause a change.
      - Of a count and its percentage, give one. A zero beside a non-zero value is ignored, as Terraform prints them so.
    type: dict
    suboptions:
      failure_tolerance_count:
        description: How many accounts may fail in a region before AWS stops the operation. AWS's default is 0.
        type: int
      failure_tolerance_percentage:
        description: The same as a percentage of the accounts, rounded down.
        type: int
      max_concurrent_count:
        description: How many accounts of a region are deployed to at once. AWS's default is 1.
        type: int
      max_concurrent_percentage:
        description: The same as a percentage of the accounts, rounded down to no less than one.
        type: int
      region_concurrency_type:
        description: Whether regions go one after the other, which is AWS's default, or all at once.
        type: str
        choices: [SEQUENTIAL, PARALLEL]
      region_order:
        description: The order of the regions. Where a step takes several operations, they follow it too.
        type: list
        elements: raw
      concurrency_mode:
        description:
          - V(STRICT_FAILURE_TOLERANCE), AWS's default, caps concurrency at the failure tolerance plus one.
            The task warns where that is less than you asked for.
          - V(SOFT_FAILURE_TOLERANCE) keeps the concurrency, so more accounts than the tolerance may fail.
        type: str
        choices: [STRICT_FAILURE_TOLERANCE, SOFT_FAILURE_TOLERANCE]
  wait:
    description:
      - V(false) returns once the last operation has started, and so without its outcome.
      - Steps that depend on each other still wait.
    type: bool
    default: true
  wait_timeout:
    description:
      - Seconds for the whole task, retries and other people's operations included.
      - Past it the task fails with C(timed_out=true), names the operation and leaves it running.
    type: int
    default: 86400
  ignore_failed_instances:
    description:
      - AWS calls an operation C(SUCCEEDED) while its failures stay within the tolerance. The task fails all the same,
        unless this is V(true), which makes them a warning.
      - An operation that ends C(FAILED) or C(STOPPED) always fails the task.
    type: bool
    default: false
  default_tags:
    description: Tags for every stack set that the task creates or updates. The set's own C(tags) take precedence.
    type: dict
  return_instances:
    description: Also return the list C(stack_instances). It overflows an AWX event at about 1,700 instances.
    type: bool
    default: false
  detach_unreachable:
    description:
      - Where the task removes an instance that is C(INOPERABLE), or whose account is suspended, detach it and leave
        its stack. AWS cannot delete such a stack, so without this option the task fails before any write.
      - The instance is listed in C(plan.to_detach), and does not count against C(max_deletions).
    type: bool
    version_added: 1.1.0
    default: false
  acknowledge_auto_deployment:
    description: Do not warn that an account which joins by auto-deployment gets neither filters nor overrides.
    type: bool
    version_added: 1.1.0
    default: false
  resource_preview:
    description:
      - How the task works out C(plan.resources), C(plan.permissions) and C(plan.problems). It evaluates the old and
        the new template for each instance, with its region, account, parameters and overrides.
      - V(basic) reads no more overrides than the task does anyway, and warns where unread ones could change a verdict.
      - V(exact) reads those, at one call for each instance.
      - V(none) skips the preview, unless O(protect_resources) or O(preflight=fail) needs it.
      - A task with nothing to do makes no extra call in any mode.
    type: str
    version_added: 1.1.0
    choices: [basic, exact, none]
    default: basic
  protect_resources:
    description:
      - Fail before any write, in check mode too, where a resource would or might be lost. That is the action
        V(delete), V(replace), V(maybe_replace) or V(unknown), with a policy other than C(Retain).
        Removing an instance counts, unless its stack is retained.
      - V(stateful) protects the types that hold data or keys, such as buckets, tables and KMS keys.
        V(all) protects every resource. Both imply O(resource_preview=exact).
      - With V(none), the loss of a stateful resource is a warning. A blank is an error.
    type: str
    version_added: 1.1.0
    choices: [none, stateful, all]
    default: none
  allow_destroy:
    description:
      - Logical ids that O(protect_resources) lets through.
      - V(*) accepts a stack that cannot be previewed at all, such as one that a macro rewrites. It does not let through
        a loss that the templates show.
    type: list
    version_added: 1.1.0
    elements: str
  preflight:
    description:
      - What to do with C(plan.problems), the changes that will probably fail.
      - V(warn) gives a warning for each, V(fail) fails before any write, and V(none) does not look for them.
      - V(fail) implies O(resource_preview=exact). A blank is an error.
    type: str
    version_added: 1.1.0
    choices: [warn, fail, none]
    default: warn
notes:
  - Every module of the collection accepts the connection options, O(call_as), O(operation_preferences), O(wait),
    O(wait_timeout), O(ignore_failed_instances), O(default_tags), O(return_instances), O(detach_unreachable),
    O(acknowledge_auto_deployment) and the options of the resource preview, so that one C(module_defaults) entry serves
    them all. A module ignores those that it has no use for.
  - A list may also be text, split by commas, spaces or line ends, as an AWX survey gives it.
    Account names and OU paths are not split at spaces. Choices take any letter case.
  - An account id has exactly 12 digits. Put it in quotes, since YAML changes a number that starts with 0.
"""
