"""Several stack sets in one task, and the order that they need.

Their jobs run at the same time, each as soon as those that it waits for have succeeded.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field, replace
from graphlib import CycleError, TopologicalSorter
from typing import Any

from ..._approval.saved_plan import SavedPlan
from ..._model.errors import StackSetError, near_matches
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

    @property
    def name(self) -> str:
        return self.wanted.stack_set.name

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


def prerequisites(entries: Sequence[Entry]) -> dict[str, frozenset[str]]:
    """Return the sets that each one waits for, in an order that works. Sets that are both removed swap places."""
    absent = {entry.name: entry.wanted.set_absent for entry in entries}
    needs = {entry.name: _needs(entry, absent) for entry in entries}
    try:
        TopologicalSorter(needs).prepare()
    except CycleError as error:
        raise StackSetError(
            f"stack_sets has a cycle: {' after '.join(reversed(error.args[1]))}. "
            "Remove one of these from `after`, or the output or depends_on that implies it."
        ) from None
    waits: dict[str, list[str]] = {name: [] for name in needs}
    for name, others in needs.items():
        for other in others:
            later, earlier = (other, name) if absent[other] else (name, other)
            waits[later].append(earlier)
    return {name: frozenset(waits[name]) for name in TopologicalSorter(waits).static_order()}


def _needs(entry: Entry, absent: Mapping[str, bool]) -> list[str]:
    named = {**dict.fromkeys(entry.after, "after"), **{item.stack_set: str(item) for item in entry.references}}
    for other, option in named.items():
        if other not in absent:
            raise StackSetError(
                f"{entry.name}: {option}: there is no set {other!r} in stack_sets. {near_matches(other, absent)}"
            )
    needs = list(dict.fromkeys((*named, *(name for name in entry.implied_after if name in absent))))
    for other in needs:
        if absent[other] and not absent[entry.name]:
            raise StackSetError(
                f"{entry.name} stays, but needs {other}, which has state: absent. Remove both, or the dependency."
            )
    return needs


def run_in_order(
    waits_for: Mapping[str, frozenset[str]], job: Callable[[str], bool], workers: int
) -> dict[str, frozenset[str]]:
    """Run the jobs, and return those that never ran, each with the failed ones that held it back.

    `waits_for` must be in an order that works.
    """
    waiting = dict(waits_for)
    running: dict[Future[bool], str] = {}
    succeeded: set[str] = set()
    with ThreadPoolExecutor(workers) as pool:
        while True:
            for name in [name for name, others in waiting.items() if others <= succeeded]:
                running[pool.submit(job, name)] = name
                del waiting[name]
            if not running:
                break
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                name = running.pop(future)
                if future.result():
                    succeeded.add(name)
    causes: dict[str, frozenset[str]] = {}
    for name, others in waiting.items():
        causes[name] = frozenset(cause for other in others - succeeded for cause in causes.get(other, (other,)))
    return causes
