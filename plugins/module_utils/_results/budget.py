"""Keeps the result of many sets within the 700 kB that an AWX event holds. What is cut says so."""

from __future__ import annotations

import json
from bisect import bisect_right
from collections.abc import Callable, Mapping
from itertools import islice
from typing import Any

from .._model.live import by_region
from .views import View

_EVENT_BYTES = 700_000
_PLAN_BYTES = 300_000
# This is a part of the bytes above.
_PREVIEW_BYTES = 110_000
_RESULT_BYTES = 150_000
_DIFF_BYTES = 100_000
_WAVE_BYTES = 250_000
_LONGEST_LIST = 2**20

_PLAN_LISTS = ("to_create", "to_update", "to_delete", "to_detach", "targets_added", "targets_removed")
_PREVIEW_LISTS = ("resources", "permissions", "problems")
_RESULT_LISTS = ("failures", "skipped_instances", "stack_instances", "operations", "alarms")
_ESSENTIALS = ("changed", "status", "instance_counts", "pending_outputs", "waves_left", "rolled_back")

Diff = list[dict[str, str]]


def oversize_warning(result: View) -> str | None:
    """A module's own plan is never cut, since playbooks rely on its lists of accounts. Nor is what a wave needs."""
    size = _size(result) if "plan" in result or "waves" in result else 0
    if size <= _EVENT_BYTES:
        return None
    cure = "use the role deploy, which cuts the longest lists" if "plan" in result else "use fewer waves by region"
    return (
        f"This result has {size // 1000:,} kB, and AWX keeps nothing of an event over {_EVENT_BYTES // 1000} kB. "
        f"A registered result is whole. Under AWX, {cure}."
    )


def fitted_plans(plans: Mapping[str, View]) -> dict[str, View]:
    """Only the longest lists are cut, so a small plan stays whole beside a large one."""
    previews = {name: {key: plan[key] for key in _PREVIEW_LISTS} for name, plan in plans.items()}
    previews = _fitted(previews, _cut_preview, _PREVIEW_BYTES)
    return _fitted({name: {**plan, **previews[name]} for name, plan in plans.items()}, _cut_plan, _PLAN_BYTES)


def fitted_results(results: Mapping[str, View]) -> dict[str, View]:
    return _fitted(results, _cut_result, _RESULT_BYTES)


def fitted_waves(waves: list[View]) -> list[View]:
    """Waves by region each list every account."""
    return list(_fitted({str(wave["number"]): wave for wave in waves}, _cut_wave, _WAVE_BYTES).values())


def fitted_diff(diffs: Mapping[str, Diff]) -> Diff:
    views = {name: {"parts": parts} for name, parts in diffs.items()}
    return [part for view in _fitted(views, _cut_diff, _DIFF_BYTES).values() for part in view["parts"]]


def _fitted(views: Mapping[str, View], cut: Callable[[View, int], View], budget: int) -> dict[str, View]:
    """Cut the views at the largest limit that fits the budget."""

    def limited(limit: int) -> dict[str, View]:
        return {name: cut(view, limit) for name, view in views.items()}

    if _size(views) <= budget:
        return dict(views)
    ceiling = 1
    while ceiling < _LONGEST_LIST and _size(limited(ceiling)) <= budget:
        ceiling *= 2
    return limited(max(0, bisect_right(range(ceiling), budget, key=lambda limit: _size(limited(limit))) - 1))


def _size(value: object) -> int:
    return len(json.dumps(value))


def _marked(view: View, short: View) -> View:
    return view if short == view else {**short, "truncated": True}


def _cut_plan(plan: View, limit: int) -> View:
    lists = {key: {region: ids[:limit] for region, ids in plan[key].items()} for key in _PLAN_LISTS}
    waves = [{**wave, "instances": _first(wave["instances"], limit)} for wave in plan["waves"]]
    return _marked(plan, {**plan, **lists, "waves": waves})


def _cut_preview(preview: View, limit: int) -> View:
    """The most destructive resources come first, so those stay."""
    short = {key: preview[key][:limit] for key in _PREVIEW_LISTS}
    for key in ("resources", "permissions"):
        short[key] = [{**entry, "instances": _first(entry["instances"], limit)} for entry in short[key]]
    return _marked(preview, short)


def _first(instances: Mapping[str, list[str]], limit: int) -> dict[str, list[str]]:
    pairs = ((account, region) for region, accounts in instances.items() for account in accounts)
    return by_region(islice(pairs, limit))


def _cut_result(result: View, limit: int) -> View:
    if limit == 0:
        short = {key: result[key] for key in _ESSENTIALS if key in result}
        if "msg" in result:
            short["msg"] = result["msg"][:1000]
        return _marked(result, short)
    short = {key: value[:limit] if key in _RESULT_LISTS else value for key, value in result.items()}
    if "not_restored" in short:
        short["not_restored"] = _first(short["not_restored"], limit)
    if "failures" in short:
        short["failures"] = [{**cause, "instances": cause["instances"][:limit]} for cause in short["failures"]]
    return _marked(result, short)


def _cut_wave(wave: View, limit: int) -> View:
    """A wave's checks go by its accounts, so there the list stays whole."""
    return wave if wave["check"] else _marked(wave, {**wave, "accounts": wave["accounts"][:limit]})


def _cut_diff(view: View, limit: int) -> View:
    return {"parts": [_cut_part(part, limit) for part in view["parts"]]}


def _cut_part(part: dict[str, Any], limit: int) -> dict[str, Any]:
    if "prepared" not in part:
        # Two sides cut apart would show changes that are none.
        fits = len(part["before"]) + len(part["after"]) <= 200 * limit
        return part if fits else {"prepared": f"{part['after_header']}: the settings are too long to show here\n"}
    heading, *lines = part["prepared"].splitlines(keepends=True)
    if len(lines) <= limit:
        return part
    return {"prepared": "".join((heading, *lines[:limit], f"... cut: {len(lines) - limit} more lines\n"))}
