"""What only `plan` finds out about a set: its way back, what a resumed change ships, and which overrides stay."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from ..._documents.review import Details, ValueChange, details_of
from ..._engine.context import Context
from ..._engine.task import DryRun
from ..._model.errors import Failure, StackSetError, counted, listing
from ..._model.live import Place, StackSet
from ..._model.operation_ids import Baseline, may_have_set_overrides, newest_first, read_mark
from ..._model.preview import Action
from ..._model.secrets import hidden_for, marked_hidden
from ..._model.stored import DefinitionBackup
from ..._planner.baseline import differing_parts, digests_of, facts_of, left_out, recorded_baseline
from ..._planner.overrides import managed_places
from ..stack_sets.entry import Entry
from ..waves.run import brings_definition
from ..waves.way_back import BackupFile, Origin, baseline_of, checked_way_back, origin_before

# So many stacks are asked for their old values, and so many operations for their overrides.
_MAX_STACKS, _MAX_OPERATIONS = 3, 20


@dataclass(frozen=True)
class Findings:
    way_back: DefinitionBackup | None = None
    no_way_back: str = ""
    # These go with the plan's own.
    details: Details = field(default_factory=Details)


def findings_of(entry: Entry, context: Context, found: DryRun) -> Findings:
    stack_set, rollout = found.live.stack_set, entry.rollout
    if stack_set is None or found.wanted.set_absent:
        return Findings()
    _warn_of_kept_overrides(context, found)
    if not found.plan.stages:
        return Findings()
    file = BackupFile.of(context, rollout.backup, stack_set) if rollout and rollout.backup else None
    defines, origin, way_back, problem = brings_definition(found), Origin(None), None, ""
    try:
        origin = origin_before(context, found, file, entry.earlier, defines)
        way_back = checked_way_back(context, found, origin) if defines or origin.saved else None
    except StackSetError as error:
        if error.kind is not Failure.NO_WAY_BACK:
            raise
        problem = error.message
    is_resumed = defines and not baseline_of(found)
    details = _shipped(context, found, stack_set, origin.saved) if is_resumed else Details()
    notes = [*details.notes, *(_limits_of_rollback(found, way_back, rollout is not None) if way_back else ())]
    return Findings(way_back, problem, replace(details, notes=notes))


def _limits_of_rollback(found: DryRun, way_back: DefinitionBackup, in_waves: bool) -> Iterator[str]:
    if lost := sorted({name for change in way_back.overrides for name in change.lost}):
        yield f"A rollback cannot bring back the hidden overrides of {listing(lost)}."
    if not in_waves:
        return
    plan, baseline = found.plan, baseline_of(found)
    kept = {"the new instances": plan.to_create, "the new hidden values": baseline and baseline.secrets_differ}
    if any(kept.values()):
        yield f"A rollback keeps {' and '.join(what for what, holds in kept.items() if holds)}."
    updated = plan.to_update.keys()
    made = [change for change, places in plan.preview.resources if change.stateful and not updated.isdisjoint(places)]
    if names := sorted({change.logical_id for change in made if change.action in (Action.ADD, Action.REPLACE)}):
        yield f"A rollback in a later run may delete data, and so needs allow_destroy: [{listing(names, 50)}]."


def _shipped(context: Context, found: DryRun, present: StackSet, saved: DefinitionBackup | None) -> Details:
    """The set has the change already, so its old values have to come from elsewhere."""
    baseline, hidden = recorded_baseline(found.live), hidden_for(found.wanted, found.live)
    if baseline is None:
        return Details()
    old = replace(present, template=saved.template, parameters=saved.parameters, tags=saved.tags) if saved else None
    changes = differing_parts(baseline.parts, digests_of(facts_of(present, marked_hidden(found.wanted, found.live))))
    if old:
        plan = replace(found.plan, action="update", changes=tuple(changes), before=old, after=present, stages=())
        return details_of(plan, found.live, hidden, context.secrets)
    was = _values_of_a_stack(context, found, present, baseline) if "parameters" in changes else {}
    values = [
        ValueChange(f"parameters.{name}", "(not known)" if was is None else was.get(name), text)
        for name, text in present.parameters.items()
        if "parameters" in changes and name not in hidden and (was is None or was.get(name) != text)
    ]
    notes = [f"An earlier run has stored the new {' and '.join(changes)}, and this plan ships them."] if changes else []
    if was is None:
        notes.append("AWS no longer shows the old values. With member_role_name, they are read from a stack.")
    return Details(values, notes)


def _values_of_a_stack(context: Context, found: DryRun, present: StackSet, baseline: Baseline) -> dict[str, str] | None:
    """A stack that is behind runs the old values. The baseline tells one without overrides."""
    role, hidden = context.member_role_name, marked_hidden(found.wanted, found.live)
    behind = sorted(place for place in left_out(found.live) if found.live.instances[place].stack_id)
    for place in behind[:_MAX_STACKS] if role else ():
        try:
            values = dict(context.members.stack(place, found.live.instances[place].stack_id or "").parameters)
        except StackSetError as error:
            if error.ends_task:
                raise
            context.warn(f"The old values cannot be read from the stack of {place}. {error.message}")
            continue
        facts = facts_of(replace(present, parameters=values), hidden)
        if "parameters" not in differing_parts(baseline.parts, digests_of(facts)):
            return values
    return None


def _warn_of_kept_overrides(context: Context, found: DryRun) -> None:
    """An omitted option is left as it is, which a reviewer who sees override_rules deleted does not expect."""
    live, plan = found.live, found.plan
    setting = newest_first(filter(may_have_set_overrides, live.operations.values()))[:_MAX_OPERATIONS]
    marks = {item.operation_id: read_mark(item.operation_id) for item in setting}
    marked = {key for key, mark in marks.items() if mark and mark.overrides_digest and not mark.has_set({})}
    if found.wanted.rules is not None or not marked:
        return
    left = live.instances.keys() - managed_places(found.wanted, live) - {*plan.to_delete, *plan.to_detach}
    api, kept = context.api(found.wanted.stack_set, found.wanted.call_as), set[Place]()
    for key in marks:
        reached = left & {result.place for result in api.results(key, "SUCCEEDED")} if left and marked else set()
        left -= reached
        # A parameter may have left the template since, and taken its overrides along.
        if key in marked and reached and (described := api.instance(min(reached))) and described[1]:
            kept |= reached
        marked.discard(key)
    if kept:
        context.warn(
            f"The overrides of {counted(len(kept), 'instance')} stay, since the entry does not give them: "
            f"{listing(sorted(kept), 5)}. To clear them, write override_rules: []."
        )
