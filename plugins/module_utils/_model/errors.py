"""The one exception type, and the phrases that error messages share."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterable
from enum import Enum, auto
from typing import Any


class Failure(Enum):
    """The kind of a failure is what code decides on. No decision reads a message."""

    OTHER = auto()
    TIMED_OUT = auto()
    # A signal has come, or Ansible no longer waits for the task.
    STOPPED = auto()
    EXPIRED_CREDENTIALS = auto()
    ROLE_NOT_ASSUMED = auto()
    UNREADABLE_DOCUMENT = auto()
    APPROVAL_VOID = auto()
    ALARM = auto()
    UNREADABLE_ALARM = auto()
    # The message gives only the cause, since the cure depends on who has asked for a rollback.
    NO_WAY_BACK = auto()
    # Someone else has written to the set since it was read, so the task has to plan again.
    OVERTAKEN = auto()
    # The planner refuses each of these before any write.
    AMBIGUOUS_OVERRIDES = auto()
    OUTSIDE_ITS_OUS = auto()
    WOULD_ENROL_OU = auto()
    UNDELETABLE = auto()
    UNMATCHED_TAGS = auto()
    HALTED_ROLLOUT = auto()
    MISSING_SET = auto()
    MISSING_INSTANCE = auto()
    # AWS gives each of these the code of other refusals, so `_aws/gateway.py` tells them apart.
    OU_NOT_IN_SET = auto()
    MISSING_STACK = auto()
    POLICY_NOT_ATTACHABLE = auto()
    UNKNOWN_PRINCIPAL = auto()


class StackSetError(Exception):
    """This failure is shown to the user. `code` is AWS's error code, where AWS refused."""

    def __init__(self, message: str, kind: Failure = Failure.OTHER, code: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.kind = kind
        self.code = code
        # The HTTP headers of AWS's refusal.
        self.headers: dict[str, str] = {}
        # What the task had done by then; it is returned beside the message.
        self.result: dict[str, Any] = {}

    @property
    def timed_out(self) -> bool:
        return self.kind is Failure.TIMED_OUT

    @property
    def denied(self) -> bool:
        return self.code.startswith("AccessDenied")

    @property
    def unreachable(self) -> bool:
        return self.code in ("EndpointConnectionError", "ConnectTimeoutError", "ProxyConnectionError")

    @property
    def cut_short(self) -> bool:
        """The task has run out of time or was stopped, which says nothing about what it was doing."""
        return self.kind in (Failure.TIMED_OUT, Failure.STOPPED)

    @property
    def ends_task(self) -> bool:
        """No later call can succeed, so even a read that the task could do without must not pass over this."""
        return self.cut_short or self.kind is Failure.EXPIRED_CREDENTIALS

    @property
    def flags(self) -> dict[str, bool]:
        """These keys of a failed task's result tell a playbook what kind of failure it was."""
        keys = {Failure.TIMED_OUT: "timed_out", Failure.APPROVAL_VOID: "approval_void"}
        return {keys[self.kind]: True} if self.kind in keys else {}

    def reworded(self, message: str) -> StackSetError:
        return StackSetError(message, self.kind, self.code)


def combined(message: str, errors: Iterable[StackSetError]) -> StackSetError:
    """One error stands for several. It counts as a stop, a time-out or a void approval if any of them does."""
    kinds = {error.kind for error in errors}
    telling = [kind for kind in (Failure.STOPPED, Failure.TIMED_OUT, Failure.APPROVAL_VOID) if kind in kinds]
    return StackSetError(message, telling[0] if telling else Failure.OTHER)


def listing(items: Iterable[object], limit: int = 10) -> str:
    """Join items for a message, cut so that a whole fleet never floods it."""
    texts = [str(item) for item in items]
    rest = len(texts) - limit
    return ", ".join(texts[:limit]) + (f" and {rest} more" if rest > 0 else "")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def key_name(key: object) -> str:
    """Without a space after its colon, YAML takes `Token:secret` for one key."""
    return re.sub(r"(?s)([:=]).+", r"\1...", str(key))


def near_matches(name: str, known: Iterable[str], otherwise: str | None = None) -> str:
    """Write a sentence that offers what the user may have meant."""
    choices = sorted(set(known))
    spelled = {choice.casefold(): choice for choice in choices}
    close = difflib.get_close_matches(name.casefold(), spelled, n=3)
    if close:
        return f"Did you mean {' or '.join(repr(spelled[match]) for match in close)}?"
    return otherwise or (f"There are: {listing(map(repr, choices))}." if choices else "There are none.")
