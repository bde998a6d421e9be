"""Holds the values that a task does not give against the template that it sends."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping

from .._model.errors import StackSetError, counted, listing
from .._model.live import Live, Place
from .._model.parameters import Value, problem_with
from .._model.plan import Notes
from .._model.summary import Declaration
from .._model.text import MASK
from .._model.wanted import Wanted
from .._template import template

# Each instance's overrides cost a call.
MAX_OVERRIDES_TO_CHECK = 2000


def newly_constrained(wanted: Wanted, live: Live) -> list[str]:
    """Return the parameters whose stored values may not fit the wanted template, though they fit the set's."""
    source = wanted.definition.template if wanted.definition else None
    stored = live.stack_set.template if live.stack_set else None
    if not (source and source.text and stored):
        return []
    if template.compare(source.text, stored) is not template.Likeness.DIFFERENT:
        return []
    old, new = (template.summary_if_readable(text).parameters for text in (stored, source.text))
    return sorted(name for name in old.keys() & new.keys() if _is_stricter(old[name], new[name]))


def check_parameters(
    sent: Mapping[str, Value], effective: Mapping[str, Value], live: Live, hidden: frozenset[str], notes: Notes
) -> None:
    kept = {name: live.stored_parameters[name] for name, value in sent.items() if value.text is None}
    problem = next(_problems(kept, live, hidden, "parameters"), None)
    if problem:
        raise StackSetError(f"{problem} The set has this value now, and keeps it unless parameters gives another.")
    defaults = {name: value.text or "" for name, value in effective.items() if name not in sent}
    for problem in _problems(defaults, live, hidden, "parameters"):
        notes.warnings.append(f"{problem} This is the template's own Default, and fails where no override hides it.")


def unfit_overrides(
    names: Collection[str], live: Live, updated: Collection[Place], hidden: frozenset[str]
) -> dict[str, list[Place]]:
    """Return each problem that the wanted template has with a stored override of these parameters, and where."""
    broken: dict[str, list[Place]] = {}
    for place in sorted(updated) if names else ():
        stored = {name: text for name, text in live.overrides.get(place, {}).items() if name in names}
        for problem in _problems(stored, live, hidden, "parameter_overrides"):
            broken.setdefault(problem, []).append(place)
    return broken


def check_overrides(
    wanted: Wanted, live: Live, updated: Collection[Place], hidden: frozenset[str], notes: Notes
) -> None:
    """An update deploys with the overrides that an instance has, even where the task changes them afterwards."""
    names = newly_constrained(wanted, live)
    if not names or not updated:
        return
    if broken := unfit_overrides(names, live, updated, hidden):
        problem, places = next(iter(broken.items()))
        raise StackSetError(
            f"{problem} This override is stored for {listing(places, 5)}, and the new template would be deployed "
            "with it. Change it first, in a task that does not give the template."
        )
    unread = [place for place in updated if place not in live.overrides]
    if unread:
        notes.warnings.append(
            f"The template has new constraints on {listing(names)}. The overrides of "
            f"{counted(len(unread), 'instance')} were not read, so one that breaks them shows only in the update."
        )
    values = [live.stored_parameters, *live.overrides.values()]
    masked = [name for name in names if any(each.get(name) == MASK for each in values)]
    if masked:
        notes.warnings.append(
            f"The template has new constraints on {listing(masked)}. AWS hides NoEcho values, so a stored one that "
            "breaks them shows only in the update."
        )


def _problems(stored: Mapping[str, str], live: Live, hidden: frozenset[str], option: str) -> Iterator[str]:
    declared = live.declared
    for name, text in stored.items():
        # AWS may give a character outside ASCII back as a question mark.
        if name in declared and text != MASK and "?" not in text:
            problem = problem_with(text, declared[name], f"{option}.{name}", name not in hidden)
            if problem:
                yield problem


def _is_stricter(old: Declaration, new: Declaration) -> bool:
    keeps_every_value = old.allowed_values and set(old.allowed_values) <= set(new.allowed_values)
    fewer_values = new.allowed_values and not keeps_every_value
    more_constraints = set(new.constraints) - set(old.constraints)
    newly_numeric = new.is_numeric and old.type != new.type
    return bool(fewer_values or more_constraints or newly_numeric)
