"""Keeps NoEcho values out of text that we did not write: AWS's reasons, errors and templates."""

from __future__ import annotations

import difflib
import json
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import suppress

from .errors import near_matches
from .live import Live, StackSet
from .parameters import Sourced
from .summary import Summary
from .text import MASK, as_read_back
from .wanted import Wanted

# A shorter secret is masked only as a whole word: "1" must not eat the digits of an account id.
_SHORT = 6
_FAILED_RESOURCE = re.compile(r"ResourceLogicalId:(?P<logical_id>\w+),.*?ResourceStatusReason:", re.DOTALL)
# AWS puts a handler's whole message in double quotes.
_QUOTE_OR_WORD = re.compile(r"""(?<!\w)'[^']*'|\[[^]]*\]|\{[^}]*\}|[^\s"]+""")
_ORDINARY = re.compile(r"[A-Za-z][a-z]{0,11}|[0-9]{0,3}")


def hidden_names(named: Iterable[str], summary: Summary | None, stack_set: StackSet | None) -> frozenset[str]:
    """These parameters are never shown: the task names them, the template calls them NoEcho, or AWS masks them."""
    declared = summary.parameters if summary else {}
    stored = stack_set.parameters if stack_set else {}
    no_echo = {name for name, declaration in declared.items() if declaration.no_echo}
    masked = {name for name, value in stored.items() if value == MASK}
    return frozenset(named) | no_echo | masked


def marked_hidden(wanted: Wanted, live: Live) -> frozenset[str]:
    """These stay the same as a task goes on, so digests leave out these parameters and no others."""
    return hidden_names(wanted.no_log_parameters, live.summary, live.stack_set)


def hidden_for(wanted: Wanted, live: Live) -> frozenset[str]:
    """Return the parameters that a task never shows, which include any that may be hidden under another name."""
    hidden, declared, stored = marked_hidden(wanted, live), live.declared.keys(), live.stored_parameters.keys()
    if not hidden <= declared | stored:
        # A name is misspelt, and any parameter may be the one that was meant.
        return hidden.union(declared, stored)
    may_be_renamed = live.summary is not None and not hidden <= stored
    return hidden.union(stored - declared) if may_be_renamed else hidden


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
        self.takes_unknown: Callable[[str], bool] = lambda _logical_id: False
        self._template_words: frozenset[str] = frozenset()
        # The task hides these parameters, though a template may not.
        self.named: frozenset[str] = frozenset()

    def add(self, values: Iterable[object]) -> None:
        forms = self._forms | {form for value in values for text in _texts(value) for form in _forms(text)}
        if forms != self._forms:
            self._forms = forms
            self._pattern = re.compile("|".join(map(_pattern, sorted(forms, key=len, reverse=True))))

    def scrub(self, text: str) -> str:
        return self._pattern.sub(MASK, text) if self._pattern else text

    def beware_of(self, takes_unknown: Callable[[str], bool], template: str) -> None:
        """Note which resources of a template take a NoEcho value that the task was not given."""
        self.takes_unknown, self._template_words = takes_unknown, frozenset(re.findall(r"\w+", template))

    def scrub_reason(self, reason: str) -> str:
        """An unknown value cannot be searched for, so only the ordinary words of such a resource's failure stay."""
        reason = self.scrub(reason)
        failure = _FAILED_RESOURCE.search(reason)
        if failure is None or not self.takes_unknown(failure["logical_id"]):
            return reason
        return reason[: failure.end()] + self.ordinary_words(reason[failure.end() :])

    def ordinary_words(self, text: str) -> str:
        return _QUOTE_OR_WORD.sub(self._if_ordinary, self.scrub(text))

    def _if_ordinary(self, found: re.Match[str]) -> str:
        word = found[0].strip("().,:;")
        return found[0] if _ORDINARY.fullmatch(word) or word in self._template_words else MASK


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
    """Return the ways in which a value or a part of it gets quoted: escaped, with doubled quotes or question marks."""
    forms = set()
    for part in {text, *(part.strip() for part in _parts(text) if any(map(str.isalnum, part)))}:
        forms |= {part, as_read_back(part), part.replace("'", "''")}
        forms |= {json.dumps(part, ensure_ascii=in_ascii)[1:-1] for in_ascii in (True, False)}
    return {form for form in forms if form.strip() and form != MASK}


def _parts(text: str) -> list[str]:
    """A resource may get a secret's lines, the items of a list or the values in JSON, and quote just one."""
    if text.lstrip().startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            return [line for value in _values_in(json.loads(text)) for line in (value, *value.splitlines())]
    return [*text.splitlines(), *re.split(r"[,\r\n]", text)]


def _values_in(data: object) -> Iterator[str]:
    if isinstance(data, (dict, list)):
        for item in data.values() if isinstance(data, dict) else data:
            yield from _values_in(item)
    elif data is not None and not isinstance(data, bool):
        yield str(data)


def _pattern(form: str) -> str:
    escaped = re.escape(form)
    return escaped if len(form) >= _SHORT else rf"(?<![A-Za-z0-9-]){escaped}(?![A-Za-z0-9-])"
