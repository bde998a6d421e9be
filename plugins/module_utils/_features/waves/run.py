"""Takes a task through its waves: it plans all of them, runs them behind their gates, and goes back where it is to."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial

from ..._approval.checksum import read_checksum
from ..._approval.saved_plan import SavedPlan
from ..._aws.organizations import SharedReads
from ..._engine.blockers import unfinished_updates
from ..._engine.context import Context
from ..._engine.converge import TaskError, converge, preview
from ..._engine.task import DryRun
from ..._model.errors import Failure, StackSetError, counted
from ..._model.live import Live, Operation
from ..._model.operation_ids import kind_of
from ..._model.wanted import Wanted, WavePart, WaveScope
from ..._planner.baseline import left_out, recorded_baseline
from ..._planner.instance_state import InstanceState, places_in_state
from ..._results.views import View
from .division import Wave
from .gates import Alarms, Gates
from .request import Rollback, RollbackState, Rollout
from .rollback import plan_rollback
from .rollback_check import CheckedRollback, check_rollback
from .staging import behind_in, saved_plan_of, waves_of, with_names, with_waves
from .way_back import baseline_of

_WHOLE = WaveScope(covers_instances=True)
# After one of these, a run either cannot write any more, or does not know that anything is wrong with the change.
_ONLY_HALTING = (Failure.APPROVAL_VOID, Failure.UNREADABLE_ALARM)


@dataclass(frozen=True)
class Staged:
    """The dry run of a task in waves. An idle one has no waves, since it does not read what they stand for."""

    found: DryRun
    rollout: Rollout
    alarms: Alarms
    waves: Sequence[Wave] = ()
    checked: CheckedRollback = field(default_factory=CheckedRollback)
    # The run itself would not give these again.
    warnings: Sequence[str] = ()

    @property
    def removes(self) -> bool:
        plan = self.found.plan
        return bool(plan.to_delete or plan.to_detach or plan.targets_removed)

    @property
    def numbers(self) -> list[int]:
        """These waves have work left. Removals and OU targets belong to the last."""
        ends_with_work = self.removes or self.found.plan.targets_added
        return [
            number
            for number, wave in enumerate(self.waves, 1)
            if wave.has_work or (ends_with_work and number == len(self.waves))
        ]

    def after(self, number: int | None) -> int:
        """Count the waves that have work left after this one."""
        return sum(other > number for other in self.numbers) if number is not None else 0

    def scopes(self) -> list[WaveScope]:
        """Return the steps of this run. Each includes those before it."""
        plan, through = self.found.plan, self.rollout.through_wave or len(self.waves)
        parts, scopes = list[WavePart](), []
        for number, wave in enumerate(self.waves[:through], 1):
            parts.append(wave.part or WavePart(None, None, {*plan.to_delete, *plan.to_detach}))
            if wave.has_work and (wave.part or self.removes):
                scopes.append(replace(_WHOLE, parts=tuple(parts), number=number))
        if not self.waves or self.after(through):
            return scopes
        last = replace(_WHOLE, number=max(self.numbers, default=1))
        if any(wave.places for wave in self.waves[through:]):
            # Later waves are out of reach even where they seem to have no work, since a list may lag.
            return scopes or [replace(last, parts=tuple(parts))]
        return [*scopes, last]


def converge_set(context: Context, wanted: Wanted, rollout: Rollout | None) -> View:
    """Run a cfn_stack_set task."""
    if rollout is None:
        return {"waves_left": 0, **converge(context, wanted)}
    warnings: list[str] = []
    context = replace(context, shared=SharedReads())
    try:
        staged = stage(replace(context, warn=warnings.append), wanted, None, rollout, waits=not context.check_mode)
        context.report_unmet(staged.found.plan.unmet)
        if context.check_mode:
            staged.alarms.judge(context, halts=False)
            return staged.found.result
        # A run that writes gives its own warnings.
        warnings[:] = [] if staged.scopes() else warnings
        return run_staged(context, wanted, staged)
    finally:
        for warning in warnings:
            context.warn(warning)


def stage(context: Context, wanted: Wanted, saved: SavedPlan | None, rollout: Rollout, waits: bool) -> Staged:
    """Make the dry run of the whole change, and find all that is wrong with the waves, the alarms and the rollback.

    Only one that `waits` can be run, since it is not known what an operation under way will leave to do.
    """
    saved = saved or (SavedPlan(wanted.expected_plan) if wanted.expected_plan else None)
    awaited = partial(_in_the_way, rollout) if waits else None
    found = preview(context, _in_waves(wanted), saved and replace(saved, waves=(_WHOLE,)), awaited)
    staged = Staged(found, rollout, Alarms(context, rollout.alarms))
    try:
        context.report_unmet(staged.alarms.read())
        if found.plan.stages:
            staged = _with_work(context, staged, saved)
    except StackSetError as error:
        found.result["changed"] = False
        raise TaskError(error.message, error, found) from None
    progress = {"waves_left": staged.after(rollout.through_wave), "alarms": staged.alarms.view()}
    changed = bool(found.plan.stages and staged.scopes())
    result = {key: value for key, value in staged.found.result.items() if changed or key != "diff"}
    return replace(staged, found=replace(staged.found, result={**result, **progress, "changed": changed}))


def _in_the_way(rollout: Rollout, live: Live) -> list[Operation]:
    """Under managed execution, a task need not wait for the new instances and overrides of other tools."""
    if rollout.back or rollout.backup or not (live.stack_set and live.stack_set.managed_execution):
        return live.unfinished_writes
    updates = unfinished_updates(live)
    return [item for item in live.unfinished_writes if kind_of(item.operation_id) or item in updates]


def _in_waves(wanted: Wanted) -> Wanted:
    return replace(wanted, wave=_WHOLE, retry_outdated=True)


def _with_work(context: Context, staged: Staged, saved: SavedPlan | None) -> Staged:
    found, rollout, warnings = staged.found, staged.rollout, list[str]()
    way_back = saved and saved.way_back
    named = with_names(context, rollout, found.live)
    waves = waves_of(rollout, found, named, behind_in(found), saved.wave_numbers if saved else {})
    with curing_no_way_back():
        earlier = replace(rollout, earlier=way_back or rollout.earlier)
        checked = check_rollback(replace(context, warn=warnings.append), earlier, found, brings_definition(found))
    # The saved plan knows the overrides of the waves that are done, too.
    checked = replace(checked, saved=way_back or checked.saved)
    for warning in warnings:
        context.warn(warning)
    found = with_waves(rollout, found, named, waves, checked.asked)
    return replace(staged, found=found, waves=waves, checked=checked, warnings=warnings)


def brings_definition(found: DryRun) -> bool:
    """The retry of an instance that has failed, perhaps long ago, is no rollout that a failure should undo."""
    live = found.live
    waiting = left_out(live).intersection(found.plan.to_update) | places_in_state(live, InstanceState.IN_FLIGHT)
    return bool(baseline_of(found) or (recorded_baseline(live) and waiting))


@contextmanager
def curing_no_way_back(cure: str = "To go on without a way back, take rollback out.") -> Iterator[None]:
    try:
        yield
    except StackSetError as error:
        if error.kind is not Failure.NO_WAY_BACK:
            raise
        raise StackSetError(f"rollback: previous is not possible. {error.message} {cure}") from None


def run_staged(context: Context, wanted: Wanted, staged: Staged) -> View:
    """Run the waves. A StackSetError carries the result so far."""
    found, scopes = staged.found, staged.scopes()
    # A wave is over only when AWS says so.
    context = replace(context, wait=True)
    api = context.api(wanted.stack_set, wanted.call_as)
    gates = Gates(context, api, staged.waves, staged.rollout.pause, staged.alarms)
    for warning in staged.warnings:
        context.warn(warning)
    done: View = {**found.result, "changed": False}
    failure, left = None, staged.after(0)
    try:
        if scopes:
            staged.checked.write_backup()
            done = converge(context, _in_waves(wanted), saved_plan_of(found, scopes), gates.hold)
        left = staged.after(staged.rollout.through_wave)
        if scopes:
            staged.alarms.check(context)
        else:
            staged.alarms.judge(context)
    except StackSetError as error:
        failure = error
        if isinstance(error, TaskError):
            done, left = error.result, staged.after(gates.reached - 1)
    whole: View = {key: found.result[key] for key in ("plan", "diff") if key in found.result}
    result = {**done, **whole, "waves_left": left, "alarms": staged.alarms.view()}
    if failure:
        raise _after_failure(context, staged, failure, result)
    return result


def _after_failure(context: Context, staged: Staged, failure: StackSetError, result: View) -> StackSetError:
    back, saved, lines = staged.rollout.back, staged.checked.saved, [failure.message]
    memory = RollbackState(read_checksum(staged.found.plan.checksum), "", saved, staged.checked.made)
    has_begun = result["changed"] or (failure.kind is Failure.ALARM and _has_begun(staged))
    if back and saved and has_begun and not (failure.ends_task or failure.kind in _ONLY_HALTING):
        try:
            undone = go_back(context, back, memory)[0]
            lines.append("The change was taken back.")
            went_back = True
        except StackSetError as error:
            undone = error.result
            went_back = undone.get("changed", False)
            failure = error if error.ends_task else failure
            lines.append(f"The change was {'taken back in part' if went_back else 'not taken back'}.")
            # An account that fails every update fails the rollback in the same words.
            lines += [line for line in error.message.splitlines() if line not in lines[0].splitlines()]
        result = {
            **result,
            **{key: undone[key] for key in ("stack_set", "instance_counts", "not_restored") if key in undone},
            "operations": [*result["operations"], *undone.get("operations", ())],
            "changed": result["changed"] or undone.get("changed", False),
            "rolled_back": went_back,
        }
    elif has_begun and result["waves_left"]:
        lines.append(f"The rollout has halted, with {counted(result['waves_left'], 'wave')} left.")
    failure = failure.reworded("\n".join(lines))
    failure.result = result
    return failure


def _has_begun(staged: Staged) -> bool:
    """Say whether an earlier run has left the change in some instances."""
    found, saved = staged.found, staged.checked.saved
    if recorded_baseline(found.live) and left_out(found.live):
        return True
    overridden = sum(len(ids) for change in (saved.overrides if saved else ()) for ids in change.instances.values())
    return overridden > len(found.plan.old_overrides) and not baseline_of(found)


def go_back(context: Context, back: Rollback, memory: RollbackState, tries: int = 3) -> tuple[View, DryRun]:
    """Return the result, and the dry run that it followed."""
    scope = plan_rollback(context, back, memory, None)
    found = preview(context, replace(back.wanted, wave=scope))
    if context.check_mode:
        return found.result, found
    try:
        return converge(context, back.wanted, saved_plan_of(found, [scope])), found
    except TaskError as error:
        if error.kind is not Failure.APPROVAL_VOID or tries == 1:
            raise
        before = error.result
    # Someone's operation has come in between, such as a hotfix of overrides, which a new plan can go round.
    result, found = go_back(context, back, memory, tries - 1)
    operations = [*before["operations"], *result["operations"]]
    return {**result, "changed": before["changed"] or result["changed"], "operations": operations}, found
