"""Keeps NoEcho values out of text that we did not write: AWS's reasons, errors and templates."""

from __future__ import annotations

import difflib
import json
import re
from collections.abc import Collection, Iterable, Iterator, Mapping

from .errors import near_matches
from .live import Live, StackSet
from .parameters import Sourced
from .summary import Summary
from .text import MASK, as_read_back
from .wanted import Wanted

# A shorter secret is masked only as a whole word: "1" must not eat the digits of an account id.
_SHORT = 6


def hidden_names(named: Iterable[str], summary: Summary | None, stack_set: StackSet | None) -> frozenset[str]:
    """These parameters are never shown: the task names them, the template calls them NoEcho, or AWS masks them."""
    declared = summary.parameters if summary else {}
    stored = stack_set.parameters if stack_set else {}
    no_echo = {name for name, declaration in declared.items() if declaration.no_echo}
    masked = {name for name, value in stored.items() if value == MASK}
    return frozenset(named) | no_echo | masked


def hidden_for(wanted: Wanted, live: Live) -> frozenset[str]:
    return hidden_names(wanted.no_log_parameters, live.summary, live.stack_set)


def unknown_hidden_name(given: str, known: Collection[str]) -> str:
    """Describe an item of `no_log_parameters` that is no parameter. Unless it is near one, it may be the secret."""
    close = given.isalnum() and difflib.get_close_matches(given.lower(), map(str.lower, known), cutoff=0.75)
    if close:
        return f"no_log_parameters: the template has no parameter {given!r}. {near_matches(given, known)}"
    return (
        "no_log_parameters: the template has no parameter that is named as one of the items. "
        f"Give names, and not values. {near_matches('', known)}"
    )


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
    """Return the ways in which a value gets quoted: escaped, with doubled quotes or question marks, or line by line."""
    lines = (line.strip() for line in text.splitlines())
    forms = {text, as_read_back(text), json.dumps(text)[1:-1], text.replace("'", "''"), *lines}
    forms.add(json.dumps(text, ensure_ascii=False)[1:-1])
    return {form for form in forms if form.strip() and form != MASK}


def _pattern(form: str) -> str:
    escaped = re.escape(form)
    return escaped if len(form) >= _SHORT else rf"(?<![A-Za-z0-9-]){escaped}(?![A-Za-z0-9-])"
