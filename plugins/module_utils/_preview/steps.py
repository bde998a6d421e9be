"""How many deployments a plan runs one after another."""

from __future__ import annotations

from collections import Counter
from math import ceil

from .._model.plan import Call, Plan
from .._model.preferences import Limit, Preferences

# AWS works on at most this many instances of a set at once.
_MAX_AT_ONCE = 100
_MANY_STEPS = 100
_QUICK = Preferences(concurrency=Limit(25, True), region_concurrency="PARALLEL", mode="SOFT_FAILURE_TOLERANCE")
_QUICKEST = Preferences(concurrency=Limit(100, True), region_concurrency="PARALLEL", mode="SOFT_FAILURE_TOLERANCE")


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
    for preferences in (_QUICK, _QUICKEST) if steps > _MANY_STEPS else ():
        fewer = sequential_steps(plan, preferences)
        if fewer < steps and (fewer <= _MANY_STEPS or preferences is _QUICKEST):
            share = preferences.concurrency.amount if preferences.concurrency else 0
            return (
                f"This task runs {steps:,} stack deployments one after another. With operation_preferences: "
                f"{{max_concurrent_percentage: {share}, region_concurrency_type: PARALLEL, "
                f"concurrency_mode: SOFT_FAILURE_TOLERANCE}} it would run {fewer:,}, "
                "and a bad change would reach more stacks before it stops."
            )
    return None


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
