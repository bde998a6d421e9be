"""Learns the secrets of a set that a task does not define."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping

from .._model.live import StackSet
from .._model.secrets import Secrets, unknown_hidden_name
from .._model.text import MASK
from .._template.masking import beware_of_unknown, defaults_of, hidden_in
from .._template.template import summary_if_readable
from .context import Context


class Hiding:
    """Each set's secrets are kept apart, because a short one must not blot out another set's text."""

    def __init__(self, context: Context, stack_set: StackSet, named: Collection[str] = ()) -> None:
        self._context = context
        self.named = frozenset(named)
        declared = summary_if_readable(stack_set.template).parameters
        # An ordinary value may look like the mask.
        ordinary = {name for name, declaration in declared.items() if not declaration.no_echo and name not in named}
        self.names = hidden_in(stack_set, named) - ordinary
        self.secrets = Secrets()
        context.secrets.named |= self.named
        masked = {name for name in self.names if stack_set.parameters.get(name) == MASK}
        for secrets in (self.secrets, context.secrets):
            beware_of_unknown(secrets, stack_set.template, masked)
        self._add(defaults_of(stack_set.template, self.names))
        self.learn(stack_set.parameters)

    def learn(self, parameters: Mapping[str, str]) -> None:
        self._add([value for name, value in parameters.items() if name in self.names])

    def masked(self, parameters: Mapping[str, str]) -> dict[str, str]:
        return {name: MASK if name in self.names else value for name, value in parameters.items()}

    def _add(self, values: list[str]) -> None:
        self.secrets.add(values)
        self._context.secrets.add(values)


def names_to_hide(context: Context, named: frozenset[str], stack_sets: Iterable[StackSet]) -> frozenset[str]:
    """Where a name is misspelt, any parameter may be the one that was meant."""
    known = frozenset(name for stack_set in stack_sets for name in stack_set.parameters)
    if named <= known or not known:
        return named
    context.warn(f"{unknown_hidden_name(min(named - known), known)} Until then, every value is hidden.")
    return named | known
