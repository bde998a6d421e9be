"""The options of `cfn_stack_set_report`. Plans are read in every form that a playbook has them in."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from ..._documents.naming import Listed
from ..._documents.review import Details, Gating, Provenance, SetReview, ValueChange
from ..._model.errors import StackSetError
from ..._model.ids import REGION
from ..._model.live import OuTarget, Place, labels_of
from ..._model.plan import Leftovers, Plan
from ..._model.preview import Action, Affected, Change, Permission, Problem, Reason, ResourcePreview
from ..._model.text import MASK, without_controls
from ..._options import values
from ..._options.search import SEARCH, Search, read_search
from ..._options.spec import STACK_SET, Options, Spec
from ..info.run import Query

REPORT: Spec = {
    "path": {"type": "path", "required": True},
    "stack_sets": {"type": "list", "elements": "str", "aliases": ["name", "stack_set_name"]},
    **SEARCH,
    "plans": {"type": "raw"},
    "no_log_parameters": STACK_SET["no_log_parameters"],
    "title": {"type": "str", "default": "StackSets report"},
}


@dataclass(frozen=True)
class ReportRequest:
    path: str
    markdown: bool
    title: str
    search: Search
    # It is asked of each set that is found.
    query: Query
    plans: tuple[SetReview, ...]


def read_report_request(options: Options) -> ReportRequest:
    path = os.path.abspath(options["path"])
    suffix = os.path.splitext(path)[1].lower()
    if suffix not in (".html", ".htm", ".md") or "\0" in path:
        raise StackSetError(f"path is {options['path']!r}. Give a file name that ends in .html or .md.")
    if os.path.isdir(path):
        raise StackSetError(f"path is {options['path']!r}, which is a folder. Give the name of a file.")
    search = read_search(options, options["stack_sets"] or None, options["listed_sets"])
    include = frozenset(("stack_instances", "operations"))
    # The newest operations tell a pending instance that waits for its turn from one that was left out.
    hidden = frozenset(options["no_log_parameters"] or ())
    query = Query(
        None, search.call_as, include=include, max_operations=10, no_log_parameters=hidden, checks_hidden_names=False
    )
    plans = tuple(_masked(plan, hidden) for plan in read_plans(options["plans"]))
    return ReportRequest(path, suffix == ".md", options["title"], search, query, plans)


def _masked(plan: SetReview, hidden: frozenset[str]) -> SetReview:
    labels = {label for name in hidden for label in (f"parameters.{name}", f"override {name}")}
    changes = [item._replace(old=MASK, new=MASK) if item.name in labels else item for item in plan.details.values]
    # The reason for an update quotes the overrides that change.
    reasons = {at: "" if any(name in why for name in hidden) else why for at, why in plan.plan.to_update.items()}
    return replace(plan, plan=replace(plan.plan, to_update=reasons), details=replace(plan.details, values=changes))


_SET_ACTIONS = ("none", "create", "update", "delete")
_WORK = ("delete", "detach", "create", "update")
_REASONS = {reason.value: reason for reason in Reason}
_UNNAMED = "(unnamed stack set)"
_AS_RETURNED = "Pass the plan on as the module returned it."
_CURE = "Give a mapping of set names to plans, the registered result of a task that returns plans, or a list of these."


def read_plans(given: object, option: str = "plans") -> list[SetReview]:
    try:
        parsed = json.loads(given) if isinstance(given, str) else given
        return [] if parsed is None else sorted(_plans(parsed, option, None), key=lambda plan: plan.name)
    except (ValueError, RecursionError) as error:
        raise StackSetError(f"{option} could not be read as JSON ({error}). {_CURE}") from None


def _plans(given: object, option: str, name: str | None) -> Iterator[SetReview]:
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


def _of_result(result: Mapping[str, Any], option: str, name: str | None) -> Iterator[SetReview]:
    problem = str(result.get("msg") or "No message.") if result.get("failed") else ""
    if isinstance(result.get("plans"), Mapping):
        # These are the errors of a plan.json.
        problem = "\n".join(map(str, result["errors"])) if isinstance(result.get("errors"), list) else problem
        caller, revision = (str(result[key]) if result.get(key) else None for key in ("caller", "revision"))
        regions = tuple(map(str, result["regions"])) if isinstance(result.get("regions"), list) else ()
        made_at = without_controls(str(result.get("made_at") or ""))
        made = Provenance(made_at, caller, revision, regions) if made_at else None
        yield from (replace(item, provenance=made) for item in _plans(result["plans"], f"{option}.plans", None))
        if problem:
            yield SetReview(name or "(all stack sets)", error=problem)
    elif isinstance(result.get("results"), list):
        yield from _plans(result["results"], f"{option}.results", name)
    elif isinstance(result.get("plan"), Mapping):
        yield _plan(result["plan"], f"{option}.plan", name or _name_in(result), problem)
    elif problem:
        yield SetReview(name or _name_in(result), error=problem)
    elif not result.get("skipped"):
        raise StackSetError(f"{option} is the result of a task that returned no plan. {_CURE}")


def _name_in(result: Mapping[str, Any]) -> str:
    for source in (result, result.get("stack_set"), result.get("item")):
        name = isinstance(source, Mapping) and (source.get("stack_set_name") or source.get("name"))
        if name:
            return str(name)
    return _UNNAMED


def _plan(plan: Mapping[str, Any], option: str, name: str, problem: str = "") -> SetReview:
    if plan.get("stack_set") not in _SET_ACTIONS:
        raise StackSetError(f"{option}.stack_set is none of {', '.join(_SET_ACTIONS)}, so this is no plan. {_CURE}")
    stated, changes = plan.get("counts") or {}, plan.get("changes") or []
    if not isinstance(stated, Mapping) or not all(str(number).isdecimal() for number in stated.values()):
        raise StackSetError(f"{option}.counts is no mapping of numbers. {_AS_RETURNED}")
    if not isinstance(changes, list):
        raise StackSetError(f"{option}.changes is no list. {_AS_RETURNED}")
    delete, detach, create, update = (dict.fromkeys(_places(plan, f"to_{verb}", option), "") for verb in _WORK)
    added, removed = (
        frozenset(OuTarget(ou, region) for region, ous in _by_region(plan, key, option).items() for ou in ous)
        for key in ("targets_added", "targets_removed")
    )
    read = Plan(plan["stack_set"], tuple(map(str, changes)), None, None, create, update, delete, detach, added, removed)
    counts = {verb: int(stated.get(f"to_{verb}", 0)) for verb in _WORK}
    item = SetReview(name, read, planned=True, counts=counts, error=problem)
    try:
        item = _with_details(item, plan, option)
    except (AttributeError, KeyError, TypeError, ValueError):
        raise StackSetError(
            f"{option} has a damaged list of resources, permissions or values. {_AS_RETURNED}"
        ) from None
    return replace(item, changed=read.action != "none" or bool(item.work or added or removed))


def _with_details(item: SetReview, plan: Mapping[str, Any], option: str) -> SetReview:
    """Only plan.json has the values, the template's diff, the reasons and the warnings."""
    deployed = frozenset((*item.plan.to_create, *item.plan.to_update))

    def where(entry: Mapping[str, Any]) -> frozenset[Place]:
        listed = Listed.of(_places(entry, "instances", option), int(entry.get("count", 0)))
        return deployed if listed.count == len(deployed) and listed <= deployed else listed

    preview = ResourcePreview(
        resources=tuple(Affected(_change(entry), where(entry)) for entry in plan.get("resources") or ()),
        permissions=tuple(_permission(entry, where(entry)) for entry in plan.get("permissions") or ()),
        problems=tuple(
            Problem(str(entry["logical_id"]), str(entry["message"]), int(entry["count"]))
            for entry in plan.get("problems") or ()
        ),
    )
    kept, attention = plan.get("details") or {}, plan.get("attention") or {}
    reasons = labels_of(kept.get("reasons", {}))
    work: dict[str, Any] = {
        f"to_{verb}": {at: reasons.get(at, "") for at in places} for verb, places in item.reasons.items()
    }
    diff = kept.get("template_diff")
    changes = []
    for entry in kept.get("values", ()):
        old, new, rule = (None if entry[key] is None else str(entry[key]) for key in ("old", "new", "rule"))
        changes.append(ValueChange(str(entry["name"]), old, new, rule, where(entry) if entry["instances"] else None))
    notes = [*map(str, kept.get("notes", ())), *([f"Checksum: {plan['checksum']}"] if plan.get("checksum") else [])]
    listed, total = sum(map(len, item.work.values())), sum(places.count for places in item.work.values())
    is_cut = plan.get("truncated") or (plan.get("preview_counts") or {}).get("resources", 0) > len(preview.resources)
    caveats = {
        "This finishes a halted rollout: it reaches instances that a canary or a wave had left out.": (
            not kept and plan.get("finishes_rollout")
        ),
        "The plan is incomplete: more accounts may be touched than it names.": not kept
        and plan.get("complete") is False,
        f"The lists are cut: they show {listed:,} of {total:,} instances, and may lack resources.": is_cut
        or listed < total,
    }
    return replace(
        item,
        plan=replace(item.plan, preview=preview, waves=tuple(map(where, plan.get("waves") or ())), **work),
        leftovers=Leftovers(
            frozenset(_places(plan, "uncovered", option)),
            *(int(attention.get(kind, 0)) for kind in Leftovers().attention),
        ),
        gating=_gating(kept["gating"]) if "gating" in kept else None,
        no_way_back=str((plan.get("rollback") or {}).get("problem") or ""),
        seen=str(kept.get("seen", "")),
        details=Details(changes, notes, None if diff is None else [without_controls(str(line)) for line in diff]),
        warnings=[*map(str, kept.get("warnings", ())), *(text for text, holds in caveats.items() if holds)],
    )


