"""The one exception type, and the phrases that error messages share."""

from __future__ import annotations

import difflib
from collections.abc import Iterable
from typing import Any

TIMED_OUT = "TimedOut"


class StackSetError(Exception):
    """A failure to show to the user. `code` is AWS's error code, where AWS refused."""

    def __init__(self, message: str, code: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.code = code
        # What the task had done by then; it is returned beside the message.
        self.result: dict[str, Any] = {}


def listing(items: Iterable[object], limit: int = 10) -> str:
    """Join items for a message, cut so that a whole fleet never floods it."""
    texts = [str(item) for item in items]
    rest = len(texts) - limit
    return ", ".join(texts[:limit]) + (f" and {rest} more" if rest > 0 else "")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def near_matches(name: str, known: Iterable[str], otherwise: str | None = None) -> str:
    """A sentence that offers what the user may have meant."""
    choices = sorted(set(known))
    spelled = {choice.casefold(): choice for choice in choices}
    close = difflib.get_close_matches(name.casefold(), spelled, n=3)
    if close:
        return f"Did you mean {' or '.join(repr(spelled[match]) for match in close)}?"
    return otherwise or (f"There are: {listing(map(repr, choices))}." if choices else "There are none.")
