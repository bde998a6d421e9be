"""What `cfn_stack_set_waves` returns: each wave, and what the rollout role is to do in it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from ..._model.errors import counted, listing
from ..._model.live import Live, Place
from ..._model.plan import Plan
from ..._model.wanted import Wanted
from ..._results.budget import fitted_diff, fitted_plans
from ..._results.views import View
from ..stack_sets.result import plan_summary
from .plan import Wave
from .request import DEFINITION_ONLY, EVERY_STEP, Rollout


def rollout_result(
    rollout: Rollout, waves: Sequence[Wave], wanted: Wanted, plan: Plan, live: Live, dry_run: View, check_mode: bool
) -> View:
    name, going_back = wanted.stack_set.name, rollout.rollback_when == "now"
    steps = _Steps(rollout, waves, wanted, plan, live, check_mode)
    views = [steps.view(index) for index in range(len(waves))]
    updates = any(wave.behind for wave in waves)
    what = plan_summary(dry_run["plan"]) if plan.stages else "unchanged"
    diff = fitted_diff({name: dry_run["diff"]}) if check_mode and "diff" in dry_run else None
    return {
        "changed": False,
        "would_change": check_mode and bool(plan.stages),
        "waves": views,
        "summary": [f"{name}{', going back' if going_back else ''}: {what}", *map(_line, views)],
        "plans": fitted_plans({name: dry_run["plan"]}),
        "checksums": {name: plan.checksum},
        "check_tasks": rollout.check_tasks,
        "rollback": {
            "now": going_back and not check_mode,
            # A check that fails long after a finished rollout is no reason to undo it.
            "on_failure": bool(rollout.back) and rollout.rollback_when == "failure" and updates,
            "override": DEFINITION_ONLY,
        },
        **({"diff": diff} if diff else {}),
    }


@dataclass(frozen=True)
class _Steps:
    rollout: Rollout
    waves: Sequence[Wave]
    wanted: Wanted
    plan: Plan
    live: Live
    check_mode: bool

    def view(self, index: int) -> View:
        wave, runs = self.waves[index], self._runs(index)
        real = not self.check_mode
        return {
            "number": index + 1,
            "last": index == len(self.waves) - 1,
            **_targets(wave.places),
            "instances": len(wave.places),
            "to_update": len(wave.behind),
            "run": real and runs,
            "pause": self.rollout.pause if real and wave.pauses else 0,
            "check": real and bool(self.rollout.check_tasks) and bool(wave.places or runs),
            "override": self._override(index),
        }

    def _runs(self, index: int) -> bool:
        wave = self.waves[index]
        # What an operation under way will leave behind is not known yet.
        if index == len(self.waves) - 1:
            return bool(self.plan.stages or self.live.unfinished)
        return bool(wave.behind or (wave.places and self.live.unfinished))

    def _override(self, index: int) -> View:
        override = dict(EVERY_STEP)
        if any(map(self._runs, range(index))):
            # An earlier wave has stored the definition. Forcing it again would mark that wave outdated.
            override["force_update"] = False
            template = self.wanted.definition.template if self.wanted.definition else None
            if template and template.text is None:
                override["template_url"] = None
        if index < len(self.waves) - 1:
            return {**override, **DEFINITION_ONLY, "update_targets": _targets(self.waves[index].places)}
        staying = {place.region for wave in self.waves for place in wave.places if place in self.live.instances}
        if staying and (self.wanted.wave or "template_url" in override):
            # A task without a template or parameters leaves outdated instances alone, unless it names them.
            override["update_targets"] = {"regions": sorted(staying)}
        return override


def _targets(places: frozenset[Place]) -> View:
    return {
        "accounts": sorted({place.account for place in places}),
        "regions": sorted({place.region for place in places}),
    }


def _line(wave: View) -> str:
    title = f"wave {wave['number']}{' (the rest)' if wave['last'] else ''}"
    if not wave["instances"]:
        return f"{title}: no instance"
    return (
        f"{title}: {wave['to_update']:,} of {counted(wave['instances'], 'instance')} to update; "
        f"{listing(wave['accounts'])} in {listing(wave['regions'], 40)}"
    )
