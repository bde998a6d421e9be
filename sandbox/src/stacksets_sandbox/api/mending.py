"""What an account does to an instance's stack directly: continue its rollback, revert its drift, or delete it."""

from __future__ import annotations

from collections.abc import Iterator

from .. import failures, stack_runs
from ..clock import timestamp
from ..errors import AwsError, invalid
from ..outputs import physical_id
from ..records import ChangeSet, Difference, Json, Mishap, Run, Stack
from ..state import State
from .paging import paginate
from .registry import is_immutable
from .request import Request, handles, present
from .stacks import own_stack

_NO_CHANGES = "The submitted information didn't contain changes. Submit different information to create a change set."


def _root_stack(request: Request) -> Stack:
    stack = own_stack(request)
    if stack.parent:
        raise invalid(f"Stack [{stack.id}] is a nested stack. Make the call on its root stack")
    return stack


def _mishap(state: State, stack: Stack) -> Mishap | None:
    failure = failures.injected(state, "UPDATE", (stack.account, stack.region))
    if failure is None or stack.definition is None or failure.reason not in failures.IN_A_STACK:
        return None
    return failures.mishap_of(failure, stack.definition, stack.account)


@handles("DeleteStack")
def delete_stack(request: Request) -> Json:
    stack, state = _root_stack(request), request.state
    if stack.protected:
        raise invalid(f"Stack [{stack.name}] cannot be deleted while TerminationProtection is enabled")

    def finish() -> None:
        stack.fate = "deleted"
        stack_runs.record(state, stack, Run("DELETE_STACK", state.now, stack.template, "DELETE_COMPLETE"))

    if not stack.is_gone:
        stack_runs.work_on(state, stack, "DELETE_IN_PROGRESS", finish)
    return {}


@handles("ContinueUpdateRollback")
def continue_update_rollback(request: Request) -> Json:
    stack, state = _root_stack(request), request.state
    stuck_at = stack.runs[-1].mishap if stack.status == "UPDATE_ROLLBACK_FAILED" else None
    if stuck_at is None:
        raise invalid(f"ContinueUpdateRollback cannot be called from current stack status {stack.status}")
    chain = [stack]
    for step in stuck_at.path[:-1]:
        chain.append(chain[-1].children[step])
    failed = f"{chain[-1].name}.{stuck_at.path[-1]}" if chain[1:] else stuck_at.path[-1]
    skipped = request.params.get("ResourcesToSkip", ())
    if wrong := [name for name in skipped if name != failed]:
        raise invalid(f"Resource {wrong[0]} cannot be skipped: only a resource whose rollback has failed can be")

    def finish() -> None:
        again = None if skipped else _mishap(state, stack)
        if again and again.rollback_fails:
            run = Run("CONTINUE_ROLLBACK", state.now, stack.template, "UPDATE_ROLLBACK_FAILED", stuck_at)
            stack_runs.record(state, stack, run)
            return
        for each in chain:
            stack_runs.record(
                state, each, Run("CONTINUE_ROLLBACK", state.now, each.template, "UPDATE_ROLLBACK_COMPLETE")
            )

    stack_runs.work_on(state, stack, "UPDATE_ROLLBACK_IN_PROGRESS", finish)
    return {}


@handles("CreateChangeSet")
def create_change_set(request: Request) -> Json:
    stack, params = _root_stack(request), request.params
    if params.get("DeploymentMode") != "REVERT_DRIFT" or not params.get("UsePreviousTemplate"):
        raise invalid("On an instance's stack, the sandbox needs DeploymentMode REVERT_DRIFT and UsePreviousTemplate")
    if request.switch("member_drift_change_sets") == "refused":
        raise invalid("Drift-aware change sets are not supported for a stack that a StackSet manages")
    if stack.is_gone or stack.rolled_back or not stack.takes_updates:
        raise invalid(f"Stack:{stack.id} is in {stack.status} state and can not be updated.")
    if any(other.name == params["ChangeSetName"] for other in stack.change_sets):
        raise AwsError("AlreadyExistsException", f"ChangeSet {params['ChangeSetName']} already exists")
    needed = stack.template.missing_capabilities([*params.get("Capabilities", ()), "CAPABILITY_AUTO_EXPAND"])
    if needed:
        raise AwsError("InsufficientCapabilitiesException", f"Requires capabilities : [{', '.join(needed)}]")
    change_set = _change_set(request, stack, _values(request, stack))
    stack.change_sets = (*stack.change_sets, change_set)
    return {"Id": change_set.id, "StackId": stack.id}


