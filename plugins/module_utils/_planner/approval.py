"""Decides whether an approval covers a plan. Each check is a row of the table in docs/rollouts.md."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NoReturn

from .._model.checksum import DRY_RUN_CURE, NO_SET, Checksum, Reach
from .._model.errors import Failure, StackSetError, counted, listing
from .._model.history import Author, Event, authors_since
from .._model.live import Place, UnitTarget
from .._model.operation_ids import Kind, kind_of, may_have_redefined
from .._model.organization import units_above
from .._model.parameters import Value
from .._model.plan import Plan
from .._model.preview import WHOLE_STACK, Change
from .checksums import changes_of, identity_of, kept_variants, targets_of, visible_parameters, work_of
from .intent import Intent
from .losses import not_shown
from .subsets import Trait, digest_of, lies_within

_VERBS = {
    Reach.CREATE: "create",
    Reach.OVERRIDE: "override",
    Reach.UPDATE: "update or retry",
    Reach.REMOVE: "remove",
    Reach.DELETE: "delete the stack of",
}
_REMOVALS = (Reach.REMOVE, Reach.DELETE)
# What an operation of ours proves to have been approved for its instances.
_PROVES: dict[Kind | None, tuple[Reach, ...]] = {
    Kind.CREATE: (Reach.CREATE, Reach.OVERRIDE, Reach.UPDATE),
    Kind.OVERRIDE: (Reach.OVERRIDE, Reach.UPDATE),
    Kind.DELETE: (Reach.REMOVE,),
    **dict.fromkeys((Kind.UPDATE, Kind.SECRETS, Kind.RETRY), (Reach.UPDATE,)),
}


def refuse(expected: str, reason: str) -> NoReturn:
    raise StackSetError(f"expected_plan {expected!r} {reason} {DRY_RUN_CURE}", Failure.APPROVAL_VOID)


def check_asked(expected: str, approved: Checksum, intent: Intent) -> None:
    if approved.asked not in (intent.asked(True), intent.asked(False)):
        refuse(
            expected,
            "was approved for something else: the definition, the overrides, or the accounts and regions that the "
            "task asks for differ from those of the dry run.",
        )


@dataclass(frozen=True)
class Review:
    # The checksum as the user gave it.
    expected: str
    approved: Checksum
    intent: Intent
    plan: Plan
    # Reading the history costs calls, and a plan that is exactly the approved one needs none.
    read_history: Callable[[], Sequence[Event]]
    # The places that an earlier review of this task has let pass.
    passed: dict[Reach, set[Place]]
    # It gives the plan with an exact preview, which may cost a call for each instance.
    read_preview: Callable[[], Plan]

    def check(self) -> None:
        if not self.plan.stages:
            return
        if self.approved.expanded != self.intent.expanded():
            if self.intent.live.organization_problem:
                raise StackSetError(
                    f"expected_plan cannot be checked. {self.intent.live.organization_problem} "
                    "Run the task again, with the permissions that the dry run had."
                )
            self._refuse(
                "was approved for something else: the task's targets expand to other accounts or regions than they "
                "did in the dry run."
            )
        if self.approved.identity not in (NO_SET, identity_of(self.intent.live)):
            self._refuse("was approved for a stack set that has been deleted since, whatever bears its name now.")
        writes_to_set = any(call.settings for call in self.plan.calls)
        if writes_to_set:
            self._check_definition()
        for reach, places in work_of(self.plan, self.intent.wanted).items():
            self._check_instances(reach, places)
        if self.plan.targets_added or self.plan.targets_removed:
            self._check_targets()
        if not writes_to_set:
            self._check_losses(lambda change: True)
        elif self.plan.action == "update" and self._others_have_updated():
            # The definition is as approved, and someone's try at it may have left stacks behind. Overrides can differ.
            self._check_losses(lambda change: change.logical_id != WHOLE_STACK)

    @cached_property
    def _history(self) -> Sequence[Event]:
        return self.read_history()

    @cached_property
    def _foreign(self) -> list[Event]:
        return [event for event in self._history if event.author is not Author.OWN]

    def _refuse(self, reason: str) -> NoReturn:
        refuse(self.expected, reason)

    def _check_definition(self) -> None:
        changes = changes_of(self.intent, self.plan)
        unseen = [option for option, old in changes.items() if old not in self.approved.changes]
        if unseen == ["parameters"] and self._only_secrets_change and not self._redefinitions():
            unseen = []
        if changes and self._was_taken_back():
            unseen = list(changes)
        if unseen and self.approved.identity == NO_SET:
            self._refuse("is void: someone else has created the stack set since the dry run, and not as approved.")
        if unseen or self.approved.kept not in kept_variants(self.intent, self.plan):
            what = listing(unseen) if self.plan.action == "update" else ""
            operations = self._redefinitions()
            self._refuse(
                f"is void: someone else has changed the set's {what or 'template, parameters, tags or settings'} "
                f"since the dry run{f' (operation {listing(operations, 3)})' if operations else ''}, "
                "and the task would write to the set."
            )

    def _was_taken_back(self) -> bool:
        """The set may be as it was in the dry run only because someone has undone this very change."""
        since = authors_since(self.approved, self.intent.live.operations.values())
        authors = [author for operation, author in since.items() if may_have_redefined(operation)]
        return Author.OWN in authors and authors[-1] is Author.OTHER

    def _redefinitions(self) -> list[str]:
        return [event.operation.operation_id for event in self._foreign if may_have_redefined(event.operation)]

    @cached_property
    def _only_secrets_change(self) -> bool:
        before, after, hidden = self.plan.before, self.plan.after, self.intent.hidden
        if not (before and after and "parameters" in self.plan.changes):
            return False
        return visible_parameters(before, hidden) == visible_parameters(after, hidden)

    def _check_instances(self, reach: Reach, places: set[Place]) -> None:
        passed, approved = self.passed.setdefault(reach, set()), self.approved.work.get(reach, 0)
        if not places <= passed and digest_of(places | self._implied(reach)) != approved:
            left = places - self._excused(reach, places)
            if not left <= passed and not lies_within(approved, left, self._dealt_with(reach) | places, self._traits()):
                self._refuse_strangers(reach, left - passed)
        passed |= places | self._implied(reach)

    def _implied(self, reach: Reach) -> set[Place]:
        """These are the new instances, for which the digests of overrides and updates stand as well."""
        return set(self.plan.to_create) if reach in (Reach.OVERRIDE, Reach.UPDATE) else set()

    def _excused(self, reach: Reach, places: set[Place]) -> set[Place]:
        """Return the places that the approval covers whether or not the plan listed them."""
        own = [event for event in self._history if event.author is Author.OWN]
        excused = _places(event for event in own if reach in _PROVES.get(_kind(event), ()))
        organization = self.intent.live.organization
        if self.approved.identity == NO_SET and organization and reach not in _REMOVALS:
            # A dry run ahead of the set takes OUs for a sign of service management, which skips this account.
            excused.update(place for place in places if place.account == organization.management_account)
        if reach in (Reach.OVERRIDE, Reach.UPDATE):
            sets_secrets = self._only_secrets_change or any(_kind(event) is Kind.SECRETS for event in own)
            with_new_secret = places if sets_secrets and reach is Reach.UPDATE else self._overridden_for_secrets()
            excused |= with_new_secret - _places(self._foreign)
        if reach is Reach.UPDATE and any(may_have_redefined(event.operation) for event in own):
            excused |= self._marked_by_own_canary(places)
        if reach is Reach.UPDATE and self._was_to_update_the_set():
            excused |= _places(filter(self._made_expected_instances, self._foreign))
        return excused

    def _marked_by_own_canary(self, places: set[Place]) -> set[Place]:
        """A canary makes a suspended account's instance PENDING like any other, until AWS has skipped it once more."""
        instances = self.intent.live.instances
        pending = {place for place in places if place in instances and instances[place].detailed_status == "PENDING"}
        return set() if self._redefinitions() else pending - _places(self._foreign)

    def _was_to_update_the_set(self) -> bool:
        return bool(self.approved.changes) or self.intent.wanted.force_update or self._only_secrets_change

    def _made_expected_instances(self, event: Event) -> bool:
        """An update may reach the instances that another task of the same dry run, or auto-deployment, has added."""
        if event.operation.action != "CREATE":
            return False
        wanted, live = self.intent.wanted, self.intent.live
        auto_deployed = (
            kind_of(event.operation.operation_id) is None
            and not wanted.groups
            and live.stack_set is not None
            and live.stack_set.auto_deploys
            and targets_of(live) == self.approved.targets
        )
        return auto_deployed or event.author is Author.SIBLING

    def _overridden_for_secrets(self) -> set[Place]:
        """Return the places whose overrides differ in nothing but hidden values."""
        hidden, found = self.intent.hidden, set()
        for call in self.plan.calls:
            values = call.parameters or {}
            for place in call.places if call.kind is Kind.OVERRIDE and not hidden.isdisjoint(values) else ():
                stored = self.intent.live.overrides.get(place, {})
                shown = {name: text for name, text in values.items() if text is not None and name not in hidden}
                if stored.keys() == values.keys() and all(self._holds(name, shown[name], stored) for name in shown):
                    found.add(place)
        return found

    def _holds(self, name: str, text: str, stored: Mapping[str, str]) -> bool:
        declared = self.intent.live.summary.parameters if self.intent.live.summary else {}
        return Value(text, is_list=name in declared and declared[name].is_list).matches(stored[name])

    def _dealt_with(self, reach: Reach) -> set[Place]:
        """Return the places that may have been in the approved plan, and need this kind of work no more."""
        live = self.intent.live
        out_of_reach = {place for place in (*live.instances, *self.plan.wanted_places) if live.is_unreachable(place)}
        listed = set() if reach in _REMOVALS else {*self.plan.to_create, *self.plan.to_update}
        return _places(self._history) | out_of_reach | listed

    def _traits(self) -> list[Trait]:
        plan, live, events = self.plan, self.intent.live, self._history
        in_targets = {place for scope in self.intent.scopes for place in scope.places()}
        wave = self.intent.wave()
        in_wave = set(wave.places() if wave else ())
        return [
            lambda place: (place in live.instances, place in in_targets, live.is_unreachable(place)),
            lambda place: (place in plan.to_create, place in plan.to_update, place in in_wave),
            lambda place: next((event.operation.action for event in events if place in event.places), None),
            lambda place: frozenset((_kind(event), event.author) for event in events if place in event.places),
            lambda place: tuple(place in event.places for event in events),
        ]

    def _refuse_strangers(self, reach: Reach, left: set[Place]) -> NoReturn:
        touching = [event for event in self._foreign if not left.isdisjoint(event.places)]
        suspects = left & _places(touching)
        operations = listing((event.operation.operation_id for event in touching), 3)
        detail = f"It would now {_VERBS[reach]} {counted(len(left), 'instance')}: {listing(sorted(left))}."
        if suspects:
            detail = f"Since the dry run, operation {operations} has reached {listing(sorted(suspects))}."
        self._refuse(f"is void: the task would {_VERBS[reach]} an instance that the plan did not list. {detail}")

    def _others_have_updated(self) -> bool:
        since = authors_since(self.approved, self.intent.live.operations.values())
        return any(operation.action == "UPDATE" and author is not Author.OWN for operation, author in since.items())

    def _check_losses(self, counts: Callable[[Change], bool]) -> None:
        """Someone else's change may have made the approved work more destructive than it was."""
        if self.approved.losses is None or not (self.plan.to_update or self.plan.to_delete):
            return
        updates = [event for event in self._foreign if event.operation.action == "UPDATE"]
        for change, places in not_shown(self.read_preview(), self.approved.losses) if updates else ():
            causes = [
                event.operation.operation_id
                for event in updates
                if may_have_redefined(event.operation) or not places.isdisjoint(event.places)
            ]
            if causes and counts(change):
                self._refuse(
                    f"is void: someone else has updated the set since the dry run (operation {listing(causes, 3)}), "
                    "and the task may now lose a resource that the preview did not show: "
                    f"{change.subject} in {listing(sorted(places), 3)}."
                )

    def _check_targets(self) -> None:
        """A digest cannot hold OU targets, which AWS lists only in part. So the history has to vouch for them."""
        approved, plan = self.approved, self.plan
        # AWS may drop a target along with its last instance, and the task then puts it back.
        may_add = approved.changes_targets or approved.identity == NO_SET or approved.work.get(Reach.REMOVE)
        for verb, targets, allowed, undone_by in (
            ("add", set(filter(self._widens, plan.targets_added)), may_add, "DELETE"),
            ("remove", plan.targets_removed, approved.changes_targets, "CREATE"),
        ):
            strangers = set() if allowed else set(targets)
            if targets and allowed and targets_of(self.intent.live) != approved.targets:
                undoing = [event for event in self._foreign if event.operation.action == undone_by]
                strangers = {target for target in targets if any(_names(event, *target) for event in undoing)}
            if strangers:
                self._refuse(
                    f"is void: the task would {verb} an OU target that the plan did not list: "
                    f"{listing(sorted(strangers))}."
                )

    def _widens(self, target: UnitTarget) -> bool:
        """A retry may go through the OU that an instance reports. Below a target, that OU brings no account in."""
        live = self.intent.live
        return all((unit, target.region) not in live.targets for unit in units_above(live.organization, target.unit))


def _kind(event: Event) -> Kind | None:
    return kind_of(event.operation.operation_id)


def _places(events: Iterable[Event]) -> set[Place]:
    return {place for event in events for place in event.places}


def _names(event: Event, unit: str, region: str) -> bool:
    """An operation on an empty OU has no results, and so may have been for any region."""
    regions = {place.region for place in event.places}
    return unit in event.operation.units and (region in regions or not regions)
