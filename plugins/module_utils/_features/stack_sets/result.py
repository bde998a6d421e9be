"""What `cfn_stack_sets` returns."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from ..._documents.naming import Names
from ..._documents.review import Details, SetReview, details_of
from ..._engine.context import Context
from ..._engine.task import DryRun
from ..._model.errors import StackSetError, counted, listing
from ..._model.secrets import hidden_for
from ..._preview.refusal import findings_of
from ..._results.budget import fitted_diff, fitted_plans, fitted_results
from ..._results.views import View

_FAILURES_IN_MESSAGE = 5
_MAX_WARNINGS = 100


@dataclass
class SetOutcome:
    # What cfn_stack_set would return.
    result: View = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    pending_outputs: list[str] = field(default_factory=list)
    error: StackSetError | None = None
    held_back_by: tuple[str, ...] = ()
    # These sets come first, and have waves left.
    waits_for: tuple[str, ...] = ()

    @property
    def waves_left(self) -> int:
        return int(self.result.get("waves_left", 0))

    @property
    def status(self) -> str:
        if self.error:
            return "failed"
        if self.held_back_by:
            return "skipped"
        if self.result["changed"]:
            return "changed"
        return "waiting" if self.waits_for or self.waves_left else "unchanged"


def fleet_result(outcomes: Mapping[str, SetOutcome], warn: Callable[[str], None]) -> View:
    _warn_of(outcomes, warn)
    plans = fitted_plans({name: item.result["plan"] for name, item in outcomes.items() if "plan" in item.result})
    results = fitted_results({name: outcome_view(outcome) for name, outcome in outcomes.items()})
    cut = [name for name in outcomes if plans.get(name, {}).get("truncated") or results[name].get("truncated")]
    if cut:
        warn(
            f"The lists of {listing(cut)} are cut short, to keep the result within an AWX event. Counts and checksums "
            "are whole. To see every account, run fewer sets at once, or one with cfn_stack_set."
        )
    failed = any(outcome.error for outcome in outcomes.values())
    diff = fitted_diff(
        {
            name: item.result["diff"]
            for name, item in outcomes.items()
            if "diff" in item.result and not (item.held_back_by or item.waits_for)
        }
    )
    return {
        "changed": any(outcome.result["changed"] for outcome in outcomes.values()),
        "stack_sets": results,
        "plans": plans,
        "checksums": {} if failed else {name: plan["checksum"] for name, plan in plans.items()},
        "summary": [_summary(name, outcome) for name, outcome in outcomes.items()],
        "truncated": bool(cut),
        **({"diff": diff} if diff else {}),
    }


def fleet_failure(outcomes: Mapping[str, SetOutcome], started: bool) -> str:
    errors = {name: outcome.error.message for name, outcome in outcomes.items() if outcome.error}
    if len(outcomes) == 1:
        return next(f"{name}: {message}" for name, message in errors.items())
    verdict = "failed" if started else "cannot be deployed, so nothing was written"
    lines = [f"{len(errors)} of {counted(len(outcomes), 'stack set')} {verdict}: {listing(errors, 50)}."]
    lines += [f"{name}: {errors[name]}" for name in list(errors)[:_FAILURES_IN_MESSAGE]]
    skipped = [name for name, outcome in outcomes.items() if outcome.held_back_by]
    if skipped and started:
        lines.append(f"Skipped, because they come after a failed set: {listing(skipped, 50)}.")
    return "\n".join(lines)


def review_of(
    name: str, context: Context, dry_run: DryRun | None, warnings: list[str], with_details: bool = False
) -> SetReview:
    """The losses and problems have lists of their own, and so are left out of the warnings."""
    if dry_run is None:
        return SetReview(name, warnings=warnings)
    plan, live, preview = dry_run.plan, dry_run.live, dry_run.plan.preview
    repeated = set(findings_of(preview, context.protection))
    seen = "part" if preview.unread or preview.reread or not plan.complete else "all"
    return SetReview(
        name,
        plan,
        planned=True,
        changed=bool(plan.stages),
        seen="nothing" if preview.skipped else seen,
        names=Names(live.organization, frozenset((*live.instances, *plan.to_create))),
        details=details_of(plan, live, hidden_for(dry_run.wanted, live), context.secrets)
        if with_details
        else Details(),
        warnings=[text for text in warnings if text not in repeated],
        repair=context.repair_of(dry_run.wanted.stack_set.name, dry_run.wanted.call_as),
    )


def outcome_view(outcome: SetOutcome) -> View:
    view = {key: value for key, value in outcome.result.items() if key not in ("plan", "diff")}
    view.update(status=outcome.status, pending_outputs=outcome.pending_outputs, waves_left=outcome.waves_left)
    if outcome.error:
        view["msg"] = outcome.error.message
    elif outcome.held_back_by:
        view["msg"] = f"Not started, because {listing(outcome.held_back_by)} failed."
    elif outcome.waits_for:
        view["msg"] = f"Not started, because {listing(outcome.waits_for)} has waves left."
    return view


def _summary(name: str, outcome: SetOutcome) -> str:
    left = f"; {counted(outcome.waves_left, 'wave')} left" * bool(outcome.waves_left)
    return f"{name}: {plan_summary(outcome.result['plan']) if outcome.status == 'changed' else outcome.status}{left}"


def plan_summary(plan: View) -> str:
    parts = []
    if plan["stack_set"] == "update":
        parts.append(f"update {', '.join(plan['changes'])}")
    elif plan["stack_set"] != "none":
        parts.append(f"{plan['stack_set']} the set")
    parts += [
        f"{counted(number, 'instance')} {key.replace('_', ' ')}" for key, number in plan["counts"].items() if number
    ]
    if waves := sum(bool(wave["count"]) for wave in plan["waves"]):
        parts.append(f"in {counted(waves, 'wave')}")
    if plan["finishes_rollout"]:
        parts.append("finishes a halted rollout")
    return "; ".join(parts) or "change OU targets"


def _warn_of(outcomes: Mapping[str, SetOutcome], warn: Callable[[str], None]) -> None:
    """Give each warning once, for all the sets that share it."""
    names: dict[str, dict[str, None]] = {}
    for name, outcome in outcomes.items():
        for warning in outcome.warnings:
            names.setdefault(warning, {})[name] = None
    for warning, sets in list(names.items())[:_MAX_WARNINGS]:
        warn(f"{listing(sets)}: {warning}")
    if len(names) > _MAX_WARNINGS:
        warn(f"There are {len(names) - _MAX_WARNINGS} more warnings. Run fewer sets at once to see them.")
