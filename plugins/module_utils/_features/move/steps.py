"""Takes a batch of stacks from one set to the other: release, import, restore the overrides.

The journal hears of each operation before AWS does, and each step is read back from the instances themselves. A side is
one of the two sets of a move: what has been read of it, and the operations that the move has started on it.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import replace
from functools import partial

from ..._aws.requests import ACTIONS, Request, preferences_for, request_for
from ..._engine.context import Context
from ..._engine.operations import OperationRunner
from ..._engine.reader import Reader
from ..._engine.waiter import catching_up
from ..._model.errors import Failure, StackSetError, listing
from ..._model.live import Instance, Live, Place, Record
from ..._model.operation_ids import Kind, new_operation_id
from ..._model.plan import Call, Done, Stage
from ..._model.preferences import Limit
from ..._model.text import MASK
from ..._model.wanted import Wanted
from ..._planner.addressing import Addressee, Batch, stages_for
from ..._planner.instance_state import InstanceState, state_of
from ..._planner.removals import Removals, removal_stages
from ..stack_import.plan import ImportCall, is_adopted
from ..stack_import.run import IMPORT_ACTION, import_request
from .checks import Correction, correction, is_sound, overrides_to_keep
from .journal import Journal
from .options import MovingStack
from .stranded import new_release_id


class Steps:
    def __init__(
        self, context: Context, source: Side, destination: Side, journal: Journal, hidden: Collection[str]
    ) -> None:
        self._context = context
        self._source = source
        self._destination = destination
        self._journal = journal
        self._hidden = hidden
        self._record = destination.runner.record
        # One failure must not cancel the import of other stacks that are released already.
        self.preferences = replace(context.preferences, tolerance=Limit(100, is_percentage=True))
        self.arrived: set[Place] = set()
        self._failed_by_last_arrival = 0
        self._unrestored: dict[Place, tuple[str, ...]] = {}

    @property
    def failed(self) -> set[Place]:
        return {result.place for result in self._record.failures}

    @property
    def failures_in_a_row(self) -> int:
        return len(self.failed) - self._failed_by_last_arrival

    @property
    def suspended_accounts(self) -> set[str]:
        """These are the accounts that an operation of this run has skipped."""
        return {place.account for place in self._record.suspended}

    @property
    def overrides_in_doubt(self) -> str:
        """Say which overrides the user has to set. It is empty where there are none."""
        if not self._unrestored:
            return ""
        doubtful = [f"{place} ({', '.join(names)})" for place, names in sorted(self._unrestored.items())]
        return (
            f"The move cannot vouch for these overrides in {self._destination.name}: {listing(doubtful, 100)}. The "
            "stack had another value than its old set showed, or the value is hidden or may have lost characters. "
            "Set them with parameter_overrides before the next update, which may lose them."
        )

    def move(self, call: ImportCall, stacks: Mapping[Place, str]) -> None:
        """Release the stacks of one call from the source, and import those that have left it."""
        moving = self._last_look(call.places, stacks)
        self._remove_failed_imports(call.places, stacks)
        going = {place: stack for place, stack in moving.items() if place not in self.failed}
        new_id = partial(new_release_id, self._destination.live.stack_set)
        staying = self._detach(self._source, self._source.live, going, new_id, going)
        self._import(call, [place for place in going if place not in staying], stacks)
        self._refuse_staying(self._source, staying)

    def finish(self, call: ImportCall, stacks: Mapping[Place, str]) -> None:
        """Import stacks that an earlier run has released."""
        self._remove_failed_imports(call.places, stacks)
        self._import(call, [place for place in call.places if place not in self.failed], stacks)

    def release(self, place: Place, stack: MovingStack) -> None:
        """Take one instance out of its set. The journal has its stack by then."""
        side, new_id = self._source, partial(new_operation_id, Kind.DELETE)
        self._refuse_staying(side, self._detach(side, side.live, [place], new_id, {place: stack}))

    def create(self, place: Place, stack: MovingStack) -> None:
        """Give a released instance a new stack. Even if that fails, the set holds its overrides again."""
        side, cell = self._destination, (Addressee(stack.ou or "", place.account), place.region)
        batch = Batch(Call(Kind.CREATE, parameters=dict(stack.overrides) or None), frozenset([cell]))
        self._send_all(side, stages_for([batch], (), None), partial(new_operation_id, Kind.CREATE), {})

        def is_there(place: Place, now: Described) -> bool:
            found = now[place]
            return bool(found and found[0].detailed_status == "SUCCEEDED")

        now, missing = self._read_back(side, [place], is_there, "the new stack")
        if missing:
            raise StackSetError(f"AWS reported success, but {side.name} has no new stack in {place}.")
        if now[place]:
            self._journal.strike_out([place])
        if is_there(place, now):
            self.arrived.add(place)

    def settle(self, described: Described) -> None:
        """Give imported stacks their overrides, and strike them from the journal."""
        corrections = self.corrections(described)
        overrides = {place: item.overrides for place, item in corrections.items() if item.overrides is not None}
        self._send_all(self._destination, _override_stages(overrides), partial(new_operation_id, Kind.OVERRIDE), {})

        def is_restored(place: Place, now: Described) -> bool:
            found = now[place]
            if found is None:
                return False
            instance, stored = found
            return stored.keys() == overrides[place].keys() and instance.detailed_status == "SUCCEEDED"

        now, differing = self._read_back(self._destination, list(overrides), is_restored, "the restored overrides")
        done = corrections.keys() - self.failed - differing - self._note_suspended(now)
        self._journal.strike_out(done)
        if done:
            self.arrived |= done
            self._failed_by_last_arrival = len(self.failed)
        if differing:
            raise StackSetError(
                f"AWS reported success, but the overrides of {listing(sorted(differing))} in {self._destination.name} "
                "still differ. Something else may be changing them."
            )

    def corrections(self, described: Described) -> dict[Place, Correction]:
        """Work out what these imported stacks need, and note the overrides that cannot be restored."""
        live, found = self._destination.live, {}
        for place, entry in described.items():
            if entry is None or live.stack_set is None:
                raise StackSetError(f"{self._destination.name} has just lost {place}.", Failure.OVERTAKEN)
            instance, imported = entry
            wanted = self._journal.stacks[place].overrides
            self._learn_secrets(imported, [name for name, value in wanted.items() if value == MASK])
            failed_before = state_of(instance, live) is InstanceState.OVERRIDE_FAILED
            found[place] = correction(wanted, imported, live.stack_set, failed_before)
        self._unrestored.update({place: item.unrestored for place, item in found.items() if item.unrestored})
        return found

    def _learn_secrets(self, overrides: Mapping[str, str], also_hidden: Collection[str] = ()) -> None:
        hidden = {*self._hidden, *also_hidden}
        self._context.secrets.add(value for name, value in overrides.items() if name in hidden)

    def _last_look(self, places: Collection[Place], stacks: Mapping[Place, str]) -> dict[Place, MovingStack]:
        """A long move must not release a stack on the strength of an old read."""
        source, destination = self._source.live.stack_set, self._destination.live.stack_set
        overtaken = StackSetError("Someone else has changed one of the two sets.", Failure.OVERTAKEN)
        if not self.suspended_accounts.isdisjoint(place.account for place in places):
            raise StackSetError("An account has been suspended.", Failure.OVERTAKEN)
        if source is None or self._source.has_changed() or self._destination.has_changed():
            raise overtaken
        moving = {}
        for place, found in self._source.describe(places).items():
            if found is None:
                raise overtaken
            instance, overrides = found
            if instance.stack_id != stacks[place] or not is_sound(instance, destination):
                raise overtaken
            self._learn_secrets(overrides)
            moving[place] = MovingStack(stacks[place], overrides_to_keep(overrides, source, destination))
        return moving

    def _remove_failed_imports(self, places: Iterable[Place], stacks: Mapping[Place, str]) -> None:
        """AWS wants an instance whose import has failed removed before the next try. No stack goes with it."""
        side = self._destination
        left = {place: found[0] for place, found in side.describe(places).items() if found}
        for place, instance in left.items():
            if is_adopted(instance, stacks[place]) or instance.stack_id not in (None, stacks[place]):
                raise StackSetError(f"{side.name} has just got a stack in {place}.", Failure.OVERTAKEN)
        new_id = partial(new_operation_id, Kind.DELETE)
        self._refuse_staying(side, self._detach(side, replace(side.live, instances=left), left, new_id, {}))

    def _detach(
        self,
        side: Side,
        live: Live,
        places: Iterable[Place],
        new_id: Callable[[], str],
        released: Mapping[Place, MovingStack],
    ) -> set[Place]:
        """Remove instances and keep their stacks. Return those that are still there."""
        asked = frozenset(places)
        left, keeping = asked, replace(side.wanted, retain_stacks=True)
        # An account that has moved to another OU is addressed in one way, and then in the other.
        for done in (Done(), Done(removed=asked)):
            stages = removal_stages(Removals(left), keeping, live, done)
            self._send_all(side, stages, new_id, released)
            _now, still = self._read_back(side, left, lambda place, now: now[place] is None, "the released stacks")
            left = frozenset(still)
            if not any(call.tentative for stage in stages for call in stage):
                break
        return set(left) | (asked & self.failed)

    def _refuse_staying(self, side: Side, staying: set[Place]) -> None:
        if unexplained := sorted(staying - self.failed):
            raise StackSetError(f"AWS reported success, but {side.name} still holds {listing(unexplained)}.")

    def _import(self, planned: ImportCall, places: list[Place], stacks: Mapping[Place, str]) -> None:
        if not places:
            return
        side = self._destination
        request = import_request(replace(planned, places=tuple(places)), stacks, self.preferences)
        self._send(side, IMPORT_ACTION, new_operation_id(Kind.IMPORT), request, len(places), {})

        def is_there(place: Place, now: Described) -> bool:
            found = now[place]
            return bool(found and is_adopted(found[0], stacks[place]) and found[0].detailed_status == "SUCCEEDED")

        now, missing = self._read_back(side, places, is_there, "the imported stacks")
        self._note_suspended(now)
        self.settle({place: now[place] for place in places if is_there(place, now)})
        if missing:
            raise StackSetError(
                f"AWS reported success, but {side.name} does not hold the stack of {listing(sorted(missing))}."
            )

    def _send_all(
        self, side: Side, stages: list[Stage], new_id: Callable[[], str], released: Mapping[Place, MovingStack]
    ) -> None:
        stack_set = side.live.stack_set
        for call in (call for stage in stages for call in stage):
            request = request_for(call, stack_set, stack_set is not None and stack_set.service_managed)
            request.update(preferences_for(self.preferences, {place.region for place in call.places}))
            try:
                self._send(side, ACTIONS[call.kind], new_id(), request, len(call.places), released)
            except StackSetError as error:
                if not (call.tentative and error.code == "ValidationError"):
                    raise

    def _send(
        self,
        side: Side,
        action: str,
        operation_id: str,
        request: Request,
        size: int,
        released: Mapping[Place, MovingStack],
    ) -> None:
        self._journal.note(operation_id, released)
        operation = side.runner.start(action, operation_id, request, size)
        side.own_operations.append(operation_id)
        side.runner.finish([operation])
        ended = self._record.operations[operation_id]
        if ended in self._record.broken and (ended.status == "STOPPED" or not self._record.failed[operation_id]):
            raise StackSetError(f"The move cannot go on in {side.name}.")

    def _read_back(
        self, side: Side, places: Collection[Place], holds: Callable[[Place, Described], bool], what: str
    ) -> tuple[Described, set[Place]]:
        """Read instances until each is as it should be, has failed or is suspended. Return them, and the rest."""
        now: Described = {}
        rest: set[Place] = set()
        for _attempt in catching_up(self._context, what):
            now = side.describe(places)
            ended = {place for place, found in now.items() if found and side.has_ended_badly(found[0])}
            rest = {place for place in places if not holds(place, now)} - ended
            if not rest:
                break
        return now, rest - self.failed

    def _note_suspended(self, now: Described) -> set[Place]:
        suspended = {place for place, found in now.items() if found and found[0].suspended}
        self._record.suspended |= suspended
        return suspended


def _override_stages(overrides: Mapping[Place, Mapping[str, str | None]]) -> list[Stage]:
    """The instances that get the same overrides share their calls."""
    cells: dict[tuple[tuple[str, str | None], ...], set[tuple[Addressee, str]]] = {}
    for place, values in overrides.items():
        cells.setdefault(tuple(values.items()), set()).add((Addressee("", place.account), place.region))
    batches = [Batch(Call(Kind.OVERRIDE, parameters=dict(pairs)), frozenset(own)) for pairs, own in cells.items()]
    return stages_for(batches, (), None)


# Each place has its instance and that instance's overrides, or None where there is no instance.
Described = Mapping[Place, "tuple[Instance, dict[str, str]] | None"]


class Side:
    def __init__(self, context: Context, wanted: Wanted, record: Record) -> None:
        self._context = context
        self.wanted = wanted
        self.api = context.api(wanted.stack_set, wanted.call_as)
        self.reader = Reader(context, self.api, wanted)
        self.runner = OperationRunner(context, self.api)
        self.runner.record = record
        self.own_operations: list[str] = []

    @property
    def live(self) -> Live:
        return self.reader.live

    @property
    def name(self) -> str:
        return self.wanted.stack_set.name

    def read(self) -> None:
        self.reader.remember(self.runner.record.operations[key] for key in self.own_operations)
        self.reader.read()

    def describe(self, places: Iterable[Place]) -> Described:
        return self._context.aws.each(self.api.instance, places)

    def has_changed(self) -> bool:
        """Say whether someone else has redefined the set, or started an operation on it, since it was read."""
        known = {*self.live.operations, *self.own_operations}
        newest = self.api.operations(lambda found: True)
        if any(item.operation_id not in known and item.action != "DETECT_DRIFT" for item in newest):
            return True
        then, now = self.live.stack_set, self.api.describe()
        if then is None or now is None:
            return True
        return (then.stack_set_id, then.template, then.parameters) != (now.stack_set_id, now.template, now.parameters)

    def has_ended_badly(self, instance: Instance) -> bool:
        """Say whether an operation of this run has failed on the instance, or skipped it."""
        failed = self.runner.record.failed.get(instance.last_operation_id or "", ())
        skipped = instance.suspended and instance.last_operation_id in self.own_operations
        return skipped or any(result.place == instance.place for result in failed)
