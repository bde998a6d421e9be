"""Plans a move: what the journal has left to finish, and which stacks to release."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from ..._model.errors import StackSetError, counted, listing
from ..._model.live import Live, Place
from ..._model.wanted import Targets
from ..._planner.passed_over import suspended_warning
from ..._planner.scopes import expand
from ..stack_import.plan import ImportPlan, is_adopted, plan_import
from .checks import refuse_release, release_warnings
from .options import MoveState, WantedMove


@dataclass(frozen=True)
class Selection:
    """These are the task's accounts, by id, and its regions. None stands for all."""

    accounts: frozenset[str] | None
    regions: frozenset[str] | None

    def __contains__(self, place: Place) -> bool:
        in_accounts = self.accounts is None or place.account in self.accounts
        return in_accounts and (self.regions is None or place.region in self.regions)

    def unmatched(self, places: Collection[Place]) -> dict[str, list[str]]:
        """Return by option the accounts and regions that none of these places is in."""
        strangers = {
            "accounts": (self.accounts or frozenset()) - {place.account for place in places},
            "regions": (self.regions or frozenset()) - {place.region for place in places},
        }
        return {option: sorted(names) for option, names in strangers.items() if names}


@dataclass(frozen=True)
class Leg:
    """A leg is a number of stacks with the calls that import them."""

    stacks: Mapping[Place, str] = field(default_factory=dict)
    imports: ImportPlan = field(default_factory=ImportPlan)
    warnings: tuple[str, ...] = ()


def selection_of(chosen: Targets, source: Live) -> Selection:
    accounts = None if chosen.all_accounts else expand(chosen, source, service_managed=True).accounts
    return Selection(accounts, None if chosen.all_regions else frozenset(chosen.regions))


def arrived(state: MoveState) -> list[Place]:
    """Return the journal's stacks that the destination holds. Their overrides are yet to be checked."""
    instances = state.destination.instances
    return [place for place, stack_id in _unfinished(state).items() if is_adopted(instances.get(place), stack_id)]


def plan_loose(wanted: WantedMove, state: MoveState, region_order: Sequence[str]) -> Leg:
    """Plan the import of the stacks that an earlier run has released."""
    lives = (state.source, state.destination)
    stacks = {
        place: stack_id
        for place, stack_id in _unfinished(state).items()
        if not any(is_adopted(live.instances.get(place), stack_id) for live in lives)
    }
    imports = plan_import(replace(wanted.into, stacks=stacks), state.destination, region_order)
    return Leg(stacks, imports, imports.effect.warnings)


def plan_release(wanted: WantedMove, state: MoveState, loose: Leg, region_order: Sequence[str]) -> Leg:
    """Plan the move of the stacks that the source still holds, or refuse it."""
    source, live = state.source.stack_set, state.destination
    held = {
        place: stack_id
        for place in sorted((state.chosen - state.suspended) & state.source.instances.keys())
        if (stack_id := state.source.instances[place].stack_id) and not is_adopted(live.instances.get(place), stack_id)
    }
    _refuse_second_stacks(wanted, state, held)
    stacks = {place: stack_id for place, stack_id in held.items() if place not in state.failed}
    if source is None or not stacks:
        return Leg()
    refuse_release(wanted, state, source, stacks)
    imports = plan_import(replace(wanted.into, stacks=stacks), _after(loose, live), region_order)
    return Leg(stacks, imports, (*imports.effect.warnings, *release_warnings(state, source, stacks)))


def passed_over(wanted: WantedMove, state: MoveState) -> Iterator[str]:
    """Yield a warning for each kind of stack that the task leaves where it is."""
    source = state.source.instances
    if state.suspended:
        yield suspended_warning(state.suspended)
    empty = sorted(place for place in state.chosen & source.keys() if not source[place].stack_id)
    if empty:
        yield f"These instances have no stack to move, and stay in {wanted.source.name}: {listing(empty)}."
    others = [
        place
        for place, stack in sorted(state.journaled.items())
        if place not in state.chosen and not is_adopted(source.get(place), stack.stack_id)
    ]
    if others:
        yield (
            f"The journal has {counted(len(others), 'stack')} under way outside this task's accounts and regions: "
            f"{listing(others)}. Run the move for those too, to finish it."
        )


def _unfinished(state: MoveState) -> dict[Place, str]:
    """Return the journal's stacks that this run is to finish."""
    places = (state.chosen & state.journaled.keys()) - state.suspended - state.failed
    return {place: state.journaled[place].stack_id for place in sorted(places)}


def _refuse_second_stacks(wanted: WantedMove, state: MoveState, held: Mapping[Place, str]) -> None:
    """The journal has room for one stack in each place, and must not lose the first."""
    doubled = [
        place for place, stack in sorted(state.journaled.items()) if held.get(place, stack.stack_id) != stack.stack_id
    ]
    if doubled:
        raise StackSetError(
            f"from_stack_set: {wanted.source.name} has made new stacks where it had released others: "
            f"{listing(doubled, 5)}. Take these places out of its definition, and remove the new instances from it."
        )


def _after(leg: Leg, live: Live) -> Live:
    """Return the destination with the OU targets that a leg adds."""
    added = leg.imports.effect.targets_added
    if live.stack_set is None:
        return live
    ous = live.stack_set.ous | {target.ou for target in added}
    return replace(live, targets=live.targets | added, stack_set=replace(live.stack_set, ous=ous))
