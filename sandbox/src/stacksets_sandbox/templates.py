"""What CloudFormation learns from a template: parameters, resources, transforms and the capabilities they need."""

from __future__ import annotations

import re
import warnings
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from .errors import invalid
from .template_syntax import format_error, read_document

_SECTIONS = frozenset(
    {"AWSTemplateFormatVersion", "Description", "Metadata", "Parameters", "Rules", "Mappings", "Conditions"}
    | {"Transform", "Resources", "Outputs", "Hooks"}
)
# Each IAM type that needs a capability, with the property that gives it a custom name.
_IAM_TYPES = {
    "AWS::IAM::AccessKey": None,
    "AWS::IAM::Group": "GroupName",
    "AWS::IAM::GroupPolicy": None,
    "AWS::IAM::InstanceProfile": "InstanceProfileName",
    "AWS::IAM::ManagedPolicy": "ManagedPolicyName",
    "AWS::IAM::Policy": None,
    "AWS::IAM::Role": "RoleName",
    "AWS::IAM::RolePolicy": None,
    "AWS::IAM::User": "UserName",
    "AWS::IAM::UserPolicy": None,
    "AWS::IAM::UserToGroupAddition": None,
}
_RULES = {
    "String": ("AllowedPattern", "MinLength", "MaxLength"),
    "CommaDelimitedList": ("AllowedPattern",),
    "Number": ("MinValue", "MaxValue"),
}
_MAX_ENTRIES = {"Parameters": 200, "Resources": 500, "Outputs": 200}


@dataclass(frozen=True)
class Declaration:
    type: str
    default: str | None
    no_echo: bool
    description: str | None
    allowed_values: tuple[str, ...] | None
    # AllowedPattern, MinLength, MaxLength, MinValue and MaxValue, as far as they are given.
    rules: dict[str, str]

    @property
    def is_list(self) -> bool:
        return self.type == "CommaDelimitedList" or self.type.startswith("List<")

    @property
    def is_ssm(self) -> bool:
        return self.type.startswith("AWS::SSM::Parameter::Value<")

    def items(self, value: str) -> list[str]:
        return [item.strip() for item in value.split(",")] if self.is_list else [value]

    def allows(self, value: str) -> bool:
        return self.allowed_values is None or all(item in self.allowed_values for item in self.items(value))

    def broken_rule(self, value: str) -> str | None:
        return next((rule for rule in self.rules if not self._keeps(rule, value)), None)

    def _keeps(self, rule: str, value: str) -> bool:
        bound = self.rules[rule]
        try:
            if rule == "AllowedPattern":
                with warnings.catch_warnings():
                    # Python warns of a class that Java reads otherwise.
                    warnings.simplefilter("error", FutureWarning)
                    return all(re.fullmatch(bound, item) for item in self.items(value))
            size = float(value) if rule.endswith("Value") else len(value)
            return size >= float(bound) if rule.startswith("Min") else size <= float(bound)
        except (re.error, FutureWarning, ValueError):
            # The pattern is in a dialect that only Java reads, or the value is known only later.
            return True


@dataclass(frozen=True, eq=False)
class Template:
    body: str
    document: dict[str, Any]
    description: str | None
    parameters: dict[str, Declaration]
    resources: dict[str, str]  # logical id -> type
    transforms: tuple[str, ...]
    capabilities: tuple[str, ...]

    @property
    def needs_expansion(self) -> bool:
        return "CAPABILITY_AUTO_EXPAND" in self.capabilities

    @property
    def iam_types(self) -> list[str]:
        return sorted(set(self.resources.values()) & set(_IAM_TYPES))

    def is_secret(self, key: str) -> bool:
        return key in self.parameters and self.parameters[key].no_echo

    def missing_capabilities(self, given: Collection[str]) -> list[str]:
        held = {*given, "CAPABILITY_IAM"} if "CAPABILITY_NAMED_IAM" in given else given
        return [capability for capability in self.capabilities if capability not in held]


@lru_cache(maxsize=64)
def parse_template(body: str) -> Template:
    document = read_document(body)
    if not isinstance(document, dict):
        raise format_error("unsupported structure.")
    transforms = tuple(dict.fromkeys([*_macro_names(document.get("Transform")), *_inline_macros(document)]))
    unknown = sorted(set(document) - _SECTIONS)
    if unknown and not transforms:
        raise invalid(f"Invalid template property or properties [{', '.join(unknown)}]")
    if not document.get("Resources"):
        raise format_error("At least one Resources member must be defined.")
    description = document.get("Description", "")
    if not isinstance(description, str):
        raise format_error("Every Description member must be a string.")
    resources = _section(document, "Resources", "Type")
    _section(document, "Outputs", "Value")
    return Template(
        body,
        document,
        description or None,
        {name: _declaration(entry) for name, entry in _section(document, "Parameters", "Type").items()},
        {name: entry["Type"] for name, entry in resources.items()},
        transforms,
        _capabilities(resources.values(), bool(transforms)),
    )


def _section(document: dict[str, Any], section: str, required: str) -> dict[str, dict[str, Any]]:
    content = document.get(section) or {}
    if not isinstance(content, dict):
        raise format_error(f"Any {section} member must be a JSON object.")
    if len(content) > _MAX_ENTRIES[section]:
        raise format_error(f"{section} count {len(content)} is greater than max allowed {_MAX_ENTRIES[section]}")
    entries = {name: entry for name, entry in content.items() if not name.startswith("Fn::")}
    for name, entry in entries.items():
        if not isinstance(entry, dict) or required not in entry:
            raise format_error(f"[/{section}/{name}] Every {section} object must contain a {required} member.")
        if required == "Type" and not isinstance(entry["Type"], str):
            raise format_error(f"[/{section}/{name}/Type] Every Type member must be a string.")
    return entries


def _declaration(entry: dict[str, Any]) -> Declaration:
    default, allowed = entry.get("Default"), entry.get("AllowedValues")
    if not isinstance(default, str | None):
        raise format_error("Every Default member must be a string.")
    if not isinstance(allowed, list | None):
        raise format_error("Every AllowedValues member must be a list.")
    return Declaration(
        entry["Type"],
        default,
        str(entry.get("NoEcho")).lower() in ("true", "yes", "on"),
        str(entry.get("Description", "")) or None,
        None if allowed is None else tuple(map(str, allowed)),
        {rule: str(entry[rule]) for rule in _RULES.get(entry["Type"], ()) if rule in entry},
    )


def _capabilities(resources: Collection[dict[str, Any]], has_transforms: bool) -> tuple[str, ...]:
    iam = [resource for resource in resources if resource["Type"] in _IAM_TYPES]
    named = any(isinstance(r.get("Properties"), dict) and _IAM_TYPES[r["Type"]] in r["Properties"] for r in iam)
    needed = ["CAPABILITY_NAMED_IAM" if named else "CAPABILITY_IAM"] if iam else []
    if has_transforms or any(resource["Type"] == "AWS::CloudFormation::Stack" for resource in resources):
        needed.append("CAPABILITY_AUTO_EXPAND")
    return tuple(needed)


def _macro_names(value: Any) -> Iterator[str]:
    for macro in value if isinstance(value, list) else [value]:
        name = macro.get("Name") if isinstance(macro, dict) else macro
        if name:
            yield str(name)


def _inline_macros(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        yield from _macro_names(value.get("Fn::Transform"))
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from _inline_macros(item)