def _gating(kept: Mapping[str, Any]) -> Gating:
    through_wave = kept["through_wave"] and int(kept["through_wave"])
    return Gating(int(kept["pause"]), tuple(map(str, kept["alarms"])), bool(kept["goes_back"]), through_wave)


def _change(entry: Mapping[str, Any]) -> Change:
    logical_id, kind, action = str(entry["logical_id"]), str(entry["type"]), Action(entry["action"])
    properties, because = (tuple(map(str, entry[key])) for key in ("properties", "because"))
    reason = _REASONS.get(entry["reason"])
    return Change(logical_id, kind, action, properties, because, entry["policy"], bool(entry["stateful"]), reason)


def _permission(entry: Mapping[str, Any], places: frozenset[Place]) -> Permission:
    added = entry["change"] == "added"
    return Permission(str(entry["logical_id"]), added, str(entry["grant"]), bool(entry.get("widens", added)), places)


def _places(plan: Mapping[str, Any], key: str, option: str) -> list[Place]:
    lists = _by_region(plan, key, option).items()
    return [Place(values.account_id(account, f"{option}.{key}"), region) for region, ids in lists for account in ids]


def _by_region(plan: Mapping[str, Any], key: str, option: str) -> dict[str, list[str]]:
    given = plan.get(key) or {}
    if not isinstance(given, Mapping) or not all(
        REGION.fullmatch(str(region)) and isinstance(ids, list) for region, ids in given.items()
    ):
        raise StackSetError(f"{option}.{key} is no mapping of regions to lists of ids. {_AS_RETURNED}")
    return {region: list(map(str, ids)) for region, ids in given.items()}
