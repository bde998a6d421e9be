"""What `cfn_stack_set` and `cfn_stack_set_instance` return, in one shape for dry runs, real runs and failures."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from .._model import hints
from .._model.live import Live, Place, Record, StackSet
from .._model.plan import Plan
from .._model.secrets import Secrets, hidden_for
from .._model.wanted import Wanted
from .diff import plan_diff, waves_diff
from .views import View, instance_counts, instance_view, plan_view, record_view, stack_set_view

# A fleet of closed accounts would overflow an AWX event.
_MAX_LISTED_SKIPPED = 1000


class Presentation(NamedTuple):
    secrets: Secrets
    diff: bool
    return_instances: bool


def task_result(
    wanted: Wanted,
    plan: Plan,
    planned_from: Live,
    live: Live,
    stack_set: StackSet | None,
    record: Record,
    changed: bool,
    how: Presentation,
) -> View:
    hidden = hidden_for(wanted, planned_from) | hidden_for(wanted, live)
    own = [instance for place, instance in live.instances.items() if plan.scope is None or place in plan.scope]
    skipped = list(_skipped(plan, live, stack_set, record.repair))
    result = {
        "changed": changed,
        "stack_set_name": wanted.stack_set.name,
        "plan": plan_view(plan),
        "stack_set": stack_set and stack_set_view(stack_set, hidden),
        "instance_counts": instance_counts(own),
        **record_view(record, how.secrets),
        "skipped_instances": skipped[:_MAX_LISTED_SKIPPED],
        "skipped_count": len(skipped),
        "unverified_parameters": list(plan.unverified_parameters),
    }
    if how.return_instances:
        ordered = sorted(own, key=lambda instance: instance.place)
        result["stack_instances"] = [
            instance_view(item, wanted.stack_set.name, wanted.call_as, how.secrets) for item in ordered
        ]
    if how.diff and plan.stages:
        result["diff"] = plan_diff(wanted.stack_set.name, plan, planned_from, hidden, how.secrets)
    return result


def with_plan(result: View, plan: Plan, live: Live) -> View:
    """Return the result of a dry run whose plan has been divided into waves since."""
    diff = (
        {"diff": [*result["diff"], waves_diff(result["stack_set_name"], plan, live.organization)]}
        if "diff" in result
        else {}
    )
    return {**result, "plan": plan_view(plan), **diff}


def _skipped(plan: Plan, live: Live, stack_set: StackSet | None, repair: hints.Repair) -> Iterator[View]:
    service_managed = stack_set is None or stack_set.service_managed
    management = live.organization.management_account if live.organization and service_managed else None
    places: set[Place] = {*plan.wanted_places, *(live.instances if plan.scope is None else ())}
    skipped = {}
    for place in places - {*plan.to_delete, *plan.to_detach}:
        instance = live.instances.get(place)
        if instance and instance.inoperable:
            skipped[place] = ("The instance is INOPERABLE.", hints.inoperable(repair))
        elif live.is_suspended(place):
            skipped[place] = ("The account is suspended.", hints.SUSPENDED)
        elif place.account == management:
            skipped[place] = ("A service-managed set never reaches the management account.", hints.MANAGEMENT_ACCOUNT)
    for place, (reason, hint) in sorted(skipped.items()):
        yield {**place._asdict(), "reason": reason, "hint": hint}
