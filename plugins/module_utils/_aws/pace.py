"""Spaces calls out once AWS throttles them, and speeds up again while it does not."""

from __future__ import annotations

import threading

from .._model.clock import Clock

_FIRST_GAP = 0.02
_LONGEST_GAP = 5.0


class Pace:
    """The threads that call one service share its pace, since they share AWS's rate too."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._lock = threading.Lock()
        self._gap = 0.0
        self._next_turn = 0.0

    def take_turn(self) -> None:
        with self._lock:
            now = self._clock.now()
            wait = max(0.0, self._next_turn - now)
            self._next_turn = now + wait + self._gap
        if wait:
            self._clock.sleep(wait)

    def throttled(self) -> None:
        with self._lock:
            self._gap = min(_LONGEST_GAP, max(_FIRST_GAP, self._gap * 1.25))

    def accepted(self) -> None:
        with self._lock:
            self._gap = self._gap * 0.97 if self._gap > _FIRST_GAP / 4 else 0.0
