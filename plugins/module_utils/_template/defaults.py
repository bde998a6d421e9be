"""Puts the defaults of hidden parameters back into a template in which they were masked."""

from __future__ import annotations

import json
from collections.abc import Collection
from typing import Any

from .template import summary_if_readable


def with_defaults_from(source: str, masked: str, names: Collection[str]) -> str:
    """Copy these parameters' defaults from `source`, in their own spelling where that means the same in `masked`."""
    if not names:
        return masked
    source = source.lstrip("\ufeff?")
    declared, spelled = summary_if_readable(source).parameters, _spans(source)
    for name, (first, last) in sorted(_spans(masked).items(), key=lambda item: item[1], reverse=True):
        if name in names and name in spelled:
            spelling = source[slice(*spelled[name])]
            copied = summary_if_readable(masked[:first] + spelling + masked[last:]).parameters.get(name)
            if copied is None or copied.default != declared[name].default:
                spelling = json.dumps(declared[name].default)
            masked = masked[:first] + spelling + masked[last:]
    return masked


def _spans(text: str) -> dict[str, tuple[int, int]]:
    root = composed(text)
    declarations = _entries(_entries(root).get("Parameters"))
    defaults = {name: _entries(declaration).get("Default") for name, declaration in declarations.items()}
    return {
        name: (node.start_mark.index, len(text[: node.end_mark.index].rstrip()))
        for name, node in defaults.items()
        if node is not None
    }


def composed(text: str) -> Any:
    """Return YAML's nodes, which know their place in the text."""
    import yaml

    # JSON may be indented with tabs, and YAML may not.
    return yaml.compose(text.replace("\t", " ") if text.lstrip().startswith("{") else text, Loader=yaml.SafeLoader)


def _entries(node: Any) -> dict[str, Any]:
    is_mapping = node is not None and node.id == "mapping"
    return {key.value: value for key, value in node.value if key.id == "scalar"} if is_mapping else {}
