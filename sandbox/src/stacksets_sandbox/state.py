"""Everything that one world holds, and its timeline."""

from __future__ import annotations

import heapq
import itertools
import random
import uuid
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Protocol

from .faults import Faults
from .identity import Identities
from .moto_bridge import MotoBridge
from .organization import Organization
from .records import Alarm, Json, Operation, Stack, StackSet
from .switches import DEFAULTS


@dataclass
class AccountFailure:
    reason: str  # a name in failures.CAUSES, or the text itself
    region: str | None
    times: int | None
    actions: tuple[str, ...]
    path: tuple[str, ...] = ()  # empty for the template's first resource
    message: str | None = None
    rollback_fails: bool = False


class Stoppable(Protocol):
    """A running operation's rollout, as far as the state has to know it."""

    def stop(self) -> None:
        """Cancel what has not started, and let the rest finish."""


@dataclass
class Settings:
    operation_seconds: float | None = 0.2  # exactly one of these two is set
    instance_seconds: float | None = None
    stop_seconds: float | None = None
    latency: float = 0.0
    rate_limit: float | None = None
    account_rate_limit: float | None = 5.0  # AWS states this one
    lag_seconds: float = 0.5
    session_seconds: float | None = None


class State:
    def __init__(self, organization: Organization, now: float) -> None:
        self.organization = organization
        self.now = now
        self.settings = Settings()
        self.switches = dict(DEFAULTS)
        self.identities = Identities(organization.management)
        self.faults = Faults()
        self.moto = MotoBridge()
        self.failures: dict[str, list[AccountFailure]] = {}
        self.stack_sets: list[StackSet] = []  # the deleted ones too
        self.stacks: dict[str, Stack] = {}
        self.change_sets: dict[str, str] = {}  # the id of each, with its stack's
        self.alarms: dict[tuple[str, str], dict[str, Alarm]] = {}  # by account and region, and then by name
        self.rollouts: dict[Operation, Stoppable] = {}
        self.busy_stacks = 0  # someone works on these directly, outside any set
        self.revisions = itertools.count(1)
        self.calls: list[Json] = []
        self._random = random.Random(0)  # the same calls give the same ids, so a failure can be replayed
        self._events: list[tuple[float, int, Callable[[], None]]] = []
        self._order = itertools.count()

    def new_id(self) -> str:
        return str(uuid.UUID(int=self._random.getrandbits(128), version=4))

    def active_sets(self) -> Iterator[StackSet]:
        return (stack_set for stack_set in self.stack_sets if not stack_set.deleted)

    def at(self, time: float, event: Callable[[], None]) -> None:
        heapq.heappush(self._events, (time, next(self._order), event))

    def next_event_time(self) -> float | None:
        return self._events[0][0] if self._events else None

    def catch_up(self, now: float) -> None:
        """Play what has happened since the last call. This stands in for background threads."""
        while self._events and self._events[0][0] <= now:
            time, _, event = heapq.heappop(self._events)
            self.now = max(self.now, time)
            event()
        self.now = max(self.now, now)
