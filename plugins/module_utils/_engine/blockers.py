"""Which of the operations already under way a task has to wait for."""

from __future__ import annotations

from .._aws.stack_sets import StackSetApi
from .._model.live import Live, Operation, Place
from .._model.operation_ids import Kind, kind_of
from .._model.plan import Plan
from .._model.wanted import Wanted


def before_planning(wanted: Wanted, live: Live) -> list[Operation]:
    """Those that make any plan pointless: all without managed execution, else those that may redefine the set."""
    if live.stack_set is None or not live.stack_set.managed_execution or wanted.set_absent or wanted.purge_instances:
        return live.unfinished
    if wanted.definition is None:
        return []
    return [
        operation
        for operation in live.unfinished
        if operation.action == "UPDATE" and kind_of(operation.operation_id) is not Kind.OVERRIDE
    ]


def before_applying(api: StackSetApi, wanted: Wanted, live: Live, plan: Plan) -> list[Operation]:
    """Under managed execution: those that are not known to be on other instances."""
    if plan.action != "none" or plan.unmet:
        return live.unfinished
    if plan.scope is None:
        return []
    everywhere = (
        any(targets.all_accounts or targets.all_regions for targets in wanted.all_targets) and wanted.groups_absent
    )
    return [
        operation
        for operation in live.unfinished
        if operation.action != "DETECT_DRIFT" and (everywhere or _may_overlap(api, operation, live, plan, plan.scope))
    ]


def _may_overlap(api: StackSetApi, listed: Operation, live: Live, plan: Plan, own: frozenset[Place]) -> bool:
    operation = api.operation(listed.operation_id) or listed
    if operation.finished:
        # What was read is older than its end.
        return True
    changing = {target.unit for target in plan.targets_added | plan.targets_removed}
    reach = {result.place for result in api.results(operation.operation_id)}
    # The list of results lags, so it counts only where it is as long as AWS's own total.
    if reach and len(reach) >= (operation.total_count or 0):
        return not own.isdisjoint(reach) or (bool(plan.targets_removed) and not changing.isdisjoint(operation.units))
    if operation.units and (live.organization is None or (operation.action == "DELETE" and not reach)):
        return True
    if not (operation.units or operation.accounts) or not changing.isdisjoint(operation.units):
        return True
    accounts = set(operation.accounts) | (live.organization.members(operation.units) if live.organization else set())
    return any(place.account in accounts for place in own)
