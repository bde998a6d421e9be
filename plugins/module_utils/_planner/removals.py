"""Plans which instances and OU targets go. When in doubt, they stay.

The organization is read bit by bit, so the place of some accounts has to be confirmed before a removal.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

from .._model.errors import Failure, StackSetError, counted, listing
from .._model.limits import DEFAULT_REGIONS, REGIONS
from .._model.live import Live, OuTarget, Place
from .._model.operation_ids import Kind
from .._model.organization import ous_above, ous_around
from .._model.plan import Address, Call, Done, Notes, Stage
from .._model.wanted import Targets, Wanted
from .addressing import Addressee, Batch, stages_for
from .scopes import Scope, expand_groups


@dataclass(frozen=True)
class Removals:
    places: frozenset[Place] = frozenset()
    targets: frozenset[OuTarget] = frozenset()
    reason: str = ""


def remove_everything(wanted: Wanted, live: Live) -> Removals:
    if live.instances and not wanted.purge_instances:
        raise StackSetError(
            f"state is absent, but {wanted.stack_set.name} has {counted(len(live.instances), 'instance')} "
            f"({listing(sorted(live.instances), 5)}). Set purge_instances: true to remove them with the set, "
            "and retain_stacks: true to leave their stacks behind."
        )
    guessed = {target for ou in _ous_in_unknown_regions(live) for target in _in_likely_regions(ou, live)}
    return Removals(frozenset(live.instances), live.targets | guessed, "the stack set is removed")


def remove_scope(scope: Scope, live: Live, notes: Notes) -> Removals:
    """With `state: absent`, these targets' instances go, and nothing else."""
    if live.organization_failed_halfway and scope.ous:
        raise StackSetError(f"{scope.targets.option}: nothing was removed. {live.organization_problem} Run it again.")
    targets, organization = scope.targets, live.organization
    in_regions = [instance for place, instance in live.instances.items() if place.region in scope.regions]
    places = {instance.place for instance in in_regions if instance.place.account in scope.accounts} - scope.changing
    if organization and not targets.narrowed:
        # An account that has left the organization is under no OU, and so in no other task's targets.
        places |= {
            instance.place
            for instance in in_regions
            if instance.place.account not in organization.accounts and _within(instance.ou, scope.ous, live)
        }

    candidates = {target for target in live.targets if target.region in scope.regions}
    # A removal can end all that showed where an unlisted OU is a target. The first plan then makes sure of each.
    removes = places or any(_within(target.ou, scope.ous, live) for target in candidates)
    doubtful = live.unlisted_ous if removes and not targets.all_regions else _ous_in_unknown_regions(live)
    for ou in doubtful:
        asked = {OuTarget(ou, region) for region in scope.regions}
        candidates |= _in_likely_regions(ou, live) if targets.all_regions else asked
    candidates = {target for target in candidates if target.region not in targets.excluded_regions}
    if not targets.all_accounts:
        candidates = {target for target in candidates if _within(target.ou, scope.ous, live)}
    held = _held_targets(set(live.instances) - places, live)
    if targets.narrowed:
        # Removing a target takes every instance under it, one that a lagging list does not show yet included.
        staying = candidates
        if organization and targets.account_filter != "INTERSECTION":
            spared = organization.members(scope.ous) - scope.accounts - {organization.management_account}
            regions = {target.region for target in candidates}
            staying = candidates & _held_targets({Place(*pair) for pair in product(spared, regions)}, live)
        # With regions: all, the other candidates are only guesses.
        emptied = {target for target in staying - held if target.region in scope.regions}
        if live.stack_set and live.stack_set.auto_deploys and emptied:
            notes.warnings.append(
                f"{listing(sorted(emptied))} stays a target, so auto-deployment still gives its new accounts "
                "a stack. To end that, remove the OU without a filter."
            )
        candidates = candidates - staying
    elif candidates & held:
        notes.warnings.append(
            f"{listing(sorted(candidates & held))} stays a target: it holds instances of accounts that have moved to "
            "another OU. Remove those by naming their accounts."
        )
    if targets.all_regions:
        _warn_of_unknown_regions(candidates - held, live, notes)
    return Removals(frozenset(places), frozenset(candidates - held), "state: absent")


