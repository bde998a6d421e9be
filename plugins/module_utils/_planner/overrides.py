"""The overrides that each instance should have, and how they differ from those it has.

`override_rules` are laid over the overrides of a task's groups.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from .._model.errors import Failure, StackSetError
from .._model.live import Live, Place, places_of
from .._model.operation_ids import Kind
from .._model.parameters import Overrides, Value, no_echo_texts, render_all, undeclared
from .._model.plan import Call, Notes, Unmet
from .._model.secrets import hidden_for
from .._model.text import MASK
from .._model.wanted import Group, Wanted
from .scopes import Scope, expand, narrow, places_in, unmatched_tags
from .settings import is_service_managed


def group_overrides(wanted: Wanted, live: Live, notes: Notes) -> list[Overrides | None]:
    return [
        None if group.overrides is None or wanted.groups_absent else rendered(group, wanted, live, notes)
        for group in wanted.groups
    ]


def rendered(group: Group, wanted: Wanted, live: Live, notes: Notes) -> Overrides:
    """Check the overrides of a group or a rule against the template, and turn them into text."""
    declared = live.declared
    values = render_all(group.overrides or {}, declared, hidden_for(wanted, live), group.overrides_option)
    unknown = undeclared(values, declared, group.overrides_option) if live.summary else []
    if unknown and wanted.definition and wanted.definition.template:
        raise StackSetError(" ".join(unknown))
    for problem in unknown:
        notes.lacks(Unmet.PARAMETER, problem)
    return tuple(sorted(values.items()))


def overrides_by_place(scopes: Sequence[Scope], of_groups: Sequence[Overrides | None]) -> dict[Place, Overrides]:
    chosen: dict[Place, Overrides] = {}
    owners: dict[Place, str] = {}
    for scope, overrides in zip(scopes, of_groups, strict=True):
        if overrides is None:
            continue
        for place in sorted(scope.places()):
            other = chosen.setdefault(place, overrides)
            owner = owners.setdefault(place, scope.targets.option)
            if other is not overrides and _texts(other) != _texts(overrides):
                raise StackSetError(
                    f"{owner} and {scope.targets.option} both hold {place}, with different parameter_overrides. "
                    "Leave the account out of one group, for example with exclude_accounts.",
                    Failure.AMBIGUOUS_OVERRIDES,
                )
    return chosen


def applicable(overrides: Overrides, stored: Mapping[str, str]) -> Overrides:
    """Leave out the overrides that would keep a value which the instance does not have."""
    return tuple((name, value) for name, value in overrides if value.text is not None or name in stored)


def as_sent(overrides: Overrides | None) -> Overrides | None:
    """Drop how the values were written, so that `true` and `"true"` share a call."""
    return overrides and tuple((name, Value(value.text, no_echo=value.no_echo)) for name, value in overrides)


def differences(overrides: Overrides, stored: Mapping[str, str], hidden: frozenset[str]) -> list[str]:
    values = dict(overrides)
    changed = [name for name, value in overrides if name not in stored or not value.matches(stored[name])]
    lines = []
    for name in sorted({*changed, *stored.keys() - values.keys()}):
        new = shown_with_rule(name, values.get(name, Value()), hidden)
        lines.append(f"{name}: {shown(name, stored.get(name), hidden)} -> {new}")
    return lines


def shown_with_rule(name: str, value: Value, hidden: frozenset[str]) -> str:
    text = shown(name, value.text, hidden)
    return f"{text} from {value.rule}" if value.rule else text


def shown(name: str, text: str | None, hidden: frozenset[str]) -> str:
    if text is None:
        return "(none)"
    return MASK if name in hidden else repr(text)


def call_with(kind: Kind, overrides: Overrides | None) -> Call:
    if overrides is None:
        return Call(kind)
    return Call(kind, parameters=_texts(overrides), no_echo_values=no_echo_texts(dict(overrides)))


def _texts(overrides: Overrides) -> dict[str, str | None]:
    return {name: value.text for name, value in overrides}


@dataclass(frozen=True)
class Rule:
    scope: Scope
    values: Overrides


@dataclass(frozen=True)
class Rules:
    # The overrides in these places are exactly the result, also where no rule matches.
    reach: frozenset[Place] = frozenset()
    in_order: tuple[Rule, ...] = ()

    def over(self, below: Mapping[Place, Overrides]) -> dict[Place, Overrides]:
        """Return each place's overrides. A later rule wins, key by key."""
        matching: dict[Place, list[int]] = {}
        for index, rule in enumerate(self.in_order):
            for place in self.places_of(rule):
                matching.setdefault(place, []).append(index)
        result = {**dict.fromkeys(self.reach, ()), **below}
        known: dict[tuple[Overrides, tuple[int, ...]], Overrides] = {}
        for place, indexes in matching.items():
            layers = (result[place], tuple(indexes))
            if layers not in known:
                values = dict(result[place])
                for index in indexes:
                    values.update(self.in_order[index].values)
                known[layers] = tuple(sorted(values.items()))
            result[place] = known[layers]
        return result

    def places_of(self, rule: Rule) -> Iterator[Place]:
        return (place for place in rule.scope.places() if place in self.reach)


