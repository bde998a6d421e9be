"""Time, in a form that tests can replace."""

from __future__ import annotations

from collections.abc import Callable, Collection
from typing import Protocol

from .errors import Failure, StackSetError

TICK_SECONDS = 2.0


class Clock(Protocol):
    def now(self) -> float:
        """Return the seconds since the epoch."""

    def sleep(self, seconds: float) -> None:
        """Return once that much time has passed."""


class Deadline:
    """The deadline is `wait_timeout`, which is one budget for all the waiting that a task does."""

    def __init__(
        self,
        clock: Clock,
        seconds: float,
        tick: Callable[[str, Collection[str]], None] = lambda *heard: None,
        check_stop: Callable[[], None] = lambda: None,
    ) -> None:
        """`tick` hears every few seconds what is being waited for, in words and by the ids of operations.

        `check_stop` raises once the task has been stopped.
        """
        self.clock = clock
        self.check_stop = check_stop
        self._tick = tick
        self._seconds = seconds
        self._end = clock.now() + seconds

    def pause(self, seconds: float, waiting_for: str, operation_ids: Collection[str] = ()) -> None:
        left = self._end - self.clock.now()
        if left <= 0:
            raise StackSetError(
                f"wait_timeout ({self._seconds:g} s) ran out while waiting for {waiting_for}. "
                "Nothing was stopped: run the task again to continue from here.",
                Failure.TIMED_OUT,
            )
        left = min(seconds, left)
        while left > 0:
            self.clock.sleep(min(left, TICK_SECONDS))
            left -= TICK_SECONDS
            self.check_stop()
            self._tick(waiting_for, operation_ids)
