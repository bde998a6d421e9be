"""Why an instance is not current, which decides whose job it is to mend it."""

from __future__ import annotations

from enum import Enum

from .._model.live import Instance, Live
from .._model.operation_ids import Kind, kind_of


class Standing(Enum):
    CURRENT = "current"
    IN_FLIGHT = "an operation is at work on it"
    UNREACHABLE = "suspended or INOPERABLE"
    CREATION_FAILED = "its creation failed"
    OVERRIDE_FAILED = "a change of its overrides failed"
    BEHIND = "an update left it behind"


def standing_of(instance: Instance, live: Live) -> Standing:
    if instance.inoperable or live.is_suspended(instance.place):
        return Standing.UNREACHABLE
    if instance.status == "CURRENT" and instance.detailed_status != "FAILED":
        return Standing.CURRENT
    last = live.operations.get(instance.last_operation_id or "")
    if last and not last.finished:
        return Standing.IN_FLIGHT
    if not instance.stack_id or (instance.detailed_status == "FAILED" and last and last.action == "CREATE"):
        return Standing.CREATION_FAILED
    if instance.detailed_status in ("FAILED", "CANCELLED") and kind_of(instance.last_operation_id) is Kind.OVERRIDE:
        return Standing.OVERRIDE_FAILED
    return Standing.BEHIND
