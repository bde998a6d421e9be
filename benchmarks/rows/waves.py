"""What waves and their alarms cost."""

from __future__ import annotations

from typing import Any

from .. import tasks
from ..figures import Figure, at_most, exactly, require
from ..fleet import NAME, REGIONS, TEMPLATE, organization
from ..playbook import Run, play, play_idle

_NEW_TEMPLATE = f"{TEMPLATE}Metadata:\n  Release: 2\n"
_SHARES = [{"percent": 10}, {"percent": 40}]


def in_waves() -> list[Figure]:
    return [*_large_fleet(), _ten_sets()]


def _large_fleet() -> list[Figure]:
    with organization(1_000, units=50) as fleet:
        fleet.create_service_managed_set()
        fleet.create_instances(DeploymentTargets={"OrganizationalUnitIds": fleet.units})
        plain = {**tasks.on_units(NAME, fleet.units, REGIONS), "template_body": _NEW_TEMPLATE}
        alarms = [{"name": name, "region": region} for name in ("errors", "latency") for region in REGIONS[:2]]
        for alarm in alarms:
            fleet.world.set_alarm(alarm["name"], region=alarm["region"])
        waves = [{"organizational_unit_ids": fleet.units[:1]}, *_SHARES]
        gated = {**plain, "waves": waves, "wave_alarms": alarms, "rollback": "previous"}
        run = play(fleet, tasks.role("deploy", deploy_stack_sets=[gated]))
        fleet.require_deployed(1_000 * len(REGIONS), template=_NEW_TEMPLATE)
        without, beside = (play_idle(fleet, tasks.role("deploy", deploy_stack_sets=[one])) for one in (plain, gated))
    reads = sum(call["action"] == "ListAccounts" and "NextToken" not in call["params"] for call in run.calls)
    detail = f"{len(beside.calls)} calls against {len(without.calls)}"
    return [
        exactly(
            "A new template in 4 waves on 1,000 accounts x 3", run.operations, 4, "operations", f"{run.seconds:.1f} s"
        ),
        exactly("The same", reads, 1, "read of the organization"),
        exactly(
            "Nothing to do, with waves and 4 alarms in 2 regions, beside none",
            len(beside.calls) - len(without.calls),
            2,
            "more calls",
            detail,
        ),
    ]


def _ten_sets() -> Figure:
    ten, one = _update_sets(10), _update_sets(1)
    work = "Ten sets in 3 waves each, on 30 accounts x 3, operations of 20 s"
    detail = f"{ten.seconds:.1f} s against {one.seconds:.1f} s"
    return at_most(work, ten.seconds / one.seconds, 1.5, "times the time of one", detail)


def _update_sets(count: int) -> Run:
    with organization(30) as fleet:
        entries: list[dict[str, Any]] = []
        for name in (f"set-{number}" for number in range(count)):
            fleet.create_set(name)
            fleet.create_instances(StackSetName=name, Accounts=fleet.accounts)
            entries.append({"name": name, "template_body": _NEW_TEMPLATE, "waves": _SHARES})
        fleet.world.configure(operation_seconds=20)
        run = play(fleet, tasks.role("deploy", deploy_stack_sets=entries))
        for entry in entries:
            fleet.require_deployed(len(fleet.accounts) * len(REGIONS), entry["name"], _NEW_TEMPLATE)
    require(run.operations == 3 * count, f"{count} sets took {run.operations} operations")
    return run
