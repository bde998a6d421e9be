# Copyright: the stacksets.aws contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations


class ModuleDocFragment:
    # What cfn_stack_set and cfn_stack_set_instance share.
    DOCUMENTATION = r"""
options:
  override_rules:
    description:
      - Rules that set parameter overrides by OU, account, tag and region. A rule matches the instances that meet all of
        its conditions. A rule without conditions matches every instance.
      - For each parameter, a rule takes precedence over the C(parameter_overrides) given with the targets, and a later
        rule takes precedence over an earlier one.
      - The rules apply to the instances that the task targets, or to the whole set if the task has no targets. Any
        other override on those instances is removed, so V([]) leaves only the C(parameter_overrides) given with the
        targets.
      - A rule never creates an instance. The task warns about a rule that matches nothing.
    type: list
    elements: dict
    version_added: 1.1.0
    suboptions:
      organizational_unit_ids:
        description: The rule matches only accounts at any depth below these OUs. Give each by id or by path.
        type: list
        elements: raw
      accounts:
        description: The rule matches only these accounts. Give each by id or by name.
        type: list
        elements: raw
      account_tags:
        description:
          - The rule matches only accounts that have all of these tags. To allow several values of a tag, give a list.
          - Reading the tags takes one call for each account.
        type: dict
      regions:
        description: The rule matches only instances in these regions.
        type: list
        elements: raw
      parameter_overrides:
        description:
          - The parameter values that the rule sets, as a mapping or as the AWS CLI's list. Every rule must have them.
        type: dict
  retain_stacks:
    description:
      - Whether the stacks stay in their accounts when the task removes their instances from the set.
      - An instance with the status C(INOPERABLE) can be removed only with this option or with C(detach_unreachable).
    type: bool
    default: false
    aliases: [retain_stack]
  max_deletions:
    description:
      - The most instances that the task may remove. If it would remove more, it fails before it changes anything. V(-1)
        means no limit.
      - Instances whose stacks are retained count too, but those that C(detach_unreachable) detaches do not.
      - V(0) also refuses to remove an OU target, unless the whole set is removed.
    type: int
  retry_outdated:
    description:
      - Whether to retry the instances that an earlier run left failed or out of date. Other instances are not
        redeployed.
      - A task that gives a template or parameters updates the instances that a failed or partial update left behind. A
        task that gives only settings, such as tags, does so if the set's last update also gave only settings.
      - Any other task retries only the failed creations and overrides in its own targets, and warns about the rest. It
        therefore never spreads a change that someone is still trying on a few accounts.
      - Instances in suspended accounts and C(INOPERABLE) instances get a warning and are not retried. Once an account
        is active again, its instances are retried.
    type: bool
    default: true
  force_update:
    description:
      - Whether to update even though the task finds no difference. Use it for a change that the task cannot see, such
        as a new value behind an SSM parameter or a dynamic reference.
      - The task then reports a change on every run.
    type: bool
    default: false
  no_log_parameters:
    description:
      - The names of parameters to hide as if the template marked them NoEcho. AWS itself still shows their values.
      - Give this option on every task for the set, because each task returns the set's parameters.
      - A name that is not in the template is an error.
    type: list
    elements: str
  no_echo_fingerprint_key:
    description:
      - A secret of your own that lets the task detect a change of NoEcho values, however short they are.
      - The task puts a fingerprint (an HMAC) of the values into the id of its operation. Without the key, that id
        reveals nothing about the values.
      - A later task updates the set if the newest fingerprint is missing or different, or if another update may have
        changed the values since.
      - Without this option, the key is worked out from the values themselves, as O(update_no_echo) describes.
    type: str
  expected_plan:
    description:
      - The C(plan.checksum) that a run in check mode returned. Giving it approves that plan, and the task then does
        nothing that the plan did not show.
      - The task fails if it now asks for something else, would overwrite a change that someone else made to the set, or
        would reach other instances. It checks this again before every write.
      - Such a failure returns C(approval_void). To go on, run in check mode again and approve the new plan.
      - The checksum does not cover NoEcho values. It stays valid while the plan is carried out, so you can resume an
        interrupted run with the same checksum.
    type: str
notes:
  - If you omit an option, its setting stays as it is in AWS. If nothing differs, the task makes no write call.
  - Check mode returns the same C(changed), C(plan) and diff as the real run. If something is missing that an earlier
    task may yet create, such as the stack set, check mode warns and a real run fails.
  - If another operation is running on the set, the task waits for it and then plans again. With managed execution, it
    does not wait for operations on other instances.
  - If you run a task again after a failure or a time-out, it continues where it stopped.
  - An empty list of regions, accounts or OUs is an error, and never means all of them. Only a list of exclusions and
    one side of a C(UNION) may be empty.
  - The task asks the Organizations API which accounts are in each OU. If it is denied those reads, it still deploys by
    OU id, but it refuses to purge, warns, and sets C(plan.complete) to V(false).
  - NoEcho values appear in no result, diff, error or log of the module, so the task needs no C(no_log). Ansible itself
    prints loop items and the playbook's lines around an error, so keep the values in variables.
  - While it waits, the task prints progress lines, unless it has C(no_log). If Ansible's output goes into a pipe, as in
    most CI systems, set E(PYTHONUNBUFFERED=1) to see them as they come.
  - The diff begins with the resources, and puts the most destructive changes first. It shows at most 100 resources, 400
    lines of the template, and 25 accounts for each reason for a change. The lists of accounts in C(plan), such as
    C(plan.to_create), are always complete.
"""