def _reach(wanted: Wanted, live: Live, scopes: Sequence[Scope]) -> frozenset[Place]:
    """Rules apply to the task's targets, or to the whole set where it has none."""
    if wanted.rules is None:
        return frozenset()
    if not scopes:
        return frozenset(live.instances)
    return places_in(scopes)


def expand_rules(wanted: Wanted, live: Live, scopes: Sequence[Scope], notes: Notes) -> Rules:
    reach = _reach(wanted, live, scopes)
    accounts = frozenset(place.account for place in reach)
    regions = tuple(sorted({place.region for place in reach}))
    in_order = []
    for given in wanted.rules or ():
        values = rendered(given, wanted, live, notes)
        marked = tuple((name, replace(value, rule=given.targets.option)) for name, value in values)
        in_order.append(Rule(narrow(given.targets, live, accounts, regions), marked))
    rules = Rules(reach, tuple(in_order))
    notes.warnings += _idle_rules(rules, live, "the task's targets" if scopes else "the set's instances")
    return rules


def restored_overrides(wanted: Wanted, live: Live) -> dict[Place, Overrides]:
    """Return the overrides that a rollback brings back. A masked value, or one that has stayed the same, is kept."""
    restored = {}
    for change in wanted.wave.backup.overrides if wanted.wave and wanted.wave.backup else ():
        old = {name: text for name, text in change.old.items() if name in live.declared}
        values = tuple(
            (name, Value(None if text in (MASK, change.new.get(name)) else text)) for name, text in sorted(old.items())
        )
        restored.update(dict.fromkeys(places_of(change.instances), values))
    return restored


def managed_places(wanted: Wanted, live: Live) -> frozenset[Place]:
    """Return the places whose overrides the task manages."""
    if live.stack_set is None or wanted.groups_absent:
        return frozenset()
    if restored := restored_overrides(wanted, live):
        return frozenset(restored)
    groups = [group for group in wanted.groups if group.overrides is not None or wanted.rules is not None]
    scopes = [expand(group.targets, live, is_service_managed(wanted, live.stack_set)) for group in groups]
    return _reach(wanted, live, scopes) or places_in(scopes)


def wanted_overrides(wanted: Wanted, live: Live) -> dict[Place, Overrides]:
    """Return the overrides of every place where the task manages them."""
    scopes = [expand(group.targets, live, is_service_managed(wanted, live.stack_set)) for group in wanted.groups]
    below = overrides_by_place(scopes, group_overrides(wanted, live, Notes()))
    return restored_overrides(wanted, live) or expand_rules(wanted, live, scopes, Notes()).over(below)


def _idle_rules(rules: Rules, live: Live, reach: str) -> Iterator[str]:
    for rule in rules.in_order:
        option = rule.scope.targets.option
        if not any(rules.places_of(rule)):
            cause = unmatched_tags(rule.scope, live) or "A rule creates no instance. Correct it, or remove it."
            yield f"{option} matches none of {reach}. {cause}"
        elif not rule.values:
            yield f"{option} gives no value, and so changes nothing. Rules lie over each other key by key."
