"""The parameters, tags, settings and overrides that a plan changes, with their old and new values."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from ..._model.live import Place, StackSet
from ..._model.operation_ids import Kind
from ..._model.text import MASK, same_text
from ..._results.diff import shown, shown_settings, unseen_changes
from .blocks import Code, Inline
from .content import SetReview

# Two long values are shown from shortly before their first difference.
_LONG, _LEAD = 120, 30


class ValueChange(NamedTuple):
    name: str
    old: Inline
    new: Inline
    # None stands for the set itself.
    places: frozenset[Place] | None = None


class _OverrideChange(NamedTuple):
    name: str
    old: str | None
    new: str | None
    rule: str | None


def value_changes(item: SetReview, whole: bool) -> Iterator[ValueChange]:
    plan = item.plan
    if plan.action in ("create", "update"):
        old, new = _flat(plan.before, item.hidden), _flat(plan.after, item.hidden)
        for name in dict.fromkeys((*new, *old)):
            if not (name in new and same_text(new[name], old.get(name))):
                yield ValueChange(name, *_pair(old.get(name), new.get(name), "not set", whole))
    overrides = sorted(_override_changes(item).items(), key=lambda change: str(change[0]))
    for (name, before, after, rule), places in overrides:
        was, becomes = _pair(before, after, "the set's value", whole)
        if rule:
            becomes = [*becomes, " from ", Code(rule)]
        yield ValueChange(f"override {name}", was, becomes, frozenset(places))


def unseen_notes(item: SetReview) -> list[str]:
    """Return the causes of an update that no value shows."""
    return [f"{note[0].upper()}{note[1:]}." for note in unseen_changes(item.plan, item.hidden)]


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


def _override_changes(item: SetReview) -> dict[_OverrideChange, set[Place]]:
    declared = item.live.summary.parameters if item.live.summary else {}
    changes: dict[_OverrideChange, set[Place]] = {}
    hidden = item.hidden
    for call in item.plan.calls:
        if call.kind not in (Kind.CREATE, Kind.OVERRIDE) or call.parameters is None:
            continue
        for place in call.places:
            stored = item.live.overrides.get(place, {})
            rules = {name: value.rule for name, value in item.plan.overrides.get(place, ())}
            for name in {*stored, *call.parameters}:
                old, new = stored.get(name), call.parameters.get(name)
                if name in call.parameters and (new is None or (old != MASK and same_text(new, old))):
                    continue
                secret = name in hidden or name not in declared
                change = _OverrideChange(name, _visible(old, secret), _visible(new, secret), rules.get(name))
                changes.setdefault(change, set()).add(place)
    return changes


def _visible(text: str | None, secret: bool) -> str | None:
    if text is None:
        return None
    return MASK if secret else text


def _pair(old: str | None, new: str | None, absent: str, whole: bool) -> tuple[Inline, Inline]:
    if old and new and not whole and max(len(old), len(new)) > _LONG:
        start = _first_difference(old, new) - _LEAD
        if start > 0:
            old, new = f"…{old[start:]}", f"…{new[start:]}"
    return [absent if old is None else Code(shown(old))], [absent if new is None else Code(shown(new))]


def _first_difference(old: str, new: str) -> int:
    shorter = min(len(old), len(new))
    return next((index for index in range(shorter) if old[index] != new[index]), shorter)
