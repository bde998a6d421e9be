"""Drift detection, and its findings down to the property."""

from __future__ import annotations

from functools import partial

from ..clock import timestamp
from ..errors import AwsError
from ..outputs import physical_id
from ..records import Difference, DriftFinding, Json, Operation, StackSet
from .paging import paginate
from .request import Request, handles, present
from .submission import in_progress, new_operation, submit


@handles("DetectStackSetDrift")
def detect_stack_set_drift(request: Request) -> Json:
    return submit(request, "drift", _operation)


def _operation(request: Request, stack_set: StackSet) -> Operation:
    if any(operation.kind == "drift" for operation in stack_set.unfinished):
        raise in_progress(stack_set)
    return new_operation(request, "drift", None)


def drift_details(operation: Operation | None) -> Json:
    findings = list(operation.findings.values()) if operation else []
    drifted = sum(bool(finding.differences) for finding in findings)
    tally = dict(operation.tally()) if operation else {}
    return present(
        DriftStatus="DRIFTED" if drifted else "IN_SYNC" if findings else "NOT_CHECKED",
        DriftDetectionStatus=_detection_status(operation) if operation else None,
        LastDriftCheckTimestamp=timestamp(operation.ended) if operation else None,
        TotalStackInstancesCount=sum(tally.values()),
        DriftedStackInstancesCount=drifted,
        InSyncStackInstancesCount=len(findings) - drifted,
        InProgressStackInstancesCount=tally.get("PENDING", 0) + tally.get("RUNNING", 0),
        FailedStackInstancesCount=tally.get("FAILED", 0),
    )


def _detection_status(operation: Operation) -> str:
    if operation.status == "SUCCEEDED":
        return "PARTIAL_SUCCESS" if operation.tally()["FAILED"] else "COMPLETED"
    return "IN_PROGRESS" if operation.ended is None else operation.status


@handles("ListStackInstanceResourceDrifts")
def list_stack_instance_resource_drifts(request: Request) -> Json:
    stack_set, params = request.stack_set(), request.params
    operation = request.operation(stack_set)
    key = (params["StackInstanceAccount"], params["StackInstanceRegion"])
    if key not in stack_set.instances:
        raise AwsError("StackInstanceNotFoundException", "StackInstance not found")
    finding = operation.findings.get(key)
    rows = list(map(partial(_resource_row, finding), finding.resources)) if finding else []
    wanted = params.get("StackInstanceResourceDriftStatuses")
    return paginate(
        request, "Summaries", rows, dict, lambda row: not wanted or row["StackResourceDriftStatus"] in wanted
    )


def _resource_row(finding: DriftFinding, resource: str) -> Json:
    differences = [difference for difference in finding.differences if difference.resource == resource]
    deleted = any(difference.property_path is None for difference in differences)
    return {
        "StackId": finding.stack_id,
        "LogicalResourceId": resource,
        "PhysicalResourceId": physical_id(finding.stack_id, resource),
        "ResourceType": finding.resources[resource],
        "PropertyDifferences": [] if deleted else list(map(_property_row, differences)),
        "StackResourceDriftStatus": "DELETED" if deleted else "MODIFIED" if differences else "IN_SYNC",
        "Timestamp": timestamp(finding.time),
    }


def _property_row(difference: Difference) -> Json:
    expected, actual = difference.expected, difference.actual
    return {
        "PropertyPath": difference.property_path,
        "ExpectedValue": "null" if expected is None else expected,
        "ActualValue": "null" if actual is None else actual,
        "DifferenceType": "ADD" if expected is None else "REMOVE" if actual is None else "NOT_EQUAL",
    }
