"""Reads the options of `cfn_stack_set_import` where `from_stack_set` makes the task a move."""

from __future__ import annotations

import os
from dataclasses import replace
from pathlib import Path

from ..._model.errors import StackSetError
from ..._model.wanted import Targets
from ..._options import values
from ..._options.spec import Options
from ..._options.wanted import call_as_of
from ..stack_import.options import wanted_import
from .nouns import WantedMove


def wanted_move(options: Options) -> WantedMove:
    into = replace(wanted_import(options), option="from_stack_set")
    source = values.stack_set_id(options["from_stack_set"], "from_stack_set")
    call_as = call_as_of(options, source)
    if (source.name, call_as) == (into.stack_set.name, into.call_as):
        raise StackSetError(
            f"from_stack_set is {options['from_stack_set']!r}, the same set as name. "
            "Give the set that holds the stacks as from_stack_set, and the one that is to hold them as name."
        )
    accounts = values.account_references(_unless_all(options, "accounts"), "accounts")
    regions = values.regions(_unless_all(options, "regions"), "regions")
    journal = options["journal_path"] or f"stacksets-move-{source.name}-to-{into.stack_set.name}.json"
    if "://" in journal or "\0" in journal or journal.endswith("/"):
        raise StackSetError(f"journal_path is {journal.partition('?')[0]!r}. Give the path of a local file.")
    chosen = Targets("accounts", regions, accounts=accounts, all_accounts=not accounts, all_regions=not regions)
    return WantedMove(source, call_as, into, chosen, Path(os.path.realpath(journal)))


def _unless_all(options: Options, option: str) -> list[object]:
    items = options[option] or []
    if "all" not in (str(item).lower() for item in items):
        return items
    if len(items) > 1:
        raise StackSetError(f"{option} is {items!r}, and 'all' stands alone. List what you mean.")
    return []