def _values(request: Request, stack: Stack) -> dict[str, str]:
    """A parameter that is left out falls back to its default, and not to the stack's value."""
    values = {key: each.default for key, each in stack.template.parameters.items()}
    for entry in request.params.get("Parameters", ()):
        key = entry["ParameterKey"]
        values[key] = stack.parameters.get(key) if entry.get("UsePreviousValue") else entry.get("ParameterValue", "")
    if missing := [key for key, value in values.items() if value is None]:
        raise invalid(f"Parameters: [{', '.join(missing)}] must have values")
    return {key: value or "" for key, value in values.items()}


def _change_set(request: Request, stack: Stack, values: dict[str, str]) -> ChangeSet:
    state, name = request.state, request.params["ChangeSetName"]
    change_set_id = f"{stack.id.partition(':stack/')[0]}:changeSet/{name}/{state.new_id()}"
    ready = state.now + stack_runs.seconds_of_work(state) / 4
    made = ChangeSet(change_set_id, name, state.now, ready, values, [], [], len(stack.runs))
    state.change_sets[made.id] = stack.id
    for resource, resource_type in stack.template.resources.items():
        differences = [each for each in stack.differences if each.resource == resource]
        if request.switch("immutable_drift") == "left":
            differences = [each for each in differences if not _needs_a_new_resource(stack, each)]
        change = {"LogicalResourceId": resource, "ResourceType": resource_type}
        if differences:
            made.changes.append({**change, **_reverted(stack, differences)})
            made.repairs += [(stack, each) for each in differences]
        elif resource in stack.children and request.params.get("IncludeNestedStacks"):
            child = stack.children[resource]
            inner = _change_set(request, child, child.parameters)
            if inner.changes:
                made.changes.append({**change, "Action": "Modify", "Replacement": "False", "ChangeSetId": inner.id})
                made.repairs += inner.repairs
                made.nested |= {inner.id: inner, **inner.nested}
    return made


def _needs_a_new_resource(stack: Stack, difference: Difference) -> bool:
    return is_immutable(stack.region, stack.template.resources[difference.resource], _property_of(difference))


def _property_of(difference: Difference) -> str:
    return (difference.property_path or "").strip("/").partition("/")[0]


def _reverted(stack: Stack, differences: list[Difference]) -> Json:
    if any(each.property_path is None for each in differences):
        return {"Action": "Add", "ResourceDriftStatus": "DELETED"}
    details = list(_details(stack, differences))
    return {
        "Action": "Modify",
        "PhysicalResourceId": physical_id(stack.id, differences[0].resource),
        "Replacement": str(any(detail["Target"]["RequiresRecreation"] == "Always" for detail in details)),
        "Scope": ["Properties"],
        "ResourceDriftStatus": "MODIFIED",
        "Details": details,
    }


def _details(stack: Stack, differences: list[Difference]) -> Iterator[Json]:
    for each in differences:
        target = present(
            Attribute="Properties",
            Name=_property_of(each),
            RequiresRecreation="Always" if _needs_a_new_resource(stack, each) else "Never",
            Path=f"/Properties/{(each.property_path or '').strip('/')}",
            BeforeValue=each.actual,
            AfterValue=each.expected,
            BeforeValueFrom="ACTUAL_STATE",
            AfterValueFrom="TEMPLATE",
            AttributeChangeType="Remove" if each.expected is None else "Add" if each.actual is None else "Modify",
        )
        yield {"Target": target, "Evaluation": "Static", "ChangeSource": "NoModification"}


