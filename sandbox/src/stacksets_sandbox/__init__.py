"""A local stand-in for AWS CloudFormation StackSets."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .clock import Clock, ManualClock
from .errors import AwsError, ConnectionLost, SandboxError

if TYPE_CHECKING:
    from .failures import CAUSES
    from .faults import FAULTS
    from .organization_samples import default_organization, generate_organization
    from .sandbox import Sandbox
    from .switches import SWITCHES, Switch
    from .world import World

__all__ = [
    "CAUSES",
    "FAULTS",
    "SWITCHES",
    "AwsError",
    "Clock",
    "ConnectionLost",
    "ManualClock",
    "Sandbox",
    "SandboxError",
    "Switch",
    "World",
    "default_organization",
    "generate_organization",
]

# pytest imports this package in every run, for the plugin, so botocore and YAML wait until they are needed.
_LAZY = {
    "CAUSES": "failures",
    "FAULTS": "faults",
    "SWITCHES": "switches",
    "Sandbox": "sandbox",
    "Switch": "switches",
    "World": "world",
    "default_organization": "organization_samples",
    "generate_organization": "organization_samples",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _LAZY:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f".{_LAZY[name]}", __name__), name)
