"""What would stop an import, or change a stack later, as far as it can be known before a stack is released.

A moved stack gets the overrides under which none of its values changes.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field

from ..._model.errors import StackSetError, counted, listing
from ..._model.live import Instance, Live, Place, StackSet
from ..._model.parameters import indirect_names
from ..._model.secrets import unknown_hidden_name
from ..._model.text import MASK
from ..._planner.instance_state import InstanceState, state_of
from ..._template.template import Likeness, compare, summary_if_readable
from ..._template.tree import normalized
from ..stack_import.plan import refuse_no_echo
from .options import MoveState, WantedMove
from .stranded import is_release

MAX_INSTANCES_PER_SET = 100_000


def refuse_release(wanted: WantedMove, state: MoveState, source: StackSet, places: Collection[Place]) -> None:
    refuse_no_echo(source)
    if unknown := wanted.into.no_log_parameters - source.parameters.keys():
        # A misspelt name would let the value that it was meant to hide into the journal.
        raise StackSetError(unknown_hidden_name(min(unknown), source.parameters))
    _refuse_unsound(source, state, places)
    live, destination = state.destination, state.destination.stack_set
    if destination is None:
        return
    if compare(source.template or "", destination.template or "") is Likeness.DIFFERENT:
        raise StackSetError(
            f"from_stack_set: {source.name} has another template than {destination.name}, and AWS imports only stacks "
            f"with the set's own. Give {destination.name} the template of {source.name}, and change it after the move."
        )
    if destination.service_managed and live.organization is None:
        raise StackSetError(
            f"name: {destination.name} is service-managed, and the task cannot tell whether it reaches these accounts. "
            f"{live.organization_problem} Allow the Organizations reads."
        )
    if len(live.instances.keys() | set(places)) > MAX_INSTANCES_PER_SET:
        raise StackSetError(
            f"name: {destination.name} has {counted(len(live.instances), 'instance')}, and {len(places):,} more would "
            f"pass AWS's limit of {MAX_INSTANCES_PER_SET:,}. Move fewer, with accounts or regions."
        )


def is_sound(instance: Instance, destination: StackSet | None) -> bool:
    """Say whether a stack runs its set's definition. A release that was stopped or has failed does not alter that."""
    if instance.detailed_status in ("CANCELLED", "FAILED"):
        return is_release(instance.last_operation_id, destination)
    return instance.status == "CURRENT" and not instance.suspended


def _refuse_unsound(source: StackSet, state: MoveState, places: Collection[Place]) -> None:
    """A real run waits for an operation that is at work on an instance, so only a dry run meets one here."""
    live = state.source
    unsound = [
        f"{instance.place} is {instance.status} ({instance.detailed_status})"
        for instance in (live.instances[place] for place in sorted(places))
        if not is_sound(instance, state.destination.stack_set)
        and state_of(instance, live) is not InstanceState.IN_FLIGHT
    ]
    if unsound:
        raise StackSetError(
            f"from_stack_set: AWS may refuse to import a stack that does not run the definition of {source.name}: "
            f"{listing(unsound, 5)}. Deploy {source.name} until these are CURRENT, or leave them out with accounts or "
            "regions."
        )


def release_warnings(state: MoveState, source: StackSet, places: Collection[Place]) -> Iterator[str]:
    destination = state.destination.stack_set
    if destination is None:
        return
    yield (
        f"Move the targets and overrides of these stacks from the definition of {source.name} to that of "
        f"{destination.name}. Otherwise the next deploy of {source.name} makes second stacks beside them, and "
        f"purge_instances on {destination.name} deletes them."
    )
    if source.auto_deploys:
        ous = sorted({ou for place in places if (ou := state.source.instances[place].ou)})
        yield (
            f"The move does not remove {listing(ous)} from the targets of {source.name}, so its auto-deployment may "
            "still give a stack to an account that joins. Remove the OU from that set, or turn auto-deployment off."
        )
    yield from _value_warnings(source, destination)
    yield from _doubts(state.destination, source, destination, places)


