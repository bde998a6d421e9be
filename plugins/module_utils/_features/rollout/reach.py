"""Finds the instances that a set's latest change has not reached."""

from __future__ import annotations

from collections.abc import Callable

from ..._aws.stack_sets import StackSetApi
from ..._engine.blockers import unfinished_updates
from ..._model.live import Live, Place
from ..._model.operation_ids import Kind, kind_of, may_have_redefined, newest_first, read_mark
from ..._planner.instance_state import InstanceState, places_in_state


def without_definition(live: Live) -> set[Place]:
    """Return the instances that do not run the set's definition, or may not once an update has ended."""
    waiting = {InstanceState.BEHIND, InstanceState.IN_FLIGHT} if unfinished_updates(live) else {InstanceState.BEHIND}
    return places_in_state(live, *waiting)


def behind_with_failed_override(api: StackSetApi, live: Live) -> set[Place]:
    """An instance shows only its last operation, so a failed change of overrides hides whether it was behind."""
    return never_updated(api, live, places_in_state(live, InstanceState.OVERRIDE_FAILED))


def never_updated(api: StackSetApi, live: Live, places: set[Place]) -> set[Place]:
    return _unreached(api, live, places, lambda action, status: status == "SUCCEEDED")


def never_sent(api: StackSetApi, live: Live, places: set[Place]) -> set[Place]:
    """A failed update counts as sent. A failed creation does not, since it has left no stack to take back."""
    return _unreached(api, live, places, _was_sent)


def _was_sent(action: str, status: str) -> bool:
    return status not in ("PENDING", "CANCELLED") and (action, status) != ("CREATE", "FAILED")


def _unreached(api: StackSetApi, live: Live, places: set[Place], reaches: Callable[[str, str], bool]) -> set[Place]:
    """Go through the results of the operations since the latest change, and return the places that none reaches."""
    left = set(places)
    for operation in newest_first(live.operations.values()):
        # AWS may change an instance's overrides without bringing it the set's definition.
        if left and operation.action in ("UPDATE", "CREATE") and kind_of(operation.operation_id) is not Kind.OVERRIDE:
            results = api.results(operation.operation_id)
            left -= {result.place for result in results if reaches(operation.action, result.status)}
        mark = read_mark(operation.operation_id)
        if may_have_redefined(operation) and not (mark and mark.baseline and mark.baseline.going_back):
            break
    return left
