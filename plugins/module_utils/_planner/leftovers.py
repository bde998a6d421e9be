"""Finds what a plan leaves as it is, so that no headline says that all is well where it is not."""

from __future__ import annotations

from .._model.live import Live
from .._model.plan import Leftovers, Plan
from .._model.wanted import Wanted
from .instance_state import InstanceState, places_in_state
from .scopes import expand_groups, places_in


def leftovers_of(wanted: Wanted, plan: Plan, live: Live) -> Leftovers:
    staying = live.instances.keys() - {*plan.to_delete, *plan.to_detach}
    # Without the organization, nobody can tell what an OU covers.
    is_known = wanted.groups and plan.complete
    uncovered = staying - places_in(expand_groups(wanted, live)) if is_known else set()
    active = {place for place in staying if not live.is_suspended(place)}
    untouched = active - {*plan.to_update, *plan.to_create}
    not_current = (InstanceState.BEHIND, InstanceState.CREATION_FAILED, InstanceState.OVERRIDE_FAILED)
    redefines = any(call.baseline for call in plan.calls)
    return Leftovers(
        uncovered=frozenset(uncovered),
        behind=len(untouched & places_in_state(live, *not_current)),
        inoperable=sum(live.instances[place].inoperable for place in active),
        drifted=sum(live.instances[place].drift_status == "DRIFTED" for place in active),
        passed_by=len(untouched & places_in_state(live, InstanceState.CURRENT)) if redefines else 0,
    )
