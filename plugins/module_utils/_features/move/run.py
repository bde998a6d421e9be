"""Moves stacks between sets: read both, finish what the journal holds, check, and then move ten at a time."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace

from ..._aws.stack_sets import SET_NOT_FOUND, trusted_access_status
from ..._engine import operation_outcome
from ..._engine.blockers import plan_when_free
from ..._engine.context import Context
from ..._engine.hiding import Hiding
from ..._engine.operations import CONFLICTS
from ..._engine.placement import accounts_if_readable
from ..._engine.waiter import wait_for
from ..._model.errors import Failure, StackSetError, counted, listing
from ..._model.live import Place, Record
from ..._model.plan import Plan
from ..._results.failures import failure_message
from ..._results.views import View
from ..stack_import.plan import MAX_STACKS_PER_CALL, ImportCall
from .checks import overrides_to_keep
from .journal import Journal, SetPair
from .options import MoveState, WantedMove
from .plan import Leg, Selection, arrived, passed_over, plan_loose, plan_release, selection_of
from .result import ResultBuilder
from .steps import Side, Steps
from .stranded import stranded_places

# These refusals may come of a plan that is older than the sets.
_OUTDATED_PLAN = frozenset((SET_NOT_FOUND, "StackInstanceNotFoundException", "ValidationError"))
_MAX_OUTDATED_PLANS = 2


def move_stacks(context: Context, wanted: WantedMove) -> View:
    task = _Move(context, wanted)
    return operation_outcome.with_result(task.preview if context.check_mode else task.run, task.result)


class _Move:
    def __init__(self, context: Context, wanted: WantedMove) -> None:
        self._context = context
        self._wanted = wanted
        self._hidden = wanted.into.no_log_parameters
        self._record = Record(repair=context.repair_of(wanted.into.stack_set.name, wanted.into.call_as))
        self._source = Side(context, wanted.as_removal, self._record)
        self._destination = Side(context, wanted.into.as_addition, self._record)
        self._sides = (self._source, self._destination)
        self._journal = Journal(wanted.journal_path, self._hidden)
        self._steps = Steps(context, self._source, self._destination, self._journal, self._hidden)
        self._result = ResultBuilder(context, wanted, self._record)
        self._selection = Selection(frozenset(), frozenset())
        self._chosen: frozenset[Place] = frozenset()
        self._has_checked = False
        self._refusals = self._outdated_plans = 0

    def preview(self) -> None:
        self._journal.check_writable()
        self._open()
        for side in self._sides:
            operation_outcome.warn_of_unfinished(self._context, side.api, side.live.unfinished)
        state = self._state()
        self._plan_release(state, self._plan_unfinished(state))
        self._refuse_doubtful_overrides()

    def run(self) -> None:
        self._journal.check_writable()
        with self._journal.locked(self._context.deadline):
            self._open()
            try:
                while self._round():
                    self._read()
            except StackSetError as error:
                raise self._explained(error) from None
        ignoring = self._context.ignore_failed_instances and not self._is_past_tolerance()
        operation_outcome.judge(
            replace(self._context, ignore_failed_instances=ignoring), self._record, self._what_is_left()
        )
        self._refuse_doubtful_overrides()

    def _refuse_doubtful_overrides(self) -> None:
        if self._steps.overrides_in_doubt:
            raise StackSetError(self._steps.overrides_in_doubt)

    def result(self) -> View:
        return self._result.build(self._destination.live, self._chosen)

    def _open(self) -> None:
        context = self._context
        if not context.wait:
            context.warn("wait is false, but a move always waits, so that no stack stays in neither set. Use async.")
        self._destination.read()
        destination = self._destination.live.stack_set
        account = destination.arn.split(":")[4] if destination and destination.arn else ""
        self._journal.load(SetPair(self._source.name, self._destination.name, context.aws.region, account))
        if self._catch_up_with_last_operation():
            self._destination.read()
        self._source.read()

    def _catch_up_with_last_operation(self) -> bool:
        """A run that was cut short may have left an operation that no list shows yet. Say whether there was one."""
        operation_id = self._journal.last_operation_id if self._journal.stacks else None
        for side in self._sides:
            operation = side.api.operation(operation_id) if operation_id and side.api.describe() else None
            if operation:
                waits = not self._context.check_mode
                side.reader.remember(wait_for(self._context, side.api, [operation]) if waits else [operation])
                return True
        return False

    def _read(self) -> None:
        for side in self._sides:
            side.read()

    def _round(self) -> bool:
        """Plan and do what is left, and say whether anything was."""
        for side in self._sides:
            plan_when_free(self._context, side.api, side.wanted, side.reader, lambda: Plan(scope=self._choose()))
        state = self._state()
        try:
            loose = self._plan_unfinished(state)
            if loose.stacks or arrived(state):
                self._finish(state, loose)
                return True
            leg = self._plan_release(state, loose)
            self._release(leg)
            return bool(leg.stacks)
        except StackSetError as error:
            self._recover(error)
            return True

    def _finish(self, state: MoveState, loose: Leg) -> None:
        """Stacks in neither set come first, even where something now stands in the way of the others."""
        self._steps.settle(self._destination.describe(arrived(state)))
        for call in loose.imports.calls:
            self._steps.finish(call, loose.stacks)

    def _release(self, leg: Leg) -> None:
        for call in self._calls(leg):
            # Whatever the tolerance, a cause that fails every import must not empty the source.
            if self._is_past_tolerance() or self._steps.failures_in_a_row >= MAX_STACKS_PER_CALL:
                staying = counted(len(leg.stacks.keys() - self._steps.arrived - self._steps.failed), "stack")
                raise StackSetError(f"The move has halted, with {staying} left in {self._source.name}.")
            self._steps.move(call, leg.stacks)

    def _calls(self, leg: Leg) -> Iterator[ImportCall]:
        """AWS's texts disagree on whether a released stack can be imported, so one goes ahead until one has arrived."""
        for call in leg.imports.calls:
            places = call.places
            while places[1:] and not self._steps.arrived:
                yield replace(call, places=places[:1])
                places = places[1:]
            yield replace(call, places=places)

    def _is_past_tolerance(self) -> bool:
        tolerance = self._context.preferences.tolerance
        return len(self._steps.failed) > (tolerance.of(len(self._chosen)) if tolerance else 0)

    def _choose(self) -> frozenset[Place]:
        self._selection = selection_of(self._wanted.chosen, self._source.live)
        known = {*self._source.live.instances, *self._journal.stacks, *self._destination.live.instances}
        self._chosen = frozenset(place for place in known if place in self._selection)
        return self._chosen

    def _state(self) -> MoveState:
        source, destination = self._source.live, self._destination.live
        for live in (source, destination):
            if live.stack_set:
                Hiding(self._context, live.stack_set, self._hidden)
        if destination.stack_set is None:
            operation_outcome.report_missing_set(self._context, self._destination.api)
        chosen = self._choose()
        suspended = self._suspended(chosen & {*source.instances, *self._journal.stacks})
        state = MoveState(
            source, destination, dict(self._journal.stacks), chosen, suspended, frozenset(self._steps.failed)
        )
        self._result.suspended = suspended
        for warning in passed_over(self._wanted, state):
            self._context.warn(warning)
        return state

    def _suspended(self, places: frozenset[Place]) -> frozenset[Place]:
        """AWS would release the stack of a suspended account, and then skip its import."""
        lives = [side.live for side in self._sides]
        found = {place for place in places if any(live.is_suspended(place) for live in lives)}
        if places and not any(live.organization for live in lives):
            organization = accounts_if_readable(self._context, "tell whether an account is suspended")
            found.update(place for place in places if organization and place.account in organization.inactive)
        skipped = self._steps.suspended_accounts
        return frozenset(found | {place for place in places if place.account in skipped})

    def _plan_unfinished(self, state: MoveState) -> Leg:
        self._result.begin(state)
        loose = plan_loose(self._wanted, state, self._context.preferences.sequence)
        corrections = self._steps.corrections(self._destination.describe(arrived(state)))
        self._result.add_corrections(place for place, item in corrections.items() if item.overrides is not None)
        self._result.add_loose(loose, {place: state.journaled[place].overrides for place in loose.stacks})
        return loose

    def _plan_release(self, state: MoveState, loose: Leg) -> Leg:
        if not self._has_checked:
            self._check_source(state)
        leg = plan_release(self._wanted, state, loose, self._context.preferences.sequence)
        if leg.stacks:
            self._check_trusted_access()
            self._result.add_release(leg, self._overrides(leg))
            if capped := self._steps.preferences.strict_mode_warning(call.places for call in leg.imports.calls):
                self._context.warn(capped)
        self._has_checked = True
        return leg

    def _overrides(self, leg: Leg) -> dict[Place, Mapping[str, str]]:
        """Only the diff needs the overrides this early. Each batch reads its own just before it is released."""
        live = self._source.live
        if not (self._context.diff and live.stack_set):
            return {}
        own = self._source.reader.overrides_at(leg.stacks, live)
        return {place: overrides_to_keep(own[place], live.stack_set, self._destination.live.stack_set) for place in own}

    def _check_source(self, state: MoveState) -> None:
        name, held = self._source.name, state.destination.instances.values()
        if state.source.stack_set is None:
            problem = f"from_stack_set: there is no stack set {name!r} in {self._context.aws.region}"
            # A playbook may delete the emptied set, and then be run again.
            if self._journal.knows_route or any(f":stack/StackSet-{name}-" in (item.stack_id or "") for item in held):
                self._context.warn(f"{problem} any more, so it has nothing left to move.")
            else:
                self._context.report_unmet([f"{problem}. Correct from_stack_set, region or call_as."])
            return
        self._refuse_stranded(state)
        self._context.report_unmet(
            [
                f"{option}: neither {name} nor {self._destination.name} has a stack of this task in {listing(names)}. "
                "Correct or remove it."
                for option, names in self._selection.unmatched(state.chosen).items()
            ]
        )
        if not state.chosen:
            self._context.warn(f"from_stack_set: {name} has no instance, so there is nothing to move.")

    def _refuse_stranded(self, state: MoveState) -> None:
        def is_unaccounted_for(place: Place) -> bool:
            return place in self._selection and place not in state.journaled and place not in self._steps.arrived

        apis, lives = (self._source.api, self._destination.api), (state.source, state.destination)
        if stranded := stranded_places(self._context, apis, lives, is_unaccounted_for):
            raise StackSetError(
                f"An earlier run of this move has released {counted(len(stranded), 'stack')} that {self._journal} does "
                f"not hold, and that {self._destination.name} has not imported: {listing(stranded)}. Let that run end, "
                "or give its journal. If that is lost, look the stacks up in their accounts and import them with "
                "stack_ids, or leave them out with accounts or regions."
            )

    def _check_trusted_access(self) -> None:
        """Where the source is service-managed too, AWS refuses the release, and no harm is done."""
        source, destination = (side.live.stack_set for side in self._sides)
        if not (source and destination) or source.service_managed or not destination.service_managed:
            return
        if trusted_access_status(self._context.aws, self._wanted.into.call_as) != "ENABLED":
            raise StackSetError(
                f"name: {destination.name} is service-managed, and trusted access is off, so AWS would refuse the "
                "import. Turn it on with cfn_stack_set_access."
            )

    def _recover(self, error: StackSetError) -> None:
        outdated = error.code in _OUTDATED_PLAN
        self._outdated_plans += outdated
        overtaken = error.code in CONFLICTS or error.kind is Failure.OVERTAKEN
        if not (overtaken or (outdated and self._outdated_plans <= _MAX_OUTDATED_PLANS)):
            raise error
        operation_outcome.back_off(self._context, error, self._refusals)
        self._refusals += 1

    def _explained(self, error: StackSetError) -> StackSetError:
        if self._record.operations and not error.ends_task:
            # The result is to show the destination as the task leaves it.
            with suppress(StackSetError):
                self._destination.read()
        failures = failure_message(self._record, self._context.secrets)
        return error.reworded("\n".join(filter(None, (error.message, failures, self._what_is_left()))))

    def _what_is_left(self) -> str:
        stacks = self._journal.stacks
        if not stacks:
            return self._steps.overrides_in_doubt
        return (
            f"No stack was deleted. {self._journal} holds {counted(len(stacks), 'stack')} whose move is not finished: "
            f"{listing(sorted(stacks))}. Keep that file, mend the cause, and run the task again. "
            + self._steps.overrides_in_doubt
        ).strip()