def remove_uncovered(scopes: Sequence[Scope], live: Live, notes: Notes) -> Removals:
    """With `purge_instances`, whatever no group covers goes."""
    wanted = {place for scope in scopes for place in (*scope.places(), *scope.changing)}

    def regions_wanted_for(ou: str) -> set[str]:
        above = [scope for scope in scopes if _within(ou, scope.ous, live)]
        return {region for scope in above for region in (*scope.regions, *(place.region for place in scope.changing))}

    candidates = {target for target in live.targets if target.region not in regions_wanted_for(target.ou)}
    # A wanted place holds its target even without an instance, since a lagging list may not show that yet.
    held = _held_targets(wanted, live)
    for ou in _ous_in_unknown_regions(live):
        if not regions_wanted_for(ou) and all(target.ou != ou for target in held):
            candidates |= _in_likely_regions(ou, live)
    if candidates & held:
        notes.warnings.append(
            f"purge_instances: {listing(sorted(candidates & held))} is in no group, but stays a target, "
            "because removing it would delete a wanted instance."
        )
    unwanted = {target for target in candidates - held if not regions_wanted_for(target.ou)}
    _warn_of_unknown_regions(unwanted, live, notes)
    return Removals(frozenset(live.instances.keys() - wanted), frozenset(candidates - held), "in no group")


def still_to_remove(removals: Removals, live: Live, done: Done) -> Removals:
    """Leave out what has failed, and guessed targets that were tried: nothing can show that those are gone."""
    stuck = removals.places & done.given_up
    gone = (done.targets | done.targets_gone | live.removed_targets) - live.targets
    targets = removals.targets - _held_targets(set(stuck), live) - gone
    return Removals(removals.places - stuck, targets, removals.reason)


def unreachable_to_detach(removals: Removals, wanted: Wanted, live: Live) -> frozenset[Place]:
    return frozenset(filter(live.is_unreachable, removals.places) if wanted.detach_unreachable else ())


def with_reasons(removals: Removals, wanted: Wanted, live: Live) -> tuple[dict[Place, str], dict[Place, str]]:
    """Return the instances to delete and those to detach, each with its reason."""
    removed = dict.fromkeys(removals.places, removals.reason)
    deleted, detached = ({}, removed) if wanted.retain_stacks else (removed, {})
    for place in unreachable_to_detach(removals, wanted, live):
        deleted.pop(place, None)
        cause = "it is INOPERABLE" if live.instances[place].inoperable else "the account is suspended"
        detached[place] = f"{removals.reason}, and {cause}"
    return deleted, detached


def check_max_deletions(limit: int, removals: Removals, wanted: Wanted, live: Live, done: Done) -> None:
    exempt = unreachable_to_detach(removals, wanted, live).union(done.detached if wanted.detach_unreachable else ())
    certain = (removals.places | done.removed) - exempt
    at_risk = set(certain)
    if live.organization is None:
        # Without the tree, any instance in an OU target's region may lie under it.
        regions = {target.region for target in removals.targets}
        at_risk.update(place for place in live.instances.keys() - exempt if place.region in regions)
    if 0 <= limit < len(at_risk):
        raise StackSetError(
            f"max_deletions is {limit}, and the plan removes {'' if at_risk == certain else 'up to '}"
            f"{counted(len(at_risk), 'instance')}: {listing(sorted(at_risk))}. "
            "Correct the targets, or raise max_deletions."
        )
    # A target that goes with instances which are only detached is asked for by detach_unreachable.
    if limit == 0 and (targets := removals.targets & live.targets) and not wanted.set_absent and not exempt:
        raise StackSetError(
            f"max_deletions is 0, and the plan removes the OU target {listing(sorted(targets))}, whose new accounts "
            "would then get no stack. Correct the targets, or raise max_deletions."
        )


def removal_stages(removals: Removals, wanted: Wanted, live: Live, done: Done) -> list[Stage]:
    """Remove instances by account first, and then whole OU targets, the innermost first."""
    unreachable = set(filter(live.is_unreachable, removals.places))
    stuck = sorted(place for place in unreachable if live.instances[place].stack_id)
    if stuck and not (wanted.retain_stacks or wanted.detach_unreachable):
        raise StackSetError(
            f"AWS cannot delete the stack of {listing(stuck)}: the instance is INOPERABLE or the account suspended. "
            "Set detach_unreachable: true, which drops such an instance and leaves its stack; "
            "retain_stacks: true does that for all the instances that go.",
            Failure.UNDELETABLE,
        )
    # An approved task names every account, and removes the emptied targets in a way that can delete no stack.
    by_name = bool(wanted.expected_plan) and live.organization is not None
    by_account: dict[tuple[bool, bool], set[tuple[Addressee, str]]] = {}
    with_target = {(Addressee(target.ou, ""), target.region) for target in removals.targets}
    for place in removals.places:
        ou = live.instances[place].ou or ""
        ancestors = ous_around(live.organization, place.account)
        # An unreachable instance that gets here is to be detached, or has no stack to leave behind.
        retain = wanted.retain_stacks or place in unreachable
        going = [
            other
            for other in (*ous_above(live.organization, ou), ou)
            if OuTarget(other, place.region) in removals.targets
        ]
        if going and ou in ancestors and retain == wanted.retain_stacks and not by_name:
            with_target.add((Addressee(going[-1], place.account), place.region))
            continue
        # Whether AWS finds a moved account under its old OU or its new one is unknown, so they are tried in turn.
        moved = bool(ou and ancestors) and ou not in ancestors
        if moved and place in done.removed:
            targeted = [other for other in ancestors if any(target.ou == other for target in live.targets)]
            ou, moved = (targeted or ancestors)[-1], False
        by_account.setdefault((retain, moved), set()).add((Addressee(ou, place.account), place.region))

    batches = [
        Batch(Call(Kind.DELETE, retain_stacks=retain, tentative=moved), frozenset(cells))
        for (retain, moved), cells in by_account.items()
    ]
    stages = stages_for(batches, wanted.region_order, live.organization)
    whole = Call(Kind.DELETE, Address((), account_filter="NONE"), retain_stacks=wanted.retain_stacks or by_name)
    # A target stays for as long as it holds an instance that the calls above may miss.
    whole = replace(whole, tentative=any(batch.call.tentative for batch in batches))
    ous = {target.ou for target in removals.targets}
    depths = {ou: len(ous.intersection(ous_above(live.organization, ou))) for ou in ous}
    for depth in sorted(set(depths.values()), reverse=True):
        layer = frozenset(cell for cell in with_target if depths[cell[0].ou] == depth)
        stages += stages_for([Batch(whole, layer)], wanted.region_order, live.organization)
    return stages


