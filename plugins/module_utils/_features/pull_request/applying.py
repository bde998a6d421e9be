"""Applies the plans of a plan file, or takes them back, and leaves result.md and result.json beside it."""

from __future__ import annotations

import uuid
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

from ..._documents.blocks import Limits
from ..._documents.markdown import fitted_markdown
from ..._documents.review import Review
from ..._documents.summary import summary_lines
from ..._documents.terminal import terminal_lines
from ..._model.controller import BROKEN_OFF
from ..._model.errors import Failure, StackSetError
from ..._options.spec import Options
from ..._results.views import View
from ..files.store import checked_location, store_at
from ..files.writing import json_text
from ..stack_sets.entry import Entry
from ..stack_sets.options import with_approvals
from ..stack_sets.run import Fleet
from .fleet import Connect, ReadEntries, homes_of, listed_entries, provenance_of, with_names, write_files
from .outcome import Applied
from .plan_file import PlanFile, read_plan_file
from .undoing import entries_to_undo, undo

Record = Callable[[Mapping[str, bytes]], None]


def apply_plan(task: Options, read_entries: ReadEntries, connect: Connect, check_mode: bool) -> View:
    """The result is written after a refusal or a failure too, and then the task fails."""
    path = Path(task["plan_file"]).absolute()
    path = path / "plan.json" if path.is_dir() else path
    fleet, failure, record = None, None, None
    applied = Applied(provenance_of(task, None), task["approved_by"], going_back=task["rollback"])
    try:
        entries = listed_entries(task, read_entries)
        plan = read_plan_file(path)
        if not check_mode:
            # A folder that takes no result must show before the first write, and an old result must not stay.
            write_files(
                path.parent, _texts(replace(applied, failure=StackSetError(BROKEN_OFF), started=True)), "plan_file"
            )
        fleet = Fleet(_under(plan, entries, task), connect, task)
        applied = replace(applied, provenance=provenance_of(task, fleet))
        if task["record"] and not check_mode:
            record = _begin_record(task, connect, applied, path)
        plan.check_homes(homes_of(fleet))
        result = fleet.undo(partial(undo, plan)) if task["rollback"] else fleet.run()
    except StackSetError as error:
        result, failure = error.result, error

    applied = replace(applied, failure=failure, started=task["error"] == BROKEN_OFF)
    stopped = failure is not None and failure.kind is Failure.STOPPED
    if fleet and result:
        review = fleet.review() if stopped else with_names(fleet.review(), fleet)
        applied = replace(applied, review=review, outcomes=fleet.outcomes, started=fleet.started)
    # The folder of a plan that is missing may be a typing error, and is not made.
    if not check_mode and path.parent.is_dir():
        write_files(path.parent, _texts(applied), "plan_file")
    lines = terminal_lines(applied.blocks(Limits(items=10)))
    if check_mode and not failure:
        lines = _dry_run_lines(applied.review, task["rollback"])
    if record and not stopped:
        try:
            record({name: text.encode(errors="replace") for name, text in _texts(applied).items()})
        except StackSetError as error:
            failure, lines = failure or error, [*lines, error.message]
    result = {"changed": False, **result, "waves_left": applied.waves_left, "folder": str(path.parent), "review": lines}
    if failure:
        failure.result = result
        raise failure
    return result


def _under(plan: PlanFile, entries: list[Entry], task: Options) -> list[Entry]:
    """Hold each entry to its saved plan, and to the wave that this run goes up to."""
    through = task["through_wave"]
    if through is not None and through < 1:
        raise StackSetError(f"apply_through_wave is {through}. Give a wave's number, counted from 1.")
    if task["rollback"]:
        return entries_to_undo(plan, entries)
    plan.check_sets({entry.name for entry in entries})
    entries = with_approvals(entries, {"expected_plans": plan.plans, "require_approval": True}, False)
    return [
        replace(entry, rollout=replace(entry.rollout, through_wave=min(through, entry.rollout.through_wave or through)))
        if entry.rollout and through
        else entry
        for entry in entries
    ]


def _begin_record(task: Options, connect: Connect, applied: Applied, plan: Path) -> Record:
    """The plan goes in before the first write, so that a place which takes nothing shows, and a kill leaves a trace."""
    store = store_at(connect(task).aws, checked_location(task["record"], "apply_record"))
    folder = f"{applied.provenance.made_at.replace(':', '')}-{uuid.uuid4().hex[:12]}"

    def record(contents: Mapping[str, bytes]) -> None:
        for name, content in contents.items():
            store.write(f"{folder}/{name}", content)

    comment = plan.with_name("plan.md")
    record({"plan.json": plan.read_bytes(), **({"plan.md": comment.read_bytes()} if comment.is_file() else {})})
    return record


def _dry_run_lines(review: Review, going_back: bool) -> list[str]:
    opening = "This is what going back would do." if going_back else "The plan still holds."
    return [f"{opening} Nothing was applied, since this is a dry run.", *summary_lines(review)]


def _texts(applied: Applied) -> dict[str, str]:
    return {
        "result.md": fitted_markdown(applied.blocks, "result.json"),
        "result.json": json_text(applied.data(), indent=1),
    }
