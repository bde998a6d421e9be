"""Many stack sets in one task: a dry run of all of them, and only then the real runs."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ..._aws.organizations import SharedReads
from ..._documents.review import Gating, Review
from ..._documents.summary import summary_lines
from ..._engine.context import Context
from ..._engine.converge import TaskError, converge, preview
from ..._engine.task import DryRun
from ..._model.errors import StackSetError, combined
from ..._model.live import Live, Place
from ..._model.parameters import Sourced
from ..._model.plan import Leftovers, Plan, Unmet
from ..._model.wanted import Wanted
from ..._options.spec import CONNECTION, Options
from ..._planner.leftovers import leftovers_of
from ..._results.views import View
from ..waves.request import Rollout
from ..waves.run import Staged, run_staged, stage
from .entry import Entry, OutputReference
from .plan import prerequisites, run_in_order
from .references import Source
from .result import SetOutcome, fleet_failure, fleet_result, review_of

# What an earlier set can create for a later one.
_SUPPLIED_BY_OTHERS = (Unmet.DEPENDENCY, Unmet.BUCKET)

# It is shown each set's dry run, while that still has all that was read.
Inspect = Callable[[Entry, Context, DryRun], None]


@dataclass
class _Member:
    entry: Entry
    context: Context
    outcome: SetOutcome = field(default_factory=SetOutcome)
    # Whether the dry run found nothing to do and nothing to wait for.
    settled: bool = False
    dry_run: DryRun | None = None
    # A set with waves has this beside its dry run.
    staged: Staged | None = None
    leftovers: Leftovers = field(default_factory=Leftovers)
    source: Source | None = None
    places: dict[OutputReference, Place] = field(default_factory=dict)
    # Whether its checksum covers where its outputs come from, in place of their values.
    by_source: bool = False

    @property
    def reporting_context(self) -> Context:
        """Its warnings go to the set's outcome."""
        return replace(self.context, warn=self.outcome.warnings.append)


def converge_all(entries: Sequence[Entry], connect: Callable[[Options], Context], task: Options) -> dict[str, Any]:
    """Run the task and return its result. A StackSetError carries the result so far."""
    fleet = Fleet(entries, connect, task)
    is_dry_run = any(context.check_mode for context in fleet.contexts.values())
    try:
        result = fleet.run()
    except StackSetError as error:
        error.result["review"] = summary_lines(fleet.review()) if is_dry_run else []
        raise
    return {**result, "review": summary_lines(fleet.review()) if is_dry_run else []}


