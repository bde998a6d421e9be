"""Reads options that an AWX survey sends as text."""

from __future__ import annotations

import json
from collections.abc import Mapping

import yaml

from ..module_utils._model.errors import StackSetError
from ..module_utils._options import blanks

_MAX_VALUES = 250_000


def is_blank(value: object) -> bool:
    return value is None or blanks.is_blank(value)


def structured(value: object, option: str) -> object:
    """Parse JSON or YAML text, and return anything else as it is. No error quotes the text, which may hold secrets."""
    if not isinstance(value, str):
        return value
    # libyaml takes no subclass of str, and Ansible hands out several.
    text = "".join(value)
    try:
        try:
            data = json.loads(text)
        except json.JSONDecodeError:
            data = yaml.safe_load(text)
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        where = f" at line {mark.line + 1}, column {mark.column + 1}" if mark else ""
        raise StackSetError(
            f"{option} is not valid YAML or JSON{where}. Correct it; a template with tags such as !Ref "
            "belongs in a file, or in a block of text."
        ) from None
    _check_size(data, option)
    return data


def mapping(value: object, option: str, content: str) -> dict[str, object]:
    data = structured(value, option)
    if not isinstance(data, Mapping):
        problem = "empty" if is_blank(data) else "not a mapping"
        raise StackSetError(f"{option} is {problem}. Give {content}, as a mapping or as YAML or JSON text.")
    return {str(key): item for key, item in data.items()}


def mappings(value: object, option: str, content: str) -> list[dict[str, object]]:
    """A single mapping is a list of one."""
    data = structured(value, option)
    if is_blank(data) or data in ([], {}):
        raise StackSetError(f"{option} is empty. Give a list of {content}, or the same as YAML or JSON text.")
    items = data if isinstance(data, (list, tuple)) else [data]
    return [mapping(item, f"{option}[{index}]", content) for index, item in enumerate(items)]


def _check_size(data: object, option: str) -> None:
    """Aliases can make a short text endless."""
    pending, seen = [data], 0
    while pending:
        item = pending.pop()
        if not isinstance(item, (dict, list)):
            continue
        children = list(item.values()) if isinstance(item, dict) else item
        seen += len(children)
        if seen > _MAX_VALUES:
            raise StackSetError(f"{option} grows past {_MAX_VALUES:,} values through YAML aliases. Use fewer.")
        pending += children
