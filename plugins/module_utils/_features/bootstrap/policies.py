"""Builds and reads IAM policy documents. Conditions and denials are not evaluated."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterable, Mapping
from fnmatch import fnmatchcase
from typing import Any

Statement = Mapping[str, Any]
Statements = tuple[Statement, ...]


def many(value: Any) -> list[Any]:
    """IAM writes a list of one as the item itself."""
    if value is None:
        return []
    return list(value) if isinstance(value, (list, tuple)) else [value]


def allow(actions: Iterable[str], resource: str = "*") -> Statement:
    return {"Effect": "Allow", "Action": sorted(actions), "Resource": resource}


def document(statements: Iterable[Statement]) -> str:
    return json.dumps({"Version": "2012-10-17", "Statement": list(statements)})


def spelt(statement: Statement) -> str:
    """Write a statement as one line, which is the same for all its spellings."""
    return json.dumps(_canonical(statement), sort_keys=True)


def covers(granted: Iterable[Statement], wanted: Statement) -> bool:
    """Say whether the statement would add nothing to those that are granted."""
    granted = list(granted)
    if spelt(wanted) in map(spelt, granted):
        return True
    if wanted["Effect"] != "Allow" or "Action" not in wanted or "Resource" not in wanted:
        return False
    return all(
        any(_allows(statement, action) and _matches(statement, "Resource", resource) for statement in granted)
        for action in many(wanted["Action"])
        for resource in many(wanted["Resource"])
    )


def trusts(trust: Iterable[Statement], kind: str, spellings: Collection[str]) -> bool:
    """Say whether a principal, under any of its spellings, may assume the role."""
    return any(
        principal == "*" or (isinstance(principal, Mapping) and {"*", *spellings} & set(many(principal.get(kind))))
        for principal in (item.get("Principal") for item in trust if _allows(item, "sts:AssumeRole"))
    )


def with_trust(trust: Iterable[Statement], kind: str, principals: Iterable[str]) -> Statements:
    """Add the principals in a statement of their own, so that no condition of another is lost or inherited."""
    added = {"Effect": "Allow", "Principal": {kind: sorted(principals)}, "Action": "sts:AssumeRole"}
    return (*filter(None, map(_without_deleted_principals, trust)), added)


def _without_deleted_principals(statement: Statement) -> Statement | None:
    """IAM shows a deleted role or user by its unique id, and refuses a policy that names one."""
    principal = statement.get("Principal")
    if not isinstance(principal, Mapping):
        return statement
    named = many(principal.get("AWS"))
    alive = [name for name in named if not name.startswith(("AROA", "AIDA"))]
    if alive == named:
        return statement
    rest = {kind: names for kind, names in {**principal, "AWS": alive}.items() if names}
    return {**statement, "Principal": rest} if rest else None


def _allows(statement: Statement, action: str) -> bool:
    return statement.get("Effect") == "Allow" and _matches(statement, "Action", action)


def _matches(statement: Statement, key: str, value: str) -> bool:
    def fits(text: str, glob: str) -> bool:
        return fnmatchcase(text.lower(), glob.lower()) if key == "Action" else fnmatchcase(text, glob)

    if f"Not{key}" in statement:
        return not any(fits(value, pattern) or fits(pattern, value) for pattern in many(statement[f"Not{key}"]))
    return any(fits(value, pattern) for pattern in many(statement.get(key)))


def _canonical(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {str(key): _canonical(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        items = sorted(map(_canonical, value), key=str)
        return items[0] if len(items) == 1 else items
    return str(value).lower() if isinstance(value, bool) else str(value)
