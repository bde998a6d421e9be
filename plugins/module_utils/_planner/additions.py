"""Plans new instances and OU targets, and finds the OU through which AWS must reach each account.

Each account that a task names outside its OUs gets an OU chosen for it, in case no OU target lies above it.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from .._model.errors import Failure, StackSetError, listing
from .._model.live import Live, OuTarget, Place, StackSet, targets_above
from .._model.operation_ids import Kind
from .._model.organization import Organization, ous_around
from .._model.parameters import Overrides
from .._model.plan import Address, Done, Notes
from .._model.regions import is_opt_in
from .._model.wanted import Wanted
from .addressing import Addressee, Batch
from .instance_state import InstanceState, state_of
from .overrides import applicable, as_sent, call_with, shown_with_rule
from .scopes import Scope, ou_targets_in

_Cell = tuple[Addressee, str]
_ACKNOWLEDGE = "If that is as you want it, set acknowledge_auto_deployment: true."


@dataclass(frozen=True)
class Additions:
    places: Mapping[Place, str] = field(default_factory=dict)
    targets: frozenset[OuTarget] = frozenset()
    batches: tuple[Batch, ...] = ()
    ous_for_accounts: Mapping[str, str] = field(default_factory=dict)


def missing_places(scope: Scope, wanted: Wanted, live: Live, after: StackSet, done: Done) -> set[Place]:
    """Return the wanted places that have no instance, or one whose creation failed."""
    management = live.organization.management_account if live.organization and after.service_managed else None
    missing = set()
    for place in scope.places():
        instance = live.instances.get(place)
        if instance is None:
            if place.account != management and not live.is_suspended(place):
                missing.add(place)
            continue
        retrying = wanted.retry_outdated or place in done.places
        if retrying and state_of(instance, live) is InstanceState.CREATION_FAILED:
            missing.add(place)
    return {place for place in missing - done.given_up if not wanted.defers(place)}


@dataclass(frozen=True)
class AdditionPlanner:
    wanted: Wanted
    live: Live
    after: StackSet
    scopes: Sequence[Scope]
    scope_overrides: Sequence[Overrides | None]
    overrides: Mapping[Place, Overrides]
    hidden: frozenset[str]
    removed_targets: frozenset[OuTarget]
    done: Done
    notes: Notes

    @cached_property
    def staying(self) -> frozenset[OuTarget]:
        return frozenset(target for target in self.live.targets if not self._goes(target))

    def _goes(self, target: OuTarget) -> bool:
        """A target's removal reaches the OUs below it."""
        return not self.removed_targets.isdisjoint((target, *targets_above(self.live.organization, target)))

    def plan(self) -> Additions:
        missing = [missing_places(scope, self.wanted, self.live, self.after, self.done) for scope in self.scopes]
        places = {place for group in missing for place in group}
        if not self.after.service_managed:
            return self._additions(dict.fromkeys(places, ""), set(), frozenset())
        self._warn_of_auto_deployment()
        if self.live.organization is None:
            return Additions() if self.wanted.leaves_work_for_later else self._by_ou_alone(missing)
        return self._through_organization(missing, self.live.organization)

    def _through_organization(self, missing: list[set[Place]], organization: Organization) -> Additions:
        asked = ou_targets_in(self.scopes)
        available = asked | self.staying
        outermost = {target for target in asked if available.isdisjoint(targets_above(organization, target))}
        chosen = self._ous_for_accounts(organization)
        through: dict[Place, str] = {}
        for scope, places in zip(self.scopes, missing, strict=True):
            through.update(self._ous_to_go_through(scope, places, available | self.done.routes, chosen))
        whole = frozenset(ou for scope in self.scopes if not scope.targets.narrowed for ou in scope.ous)
        new = {target for target in outermost if not (self.wanted.leaves_work_for_later or self._is_target(target))}
        additions = self._additions(through, new, frozenset() if self.wanted.expected_plan else whole)
        return replace(additions, ous_for_accounts=chosen)

    def _ous_for_accounts(self, organization: Organization) -> dict[str, str]:
        if self.after.auto_deploys:
            # A wider OU than the parent would bring more future accounts in.
            return ous_for_accounts(self.scopes, organization, frozenset(), frozenset())
        return ous_for_accounts(self.scopes, organization, self.staying, self.live.unlisted_ous)

    def _ous_to_go_through(
        self, scope: Scope, places: set[Place], available: set[OuTarget], chosen: Mapping[str, str]
    ) -> dict[Place, str]:
        """Return for each place the OU through which AWS is to reach it."""
        option, through, enrolling = scope.targets.option, {}, {}
        for place in sorted(places):
            ancestors = ous_around(self.live.organization, place.account)
            if not ancestors:
                raise StackSetError(
                    f"{option}: account {place.account} is not in the organization, so a service-managed set "
                    "cannot reach it. Correct the id, or use a self-managed set."
                )
            instance = self.live.instances.get(place)
            above = [ou for ou in ancestors if OuTarget(ou, place.region) in available]
            if instance and instance.ou and instance.ou in ancestors:
                through[place] = instance.ou
            elif above:
                through[place] = above[0]
            else:
                through[place] = enrolling[place] = chosen[place.account]
        if enrolling and self.after.auto_deploys:
            self._refuse_enrolling(scope, enrolling)
        return through

    def _refuse_enrolling(self, scope: Scope, enrolling: Mapping[Place, str]) -> None:
        ous, accounts = sorted(set(enrolling.values())), sorted({place.account for place in enrolling})
        consequence = (
            f"{scope.targets.option}: AWS reaches {listing(accounts)} only by making {listing(ous)} a target, "
            "and auto-deployment then gives a stack to every account that joins it."
        )
        if scope.ous:
            self.notes.warnings.append(consequence)
            return
        raise StackSetError(
            f"{consequence} If you want that, say so: deployment_targets: {{organizational_unit_ids: "
            f"[{listing(ous)}], accounts: [{listing(map(repr, accounts))}], account_filter_type: INTERSECTION}}",
            Failure.WOULD_ENROL_OU,
        )

    def _by_ou_alone(self, missing: list[set[Place]]) -> Additions:
        """Without the organization, AWS is left to expand the OUs."""
        batches, reasons, targets = [], {}, set()
        for scope, overrides, places in zip(self.scopes, self.scope_overrides, missing, strict=True):
            call = call_with(Kind.CREATE, applicable(overrides, {}) if overrides else None)
            new = ou_targets_in([scope])
            if scope.targets.account_filter == "INTERSECTION":
                cells = {(Addressee(ou, place.account), place.region) for place in places for ou in scope.ous}
                new = {OuTarget(row.ou, region) for row, region in cells}
            else:
                new = {target for target in new if not self._is_target(target)}
                if new and self.wanted.rules:
                    raise StackSetError(
                        f"override_rules cannot be applied to the new instances in {listing(sorted(new), 3)}, whose "
                        f"accounts are not known. {self.live.organization_problem} Allow the Organizations reads."
                    )
                new_regions = {target.region for target in new}
                cells = self._cells_of_failed(scope, places, new_regions)
                for region in sorted(new_regions):
                    present = {place.account for place in self.live.instances if place.region == region}
                    spared = tuple(sorted(scope.excluded | present))
                    address = Address((), spared, account_filter="DIFFERENCE" if spared else "NONE")
                    own = frozenset((Addressee(target.ou, ""), region) for target in new if target.region == region)
                    batches.append(Batch(replace(call, address=address), own))
            if self.wanted.rules:
                alike = self._by_overrides(cells)
                batches += [Batch(call_with(Kind.CREATE, key), frozenset(some)) for key, some in alike.items()]
            else:
                batches.append(Batch(call, frozenset(cells)))
            reasons.update(
                {Place(row.account, region): self._reason(Place(row.account, region)) for row, region in cells}
            )
            targets |= new - self.staying
        return Additions(reasons, frozenset(targets), _merged(batches))

    def _cells_of_failed(self, scope: Scope, places: set[Place], new_regions: set[str]) -> set[_Cell]:
        """Address each place through the OU that its account's other instances report."""
        reported = {place.account: instance.ou for place, instance in self.live.instances.items()}
        cells = set()
        for place in sorted(places):
            instance = self.live.instances.get(place)
            ou = instance.ou if instance else reported.get(place.account)
            if ou is None or (instance is None and ou not in scope.ous):
                raise StackSetError(
                    f"{scope.targets.option}: the OU of account {place.account} cannot be looked up. "
                    f"{self.live.organization_problem} Allow the Organizations reads, or give deployment_targets "
                    "with the OU, the account and account_filter_type: INTERSECTION."
                )
            if instance or place.region not in new_regions:
                cells.add((Addressee(ou, place.account), place.region))
        return cells

    def _is_target(self, target: OuTarget) -> bool:
        if target in self.staying:
            return True
        if target.ou not in self.live.unlisted_ous or self._goes(target):
            return False
        # AWS has not said in which regions. Without the organization, only instances can tell.
        if self.live.organization is not None or target in self.done.targets:
            return True
        return all(other.ou != target.ou for other in self.staying)

    def _additions(self, through: Mapping[Place, str], new: set[OuTarget], whole: frozenset[str]) -> Additions:
        cells = self._by_overrides((Addressee(ou, place.account), place.region) for place, ou in through.items())
        used = {OuTarget(ou, place.region) for place, ou in through.items() if ou}
        for target in sorted(new - used):
            # An OU with no account to create rides along with a call that goes to its region anyway.
            host = next((key for key, some in cells.items() if any(cell[1] == target.region for cell in some)), None)
            cells.setdefault(host, set()).add((Addressee(target.ou, ""), target.region))
        return Additions(
            {place: self._reason(place) for place in through},
            frozenset((new | used) - self.staying),
            tuple(Batch(call_with(Kind.CREATE, key), frozenset(some), whole) for key, some in cells.items()),
        )

    def _by_overrides(self, cells: Iterable[_Cell]) -> dict[Overrides | None, set[_Cell]]:
        alike: dict[Overrides | None, set[_Cell]] = {}
        for row, region in cells:
            alike.setdefault(as_sent(self._overrides_at(Place(row.account, region))), set()).add((row, region))
        return alike

    def _overrides_at(self, place: Place) -> Overrides | None:
        overrides = self.overrides.get(place)
        if overrides is None:
            return None
        usable = applicable(overrides, self.live.overrides.get(place, {}))
        return usable if usable or place in self.live.instances else None

    def _reason(self, place: Place) -> str:
        reason = "retry of a failed creation" if place in self.live.instances else "no instance yet"
        overrides = [
            f"{name} = {shown_with_rule(name, value, self.hidden)}" for name, value in self._overrides_at(place) or ()
        ]
        return f"{reason}; override {', '.join(overrides)}" if overrides else reason

    def _opt_in_targets(self, scope: Scope) -> list[OuTarget]:
        targets = ou_targets_in([scope]) | (scope.vacant & self.staying)
        return sorted(target for target in targets if is_opt_in(target.region, self.live.home_region))

    def _warn_of_auto_deployment(self) -> None:
        if not self.after.auto_deploys or self.wanted.acknowledge_auto_deployment:
            return
        for scope, overrides in zip(self.scopes, self.scope_overrides, strict=True):
            lost = [what for what, given in (("filter", scope.targets.narrowed), ("overrides", overrides)) if given]
            if scope.ous and lost:
                self.notes.warnings.append(
                    f"{scope.targets.option}: auto-deployment is on, and an account that joins "
                    f"{listing(sorted(scope.ous), 3)} later gets the stack without this task's {' and '.join(lost)}. "
                    f"{_ACKNOWLEDGE}"
                )
            if scope.ous and scope.targets.enabled_regions and (opt_in := self._opt_in_targets(scope)):
                self.notes.warnings.append(
                    f"{scope.targets.option}: auto-deployment is on, and an account that joins gets a stack in every "
                    f"region in which its OU is a target, whether or not it has enabled that: {listing(opt_in, 5)}. "
                    f"Where it has not, the stack fails. The next run adds its other regions. {_ACKNOWLEDGE}"
                )
        open_to_all = [rule.targets.option for rule in self.wanted.rules or () if not rule.targets.accounts]
        if open_to_all and (not self.scopes or any(scope.ous for scope in self.scopes)):
            self.notes.warnings.append(
                f"{listing(open_to_all, 3)}: auto-deployment is on, and an account that joins later gets the stack "
                f"without these overrides, until the task runs again. {_ACKNOWLEDGE}"
            )


