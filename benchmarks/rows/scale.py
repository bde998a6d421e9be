"""Large fleets with nothing to do."""

from __future__ import annotations

from functools import partial

from .. import tasks
from ..figures import Figure, at_most, require, under
from ..fleet import REGIONS, TEMPLATE, organization
from ..playbook import interleaved, play_idle, typical, typical_task


def accounts() -> list[Figure]:
    with organization(10_000) as large_fleet, organization(1_000) as small_fleet:
        large_fleet.deploy_everywhere()
        small_fleet.deploy_everywhere()
        large, small = interleaved(
            3,
            partial(play_idle, large_fleet, tasks.ours(large_fleet), weigh_module=True),
            partial(play_idle, small_fleet, tasks.ours(small_fleet), weigh_module=True),
        )
    detail = (
        f"{typical(large):.1f} s against {typical(small):.1f} s; "
        f"the task alone {typical_task(large):.1f} s against {typical_task(small):.1f} s"
    )
    peak = max(run.module_megabytes or float("inf") for run in large)
    return [
        at_most("Nothing to do, 10,000 accounts x 3", max(len(run.calls) for run in large), 304, "calls"),
        at_most("The same, beside 1,000 x 3", typical(large) / typical(small), 11, "times its time", detail),
        under("The same, the module's peak memory", round(peak), 250, "MB"),
    ]


def organizational_units() -> list[Figure]:
    with organization(1_000, units=50) as fleet:
        fleet.create_service_managed_set()
        fleet.create_instances(DeploymentTargets={"OrganizationalUnitIds": fleet.units})
        fleet.require_deployed(1_000 * len(REGIONS))
        group = {"deployment_targets": {"organizational_unit_ids": fleet.units}, "regions": REGIONS}
        run = play_idle(fleet, tasks.stack_set(template_body=TEMPLATE, stack_instances=[group]))
    return [at_most("Nothing to do, 1,000 accounts in 50 OUs x 3", len(run.calls), 95, "calls", f"{run.seconds:.1f} s")]


def throttled_overrides() -> list[Figure]:
    instances, rate = 600, 20
    with organization(instances // len(REGIONS)) as fleet:
        fleet.deploy_everywhere(ParameterOverrides=[{"ParameterKey": "RetentionDays", "ParameterValue": "365"}])
        fleet.world.configure(latency=0.05, rate_limit=rate)
        run = play_idle(fleet, tasks.ours(fleet, parameter_overrides={"RetentionDays": 365}))
    read = sum(call["action"] == "DescribeStackInstance" and not call["error"] for call in run.calls)
    require(read >= instances, f"only {read} of {instances} instances had their overrides read")
    # Only DescribeStackInstance shows overrides, and the first second's calls pass at once.
    least = (instances - rate) / rate
    throttled = sum(bool(call["error"]) for call in run.calls)
    detail = f"{run.seconds:.1f} s against {least:.0f} s; {throttled} of {len(run.calls)} calls throttled"
    work = "Overrides compared on 600 instances, 50 ms a call, 20 calls a second"
    return [at_most(work, run.seconds / least, 1.3, "times the least possible", detail)]
