"""The calls that the sandbox answers itself. Importing a module registers its handlers."""

from . import (
    access,
    account,
    alarms,
    drift,
    imports,
    instances,
    mending,
    operations,
    organizations,
    registry,
    stack_sets,
    stacks,
    sts,
)
from .request import HANDLERS, Request

__all__ = [
    "HANDLERS",
    "Request",
    "access",
    "account",
    "alarms",
    "drift",
    "imports",
    "instances",
    "mending",
    "operations",
    "organizations",
    "registry",
    "stack_sets",
    "stacks",
    "sts",
]
