"""Reads a JSON or YAML template into a tree that keeps meaning and drops layout."""

from __future__ import annotations

import json
from functools import lru_cache
from typing import Any, NamedTuple

from .._model.errors import StackSetError

MAX_DEPTH = 100
_STRING_TAG = "tag:yaml.org,2002:str"


class Node(NamedTuple):
    # "text", "literal" (a number, boolean, date or null, as written), "list" or "map".
    kind: str
    # A short intrinsic function such as !Ref.
    tag: str = ""
    text: str = ""
    # A map holds its keys and values in turn, sorted by key.
    children: tuple[Node, ...] = ()

    def entries(self) -> dict[str, Node]:
        if self.kind != "map":
            return {}
        return {key.text: value for key, value in zip(self.children[::2], self.children[1::2], strict=True)}


def normalized(text: str) -> str:
    """Drop a byte-order mark, and give the text Unix line ends and a final one."""
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    return text if text.endswith("\n") else text + "\n"


def parse(text: str, option: str = "template", mapping_option: str = "template_body") -> Node:
    try:
        return _tree_of(normalized(text))
    except _AliasError as error:
        raise StackSetError(f"{option} {error} Write the value out, or give a mapping in {mapping_option}.") from None
    except _UnreadableError as error:
        raise StackSetError(f"{option} {error}") from None


class _UnreadableError(Exception):
    """Its text goes on from the name of the option, as in "is not valid JSON"."""


class _AliasError(_UnreadableError):
    """Its cure depends on the option."""


# Checking, masking, comparing and the checksum all need the tree, and a large template takes a second to parse.
@lru_cache(maxsize=64)
def _tree_of(text: str) -> Node:
    if not text.lstrip().startswith(("{", "[")):
        return _parse_yaml(text)
    try:
        document = json.loads(text, parse_int=_literal, parse_float=_literal, object_pairs_hook=_JsonPairs)
    except RecursionError:
        raise _too_deep() from None
    except json.JSONDecodeError as error:
        try:
            # YAML's flow style opens with a brace too.
            return _parse_yaml(text)
        except _UnreadableError:
            raise _UnreadableError(
                f"is not valid JSON: {error.msg} at line {error.lineno}, column {error.colno}. Correct it."
            ) from None
    return _from_json(document, 1)


class _JsonPairs(list[tuple[str, Any]]):
    """This is a JSON object, with any repeated keys still in it."""


def _literal(text: str) -> Node:
    return Node("literal", text=text)


def _from_json(value: Any, depth: int) -> Node:
    if isinstance(value, Node):
        return value
    if isinstance(value, str):
        return Node("text", text=value)
    if not isinstance(value, list):
        return _literal(json.dumps(value))
    if depth > MAX_DEPTH:
        raise _too_deep()
    if isinstance(value, _JsonPairs):
        return _collection("map", "", [_from_json(part, depth + 1) for pair in value for part in pair])
    return _collection("list", "", [_from_json(item, depth + 1) for item in value])


def _collection(kind: str, tag: str, children: list[Node]) -> Node:
    if kind == "map":
        pairs = sorted(zip(children[::2], children[1::2], strict=True), key=lambda pair: pair[0])
        children = [part for pair in pairs for part in pair]
    return Node(kind, tag, children=tuple(children))


def _parse_yaml(text: str) -> Node:
    try:
        import yaml
    except ImportError:
        raise _UnreadableError("is YAML, and PyYAML is missing. Install it: pip install PyYAML") from None

    # A loader would recurse and expand before the limits are checked, so this reads events.
    resolver = yaml.resolver.Resolver()
    documents: list[Node] = []
    open_collections: list[tuple[str, str, list[Node]]] = [("list", "", documents)]
    try:
        for event in yaml.parse(text, Loader=getattr(yaml, "CSafeLoader", yaml.SafeLoader)):
            if isinstance(event, yaml.AliasEvent):
                raise _AliasError(f"uses a YAML alias{_line_of(event)}, and CloudFormation refuses aliases.")
            if isinstance(event, yaml.CollectionStartEvent):
                if len(open_collections) > MAX_DEPTH:
                    raise _too_deep()
                kind = "map" if isinstance(event, yaml.MappingStartEvent) else "list"
                open_collections.append((kind, event.tag or "", []))
            elif isinstance(event, yaml.CollectionEndEvent):
                closed = _collection(*open_collections.pop())
                open_collections[-1][2].append(closed)
            elif isinstance(event, yaml.ScalarEvent):
                resolved = resolver.resolve(yaml.ScalarNode, event.value, event.implicit)  # type: ignore[no-untyped-call]
                kind = "text" if resolved == _STRING_TAG else "literal"
                open_collections[-1][2].append(Node(kind, event.tag or "", event.value))
    except (yaml.YAMLError, UnicodeError) as error:
        raise _UnreadableError(f"is not valid YAML: {_yaml_problem(error, text)}. Correct it.") from None
    documents = [document for document in documents if document != _literal("")]
    if len(documents) != 1:
        raise _UnreadableError(f"holds {len(documents)} YAML documents. Give exactly one.")
    return documents[0]


def _line_of(event: Any) -> str:
    """An alias is not named, since an unquoted password that starts with a star reads as one."""
    return f" at line {event.start_mark.line + 1}"


def _yaml_problem(error: Exception, text: str) -> str:
    # The error's own text quotes the line, which may hold a secret.
    mark = getattr(error, "problem_mark", None)
    if mark:
        line = text.split("\n")[mark.line : mark.line + 1]
        tabbed = "\t" in "".join(line)[: mark.column + 1]
        problem = "a tab where YAML takes only spaces" if tabbed else getattr(error, "problem", "")
        return f"{problem} at line {mark.line + 1}, column {mark.column + 1}"
    return f"{getattr(error, 'reason', 'unreadable text')} at position {getattr(error, 'position', 0)}"


def _too_deep() -> _UnreadableError:
    return _UnreadableError(f"is nested more than {MAX_DEPTH} levels deep. Flatten it.")
