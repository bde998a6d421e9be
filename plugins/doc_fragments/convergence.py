# Copyright: the stacksets.aws contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations


class ModuleDocFragment:
    # What cfn_stack_set and cfn_stack_set_instance share.
    DOCUMENTATION = r"""
options:
  override_rules:
    description:
      - Parameter overrides by OU, account, tag and region. A rule matches the instances that fit everything it gives,
        and all of them where it gives only its values.
      - Rules lie over the C(parameter_overrides) of the targets key by key, and a later rule wins.
      - They apply to the task's targets, or to the whole set where the task has none. The overrides there become
        exactly the result, so any other override is removed, and V([]) leaves only those of the targets themselves.
      - A rule creates no instance. One that matches nothing gets a warning.
    type: list
    elements: dict
    version_added: 1.1.0
    suboptions:
      organizational_unit_ids:
        description: Only accounts at any depth below these OUs, each given by id or by path.
        type: list
        elements: raw
      accounts:
        description: Only these accounts, each given by id or by name.
        type: list
        elements: raw
      account_tags:
        description:
          - Only accounts with all these tags. A list gives the allowed values.
          - It costs a call for each account.
        type: dict
      regions:
        description: Only instances in these regions.
        type: list
        elements: raw
      parameter_overrides:
        description: The values that the rule sets, as a mapping or as the AWS CLI's list. Every rule needs them.
        type: dict
  retain_stacks:
    description:
      - Instances that the task removes leave their stacks behind, in their accounts.
      - An C(INOPERABLE) instance can be removed only so, or with C(detach_unreachable).
    type: bool
    default: false
    aliases: [retain_stack]
  max_deletions:
    description:
      - Fail before any write where the plan removes more instances than this, retained ones included.
      - V(-1) is no limit. Instances that C(detach_unreachable) detaches do not count.
    type: int
  retry_outdated:
    description:
      - Try again what an earlier run left undone, and only that.
      - A task that gives a template or parameters brings up to date the instances that a failed or partial update
        left behind. One that gives only settings, such as tags, does so where the set's last update was by such a
        task. Any other task retries only a failed creation or override in its own targets and warns of the
        rest, so it never finishes someone's canary.
      - Suspended and C(INOPERABLE) instances get a warning, and are not retried. An account that is active again is.
    type: bool
    default: true
  force_update:
    description:
      - Update though nothing differs, for a change that cannot be seen, such as a new NoEcho value, a new value in
        SSM or a dynamic reference. The task is then changed on every run.
    type: bool
    default: false
  no_log_parameters:
    description:
      - Parameters to hide as if they were NoEcho, for templates that forgot to say so. AWS still shows their values.
      - Give it on every task for the set, since each returns the set's parameters.
      - A name that the template lacks is an error.
    type: list
    elements: str
  no_echo_fingerprint_key:
    description:
      - A secret of your own, with which a change of NoEcho values is detected. The task leaves an HMAC of the values
        in its operation's id, and updates when the newest one is missing, different, or overtaken by an update
        that may have set them otherwise. Without the key, the id tells nothing about the values.
      - Without this option, NoEcho values go out with every create and update but cannot cause one. The task warns of
        that, and lists them in C(unverified_parameters).
    type: str
  expected_plan:
    description:
      - The C(plan.checksum) of a dry run. The task then does nothing that this plan did not show. It fails where it
        asks for something else, would write over someone's change of the set, or would reach other instances.
      - That is checked again before every write. A refusal returns C(approval_void), and its cure is a new dry run.
      - NoEcho values are not part of it. Progress does not void it, so an interrupted run resumes with the same one.
    type: str
notes:
  - An omitted option is left as it is in AWS, and is never a difference. Where nothing differs, no write call is made.
  - Check mode returns the C(changed), C(plan) and diff of the real run. What an earlier task may yet supply, such as
    the stack set, is a warning in check mode and an error in a real run.
  - The task waits out other operations on the set, and then plans again. Under managed execution it does not wait for
    those on other instances. A task that failed or timed out continues where it stopped when it is run again.
  - An empty list of regions, accounts or OUs is an error, and never means all. Only an exclusion list and one side of
    a C(UNION) may be empty.
  - OUs are expanded through the Organizations API. Where those reads are denied, the task still converges by OU id,
    purges nothing, warns, and sets C(plan.complete) to V(false).
  - NoEcho values appear in no result, diff, error or log of the module, so the task needs no C(no_log).
    Ansible itself prints loop items, and the playbook's lines around an error, so keep the values in variables.
  - While it waits, the task prints progress lines, except under C(no_log). Where Ansible's output goes into a pipe,
    as in most CI systems, they are live only with E(PYTHONUNBUFFERED=1).
  - The diff leads with the resources, the most destructive first. It shows at most 100 of them, 400 lines of the
    template and 25 accounts for each reason. The accounts in C(plan.to_create) and its siblings are never cut short.
"""
