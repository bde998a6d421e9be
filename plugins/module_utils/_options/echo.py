"""The arguments as a result's `invocation` shows them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from .._model.errors import key_name
from .._model.text import MASK
from .prepare import canonical_names
from .shapes import shape_of
from .spec import Spec

_PARAMETER_OPTIONS = ("parameters", "parameter_overrides")


def without_secrets(arguments: object, spec: Spec) -> object:
    if isinstance(arguments, list):
        return [without_secrets(item, spec) for item in arguments]
    if not isinstance(arguments, Mapping):
        return MASK
    names = canonical_names(spec)
    return {key: _echo(value, names[key], spec[names[key]]) for key, value in arguments.items() if key in names}


def _echo(value: object, name: str, rules: Mapping[str, Any]) -> object:
    if value is None:
        return None
    if name in _PARAMETER_OPTIONS and isinstance(value, Mapping):
        # In braces, YAML makes a key without a value of whatever follows a comma in an unquoted secret.
        return {key_name(key): MASK for key, item in value.items() if item is not None}
    if "options" in rules:
        return without_secrets(value, rules["options"])
    if name.endswith("tags") and isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items() if item is not None}
    # A template can hold a NoEcho default, a URL a signature, aws_config a proxy's password.
    opaque = name.endswith("_body") or name == "memory" or "dict" in (rules.get("type"), rules.get("elements"))
    # People mistake no_log_parameters for the place of the values.
    if opaque or rules.get("no_log") or name == "no_log_parameters":
        return MASK
    if name.endswith("_url") and isinstance(value, str):
        return value.partition("?")[0]
    return _plain(value)


def _plain(value: object) -> object:
    """A task does not check the options that it has no use for, so any mapping in them may be a misplaced one."""
    if isinstance(value, (list, tuple)) and not any(map(shape_of, value)):
        return value
    return MASK if shape_of(value) else value
