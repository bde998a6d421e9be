"""What an operation leaves on a stack and its nested stacks: a status, and the events that tell of it."""

from __future__ import annotations

import hashlib
import uuid
from collections.abc import Callable, Iterator
from contextlib import suppress

from .clock import timestamp
from .errors import AwsError
from .failures import CAUSES, VALIDATION_FAILED
from .outputs import physical_id
from .records import Json, Mishap, Run, Stack
from .state import State
from .templates import Template, parse_template

NESTED_STACK = "AWS::CloudFormation::Stack"
_HOOK = "Sandbox::Guard::Hook"
_UNKNOWN_TYPE = "AWS::CloudFormation::CustomResource"
_UNREAD_CHILD = "Resources: {Handle: {Type: AWS::CloudFormation::WaitConditionHandle}}"
_VERBS = {"CREATE_STACK": "CREATE", "UPDATE_STACK": "UPDATE", "DELETE_STACK": "DELETE"}


def record(state: State, stack: Stack, run: Run) -> None:
    """A failure in a nested stack is a run of that stack too."""
    stack.runs, stack.status = (*stack.runs, run), run.status
    if run.mishap and len(run.mishap.path) > 1 and run.mishap.cause != "validation":
        child = child_of(state, stack, run.template, run.mishap.path[0])
        record(
            state, child, run._replace(template=child.template, mishap=run.mishap._replace(path=run.mishap.path[1:]))
        )


def work_on(state: State, stack: Stack, status: str, finish: Callable[[], None]) -> None:
    """Someone works on the stack directly, which takes as long as a stack or an operation does."""

    def end() -> None:
        state.busy_stacks -= 1
        finish()

    stack.status = status
    state.busy_stacks += 1
    state.at(state.now + seconds_of_work(state), end)


def seconds_of_work(state: State) -> float:
    return state.settings.instance_seconds or state.settings.operation_seconds or 0.0


def child_of(state: State, stack: Stack, template: Template, logical_id: str) -> Stack:
    """The nested stack. It has its real template where the parent names that by a plain URL."""
    if logical_id not in stack.children:
        url = (template.document["Resources"].get(logical_id, {}).get("Properties") or {}).get("TemplateURL")
        own = parse_template(_UNREAD_CHILD)
        with suppress(AwsError):
            own = parse_template(state.moto.read_url(str(url), "TemplateURL").decode(errors="replace"))
        name = f"{stack.name}-{logical_id}-{state.new_id()[-12:].upper()}"
        values = {key: each.default or "" for key, each in own.parameters.items()}
        stack_id = f"{stack.id.partition('/')[0]}/{name}/{state.new_id()}"
        child = Stack(stack_id, stack.account, stack.region, own, values, stack.tags, state.now, fate="nested")
        child.parent, state.stacks[stack_id] = stack, child
        stack.children = {**stack.children, logical_id: child}
    return stack.children[logical_id]


def reason_of(stack: Stack, run: Run, mishap: Mishap) -> str:
    """What the instance says of the failure, which may name a resource that was only cancelled."""
    if mishap.cause == "validation":
        return VALIDATION_FAILED
    resource, message = mishap.path[0], _failure_text(stack, run, mishap)
    if mishap.cause == "cancelled":
        resource, message = next(_others(run, mishap), resource), _cancelled(run)
    return CAUSES[mishap.cause].format(resource=resource, resource_type=_type(stack, run, resource), message=message)


def operations_of(stack: Stack) -> list[Json]:
    """The last operation, and the rollback that followed it."""
    if not stack.runs:
        return []
    run, number = stack.runs[-1], len(stack.runs) - 1
    undone = [("ROLLBACK", "rollback")] if run.mishap and run.type in ("CREATE_STACK", "UPDATE_STACK") else []
    return [
        {"OperationType": kind, "OperationId": _id(stack, number, part)} for kind, part in (*undone, (run.type, "run"))
    ]


def events_of(stack: Stack, with_validation: bool = False) -> list[Json]:
    """Newest first. Only DescribeEvents shows what early validation has found."""
    events: list[Json] = []
    for number, run in enumerate(stack.runs):
        for part, steps in (("run", _steps(stack, run)), ("rollback", _rollback_steps(stack, run))):
            shared = {
                "StackId": stack.id,
                "StackName": stack.name,
                "OperationId": _id(stack, number, part),
                "OperationType": run.type if part == "run" else "ROLLBACK",
                "Timestamp": timestamp(run.time),
            }
            events += [{**shared, "EventId": _id(stack, number, f"{part}{n}"), **step} for n, step in enumerate(steps)]
    return [event for event in reversed(events) if with_validation or "ValidationName" not in event]


def _steps(stack: Stack, run: Run) -> Iterator[Json]:
    mishap = run.mishap
    if run.type == "CONTINUE_ROLLBACK":
        yield _own(stack, "UPDATE_ROLLBACK_IN_PROGRESS", "User Initiated")
        yield from _end_of_rollback(stack, run)
        return
    verb = _VERBS[run.type]
    yield _own(stack, f"{verb}_IN_PROGRESS", "User Initiated")
    if mishap is None:
        for status in ("IN_PROGRESS", "COMPLETE"):
            yield from (_event(stack, run, name, f"{verb}_{status}") for name in run.template.resources)
        yield _own(stack, run.status)
    elif mishap.cause == "validation":
        yield {
            "LogicalResourceId": mishap.path[0],
            "ResourceType": _type(stack, run, mishap.path[0]),
            "ValidationName": "PROPERTY_VALIDATION",
            "ValidationStatus": "FAILED",
            "ValidationFailureMode": "FAIL",
            "ValidationStatusReason": mishap.message,
            "ValidationPath": f"/Resources/{mishap.path[0]}/Properties",
        }
    else:
        yield from _failing_steps(stack, run, mishap, verb)


