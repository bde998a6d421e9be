"""Reads what a resource's policies grant, one line for each grant, however the statements are spelled."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping
from itertools import product
from math import prod
from typing import Any, NamedTuple

from .._template.document import Source
from .._template.resources import Resource
from .._template.values import Choice, Secret, Symbol, Text, Value, concealed, digest, is_secret, shown

# A statement with more combinations than this is given as one line.
_MAX_COMBINATIONS = 5000
_ACCOUNT_ROOT = re.compile(r"arn:[a-z-]+:iam::([^:]+|\$\{AWS::AccountId\}):root")
_SIGNS_OF_A_POLICY = re.compile("Polic|Permission|Statement|Document|::IAM::|Access")
_MANAGED = {
    "CustomerManagedPolicyReferences": "managed policy",
    "ManagedPolicies": "managed policy",
    "ManagedPolicyArns": "managed policy",
    "PermissionsBoundary": "permissions boundary",
}
_HOLDERS = {name: f"for the {noun}" for name, noun in (("Roles", "role"), ("Users", "user"), ("Groups", "group"))}
# These properties say who holds a policy, so a change of them grants it to someone else.
_ATTACHMENTS = {
    "AWS::IAM::GroupPolicy": {"GroupName": "for the group"},
    "AWS::IAM::ManagedPolicy": _HOLDERS,
    "AWS::IAM::Policy": _HOLDERS,
    "AWS::IAM::RolePolicy": {"RoleName": "for the role"},
    "AWS::IAM::User": {"Groups": "member of the group"},
    "AWS::IAM::UserPolicy": {"UserName": "for the user"},
    "AWS::IAM::UserToGroupAddition": {"GroupName": "member of the group", "Users": "for the user"},
    "AWS::Organizations::Policy": {"TargetIds": "for the target"},
    "AWS::Serverless::Function": {"Policies": "managed policy"},
}
# These types are one statement. Each has the property that names its resource beside it.
_STATEMENT_TYPES = {
    "AWS::Events::EventBusPolicy": "EventBusName",
    "AWS::Lambda::LayerVersionPermission": "LayerVersionArn",
    "AWS::Lambda::Permission": "FunctionName",
}


class Phrase(NamedTuple):
    # Two phrases with one key grant the same. It may rest on a secret, and is never shown.
    key: str
    text: str


def may_grant(source: Source) -> bool:
    """Say whether a resource is worth searching. A policy has such a word in its type, its name or its text."""
    return _SIGNS_OF_A_POLICY.search(repr(source)) is not None


def grants_of(resource: Resource | None) -> dict[str, str]:
    """Return each grant's line, under a key that tells it from the others."""
    if resource is None or resource.exists is False:
        return {}
    properties = resource.properties
    lines = [line for statement in _statements(properties) for line in _lines(statement)]
    if resource.type in _STATEMENT_TYPES and "Action" in properties:
        lines += _lines(_as_statement(properties, _STATEMENT_TYPES[resource.type]))
    for name, words in {**_MANAGED, **_ATTACHMENTS.get(resource.type, {})}.items():
        lines += [_phrase(words, item) for item in _items(properties.get(name)) if not any(_statements(item))]
    return dict(lines)


def _items(value: Value) -> Iterator[Value]:
    """One item and a list of one are the same. Either branch of an undecided Fn::If may be taken."""
    if isinstance(value, Choice):
        value = (value.if_true, value.if_false)
    if isinstance(value, tuple):
        for item in value:
            yield from _items(item)
    elif value is not None:
        yield value


def _statements(value: Value) -> Iterator[Value]:
    for item in _items(value):
        if isinstance(item, dict) and "Statement" in item:
            yield from _items(item["Statement"])
        elif isinstance(item, dict):
            yield from _statements(tuple(item.values()))
        elif isinstance(item, (str, Text)):
            yield from _statements_in_text(item)


