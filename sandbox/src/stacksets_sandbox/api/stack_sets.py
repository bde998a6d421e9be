"""Create, describe, list, update and delete stack sets."""

from __future__ import annotations

import re

from ..clock import timestamp
from ..deployment import store_definition
from ..errors import AwsError, invalid
from ..records import Definition, Json, Operation, StackSet
from ..shapes import constraint_error, violation
from ..templates import Declaration
from .definitions import ONE_TEMPLATE, build_definition, read_template
from .drift import drift_details
from .imports import find_stack
from .paging import paginate
from .request import Request, handles, present
from .submission import in_progress, new_operation, submit
from .targets import targeted_operation

_NAME_PATTERN = "[a-zA-Z][-a-zA-Z0-9]*"
_MAX_NAME = 128
_MAX_SETS = 1000
MASK = "****"


@handles("CreateStackSet")
def create_stack_set(request: Request) -> Json:
    params, state = request.params, request.state
    name, owner = params["StackSetName"], request.owner()
    if not re.fullmatch(_NAME_PATTERN, name):
        raise constraint_error(violation(name, "stackSetName", f"satisfy regular expression pattern: {_NAME_PATTERN}"))
    if len(name) > _MAX_NAME:
        raise constraint_error(violation(name, "stackSetName", f"have length less than or equal to {_MAX_NAME}"))
    siblings = {
        other.name: other for other in state.active_sets() if (other.owner, other.region) == (owner, request.region)
    }
    if name in siblings:
        return _repeated_create(request, siblings[name])
    if len(siblings) >= _MAX_SETS:
        raise AwsError("LimitExceededException", f"An account can have at most {_MAX_SETS} StackSets")
    if "StackId" not in params:
        definition = build_definition(request, read_template(request), None, {})
    elif "TemplateBody" in params or "TemplateURL" in params:
        raise invalid("Exactly one of TemplateBody, TemplateUrl or StackId must be specified")
    else:
        stack = find_stack(request, params["StackId"])
        definition = build_definition(request, stack.template, None, stack.parameters)
    stack_set = StackSet(name, f"{name}:{state.new_id()}", owner, request.region, definition, params)
    state.stack_sets.append(stack_set)
    return {"StackSetId": stack_set.id}


def _repeated_create(request: Request, existing: StackSet) -> Json:
    if "ClientRequestToken" not in request.params or request.params != existing.request:
        raise AwsError("NameAlreadyExistsException", "StackSet already exists.")
    if any(operation.kind == "update_set" for operation in existing.operations.values()):
        raise AwsError(
            "CreatedButModifiedException", f"StackSet {existing.name} was created, and has been modified since"
        )
    return {"StackSetId": existing.id}


@handles("UpdateStackSet")
def update_stack_set(request: Request) -> Json:
    return submit(request, "update_set", _update_operation)


def _update_operation(request: Request, stack_set: StackSet) -> Operation:
    params, previous = request.params, stack_set.newest_definition
    new_template = "TemplateBody" in params or "TemplateURL" in params
    if new_template == bool(params.get("UsePreviousTemplate")):
        raise invalid(ONE_TEMPLATE)
    targeted = any(params.get(name) for name in ("Accounts", "DeploymentTargets", "Regions"))
    if targeted and params.get("AutoDeployment"):
        raise invalid("AutoDeployment cannot be specified together with DeploymentTargets or Regions")

    has_content = new_template or "Parameters" in params or "Tags" in params
    omission = "omitted_parameters" if has_content else "parameters_left_out"
    keeps_values = "Parameters" not in params and request.switch(omission) == "kept"
    template = read_template(request) if new_template else previous.template
    definition = build_definition(request, template, previous, previous.parameters if keeps_values else {})
    _check_settings(request, stack_set, definition, redefined=new_template or "Parameters" in params)

    settings_only = not has_content and bool(params.get("AutoDeployment") or params.get("ManagedExecution"))
    limited = bool(params.get("AutoDeployment") and request.switch("auto_deployment_limits_rollout"))
    if targeted:
        operation = targeted_operation(request, stack_set, "update_set")
    else:
        operation = new_operation(request, "update_set", {} if settings_only or limited else None)
    operation.definition = definition
    if request.switch("queued_definition_visible") == "at_once":
        store_definition(stack_set, operation, definition)
    return operation


def _check_settings(request: Request, stack_set: StackSet, definition: Definition, redefined: bool) -> None:
    previous = stack_set.newest_definition
    if definition.service_managed != previous.service_managed and (stack_set.instances or stack_set.targets):
        raise invalid("PermissionModel cannot be changed while the StackSet has stack instances")
    if definition.managed_execution != previous.managed_execution:
        if redefined:
            message = "ManagedExecution cannot be changed in the same request as the template or parameters"
            raise AwsError("InvalidOperationException", message)
        if stack_set.unfinished:
            raise in_progress(stack_set)
    refused = redefined and request.switch("auto_deployment_with_template") == "refused"
    if refused and definition.auto_deployment != previous.auto_deployment and previous.service_managed:
        message = "AutoDeployment cannot be changed in the same request as the template or parameters"
        raise AwsError("InvalidOperationException", message)


