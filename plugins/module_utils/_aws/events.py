"""Reads a failure's first real cause from the events of a stack, and of the stacks that are nested in it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from typing import NamedTuple

from .._model.live import ROLLBACK_FAILED, Operation, Place, RootCause
from .gateway import Reply
from .members import Members

_NESTED_STACK = "AWS::CloudFormation::Stack"
_MAX_DEPTH = 10
# The set and the stack are in different regions, each with its own clock.
_SLACK = timedelta(seconds=5)
_CANCELLED = re.compile(r"Resource \w+ cancelled")
_FAILED_HOOK = ("HOOK_COMPLETE_FAILED", "HOOK_FAILED")


class Trail(NamedTuple):
    """It leads from the root stack to the resource that failed. Its reasons are not masked yet."""

    steps: tuple[RootCause, ...]
    stuck: bool = False


def trail_of(members: Members, place: Place, stack_id: str, operation: Operation) -> Trail:
    starts = ("DELETE_IN_PROGRESS",) if operation.action == "DELETE" else ("CREATE_IN_PROGRESS", "UPDATE_IN_PROGRESS")
    steps: list[RootCause] = []
    stuck = False
    while len(steps) < _MAX_DEPTH:
        events = _last_run(_during(_events(members, place, stack_id), operation.created, operation.ended), starts)
        stuck = stuck or (not steps and bool(events) and events[-1].get("ResourceStatus") == ROLLBACK_FAILED)
        failure = next(filter(_is_real_failure, events), None)
        if failure is None:
            break
        steps.append(_cause(failure, _hook_reason(events, failure) or failure.get("ResourceStatusReason")))
        if not (stack_id := _nested_stack_of(failure)):
            break
    return Trail(tuple(steps), stuck)


def failed_validation(members: Members, place: Place, stack_id: str) -> Trail:
    """By the stack's name alone, AWS would give the events of the rollback."""
    operations = members.stack(place, stack_id).last_operations
    operation_id = operations.get("UPDATE_STACK") or operations.get("CREATE_STACK")
    request = {"StackName": stack_id, "Filters": {"FailedEvents": True}}
    request.update({"OperationId": operation_id} if operation_id else {})
    for event in reversed(list(members.paged(place, "DescribeEvents", request, "OperationEvents"))):
        if event.get("ValidationStatusReason") and event.get("ValidationFailureMode") != "WARN":
            where = f" (at {event['ValidationPath']})" if event.get("ValidationPath") else ""
            return Trail((_cause({"StackId": stack_id, **event}, event["ValidationStatusReason"] + where),))
    return Trail(())


def stack_made_by(members: Members, place: Place, set_name: str, operation: Operation) -> str | None:
    """Find a stack that the instance does not name, as after a creation that failed at once."""
    name = re.compile(rf"StackSet-{re.escape(set_name)}-[0-9a-f]{{8}}(-[0-9a-f]{{4}}){{3}}-[0-9a-f]{{12}}")
    request = {"StackStatusFilter": ["DELETE_COMPLETE", "DELETE_IN_PROGRESS", "ROLLBACK_COMPLETE", "CREATE_FAILED"]}
    made = [
        row
        for row in members.paged(place, "ListStacks", request, "StackSummaries")
        if name.fullmatch(row["StackName"]) and not _is_before(row["CreationTime"], operation.created)
    ]
    return str(max(made, key=lambda row: row["CreationTime"])["StackId"]) if made else None


def failed_rollbacks(members: Members, place: Place, stack_id: str, depth: int = 0) -> Iterator[Trail]:
    """Yield the way to each resource that keeps the stack in UPDATE_ROLLBACK_FAILED."""
    events = _last_run(_events(members, place, stack_id), ("UPDATE_ROLLBACK_IN_PROGRESS",))
    newest = {event["LogicalResourceId"]: event for event in events if not _is_own(event)}
    for event in newest.values():
        if event.get("ResourceStatus", "").endswith("_FAILED"):
            step, child = _cause(event, event.get("ResourceStatusReason")), _nested_stack_of(event)
            inner = list(failed_rollbacks(members, place, child, depth + 1)) if child and depth < _MAX_DEPTH else []
            yield from (Trail((step, *trail.steps), stuck=True) for trail in inner or [Trail(())])


def _events(members: Members, place: Place, stack_id: str) -> Iterator[Reply]:
    return members.paged(place, "DescribeStackEvents", {"StackName": stack_id}, "StackEvents")


def _during(events: Iterable[Reply], began: datetime | None, ended: datetime | None) -> Iterator[Reply]:
    for event in events:
        if _is_before(event["Timestamp"], began):
            return
        if not (ended and _is_before(ended, event["Timestamp"])):
            yield event


def _is_before(moment: datetime, other: datetime | None) -> bool:
    return other is not None and moment < other - _SLACK


def _last_run(newest_first: Iterable[Reply], starts: tuple[str, ...]) -> list[Reply]:
    """Return the events since the stack last took one of these statuses, oldest first."""
    run = []
    for event in newest_first:
        run.append(event)
        if _is_own(event) and event.get("ResourceStatus") in starts:
            break
    return run[::-1]


def _is_own(event: Reply) -> bool:
    return bool(event.get("PhysicalResourceId") == event["StackId"])


def _is_real_failure(event: Reply) -> bool:
    cancelled = _CANCELLED.match(event.get("ResourceStatusReason") or "")
    return event.get("ResourceStatus", "").endswith("_FAILED") and not (cancelled or _is_own(event))


def _hook_reason(events: list[Reply], failure: Reply) -> str | None:
    for event in events[: events.index(failure) + 1]:
        stopped = event.get("HookStatus") in _FAILED_HOOK and event.get("HookFailureMode") != "WARN"
        if stopped and event.get("LogicalResourceId") == failure.get("LogicalResourceId"):
            return f"{event.get('HookType')}: {event.get('HookStatusReason')}"
    return None


def _nested_stack_of(event: Reply) -> str:
    physical: str = event.get("PhysicalResourceId") or ""
    return physical if event.get("ResourceType") == _NESTED_STACK and ":stack/" in physical else ""


def _cause(event: Reply, reason: str | None) -> RootCause:
    logical_id, resource_type = event.get("LogicalResourceId") or "", event.get("ResourceType") or ""
    return RootCause(logical_id, resource_type, reason or "AWS gave no reason.", event["StackId"])
