"""Keeps NoEcho values out of text that we did not write: AWS's reasons, errors and templates."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator, Mapping

from .parameters import Sourced
from .text import MASK, as_read_back

# A shorter secret is masked only as a whole word: "1" must not eat the digits of an account id.
_SHORT = 6


class Secrets:
    def __init__(self) -> None:
        self._forms: frozenset[str] = frozenset()
        self._pattern: re.Pattern[str] | None = None

    def add(self, values: Iterable[object]) -> None:
        forms = self._forms | {form for value in values for text in _texts(value) for form in _forms(text)}
        if forms != self._forms:
            self._forms = forms
            self._pattern = re.compile("|".join(map(_pattern, sorted(forms, key=len, reverse=True))))

    def scrub(self, text: str) -> str:
        return self._pattern.sub(MASK, text) if self._pattern else text


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, Sourced):
        yield from _texts(value.text)
    elif isinstance(value, Mapping):
        yield from _texts(value.get("value"))
    elif isinstance(value, (list, tuple)):
        for item in value:
            yield from _texts(item)
    elif value is not None:
        yield str(value).lower() if isinstance(value, bool) else str(value)


def _forms(text: str) -> set[str]:
    """The ways in which a value gets quoted: escaped, doubled quotes, question marks, line by line."""
    lines = (line.strip() for line in text.splitlines())
    forms = {text, as_read_back(text), json.dumps(text)[1:-1], text.replace("'", "''"), *lines}
    forms.add(json.dumps(text, ensure_ascii=False)[1:-1])
    return {form for form in forms if form.strip() and form != MASK}


def _pattern(form: str) -> str:
    escaped = re.escape(form)
    return escaped if len(form) >= _SHORT else rf"(?<![A-Za-z0-9-]){escaped}(?![A-Za-z0-9-])"
