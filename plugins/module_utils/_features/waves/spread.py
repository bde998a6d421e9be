"""Decides whether a rollback could bring a part of the change to an instance that does not have it.

For that, it finds the instances that a set's latest change has not reached.
"""

from __future__ import annotations

from collections.abc import Callable, Collection

from ..._aws.stack_sets import StackSetApi
from ..._engine.blockers import unfinished_updates
from ..._model.errors import StackSetError
from ..._model.live import Live, Place, StackSet
from ..._model.operation_ids import Kind, kind_of, may_have_redefined, newest_first, read_mark
from ..._planner.baseline import PARTS, differing_parts, digests_of, facts_of
from ..._planner.instance_state import InstanceState, places_in_state
from .way_back import Origin, saved_facts


def check_no_spread(
    origin: Origin, changed: StackSet, back: StackSet, given: Collection[str], hidden: Collection[str]
) -> None:
    """`changed` is the set with the change, and `back` the set after the rollback, which gives the options `given`."""
    new, restored = facts_of(changed, hidden), facts_of(back, hidden)
    missing = [part for part in PARTS if not any(option.startswith(part) for option in given)]
    if origin.saved:
        old = saved_facts(origin.saved, hidden)
        kept = {path[0] for path in {*old, *new} if old.get(path) != new.get(path) == restored.get(path)}
    elif origin.baseline:
        changed_parts = differing_parts(origin.baseline.parts, digests_of(new))
        kept = set(differing_parts(origin.baseline.parts, digests_of(restored))).intersection(changed_parts)
    else:
        needed = [part for part in missing if part == "template" or (part == "parameters" and changed.parameters)]
        if needed:
            raise StackSetError(
                f"rollback has no {' and no '.join(needed)}, and nothing records what the instances that are behind "
                f"run. It might bring a part of the change to them. Add the old {' and '.join(needed)} to it."
            )
        return
    part = next((part for part in PARTS if part in kept), None)
    if part in missing:
        raise StackSetError(
            f"rollback has no {part}, which the rollout changes, so going back would bring the new {part} to "
            f"every instance. Add the old {part} to it, or set it to previous."
        )
    if part:
        raise StackSetError(
            f"rollback does not give the old {part}, so going back {'would' if origin.saved else 'might'} bring the "
            f"change to instances that do not have it. Give the {part} exactly as before the rollout (not the same "
            "file, edited in place), or set rollback to previous."
        )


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
