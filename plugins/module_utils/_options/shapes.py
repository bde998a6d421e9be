"""Refuses a value of the wrong shape without quoting it. A wrongly indented mapping brings its secrets along."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from .._model.errors import StackSetError

_CURES = {
    "str": "Give it as text",
    "path": "Give it as text",
    "int": "Give a whole number",
    "float": "Give a number",
    "bool": "Give true or false",
}
# A block of text, a survey or a filter can turn a mapping into text. An account's name may hold a colon.
_MAPPING_AS_TEXT = re.compile(
    r"""\{\s*(["']\w+["']\s*:|\w+:\s)"""
    r"|\b(parameters|parameter_overrides|NoEcho|secret_key|session_token|external_id|no_echo_fingerprint_key):(\s|$)"
)
_FREE_TEXT = frozenset(("description", "title", "error"))


def shape_of(value: object) -> str | None:
    """Name what a value is, where it is more than a single one."""
    if isinstance(value, Mapping):
        return "a mapping"
    if isinstance(value, (list, tuple)):
        return "a list"
    if isinstance(value, str) and _MAPPING_AS_TEXT.search(value):
        return "a mapping in text"
    return None


def quoted(value: object) -> str:
    """Quote a single value for an error, and only name any other."""
    return shape_of(value) or repr(value)


def check_single(value: object, name: str, rules: Mapping[str, Any], option: str) -> None:
    """Ansible's own error for a wrong type would quote the value."""
    cure, shape = _CURES.get(rules.get("type", "")), shape_of(value)
    any_text = name in _FREE_TEXT or rules.get("no_log")
    if cure and shape and not (any_text and isinstance(value, str)):
        raise StackSetError(f"{option} is {shape}. {cure}, and check the indentation.")


def check_item(item: object, option: str) -> None:
    if item is None or shape_of(item):
        raise StackSetError(
            f"{option} holds {quoted(item)}, where text belongs. Give a flat list, and check the indentation."
        )
