"""Names the hosts and groups, so that each name picks exactly one thing in a pattern."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from ..._model.errors import listing
from ..._model.ids import ACCOUNT_ID
from .census import Census, Ou

# Ansible gives each of these a meaning of its own.
_RESERVED = frozenset(("all", "ungrouped", "localhost", "127.0.0.1"))


@dataclass(frozen=True)
class Host:
    account_id: str
    name: str
    groups: list[str]
    variables: dict[str, Any]


@dataclass(frozen=True)
class Layout:
    # Each group with its parent, if it has one.
    groups: dict[str, str | None]
    hosts: list[Host]
    warnings: list[str]


def lay_out(census: Census, by_id: bool, taken: Mapping[str, str | None]) -> Layout:
    """`taken` holds the names that the inventory uses already, each with the account that it stands for, if any."""
    ou_groups = _ou_groups(census.ous)
    groups = {ou_groups[key]: ou.parent and ou_groups[ou.parent] for key, ou in census.ous.items()}
    groups.update(dict.fromkeys(map(_set_group, census.stack_sets)))
    names = {} if by_id else _host_names(census, {**taken, **dict.fromkeys((*groups, *_RESERVED))})
    hosts = []
    for key, account in census.accounts.items():
        own_groups = list(map(_set_group, account.stack_sets))
        if account.ou:
            own_groups.append(ou_groups[account.ou])
        hosts.append(Host(key, names.get(key, key), own_groups, _variables(census, key)))
    return Layout(groups, hosts, [*census.warnings, *_renamed(census.ous, ou_groups)])


def _variables(census: Census, account_id: str) -> dict[str, Any]:
    account = census.accounts[account_id]
    variables: dict[str, Any] = {
        "account_id": account_id,
        "account_name": account.name,
        "organizational_unit_path": census.ous[account.ou].path if account.ou else "/",
        "stack_sets": account.stack_sets,
    }
    # Tags that were not read stay undefined, so that no condition takes them for none.
    if account.tags is not None:
        variables["account_tags"] = account.tags
    return variables


def _host_names(census: Census, taken: Mapping[str, str | None]) -> dict[str, str]:
    """Return the name of each account that can go by one. A name as it stands beats one that had to be changed."""
    names = {key: _host_name(account.name) for key, account in census.accounts.items()}
    as_written, as_changed = Counter(account.name for account in census.accounts.values()), Counter(names.values())

    def is_usable(key: str, name: str) -> bool:
        rivals = as_written if name == census.accounts[key].name else as_changed
        return bool(name) and rivals[name] == 1 and taken.get(name, key) == key and not ACCOUNT_ID.fullmatch(name)

    return {key: name for key, name in names.items() if is_usable(key, name)}


def _host_name(account_name: str) -> str:
    """A host's name is also a file's, in host_vars and the fact cache, and an argument of --limit."""
    return "_".join(re.findall(r"[\w.-]+", account_name)).lstrip(".-")


def _set_group(name: str) -> str:
    """A set's name holds no underscore, so only the sets of one name in several regions share a group."""
    return f"stack_set_{name.partition('@')[0].replace('-', '_')}"


def _ou_group(ou: Ou) -> str:
    return "ou" + re.sub(r"\W", "_", ou.path)


def _ou_groups(ous: Mapping[str, Ou]) -> dict[str, str]:
    """OUs that would share a group all get their ids appended, so that the plain name reaches none by mistake."""
    names = {key: _ou_group(ou) for key, ou in ous.items()}
    while shared := _repeated(names.values()):
        for key, name in names.items():
            if name in shared:
                names[key] += key.removeprefix("ou").replace("-", "_")
    return names


def _repeated(names: Collection[str]) -> set[str]:
    return {name for name, count in Counter(names).items() if count > 1}


def _renamed(ous: Mapping[str, Ou], groups: Mapping[str, str]) -> list[str]:
    renamed = [f"{ou.path!r} is {groups[key]}" for key, ou in ous.items() if groups[key] != _ou_group(ou)]
    if not renamed:
        return []
    return [f"Some OUs would share a group, so theirs end in their ids: {listing(renamed)}. Rename one to avoid this."]
