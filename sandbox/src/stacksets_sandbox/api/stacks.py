"""Template summaries, and the stacks behind instances as their own accounts see them."""

from __future__ import annotations

import json

from ..clock import timestamp
from ..errors import invalid
from ..outputs import stack_outputs
from ..records import Json, Params, Stack
from ..state import State
from ..templates import Template
from .definitions import ONE_TEMPLATE, read_template
from .request import Request, handles, present
from .stack_sets import MASK

STACK_READS = ("DescribeStacks", "GetTemplate", "GetTemplateSummary")


def instance_stack(state: State, params: Params) -> Stack | None:
    """The stack that StackName means, where it is ours rather than moto's."""
    name = str(params.get("StackName", ""))
    if name.startswith("StackSet-"):
        return next((stack for stack in state.stacks.values() if stack.name == name and stack.fate != "deleted"), None)
    return state.stacks.get(name)


def _own_stack(request: Request) -> Stack:
    stack = instance_stack(request.state, request.params)
    if stack is None or (stack.account, stack.region) != (request.caller.account, request.region):
        raise invalid(f"Stack with id {request.params.get('StackName')} does not exist")
    return stack


@handles("DescribeStacks")
def describe_stacks(request: Request) -> Json:
    stack = _own_stack(request)
    status = "UPDATE_COMPLETE" if stack.changes > 1 else "CREATE_COMPLETE"
    if stack.fate == "deleted" or stack.rolled_back:
        status = "DELETE_COMPLETE" if stack.fate == "deleted" else "ROLLBACK_COMPLETE"
    described = present(
        StackId=stack.id,
        StackName=stack.name,
        Description=stack.template.description,
        Parameters=[
            {"ParameterKey": key, "ParameterValue": MASK if stack.template.is_secret(key) else value}
            for key, value in stack.parameters.items()
        ],
        CreationTime=timestamp(stack.created),
        StackStatus=status,
        Outputs=None if stack.rolled_back else stack_outputs(stack) or None,
        Tags=[{"Key": key, "Value": value} for key, value in stack.tags.items()],
        EnableTerminationProtection=stack.protected,
    )
    return {"Stacks": [described]}


@handles("GetTemplate")
def get_template(request: Request) -> Json:
    return {"TemplateBody": _own_stack(request).template.body.encode("ascii", "replace").decode()}


@handles("GetTemplateSummary")
def get_template_summary(request: Request) -> Json:
    params = request.params
    if sum(name in params for name in ("TemplateBody", "TemplateURL", "StackName", "StackSetName")) != 1:
        raise invalid(ONE_TEMPLATE)
    request.owner()  # CallAs is checked even where no set is named
    if "StackSetName" in params:
        template = request.stack_set().definition.template
    else:
        template = _own_stack(request).template if "StackName" in params else read_template(request)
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