def _statements_in_text(value: str | Text) -> Iterator[Value]:
    """Some types take a policy as JSON text."""
    parts = value.parts if isinstance(value, Text) else (value,)
    if not any(isinstance(part, str) and '"Statement"' in part for part in parts):
        return
    text = "".join(json.dumps(part.label)[1:-1] if isinstance(part, Symbol) else part for part in parts)
    try:
        document = _from_json(json.loads(text, parse_int=str, parse_float=str))
    except (ValueError, RecursionError):
        if text.lstrip().startswith("{"):
            yield value
        return
    if isinstance(document, dict):
        # A secret could stand anywhere in the text, even in a key.
        yield from [concealed(value)] if is_secret(value) else _statements(document)


def _from_json(data: Any) -> Value:
    if isinstance(data, dict):
        return {key: _from_json(item) for key, item in data.items()}
    if isinstance(data, list):
        return tuple(map(_from_json, data))
    return data if isinstance(data, str) else json.dumps(data)


def _as_statement(properties: Mapping[str, Value], subject: str) -> dict[str, Value]:
    rest = {name: value for name, value in properties.items() if name not in ("Action", "Principal", subject)}
    rest.pop("StatementId", None)
    statement = {name: properties.get(name) for name in ("Action", "Principal")}
    return {**statement, "Effect": "Allow", "Resource": properties.get(subject), "Condition": {"": rest}}


def _lines(statement: Value) -> list[Phrase]:
    if not isinstance(statement, dict):
        return [_phrase("the statements in", statement)]
    effect = _phrase("", statement.get("Effect"))
    columns = [
        [Phrase(effect.key.lower(), effect.text.lower())],
        _column("", _actions(statement.get("Action")), _actions(statement.get("NotAction"))),
        _column("on", _plain(statement.get("Resource")), _plain(statement.get("NotResource"))),
        _column("to", _principals(statement.get("Principal")), _principals(statement.get("NotPrincipal"))),
        _condition(statement.get("Condition")),
    ]
    filled = [column for column in columns if column]
    if prod(map(len, filled)) > _MAX_COMBINATIONS:
        filled = [[_together(sorted(column), ", ")] for column in filled]
    return [_together(list(phrases), " ") for phrases in product(*filled)]


def _phrase(words: str, value: Value) -> Phrase:
    text = f"{words} {shown(value)}".strip()
    # Two secrets, or two long expressions, can look the same and yet differ.
    return Phrase(f"{text} {digest(value)}" if is_secret(value) or "...}" in text else text, text)


def _together(phrases: list[Phrase], separator: str) -> Phrase:
    keys, texts = zip(*phrases, strict=True)
    return Phrase(separator.join(filter(None, keys)), separator.join(filter(None, texts)))


def _column(word: str, listed: list[Phrase], excepted: list[Phrase]) -> list[Phrase]:
    if excepted:
        listed = [*listed, _together([_phrase("", "all but"), _together(sorted(set(excepted)), ", ")], " ")]
    return [_together([_phrase("", word), phrase], " ") for phrase in listed]


def _plain(value: Value) -> list[Phrase]:
    return [_phrase("", item) for item in _items(value)]


def _actions(value: Value) -> list[Phrase]:
    """IAM ignores case in an action."""
    return [Phrase(phrase.key.lower(), phrase.text) for phrase in _plain(value)]


def _principals(value: Value) -> list[Phrase]:
    phrases = []
    for item in _items(value):
        for kind, members in item.items() if isinstance(item, dict) else [("", item)]:
            phrases += [_principal(kind, member) for member in _items(members)]
    return phrases


def _principal(kind: str, member: Value) -> Phrase:
    """An account's id means the same as the ARN of its root, and `*` the same as `AWS: *`."""
    phrase = _phrase("" if kind in ("AWS", "Service") else kind, member)
    root = None if isinstance(member, Secret) else _ACCOUNT_ROOT.fullmatch(phrase.key)
    return Phrase(root[1], phrase.text) if root else phrase


def _condition(value: Value) -> list[Phrase]:
    tests = []
    for operator, keys in value.items() if isinstance(value, dict) else [("", value)]:
        for key, wanted in keys.items() if isinstance(keys, dict) else [("", keys)]:
            values = sorted(set(_plain(wanted)))
            if values:
                subject = f"{key} {operator}".strip()
                tests.append(_together([Phrase(subject.lower(), subject), _together(values, " or ")], " "))
    return [_together([_phrase("", "if"), _together(sorted(tests), " and ")], " ")] if tests else []
