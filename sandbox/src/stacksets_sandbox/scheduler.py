"""Decides which of a set's operations run and which wait."""

from __future__ import annotations

from functools import partial

from .records import Operation, StackSet
from .rollout import Rollout
from .state import State


def enqueue(stack_set: StackSet, operation: Operation) -> None:
    stack_set.operations[operation.id] = operation
    stack_set.unfinished.append(operation)


def start_what_can_run(state: State, stack_set: StackSet) -> None:
    together = stack_set.definition.managed_execution and state.switches["managed_execution"] == "together"
    candidates = stack_set.unfinished[:] if together else stack_set.unfinished[:1]
    if not any(operation.status == "QUEUED" for operation in candidates):
        return
    claimed: set[object] = set()
    for position, operation in enumerate(candidates):
        exclusive = operation.kind in ("update_set", "drift")
        claims = _claims(state, operation) if len(candidates) > 1 and not exclusive else set()
        free = position == 0 if exclusive else claimed.isdisjoint(claims)
        if operation.status == "QUEUED" and free and all(other.ended is not None for other in operation.after):
            rollout = Rollout(state, stack_set, operation, partial(_retire, state, stack_set, operation))
            state.rollouts[operation] = rollout
            rollout.start()
        if exclusive:
            return
        claimed |= claims


def stop(state: State, stack_set: StackSet, operation: Operation) -> None:
    if operation.status == "RUNNING":
        state.rollouts[operation].stop()
    elif operation.status == "QUEUED":
        operation.status, operation.ended = "STOPPED", state.now
        _retire(state, stack_set, operation)


def _claims(state: State, operation: Operation) -> set[object]:
    """What no other running operation may touch."""
    keys = operation.targets or {}
    claims: set[object] = {key[0] for key in keys} if state.switches["conflict_scope"] == "account" else set(keys)
    if not operation.filtered:  # an empty OU has no instance to conflict over
        claims.update((unit, region) for unit in operation.units for region in operation.regions)
    return claims


def _retire(state: State, stack_set: StackSet, operation: Operation) -> None:
    stack_set.unfinished.remove(operation)
    if state.rollouts.pop(operation, None):
        if stack_set.last_finished:
            stack_set.last_finished.before.clear()
        stack_set.last_finished = operation
        if operation.kind == "drift" and operation.status != "STOPPED":
            stack_set.last_drift = operation
    for waiting in state.active_sets():  # an auto-deployment can wait for another set's
        start_what_can_run(state, waiting)
