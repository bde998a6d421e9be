"""Carries text between Ansible's types and plain Python, on every core."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from importlib import import_module
from typing import Any

from ansible.errors import AnsibleError
from ansible.release import __version__ as core_version

from ..module_utils._model.errors import StackSetError

# From 2.19 on, Ansible runs no text as Jinja unless it is marked as trusted, and keeps text as text.
_TRUSTS_ALL_TEXT = tuple(map(int, core_version.split(".")[:2])) < (2, 19)


def plain(value: Any) -> Any:
    """Copy a value as a module would get it: vault values are decrypted, and an undefined one raises its error."""
    # Ansible's own kinds of text stay what they are under str() alone.
    return _with_texts(value, lambda text: "".join(str(text)))


def inert(value: Any) -> Any:
    """Mark each text, so that Ansible neither runs it as Jinja nor reads it as a list or a boolean."""
    if not _TRUSTS_ALL_TEXT:
        return value
    from ansible.utils.unsafe_proxy import NativeJinjaUnsafeText

    return _with_texts(value, NativeJinjaUnsafeText)


def evaluated(templar: Any, text: str, at_fault: str) -> Any:
    """Run the Jinja in a text of the user's own variables file."""
    if not _TRUSTS_ALL_TEXT:
        text = import_module("ansible.template").trust_as_template(text)
    try:
        return plain(templar.template(text))
    except AnsibleError:
        raise StackSetError(
            f"{at_fault}: the name, region or state of an entry holds Jinja that cannot be evaluated here. Define its "
            "variables, or write the value out."
        ) from None


def _with_texts(value: Any, convert: Callable[[Any], str]) -> Any:
    if isinstance(value, Mapping):
        return {_with_texts(key, convert): _with_texts(item, convert) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [_with_texts(item, convert) for item in value]
    if value is None or isinstance(value, (int, float)):
        return value
    return convert(value)
