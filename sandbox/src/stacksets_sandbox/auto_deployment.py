"""The operations that nobody asked for: AWS starts them when an account joins, moves or leaves."""

from __future__ import annotations

from . import scheduler
from .records import Key, Kind, Operation, StackSet
from .state import State

_PREFERENCES = {"RegionConcurrencyType": "PARALLEL"}


def follow_account(state: State, account: str, units_before: tuple[str, ...]) -> None:
    if account == state.organization.management:
        return
    units_now = state.organization.units_above(account)
    creations: dict[str, tuple[Operation, tuple[str, ...]]] = {}
    for stack_set in state.active_sets():
        settings = stack_set.definition.auto_deployment
        if not settings or not settings.enabled:
            continue
        held = _held(stack_set, account)
        leaving = {key: unit for key, unit in held.items() if unit in units_before and unit not in units_now}
        joining: dict[Key, str] = {}
        for unit, region in stack_set.targets:
            key = (account, region)
            if unit in units_now and (key in leaving or (unit not in units_before and key not in held)):
                joining.setdefault(key, unit)
        if leaving:
            _enqueue(state, stack_set, "delete", leaving, RetainStacks=settings.retain)
        if joining:
            creations[stack_set.arn] = (_enqueue(state, stack_set, "create", joining), settings.depends_on)
    for operation, depends_on in creations.values():
        operation.after = [creations[arn][0] for arn in depends_on if arn in creations]
    for stack_set in state.active_sets():
        scheduler.start_what_can_run(state, stack_set)


def _held(stack_set: StackSet, account: str) -> dict[Key, str]:
    """The account's instances, each with its OU, once the unfinished operations have run."""
    held = {key: instance.target for key, instance in stack_set.instances.items() if key[0] == account}
    for operation in stack_set.unfinished:
        for key, unit in (operation.targets or {}).items():
            if key[0] == account and operation.kind in ("create", "import"):
                held[key] = unit
            elif operation.kind == "delete":
                held.pop(key, None)
    return held


def _enqueue(state: State, stack_set: StackSet, kind: Kind, targets: dict[Key, str], **request: bool) -> Operation:
    params = {"OperationPreferences": _PREFERENCES, **request}
    operation = Operation(state.new_id(), kind, params, state.now, targets, origin="auto_deployment")
    scheduler.enqueue(stack_set, operation)
    return operation
