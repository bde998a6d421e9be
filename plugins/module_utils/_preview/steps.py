"""How many deployments a plan runs one after another."""

from __future__ import annotations

from collections import Counter
from math import ceil

from .._model.plan import Call, Plan
from .._model.preferences import Limit, Preferences

# AWS works on at most this many instances of a set at once.
_MAX_AT_ONCE = 100
_MANY_STEPS = 100
# The warning offers the smallest of these shares of the accounts that does the job.
_PERCENTAGES = (10, 25, 50, 100)


def sequential_steps(plan: Plan, preferences: Preferences) -> int:
    stack_set = plan.after or plan.before
    total = 0
    for stage in plan.stages:
        steps = [_steps_of(call, preferences) for call in stage]
        if stack_set and stack_set.managed_execution:
            total += max([*steps, ceil(sum(len(call.places) for call in stage) / _MAX_AT_ONCE)])
        else:
            total += sum(steps)
    return total


def slowness_warning(plan: Plan, steps: int) -> str | None:
    """Name preferences that would shorten a long task. Where none would, there is nothing to say."""
    if steps <= _MANY_STEPS:
        return None
    enough = max(_MANY_STEPS, sequential_steps(plan, _quick(100)))
    offers = ((share, sequential_steps(plan, _quick(share))) for share in _PERCENTAGES)
    share, fewer = next(offer for offer in offers if offer[1] <= enough)
    if fewer >= steps:
        return None
    return (
        f"This task runs {steps:,} stack deployments one after another. With operation_preferences: "
        f"{{max_concurrent_percentage: {share}, region_concurrency_type: PARALLEL, "
        f"concurrency_mode: SOFT_FAILURE_TOLERANCE}} it would run {fewer:,}, "
        "and a bad change would reach more stacks before it stops."
    )


def _quick(percentage: int) -> Preferences:
    return Preferences(
        concurrency=Limit(percentage, True), region_concurrency="PARALLEL", mode="SOFT_FAILURE_TOLERANCE"
    )


def _steps_of(call: Call, preferences: Preferences) -> int:
    accounts_by_region = Counter(place.region for place in call.places)
    steps = [ceil(accounts / _at_once(accounts, preferences)) for accounts in accounts_by_region.values()]
    if preferences.region_concurrency == "PARALLEL":
        return max([*steps, ceil(len(call.places) / _MAX_AT_ONCE)])
    return sum(steps)


def _at_once(accounts: int, preferences: Preferences) -> int:
    wanted = preferences.concurrency.of(accounts) if preferences.concurrency else 1
    if preferences.mode != "SOFT_FAILURE_TOLERANCE":
        tolerance = preferences.tolerance.of(accounts) if preferences.tolerance else 0
        wanted = min(wanted, tolerance + 1)
    return max(1, min(wanted, _MAX_AT_ONCE))