def _failing_steps(stack: Stack, run: Run, mishap: Mishap, verb: str) -> Iterator[Json]:
    failing, others = mishap.path[0], list(_others(run, mishap))
    yield from (_event(stack, run, name, f"{verb}_IN_PROGRESS") for name in (*others, failing))
    if mishap.cause == "hook" and len(mishap.path) == 1:
        hook = {"HookType": _HOOK, "HookInvocationPoint": "PRE_PROVISION", "HookFailureMode": "FAIL"}
        yield {
            **_event(stack, run, failing, f"{verb}_IN_PROGRESS"),
            **hook,
            "HookStatus": "HOOK_COMPLETE_FAILED",
            "HookStatusReason": f"Hook failed with message: {mishap.message}",
        }
    yield _event(stack, run, failing, f"{verb}_FAILED", _failure_text(stack, run, mishap))
    if verb == "DELETE":
        yield from (_event(stack, run, name, "DELETE_COMPLETE") for name in others)
        yield _own(stack, "DELETE_FAILED", _summary(run, mishap))
    else:
        yield from (_event(stack, run, name, f"{verb}_FAILED", _cancelled(run)) for name in others)


def _rollback_steps(stack: Stack, run: Run) -> Iterator[Json]:
    mishap = run.mishap
    if mishap is None or run.type not in ("CREATE_STACK", "UPDATE_STACK"):
        return
    why = VALIDATION_FAILED if mishap.cause == "validation" else _summary(run, mishap)
    if run.type == "UPDATE_STACK":
        yield _own(stack, "UPDATE_ROLLBACK_IN_PROGRESS", why)
        yield from _end_of_rollback(stack, run)
        return
    word = "Delete" if run.status == "DELETE_COMPLETE" else "Rollback"
    yield _own(stack, f"{word.upper()}_IN_PROGRESS", f"{why}. {word} requested by user.")
    if mishap.cause != "validation":
        yield from (_event(stack, run, name, "DELETE_COMPLETE") for name in run.template.resources)
    yield _own(stack, run.status)


def _end_of_rollback(stack: Stack, run: Run) -> Iterator[Json]:
    if run.mishap and run.status == "UPDATE_ROLLBACK_FAILED":
        yield _event(stack, run, run.mishap.path[0], "UPDATE_IN_PROGRESS")
        yield _event(stack, run, run.mishap.path[0], "UPDATE_FAILED", _failure_text(stack, run, run.mishap))
        yield _own(stack, run.status, _summary(run, run.mishap))
    else:
        yield _own(stack, "UPDATE_ROLLBACK_COMPLETE_CLEANUP_IN_PROGRESS")
        yield _own(stack, run.status)


def _failure_text(stack: Stack, run: Run, mishap: Mishap) -> str:
    if len(mishap.path) > 1:
        done = {"CREATE_STACK": "created", "DELETE_STACK": "deleted"}.get(run.type, "updated")
        inner = _summary(run, mishap._replace(path=mishap.path[1:]))
        return f"Embedded stack {stack.children[mishap.path[0]].id} was not successfully {done}: {inner}"
    return f"The following hook(s) failed: [{_HOOK}]" if mishap.cause == "hook" else mishap.message


def _summary(run: Run, mishap: Mishap) -> str:
    return f"The following resource(s) failed to {_VERBS.get(run.type, 'UPDATE').lower()}: [{mishap.path[0]}]. "


def _cancelled(run: Run) -> str:
    return "Resource creation cancelled" if run.type == "CREATE_STACK" else "Resource update cancelled"


def _others(run: Run, mishap: Mishap) -> Iterator[str]:
    return (name for name in run.template.resources if name != mishap.path[0])


def _type(stack: Stack, run: Run, name: str) -> str:
    return NESTED_STACK if name in stack.children else run.template.resources.get(name, _UNKNOWN_TYPE)


def _event(stack: Stack, run: Run, name: str, status: str, reason: str | None = None) -> Json:
    physical = stack.children[name].id if name in stack.children else physical_id(stack.id, name)
    return _step(name, physical, _type(stack, run, name), status, reason)


def _own(stack: Stack, status: str, reason: str | None = None) -> Json:
    return _step(stack.name, stack.id, NESTED_STACK, status, reason)


def _step(name: str, physical: str, resource_type: str, status: str, reason: str | None) -> Json:
    step = {"LogicalResourceId": name, "PhysicalResourceId": physical, "ResourceType": resource_type}
    return {**step, "ResourceStatus": status, **({"ResourceStatusReason": reason} if reason else {})}


def _id(stack: Stack, number: int, part: str) -> str:
    return str(uuid.UUID(bytes=hashlib.sha256(f"{stack.id}/{number}/{part}".encode()).digest()[:16], version=4))
