"""Why an instance is not current, which decides whose job it is to mend it."""

from __future__ import annotations

from enum import Enum

from .._model.live import Instance, Live, Place
from .._model.operation_ids import Kind, kind_of


class InstanceState(Enum):
    CURRENT = "current"
    IN_FLIGHT = "an operation is at work on it"
    UNREACHABLE = "suspended or INOPERABLE"
    CREATION_FAILED = "its creation failed"
    OVERRIDE_FAILED = "a change of its overrides failed"
    BEHIND = "an update left it behind"


def state_of(instance: Instance, live: Live) -> InstanceState:
    if instance.inoperable or live.is_suspended(instance.place):
        return InstanceState.UNREACHABLE
    if instance.status == "CURRENT" and instance.detailed_status != "FAILED" and not instance.suspended:
        return InstanceState.CURRENT
    last = live.operations.get(instance.last_operation_id or "")
    if last and not last.finished and last.action != "DETECT_DRIFT":
        return InstanceState.IN_FLIGHT
    if not instance.stack_id or (instance.detailed_status == "FAILED" and last and last.action == "CREATE"):
        return InstanceState.CREATION_FAILED
    missed = instance.suspended or instance.detailed_status in ("FAILED", "CANCELLED")
    if missed and kind_of(instance.last_operation_id) is Kind.OVERRIDE:
        return InstanceState.OVERRIDE_FAILED
    return InstanceState.BEHIND


def places_in_state(live: Live, *states: InstanceState) -> set[Place]:
    return {place for place, instance in live.instances.items() if state_of(instance, live) in states}
