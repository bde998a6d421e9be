"""What must not be shown of a stack set that a task only reads."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import Any

from .errors import StackSetError
from .live import StackSet
from .template import summarize
from .text import MASK


def hidden_in(stack_set: StackSet, named: Collection[str]) -> frozenset[str]:
    """The parameters that AWS masks, that the template calls NoEcho, or that the task names."""
    try:
        declared = summarize(stack_set.template).parameters if stack_set.template else {}
    except StackSetError:
        declared = {}
    return frozenset(named).union(
        (name for name, value in stack_set.parameters.items() if value == MASK),
        (name for name, declaration in declared.items() if declaration.no_echo),
    )


def without_defaults(text: str, hidden: Collection[str]) -> str | None:
    """The template with these parameters' defaults masked, or None where they cannot be located.

    They are found by position: a folded or escaped default does not stand in the text as its value.
    """
    if not hidden:
        return text
    try:
        import yaml
    except ImportError:
        return None
    # AWS may give a byte-order mark back as a question mark.
    start = len(text) - len(text.lstrip("\ufeff?"))
    body = text[start:]
    try:
        # JSON may be indented with tabs, and YAML may not.
        root = yaml.compose(body.replace("\t", " ") if body.lstrip().startswith("{") else body, Loader=yaml.SafeLoader)
    except (yaml.YAMLError, RecursionError):
        return None
    spans = {
        (default.start_mark.index, default.end_mark.index)
        for section in _values(root, ("Parameters",))
        for declaration in _values(section, hidden)
        for default in _values(declaration, ("Default",))
        if default.value
    }
    for first, last in sorted(spans, reverse=True):
        body = f'{body[:first]}"{MASK}"{body[first + len(body[first:last].rstrip()) :]}'
    return text[:start] + body


def _values(node: Any, keys: Collection[str]) -> Iterator[Any]:
    if node is not None and node.id == "mapping":
        yield from (value for key, value in node.value if key.id == "scalar" and key.value in keys)
