"""plan.json: what `plan` saves, and `apply` is held to. docs/formats.md says what version 2 adds."""

from __future__ import annotations

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from ..._approval.checksum import read_checksum
from ..._documents.review import Provenance, Review, SetReview
from ..._model.controller import BROKEN_OFF
from ..._model.errors import Failure, StackSetError, listing
from ..._model.live import by_label, by_region
from ..._model.stored import DefinitionBackup, has_version, read_backup
from ..._results.views import View
from ..files.writing import parsed_json

VERSION = 2
HALTED = "halted-plan.json"
MAX_BYTES = 256 * 2**20
NEW_PLAN = "Run stacksets.aws.plan again, and have the new plan reviewed."


class Home(NamedTuple):
    """A set's home is the caller's account, and the region in which the set lives."""

    account: str
    region: str


@dataclass(frozen=True)
class PlanFile:
    plans: Mapping[str, View]
    homes: Mapping[str, Home]
    # Only version 2 holds the old definitions.
    version: int = VERSION

    def check_sets(self, names: set[str]) -> None:
        sides = {"plan": self.plans.keys() - names, "variables file": names - self.plans.keys()}
        differences = [f"only the {side} has {listing(sorted(own))}" for side, own in sides.items() if own]
        if differences:
            raise StackSetError(
                f"plan_file is for another list of stack sets: {', and '.join(differences)}. {NEW_PLAN}",
                Failure.APPROVAL_VOID,
            )

    def check_homes(self, homes: Mapping[str, Home]) -> None:
        for name, home in homes.items():
            if home != self.homes[name]:
                planned = self.homes[name]
                raise StackSetError(
                    f"plan_file is for another account or region: {name} was planned in account {planned.account} "
                    f"and {planned.region}, and this run is in account {home.account} and {home.region}. "
                    "Use the credentials and the region of the plan, or make a plan with these.",
                    Failure.APPROVAL_VOID,
                )


def plan_data(
    review: Review,
    plans: Mapping[str, View],
    homes: Mapping[str, Home],
    ways_back: Mapping[str, DefinitionBackup | None],
    provenance: Provenance,
) -> View:
    planned = [item for item in review.sets if item.planned]
    errors = [f"{item.name}: {item.error}" for item in review.sets if item.error]
    return {
        "version": VERSION,
        **provenance._asdict(),
        "changed": review.changed,
        "destructive": review.destructive,
        "errors": [review.error] if review.error else errors,
        # A plan that has failed approves nothing.
        "checksums": {} if review.failed else {item.name: item.plan.checksum for item in planned},
        "homes": {name: home._asdict() for name, home in homes.items()},
        "unlisted": list(review.unlisted),
        "plans": {item.name: {**plans[item.name], **_saved_parts(item, ways_back.get(item.name))} for item in planned},
    }


def _saved_parts(item: SetReview, way_back: DefinitionBackup | None) -> View:
    values = [
        {"name": name, "old": old, "new": new, "rule": rule, "instances": places and by_region(places)}
        for name, old, new, rule, places in item.details.values
    ]
    reasons = by_label({place: reason for places in item.reasons.values() for place, reason in places.items()})
    details = {**vars(item.details), "values": values, "reasons": reasons, "seen": item.seen, "warnings": item.warnings}
    return {
        "uncovered": by_region(item.leftovers.uncovered),
        "attention": item.leftovers.attention,
        "rollback": {"backup": way_back and way_back.as_data(), "problem": item.no_way_back or None},
        "old_overrides": by_label(item.plan.old_overrides),
        "details": {**details, **({"gating": item.gating._asdict()} if item.gating else {})},
    }


def set_aside_if_halted(folder: Path) -> None:
    """A plan that is applied in part is all that can take its change back, so a new plan must not write over it."""
    with suppress(OSError):
        result = parsed_json((folder / "result.json").read_bytes())
        if not isinstance(result, dict):
            return
        halted = folder / HALTED
        if not (result.get("waves_left") or result.get("failed")):
            halted.unlink()
        elif result.get("changed") or result.get("msg") == BROKEN_OFF or not halted.exists():
            (folder / "plan.json").replace(halted)


def earlier_ways_back(folder: Path) -> dict[str, DefinitionBackup]:
    """The plans before this one may hold the only copy of what a halted rollout started from."""
    found = {}
    for path in (folder / HALTED, folder / "plan.json"):
        with suppress(StackSetError, AttributeError):
            for name, plan in read_plan_file(path).plans.items():
                if data := (plan.get("rollback") or {}).get("backup"):
                    found[name] = read_backup(data, str(path))
    return found


def read_plan_file(path: Path) -> PlanFile:
    at_fault = f"plan_file {str(path)!r}"
    try:
        if path.stat().st_size > MAX_BYTES:
            raise StackSetError(f"{at_fault} has over {MAX_BYTES // 2**20} MB, and so is no plan. {NEW_PLAN}")
        data = json.loads(path.read_bytes())
    except OSError as error:
        raise StackSetError(
            f"{at_fault} cannot be read: {error.strerror}. Give the plan.json that stacksets.aws.plan wrote."
        ) from None
    except (ValueError, RecursionError):
        raise StackSetError(f"{at_fault} is not JSON, or is damaged. Give the plan.json as it was written.") from None
    is_known = has_version(data, VERSION, at_fault) or has_version(data, 1, at_fault)
    if is_known and data.get("errors"):
        raise StackSetError(f"{at_fault} holds a plan that failed, and so approves nothing. Mend the cause. {NEW_PLAN}")
    plan = _parsed(data) if is_known else None
    if plan is None:
        raise StackSetError(f"{at_fault} is not a plan, or is damaged. Give the plan.json as it was written.")
    return plan


def _parsed(data: dict[str, Any]) -> PlanFile | None:
    try:
        checksums = {name: str(read_checksum(text)) for name, text in data["checksums"].items()}
        # What people have read is in `plans`, so it has to agree with what is applied.
        if not checksums or checksums != {name: plan["checksum"] for name, plan in data["plans"].items()}:
            return None
        return PlanFile(data["plans"], {name: Home(**data["homes"][name]) for name in checksums}, data["version"])
    except (StackSetError, AttributeError, KeyError, TypeError):
        return None
