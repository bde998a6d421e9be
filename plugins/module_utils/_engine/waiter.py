"""Waits for operations to end, and for lists to catch up with them. All polling of operations goes through here."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from .._aws.stack_sets import StackSetApi
from .._model.errors import StackSetError, listing
from .._model.live import Operation
from .context import Context

# Seconds between the reads of a list that lags behind an operation's end.
_CATCH_UP_PAUSES = (0.2, 0.5, 1, 2, 4, 8, 15, 30)
# More operations than this are followed through the set's list of operations.
_POLLED_ONE_BY_ONE = 4


def poll_interval(waited: float) -> float:
    """Pause for at most 2 s or 5% of the wait so far, and never for 30 s.

    That makes about 200 polls in the first hour, and 130 in each later one.
    """
    return min(28.0, max(min(1.5, 0.1 + waited / 5), waited * 0.04))


def catching_up(context: Context, what: str) -> Iterator[None]:
    """Yield at once, and then after ever longer pauses, for about a minute."""
    yield
    for seconds in _CATCH_UP_PAUSES:
        context.deadline.pause(seconds, f"AWS to show {what}")
        yield


def wait_for(
    context: Context,
    api: StackSetApi,
    operations: Iterable[Operation],
    observe: Callable[[Operation], None] = lambda operation: None,
    until: Callable[[Operation], bool] = lambda operation: operation.finished,
) -> list[Operation]:
    """Return the operations as they ended. `observe` sees every state on the way, so a time-out loses nothing."""
    clock = context.deadline.clock
    began = clock.now()
    latest = {operation.operation_id: operation for operation in operations}
    pending = list(latest)
    while True:
        listed = _listed(api, pending) if len(pending) > _POLLED_ONE_BY_ONE else None
        still_pending: list[str] = []
        for operation_id in pending:
            known, hint = latest[operation_id], (listed or {}).get(operation_id)
            # The list lags, so only a description ends a wait. One that shows work under way is enough for a round.
            if listed is None or not still_pending or until(hint or known):
                latest[operation_id] = _seen(context, api, known, _described(api, operation_id))
            elif hint:
                latest[operation_id] = _seen(context, api, known, hint)
            observe(latest[operation_id])
            if not until(latest[operation_id]):
                still_pending.append(operation_id)
        pending = still_pending
        if not pending:
            return list(latest.values())
        named = listing(f"operation {key} ({latest[key].action}, {latest[key].status})" for key in pending)
        context.deadline.pause(poll_interval(clock.now() - began), f"{named} on {api.reference}", pending)


def _listed(api: StackSetApi, operation_ids: list[str]) -> dict[str, Operation] | None:
    """Return None where the list cannot be read, since the wait can do without it."""
    wanted = set(operation_ids)

    def enough(found: list[Operation]) -> bool:
        # One that the list does not show yet is not among the old ones either.
        return wanted <= {item.operation_id for item in found} or len(found) > 2 * len(wanted)

    try:
        return {operation.operation_id: operation for operation in api.operations(enough)}
    except StackSetError as error:
        if error.ends_task:
            raise error.reworded(f"{error.message} Operation {listing(operation_ids)} may still be running.") from None
        return None


def _described(api: StackSetApi, operation_id: str) -> Operation:
    try:
        operation = api.operation(operation_id)
    except StackSetError as error:
        raise error.reworded(f"{error.message} Operation {operation_id} may still be running.") from None
    if operation is None:
        raise StackSetError(f"Operation {operation_id} is no longer known to the stack set {api.reference}.")
    return operation


def _seen(context: Context, api: StackSetApi, known: Operation, operation: Operation) -> Operation:
    operation = replace(operation, total_count=operation.total_count or known.total_count)
    context.progress.operation(api.reference, operation)
    if context.progress.wants_failure(operation):
        first = next(api.results(operation.operation_id, "FAILED"), None)
        if first:
            context.progress.failure(api.reference, operation, first)
    return operation