@handles("DeleteStackSet")
def delete_stack_set(request: Request) -> Json:
    stack_set = request.find_set()
    if stack_set:
        if stack_set.unfinished:
            raise in_progress(stack_set)
        if stack_set.instances or (stack_set.targets and request.switch("empty_target_blocks_delete")):
            raise AwsError("StackSetNotEmptyException", "StackSet is not empty")
        stack_set.deleted = True
        stack_set.targets.clear()
    return {}


@handles("DescribeStackSet")
def describe_stack_set(request: Request) -> Json:
    stack_set = request.stack_set(deleted_too=True)
    definition, bucket = stack_set.definition, stack_set.definition.output_bucket
    generated_role = definition.service_managed and not definition.role_template
    hides_role = generated_role and request.switch("service_managed_execution_role") == "absent"
    details = present(
        TemplateBody=request.readable(definition.template.body),
        Parameters=[_parameter(request, stack_set, key) for key in definition.parameters],
        Capabilities=list(definition.capabilities),
        Tags=[{"Key": key, "Value": value} for key, value in definition.tags.items()],
        StackSetARN=stack_set.arn,
        AdministrationRoleARN=definition.administration_role_arn,
        ExecutionRoleName=None if hides_role else definition.execution_role_name,
        StackSetDriftDetectionDetails=drift_details(stack_set.last_drift),
        OrganizationalUnitIds=list(dict.fromkeys(unit for unit, _ in stack_set.targets)),
        Regions=list(dict.fromkeys(region for _, region in stack_set.instances)),
        StackSetOutputBucketPath=f"s3://{bucket}/{stack_set.id}" if bucket and definition.role_template else None,
    )
    return {"StackSet": {**_outline(request, stack_set), **details}}


@handles("ListStackSets")
def list_stack_sets(request: Request) -> Json:
    def summary(stack_set: StackSet) -> Json:
        drift = stack_set.last_drift
        checked = present(LastDriftCheckTimestamp=timestamp(drift.ended if drift else None))
        return {**_outline(request, stack_set), "DriftStatus": drift_details(drift)["DriftStatus"], **checked}

    wanted = request.params.get("Status")
    return paginate(
        request, "Summaries", request.visible_sets(), summary, lambda found: wanted in (None, _status(found))
    )


@handles("ListStackSetAutoDeploymentTargets")
def list_auto_deployment_targets(request: Request) -> Json:
    stack_set = request.stack_set()
    settings = stack_set.definition.auto_deployment
    if settings is None:
        raise invalid("Auto-deployment targets are only available for service-managed stack sets")
    regions: dict[str, list[str]] = {}
    if settings.enabled or request.switch("targets_without_auto_deployment") == "listed":
        for (unit, region), filtered in stack_set.targets.items():
            if not filtered or request.switch("filtered_create_target") == "listed":
                regions.setdefault(unit, []).append(region)
    return paginate(
        request, "Summaries", list(regions), lambda unit: {"OrganizationalUnitId": unit, "Regions": regions[unit]}
    )


def _status(stack_set: StackSet) -> str:
    return "DELETED" if stack_set.deleted else "ACTIVE"


def _outline(request: Request, stack_set: StackSet) -> Json:
    definition, settings = stack_set.definition, stack_set.definition.auto_deployment
    description = definition.description
    if request.switch("template_description_copied"):
        description = description or definition.template.description
    auto_deployment = settings and present(
        Enabled=settings.enabled,
        RetainStacksOnAccountRemoval=settings.retain if settings.enabled else None,
        DependsOn=list(settings.depends_on) or None,
    )
    shows_model = definition.service_managed or request.switch("self_managed_model_reported")
    return present(
        StackSetName=stack_set.name,
        StackSetId=stack_set.id,
        Description=description and request.readable(description),
        Status=_status(stack_set),
        AutoDeployment=auto_deployment,
        PermissionModel=definition.permission_model if shows_model else None,
        ManagedExecution={"Active": definition.managed_execution},
    )


def described_value(request: Request, declaration: Declaration | None, value: str) -> str:
    if request.switch("described_values") == "trimmed":
        items = declaration.items(value) if declaration else [value]
        value = ",".join(items).rstrip("\r\n")
    return request.readable(value)


def _parameter(request: Request, stack_set: StackSet, key: str) -> Json:
    value, declaration = stack_set.definition.parameters[key], stack_set.definition.template.parameters[key]
    shown = MASK if declaration.no_echo else described_value(request, declaration, value)
    entry = {"ParameterKey": key, "ParameterValue": shown, "UsePreviousValue": False}
    if declaration.is_ssm and not declaration.no_echo and request.switch("ssm_resolved_value"):
        entry["ResolvedValue"] = (
            request.state.moto.ssm_value(stack_set.owner, request.region, value) or f"value of {value}"
        )
    return entry
