"""Reads the options that say in which regions to look for stack sets, and for which."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from .._model.ids import CALL_AS, ParsedId
from .._model.regions import ENABLED
from . import values
from .spec import LIST, Options, Spec
from .wanted import call_as_of

SEARCH: Spec = {
    "regions": LIST,
    "listed_sets": {
        "type": "list",
        "elements": "dict",
        "options": {
            "name": {"type": "str", "required": True},
            "region": {"type": "str"},
            "call_as": {"type": "str", "choices": list(CALL_AS)},
        },
    },
}


class Sought(NamedTuple):
    stack_set: ParsedId
    # It is None where the user has not said.
    region: str | None
    call_as: str


@dataclass(frozen=True)
class Search:
    call_as: str
    # It is empty for the task's own region, and may be the word `enabled` alone.
    regions: tuple[str, ...]
    # It is None where all sets are meant.
    named: tuple[Sought, ...] | None
    # These are the entries of a variables file.
    listed: tuple[Sought, ...] = ()


def read_regions(given: list[object] | None) -> tuple[str, ...]:
    return (ENABLED,) if values.means_enabled(given or (), "regions") else values.regions(given, "regions")


def read_search(options: Options, names: Iterable[str] | None, entries: Iterable[Mapping[str, str]] | None) -> Search:
    def sought(name: str, region: str | None, call_as: str | None, option: str) -> Sought:
        parsed = values.stack_set_id(name, option)
        regions = values.regions([region] if region else (), option)
        return Sought(parsed, regions[0] if regions else parsed.home_region, call_as or call_as_of(options, parsed))

    parts = (text.partition("@") for text in dict.fromkeys(names or ()))
    named = tuple(sought(name, region, None, "stack_sets") for name, _at, region in parts)
    listed = tuple(
        sought(entry["name"], entry.get("region"), entry.get("call_as"), "deploy_stack_sets") for entry in entries or ()
    )
    return Search(call_as_of(options, None), read_regions(options["regions"]), None if names is None else named, listed)
