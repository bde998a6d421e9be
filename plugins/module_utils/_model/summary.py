"""What a template declares: its parameters, and what it needs in order to run."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field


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
