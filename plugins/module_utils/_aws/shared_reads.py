"""Answers that several stack sets of one task have in common."""

from __future__ import annotations

import threading
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

Answer = TypeVar("Answer")


class SharedReads:
    """One of these serves the sets that have the same credentials and the same `call_as`."""

    def __init__(self) -> None:
        self._locks: dict[Hashable, threading.Lock] = {}
        self._answers: dict[Hashable, Any] = {}

    def once(self, question: Hashable, read: Callable[[], Answer]) -> Answer:
        """The first to ask reads, and the others wait for its answer. A failure is not kept."""
        with self._locks.setdefault(question, threading.Lock()):
            if question not in self._answers:
                self._answers[question] = read()
            answer: Answer = self._answers[question]
            return answer
