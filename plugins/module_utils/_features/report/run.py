"""Reads the fleet, and writes the report where it differs."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from ..._aws.organizations import OrganizationReader
from ..._aws.stack_sets import active_set_names
from ..._documents.blocks import Limits
from ..._documents.markdown import fitted_markdown
from ..._documents.naming import Names
from ..._documents.page import verdicts_in, web_page
from ..._documents.review import Review, SetReview
from ..._documents.summary import verdict
from ..._documents.terminal import terminal_lines
from ..._engine.context import Context
from ..._engine.search import find_sets
from ..._model import hints
from ..._model.errors import StackSetError, near_matches
from ..._model.live import UNFINISHED, OperationResult, Place, Record
from ..._model.organization import Organization
from ..._model.secrets import Secrets
from ..._model.wanted import SERVICE_MANAGED
from ..._results.failures import grouped_failures
from ..._results.views import View
from ..files.writing import AtomicMove, replace_files
from ..info.run import Query, describe_sets
from .document import Cell, Report, SetReport, state_of
from .options import ReportRequest

_MAX_MARKDOWN_BYTES = 60_000


def write_report(context: Context, request: ReportRequest, move: AtomicMove) -> View:
    report = read_report(context, request)
    after = report_text(report, request.markdown)
    try:
        before = _read_file(request.path)
        if before != after and not context.check_mode:
            context.deadline.check_stop()
            replace_files({Path(request.path): after.encode()}, move)
    except OSError as error:
        raise StackSetError(
            f"path: could not write {request.path!r}: {error.strerror}. Give a path that this user may write to."
        ) from None
    summary = " ".join([*terminal_lines([verdict(report.plans)] if request.plans else []), report.verdict])
    result = {"changed": before != after, "path": request.path, "summary": summary, "counts": report.counts}
    if context.diff and before != after:
        if not request.markdown:
            before, after = verdicts_in(before), verdicts_in(after)
            after += "(The details differ.)\n" if before == after else ""
        result["diff"] = {"before_header": request.path, "after_header": request.path, "before": before, "after": after}
    return result


def report_text(report: Report, markdown: bool) -> str:
    top = list(report.top())
    if markdown:
        return fitted_markdown(lambda limits: [*top, *report.body(limits)], "the HTML report", _MAX_MARKDOWN_BYTES)
    return web_page(report.title, top, report.body(Limits()), report.whereabouts)


def read_report(context: Context, request: ReportRequest) -> Report:
    found = find_sets(context, request.search)
    sets, notes = {}, list(found.notes)
    for note in notes:
        context.warn(note)
    for key, (stack_set, region, call_as) in found.sets.items():
        there, query = context.in_region(region), replace(request.query, stack_set=stack_set, call_as=call_as)
        views = describe_sets(there, query)["stack_sets"]
        if views:
            sets[key] = replace(_set_report(views[0], there.repair_of(stack_set.name, call_as)), name=key)
        elif request.search.named and all(plan.name not in (key, stack_set.name) for plan in request.plans):
            notes.append(_missing(there, query, stack_set.name))
    organization = _organization(context, notes) if sets or request.plans else None
    ordered = [_with_suspensions(sets[name], organization) if organization else sets[name] for name in sorted(sets)]
    plans = Review([_with_names(plan, sets.get(plan.name), organization) for plan in request.plans])
    return Report(request.title, found.regions, ordered, plans, Names(organization, frozenset()), tuple(notes))


def _missing(context: Context, query: Query, name: str) -> str:
    """Return the report's note on a set that is missing. Only check mode gets that far."""
    note = f"There is no stack set {name} in {context.aws.region}."
    offer = "" if context.check_mode else near_matches(name, active_set_names(context.aws, query.call_as))
    context.report_unmet([f"stack_sets: {note} {offer}".strip()])
    return note


def _set_report(view: View, repair: hints.Repair) -> SetReport:
    busy = any(item["status"] in UNFINISHED and item["action"] != "DETECT_DRIFT" for item in view["operations"])
    cells = {}
    for item in view["stack_instances"]:
        state = state_of(item["status"], item["detailed_status"], bool(item["stack_id"]), busy)
        reason = "" if state == "current" else item["status_reason"] or ""
        cells[Place(item["account"], item["region"])] = Cell(state, item["drift_status"] == "DRIFTED", reason)
    traits = {
        "Service-managed" if view["permission_model"] == SERVICE_MANAGED else "Self-managed": True,
        "Auto-deployment": (view["auto_deployment"] or {}).get("enabled"),
        "Managed execution": view["managed_execution"],
        "Operation in progress": busy,
    }
    inoperable = [{**group, "hint": hints.inoperable(repair)} for group in _causes(cells.items(), "inoperable", repair)]
    return SetReport(
        name=view["name"],
        description=view["description"] or "",
        traits=tuple(trait for trait, holds in traits.items() if holds),
        cells=cells,
        drift_checked=any(item["drift_status"] in ("DRIFTED", "IN_SYNC") for item in view["stack_instances"]),
        failures=[*_causes(cells.items(), "failed", repair), *inoperable],
    )


def _causes(cells: Iterable[tuple[Place, Cell]], state: str, repair: hints.Repair) -> list[View]:
    results = [OperationResult(place, "FAILED", cell.reason) for place, cell in cells if cell.state == state]
    # The reasons were scrubbed when they were read.
    return [{**group, "state": state} for group in grouped_failures(results, Secrets(), Record(repair=repair))]


def _organization(context: Context, notes: list[str]) -> Organization | None:
    """Read the names of accounts and OUs. One read serves all sets, and a plan's accounts without an instance."""
    organization, error = OrganizationReader(context.aws).named()
    if error and error.ends_task:
        raise error
    if error and error.code != "AWSOrganizationsNotInUseException":
        missing = "OUs" if organization else "Account names and OUs"
        note = f"{missing} are missing, because the organization could not be read."
        context.warn(f"{note} {error.message}")
        notes.append(note)
    return organization


def _with_names(plan: SetReview, stack_set: SetReport | None, organization: Organization | None) -> SetReview:
    """Only the set itself shows whether a plan reaches all its instances, or all in an OU."""
    known = stack_set is not None or plan.plan.action == "create"
    everywhere = frozenset((*(stack_set.cells if stack_set else ()), *plan.plan.to_create)) if known else frozenset()
    return replace(plan, names=Names(organization, everywhere))


def _with_suspensions(item: SetReport, organization: Organization) -> SetReport:
    """An instance tells whether its account was suspended when an operation last tried it, and not whether it is."""
    cells = dict(item.cells)
    for place, cell in cells.items():
        if place.account in organization.inactive and cell.state in ("current", "outdated"):
            cells[place] = cell._replace(state="suspended")
        elif place.account in organization.surely_active and cell.state == "suspended":
            cells[place] = cell._replace(state="outdated", reason="It was skipped while its account was suspended.")
    return replace(item, cells=cells)


def _read_file(path: str) -> str:
    try:
        with open(path, encoding="utf-8", errors="replace", newline="") as file:
            return file.read()
    except FileNotFoundError:
        return ""
