"""Reads the options of `cfn_stack_set_import` where `from_stack_set` makes the task a move.

Stacks leave the *source* set, and enter the *destination*.
"""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..._model.errors import StackSetError
from ..._model.ids import ParsedId
from ..._model.live import Live, Place
from ..._model.wanted import Group, Targets, Wanted
from ..._options import values
from ..._options.spec import Options
from ..._options.wanted import call_as_of
from ..stack_import.options import wanted_import
from ..stack_import.plan import WantedImport


@dataclass(frozen=True)
class WantedMove:
    source: ParsedId
    source_call_as: str
    # The destination, as an import that has no stacks yet.
    into: WantedImport
    chosen: Targets
    journal_path: Path

    @property
    def as_removal(self) -> Wanted:
        """The source is read, and its operations are waited for, as by a task that detaches instances."""
        # Without regions of its own the reader never keeps to the named accounts, which would miss the other accounts.
        targets = Targets("accounts", accounts=self.chosen.accounts, all_regions=True)
        return Wanted(self.source, self.source_call_as, groups=(Group(targets),), retain_stacks=True)


@dataclass(frozen=True)
class MovingStack:
    stack_id: str
    # The overrides that keep its values in the destination. The journal masks the hidden ones.
    overrides: Mapping[str, str] = field(default_factory=dict, repr=False)
    # Only a repair notes the OU target that the stack goes back through, which AWS may drop with its last instance.
    ou: str | None = None


@dataclass(frozen=True)
class MoveState:
    """This is how far a move has come, by the two sets and the journal."""

    source: Live
    destination: Live
    journaled: Mapping[Place, MovingStack]
    # The places of the task's accounts and regions that either set or the journal knows.
    chosen: frozenset[Place]
    suspended: frozenset[Place]
    # This run has failed in these places, and does not try them again.
    failed: frozenset[Place]


def wanted_move(options: Options) -> WantedMove:
    into = replace(wanted_import(options), option="from_stack_set")
    source = values.stack_set_id(options["from_stack_set"], "from_stack_set")
    call_as = call_as_of(options, source)
    if (source.name, call_as) == (into.stack_set.name, into.call_as):
        raise StackSetError(
            f"from_stack_set is {options['from_stack_set']!r}, the same set as name. "
            "Give the set that holds the stacks as from_stack_set, and the one that is to hold them as name."
        )
    journal = options["journal_path"] or f"stacksets-move-{source.name}-to-{into.stack_set.name}.json"
    return WantedMove(source, call_as, into, chosen_places(options), journal_path_of(journal))


def chosen_places(options: Options) -> Targets:
    """Each of `accounts` and `regions` stands for all, where it is omitted."""
    accounts = values.account_references(_unless_all(options, "accounts"), "accounts")
    regions = values.regions(_unless_all(options, "regions"), "regions")
    return Targets("accounts", regions, accounts=accounts, all_accounts=not accounts, all_regions=not regions)


def journal_path_of(text: str) -> Path:
    if "://" in text or "\0" in text or text.endswith("/"):
        raise StackSetError(f"journal_path is {text.partition('?')[0]!r}. Give the path of a local file.")
    return Path(os.path.realpath(text))


def _unless_all(options: Options, option: str) -> list[object]:
    items = options[option] or []
    if "all" not in (str(item).lower() for item in items):
        return items
    if len(items) > 1:
        raise StackSetError(f"{option} is {items!r}, and 'all' stands alone. List what you mean.")
    return []
