"""Works out what a rollback is to reach, from the state that the set has by then."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from ..._approval.context import Author
from ..._approval.intent import Intent
from ..._aws.stack_sets import StackSetApi
from ..._engine.approval_check import HistoryReader
from ..._engine.context import Context
from ..._engine.converge import preview
from ..._engine.task import DryRun
from ..._model.errors import Failure, StackSetError, counted, listing
from ..._model.live import Live, Operation, Place, StackSet, by_region, places_of
from ..._model.operation_ids import Baseline, Kind, kind_of, may_have_redefined, read_mark
from ..._model.parameters import is_given
from ..._model.preview import Protection
from ..._model.secrets import marked_hidden
from ..._model.stored import DefinitionBackup
from ..._model.wanted import WavePart, WaveScope
from ..._planner.baseline import digests_of, facts_of, no_way_back, recorded_baseline
from ..._planner.instance_state import InstanceState, places_in_state
from ..files.store import Location
from .request import Rollback, RollbackState
from .spread import behind_with_failed_override, check_no_spread, never_sent, never_updated, without_definition
from .way_back import (
    BackupFile,
    Origin,
    completed,
    has,
    origin_of,
    saved_facts,
)


def quiet(context: Context) -> Context:
    return replace(context, warn=lambda warning: None)


def unguarded(context: Context) -> Context:
    """A plan that is never carried out as it stands needs neither a resource preview nor its guards."""
    return replace(quiet(context), protection=Protection(preview="none", preflight="none"))


def plan_rollback(context: Context, back: Rollback, memory: RollbackState | None, backup: Location | None) -> WaveScope:
    """Return the step that goes back, or refuse."""
    try:
        # Which instances have the change is known only once nothing is at work on them.
        wanted = replace(back.wanted, expected_plan=None)
        found = preview(unguarded(context), wanted, None, lambda live: live.unfinished_writes)
    except StackSetError as error:
        raise error.reworded(f"rollback: {error.message}") from None
    live, stack_set = found.live, found.live.stack_set
    if stack_set is None:
        raise StackSetError(f"rollback: there is no stack set {wanted.stack_set.name!r}. Correct the name or region.")
    api, own = context.api(wanted.stack_set, wanted.call_as), list[Operation]()
    if memory:
        origin = Origin(recorded_baseline(live), memory.backup and completed(memory.backup, found))
        own = _own_operations(api, back, memory, found, origin)
    else:
        origin = _stored_origin(context, found, stack_set, backup)
    scope, hidden, overridden = WaveScope(going_back=True), marked_hidden(found.wanted, live), set[Place]()
    if back.to_previous:
        if origin.saved is None:
            raise not_saved(backup)
        scope = replace(scope, backup=_without_foreign_overrides(context, api, live, origin.saved))
        overridden = {place for change in origin.saved.overrides for place in places_of(change.instances)}
    if memory and back.when == "failure":
        scope = replace(scope, dry_run=memory.checksum.stamp.dry_run, made=memory.made)
    for warning in what_stays(api, live, own, hidden):
        context.warn(warning)
    behind = without_definition(live) | behind_with_failed_override(api, live)
    redefined = any(map(may_have_redefined, own)) if memory else origin.baseline is not None
    if origin.saved and back.to_previous and not redefined and _is_on(stack_set, origin.saved, hidden) and overridden:
        # Only overrides have changed, and an instance that is behind must not get the definition for that.
        return replace(scope, parts=(WavePart.of(set()),), changed=WavePart.of(overridden - behind))

    # Any update creates these instances' stacks, with whatever it keeps of the change.
    without_stack = places_in_state(live, InstanceState.CREATION_FAILED)
    not_current = live.instances.keys() - places_in_state(live, InstanceState.CURRENT)
    unsent = never_sent(api, live, not_current) | without_stack
    scope = replace(scope, changed=WavePart.of(live.instances.keys() - unsent))
    if not (behind or without_stack):
        return scope
    baseline = origin.baseline
    # A run with a memory was checked before its first wave. Without a baseline, missing stacks are simply left out.
    if not (back.to_previous or memory) and (baseline or behind) and found.plan.after:
        check_no_spread(origin, stack_set, found.plan.after, back.given, hidden)
    if baseline and not (baseline.uncertain or keeps_new_secrets(back, baseline, hidden)):
        return scope
    spared = without_stack | never_updated(api, live, behind)
    is_whole = (
        memory and back.to_previous and redefined and not (_sent_secrets(own) or (baseline and baseline.secrets_differ))
    )
    # AWS stores the old definition only through an update of some instance, so the failed ones may have to carry it.
    needs_a_carrier = _leaves_none(live, spared) and not _may_keep_new_tags(back, baseline, stack_set)
    # A definition that keeps no part of the change can go to the instances where the change failed, too.
    if is_whole or needs_a_carrier:
        spared = without_stack | (unsent & behind)
    return _sparing(context, scope, live, spared)


def _sent_secrets(own: Sequence[Operation]) -> bool:
    return any(kind_of(item.operation_id) is Kind.SECRETS for item in own)


def _is_on(stack_set: StackSet, saved: DefinitionBackup, hidden: frozenset[str]) -> bool:
    return digests_of(facts_of(stack_set, hidden)) == digests_of(saved_facts(saved, hidden))


def _stored_origin(context: Context, found: DryRun, stack_set: StackSet, backup: Location | None) -> Origin:
    saved = BackupFile.of(context, backup, stack_set).read() if backup else None
    origin = origin_of(found, recorded_baseline(found.live), [saved] if saved else [])
    whole = completed(saved, found) if saved and saved.overrides else None
    if whole and _is_on(stack_set, whole, marked_hidden(found.wanted, found.live)):
        # The change was to overrides alone, or a rollback has yet to restore them.
        return Origin(origin.baseline if origin.is_present else None, whole)
    return origin


def _without_foreign_overrides(
    context: Context, api: StackSetApi, live: Live, saved: DefinitionBackup
) -> DefinitionBackup:
    """Overrides that someone has set since the change stay, so those instances are taken out of the backup."""
    changes, foreign, lost = [], list[Place](), set[Place]()
    for change in saved.overrides:
        places = places_of(change.instances) & live.instances.keys()
        # AWS drops the overrides of the change's new parameters along with those.
        new = {name: text for name, text in change.new.items() if name in saved.parameters}
        old = {name: text for name, text in change.old.items() if name not in change.lost}
        own: list[Place] = []
        for place, described in context.aws.each(api.instance, sorted(places)).items():
            stored = {name: text for name, text in (described or (None, {}))[1].items() if name in saved.parameters}
            if not (change.lost and has(stored, change.old)):
                (own if has(stored, old) or has(stored, new) else foreign).append(place)
        lost.update(own if change.lost else ())
        changes.append(replace(change, old=old, instances=by_region(own)))
    if lost:
        context.warn(f"Going back cannot give {listing(sorted(lost))} the hidden overrides that the change took away.")
    if foreign:
        context.warn(f"Going back leaves the overrides of {listing(sorted(foreign))}: someone has changed them since.")
    return replace(saved, overrides=tuple(changes))


def what_stays(api: StackSetApi, live: Live, own: Sequence[Operation], hidden: frozenset[str]) -> Iterator[str]:
    def reached(action: str) -> set[Place]:
        operations = (item.operation_id for item in own if item.action == action)
        return {result.place for key in operations for result in api.results(key, "SUCCEEDED")}

    if created := sorted(reached("CREATE") & live.instances.keys()):
        yield f"Going back keeps {counted(len(created), 'new instance')}: {listing(created)}."
    if removed := sorted(reached("DELETE") - live.instances.keys()):
        yield f"Going back does not bring back {counted(len(removed), 'removed instance')}: {listing(removed)}."
    baseline = recorded_baseline(live)
    if hidden and (baseline.secrets_differ if baseline else _sent_secrets(own)):
        yield f"Going back keeps the values of {listing(sorted(hidden))}, which are hidden, and may be new."


def not_saved(backup: Location | None) -> StackSetError:
    problem = "no backup is given"
    if backup:
        problem = f"the backup in {backup.text!r} is missing, or is not what the set had before its latest change"
    return no_way_back(
        f"This run did not begin the rollout, so AWS no longer shows the old definition, and {problem}. "
        "The first run has it in its rollback_backup, or in its plan file."
    )


def keeps_new_secrets(back: Rollback, baseline: Baseline, hidden: frozenset[str]) -> bool:
    """A rollback takes hidden values back only by giving others than the rollout does."""
    new = {name: value for name, value in back.replaced.items() if name in hidden}
    old: Mapping[str, object] = (back.wanted.definition and back.wanted.definition.parameters) or {}
    given_anew = new and all(is_given(old.get(name)) and old[name] != value for name, value in new.items())
    return baseline.secrets_differ and not given_anew


def _may_keep_new_tags(back: Rollback, baseline: Baseline | None, stack_set: StackSet) -> bool:
    """The baseline of an earlier rollback holds the tags that it kept, and so does not show the old ones either."""
    unknown = baseline is None or baseline.going_back
    return unknown and bool(stack_set.tags) and not (back.to_previous or "tags" in back.given)


def _own_operations(
    api: StackSetApi, back: Rollback, memory: RollbackState, found: DryRun, origin: Origin
) -> list[Operation]:
    """Return the rollout's operations, or refuse where going back is no longer what was planned."""
    since = HistoryReader(api).operations_since(memory.checksum, found.live)
    old = origin.saved and digests_of(saved_facts(origin.saved, marked_hidden(found.wanted, found.live)))

    def went_back(operation: Operation) -> bool:
        mark = read_mark(operation.operation_id)
        return bool(mark and mark.baseline and mark.baseline.going_back and (not old or mark.baseline.parts == old))

    others = (item for item, author in since.items() if author is not Author.OWN)
    foreign = [item.operation_id for item in others if may_have_redefined(item) and not went_back(item)]
    problem = None
    if foreign:
        problem = f"someone else has changed the set since the rollout began (operation {listing(foreign, 3)})"
    elif not back.to_previous and Intent.of(found.wanted, found.live).asked(True) != memory.rollback:
        problem = "it gives something else now than it did before the first wave"
    if problem:
        raise StackSetError(
            f"rollback: nothing was taken back, because {problem}. Make a dry run of the definition that you want.",
            Failure.APPROVAL_VOID,
        )
    return [item for item, author in since.items() if author is Author.OWN]


def _leaves_none(live: Live, spared: set[Place]) -> bool:
    return live.instances.keys() - spared <= places_in_state(live, InstanceState.UNREACHABLE)


def _sparing(context: Context, scope: WaveScope, live: Live, spared: set[Place]) -> WaveScope:
    """Go back only where the change has been, since that can spread nothing."""
    if not spared:
        return scope
    if _leaves_none(live, spared):
        raise StackSetError(
            "rollback: nothing was taken back, because no stack has the change, and going back might bring a part of "
            "it to the instances. Where the set has tags, add the old tags to the rollback. Otherwise, deploy the "
            "definition that you want with a cfn_stack_set task."
        )
    context.warn(
        f"Going back leaves out {counted(len(spared), 'instance')} that the change has not reached, because it might "
        "bring them a hidden value or a definition that they do not have. They stay as they are, and OUTDATED."
    )
    return replace(scope, parts=(WavePart(None, None, spared),))
