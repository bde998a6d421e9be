"""Plans a rollout in waves. It only reads: each wave is then a task of its own."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from ..._aws.organizations import OrganizationReader
from ..._engine.context import Context
from ..._engine.converge import Preview, preview
from ..._model.errors import StackSetError, counted
from ..._model.live import Live
from ..._model.wanted import Targets
from ..._options.spec import Options
from ..._planner.instance_state import InstanceState, state_of
from ..._planner.planner import make_plan
from ..._planner.scopes import needs_names
from ..stack_sets.plan import Entry
from .plan import Wave, divide, with_progress
from .request import Rollout
from .result import rollout_result

_EVERYWHERE = Targets("update_targets", all_accounts=True, all_regions=True)


def plan_rollout(rollout: Rollout, connect: Callable[[Options], Context]) -> dict[str, Any]:
    going_back = rollout.rollback_when == "now"
    entry = rollout.back if rollout.back and going_back else rollout.forward
    context = connect(dict(entry.options))
    found = _preview(context, entry)
    if going_back and found.live.stack_set is None:
        raise StackSetError(
            f"rollback_when is now, but there is no stack set {entry.name!r}. Correct the name or region."
        )
    context.report_unmet(found.plan.unmet)
    waves = [] if going_back else _waves(context, rollout, found)
    if rollout.back and not going_back and found.live.stack_set:
        _check_way_back(context, rollout.back, rollout.restored, found)
    return rollout_result(rollout, waves, found.wanted, found.plan, found.live, found.result, context.check_mode)


def _preview(context: Context, entry: Entry) -> Preview:
    wanted = entry.wanted
    # A rollout of tags alone must still reach the instances that its first wave left behind.
    wanted = wanted if wanted.owns_rollout else replace(wanted, wave=_EVERYWHERE)
    # In a real run, the waves' own tasks give the warnings.
    return preview(context if context.check_mode else replace(context, warn=lambda warning: None), wanted)


def _waves(context: Context, rollout: Rollout, found: Preview) -> list[Wave]:
    plan, live = found.plan, found.live
    states = {place: state_of(instance, live) for place, instance in live.instances.items()}
    unreachable = {place for place, state in states.items() if state is InstanceState.UNREACHABLE}
    coming = frozenset(plan.to_create)
    staying = frozenset(live.instances.keys() - {*plan.to_delete, *plan.to_detach} - unreachable - coming)
    waves = divide(rollout.waves, _with_names(context, rollout, live), staying, coming)
    definition_only = replace(found.wanted, groups=(), purge_instances=False, expected_plan=None)
    in_flight = (place for place, state in states.items() if state is InstanceState.IN_FLIGHT)
    behind = frozenset((*make_plan(definition_only, live).to_update, *in_flight)) - coming
    if coming and not any(wave.places for wave in waves[:-1]):
        context.warn(
            f"The waves hold no instance that exists yet, so {counted(len(coming), 'instance')} will be created at "
            "once, in the last wave. To create them in steps, widen stack_instances from run to run."
        )
    return with_progress(waves, behind)


def _with_names(context: Context, rollout: Rollout, live: Live) -> Live:
    targets = [wave.targets for wave in rollout.waves]
    if not any(item.units or needs_names(item) for item in targets):
        return live
    return replace(live, organization=OrganizationReader(context.aws).read(targets))


def _check_way_back(context: Context, back: Entry, restored: frozenset[str], forward: Preview) -> None:
    """A rollback that cannot work must show now, and not after a wave has failed."""
    definition = forward.wanted.definition
    for option, given in (("template", definition and definition.template), ("parameters", back.options["parameters"])):
        changes = any(change.startswith(option) for change in forward.plan.changes)
        if given and changes and not any(name.startswith(option) for name in restored):
            raise StackSetError(f"rollback has no {option}, which the rollout changes. Add the old {option} to it.")
    try:
        found = preview(replace(context, warn=lambda warning: None), back.wanted)
        unmet = make_plan(found.wanted, replace(found.live, stack_set=forward.plan.after)).unmet
    except StackSetError as error:
        raise error.reworded(f"rollback: {error.message}") from None
    if unmet:
        raise StackSetError(f"rollback: {' '.join(map(str, unmet))}")
