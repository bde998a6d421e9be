"""botocore's service models, and the checks that AWS makes with them before it looks at a request."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

from botocore.loaders import Loader
from botocore.model import ServiceModel

from .errors import AwsError

# botocore's shapes differ by subclass and its stubs do not say how, so they are Any here.
Shape = Any

_PYTHON_TYPES: dict[str, Any] = {
    "structure": Mapping,
    "list": (list, tuple),
    "string": str,
    "integer": int,
    "boolean": bool,
}


@cache
def service_model(service: str) -> ServiceModel:
    # A loader of our own, because a session would read the user's AWS configuration.
    return ServiceModel(Loader().load_service_model(service, "service-2"), service)


def operation_model(service: str, action: str) -> Any:
    model = service_model(service)
    if action not in model.operation_names:
        raise AwsError("InvalidAction", f"Could not find operation {action} for version {model.api_version}")
    return model.operation_model(action)


def violation(value: object, path: str, rule: str) -> str:
    shown = "null" if value is None else f"'{str(value)[:200]}'"
    return f"Value {shown} at '{path}' failed to satisfy constraint: Member must {rule}"


def constraint_error(*violations: str, code: str = "ValidationError") -> AwsError:
    noun = "error" if len(violations) == 1 else "errors"
    return AwsError(code, f"{len(violations)} validation {noun} detected: {'; '.join(violations)}")


def validate(service: str, action: str, params: Mapping[str, Any]) -> None:
    shape = operation_model(service, action).input_shape
    violations = list(_violations(shape, params, "")) if shape else []
    if violations:
        code = {"organizations": "InvalidInputException", "account": "ValidationException"}.get(
            service, "ValidationError"
        )
        raise constraint_error(*violations, code=code)


def _violations(shape: Shape, value: Any, path: str) -> Iterator[str]:
    kind = shape.type_name
    if not isinstance(value, _PYTHON_TYPES.get(kind, object)):
        yield violation(value, path, f"be of type {kind}")
    elif kind == "structure":
        yield from _member_violations(shape, value, f"{path}." if path else "")
    else:
        if shape.metadata:
            yield from (violation(value, path, rule) for rule in _broken_rules(shape.metadata, value))
        if kind == "list":
            for position, item in enumerate(value, 1):
                yield from _violations(shape.member, item, f"{path}.{position}.member")


def _member_violations(shape: Shape, value: Mapping[str, Any], prefix: str) -> Iterator[str]:
    for name in shape.required_members:
        if name not in value:
            yield violation(None, prefix + name[0].lower() + name[1:], "not be null")
    for name, item in value.items():
        path = prefix + name[:1].lower() + name[1:]
        if name in shape.members:
            yield from _violations(shape.members[name], item, path)
        else:
            yield violation(name, path, f"be one of {', '.join(shape.members)}")


def _broken_rules(constraints: Mapping[str, Any], value: Any) -> Iterator[str]:
    if isinstance(value, (int, str, list, tuple)):
        measure, size = ("value", value) if isinstance(value, int) else ("length", len(value))
        if size < constraints.get("min", size):
            yield f"have {measure} greater than or equal to {constraints['min']}"
        if size > constraints.get("max", size):
            yield f"have {measure} less than or equal to {constraints['max']}"
    if "enum" in constraints and value not in constraints["enum"]:
        yield f"satisfy enum value set: [{', '.join(constraints['enum'])}]"
    pattern = _compiled(constraints["pattern"]) if "pattern" in constraints else None
    if pattern and not pattern.fullmatch(value):
        yield f"satisfy regular expression pattern: {pattern.pattern}"


@cache
def _compiled(pattern: str) -> re.Pattern[str] | None:
    try:
        return re.compile(pattern)
    except re.error:  # the models hold Java's patterns, and Python lacks \p{...}
        return None
