"""Checks on what people hand to the sandbox. Each error names the option, the value and the cure."""

from __future__ import annotations

import math
import re
from collections.abc import Collection, Mapping
from typing import Any

from .errors import SandboxError
from .regions import known_regions


def _bad(option: str, value: object, cure: str) -> SandboxError:
    # A repr of YAML's nested aliases could be endless.
    shown = f"a {type(value).__name__}" if isinstance(value, (dict, list)) else repr(value)[:80]
    return SandboxError(f"{option} is {shown}: {cure}")


def account_id(option: str, value: object) -> str:
    if isinstance(value, (str, int)) and re.fullmatch(r"[0-9]{12}", str(value)):
        return str(value)
    hint = "; quote it, because YAML drops a leading zero or reads the rest as octal" if isinstance(value, int) else ""
    raise _bad(option, value, f"an account id has exactly 12 digits{hint}")


def number(option: str, value: Any) -> float:
    """Text counts too, since that is what Ansible's templates often produce."""
    try:
        result = float(value)
    except (TypeError, ValueError):
        result = math.nan
    if isinstance(value, bool) or not 0 <= result < 1e9:
        raise _bad(option, value, "give a number, 0 or more and under a billion")
    return result


def count(option: str, value: object) -> int:
    result = number(option, value)
    if not result.is_integer():
        raise _bad(option, value, "give a whole number")
    return int(result)


def times(value: object) -> int | None:
    """How often something happens; None is for ever."""
    return None if value in (None, -1, "-1") else count("times", value)


def boolean(option: str, value: object) -> bool:
    if not isinstance(value, bool):
        raise _bad(option, value, "give true or false")
    return value


def text(option: str, value: object, pattern: str = r"(?s).+", example: str = "text, quoted if need be") -> str:
    if not isinstance(value, str) or not re.fullmatch(pattern, value):
        raise _bad(option, value, f"give {example}")
    return value


def resource_path(option: str, value: object) -> tuple[str, ...]:
    return tuple(text(option, value, r"\w+(/\w+)*", "a logical id, or Child/Name in a nested stack").split("/"))


def one_of(option: str, value: object, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise _bad(option, value, f"give one of {', '.join(choices)}")
    return value


def region(option: str, value: object) -> str:
    if not isinstance(value, str) or value not in known_regions():
        raise _bad(option, value, "give an AWS region, such as eu-west-1")
    return value


def sequence(option: str, value: object) -> list[Any]:
    if value is None:
        return []
    if not isinstance(value, (list, tuple)):
        raise _bad(option, value, "give a list")
    return list(value)


def one_or_many(option: str, value: object) -> list[Any]:
    return [value] if isinstance(value, (str, int)) else sequence(option, value)


def mapping(option: str, value: object, keys: Collection[str] | None = None) -> Mapping[str, Any]:
    if not isinstance(value, Mapping):
        raise _bad(option, value, "give a mapping")
    for key in value:
        if keys is not None and key not in keys:
            raise SandboxError(f"{option} has the unknown key {key!r}: use {', '.join(keys)}")
    return value


def tags(option: str, value: object) -> dict[str, str]:
    pairs = mapping(option, {} if value is None else value).items()
    return {text(f"a key of {option}", key): text(f"{option}.{key}", item, r"(?s).*") for key, item in pairs}
