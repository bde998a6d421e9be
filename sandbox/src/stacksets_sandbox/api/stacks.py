"""Template summaries, and the stacks behind instances as their own accounts see them."""

from __future__ import annotations

import json

from .. import stack_runs
from ..clock import timestamp
from ..errors import invalid
from ..outputs import stack_outputs
from ..records import Json, Params, Stack
from ..state import State
from ..templates import Template
from .definitions import ONE_TEMPLATE, read_template
from .paging import paginate
from .request import Request, handles, present
from .stack_sets import MASK

# moto answers these for any stack that is not ours.
STACK_CALLS = (
    *("DescribeStacks", "GetTemplate", "GetTemplateSummary", "DescribeStackEvents", "DescribeEvents", "DeleteStack"),
    *("ContinueUpdateRollback", "CreateChangeSet", "DescribeChangeSet", "ExecuteChangeSet", "DeleteChangeSet"),
)
_EVENT_TYPES = {"ValidationName": "VALIDATION_ERROR", "HookStatusReason": "HOOK_INVOCATION_ERROR"}


def instance_stack(state: State, params: Params) -> Stack | None:
    """The stack that a call means, where it is ours rather than moto's."""
    name = str(params.get("StackName", ""))
    if name.startswith("StackSet-"):
        return next((stack for stack in state.stacks.values() if stack.name == name and not stack.is_gone), None)
    return state.stacks.get(name or state.change_sets.get(params.get("ChangeSetName", ""), ""))


def own_stack(request: Request) -> Stack:
    stack = instance_stack(request.state, request.params)
    if stack is None or (stack.account, stack.region) != (request.caller.account, request.region):
        raise invalid(f"Stack with id {request.params.get('StackName')} does not exist")
    return stack


def _overview_of(stack: Stack) -> Json:
    return present(
        StackId=stack.id,
        StackName=stack.name,
        CreationTime=timestamp(stack.created),
        LastUpdatedTime=timestamp(stack.runs[-1].time) if len(stack.runs) > 1 else None,
        StackStatus="DELETE_COMPLETE" if stack.is_gone else stack.status,
        ParentId=stack.parent.id if stack.parent else None,
        RootId=stack.root.id if stack.parent else None,
        LastOperations=stack_runs.operations_of(stack) or None,
    )


@handles("DescribeStacks")
def describe_stacks(request: Request) -> Json:
    stack = own_stack(request)
    described = present(
        Description=stack.template.description,
        Parameters=[
            {"ParameterKey": key, "ParameterValue": MASK if stack.template.is_secret(key) else value}
            for key, value in stack.parameters.items()
        ],
        Capabilities=list(stack.definition.capabilities if stack.definition else stack.template.capabilities),
        Outputs=None if stack.rolled_back else stack_outputs(stack) or None,
        Tags=[{"Key": key, "Value": value} for key, value in stack.tags.items()],
        EnableTerminationProtection=stack.protected,
    )
    return {"Stacks": [{**_overview_of(stack), **described}]}


@handles("ListStacks")
def list_stacks(request: Request) -> Json:
    state, place, wanted = (
        request.state,
        (request.caller.account, request.region),
        request.params.get("StackStatusFilter"),
    )
    rows = {stack.id: _overview_of(stack) for stack in state.stacks.values() if (stack.account, stack.region) == place}
    listed = list({**state.moto.plain_stacks(*place), **rows}.values())[::-1]
    return paginate(request, "StackSummaries", listed, dict, lambda row: not wanted or row["StackStatus"] in wanted)


@handles("DescribeStackEvents")
def describe_stack_events(request: Request) -> Json:
    def render(event: Json) -> Json:
        return {name: value for name, value in event.items() if name != "OperationType"}

    return paginate(request, "StackEvents", stack_runs.events_of(own_stack(request)), render)


@handles("DescribeEvents")
def describe_events(request: Request) -> Json:
    """Without an operation, only the last one counts. After a failure that is the rollback."""
    events = [_operation_event(event) for event in stack_runs.events_of(own_stack(request), with_validation=True)]
    operation = request.params.get("OperationId") or (events[0]["OperationId"] if events else None)
    only_failed = request.params.get("Filters", {}).get("FailedEvents")

    def keep(event: Json) -> bool:
        return event["OperationId"] == operation and (not only_failed or event["EventType"].endswith("_ERROR"))

    return paginate(request, "OperationEvents", events, dict, keep)


def _operation_event(event: Json) -> Json:
    usual = "PROVISIONING_ERROR" if event.get("ResourceStatus", "").endswith("_FAILED") else "PROGRESS_EVENT"
    kind = next((kind for field, kind in _EVENT_TYPES.items() if field in event), usual)
    shown = {name: value for name, value in event.items() if name != "StackName"}
    return {**shown, "EventType": "STACK_EVENT" if event.get("PhysicalResourceId") == event["StackId"] else kind}


@handles("GetTemplate")
def get_template(request: Request) -> Json:
    return {"TemplateBody": own_stack(request).template.body.encode("ascii", "replace").decode()}


@handles("GetTemplateSummary")
def get_template_summary(request: Request) -> Json:
    params = request.params
    if sum(name in params for name in ("TemplateBody", "TemplateURL", "StackName", "StackSetName")) != 1:
        raise invalid(ONE_TEMPLATE)
    request.owner()  # CallAs is checked even where no set is named
    if "StackSetName" in params:
        template = request.stack_set().definition.template
    else:
        template = own_stack(request).template if "StackName" in params else read_template(request)
    declarations = [
        present(
            ParameterKey=key,
            DefaultValue=declaration.default,
            ParameterType=declaration.type,
            NoEcho=declaration.no_echo,
            Description=declaration.description,
            ParameterConstraints=present(AllowedValues=declaration.allowed_values and list(declaration.allowed_values)),
        )
        for key, declaration in template.parameters.items()
    ]
    metadata = template.document.get("Metadata")
    return present(
        Parameters=declarations,
        ResourceTypes=list(template.resources.values()),
        Version="2010-09-09",
        Metadata=json.dumps(metadata) if metadata else None,
        **_overview(template),
    )


@handles("ValidateTemplate")
def validate_template(request: Request) -> Json:
    template = read_template(request)
    parameters = [
        present(ParameterKey=key, DefaultValue=each.default, NoEcho=each.no_echo, Description=each.description)
        for key, each in template.parameters.items()
    ]
    return {"Parameters": parameters, **_overview(template)}


def _overview(template: Template) -> Json:
    reason = f"The following resource(s) require capabilities: [{', '.join(template.iam_types)}]"
    return present(
        Description=template.description,
        Capabilities=list(template.capabilities) or None,
        CapabilitiesReason=reason if template.iam_types else None,
        DeclaredTransforms=list(template.transforms) or None,
    )
