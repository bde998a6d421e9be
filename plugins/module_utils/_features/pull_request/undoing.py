"""Takes back what a plan file's apply has changed."""

from __future__ import annotations

from dataclasses import replace

from ..._approval.checksum import read_checksum
from ..._approval.context import Author
from ..._approval.saved_plan import read_saved_plan
from ..._engine.approval_check import HistoryReader
from ..._engine.context import Context
from ..._engine.converge import preview
from ..._engine.task import DryRun
from ..._model.errors import StackSetError, listing
from ..._model.text import option_stem
from ..._planner.baseline import left_out, recorded_baseline
from ..._results.views import View
from ..stack_sets.entry import Entry
from ..waves.request import Rollback, RollbackState
from ..waves.rollback import unguarded, what_stays
from ..waves.run import go_back
from .plan_file import PlanFile

_RESTORED = frozenset(("template", "parameters", "tags", "description", "capabilities", "force_update"))
_REVERT = "Revert the change in the variables file, and plan and apply that."


def entries_to_undo(plan: PlanFile, entries: list[Entry]) -> list[Entry]:
    """The file may have moved on since the plan, and only has to list the sets that can go back."""
    if plan.version == 1:
        raise StackSetError(f"apply_rollback: this plan file is of version 1, which holds no old definition. {_REVERT}")
    listed = [entry for entry in entries if entry.name in plan.plans]
    saved = {name for name, data in plan.plans.items() if read_saved_plan(data, "plan_file").way_back}
    missing = sorted((saved if listed else plan.plans.keys()) - {entry.name for entry in listed})
    if missing:
        raise StackSetError(
            f"apply_rollback: the variables file does not list {listing(missing)}. Give the file that was planned."
        )
    names = {entry.name for entry in listed}
    return [
        replace(entry, rollout=None, after=tuple(name for name in entry.after if entry.key_of(name) in names))
        for entry in listed
    ]


def undo(plans: PlanFile, entry: Entry, context: Context) -> tuple[View, DryRun | None]:
    plan = plans.plans[entry.name]
    unchanged: View = {"changed": False, "stack_set_name": entry.wanted.stack_set.name}
    if plan["stack_set"] == "none" and not any(plan["counts"].values()):
        return unchanged, None
    back, checksum = Rollback.previous(entry.wanted, context.protection, "now"), read_checksum(plan["checksum"])
    live = preview(unguarded(context), back.wanted).live
    if plan["stack_set"] == "delete" and live.stack_set is None:
        context.warn("The plan has deleted the set, and going back does not make it again.")
    if plan["stack_set"] == "create" and live.stack_set:
        context.warn("The set is new, and going back keeps it. To remove it, give it state: absent.")
    if live.stack_set is None or plan["stack_set"] == "create":
        return unchanged, None
    api = context.api(entry.wanted.stack_set, entry.wanted.call_as)
    own = [item for item, who in HistoryReader(api).operations_since(checksum, live).items() if who is Author.OWN]
    if not own and left_out(live) and (baseline := recorded_baseline(live)) and not baseline.going_back:
        context.warn("An earlier plan has begun the rollout that is halted. To take that back, give its plan file.")
    if not own:
        return unchanged, None
    if plan["rollback"]["problem"]:
        raise StackSetError(f"There is no way back, as the plan has said. {plan['rollback']['problem']} {_REVERT}")
    if settings := sorted({option_stem(option) for option in plan["changes"]} - _RESTORED):
        context.warn(f"Going back keeps the new {listing(settings)}. {_REVERT}")
    saved = read_saved_plan(plan, "plan_file").way_back
    if saved:
        return go_back(context, back, RollbackState(checksum, "", saved))
    for warning in what_stays(api, live, own, frozenset()):
        context.warn(warning)
    return unchanged, None