def _merged(batches: list[Batch]) -> tuple[Batch, ...]:
    merged: list[Batch] = []
    for batch in batches:
        twin = next((index for index, other in enumerate(merged) if other.call == batch.call), None)
        if twin is None:
            merged.append(batch)
        else:
            merged[twin] = replace(batch, cells=merged[twin].cells | batch.cells)
    return tuple(merged)


def ous_for_accounts(
    scopes: Sequence[Scope], organization: Organization, targets: frozenset[OuTarget], unlisted: frozenset[str]
) -> dict[str, str]:
    """An account gets its parent, or an OU above it that is a target in another region, so that targets do not nest.

    A target that the task itself would add does not count, or a rerun would choose otherwise than the plan did.
    """
    own = ou_targets_in(scopes)
    known = {target.ou for target in (*targets, *own)} | unlisted
    ancestry = {}
    for scope in scopes:
        for account in scope.accounts - organization.members(scope.ous):
            if ancestors := ous_around(organization, account):
                ancestry[account] = ancestors
                own.update(OuTarget(ancestors[-1], region) for region in scope.regions)
    elsewhere = {target.ou for target in targets - own} | (unlisted - {target.ou for target in own})

    def ou_for(ancestors: tuple[str, ...]) -> str:
        above = [ou for ou in ancestors if ou in elsewhere]
        return above[-1] if above and ancestors[-1] not in known else ancestors[-1]

    return {account: ou_for(ancestors) for account, ancestors in ancestry.items()}
