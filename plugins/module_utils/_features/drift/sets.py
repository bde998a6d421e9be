"""`cfn_stack_sets_find`, which tells the playbook `drift` what to check, and where."""

from __future__ import annotations

from ..._engine.context import Context
from ..._engine.search import find_sets
from ..._options.search import SEARCH, Search, read_search
from ..._options.spec import Options, Spec
from ..._results.views import View

FIND: Spec = {"stack_sets": {"type": "list", "elements": "str", "aliases": ["name", "stack_set_name"]}, **SEARCH}


def read_find(options: Options) -> Search:
    return read_search(options, options["stack_sets"] or None, options["listed_sets"])


def find(context: Context, search: Search) -> View:
    found = find_sets(context, search)
    for note in found.notes:
        context.warn(note)
    sets = [
        {"key": key, "name": stack_set.reference, "region": region, "call_as": call_as}
        for key, (stack_set, region, call_as) in found.sets.items()
    ]
    return {"changed": False, "stack_sets": sets, "regions": found.regions}
