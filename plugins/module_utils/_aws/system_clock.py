"""Real time."""

from __future__ import annotations

import time


class SystemClock:
    """This clock counts the seconds since the epoch, and never runs backwards."""

    def __init__(self) -> None:
        self._offset = time.time() - time.monotonic()

    def now(self) -> float:
        return self._offset + time.monotonic()

    def sleep(self, seconds: float) -> None:
        time.sleep(seconds)