def _value_warnings(source: StackSet, destination: StackSet) -> Iterator[str]:
    if differing := differing_values(source, destination):
        yield (
            f"{destination.name} has other values than {source.name} for {listing(sorted(differing))}. The moved "
            f"stacks keep theirs, as overrides. Remove those overrides to give them the values of {destination.name}."
        )
    if source.tags != destination.tags:
        keys = sorted({key for key, _value in source.tags.items() ^ destination.tags.items()})
        yield (
            f"The tags of {source.name} and {destination.name} differ in {listing(keys)}. A moved stack gets those of "
            f"{destination.name} at its next update, which may be the one that restores its overrides."
        )
    if indirect := indirect_names(source.parameters, summary_if_readable(source.template)):
        yield (
            f"AWS looks up {listing(sorted(indirect))} anew at each update of a stack, and so also where the move has "
            "to restore a stack's overrides."
        )


def _doubts(live: Live, source: StackSet, destination: StackSet, places: Collection[Place]) -> Iterator[str]:
    if normalized(source.template or "") != normalized(destination.template or ""):
        yield (
            f"The templates of {source.name} and {destination.name} mean the same, but are written differently. "
            "If AWS refuses the first stacks for that, send the same text with force_update, and run the task again."
        )
    transforms = summary_if_readable(source.template).transforms
    if transforms and destination.service_managed and not destination.has_custom_role:
        yield (
            f"The template uses {listing(transforms)}, which a service-managed set deploys only with a custom "
            f"execution role. Give {destination.name} an execution_role_template first."
        )
    proven = {place.account for place, instance in live.instances.items() if instance.detailed_status == "SUCCEEDED"}
    unproven = sorted({place.account for place in places} - proven)
    if unproven and not destination.service_managed and _roles(source) != _roles(destination):
        yield (
            f"{destination.name} deploys through other roles than {source.name}, and only the import can show that "
            f"{destination.execution_role_name} is there in {listing(unproven)}. cfn_stack_set_roles makes it."
        )


def _roles(stack_set: StackSet) -> tuple[str | None, str | None]:
    return stack_set.administration_role_arn, stack_set.execution_role_name


@dataclass(frozen=True)
class Correction:
    # The overrides to send, or None where none are. A value of None keeps the one that AWS has.
    overrides: Mapping[str, str | None] | None = field(default=None, repr=False)
    # The names of the overrides that are not as the source had them, and stay so.
    unrestored: tuple[str, ...] = ()


def differing_values(source: StackSet, destination: StackSet | None) -> dict[str, str]:
    """Return the source's values that the destination would replace."""
    others = destination.parameters if destination else source.parameters
    return {name: value for name, value in source.parameters.items() if others.get(name) != value}


def overrides_to_keep(own: Mapping[str, str], source: StackSet, destination: StackSet | None) -> dict[str, str]:
    declared = {name: value for name, value in own.items() if name in source.parameters}
    return {**differing_values(source, destination), **declared}


def correction(
    wanted: Mapping[str, str], imported: Mapping[str, str], destination: StackSet, failed_before: bool
) -> Correction:
    """Compare the overrides that an import has left with the wanted ones.

    AWS takes them from the stack itself, so they are its true values, and none is replaced. But an override that
    equals the set's value may be lost, and a value that was none may have become one.
    """
    kept = {
        name
        for name, value in imported.items()
        if name in wanted or value != destination.parameters.get(name) or not is_exact(value)
    }
    lost = {name: value for name, value in wanted.items() if name not in imported and name in destination.parameters}
    changed = [
        name for name in kept if wanted.get(name, destination.parameters.get(name)) not in (imported[name], MASK)
    ]
    unknown = [name for name, value in lost.items() if not is_exact(value)]
    unrestored = tuple(sorted((*changed, *unknown)))
    # Any call without the unknown ones would deploy the set's values in their place.
    if unknown or not (lost or kept != imported.keys() or failed_before):
        return Correction(None, unrestored)
    return Correction({**dict.fromkeys(sorted(kept)), **lost}, unrestored)


def is_exact(value: str) -> bool:
    """AWS may have put a question mark in place of a character outside ASCII."""
    return value != MASK and "?" not in value
