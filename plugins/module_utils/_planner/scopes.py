"""Expands targets, as users write them, into accounts and regions."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import filterfalse

from .._model.errors import Failure, StackSetError, listing, near_matches
from .._model.ids import ACCOUNT_ID, OU_ID
from .._model.live import Live, OuTarget, Place
from .._model.organization import Organization
from .._model.regions import EnabledRegions
from .._model.wanted import Targets, Wanted
from .settings import is_service_managed


@dataclass(frozen=True)
class Scope:
    targets: Targets
    regions: tuple[str, ...]
    accounts: frozenset[str]
    ous: frozenset[str] = frozenset()
    # Accounts that the user listed, and those that the user ruled out.
    named: frozenset[str] = frozenset()
    excluded: frozenset[str] = frozenset()
    # Under `regions: enabled`, these places are not enabled, and these OU targets would have no account that is.
    gaps: frozenset[Place] = frozenset()
    vacant: frozenset[OuTarget] = frozenset()
    # These are being enabled or disabled, and so get no stack and lose none.
    changing: frozenset[Place] = frozenset()

    def places(self) -> Iterator[Place]:
        places = (Place(account, region) for account in self.accounts for region in self.regions)
        return filterfalse(self.gaps.__contains__, places) if self.gaps else places


def needs_names(targets: Targets) -> bool:
    """Say whether the targets mean nothing without the organization."""
    by_id = all(map(OU_ID.fullmatch, targets.ous)) and all(
        map(ACCOUNT_ID.fullmatch, targets.accounts + targets.excluded_accounts)
    )
    return not by_id or targets.narrowed_by_organization


def expand_groups(wanted: Wanted, live: Live) -> list[Scope]:
    """Return the scope of each group. Targets that are to be removed need not exist any more."""
    service_managed = is_service_managed(wanted, live.stack_set)
    return [expand(group.targets, live, service_managed, not wanted.groups_absent) for group in wanted.groups]


def places_in(scopes: Iterable[Scope]) -> frozenset[Place]:
    return frozenset(place for scope in scopes for place in scope.places())


def ou_targets_in(scopes: Iterable[Scope]) -> set[OuTarget]:
    named = ((OuTarget(ou, region), scope) for scope in scopes for ou in scope.ous for region in scope.regions)
    return {target for target, scope in named if target not in scope.vacant}


def accounts_to_ask(wanted: Wanted, live: Live) -> set[str]:
    """Return the accounts whose own regions decide what `regions: enabled` stands for."""
    opted_in = live.enabled.administrator.opted_in if live.enabled else frozenset()
    scopes = (scope for scope in expand_groups(wanted, live) if scope.targets.enabled_regions)
    accounts = {account for scope in scopes if opted_in.intersection(scope.regions) for account in scope.accounts}
    if live.organization and is_service_managed(wanted, live.stack_set):
        accounts.discard(live.organization.management_account)
    return accounts - (live.organization.inactive if live.organization else live.closed)


def expand(targets: Targets, live: Live, service_managed: bool, must_exist: bool = True) -> Scope:
    scope = _as_listed(targets, live, service_managed, must_exist)
    return _in_enabled_regions(scope, live, live.enabled) if targets.enabled_regions and live.enabled else scope


def _in_enabled_regions(scope: Scope, live: Live, enabled: EnabledRegions) -> Scope:
    own, excluded = enabled.administrator, set(scope.targets.excluded_regions)
    regions, opt_in = own.enabled - excluded, own.opted_in - excluded
    if not regions:
        raise StackSetError(f"exclude_regions (beside {scope.targets.option}) leaves no region. Keep one.")
    if opt_in and scope.ous and live.organization is None:
        raise _needs_organization(f"regions (beside {scope.targets.option})", live)
    asked = {account: enabled.members[account] for account in scope.accounts & enabled.members.keys()}
    gaps = {Place(account, region) for account, has in asked.items() for region in opt_in - has.opted_in}
    changing = {Place(account, region) for account, has in asked.items() for region in opt_in & has.changing}
    changing.update(Place(account, region) for account in scope.accounts for region in own.changing - excluded)
    vacant = {
        OuTarget(ou, region)
        for ou in scope.ous
        for region in opt_in
        if live.organization
        and all(Place(account, region) in gaps for account in live.organization.members([ou]) & asked.keys())
    }
    return replace(
        scope,
        regions=tuple(sorted(regions)),
        gaps=frozenset(gaps),
        vacant=frozenset(vacant),
        changing=frozenset(changing),
    )


def _as_listed(targets: Targets, live: Live, service_managed: bool, must_exist: bool) -> Scope:
    organization, option = live.organization, targets.option
    if organization is None and (needs_names(targets) or (targets.ous and not service_managed)):
        raise _needs_organization(option, live)
    regions = targets.regions
    if targets.all_regions:
        present = {place.region for place in live.instances} | {item.region for item in live.targets}
        regions = tuple(sorted(present.difference(targets.excluded_regions)))
    if targets.all_accounts:
        return Scope(targets, regions, frozenset(place.account for place in live.instances))

    listed = _account_ids(
        targets.accounts, organization, option if option.endswith("accounts") else f"{option}.accounts"
    )
    excluded = _account_ids(targets.excluded_accounts, organization, f"{option}.exclude_accounts")
    if organization:
        ous = _ou_ids(
            targets.ous, organization, option if option == "id" else f"{option}.organizational_unit_ids", must_exist
        )
        members = _members(ous, targets, organization)
        excluded_ous = _ou_ids(targets.excluded_ous, organization, f"{option}.exclude_organizational_units", True)
        excluded |= organization.members(excluded_ous)
    else:
        ous = frozenset(targets.ous)
        members = _reporting(ous, live)

    if targets.account_filter == "DIFFERENCE":
        excluded, listed = excluded | listed, set()
    if targets.account_filter == "INTERSECTION":
        accounts = listed if must_exist else listed & members
        if organization:
            outside = listed - organization.members(ous) - excluded
            skipped = {organization.management_account} if service_managed else set()
            if must_exist and outside - skipped:
                raise StackSetError(
                    f"{option}.accounts: {listing(sorted(outside - skipped))} is not under {listing(sorted(ous))}, "
                    "so INTERSECTION cannot reach it. Add its OU, or leave the account out.",
                    Failure.OUTSIDE_ITS_OUS,
                )
            # One that has moved away can still be removed through the OU that deployed it.
            accounts = (listed & members) | (outside & (skipped if must_exist else _reporting(ous, live)))
    else:
        accounts = members | listed
    if organization and targets.account_tags:
        accounts = {account for account in accounts if _has_tags(account, targets, organization)}
    return Scope(targets, regions, frozenset(accounts - excluded), ous, frozenset(listed), frozenset(excluded))


def narrow(targets: Targets, live: Live, accounts: frozenset[str], regions: tuple[str, ...]) -> Scope:
    """Keep those of the accounts and regions that fit everything which a rule gives."""
    organization, option = live.organization, targets.option
    if organization is None and (targets.ous or needs_names(targets)):
        raise _needs_organization(option, live)
    named = frozenset(_account_ids(targets.accounts, organization, f"{option}.accounts"))
    ous: frozenset[str] = frozenset()
    if named:
        accounts &= named
    if organization and targets.ous:
        ous = _ou_ids(targets.ous, organization, f"{option}.organizational_unit_ids", True)
        accounts &= organization.members(ous)
    if organization and targets.account_tags:
        accounts = frozenset(account for account in accounts if _has_tags(account, targets, organization))
    return Scope(targets, targets.regions or regions, accounts, ous, named)


def unmatched_tags(scope: Scope, live: Live) -> str | None:
    """A misspelt tag matches nobody, and so looks like the wish to deploy nowhere."""
    tags = live.organization.tags if live.organization else {}
    if not scope.targets.account_tags or scope.accounts or not tags:
        return None
    known = {f"{key}={value}" for account_tags in tags.values() for key, value in account_tags.items()}
    asked = [f"{key}={value}" for key, values in scope.targets.account_tags.items() for value in values]
    unknown = [near_matches(tag, known) for tag in asked if tag not in known]
    return " ".join([f"{scope.targets.option}.account_tags ({listing(asked)}) matches no account.", *unknown[:1]])


def without_instance(scope: Scope, known: Collection[Place]) -> list[str]:
    """A wave that names an account or a region without any instance most likely has a typing error."""
    if not known:
        # A dry run ahead of the set's creation knows no instance to hold the names against.
        return []
    strangers = {
        "account": scope.named - {place.account for place in known},
        "region": set(scope.targets.regions) - {place.region for place in known},
    }
    return [
        f"{scope.targets.option}: the set has no instance in the {what} {listing(sorted(names))}. Correct or remove it."
        for what, names in strangers.items()
        if names
    ]


def _needs_organization(option: str, live: Live) -> StackSetError:
    return StackSetError(
        f"{option} can only be expanded by reading the organization. {live.organization_problem} "
        "Allow the Organizations reads, or give account ids."
    )


def _reporting(ous: frozenset[str], live: Live) -> set[str]:
    return {place.account for place, instance in live.instances.items() if instance.ou in ous}


def _account_ids(references: Iterable[str], organization: Organization | None, option: str) -> set[str]:
    return organization.account_ids(references, option) if organization else set(references)


def _ou_ids(references: Iterable[str], organization: Organization, option: str, must_exist: bool) -> frozenset[str]:
    ous = frozenset(organization.ou_id(reference, option) for reference in references)
    for ou in sorted(ous):
        if must_exist and ou not in organization.ous:
            close = near_matches(ou, organization.ous, "Correct the id, or give the OU's path.")
            raise StackSetError(f"{option}: {ou!r} is not in the organization. {close}")
    return ous


def _members(ous: frozenset[str], targets: Targets, organization: Organization) -> set[str]:
    members = organization.members(ous)
    if targets.include_nested:
        return members
    return {account for account in members if organization.accounts[account].ancestors[-1] in ous}


def _has_tags(account: str, targets: Targets, organization: Organization) -> bool:
    tags = organization.tags.get(account, {})
    return all(tags.get(key) in values for key, values in targets.account_tags.items())
