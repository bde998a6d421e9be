"""Which regions the administrator's account and the members have enabled."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from .limits import DEFAULT_REGIONS, REGIONS

ENABLED = "enabled"


def is_opt_in(region: str, home_region: str) -> bool:
    """Only the commercial partition has opt-in regions."""
    return region not in DEFAULT_REGIONS and (region in REGIONS or home_region in REGIONS)


class AccountRegions(NamedTuple):
    by_default: frozenset[str] = frozenset()
    opted_in: frozenset[str] = frozenset()
    # These are being enabled or disabled.
    changing: frozenset[str] = frozenset()

    @property
    def enabled(self) -> frozenset[str]:
        return self.by_default | self.opted_in


@dataclass(frozen=True)
class EnabledRegions:
    administrator: AccountRegions
    # A member is asked only where the administrator has an opt-in region, and only if a stack can go there.
    members: Mapping[str, AccountRegions] = field(default_factory=dict)
