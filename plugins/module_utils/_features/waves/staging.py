"""Turns the dry run of a whole change into waves, a checksum that covers them, and a saved plan for the executor."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

from ..._approval.checksum import NO_SET, InstanceAction, read_checksum
from ..._approval.context import refuse
from ..._approval.digests import approvable_work
from ..._approval.saved_plan import SavedPlan
from ..._aws.organizations import OrganizationReader
from ..._engine.context import Context
from ..._engine.task import DryRun
from ..._model.errors import StackSetError
from ..._model.live import Live, Place
from ..._model.text import digest
from ..._model.wanted import WaveScope
from ..._planner.instance_state import InstanceState, places_in_state
from ..._planner.planner import make_plan
from ..._planner.scopes import expand, needs_names
from ..._results.result import with_plan
from .division import Wave, check_matches, divide
from .request import Rollout


def behind_in(found: DryRun) -> frozenset[Place]:
    """Return the instances that stay, and do not run the wanted definition yet."""
    plan, live = found.plan, found.live
    definition_only = replace(found.wanted, groups=(), rules=None, purge_instances=False)
    in_flight = places_in_state(live, InstanceState.IN_FLIGHT)
    behind = frozenset((*make_plan(definition_only, live).to_update, *in_flight))
    return behind - {*plan.to_create, *plan.to_delete, *plan.to_detach}


def with_names(context: Context, rollout: Rollout, live: Live) -> Live:
    targets = [wave.targets for wave in rollout.waves]
    if not any(item.ous or needs_names(item) for item in targets):
        return live
    return replace(live, organization=OrganizationReader(context.aws, context.shared).read(targets))


def waves_of(
    rollout: Rollout, found: DryRun, named: Live, behind: frozenset[Place], numbers: Mapping[Place, int]
) -> list[Wave]:
    """Return the waves, each with the work that is left in it."""
    plan, live, everything = found.plan, found.live, rollout.covers_instances
    coming, updated = frozenset(plan.to_create), behind.union(plan.to_update)
    staying = frozenset(live.instances.keys() - {*plan.to_delete, *plan.to_detach} - coming)
    staying -= places_in_state(live, InstanceState.UNREACHABLE)
    # The rollout's own removals may have emptied a wave since it was approved, or before it was killed.
    only_removes = not (coming or updated) and (plan.stages or live.unfinished_writes)
    if not (only_removes or found.wanted.expected_plan):
        check_matches(rollout.waves, named, coming)
    divided = divide(rollout.waves, named, staying | coming if everything else staying, coming, numbers)
    in_waves = updated if everything else behind
    waves = [replace(wave, to_update=wave.places & in_waves, to_create=wave.places & coming) for wave in divided]
    if everything:
        _check_first_wave(found, waves, behind)
    return [*waves[:-1], replace(waves[-1], to_update=waves[-1].to_update | (updated - in_waves))]


def _check_first_wave(found: DryRun, waves: list[Wave], behind: frozenset[Place]) -> None:
    if not found.plan.complete:
        raise StackSetError(
            f"New instances go through the waves, and they are not known. {found.live.organization_problem} "
            "Allow the Organizations reads."
        )
    index, first = next(((index, wave) for index, wave in enumerate(waves) if wave.has_work), (0, waves[0]))
    existing = behind.union(found.plan.to_delete, found.plan.to_detach)
    if (
        existing
        and first.has_work
        and any(call.baseline for call in found.plan.calls)
        and first.places.isdisjoint(behind)
    ):
        raise StackSetError(
            f"waves[{index}] holds only new instances, and AWS stores a new definition only by rolling it out to one "
            "that exists and stays. Add an account with such an instance to that wave, or change the targets first."
        )


def with_waves(rollout: Rollout, found: DryRun, named: Live, waves: Sequence[Wave], rollback: str) -> DryRun:
    """Add the waves, their gates and the rollback to a new checksum, or hold them against the approved one."""
    written = []
    for wave in rollout.waves:
        scope = expand(wave.targets, named, service_managed=True)
        accounts = "all" if wave.targets.all_accounts else sorted(scope.accounts)
        written.append([accounts, sorted(wave.targets.regions), wave.percent])
    gates = [rollout.pause, sorted(map(str, rollout.alarms))] if rollout.pause or rollout.alarms else []

    def scheme(asked: str) -> str:
        return digest([written, rollout.covers_instances, rollout.back and rollout.back.when, asked, *gates], 10)

    checksum = read_checksum(found.plan.checksum)
    # A dry run ahead of the set's creation had nothing to plan a rollback on.
    expected = scheme("" if checksum.identity == NO_SET else rollback)
    if not found.wanted.expected_plan:
        checksum = replace(checksum, waves=expected)
    elif found.plan.stages and checksum.waves != expected:
        refuse(
            checksum,
            "was approved for something else: the waves, the accounts in them, their gates or the rollback differ "
            "from those of the dry run.",
        )
    plan = replace(found.plan, checksum=str(checksum), waves=tuple(wave.to_update | wave.to_create for wave in waves))
    return replace(found, plan=plan, result=with_plan(found.result, plan, named))


def saved_plan_of(found: DryRun, waves: Sequence[WaveScope] = ()) -> SavedPlan:
    """Every wave is held to the plan that is made here, whether or not someone has approved it."""
    plan = found.plan
    lists = {
        "to_create": frozenset(approvable_work(plan, found.wanted, found.live)[InstanceAction.CREATE]),
        "to_update": frozenset(plan.to_update),
        "to_delete": frozenset(plan.to_delete),
        "to_detach": frozenset(plan.to_detach),
    }
    return SavedPlan(plan.checksum, lists, plan.old_overrides, waves)