def _within(ou: str | None, ous: frozenset[str], live: Live) -> bool:
    return ou is not None and not ous.isdisjoint((ou, *ous_above(live.organization, ou)))


def _held_targets(staying: set[Place], live: Live) -> set[OuTarget]:
    """Return the targets whose removal could take one of these places along."""
    held: set[OuTarget] = set()
    for place in staying:
        ous = set(ous_around(live.organization, place.account))
        instance = live.instances.get(place)
        if instance and instance.ou:
            ous.update((instance.ou, *ous_above(live.organization, instance.ou)))
        held.update(OuTarget(ou, place.region) for ou in ous)
    return held


def _ous_in_unknown_regions(live: Live) -> frozenset[str]:
    return live.unlisted_ous - {target.ou for target in live.targets}


def _warn_of_unknown_regions(going: set[OuTarget], live: Live, notes: Notes) -> None:
    """Only the read after the removal can show that such an OU is a target in more regions."""
    ous = live.unlisted_ous & {target.ou for target in going & live.targets}
    if ous:
        notes.warnings.append(
            f"AWS does not list the regions in which {listing(sorted(ous))} is a target. If there are more than the "
            "plan shows, the task ends the target there too. It has no stacks there."
        )


def _in_likely_regions(ou: str, live: Live) -> set[OuTarget]:
    """Where AWS does not say in which regions an OU without instances is a target, it is removed from all."""
    regions = {live.home_region, *(live.stack_set.regions if live.stack_set else ())}
    if live.home_region in REGIONS:
        regions |= DEFAULT_REGIONS
    return {OuTarget(ou, region) for region in regions}


def doubtful_accounts(wanted: Wanted, live: Live, walked: bool) -> set[str]:
    """Return the accounts that a wrong place would cost their stacks. A task that removes nothing has none.

    A walk of the tree misses an account that moves meanwhile, or sees it where it no longer is.
    """
    by_places = any(_depend_on_places(group.targets) for group in wanted.groups)
    if not (_may_remove(wanted) and by_places and live.instances and live.organization):
        return set()
    scopes, removals = _removals(wanted, live)
    if not (removals.places or removals.targets):
        return set()
    # Even one that is to stay counts, because an OU's removal takes along what is not known to be under it.
    unseen = {place.account for place in live.instances} - live.organization.accounts.keys()
    if wanted.groups_absent or not walked:
        return unseen
    regions = {region for scope in scopes if _depend_on_places(scope.targets) for region in scope.regions}
    return unseen | {place.account for place in removals.places if place.region in regions}


def removes_by_targets(wanted: Wanted, live: Live) -> bool:
    """Say whether the task's targets, as this organization expands them, remove an instance or an OU target."""
    if not _may_remove(wanted):
        return False
    _scopes, removals = _removals(wanted, live)
    return bool(removals.places or removals.targets)


def _may_remove(wanted: Wanted) -> bool:
    return wanted.may_remove and not wanted.set_absent


def _removals(wanted: Wanted, live: Live) -> tuple[list[Scope], Removals]:
    scopes = expand_groups(wanted, live)
    if wanted.groups_absent:
        return scopes, remove_scope(scopes[0], live, Notes())
    return scopes, remove_uncovered(scopes, live, Notes())


def _depend_on_places(targets: Targets) -> bool:
    """Tags count too, because those of an account that was missed are not read."""
    return bool(targets.ous) or targets.narrowed_by_organization
