"""Judges the changes of a drift-aware change set. It reads values, and never repeats one."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from typing import Any

from ..._preview.resource_types import NESTED_STACK

Change = Mapping[str, Any]

# A property of such a name holds policies or rules, or attaches a policy to someone.
_GUARDED = re.compile(r"Polic(y|ies)|Rule|Ingress|Egress|Permission|Statement|Grant|^(Roles|Users|Groups)$")
_HARMLESS = ("Add", "SyncWithActual")


def harm_of(change: Change) -> str | None:
    """Say what the change would or might destroy."""
    action, replacement = change.get("Action"), change.get("Replacement")
    if action in _HARMLESS:
        return None
    if action == "Remove":
        return "would be removed"
    if action != "Modify":
        return "might be replaced or removed"
    if replacement != "False":
        return "would be replaced" if replacement == "True" else "might be replaced"
    if change.get("ResourceType") == NESTED_STACK and not change.get("ChangeSetId"):
        return "is a nested stack whose changes AWS does not show"
    targets = (detail.get("Target") or {} for detail in change.get("Details") or ())
    names = sorted({target.get("Name") or "a property" for target in targets if _takes_something_off(target)})
    return f"might lose a policy or a rule from {', '.join(names)}" if names else None


def _takes_something_off(target: Change) -> bool:
    if target.get("Attribute") != "Properties" or target.get("AttributeChangeType") in _HARMLESS:
        return False
    steps = (target.get("Name") or "", *(target.get("Path") or "").split("/"))
    return any(map(_GUARDED.search, steps)) and not _only_adds(target.get("BeforeValue"), target.get("AfterValue"))


def _only_adds(before: str | None, after: str | None) -> bool:
    try:
        old, new = json.loads(before or ""), json.loads(after or "")
    except (ValueError, RecursionError):
        return False
    return isinstance(old, list) and isinstance(new, list) and all(item in new for item in old)
