"""Reads plans in every form that a playbook has them in."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from typing import Any

from ..._model.errors import StackSetError
from ..._model.ids import REGION
from ..._model.live import Place
from ..._options import values
from .content import ACTIONS, Cell, Grid, PlanReport

_SET_ACTIONS = ("none", "create", "update", "delete")
_UNNAMED = "(unnamed stack set)"
_CURE = "Give a mapping of set names to plans, the registered result of a task that returns plans, or a list of these."


def read_plans(given: object, option: str = "plans") -> list[PlanReport]:
    try:
        parsed = json.loads(given) if isinstance(given, str) else given
        return [] if parsed is None else sorted(_plans(parsed, option, None), key=lambda plan: plan.name)
    except (ValueError, RecursionError) as error:
        raise StackSetError(f"{option} could not be read as JSON ({error}). {_CURE}") from None


def _plans(given: object, option: str, name: str | None) -> Iterator[PlanReport]:
    if isinstance(given, list):
        for index, item in enumerate(given):
            yield from _plans(item, f"{option}[{index}]", name)
    elif not isinstance(given, Mapping):
        # The value is not quoted: whatever was passed by mistake may be a secret.
        raise StackSetError(f"{option} is of type {type(given).__name__}, and no plan. {_CURE}")
    elif any(isinstance(given.get(key), bool) for key in ("changed", "failed", "skipped")):
        yield from _of_result(given, option, name)
    elif isinstance(given.get("stack_set"), str):
        yield _plan(given, option, name or _UNNAMED)
    elif name is None:
        for key, item in given.items():
            yield from _plans(item, f"{option}.{key}", str(key))
    else:
        raise StackSetError(f"{option} has no stack_set, and so is no plan. {_CURE}")


def _of_result(result: Mapping[str, Any], option: str, name: str | None) -> Iterator[PlanReport]:
    problem = str(result.get("msg") or "No message.") if result.get("failed") else ""
    if isinstance(result.get("plans"), Mapping):
        yield from _plans(result["plans"], f"{option}.plans", None)
        if problem:
            yield PlanReport(name or "(all stack sets)", problem=problem)
    elif isinstance(result.get("results"), list):
        yield from _plans(result["results"], f"{option}.results", name)
    elif isinstance(result.get("plan"), Mapping):
        yield _plan(result["plan"], f"{option}.plan", name or _name_in(result), problem)
    elif problem:
        yield PlanReport(name or _name_in(result), problem=problem)
    elif not result.get("skipped"):
        raise StackSetError(f"{option} is the result of a task that returned no plan. {_CURE}")


def _name_in(result: Mapping[str, Any]) -> str:
    for source in (result, result.get("stack_set"), result.get("item")):
        name = isinstance(source, Mapping) and (source.get("stack_set_name") or source.get("name"))
        if name:
            return str(name)
    return _UNNAMED


def _plan(plan: Mapping[str, Any], option: str, name: str, problem: str = "") -> PlanReport:
    if plan.get("stack_set") not in _SET_ACTIONS:
        raise StackSetError(f"{option}.stack_set is none of {', '.join(_SET_ACTIONS)}, so this is no plan. {_CURE}")
    grid = Grid(
        {
            Place(values.account_id(account, f"{option}.to_{action}"), region): Cell(action)
            for action in reversed(ACTIONS)
            for region, accounts in _by_region(plan, f"to_{action}", option).items()
            for account in accounts
        }
    )
    stated, changes = plan.get("counts") or {}, plan.get("changes") or []
    if not isinstance(stated, Mapping) or not all(str(number).isdecimal() for number in stated.values()):
        raise StackSetError(f"{option}.counts is no mapping of numbers. Pass the plan on as the module returned it.")
    if not isinstance(changes, list):
        raise StackSetError(f"{option}.changes is no list. Pass the plan on as the module returned it.")
    counts = {action: max(int(stated.get(f"to_{action}", 0)), grid.counts[action]) for action in ACTIONS}
    return PlanReport(
        name=name,
        action=plan["stack_set"],
        changes=tuple(map(str, changes)),
        grid=grid,
        counts=counts,
        targets_added=_by_region(plan, "targets_added", option),
        targets_removed=_by_region(plan, "targets_removed", option),
        complete=plan.get("complete") is not False,
        finishes_rollout=bool(plan.get("finishes_rollout")),
        cut=bool(plan.get("truncated")) or sum(counts.values()) > len(grid.cells),
        checksum=str(plan.get("checksum") or ""),
        problem=problem,
    )


def _by_region(plan: Mapping[str, Any], key: str, option: str) -> dict[str, list[str]]:
    given = plan.get(key) or {}
    if not isinstance(given, Mapping) or not all(
        REGION.fullmatch(str(region)) and isinstance(ids, list) for region, ids in given.items()
    ):
        raise StackSetError(
            f"{option}.{key} is no mapping of regions to lists of ids. Pass the plan on as the module returned it."
        )
    return {region: list(map(str, ids)) for region, ids in given.items()}
