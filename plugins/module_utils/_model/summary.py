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
    # The other constraints, such as ("MinLength", "3"). AWS's summary lacks them, so they come from the text.
    constraints: tuple[tuple[str, str], ...] = ()

    @property
    def is_list(self) -> bool:
        return self.type == "CommaDelimitedList" or self.type.startswith("List<")

    @property
    def is_numeric(self) -> bool:
        return self.type in ("Number", "List<Number>")

    @property
    def is_ssm(self) -> bool:
        """The value is a name in Parameter Store, and AWS looks up what it stands for."""
        return self.type.startswith("AWS::SSM::Parameter::Value<")


@dataclass(frozen=True)
class Summary:
    parameters: Mapping[str, Declaration] = field(default_factory=dict)
    capabilities: frozenset[str] = frozenset()
    transforms: tuple[str, ...] = ()
