"""Takes a stack along its route, through each deployment that the plan makes to it."""

from __future__ import annotations

from .._model.protection import Passed
from .._template.scope import ACCOUNT, REGION, Inputs
from .._template.values import Symbol
from .changes import Schemas
from .definitions import Definitions, Values
from .history import when_behind
from .outcomes import NO_STACK, Outcome, Stacks, detached, one_after_another
from .routes import Fate, Pairs, Route


class Traveller:
    def __init__(self, definitions: Definitions, schemas: Schemas) -> None:
        self._definitions = definitions
        self._stacks = Stacks(definitions.hidden, schemas)
        self._old_ids = sorted(definitions.old.resources)

    def outcome(self, route: Route) -> Outcome:
        """Work out what happens if the stack runs the set's definition. Unread overrides are taken to be none."""
        return self._along(route, self._definitions.old_values, self._definitions.new_values)

    def as_far_as_known(self, route: Route, outcome: Outcome) -> Outcome:
        if route.missed is None or not route.has_stack:
            return outcome
        corrected = when_behind(outcome, route.missed, self.lacking(route.missed), route.fate is not Fate.DEPLOYED)
        return detached(corrected) if route.fate is Fate.DETACHED else corrected

    def lacking(self, missed: Passed) -> set[str]:
        """Return the resources of the set's template that a stack which has missed this does not have."""
        return {self._old_ids[position] for position in missed.added if position < len(self._old_ids)}

    def rests_on_unread(self, route: Route, guess: Outcome) -> bool:
        """Say whether overrides could change a verdict, by going the route again with every value unknown."""
        old, new = self._definitions.old_values, self._definitions.new_values
        if route.overrides is not None or not old:
            return False
        before = {name: Symbol(f"any {name}", f"${{{name}}}") for name in old}
        changed = {name: Symbol(f"any new {name}", f"${{{name}}}") for name in old if new.get(name) != old[name]}
        unknown = self._along(route, before, {**new, **before, **changed})
        if route.fate is Fate.UNTOUCHED:
            return unknown.names != guess.names
        return not unknown.certain or _verdicts(unknown) != _verdicts(guess)

    def _along(self, route: Route, old_values: Values, new_values: Values) -> Outcome:
        old, new, stacks = self._definitions.old, self._definitions.new, self._stacks
        start = _inputs(route, old_values, route.overrides)
        middle = _inputs(route, new_values, route.overrides)
        end = middle if route.new_overrides is None else _inputs(route, new_values, route.new_overrides)
        if route.fate in (Fate.DELETED, Fate.DETACHED):
            removal = stacks.outcome(old, start, NO_STACK, start, False) if route.has_stack else Outcome()
            return detached(removal) if route.fate is Fate.DETACHED else removal
        if route.fate is Fate.UNTOUCHED:
            held = stacks.outcome(NO_STACK, start, old, start, False).names if route.has_stack else ()
            return Outcome(names=tuple(name._replace(is_new=False) for name in held))
        if not route.has_stack:
            return stacks.outcome(NO_STACK, end, new, end, False)
        if not route.redefined:
            return stacks.outcome(old, start, new, end, False)
        first = stacks.outcome(old, start, new, middle, self._definitions.retagged)
        if route.new_overrides is None:
            return first
        return one_after_another(first, stacks.outcome(new, middle, new, end, False))


def _inputs(route: Route, values: Values, overrides: Pairs | None) -> Inputs:
    return {**values, **dict(overrides or ()), REGION: route.region, ACCOUNT: route.account}


def _verdicts(outcome: Outcome) -> tuple[object, ...]:
    return outcome.changes, outcome.problems, [name for name in outcome.names if name.is_new]
