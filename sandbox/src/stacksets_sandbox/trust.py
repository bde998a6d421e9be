"""Reads IAM trust policies, as far as who may assume a role. Conditions are not evaluated."""

from __future__ import annotations

from collections.abc import Collection
from fnmatch import fnmatchcase
from typing import Any


def account_principals(partition: str, account: str) -> list[str]:
    return [account, f"arn:{partition}:iam::{account}:root", "*"]


def trusts(policy: Any, principals: Collection[str]) -> bool:
    statements = _many(policy.get("Statement")) if isinstance(policy, dict) else []
    effects = {item.get("Effect") for item in statements if isinstance(item, dict) and _applies(item, principals)}
    return effects == {"Allow"}


def _applies(statement: dict[str, Any], principals: Collection[str]) -> bool:
    principal = statement.get("Principal")
    named = (
        [name for names in principal.values() for name in _many(names)] if isinstance(principal, dict) else [principal]
    )
    assumes = any(fnmatchcase("sts:assumerole", str(action).lower()) for action in _many(statement.get("Action")))
    return assumes and any(str(name) in principals for name in named)


def _many(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
