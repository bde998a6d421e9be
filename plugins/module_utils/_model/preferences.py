"""How fast an operation may go, and how many failures it may bear."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

from .live import Place


class Limit(NamedTuple):
    amount: int
    is_percentage: bool

    def of(self, accounts: int) -> int:
        return accounts * self.amount // 100 if self.is_percentage else self.amount

    def __str__(self) -> str:
        return f"{self.amount}{'%' if self.is_percentage else ''}"


@dataclass(frozen=True)
class Preferences:
    tolerance: Limit | None = None
    concurrency: Limit | None = None
    region_concurrency: str | None = None
    region_order: tuple[str, ...] = ()
    mode: str | None = None

    @property
    def sequence(self) -> tuple[str, ...]:
        """The order of regions counts only where they run one after another."""
        return () if self.region_concurrency == "PARALLEL" else self.region_order

    def bearing_every_failure(self) -> Preferences:
        return replace(self, tolerance=Limit(100, True))

    def strict_mode_warning(self, calls: Iterable[Iterable[Place]]) -> str | None:
        """Say so where AWS will be slower than was asked for. `calls` holds the places of each call."""
        accounts = max((len({place.account for place in places}) for places in calls), default=0)
        if not accounts or self.concurrency is None or self.mode == "SOFT_FAILURE_TOLERANCE":
            return None
        tolerant = self.tolerance is not None and self.tolerance.amount > 0
        cap = (self.tolerance.of(accounts) if self.tolerance else 0) + 1
        # With no tolerance the cap is one at any size, so it is worth telling before the fleet has grown.
        if self.concurrency.of(accounts if tolerant else max(accounts, 200)) <= cap:
            return None
        return (
            f"operation_preferences asks for {self.concurrency} of the accounts at once, but strict mode caps that at "
            f"the failure tolerance plus one: AWS runs {'one' if cap == 1 else cap} at a time. "
            "Set concurrency_mode: SOFT_FAILURE_TOLERANCE, or raise the tolerance."
        )
