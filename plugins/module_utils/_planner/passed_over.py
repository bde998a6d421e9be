"""Names the instances that a task should reach and cannot."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from .._model import hints
from .._model.errors import counted, listing
from .._model.live import Live, Place
from .._model.plan import Plan
from .._model.wanted import Wanted
from .definition import gives_settings_of_instances
from .scopes import expand
from .settings import is_service_managed


def passed_over(wanted: Wanted, plan: Plan, live: Live, repair: hints.Repair) -> Iterator[str]:
    """Yield a warning for each cause."""
    service_managed = is_service_managed(wanted, live.stack_set)
    places = plan.wanted_places | _reach_of_definition(wanted, live, service_managed)
    places -= {*plan.to_delete, *plan.to_detach}
    inoperable = {place for place, instance in live.instances.items() if instance.inoperable} & places
    if inoperable:
        yield _warning(inoperable, "it is INOPERABLE", hints.inoperable(repair))
    if suspended := set(filter(live.is_suspended, places - inoperable)):
        yield suspended_warning(suspended)
    management = live.organization.management_account if live.organization and service_managed else None
    # Whoever names an OU or the root does not expect this account.
    if any(place.account == management for place in places) and any(
        management in expand(group.targets, live, service_managed).named for group in wanted.groups
    ):
        unreached = {place for place in places if place.account == management}
        yield _warning(
            unreached, "a service-managed set never reaches the management account", hints.MANAGEMENT_ACCOUNT
        )


def suspended_warning(places: Iterable[Place]) -> str:
    return _warning(set(places), "the account is suspended", hints.SUSPENDED)


def _warning(places: set[Place], cause: str, cure: str) -> str:
    return (
        f"This task passes over {counted(len(places), 'instance')}, because {cause}: {listing(sorted(places))}. {cure}"
    )


def _reach_of_definition(wanted: Wanted, live: Live, service_managed: bool) -> set[Place]:
    if wanted.update_targets:
        return live.instances.keys() & set(expand(wanted.update_targets, live, service_managed).places())
    definition = wanted.definition
    if definition and (wanted.owns_rollout or wanted.force_update or gives_settings_of_instances(definition)):
        return set(live.instances)
    return set()
