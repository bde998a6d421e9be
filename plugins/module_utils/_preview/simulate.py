"""Takes a group's stack through each deployment that the plan makes to it."""

from __future__ import annotations

from functools import cache

from .._model.preview import Passed
from .._model.text import same_text
from .._template.evaluator import ACCOUNT, REGION, Inputs
from .._template.values import Symbol
from .changes import Schemas
from .children import Children
from .definitions import Definitions, Values
from .instance_groups import Fate, InstanceGroup, OwnStack, Pairs
from .missed import when_behind
from .outcomes import Outcome, detached, one_after_another
from .stacks import NO_STACK, Stacks


class Simulator:
    def __init__(
        self, definitions: Definitions, schemas: Schemas, children: Children, in_waves: bool, steady: bool = False
    ) -> None:
        self._definitions = definitions
        self._in_waves, self._steady = in_waves, steady
        self._from_template = cache(definitions.from_template)
        # The task is judged again once these outputs are known, and before it writes.
        self._pending = definitions.placeholders if steady else frozenset()
        self._stacks = Stacks(definitions.hidden_in_stacks, schemas, children, children, steady)
        self._old_ids = sorted(definitions.old.resources)
        self._deployments: dict[InstanceGroup, list[Outcome]] = {}

    def outcome(self, group: InstanceGroup) -> Outcome:
        """Work out what happens if the stack runs the set's definition. Unread overrides are taken to be none."""
        self._deployments[group] = self._along(group, self._definitions.old_values, self._definitions.new_values)
        return self._in_all(self._deployments[group])

    def as_far_as_known(self, group: InstanceGroup, outcome: Outcome) -> Outcome:
        """Correct what `outcome` has worked out for this group, where the stack runs an older definition."""
        if group.missed is None:
            return outcome
        first, *later = self._deployments[group]
        lacking = self.lacking(group.missed)
        corrected = when_behind(first, group.missed, lacking, group.fate is not Fate.DEPLOYED)
        if group.fate is Fate.DETACHED:
            return detached(corrected)
        # The first deployment brings the stack up to date, so what a second one loses is not in doubt.
        losses = [Outcome(tuple(change for change in step.changes if change.loses)) for step in later]
        return self._in_all([corrected, *losses])

    def lacking(self, missed: Passed) -> set[str]:
        """Return the resources of the set's template that a stack which has missed this does not have."""
        return {self._old_ids[position] for position in missed.added if position < len(self._old_ids)}

    def rests_on_unread(self, group: InstanceGroup, guess: Outcome) -> bool:
        """Say whether overrides could change a verdict, by simulating again with every value unknown."""
        old, new = self._definitions.old_values, self._definitions.new_values
        if group.overrides is not None or not old:
            return False
        before = {name: Symbol(f"any {name}", f"${{{name}}}") for name in old}
        changed = {name: Symbol(f"any new {name}", f"${{{name}}}") for name in old if new.get(name) != old[name]}
        unknown = self._in_all(self._along(group, before, {**new, **before, **changed}))
        if group.fate is Fate.UNTOUCHED:
            return unknown.names != guess.names
        return not unknown.certain or _verdicts(unknown) != _verdicts(guess)

    def _in_all(self, deployments: list[Outcome]) -> Outcome:
        first, *later = deployments
        return one_after_another(first, later[0], self._in_waves) if later else first

    def _along(self, group: InstanceGroup, old_values: Values, new_values: Values) -> list[Outcome]:
        old, new, stacks = self._definitions.old, self._definitions.new, self._stacks
        start = _inputs(group, old_values, group.overrides)
        middle = _inputs(group, new_values, group.overrides)
        end = middle if group.new_overrides is None else _inputs(group, new_values, group.new_overrides)
        retagged = self._definitions.retagged
        if group.own:
            (old, new), retagged = self._from_template(group.own.template), group.own.retagged
            start = self._own_inputs(group.own, start, middle)
        if self._pending and group.has_stack:
            middle, end = (self._with_old_outputs(inputs, start) for inputs in (middle, end))
        if group.spared or not (group.has_stack or group.fate is Fate.DEPLOYED):
            return [Outcome()]
        if group.fate in (Fate.DELETED, Fate.DETACHED):
            removal = stacks.outcome(old, start, NO_STACK, start, False)
            return [detached(removal) if group.fate is Fate.DETACHED else removal]
        if group.fate is Fate.UNTOUCHED:
            held = stacks.outcome(NO_STACK, start, old, start, False).names
            return [Outcome(names=tuple(name._replace(is_new=False) for name in held))]
        if not group.has_stack:
            return [stacks.outcome(NO_STACK, end, new, end, False)]
        if not group.redefined:
            return [stacks.outcome(old, start, new, end, retagged and group.own is not None)]
        first = stacks.outcome(old, start, new, middle, retagged)
        return [first] if group.new_overrides is None else [first, stacks.outcome(new, middle, new, end, False)]

    def _own_inputs(self, own: OwnStack, of_the_set: Inputs, coming: Inputs) -> Inputs:
        """A hidden value is taken to be the set's, unless an update that no guard has seen may have changed it."""
        values = {key: of_the_set[key] for key in (REGION, ACCOUNT)}
        for name, value in own.values:
            if isinstance(value, Symbol):
                values[name] = of_the_set.get(name, value) if self._steady or not own.unguarded else value
            else:
                new = coming.get(name)
                values[name] = new if isinstance(new, str) and same_text(new, value) else value
        return values

    def _with_old_outputs(self, inputs: Inputs, old: Inputs) -> Inputs:
        pending = {name for name, value in inputs.items() if isinstance(value, Symbol) and value.key in self._pending}
        return {**inputs, **{name: old[name] for name in pending & old.keys()}}


def _inputs(group: InstanceGroup, values: Values, overrides: Pairs | None) -> Inputs:
    return {**values, **dict(overrides or ()), REGION: group.region, ACCOUNT: group.account}


def _verdicts(outcome: Outcome) -> tuple[object, ...]:
    return outcome.changes, outcome.problems, [name for name in outcome.names if name.is_new]
