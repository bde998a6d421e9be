"""Independent work, which should take little longer than one piece of it."""

from __future__ import annotations

from functools import partial

from .. import tasks
from ..figures import Figure, at_most, require
from ..fleet import REGIONS, TEMPLATE, organization
from ..playbook import Run, interleaved, play, typical


def groups() -> list[Figure]:
    four, one = interleaved(3, partial(_deploy_groups, 4), partial(_deploy_groups, 1))
    work = "Four independent groups under managed execution, operations of 5 s"
    detail = f"{typical(four):.1f} s against {typical(one):.1f} s"
    return [at_most(work, typical(four) / typical(one), 1.3, "times the time of one", detail)]


def sets() -> list[Figure]:
    ten, one = _deploy_sets(10), _deploy_sets(1)
    work = "Ten independent sets through the role `deploy`, operations of 60 s"
    detail = f"{ten.seconds:.1f} s against {one.seconds:.1f} s"
    return [at_most(work, ten.seconds / one.seconds, 1.5, "times the time of one", detail)]


def _deploy_groups(count: int) -> Run:
    accounts_each = 10
    with organization(4 * accounts_each, units=4) as fleet:
        fleet.create_service_managed_set(ManagedExecution={"Active": True})
        fleet.world.configure(operation_seconds=5)
        # Their overrides differ, so no two groups can share an operation.
        wanted = [
            {
                "deployment_targets": {"organizational_unit_ids": [unit]},
                "regions": REGIONS,
                "parameter_overrides": {"RetentionDays": days},
            }
            for unit, days in zip(fleet.units, (7, 14, 60, 90), strict=True)
        ]
        run = play(fleet, tasks.stack_set(stack_instances=wanted[:count]))
        fleet.require_deployed(count * accounts_each * len(REGIONS))
    require(run.operations == count, f"{count} groups took {run.operations} operations")
    return run


def _deploy_sets(count: int) -> Run:
    with organization(30) as fleet:
        fleet.world.configure(operation_seconds=60)
        names = [f"set-{number}" for number in range(count)]
        group = {"accounts": fleet.accounts, "regions": REGIONS}
        wanted = [{"name": name, "template_body": TEMPLATE, "stack_instances": [group]} for name in names]
        role = {"ansible.builtin.import_role": {"name": "stacksets.aws.deploy"}, "vars": {"deploy_stack_sets": wanted}}
        run = play(fleet, role)
        for name in names:
            fleet.require_deployed(len(fleet.accounts) * len(REGIONS), name)
    return run
