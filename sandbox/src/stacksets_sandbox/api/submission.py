"""What every call that starts an operation has in common: replays, conflicts and preferences."""

from __future__ import annotations

from collections.abc import Callable

from .. import scheduler
from ..errors import AwsError, invalid, stale_request
from ..records import Json, Key, Kind, Operation, StackSet
from .request import Request

_MAX_QUEUED = 10_000


def new_operation(request: Request, kind: Kind, targets: dict[Key, str] | None) -> Operation:
    state, params = request.state, request.params
    operation = Operation(params.get("OperationId") or state.new_id(), kind, params, state.now, targets)
    operation.regions = list(dict.fromkeys(params.get("Regions", ())))
    operation.origin, operation.seconds = request.origin, request.seconds
    return operation


def submit(request: Request, kind: Kind, build: Callable[[Request, StackSet], Operation]) -> Json:
    stack_set = request.stack_set()
    earlier = stack_set.operations.get(request.params.get("OperationId", ""))
    if earlier:
        if (earlier.kind, earlier.request) == (kind, request.params) and request.switch(
            "identical_replay"
        ) == "same_id":
            return {"OperationId": earlier.id}
        raise AwsError("OperationIdAlreadyExistsException", f"Operation with Id {earlier.id} already exists")
    if stack_set.definition.service_managed:
        request.require_trusted_access()
    _check_preferences(request)
    if stack_set.unfinished and not stack_set.definition.managed_execution:
        stale = request.switch("busy_refusal") == "stale" and kind != "drift"
        raise stale_request() if stale else in_progress(stack_set)
    if len(stack_set.unfinished) > _MAX_QUEUED:
        raise AwsError("LimitExceededException", f"A StackSet can have at most {_MAX_QUEUED} queued operations")
    operation = build(request, stack_set)
    scheduler.enqueue(stack_set, operation)
    scheduler.start_what_can_run(request.state, stack_set)
    return {"OperationId": operation.id}


def in_progress(stack_set: StackSet) -> AwsError:
    message = f"Another Operation on StackSet {stack_set.arn} is in progress: {stack_set.unfinished[0].id}"
    return AwsError("OperationInProgressException", message)


def _check_preferences(request: Request) -> None:
    preferences = request.params.get("OperationPreferences", {})
    for setting in ("FailureTolerance", "MaxConcurrent"):
        if f"{setting}Count" in preferences and f"{setting}Percentage" in preferences:
            raise invalid(f"Exactly one of {setting}Count or {setting}Percentage must be specified")
    order = preferences.get("RegionOrder")
    if order and request.switch("region_order_mismatch") == "refused":
        if preferences.get("RegionConcurrencyType") == "PARALLEL":
            raise invalid("RegionOrder cannot be specified when RegionConcurrencyType is PARALLEL")
        if set(order) != set(request.params.get("Regions") or order):
            raise invalid("RegionOrder must list exactly the regions of the operation")
