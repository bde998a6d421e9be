"""What it costs to look inside member accounts."""

from __future__ import annotations

from collections import Counter

from .. import tasks
from ..figures import Figure, at_most, exactly, require
from ..fleet import NAME, REGIONS, organization
from ..playbook import play

_ROLE = "OrganizationAccountAccessRole"
_AT_ONCE = {"max_concurrent_percentage": 100, "failure_tolerance_percentage": 100}
_POLLS = ("DescribeStackSetOperation", "ListStackSetOperationResults")


def root_cause() -> list[Figure]:
    looks = {}
    for reason in ("execution_role", "cancelled"):
        with organization(1_000) as fleet:
            fleet.create_set()
            fleet.create_instances(Accounts=fleet.accounts, Regions=REGIONS[:1])
            for account in fleet.accounts:
                fleet.world.fail_account(account, reason)
            options = {"operation_preferences": _AT_ONCE, "ignore_failed_instances": True, "member_role_name": _ROLE}
            run = play(fleet, tasks.stack_set(NAME, parameters={"RetentionDays": 365}, **options))
        require("1,000 instances failed" in " ".join(run.output.split()), "the update did not fail everywhere")
        # The number of polls depends on the machine.
        looks[reason] = sum(call["action"] not in _POLLS for call in run.calls)
    require("The cause:" in " ".join(run.output.split()), "the task did not find the root cause")
    work = "The root cause of 1,000 failures, beside failures that leave no events"
    return [at_most(work, looks["cancelled"] - looks["execution_role"], 20, "more calls")]


def exact_preview() -> list[Figure]:
    instances, rate = 600, 20
    with organization(instances + 1) as fleet:
        fleet.create_set()
        fleet.create_instances(Accounts=fleet.accounts, Regions=REGIONS[:1])
        longer = {"Parameters": [{"ParameterKey": "RetentionDays", "ParameterValue": "365"}]}
        fleet.world.start_foreign_operation(NAME, 0, accounts=fleet.accounts[:1], regions=REGIONS[:1], params=longer)
        fleet.world.settle()
        fleet.world.configure(latency=0.05, rate_limit=rate)
        task = tasks.stack_set(parameters={"RetentionDays": 365}, member_role_name=_ROLE)
        run = play(fleet, {**task, "check_mode": True})
    answered = [call for call in run.calls if not call["error"]]
    assumed = Counter(call["params"]["RoleArn"] for call in answered if call["action"] == "AssumeRole")
    read = sum(call["action"] == "GetTemplate" for call in answered)
    require(read == len(assumed) == instances, f"{read} of {instances} stacks were read")
    # Each instance costs the caller's account one call to each of two services. The first second's pass at once.
    least = (instances - rate) / rate
    work = "The exact preview of 600 instances that are behind, 50 ms a call, 20 calls a second"
    return [
        at_most(
            work, run.seconds / least, 1.3, "times the least possible", f"{run.seconds:.1f} s against {least:.0f} s"
        ),
        exactly("The same", max(assumed.values()), 1, "AssumeRole for each account"),
    ]
