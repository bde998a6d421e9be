"""One stack set of a task that has many."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from ..._approval.saved_plan import SavedPlan
from ..._model.stored import DefinitionBackup
from ..._model.wanted import Wanted
from ..waves.request import Rollout


@dataclass(frozen=True)
class OutputReference:
    """A reference stands in for a parameter's value until the output is read."""

    stack_set: str
    output: str
    account: str | None = None
    region: str | None = None

    def __str__(self) -> str:
        where = "".join(f" in {part}" for part in (self.account, self.region) if part)
        return f"output {self.output} of {self.stack_set}{where}"


@dataclass(frozen=True)
class Entry:
    wanted: Wanted
    # These are the entry's options. A shared one that it does not give comes from the task.
    options: Mapping[str, Any] = field(repr=False)
    # The set is held to this, where it has an approval.
    saved_plan: SavedPlan | None = None
    after: tuple[str, ...] = ()
    # Sets whose outputs it takes or that it auto-deploys after. They order a removal too, and need not be listed.
    implied_after: tuple[str, ...] = ()
    # It is None where the set's change goes out at once.
    rollout: Rollout | None = None
    # The plan that this one replaces held this way back. It counts only where AWS's marks vouch for it.
    earlier: DefinitionBackup | None = None
    # Another entry has the same set's name, in another region.
    has_namesake: bool = False
    # The key of each set that the entry names, where that differs from what it has written.
    keys: Mapping[str, str] = field(default_factory=dict)

    @property
    def name(self) -> str:
        """This is the entry's key in results and checksums."""
        return self.in_full if self.has_namesake else self.wanted.stack_set.name

    @property
    def in_full(self) -> str:
        return f"{self.wanted.stack_set.name}@{self.options['region']}"

    def key_of(self, written: str) -> str:
        return self.keys.get(written, written)

    @property
    def references(self) -> list[OutputReference]:
        values = (value for _name, value in self.wanted.given_values)
        return list(dict.fromkeys(value for value in values if isinstance(value, OutputReference)))

    def with_values(self, values: Mapping[OutputReference, object]) -> Wanted:
        def filled(given: Mapping[str, object] | None) -> Mapping[str, object] | None:
            return given and {
                name: values[value] if isinstance(value, OutputReference) else value for name, value in given.items()
            }

        definition, rules = self.wanted.definition, self.wanted.rules
        return replace(
            self.wanted,
            definition=definition and replace(definition, parameters=filled(definition.parameters)),
            groups=tuple(replace(group, overrides=filled(group.overrides)) for group in self.wanted.groups),
            rules=rules and tuple(replace(rule, overrides=filled(rule.overrides)) for rule in rules),
        )
