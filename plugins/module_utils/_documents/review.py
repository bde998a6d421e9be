"""What a reviewer is told of a plan, whatever the format.

That includes the parameters, tags, settings, overrides and template lines that it changes, which plan.json keeps.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from .._model.hints import Repair
from .._model.live import Live, Place, StackSet
from .._model.operation_ids import Kind
from .._model.plan import Leftovers, Plan
from .._model.preview import Affected
from .._model.secrets import Secrets
from .._model.text import MASK, same_text
from .._results.diff import shown, shown_settings, template_diff, unseen_changes
from .naming import Listed, Names


class ValueChange(NamedTuple):
    name: str
    # None stands for a value that is not set.
    old: str | None
    new: str | None
    # The rule that gives an override.
    rule: str | None = None
    # None stands for the set itself.
    places: frozenset[Place] | None = None


@dataclass(frozen=True)
class Details:
    values: Sequence[ValueChange] = ()
    # These are the causes of an update that no value shows.
    notes: Sequence[str] = ()
    # It is None where the template stays.
    template_diff: Sequence[str] | None = None


class Gating(NamedTuple):
    """This says what stands between a set's waves, and what happens when one of them fails."""

    pause: int = 0
    alarms: Sequence[str] = ()
    goes_back: bool = False
    through_wave: int | None = None


class Provenance(NamedTuple):
    made_at: str
    # It is None where the run did not get as far as AWS.
    caller: str | None
    revision: str | None
    # The regions whose sets were read.
    regions: tuple[str, ...] = ()


@dataclass(frozen=True)
class SetReview:
    name: str
    # It is empty where the set failed before it had a plan, or follows one that did.
    plan: Plan = field(default_factory=Plan)
    planned: bool = False
    changed: bool = False
    # The preview has seen `all` of what happens, a `part` or `nothing`. A module's result does not say.
    seen: str = ""
    names: Names = field(default_factory=lambda: Names(None, frozenset()))
    # Each action has its number of instances here, where a result has cut their lists.
    counts: Mapping[str, int] = field(default_factory=dict)
    details: Details = field(default_factory=Details)
    error: str = ""
    warnings: Sequence[str] = ()
    pending_outputs: Sequence[str] = ()
    leftovers: Leftovers = field(default_factory=Leftovers)
    repair: Repair = field(default_factory=Repair)
    # A module's result does not say what gates its waves.
    gating: Gating | None = None
    # It says why a rollback could not undo the plan.
    no_way_back: str = ""
    # A report has this from a plan file.
    provenance: Provenance | None = None

    @property
    def reasons(self) -> Mapping[str, Mapping[Place, str]]:
        plan = self.plan
        return {"delete": plan.to_delete, "detach": plan.to_detach, "create": plan.to_create, "update": plan.to_update}

    @cached_property
    def work(self) -> Mapping[str, Listed]:
        work = {action: Listed.of(places, self.counts.get(action, 0)) for action, places in self.reasons.items()}
        return {action: places for action, places in work.items() if places.count}

    @cached_property
    def losses(self) -> list[Affected]:
        """These resources would or might be lost. Those that hold data come first."""
        lost = [item for item in self.plan.preview.resources if item.change.loses]
        return sorted(lost, key=lambda item: not item.change.stateful)

    @property
    def loses_data(self) -> bool:
        return any(item.change.stateful for item in self.losses)

    @property
    def destructive(self) -> bool:
        return bool(self.losses or "delete" in self.work) or self.plan.action == "delete"


@dataclass(frozen=True)
class Review:
    sets: Sequence[SetReview] = ()
    # What went wrong before any set was planned.
    error: str = ""
    # The active sets that the task does not name.
    unlisted: Sequence[str] = ()
    warnings: Sequence[str] = ()

    @cached_property
    def changing(self) -> list[SetReview]:
        """The sets that need the reviewer most come first."""
        changing = [item for item in self.sets if item.changed or item.error]
        return sorted(changing, key=lambda item: (not item.error, not item.loses_data, not item.destructive))

    @property
    def idle(self) -> list[SetReview]:
        return [item for item in self.sets if not (item.changed or item.error)]

    @property
    def failed(self) -> bool:
        return bool(self.error) or any(item.error for item in self.sets)

    @property
    def changed(self) -> bool:
        return any(item.changed for item in self.sets)

    @property
    def attention(self) -> dict[str, int]:
        """Count the instances of each kind that need attention, where there are any."""
        return dict(sum((Counter(item.leftovers.attention) for item in self.sets), Counter[str]()))

    @property
    def destructive(self) -> bool:
        return any(item.destructive for item in self.sets)

    def whereabouts(self, account: str) -> tuple[str, str]:
        """Return an account's name and the path of its OU."""
        known = (item.names for item in self.sets if item.names.ou_of(account))
        return next(((names.name_of(account), names.ou_of(account)) for names in known), (account, ""))


def details_of(plan: Plan, live: Live, hidden: frozenset[str], secrets: Secrets) -> Details:
    return Details(
        values=[*_changes_of_set(plan, hidden), *_changes_of_overrides(plan, live, hidden)],
        notes=[f"{note[0].upper()}{note[1:]}." for note in unseen_changes(plan, hidden)],
        template_diff=template_diff(plan, hidden, secrets),
    )


def _changes_of_set(plan: Plan, hidden: Collection[str]) -> Iterator[ValueChange]:
    if plan.action in ("create", "update"):
        old, new = _flat(plan.before, hidden), _flat(plan.after, hidden)
        for name in dict.fromkeys((*new, *old)):
            if not (name in new and same_text(new[name], old.get(name))):
                yield ValueChange(name, old.get(name), new.get(name))


def _flat(stack_set: StackSet | None, hidden: Collection[str]) -> dict[str, str]:
    flat = {}
    for key, value in shown_settings(stack_set, hidden).items():
        if isinstance(value, Mapping):
            flat.update({f"{key}.{name}": _text(value[name]) for name in sorted(value) if value[name] != []})
        else:
            flat[key] = _text(value)
    return flat


def _text(value: object) -> str:
    return value if isinstance(value, str) else shown(value)


def _changes_of_overrides(plan: Plan, live: Live, hidden: Collection[str]) -> list[ValueChange]:
    changes: dict[ValueChange, set[Place]] = {}
    for call in plan.calls:
        if call.kind not in (Kind.CREATE, Kind.OVERRIDE) or call.parameters is None:
            continue
        for place in call.places:
            stored = live.overrides.get(place, {})
            rules = {name: value.rule for name, value in plan.overrides.get(place, ())}
            for name in {*stored, *call.parameters}:
                old, new = stored.get(name), call.parameters.get(name)
                if name in call.parameters and (new is None or (old != MASK and same_text(new, old))):
                    continue
                if name in hidden or name not in live.declared:
                    old, new = (None if text is None else MASK for text in (old, new))
                changes.setdefault(ValueChange(f"override {name}", old, new, rules.get(name)), set()).add(place)
    return [change._replace(places=frozenset(changes[change])) for change in sorted(changes, key=str)]
