"""Reads a template's JSON or YAML. Scalars stay text, as written, and short intrinsics take their long form."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any

import yaml

from .errors import AwsError, invalid

MAX_DEPTH = 100
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


def format_error(detail: str) -> AwsError:
    return invalid(f"Template format error: {detail}")


def read_document(body: str) -> Any:
    text = body.removeprefix("\ufeff")
    looks_like_json = text.lstrip().startswith("{")
    if looks_like_json:
        try:
            return _with_text_scalars(json.loads(text, parse_int=str, parse_float=str, strict=False), 0)
        except (ValueError, RecursionError):
            pass  # YAML's flow style starts with a brace too
    try:
        events = yaml.parse(text, Loader=_LOADER)
        documents = [_node(event, events, 0) for event in events if isinstance(event, yaml.NodeEvent)]
    except (yaml.YAMLError, UnicodeError) as error:
        mark = getattr(error, "problem_mark", None)
        place = f" (line {mark.line + 1}, column {mark.column + 1})" if mark else ""
        raise format_error(f"{'JSON' if looks_like_json else 'YAML'} not well-formed.{place}") from None
    return documents[0] if len(documents) == 1 else None


def _check_depth(depth: int) -> None:
    if depth > MAX_DEPTH:
        raise format_error(f"The template is nested more than {MAX_DEPTH} levels deep.")


def _with_text_scalars(value: Any, depth: int) -> Any:
    _check_depth(depth)
    if isinstance(value, dict):
        return {key: _with_text_scalars(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list):
        return [_with_text_scalars(item, depth + 1) for item in value]
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def _node(event: Any, events: Iterator[Any], depth: int) -> Any:
    _check_depth(depth)
    if isinstance(event, yaml.AliasEvent):
        raise invalid("Template error: YAML aliases are not allowed in CloudFormation templates")
    value: Any = event.value if isinstance(event, yaml.ScalarEvent) else _children(events, depth + 1)
    if isinstance(event, yaml.MappingStartEvent):
        if not all(isinstance(key, str) for key in value[::2]):
            raise format_error("map keys must be strings; received a map instead")
        value = dict(zip(value[::2], value[1::2], strict=True))
    if event.tag and event.tag.startswith("!"):
        name = event.tag[1:]
        if name == "GetAtt" and isinstance(value, str):
            value = value.split(".", 1)
        return {name if name in ("Ref", "Condition") else f"Fn::{name}": value}
    return value


def _children(events: Iterator[Any], depth: int) -> list[Any]:
    children = []
    while not isinstance(event := next(events), yaml.CollectionEndEvent):
        children.append(_node(event, events, depth))
    return children
