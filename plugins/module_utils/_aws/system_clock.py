"""Real time."""

from __future__ import annotations

import time


class SystemClock:
    """Seconds since the epoch, which never run backwards."""

    def __init__(self) -> None:
        self._offset = time.time() - time.monotonic()

    def now(self) -> float:
        return self._offset + time.monotonic()

    def sleep(self, seconds: float) -> None:
        time.sleep(seconds)
