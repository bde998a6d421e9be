"""Reads the enabled regions for `regions: enabled`, and for the opt-in regions that a task lists."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TypeVar

from .._model.errors import StackSetError, counted, listing
from .._model.live import Live, by_region
from .._model.plan import Plan
from .._model.preview import Problem
from .._model.regions import EnabledRegions, is_opt_in
from .._model.wanted import Wanted
from .._planner.scopes import accounts_to_ask
from .context import Context

Answer = TypeVar("Answer")


def with_own_regions(context: Context, wanted: Wanted, live: Live) -> Live:
    if not any(group.targets.enabled_regions for group in wanted.groups):
        return live
    return replace(live, enabled=EnabledRegions(_required(context.regions.own)))


def with_member_regions(context: Context, wanted: Wanted, live: Live) -> Live:
    if live.enabled is None:
        return live
    accounts = accounts_to_ask(wanted, live)
    return replace(live, enabled=replace(live.enabled, members=_required(lambda: context.regions.of(accounts))))


def _required(read: Callable[[], Answer]) -> Answer:
    """A guess would shrink the targets, or widen them."""
    try:
        return read()
    except StackSetError as error:
        raise error.reworded(f"regions is enabled, and the task cannot tell which those are. {error.message}") from None


def disabled_regions(context: Context, plan: Plan, live: Live) -> Iterator[Problem]:
    """Yield a problem where a new instance's region is not enabled. What cannot be read is left for AWS to tell."""
    opt_in = by_region(place for place in plan.to_create if is_opt_in(place.region, live.home_region))
    own = _if_readable(context.regions.own) if opt_in else None
    if own is None:
        return
    members = _if_readable(lambda: context.regions.of({account for some in opt_in.values() for account in some})) or {}
    for region, accounts in opt_in.items():
        lacking = [account for account in accounts if account in members and region not in members[account].enabled]
        where = [f"{counted(len(lacking), 'account')} ({listing(lacking)})"] if lacking else []
        if region not in own.enabled:
            where.insert(0, "the administrator's account")
        if where:
            message = f"It is not enabled in {', nor in '.join(where)}. Enable it there, or write regions: enabled."
            yield Problem(region, message, len(lacking if region in own.enabled else accounts))


def _if_readable(read: Callable[[], Answer]) -> Answer | None:
    try:
        return read()
    except StackSetError as error:
        if error.ends_task:
            raise
        return None
