"""Asks AWS's cloudformation-validate for a template's errors, where that package is installed."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import cache
from importlib import import_module
from typing import Any

from .._model.preview import WHOLE_STACK

# Its list of types ages with the package, so the registry is asked for those.
_UNKNOWN_TYPE = "F3006"


@cache
def _validator() -> tuple[Any, Any] | None:
    try:
        package = import_module("cloudformation_validate")
        return package, package.CompositeEngine()
    except (ImportError, OSError, AttributeError):
        # Its native library does not load on an old glibc.
        return None


def lint_errors(text: str, region: str, values: Mapping[str, str], has_secrets: bool) -> Iterator[tuple[str, str]]:
    """Yield the logical id and the message of each error."""
    loaded = _validator()
    if loaded is None:
        return
    package, engine = loaded
    config = package.ValidateConfig(
        severity_level=package.Severity.ERROR,
        parameter_overrides=dict(values),
        pseudo_parameter_overrides=package.PseudoParameterOverrides(region=region),
    )
    try:
        report = engine.validate_template(text.encode("utf-8", "replace"), config)
    except (package.ValidationError, UnicodeError):
        return
    for found in report.diagnostics:
        if found.rule_id != _UNKNOWN_TYPE:
            # Its messages quote evaluated values, and a piece of a hidden default could not be masked there.
            what = found.rule_description if has_secrets else found.message
            where = f" at {found.property_path}" if found.property_path else ""
            logical_id = found.entity.logical_id if found.entity else None
            yield logical_id or WHOLE_STACK, f"cloudformation-validate reports {found.rule_id}{where}: {what}."
