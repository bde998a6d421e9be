"""Turns YAML values into CloudFormation's text, and compares them with live ones."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from .constraints import violation
from .errors import StackSetError, key_name, near_matches
from .summary import Declaration, Summary
from .text import MASK, same_text, size_of, trimmed
from .unquoted import QUOTE_IT, doubt_about

MAX_VALUE_BYTES = 4096
_SPELLINGS = {True: ("true", "yes", "on"), False: ("false", "no", "off")}


@dataclass(frozen=True)
class Sourced:
    """This value comes from elsewhere, such as another set's output. An approval covers the source, not the text."""

    source: str
    # None in a dry run ahead of the source.
    text: str | None = field(default=None, repr=False)

    @property
    def placeholder(self) -> str:
        return f"({self.source}, not known yet)"


@dataclass(frozen=True)
class Value:
    # None keeps the value that AWS has.
    text: str | None = field(default=None, repr=False)
    boolean: bool = False
    no_echo: bool = False
    # It is blank, as an unanswered survey question is, and the task did not write {value: ""}.
    accidental_blank: bool = False
    source: str | None = None
    is_list: bool = False
    # What YAML may have done to it.
    doubt: str | None = field(default=None, compare=False)
    # The entry of `override_rules` that gave it.
    rule: str | None = field(default=None, compare=False)

    def matches(self, live: str) -> bool:
        """Say whether AWS has this value. A masked one cannot tell, and so counts as the same."""
        if self.text is None or live == MASK:
            return True
        if self.boolean:
            return self.text.lower() == live.lower()
        stored = trimmed(live, True) if self.is_list else live
        return same_text(self.text, live) or same_text(trimmed(self.text, self.is_list), stored)

    def over(self, has_previous: bool) -> Value:
        """Return the value to use where one may be stored already. A secret is never blanked by accident."""
        return Value(no_echo=True) if has_previous and self.no_echo and self.accidental_blank else self


# Sorted by name, and hashable, so that places with equal overrides can share a call.
Overrides = tuple[tuple[str, Value], ...]


def render_all(
    given: Mapping[str, object], declared: Mapping[str, Declaration], hidden: frozenset[str], option: str
) -> dict[str, Value]:
    """A null counts as not listed. A name that the template lacks is taken as a hidden String."""
    values = {}
    for key, raw in given.items():
        name = str(key)
        declaration = declared.get(name, Declaration())
        shown = name in declared and name not in hidden and not declaration.no_echo
        if is_listed(raw):
            value = _render(raw, declaration, f"{option}.{name}", shown)
            written = raw.get("value") if isinstance(raw, Mapping) else raw
            values[name] = replace(value, doubt=doubt_about(written, name, declaration)) if name in declared else value
    return values


def is_listed(raw: object) -> bool:
    return raw is not None and raw != {"value": None}


def undeclared(values: Mapping[str, Value], declared: Mapping[str, Declaration], option: str) -> list[str]:
    return [
        f"{option}: the template has no parameter {key_name(name)!r}. {near_matches(name, declared)}"
        for name in values
        if name not in declared
    ]


def indirect_names(texts: Mapping[str, str | None], summary: Summary) -> set[str]:
    """These values only point to others, which AWS looks up when it deploys, and which no task can compare."""
    in_ssm = {name for name, declaration in summary.parameters.items() if declaration.is_ssm}
    return {name for name, text in texts.items() if name in in_ssm or "{{resolve:" in (text or "")}


def no_echo_texts(values: Mapping[str, Value]) -> dict[str, str]:
    return {name: value.text for name, value in values.items() if value.no_echo and value.text is not None}


def _render(raw: object, declaration: Declaration, option: str, shown: bool) -> Value:
    if isinstance(raw, Sourced):
        if raw.text is None:
            return Value(raw.placeholder, no_echo=declaration.no_echo, source=raw.source)
        return replace(_render({"value": raw.text}, declaration, option, shown), source=raw.source)
    explicit = isinstance(raw, Mapping)
    if isinstance(raw, Mapping):
        keep = str(raw.get("use_previous_value", False)).lower() in _SPELLINGS[True]
        if set(raw) - {"value", "use_previous_value"} or keep == (raw.get("value") is not None):
            raise StackSetError(
                f"{option} is a mapping. Write the value itself, {{value: ...}} or {{use_previous_value: true}}; "
                "for JSON, pass it through to_json and string."
            )
        raw = MASK if keep else raw["value"]
    items = raw if isinstance(raw, (list, tuple)) else [raw]
    texts = [_scalar(item, declaration, option, shown) for item in items]
    text = ",".join(texts)
    if text == MASK:
        return Value(no_echo=declaration.no_echo)
    if MASK in texts:
        raise StackSetError(
            f"{option} holds {MASK} among its items, and only a whole value can be kept. Give them all."
        )
    blank = text == "" and not explicit
    if size_of(text) > MAX_VALUE_BYTES:
        raise StackSetError(f"{option} has {size_of(text):,} bytes, and AWS takes {MAX_VALUE_BYTES:,}. Shorten it.")
    problem = None if blank and declaration.no_echo else problem_with(text, declaration, option, shown)
    if problem:
        unquoted = not declaration.is_numeric and not all(isinstance(item, str) for item in items)
        raise StackSetError(f"{problem} YAML may have changed it. {QUOTE_IT}" if unquoted else problem)
    return Value(text, isinstance(raw, bool), declaration.no_echo, blank, is_list=declaration.is_list)


def _scalar(raw: object, declaration: Declaration, option: str, shown: bool) -> str:
    if isinstance(raw, bool):
        spelled = (allowed for allowed in declaration.allowed_values if allowed.lower() in _SPELLINGS[raw])
        return next(spelled, _SPELLINGS[raw][0])
    if isinstance(raw, float) and not declaration.is_numeric:
        raise StackSetError(
            f"{option} is {f'the float {raw}' if shown else 'a float'}, and YAML turns 1.10 into 1.1. "
            "Put the value in quotes."
        )
    if not isinstance(raw, (str, int, float)):
        raise StackSetError(f"{option} holds a null, a list or a mapping inside it. Give text, or a flat list.")
    return str(raw)


def problem_with(text: str, declaration: Declaration, option: str, shown: bool) -> str | None:
    broken = violation(text, declaration, shown)
    at_fault = f"{option} is {text!r}" if shown else f"{option} has a hidden value"
    return broken and f"{at_fault}, {broken}"


def doubts(values: Iterable[tuple[str, Value]], option: str) -> list[str]:
    return [f"{option}.{name} {value.doubt}" for name, value in values if value.doubt]
