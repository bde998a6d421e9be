"""Reads what the stacks of instances that are behind really run, which their set no longer shows."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Set
from dataclasses import replace
from sys import intern

from .._aws.stack_sets import StackSetApi
from .._model import hints
from .._model.errors import StackSetError, counted, listing
from .._model.live import Instance, Live, MemberStack, Place
from .._model.secrets import hidden_for
from .._model.wanted import Wanted
from .._preview.definitions import hidden_in_stacks
from .._template.masking import defaults_of
from .context import Context


class OwnStacks:
    def __init__(self, context: Context, api: StackSetApi, wanted: Wanted) -> None:
        self._context = context
        self._api = api
        self._wanted = wanted
        # Those that fall behind later have missed only this task's own update, which the preview has seen.
        self._first_behind: Set[Place] | None = None
        # What was read holds for as long as the instance stays the same.
        self._read: dict[Instance, MemberStack | StackSetError] = {}
        self._overrides: dict[Place, Mapping[str, str]] = {}

    def added_to(self, live: Live, behind: Set[Place]) -> Live:
        """Add the stacks that can be read and are at rest, with the overrides that their next update brings."""
        if self._first_behind is None:
            self._first_behind = behind if self._context.member_role_name else frozenset()
        instances = [live.instances[place] for place in behind & self._first_behind if live.instances[place].stack_id]
        unread = [instance for instance in instances if instance not in self._read]
        self._read.update(self._context.members.each(lambda instance: self._stack_of(instance, live), unread))
        found = ((instance.place, self._read[instance]) for instance in instances)
        stacks = {place: stack for place, stack in found if isinstance(stack, MemberStack) and _is_at_rest(stack)}
        live = replace(live, stacks=stacks)
        hidden = hidden_in_stacks(live, hidden_for(self._wanted, live))
        values = (*(stack.parameters for stack in stacks.values()), *self._overrides.values())
        secrets = {text for each in values for name, text in each.items() if name in hidden}
        secrets.update(*(defaults_of(text, hidden) for text in {stack.template for stack in stacks.values()}))
        self._context.secrets.add(secrets)
        overrides = {place: self._overrides[place] for place in stacks.keys() & self._overrides.keys()}
        return replace(live, overrides={**overrides, **live.overrides})

    def warnings(self) -> Iterator[str]:
        newest = {instance.place: found for instance, found in self._read.items()}
        errors = {place: found for place, found in newest.items() if isinstance(found, StackSetError)}
        if errors:
            yield (
                f"The preview cannot read the stack of {counted(len(errors), 'instance')} that an update has left "
                f"behind, and goes by the set's history there: {listing(sorted(errors))}. {errors[min(errors)].message}"
            )
        if stuck := sorted(
            place for place, found in newest.items() if isinstance(found, MemberStack) and found.is_stuck
        ):
            repair = self._context.repair_of(self._api.name, self._api.call_as)
            yield f"An update will fail in {listing(stuck)}. {hints.stuck(repair)}"

    def _stack_of(self, instance: Instance, live: Live) -> MemberStack | StackSetError:
        members, place = self._context.members, instance.place
        try:
            stack = members.stack(place, instance.stack_id or "")
            if stack.is_sound:
                # Hundreds of stacks have the same template.
                stack = replace(stack, template=intern(members.template(place, stack.stack_id)))
            # Asked for here, the overrides share the time that the roles take.
            if live.stored_parameters and place not in live.overrides and (described := self._api.instance(place)):
                self._overrides[place] = described[1]
        except StackSetError as error:
            if error.ends_task:
                raise
            return error
        return stack


def _is_at_rest(stack: MemberStack) -> bool:
    return stack.status.endswith("_COMPLETE")