class Fleet:
    def __init__(self, entries: Sequence[Entry], connect: Callable[[Options], Context], task: Options) -> None:
        self._waits_for = prerequisites(entries)
        self._workers = task["max_parallel"]
        self._role_name: str | None = task["outputs_role_name"]
        self._inspect: Inspect | None = None
        self._writes = False
        self._sources = {entry.key_of(reference.stack_set) for entry in entries for reference in entry.references}
        self.shared = _shared_reads(entries)
        self._members = {
            entry.name: _Member(entry, replace(_connected(entry, connect), known_regions=self.shared[entry.name]))
            for entry in entries
        }
        self.entries = entries
        self.contexts = {name: member.context for name, member in self._members.items()}
        self.outcomes = {name: member.outcome for name, member in self._members.items()}
        # Whether every set has passed its dry run, so that writing could begin.
        self.started = False

    def review(self, with_details: bool = False) -> Review:
        sets = []
        for name, member in self._members.items():
            outcome = member.outcome
            item = review_of(name, member.context, member.dry_run, outcome.warnings, with_details)
            error = outcome.error.message if outcome.error else ""
            item = replace(item, leftovers=member.leftovers, gating=_gating(member.entry))
            sets.append(replace(item, error=error, pending_outputs=outcome.pending_outputs))
        return Review(sets)

    def run(self) -> View:
        self._writes = not next(iter(self.contexts.values())).check_mode
        if self._plan_all():
            self._for_all(self._apply, waves_hold_back=True)
        return self._result()

    def plan(self, inspect: Inspect) -> View:
        self._inspect = inspect
        self._plan_all()
        return self._result()

    def undo(self, go_back: Callable[[Entry, Context], tuple[View, DryRun | None]]) -> View:
        """Take each set back after those that depend on it. One that fails holds no other back."""

        def step(member: _Member) -> None:
            member.outcome.result, member.dry_run = go_back(member.entry, member.reporting_context)

        def job(name: str) -> bool:
            self._attempt(step, name)
            return True

        self.started, order = True, self._waits_for
        later = {name: frozenset(other for other in order if name in order[other]) for name in reversed(order)}
        run_in_order(later, job, self._workers)
        return self._result()

    def _plan_all(self) -> bool:
        outcomes = self.outcomes
        self.started = self._for_all(self._plan)
        if not self.started:
            failed = [name for name, outcome in outcomes.items() if outcome.error]
            for outcome in outcomes.values():
                outcome.result["changed"] = False
                outcome.held_back_by = () if outcome.error else tuple(failed)
        return self.started

    def _result(self) -> View:
        outcomes = self.outcomes
        result = fleet_result(outcomes, next(iter(self.contexts.values())).warn)
        errors = [outcome.error for outcome in outcomes.values() if outcome.error]
        if errors:
            failure = combined(fleet_failure(outcomes, self.started), errors)
            failure.result = result
            raise failure
        return result

    def _for_all(self, step: Callable[[_Member], None], waves_hold_back: bool = False) -> bool:
        def job(name: str) -> bool:
            return self._attempt(step, name) and not (waves_hold_back and self.outcomes[name].waves_left)

        for name, causes in run_in_order(self._waits_for, job, self._workers).items():
            member, failed = self._members[name], sorted(cause for cause in causes if self.outcomes[cause].error)
            outcome = member.outcome
            outcome.held_back_by, outcome.result["changed"] = tuple(failed), False
            outcome.waits_for = () if failed or member.settled else tuple(sorted(causes))
            outcome.result["waves_left"] = member.staged.after(0) if member.staged else 0
        return not any(member.outcome.error for member in self._members.values())

    def _attempt(self, step: Callable[[_Member], None], name: str) -> bool:
        member = self._members[name]
        try:
            step(member)
        except StackSetError as error:
            member.outcome.error = error
            if member.dry_run is None and isinstance(error, TaskError):
                member.dry_run = error.dry_run
            member.outcome.result = error.result or {**member.outcome.result, "changed": False}
        return member.outcome.error is None

    def _plan(self, member: _Member) -> None:
        found = member.dry_run = self._preview(member)
        member.outcome.result = found.result
        member.settled = not (found.plan.stages or found.plan.unmet or found.live.unfinished)
        if member.entry.name in self._sources:
            member.source = Source.of(replace(member.context, shared=self.shared[member.entry.name]), found)
        member.leftovers = leftovers_of(found.wanted, found.plan, found.live)
        if self._inspect:
            self._inspect(member.entry, member.reporting_context, found)
        if not found.plan.stages:
            # Many idle sets must not hold all their instances at once.
            idle = Plan(checksum=found.plan.checksum, unmatched_tags=found.plan.unmatched_tags)
            member.dry_run = replace(found, plan=idle, live=Live(found.live.home_region))
            if member.staged and member.settled:
                member.staged = replace(member.staged, found=member.dry_run)
        supplied = _SUPPLIED_BY_OTHERS if self._follows_a_change(member.entry.name) else ()
        unmet = [need for need in found.plan.unmet if need.kind not in supplied]
        member.reporting_context.report_unmet(unmet)

    def _preview(self, member: _Member) -> DryRun:
        context = replace(member.reporting_context, shared=self.shared[member.entry.name])
        texts: dict[OutputReference, str | None] = {}
        for reference in member.entry.references:
            source = self._source(member, reference)
            place = member.places[reference] = source.place_of(reference)
            if place in source.changing:
                source.check_reachable(reference, place, self._role(member))
            texts[reference] = None if place in source.changing else source.read(reference, place, self._role(member))
        member.outcome.pending_outputs = [str(reference) for reference, text in texts.items() if text is None]
        member.by_source = bool(member.outcome.pending_outputs)
        try:
            return self._dry_run(member, context, _wanted(member, texts))
        except StackSetError:
            if member.by_source or not (texts and member.entry.saved_plan):
                raise
        # The approval may date from before the outputs were known.
        member.by_source = True
        return self._dry_run(member, context, _wanted(member, texts))

    def _dry_run(self, member: _Member, context: Context, wanted: Wanted, waits: bool = False) -> DryRun:
        entry = member.entry
        if entry.rollout is None:
            return preview(context, wanted, entry.saved_plan)
        rollout = replace(entry.rollout, earlier=entry.earlier)
        member.staged = stage(context, wanted, entry.saved_plan, rollout, waits)
        if not self._writes:
            member.staged.alarms.judge(context, halts=False)
        return member.staged.found

    def _apply(self, member: _Member) -> None:
        name, outcome = member.entry.name, member.outcome
        follows = self._follows_a_change(name)
        if not self._writes or (member.settled and not follows and member.staged is None):
            return
        context = member.reporting_context
        # The dry run holds neither the outputs of the sets before this one, nor the end of an operation under way.
        is_stale = follows or bool(member.staged and member.staged.found.live.unfinished_writes)
        if is_stale or member.staged is None or member.staged.scopes():
            # The run gives its own warnings.
            outcome.warnings.clear()
        outcome.pending_outputs = []
        texts: dict[OutputReference, str | None] = {
            reference: self._source(member, reference).read(reference, place, self._role(member))
            for reference, place in member.places.items()
        }
        wanted = _wanted(member, texts)
        if member.staged is None:
            awaited = any(name in others for others in self._waits_for.values())
            outcome.result = converge(replace(context, wait=context.wait or awaited), wanted, member.entry.saved_plan)
            return
        context = replace(context, shared=self.shared[name])
        if is_stale:
            context.report_unmet(self._dry_run(member, context, wanted, waits=True).plan.unmet)
        outcome.result = run_staged(context, wanted, member.staged)

    def _role(self, member: _Member) -> str | None:
        return self._role_name or member.context.member_role_name

    def _follows_a_change(self, name: str) -> bool:
        earlier = set(self._waits_for[name])
        for other in reversed(self._waits_for):
            if other in earlier:
                earlier |= self._waits_for[other]
        return not all(self._members[other].settled for other in earlier)

    def _source(self, member: _Member, reference: OutputReference) -> Source:
        source = self._members[member.entry.key_of(reference.stack_set)].source
        if source is None:
            raise StackSetError(f"{reference}: that set has no plan.")
        return source


def _shared_reads(entries: Sequence[Entry]) -> dict[str, SharedReads]:
    """Sets with other credentials or another `call_as` may see another organization, or none."""
    by_caller: dict[str, SharedReads] = {}
    shared = {}
    for entry in entries:
        caller = repr([entry.wanted.call_as, *(entry.options[name] for name in CONNECTION if name != "region")])
        shared[entry.name] = by_caller.setdefault(caller, SharedReads())
    return shared


def _gating(entry: Entry) -> Gating:
    rollout = entry.rollout or Rollout()
    return Gating(rollout.pause, tuple(map(str, rollout.alarms)), rollout.back is not None, rollout.through_wave)


def _connected(entry: Entry, connect: Callable[[Options], Context]) -> Context:
    try:
        return connect(dict(entry.options))
    except StackSetError as error:
        raise error.reworded(f"{entry.name}: {error.message}") from None


def _wanted(member: _Member, texts: dict[OutputReference, str | None]) -> Wanted:
    return member.entry.with_values(
        {
            reference: Sourced(str(reference), text) if member.by_source else {"value": text}
            for reference, text in texts.items()
        }
    )
