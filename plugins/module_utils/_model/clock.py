"""Time, in a form that tests can replace."""

from __future__ import annotations

from collections.abc import Callable
from typing import Protocol

from .errors import TIMED_OUT, StackSetError

TICK_SECONDS = 2.0


class Clock(Protocol):
    def now(self) -> float:
        """Seconds since the epoch."""

    def sleep(self, seconds: float) -> None:
        """Return once that much time has passed."""


class Deadline:
    """`wait_timeout`: one budget for all the waiting that a task does."""

    def __init__(self, clock: Clock, seconds: float, tick: Callable[[str], None] = lambda waiting_for: None) -> None:
        """`tick` hears every few seconds what is being waited for."""
        self.clock = clock
        self._tick = tick
        self._seconds = seconds
        self._end = clock.now() + seconds

    def pause(self, seconds: float, waiting_for: str) -> None:
        left = self._end - self.clock.now()
        if left <= 0:
            raise StackSetError(
                f"wait_timeout ({self._seconds:g} s) ran out while waiting for {waiting_for}. "
                "Nothing was stopped: run the task again to continue from here.",
                TIMED_OUT,
            )
        left = min(seconds, left)
        while left > 0:
            self.clock.sleep(min(left, TICK_SECONDS))
            left -= TICK_SECONDS
            self._tick(waiting_for)
