"""The ways into the engine: run a task, preview it, or rehearse it against another definition."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Set
from dataclasses import replace
from typing import Any, TypeVar

from .._approval.saved_plan import SavedPlan
from .._model.errors import StackSetError
from .._model.live import Place, StackSet
from .._model.wanted import Wanted, WaveScope
from .._planner.baseline import restoring
from .._planner.planner import make_plan
from .._results.failures import failure_message
from .._template.masking import defaults_of
from .context import Context
from .preview import Previewer
from .reader import Reader
from .sources import with_sources
from .task import Awaited, DryRun, Gate, Task

# After one of these refusals, the set can still be read for the result.
_AWS_STILL_ANSWERS = frozenset(("ValidationError", "AccessDenied", "LimitExceededException"))

Result = TypeVar("Result")


class TaskError(StackSetError):
    """A task that has failed hands on its plan too, as far as it had one."""

    def __init__(self, message: str, cause: StackSetError, dry_run: DryRun) -> None:
        super().__init__(message, cause.kind, cause.code)
        self.result, self.dry_run = dry_run.result, dry_run


def converge(
    context: Context, wanted: Wanted, saved: SavedPlan | None = None, gate: Gate | None = None
) -> dict[str, Any]:
    """Run the task, through the waves of its saved plan. A StackSetError carries the result so far."""
    if context.check_mode:
        foreseen = preview(context, wanted, saved)
        context.report_unmet(foreseen.plan.unmet)
        return foreseen.result
    return _attempt(context, wanted, saved, lambda task: task.run(gate))


def preview(context: Context, wanted: Wanted, saved: SavedPlan | None = None, awaited: Awaited | None = None) -> DryRun:
    """Read and plan, and write nothing. A real run first waits for the `awaited` operations."""
    return _attempt(context, wanted, saved, lambda task: task.preview(awaited))


def rehearse(context: Context, wanted: Wanted, stack_set: StackSet, made: Mapping[str, Set[Place]]) -> tuple[str, ...]:
    """Fail where the preview's guards would refuse the way back, were every instance to run this definition.

    `made` says where the change makes each resource. Those that the way back loses only there are returned.
    """
    wanted, _unreadable = with_sources(_with_saved_definition(context, wanted, stack_set), context.aws)
    api = context.api(wanted.stack_set, wanted.call_as)
    reader = Reader(context, api, wanted)
    live = reader.read()
    current = {
        place: replace(item, status="CURRENT", detailed_status="SUCCEEDED") for place, item in live.instances.items()
    }
    live = replace(live, stack_set=stack_set, instances=current)
    plan = Previewer(context, api, wanted, reader).previewed(make_plan(wanted, live), live)
    lost = [(change.logical_id, places) for change, places in plan.preview.judged if change.loses]
    older = {logical_id for logical_id, places in lost if not places <= made.get(logical_id, set())}
    wave = WaveScope(going_back=True, made=tuple(sorted({logical_id for logical_id, _places in lost} - older)))
    Previewer(context, api, replace(wanted, wave=wave), reader).enforce(plan)
    return wave.made


def _attempt(context: Context, wanted: Wanted, saved: SavedPlan | None, work: Callable[[Task], Result]) -> Result:
    source = wanted.definition.template if wanted.definition else None
    context.secrets.add(defaults_of(source.text if source else None, wanted.no_log_parameters))
    context.secrets.named |= wanted.no_log_parameters
    if saved:
        wanted = replace(wanted, expected_plan=saved.checksum, wave=saved.waves[-1] if saved.waves else wanted.wave)
    elif wanted.expected_plan:
        saved = SavedPlan(wanted.expected_plan)
    wanted, unreadable_template = with_sources(_with_saved_definition(context, wanted), context.aws)
    if wanted.is_going_back:
        # One failing account must not keep the others on the change, and a rollback that has failed says so.
        preferences = context.preferences.bearing_every_failure()
        context = replace(context, preferences=preferences, ignore_failed_instances=False, wait=True)
    task = Task(context, wanted, saved, unreadable_template)
    try:
        return work(task)
    except StackSetError as error:
        if task.applier.wrote and (error.timed_out or error.code in _AWS_STILL_ANSWERS):
            task.take_last_look()
        earlier = failure_message(task.applier.runner.record, context.secrets)
        sentences = dict.fromkeys(filter(None, (error.message, earlier, task.not_restored_notice())))
        raise TaskError("\n".join(sentences), error, task.so_far()) from None
    finally:
        task.let_go()


def _with_saved_definition(context: Context, wanted: Wanted, present: StackSet | None = None) -> Wanted:
    if wanted.wave is None or wanted.wave.backup is None:
        return wanted
    present = present or context.api(wanted.stack_set, wanted.call_as).describe()
    return replace(wanted, definition=restoring(wanted.wave.backup, present, wanted))
