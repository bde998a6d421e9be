"""Learns the secrets of a set that a task does not define."""

from __future__ import annotations

from collections.abc import Collection, Mapping

from .._model.live import StackSet
from .._model.secrets import Secrets
from .._model.text import MASK
from .._template.masking import defaults_of, hidden_in
from .context import Context


class Hiding:
    """Each set's secrets are kept apart, because a short one must not blot out another set's text."""

    def __init__(self, context: Context, stack_set: StackSet, named: Collection[str] = ()) -> None:
        self._context = context
        self.names = hidden_in(stack_set, named)
        self.secrets = Secrets()
        self._add(defaults_of(stack_set.template, self.names))
        self.learn(stack_set.parameters)

    def learn(self, parameters: Mapping[str, str]) -> None:
        self._add([value for name, value in parameters.items() if name in self.names])

    def masked(self, parameters: Mapping[str, str]) -> dict[str, str]:
        return {name: MASK if name in self.names else value for name, value in parameters.items()}

    def _add(self, values: list[str]) -> None:
        self.secrets.add(values)
        self._context.secrets.add(values)
