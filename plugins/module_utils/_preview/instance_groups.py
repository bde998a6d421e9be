"""Sorts the instances into groups that fare alike, so that each group is evaluated once."""

from __future__ import annotations

import re
from collections.abc import Iterable
from enum import Enum, auto
from typing import NamedTuple

from .._model.live import Instance, Live, MemberStack, Place
from .._model.operation_ids import DEFINING, Kind, kind_of
from .._model.plan import Plan
from .._model.preview import Passed
from .._model.text import same_text
from .._model.wanted import Wanted
from .._planner.instance_state import InstanceState, state_of
from .._planner.unseen_values import instance_holds
from .._template.evaluator import ACCOUNT
from .._template.values import ANY_ACCOUNT, Symbol
from .definitions import Definitions, Values, sent_values, stored_values
from .missed import UNGUARDED, Marks

_BEHIND = (InstanceState.BEHIND, InstanceState.OVERRIDE_FAILED)
_ACCOUNT_IN_TEXT = re.compile(r"(?=([0-9]{12}))")

Pairs = tuple[tuple[str, "str | Symbol"], ...]


class Fate(Enum):
    DEPLOYED = auto()
    DELETED = auto()
    DETACHED = auto()
    UNTOUCHED = auto()


class OwnStack(NamedTuple):
    """This is what a stack that is behind really runs."""

    template: str
    values: Pairs
    retagged: bool
    # No mark vouches for what it has missed, which may include a change of a hidden value.
    unguarded: bool


class InstanceGroup(NamedTuple):
    """The instances of a group share all that decides what a plan does to their stacks."""

    fate: Fate
    # The plan names the instance. Where it does not, this is what may happen to it unseen, or in a later task.
    listed: bool
    region: str
    account: str
    has_stack: bool
    # It is None where the stack runs the set's definition, or has been read.
    missed: Passed | None
    own: OwnStack | None
    # The plan takes back the update that it missed, so that the stack stays as it is.
    spared: bool
    # It is deployed to with the overrides that it has, before any new ones are sent.
    redefined: bool
    # It is None where they were not read.
    overrides: Pairs | None
    # It is None where they stay as they are.
    new_overrides: Pairs | None


