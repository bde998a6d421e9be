"""Describe, list and stop operations, and list their results."""

from __future__ import annotations

from collections import Counter
from copy import deepcopy

from .. import scheduler
from ..clock import timestamp
from ..errors import AwsError
from ..failures import CAUSES
from ..records import Json, Key, Operation
from .drift import drift_details
from .paging import paginate
from .request import Request, handles, present


@handles("DescribeStackSetOperation")
def describe_stack_set_operation(request: Request) -> Json:
    stack_set = request.stack_set(deleted_too=True)
    operation = request.operation(stack_set)
    definition = operation.definition or stack_set.definition
    regional = {
        region: {
            "Stages": {"RegionalStackInstancesDeployment": {**_stage(tally), "TotalStackInstancesCount": tally.total()}}
        }
        for region, tally in operation.tallies.items()
    }
    details = present(
        StackSetId=stack_set.id,
        RetainStacks=operation.request.get("RetainStacks"),
        AdministrationRoleARN=definition.administration_role_arn,
        ExecutionRoleName=definition.execution_role_name,
        DeploymentTargets=_deployment_targets(operation) if definition.service_managed else None,
        StackSetDriftDetectionDetails=drift_details(operation) if operation.kind == "drift" else None,
        RegionalStatusDetails=regional or None,
    )
    return {"StackSetOperation": {**_summary(operation), **details}}


@handles("ListStackSetOperations")
def list_stack_set_operations(request: Request) -> Json:
    operations = list(request.stack_set(deleted_too=True).operations.values())
    if request.lagging:
        del operations[-1:]
    if request.switch("operation_order") == "newest_first":
        operations.reverse()
    return paginate(request, "Summaries", operations, _summary)


@handles("ListStackSetOperationResults")
def list_stack_set_operation_results(request: Request) -> Json:
    operation = request.operation(request.stack_set(deleted_too=True))
    wanted = [each.get("Values") for each in request.params.get("Filters", ())]
    return paginate(
        request,
        "Summaries",
        [] if request.lagging else operation.result_keys,
        lambda key: _result(operation, key),
        lambda key: not wanted or _result_status(operation, key) in wanted,
    )


@handles("StopStackSetOperation")
def stop_stack_set_operation(request: Request) -> Json:
    stack_set = request.stack_set()
    operation = request.operation(stack_set)
    if operation.status in ("SUCCEEDED", "FAILED"):
        raise AwsError("InvalidOperationException", f"Cannot Stop since Operation is in {operation.status}")
    scheduler.stop(request.state, stack_set, operation)
    return {}


def _summary(operation: Operation) -> Json:
    preferences = {} if operation.origin == "auto_deployment" else deepcopy(dict(operation.preferences))
    return present(
        OperationId=operation.id,
        Action=operation.action,
        Status=operation.status,
        CreationTimestamp=timestamp(operation.created),
        EndTimestamp=timestamp(operation.ended),
        StatusReason=operation.reason,
        StatusDetails=_status_details(operation),
        OperationPreferences={"RegionOrder": [], **preferences},
    )


def _deployment_targets(operation: Operation) -> Json | None:
    if operation.origin != "auto_deployment":
        return deepcopy(operation.request.get("DeploymentTargets"))
    targets = operation.targets or {}
    return {"Accounts": sorted({key[0] for key in targets}), "OrganizationalUnitIds": sorted(set(targets.values()))}


def _status_details(operation: Operation) -> Json:
    tally = operation.tally()
    if operation.started is None:
        return {"FailedStackInstancesCount": 0}
    roles: Json = {"Status": "NOT_APPLICABLE"}
    if operation.definition and operation.definition.role_template and operation.kind in ("create", "update_set"):
        done = dict.fromkeys(("SucceededAccountsCount", "CompletedAccountsCount"), operation.account_count)
        roles = {
            "Status": "SUCCEEDED",
            **done,
            "FailedAccountsCount": 0,
            "PendingAccountsCount": 0,
            "PercentageCompleted": 100,
        }
    return {
        "Stages": {"RoleProvisioning": roles, "StackInstancesDeployment": _stage(tally)},
        "TotalAccountsCount": operation.account_count,
        "TotalStackInstancesCount": tally.total(),
        "FailedStackInstancesCount": tally["FAILED"],
    }


def _stage(tally: Counter[str]) -> Json:
    total, pending = tally.total(), tally["PENDING"] + tally["RUNNING"]
    if pending:
        status = "NOT_STARTED" if tally["PENDING"] == total else "IN_PROGRESS"
    elif tally["FAILED"] or tally["CANCELLED"]:
        status = "PARTIAL_SUCCESS" if tally["SUCCEEDED"] else "FAILED"
    else:
        status = "SUCCEEDED"
    return {
        "Status": status,
        "SucceededStackInstancesCount": tally["SUCCEEDED"],
        "FailedStackInstancesCount": tally["FAILED"],
        "CompletedStackInstancesCount": total - pending,
        "PendingStackInstancesCount": pending,
        "CancelledStackInstancesCount": tally["CANCELLED"],
        "SkippedStackInstancesCount": tally["SKIPPED"],
        "PercentageCompleted": 100 * (total - pending) // total if total else 100,
    }


def _result_status(operation: Operation, key: Key) -> str:
    status = operation.results[key].status
    return "SUCCEEDED" if status == "SKIPPED" else status  # the API has no value for a skipped result


def _result(operation: Operation, key: Key) -> Json:
    outcome, gate = operation.results[key], None
    if outcome.reason == CAUSES["account_gate"]:
        gate = {"Status": "FAILED", "StatusReason": outcome.reason}
    elif outcome.status in ("SUCCEEDED", "FAILED"):
        function = f"arn:aws:lambda:{key[1]}:{key[0]}:function:AWSCloudFormationStackSetAccountGate"
        gate = {"Status": "SKIPPED", "StatusReason": f"Function not found: {function}"}
    return present(
        Account=key[0],
        Region=key[1],
        Status=_result_status(operation, key),
        StatusReason=outcome.reason,
        AccountGateResult=gate,
        OrganizationalUnitId=(operation.targets or {}).get(key, ""),
    )
