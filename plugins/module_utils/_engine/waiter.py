"""The one waiter."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from .._aws.stack_sets import StackSetApi
from .._model.errors import StackSetError, listing
from .._model.live import Operation
from .context import Context

# Seconds between the reads of a list that lags behind an operation's end.
_CATCH_UP_PAUSES = (0.2, 0.5, 1, 2, 4, 8, 15, 30)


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
        for operation_id in pending:
            latest[operation_id] = _poll(context, api, latest[operation_id])
            observe(latest[operation_id])
        pending = [operation_id for operation_id in pending if not until(latest[operation_id])]
        if not pending:
            return list(latest.values())
        named = listing(f"operation {key} ({latest[key].action}, {latest[key].status})" for key in pending)
        context.deadline.pause(poll_interval(clock.now() - began), f"{named} on {api.reference}", pending)


def _poll(context: Context, api: StackSetApi, known: Operation) -> Operation:
    try:
        operation = api.operation(known.operation_id)
    except StackSetError as error:
        raise error.reworded(f"{error.message} Operation {known.operation_id} may still be running.") from None
    if operation is None:
        raise StackSetError(f"Operation {known.operation_id} is no longer known to the stack set {api.reference}.")
    operation = replace(operation, total_count=operation.total_count or known.total_count)
    context.progress.operation(api.reference, operation)
    if context.progress.wants_failure(operation):
        first = next(api.results(operation.operation_id, "FAILED"), None)
        if first:
            context.progress.failure(api.reference, operation, first)
    return operation
