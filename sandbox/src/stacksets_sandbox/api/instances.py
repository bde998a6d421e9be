"""Create, update, delete, describe and list stack instances."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator, Mapping
from functools import partial

from .. import failures
from ..clock import timestamp
from ..errors import AwsError, invalid
from ..records import Instance, Json, Key, Kind, Operation, StackSet
from .definitions import check_parameter_entries
from .paging import fill_page, position
from .request import Request, handles, present
from .stack_sets import MASK, described_value
from .submission import submit
from .targets import reported_unit, targeted_operation

_FILTERED_FIELDS = {
    "DETAILED_STATUS": "detailed_status",
    "LAST_OPERATION_ID": "last_operation_id",
    "DRIFT_STATUS": "drift_status",
}


@handles("CreateStackInstances")
def create_stack_instances(request: Request) -> Json:
    return submit(request, "create", partial(_operation, "create"))


@handles("UpdateStackInstances")
def update_stack_instances(request: Request) -> Json:
    return submit(request, "update_instances", partial(_operation, "update_instances"))


@handles("DeleteStackInstances")
def delete_stack_instances(request: Request) -> Json:
    return submit(request, "delete", partial(_operation, "delete"))


def _operation(kind: Kind, request: Request, stack_set: StackSet) -> Operation:
    keys = check_parameter_entries(request.params.get("ParameterOverrides", ()))
    problem = failures.undeclared_problem(stack_set.newest_definition, keys)
    if problem and request.switch("override_errors") == "synchronous":
        raise invalid(problem)
    return targeted_operation(request, stack_set, kind)


@handles("DescribeStackInstance")
def describe_stack_instance(request: Request) -> Json:
    stack_set = request.stack_set()
    key = (request.params["StackInstanceAccount"], request.params["StackInstanceRegion"])
    instance = _stale_view(request, stack_set).get(key, stack_set.instances.get(key))
    if instance is None:
        raise AwsError("StackInstanceNotFoundException", "StackInstance not found")
    templates = [stack_set.definition.template, *([instance.stack.template] if instance.stack else [])]
    overrides = []
    for name, value in instance.overrides.items():
        masked = request.switch("no_echo_overrides") == "masked" and any(each.is_secret(name) for each in templates)
        shown = MASK if masked else described_value(request, templates[0].parameters.get(name), value)
        overrides.append({"ParameterKey": name, "ParameterValue": shown, "UsePreviousValue": False})
    return {"StackInstance": {**_summary(request, stack_set, instance), "ParameterOverrides": overrides}}


@handles("ListStackInstances")
def list_stack_instances(request: Request) -> Json:
    stack_set = request.stack_set()
    return fill_page(request, "Summaries", _matching(request, stack_set), partial(_summary, request, stack_set))


def _matching(request: Request, stack_set: StackSet) -> Iterator[tuple[str, Instance]]:
    """Positions are keys, so that a page stays in place while instances come and go."""
    params, stale = request.params, _stale_view(request, stack_set)
    account, region = params.get("StackInstanceAccount"), params.get("StackInstanceRegion")
    if not all("Name" in each and "Values" in each for each in params.get("Filters", ())):
        raise invalid("A filter needs both Name and Values")
    filters = [(_FILTERED_FIELDS[each["Name"]], each["Values"]) for each in params.get("Filters", ())]
    keys = sorted(stale.keys() | stack_set.instances.keys()) if stale else stack_set.sorted_keys()
    start = max(tuple(position(request).split("/")), (account or "",))
    for index in range(bisect_left(keys, start), len(keys)):
        key = keys[index]
        if account and key[0] != account:
            return
        instance = stale.get(key, stack_set.instances.get(key))
        if instance and region in (None, key[1]) and all(getattr(instance, name) == value for name, value in filters):
            yield "/".join(key), instance


def _stale_view(request: Request, stack_set: StackSet) -> Mapping[Key, Instance | None]:
    """For a lagging read: the instances as they were before the last operation that ended."""
    last = stack_set.last_finished
    if last is None or last.ended is None:
        return {}
    recent = request.state.now < last.ended + request.state.settings.lag_seconds
    return last.before if request.lagging or (recent and request.switch("instance_reads") == "lagging") else {}


def _summary(request: Request, stack_set: StackSet, instance: Instance) -> Json:
    return present(
        StackSetId=stack_set.id,
        Region=instance.region,
        Account=instance.account,
        StackId=instance.stack.id if instance.stack else None,
        Status=instance.status,
        StatusReason=instance.reason,
        StackInstanceStatus={"DetailedStatus": instance.detailed_status},
        OrganizationalUnitId=reported_unit(request, instance),
        DriftStatus=instance.drift_status,
        LastDriftCheckTimestamp=timestamp(instance.drift_checked),
        LastOperationId=instance.last_operation_id,
    )