def _find(request: Request) -> tuple[Stack, ChangeSet | None]:
    stack, name = own_stack(request), request.params["ChangeSetName"]
    for change_set in stack.root.change_sets:
        if name in (change_set.id, change_set.name) or name in change_set.nested:
            return stack, change_set.nested.get(name, change_set)
    return stack, None


def _require(request: Request) -> tuple[Stack, ChangeSet]:
    stack, change_set = _find(request)
    if change_set is None:
        raise AwsError("ChangeSetNotFound", f"ChangeSet [{request.params['ChangeSetName']}] does not exist", 404)
    return stack, change_set


def _statuses(state: State, stack: Stack, change_set: ChangeSet) -> tuple[str, str]:
    """The status of its creation, and that of its execution."""
    if state.now < change_set.ready:
        return "CREATE_IN_PROGRESS", "UNAVAILABLE"
    if not change_set.changes and change_set.parameters == stack.parameters:
        return "FAILED", "UNAVAILABLE"
    if stack.parent:
        return "CREATE_COMPLETE", "UNAVAILABLE"
    overtaken = change_set.execution == "AVAILABLE" and len(stack.runs) > change_set.runs_before
    return "CREATE_COMPLETE", "OBSOLETE" if overtaken else change_set.execution


@handles("DescribeChangeSet")
def describe_change_set(request: Request) -> Json:
    stack, change_set = _require(request)
    status, execution = _statuses(request.state, stack, change_set)
    changes = change_set.changes if status == "CREATE_COMPLETE" else []
    return present(
        ChangeSetName=change_set.name,
        ChangeSetId=change_set.id,
        StackId=stack.id,
        StackName=stack.name,
        CreationTime=timestamp(change_set.created),
        Status=status,
        StatusReason=_NO_CHANGES if status == "FAILED" else None,
        ExecutionStatus=execution,
        StackDriftStatus="DRIFTED" if stack.differences else "IN_SYNC",
        DeploymentMode="REVERT_DRIFT",
        **paginate(request, "Changes", changes, lambda change: {"Type": "Resource", "ResourceChange": change}),
    )


@handles("ExecuteChangeSet")
def execute_change_set(request: Request) -> Json:
    (stack, change_set), state = _require(request), request.state
    execution = _statuses(state, stack, change_set)[1]
    if execution != "AVAILABLE" or not stack.takes_updates:
        raise AwsError(
            "InvalidChangeSetStatus",
            f"ChangeSet [{change_set.id}] cannot be executed in its current execution status of [{execution}]",
        )

    def finish() -> None:
        mishap = _mishap(state, stack)
        status = "UPDATE_COMPLETE"
        if mishap:
            status = "UPDATE_ROLLBACK_FAILED" if mishap.rollback_fails else "UPDATE_ROLLBACK_COMPLETE"
        else:
            stack.parameters = change_set.parameters
            for holder, difference in change_set.repairs:
                holder.differences = tuple(each for each in holder.differences if each != difference)
        change_set.execution = "EXECUTE_FAILED" if mishap else "EXECUTE_COMPLETE"
        stack_runs.record(state, stack, Run("UPDATE_STACK", state.now, stack.template, status, mishap))

    change_set.execution, stack.change_sets = "EXECUTE_IN_PROGRESS", (change_set,)
    stack_runs.work_on(state, stack, "UPDATE_IN_PROGRESS", finish)
    return {}


@handles("DeleteChangeSet")
def delete_change_set(request: Request) -> Json:
    stack, change_set = _find(request)
    statuses = _statuses(request.state, stack, change_set) if change_set else ()
    if stack.parent or any(status.endswith("IN_PROGRESS") for status in statuses):
        raise AwsError("InvalidChangeSetStatus", "The change set cannot be deleted in its current status")
    stack.change_sets = tuple(other for other in stack.change_sets if other is not change_set)
    return {}
