"""The calls that the sandbox answers itself. Importing a module registers its handlers."""

from . import access, drift, imports, instances, operations, organizations, registry, stack_sets, stacks, sts
from .request import HANDLERS, Request

__all__ = [
    "HANDLERS",
    "Request",
    "access",
    "drift",
    "imports",
    "instances",
    "operations",
    "organizations",
    "registry",
    "stack_sets",
    "stacks",
    "sts",
]
