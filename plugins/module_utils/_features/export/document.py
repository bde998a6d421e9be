"""Writes YAML with comments, which PyYAML cannot. Text stays text for YAML and for Jinja."""

from __future__ import annotations

import json
import re
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ..._model.text import printable

_WIDTH = 120
_LONGEST_COMMENT = 2000
_PLAIN = re.compile(r"[A-Za-z/]([A-Za-z0-9_./ -]*[A-Za-z0-9_./-])?")
_YAML_WORDS = frozenset(("y", "n", "yes", "no", "on", "off", "true", "false", "null"))


def looks_like_jinja(text: str) -> bool:
    return bool(re.search(r"\{[{%#]|#jinja2:", text))


def comment(text: str, indent: str = "") -> list[str]:
    lead = f"{indent}# "
    line = printable(text, _LONGEST_COMMENT)
    return textwrap.wrap(line, _WIDTH, initial_indent=lead, subsequent_indent=lead, break_on_hyphens=False)


def scalar(value: str | int) -> str:
    if isinstance(value, int):
        return str(value).lower()
    if _PLAIN.fullmatch(value) and value.lower() not in _YAML_WORDS:
        return value
    # JSON's escapes are YAML's too, but JSON lets through characters that YAML takes for line ends, or refuses.
    quoted = "".join(map(_escaped, json.dumps(value, ensure_ascii=False)))
    return f"!unsafe {quoted}" if looks_like_jinja(value) else quoted


def _escaped(char: str) -> str:
    if char.isprintable():
        return char
    return f"\\u{ord(char):04x}" if ord(char) < 0x10000 else f"\\U{ord(char):08x}"


class YamlWriter:
    def __init__(self, remarks: Mapping[str, str]) -> None:
        """An item of a list that is among `remarks` gets that comment."""
        self._remarks = remarks

    def item(self, mapping: Mapping[str, Any], indent: str, comments: Mapping[str, Sequence[str]]) -> list[str]:
        """Write a mapping as an item of a list. A comment stands above its key, or else above the item."""
        first, *others = mapping
        lines = [
            line for key in comments if key not in others for text in comments[key] for line in comment(text, indent)
        ]
        opening, *rest = self.pair(first, mapping[first], f"{indent}  ")
        lines += [f"{indent}- {opening.lstrip()}", *rest]
        for key in others:
            lines += [line for text in comments.get(key, ()) for line in comment(text, f"{indent}  ")]
            lines += self.pair(key, mapping[key], f"{indent}  ")
        return lines

    def pair(self, key: str, value: Any, indent: str = "") -> list[str]:
        head, inner = f"{indent}{scalar(key)}:", f"{indent}  "
        if isinstance(value, Mapping):
            if all(item is True for item in value.values()) and len(value) < 2:
                return [f"{head} {{{''.join(f'{name}: true' for name in value)}}}"]
            return [head, *(line for name, item in value.items() for line in self.pair(name, item, inner))]
        if not isinstance(value, list):
            return [f"{head} {scalar(value)}"]
        if isinstance(value[0], Mapping):
            return [head, *(line for item in value for line in self.item(item, inner, {}))]
        line = f"{head} [{', '.join(map(scalar, value))}]"
        if len(line) <= _WIDTH and self._remarks.keys().isdisjoint(value):
            return [line]
        return [f"{head} [", *self._filled(value, inner), f"{indent}]"]

    def _filled(self, items: Sequence[str], indent: str) -> Iterator[str]:
        line = ""
        for item in items:
            text = f"{scalar(item)},"
            if item in self._remarks:
                yield f"{indent}{text}  # {printable(self._remarks[item], _WIDTH)}"
            elif line and len(f"{line} {text}") <= _WIDTH:
                line += f" {text}"
            else:
                if line:
                    yield line
                line = f"{indent}{text}"
        if line:
            yield line
