"""Plans a rollout in waves. It writes nothing but the backup, and leaves the saved plan to the executor.

The result is what `cfn_stack_set_waves` returns: that plan, each wave, and what the rollout role is to do in it.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

from ..._approval.checksum import InstanceAction, read_checksum
from ..._approval.context import own_operations
from ..._approval.digests import work_of
from ..._approval.saved_plan import rollout_data
from ..._documents.review import Review
from ..._documents.summary import summary_lines
from ..._engine.blockers import unfinished_updates
from ..._engine.context import Context
from ..._engine.converge import preview
from ..._engine.task import DryRun
from ..._model.errors import counted, listing
from ..._model.live import Live, Operation, by_label, by_region
from ..._model.wanted import Wanted, WavePart, WaveScope
from ..._options.spec import Options
from ..._planner.baseline import no_way_back
from ..._results.budget import fitted_diff, fitted_plans, fitted_waves
from ..._results.views import View
from ..stack_sets.entry import Entry
from ..stack_sets.options import secrets_of
from ..stack_sets.result import plan_summary, review_of
from ..waves.division import Wave
from ..waves.request import Rollback, RollbackState
from ..waves.rollback import plan_rollback, quiet
from ..waves.rollback_check import CheckedRollback, check_rollback
from ..waves.run import curing_no_way_back
from ..waves.spread import without_definition
from ..waves.staging import behind_in, saved_plan_of, waves_of, with_names, with_waves
from ..waves.way_back import baseline_of
from .options import WITHOUT_CHANGE, RoleRequest


def plan_rollout(request: RoleRequest, connect: Callable[[Options], Context]) -> dict[str, Any]:
    back = request.rollout.back if request.rollout.back and request.rollout.back.when == "now" else None
    entry = (back and request.back) or request.forward
    context, warnings = connect(dict(entry.options)), list[str]()

    def warn(warning: str) -> None:
        warnings.append(warning)
        context.warn(warning)

    noting = replace(context, warn=warn)
    with curing_no_way_back("Give the old template and parameters in rollback instead."):
        found, result = _going_back(noting, request, entry, back) if back else _going_forward(noting, request)
    if not context.check_mode:
        return {**result, "review": []}
    return {**result, "review": summary_lines(Review([review_of(entry.name, context, found, warnings)]))}


def _going_back(context: Context, request: RoleRequest, entry: Entry, back: Rollback) -> tuple[DryRun, View]:
    # A memory comes from a failure in this very run.
    back = replace(back, when="failure") if request.memory else back
    scope = plan_rollback(context, back, request.memory, request.rollout.backup)
    # The scope may bring a saved definition and narrow the plan, so what counts is a second preview, with its guards.
    found = _preview(context, request, entry, replace(entry.wanted, wave=scope))
    return found, going_back_result(found, scope, context.check_mode)


def _going_forward(context: Context, request: RoleRequest) -> tuple[DryRun, View]:
    rollout = request.rollout
    found = _preview(context, request, request.forward, request.forward.wanted)
    named, behind = with_names(context, rollout, found.live), behind_in(found)
    waves = waves_of(rollout, found, named, behind, {})
    if not rollout.covers_instances:
        _warn_of_untested(context, found)
    checked = check_rollback(context, rollout, found, bool(baseline_of(found) or without_definition(found.live)))
    found = with_waves(rollout, found, named, waves, checked.asked)
    if not context.check_mode:
        checked.write_backup()
    # A check that fails long after a finished rollout is no reason to undo it.
    has_change = behind or (rollout.to_previous and checked.saved and checked.saved.overrides)
    memory = _memory(request, found, checked) if has_change else None
    return found, rollout_result(request, waves, found, memory, context.check_mode)


def _memory(request: RoleRequest, found: DryRun, checked: CheckedRollback) -> RollbackState | None:
    """Return None where this run is not to go back after a failure, or has nothing to go back to."""
    back = request.rollout.back
    if back is None or back.when != "failure" or (back.to_previous and checked.saved is None):
        return None
    saved = checked.saved if back.to_previous else None
    if saved and any(secret in json.dumps(saved.as_data()) for secret in secrets_of(request.entries)):
        raise no_way_back(
            "The old definition holds the text of one of the task's keys, which Ansible would mask on its way to the "
            "rollback. Use a longer key."
        )
    return RollbackState(read_checksum(found.plan.checksum), checked.asked, saved, checked.made)


def _preview(context: Context, request: RoleRequest, entry: Entry, wanted: Wanted) -> DryRun:
    awaited = _hiding_who_is_behind if request.back or request.rollout.backup else None
    # In a real run, the waves' own tasks give the warnings.
    found = preview(context if context.check_mode else quiet(context), wanted, entry.saved_plan, awaited)
    context.report_unmet(found.plan.unmet)
    return found


def _hiding_who_is_behind(live: Live) -> list[Operation]:
    """Until these have ended, their instances do not show whether they run the set's definition.

    An update is not among them: a rerun takes its instances to be behind, and so can still go back.
    """
    updates = unfinished_updates(live)
    return [operation for operation in live.unfinished_writes if operation not in updates]


def _warn_of_untested(context: Context, found: DryRun) -> None:
    created = len(found.plan.to_create)
    overridden = len(work_of(found.plan, found.wanted)[InstanceAction.OVERRIDE])
    untested = []
    if created:
        untested.append(f"{counted(created, 'instance')} will be created at once")
    if overridden:
        untested.append(f"the overrides of {counted(overridden, 'instance')} will change at once")
    if untested:
        context.warn(
            f"No wave tests this: {' and '.join(untested)}, in the last wave. "
            "Set waves_cover to everything to take that through the waves too."
        )


def _pausing(waves: Sequence[Wave], covers_instances: bool) -> set[int]:
    """A pause comes before each wave that has work to do, so that a killed job cannot cut one short."""
    filled = [(number, wave) for number, wave in enumerate(waves, 1) if wave.places]
    return {
        number
        for (number, _wave), (_next, following) in pairwise(filled)
        if following.to_update & following.places or (covers_instances and following.to_create)
    }


# The result has to fit an AWX event. A larger plan does without its lists, as a bare checksum does.
_MAX_LISTED = 3000


def rollout_result(
    request: RoleRequest, waves: Sequence[Wave], found: DryRun, memory: RollbackState | None, check_mode: bool
) -> View:
    whole, views = WaveScope(covers_instances=request.rollout.covers_instances), []
    pausing = _pausing(waves, whole.covers_instances)
    for number, wave in enumerate(waves, 1):
        last = wave.part is None
        # What an operation under way will leave behind is not known yet.
        busy = bool(found.live.unfinished and (last or wave.places))
        runs = busy or (bool(found.plan.stages) if last else wave.has_work)
        own_plan = _saved_plan(found, [wave.part] if wave.part else [], whole)
        views.append(
            {
                "number": number,
                "last": last,
                "accounts": sorted({place.account for place in wave.places}),
                "regions": sorted({place.region for place in wave.places}),
                "instances": len(wave.places),
                "to_update": len(wave.to_update),
                "to_create": len(wave.to_create),
                "run": runs and not check_mode,
                "pause": request.pause if number in pausing and not check_mode else 0,
                "check": bool(request.check_tasks and (wave.places or runs)) and not check_mode,
                "override": {"saved_plan": own_plan, "through_wave": 1},
            }
        )
    result = _result(found, "", check_mode)
    saved_plan = {**_saved_plan(found, [wave.part for wave in waves if wave.part], whole), **_lists(found)}
    return {
        **result,
        "saved_plan": None if check_mode else saved_plan,
        "waves": fitted_waves(views),
        "summary": [*result["summary"], *map(_line, views, waves)],
        "check_tasks": request.check_tasks,
        "rollback": {"now": False, "on_failure": bool(memory), "override": None, "memory": memory and memory.as_data()},
    }


def going_back_result(found: DryRun, scope: WaveScope, check_mode: bool) -> View:
    saved_plan = {**_saved_plan(found, scope.parts or (), scope), **_lists(found)}
    return {
        **_result(found, ", going back", check_mode),
        "saved_plan": None,
        "waves": [],
        "check_tasks": None,
        "rollback": {
            "now": not check_mode,
            "on_failure": False,
            "override": {**WITHOUT_CHANGE, "saved_plan": saved_plan},
            "memory": None,
            "reaches_all": scope.parts is None,
        },
    }


def _result(found: DryRun, direction: str, check_mode: bool) -> View:
    name, plan, dry_run = found.wanted.stack_set.name, found.plan, found.result
    diff = fitted_diff({name: dry_run["diff"]}) if check_mode and "diff" in dry_run else None
    return {
        "changed": False,
        "would_change": check_mode and bool(plan.stages),
        "summary": [f"{name}{direction}: {plan_summary(dry_run['plan']) if plan.stages else 'unchanged'}"],
        "plans": fitted_plans({name: dry_run["plan"]}),
        "checksums": {name: plan.checksum},
        **({"diff": diff} if diff else {}),
    }


def _saved_plan(found: DryRun, parts: Sequence[WavePart], whole: WaveScope) -> View:
    """Every wave is held to the plan that is made here, whether or not someone has approved it."""
    earlier = own_operations(read_checksum(found.plan.checksum), found.live.operations.values())
    return {
        "checksum": found.plan.checksum,
        "rollout": rollout_data(parts, whole),
        "earlier_operations": sorted(earlier),
    }


def _lists(found: DryRun) -> View:
    saved = saved_plan_of(found)
    if sum(map(len, saved.lists.values())) > _MAX_LISTED:
        return {}
    return {
        **{key: by_region(places) for key, places in saved.lists.items()},
        "old_overrides": by_label(saved.old_overrides),
    }


def _line(view: View, wave: Wave) -> str:
    title = f"wave {view['number']}{' (the rest)' if view['last'] else ''}"
    parts = ["no instance"]
    if wave.places:
        created = f", {len(wave.to_create):,} to create" if wave.to_create else ""
        parts = [
            f"{len(wave.to_update & wave.places):,} of {counted(len(wave.places), 'instance')} to update{created}",
            f"{listing(view['accounts'])} in {listing(view['regions'], 40)}",
        ]
    if wave.to_update - wave.places:
        parts.append(f"the overrides of {counted(len(wave.to_update - wave.places), 'instance')} of earlier waves")
    return f"{title}: {'; '.join(parts)}"
