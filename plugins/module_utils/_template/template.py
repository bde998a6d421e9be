"""What a template declares, and whether two templates are the same."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from enum import Enum

from .._model.errors import StackSetError
from .._model.limits import MAX_TEMPLATE_BYTES
from .._model.text import as_read_back
from .tree import Node, normalized, parse

# The IAM resources that need a capability, with the property that makes it CAPABILITY_NAMED_IAM.
_IAM_NAME_PROPERTIES = {
    "AWS::IAM::Role": "RoleName",
    "AWS::IAM::User": "UserName",
    "AWS::IAM::Group": "GroupName",
    "AWS::IAM::ManagedPolicy": "ManagedPolicyName",
    "AWS::IAM::InstanceProfile": "InstanceProfileName",
    "AWS::IAM::Policy": "",
    "AWS::IAM::AccessKey": "",
    "AWS::IAM::UserToGroupAddition": "",
}


@dataclass(frozen=True)
class Declaration:
    type: str = "String"
    default: str | None = field(default=None, repr=False)
    no_echo: bool = False
    allowed_values: tuple[str, ...] = ()


@dataclass(frozen=True)
class Summary:
    parameters: Mapping[str, Declaration] = field(default_factory=dict)
    capabilities: frozenset[str] = frozenset()
    transforms: tuple[str, ...] = ()


class Likeness(Enum):
    SAME = "same"
    SAME_IN_ASCII = "same but for characters that AWS gives back as question marks"
    DIFFERENT = "different"


def size_of(text: str) -> int:
    return len(text.encode("utf-8", "replace"))


def checked(text: str, option: str) -> str:
    """The text itself, if it can be a template."""
    if size_of(text) > MAX_TEMPLATE_BYTES:
        raise StackSetError(
            f"{option} has {size_of(text):,} bytes, and AWS takes 1 MB at most. Split it into several stack sets."
        )
    if "Resources" not in parse(text, option).entries():
        raise StackSetError(
            f"{option} is not a CloudFormation template: it has no top-level Resources. "
            "Give a file's path in template, and a template's text in template_body."
        )
    return text


def compare(wanted: str, live: str) -> Likeness:
    if _same(wanted, live):
        return Likeness.SAME
    # A byte-order mark comes back as a question mark too.
    plain, live = wanted.removeprefix("\ufeff"), live.removeprefix("?")
    if _same(as_read_back(plain), live):
        return Likeness.SAME if plain.isascii() else Likeness.SAME_IN_ASCII
    return Likeness.DIFFERENT


def digest(text: str) -> str:
    """Equal for templates that compare as the same."""
    return hashlib.sha256(json.dumps(parse(text, "template")).encode()).hexdigest()


def summarize(text: str) -> Summary:
    """What GetTemplateSummary would say, for a template that is too large to send to it."""
    root = parse(text, "template")
    sections = root.entries()
    declared = sections["Parameters"].entries() if "Parameters" in sections else {}
    resources = sections["Resources"].entries().values() if "Resources" in sections else ()
    capabilities = {_capability(resource.entries()) for resource in resources} - {""}
    return Summary(
        parameters={name: _declaration(node.entries()) for name, node in declared.items()},
        capabilities=frozenset(capabilities),
        transforms=tuple(_texts(sections["Transform"])) if "Transform" in sections else (),
    )


def defaults_of(text: str | None, names: frozenset[str]) -> list[str]:
    """The defaults of NoEcho parameters and of those named, which stand in the template's text."""
    try:
        declared = summarize(text).parameters if text else {}
    except StackSetError:
        return []
    return [item.default for name, item in declared.items() if item.default and (item.no_echo or name in names)]


def _same(first: str, second: str) -> bool:
    if normalized(first) == normalized(second):
        return True
    try:
        return parse(first, "template") == parse(second, "template")
    except StackSetError:
        return False


def _texts(node: Node) -> Iterator[str]:
    if node.kind == "list":
        for child in node.children:
            yield from _texts(child)
    elif node.kind == "map":
        yield node.entries().get("Name", node).text
    else:
        yield node.text


def _declaration(fields: dict[str, Node]) -> Declaration:
    def values(key: str) -> tuple[str, ...]:
        return tuple(_texts(fields[key])) if key in fields else ()

    return Declaration(
        type="".join(values("Type")) or "String",
        default=",".join(values("Default")) if "Default" in fields else None,
        no_echo="".join(values("NoEcho")).lower() in ("true", "yes", "on"),
        allowed_values=values("AllowedValues"),
    )


def _capability(resource: dict[str, Node]) -> str:
    name_property = _IAM_NAME_PROPERTIES.get(resource["Type"].text) if "Type" in resource else None
    if name_property is None:
        return ""
    named = "Properties" in resource and name_property in resource["Properties"].entries()
    return "CAPABILITY_NAMED_IAM" if named else "CAPABILITY_IAM"
