"""The options of the inventory `accounts`, what it has read by them, and the form of that in a cache."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from ..._model.errors import StackSetError
from ..._options import values
from ..._options.search import Search, read_search
from ..._options.spec import LIST, Options, Spec

INVENTORY: Spec = {
    "stack_sets": {"type": "list", "elements": "str"},
    "regions": LIST,
    "vars_file": {"type": "str"},
    "read_account_tags": {"type": "bool", "default": True},
    "name_hosts_by": {"type": "str", "choices": ["name", "id"], "default": "name"},
}


@dataclass(frozen=True)
class CensusQuery:
    """A query holds every option that decides what is read, and so what a cache may serve."""

    search: Search
    account_tags: bool


def read_query(options: Options, listed: Iterable[Mapping[str, str]] = ()) -> CensusQuery:
    """`listed` holds the entries of `vars_file`."""
    given = options["stack_sets"]
    names = None if given is None else tuple(sorted(set(map(_set_name, given))))
    return CensusQuery(read_search(options, names, listed), options["read_account_tags"])


def _set_name(text: str) -> str:
    written = text.partition("@")[0]
    name = values.stack_set_id(written, "stack_sets").name
    if name != written:
        raise StackSetError(f"stack_sets: {text!r} is an id or an ARN. Give the set's name, {name}.")
    return name


class Ou(NamedTuple):
    path: str
    # None directly below the root.
    parent: str | None


class Member(NamedTuple):
    name: str
    # None in the root.
    ou: str | None
    # None where tags were not read.
    tags: dict[str, str] | None
    # The status of each instance, by set and region.
    stack_sets: dict[str, dict[str, str]]


@dataclass(frozen=True)
class Census:
    # The active accounts and the OUs, by their ids.
    accounts: dict[str, Member]
    ous: dict[str, Ou]
    stack_sets: list[str]
    # These are repeated whenever the census is used.
    warnings: list[str]

    def to_text(self) -> str:
        """A cache gets one text, since it would take a tag such as __ansible_vault for a mark of its own."""
        return json.dumps(vars(self))

    @classmethod
    def from_text(cls, text: str) -> Census:
        stored = json.loads(text)
        return cls(
            accounts={key: Member(*fields) for key, fields in stored["accounts"].items()},
            ous={key: Ou(*fields) for key, fields in stored["ous"].items()},
            stack_sets=stored["stack_sets"],
            warnings=stored["warnings"],
        )