class Grouper:
    def __init__(
        self, plan: Plan, wanted: Wanted, live: Live, definitions: Definitions, marks: Marks, nested: Iterable[str]
    ) -> None:
        """`nested` holds the templates of nested stacks."""
        self._plan, self._wanted, self._live = plan, wanted, live
        self._definitions, self._marks = definitions, marks
        calls = plan.calls
        self._redefined = {place for call in calls if call.kind in (*DEFINING, Kind.RETRY) for place in call.places}
        self._overriding = {
            place: call for call in calls if call.kind in (Kind.CREATE, Kind.OVERRIDE) for place in call.places
        }
        self._reaches_all = any(call.kind in DEFINING and call.address is None for call in calls)
        self._dropped_regions = {target.region for target in plan.targets_removed}
        self._staying_targets = live.targets - plan.targets_removed
        may_undo = definitions.stored_anew and not definitions.changes_secrets
        self._undoes = bool(may_undo and plan.after and marks.is_undone_by(plan.after, definitions.hidden))
        texts = (*definitions.texts, *nested, *{stack.template for stack in live.stacks.values()})
        self._uses_account = any(ACCOUNT in text for text in texts)
        values = (*definitions.old_values.values(), *definitions.new_values.values())
        self._named = _accounts_in((*texts, *values)) if self._uses_account else set()

    def groups(self) -> dict[InstanceGroup, frozenset[Place]]:
        members: dict[InstanceGroup, list[Place]] = {}
        for place in self._live.instances.keys() | self._plan.to_create.keys():
            members.setdefault(self._group(place), []).append(place)
        return {group: frozenset(places) for group, places in members.items()}

    def _group(self, place: Place) -> InstanceGroup:
        instance = self._live.instances.get(place)
        state = state_of(instance, self._live) if instance else InstanceState.CREATION_FAILED
        fate, listed = self._fate(place)
        overrides, new_overrides = self._overrides(place)
        has_stack = instance is not None and _has_stack(instance, state)
        missed = None
        if instance and has_stack:
            missed = self._missed(instance, state, gets_overrides=new_overrides not in (None, overrides))
        stack, own = self._live.stacks.get(place), None
        if stack and missed and self._gets_the_sets_template(stack, place):
            has_stack, own, missed = stack.is_sound, self._own(stack, missed) if stack.is_sound else None, None
            undone = False
        else:
            undone = self._undoes and state is InstanceState.BEHIND and fate is Fate.DEPLOYED and new_overrides is None
        return InstanceGroup(
            fate=fate,
            listed=listed,
            region=place.region,
            account=self._account(place, (*(overrides or ()), *(new_overrides or ()), *(own.values if own else ()))),
            has_stack=has_stack,
            missed=missed,
            own=own,
            spared=bool(undone and missed != UNGUARDED and instance and self._marks.lacks_last_update(instance)),
            redefined=place in self._redefined or self._definitions.stored_anew,
            overrides=overrides,
            new_overrides=new_overrides,
        )

    def _gets_the_sets_template(self, stack: MemberStack, place: Place) -> bool:
        """Nobody knows which template a change of overrides alone deploys to a stack that is behind."""
        call = self._overriding.get(place)
        if call is None or call.kind is Kind.CREATE or place in self._redefined:
            return True
        return same_text(self._definitions.texts[1], stack.template)

    def _own(self, stack: MemberStack, missed: Passed) -> OwnStack:
        after = self._plan.after or self._plan.before
        values = _pairs(stored_values(stack.parameters, "stack parameter"))
        return OwnStack(stack.template, values, bool(after and after.tags != stack.tags), missed == UNGUARDED)

    def _missed(self, instance: Instance, state: InstanceState, gets_overrides: bool) -> Passed | None:
        stays_behind = state is InstanceState.BEHIND or self._definitions.stored_anew
        if gets_overrides and stays_behind and instance.place not in self._redefined:
            # AWS may apply the new overrides to the stack's own template, of which no mark says how it uses them.
            return UNGUARDED
        if self._may_be_open_again(instance):
            # It has missed every update since its account was suspended, and no mark speaks of those.
            return UNGUARDED
        may_be_behind = state in _BEHIND or (state is InstanceState.CREATION_FAILED and self._marks.has_updates)
        return self._marks.missed(instance) if may_be_behind else None

    def _fate(self, place: Place) -> tuple[Fate, bool]:
        """Return the fate, and whether the plan names the instance."""
        plan = self._plan
        if place in plan.to_delete:
            return Fate.DELETED, True
        if place in plan.to_detach:
            return Fate.DETACHED, True
        if place in self._redefined or place in self._overriding or place in plan.to_create:
            return Fate.DEPLOYED, True
        if self._may_go_with_a_target(place):
            return Fate.DELETED, False
        if self._definitions.stored_anew and not self._live.instances[place].inoperable:
            return Fate.DEPLOYED, False
        return Fate.UNTOUCHED, False

    def _may_go_with_a_target(self, place: Place) -> bool:
        """Without the organization, nothing tells which OUs lie below a target that is removed."""
        if self._live.organization or self._wanted.retain_stacks or place.region not in self._dropped_regions:
            return False
        return (self._live.instances[place].ou, place.region) not in self._staying_targets

    def _may_be_open_again(self, instance: Instance) -> bool:
        """An update of the whole set reaches an account that was suspended, and is not any more.

        `Live.reopened` holds only the accounts that are surely active. The guard must also count one whose state an
        old botocore does not show.
        """
        account, organization = instance.place.account, self._live.organization
        if not (self._reaches_all and organization and instance.suspended):
            return False
        return account in organization.accounts and account not in organization.inactive

    def _overrides(self, place: Place) -> tuple[Pairs | None, Pairs | None]:
        read = self._live.overrides.get(place) if place in self._live.instances else {}
        call = self._overriding.get(place)
        stored = stored_values(read, "override") if read else {}
        if call is None or call.parameters is None:
            return None if read is None else _pairs(stored), None
        if instance_holds(place, self._wanted, self._live, call.no_echo_values):
            stored = {**stored, **call.no_echo_values}
        return _pairs(stored), _pairs(sent_values(call, stored, self._definitions.placeholders))

    def _account(self, place: Place, overrides: Pairs) -> str:
        """An account's id makes a difference only where a template or a value names it."""
        if not self._uses_account:
            return ANY_ACCOUNT
        overridden = any(isinstance(value, str) and place.account in value for _name, value in overrides)
        return place.account if overridden or place.account in self._named else ANY_ACCOUNT


def _has_stack(instance: Instance, state: InstanceState) -> bool:
    """A failed creation of ours leaves no resources. Someone else's may have been sent to a stack that was there."""
    if state is InstanceState.CREATION_FAILED:
        return bool(instance.stack_id) and kind_of(instance.last_operation_id) is not Kind.CREATE
    return bool(instance.stack_id) or state is not InstanceState.UNREACHABLE


def _pairs(values: Values) -> Pairs:
    return tuple((name, values[name]) for name in sorted(values))


def _accounts_in(values: Iterable[str | Symbol]) -> set[str]:
    return {account for value in values if isinstance(value, str) for account in _ACCOUNT_IN_TEXT.findall(value)}
