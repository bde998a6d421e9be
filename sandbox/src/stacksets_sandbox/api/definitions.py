"""Builds a set's definition from CreateStackSet or UpdateStackSet, with AWS's defaults and refusals."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping, Sequence

from .. import failures
from ..errors import AwsError, invalid
from ..records import DEFAULT_ADMINISTRATION_ROLE, DEFAULT_EXECUTION_ROLE, AutoDeployment, Definition, Params
from ..shapes import constraint_error, violation
from ..templates import Template, parse_template
from .request import NOT_AN_ADMINISTRATOR, Request

_MAX_BODY_BYTES = 51_200
_MAX_URL_BYTES = 1_048_576
_MAX_VALUE_BYTES = 4096
_CUSTOM_ROLE_PREFIX = "stacksets-exec-custom-"
_SERVICE_LINKED_ROLE = (
    "aws-service-role/stacksets.cloudformation.amazonaws.com/AWSServiceRoleForCloudFormationStackSetsOrgAdmin"
)
ONE_TEMPLATE = "Exactly one of TemplateBody or TemplateUrl must be specified"


def read_template(request: Request, body_name: str = "TemplateBody", url_name: str = "TemplateURL") -> Template:
    params = request.params
    if (body_name in params) == (url_name in params):
        raise invalid(ONE_TEMPLATE)
    if body_name in params:
        if len(params[body_name].encode()) > _MAX_BODY_BYTES:
            path = body_name[0].lower() + body_name[1:]
            rule = f"have length less than or equal to {_MAX_BODY_BYTES}"
            raise constraint_error(violation(params[body_name], path, rule))
        return parse_template(params[body_name])
    content = request.state.moto.read_url(params[url_name], "TemplateURL")
    if len(content) > _MAX_URL_BYTES:
        raise invalid(f"Template may not exceed {_MAX_URL_BYTES} bytes in size.")
    return parse_template(content.decode("utf-8", "replace"))


def check_parameter_entries(entries: Sequence[Params]) -> list[str]:
    """Return the entries' keys."""
    keys: list[str] = []
    for entry in entries:
        key = entry.get("ParameterKey")
        if not key:
            raise invalid("ParameterKey must be specified for every parameter")
        if key in keys:
            raise invalid(f"Parameter {key} is specified more than once")
        if entry.get("UsePreviousValue") and entry.get("ParameterValue"):
            raise invalid(f"Invalid input for parameter key {key}. Cannot specify usePreviousValue as true and a value")
        if len(entry.get("ParameterValue", "").encode()) > _MAX_VALUE_BYTES:
            raise invalid(f"The value of parameter {key} may not exceed {_MAX_VALUE_BYTES} bytes")
        keys.append(key)
    return keys


def build_definition(
    request: Request, template: Template, previous: Definition | None, inherited: Mapping[str, str]
) -> Definition:
    """`inherited` holds the parameter values that apply, ahead of defaults, where the request lists none."""
    params = request.params
    model = params.get("PermissionModel", previous.permission_model if previous else "SELF_MANAGED")
    service_managed = model == "SERVICE_MANAGED"
    _check_permission_model(request, service_managed)
    same_model = previous if previous and previous.service_managed == service_managed else None
    role_template = _role_template(request, service_managed, same_model)
    kept_description = previous.description if previous and request.switch("omitted_description") == "kept" else None
    kept_capabilities = previous.capabilities if previous and request.switch("omitted_capabilities") == "kept" else ()
    redefined = any(name in params for name in ("TemplateBody", "TemplateURL", "Parameters"))
    definition = Definition(
        template=template,
        parameters=_parameters(request, template, previous, inherited),
        capabilities=tuple(params.get("Capabilities", kept_capabilities)),
        tags=_tags(params["Tags"]) if "Tags" in params else previous.tags if previous else {},
        description=params.get("Description", kept_description),
        service_managed=service_managed,
        administration_role_arn=_administration_role(request, service_managed, same_model),
        execution_role_name=_execution_role(request, service_managed, same_model, bool(role_template)),
        auto_deployment=_auto_deployment(request, service_managed, same_model),
        managed_execution=params.get("ManagedExecution", {}).get(
            "Active", bool(previous and previous.managed_execution)
        ),
        role_template=role_template,
        output_bucket=params.get("StackSetOutputBucket", same_model.output_bucket if same_model else None),
        revision=previous.revision if previous and not redefined else next(request.state.revisions),
    )
    if request.switch("capability_errors") == "synchronous" and (problem := failures.capability_problem(definition)):
        raise AwsError("InsufficientCapabilitiesException", problem)
    if request.switch("macro_errors") == "synchronous" and (problem := failures.macro_problem(definition)):
        raise invalid(problem)
    return definition


def _check_permission_model(request: Request, service_managed: bool) -> None:
    if service_managed:
        if request.owner() != request.state.organization.management:
            raise invalid(NOT_AN_ADMINISTRATOR)
        request.require_trusted_access()
    elif request.delegated:
        raise invalid("CallAs DELEGATED_ADMIN is only supported for StackSets with SERVICE_MANAGED permission model")


def _parameters(
    request: Request, template: Template, previous: Definition | None, inherited: Mapping[str, str]
) -> dict[str, str]:
    entries = request.params.get("Parameters", ())
    unknown = [key for key in check_parameter_entries(entries) if key not in template.parameters]
    if unknown:
        raise invalid(f"Parameters: [{', '.join(unknown)}] do not exist in the template")
    defaults = {key: declaration.default for key, declaration in template.parameters.items()}
    if request.switch("omitted_empty_default") == "refused":
        defaults = {key: default or None for key, default in defaults.items()}
    values = {key: inherited.get(key, default) for key, default in defaults.items()}
    for entry in entries:
        key = entry["ParameterKey"]
        if not entry.get("UsePreviousValue"):
            values[key] = entry.get("ParameterValue", values[key])
        elif previous and key in previous.parameters:
            values[key] = previous.parameters[key]
        else:
            raise invalid(
                f"Invalid input for parameter key {key}. "
                "Cannot specify usePreviousValue as true for a parameter key not in the previous template"
            )
    missing = [key for key, value in values.items() if value is None]
    if missing:
        raise invalid(f"Parameters: [{', '.join(missing)}] must have values")
    return {key: value or "" for key, value in values.items()}


def _tags(entries: Sequence[Params]) -> dict[str, str]:
    tags = {entry["Key"]: entry["Value"] for entry in entries}
    if len(tags) < len(entries):
        raise invalid("Tag keys must be unique")
    if any(key.lower().startswith("aws:") for key in tags):
        raise invalid("aws: prefixed tag key names are not allowed for external use.")
    return tags


def _administration_role(request: Request, service_managed: bool, previous: Definition | None) -> str:
    given = request.params.get("AdministrationRoleARN")
    prefix = f"arn:{request.partition}:iam::{request.owner()}:role/"
    if service_managed:
        if given:
            raise invalid("AdministrationRoleARN is not supported for StackSets with SERVICE_MANAGED permission model")
        return prefix + _SERVICE_LINKED_ROLE
    default = prefix + DEFAULT_ADMINISTRATION_ROLE
    if not given and previous and previous.administration_role_arn != default:
        raise invalid("AdministrationRoleARN must be specified for a StackSet with a customized administration role")
    return str(given or default)


def _role_template(request: Request, service_managed: bool, previous: Definition | None) -> str | None:
    names = ("ExecutionRoleTemplateBody", "ExecutionRoleTemplateUrl")
    if request.params.get("UseAdminExecutionRole"):
        return None
    if not any(name in request.params for name in names):
        return previous.role_template if previous else None
    if not service_managed:
        raise invalid(
            "An execution role template is only supported for StackSets with SERVICE_MANAGED permission model"
        )
    return read_template(request, *names).body


def _execution_role(request: Request, service_managed: bool, previous: Definition | None, custom: bool) -> str:
    given = request.params.get("ExecutionRoleName")
    name = str(given or (previous.execution_role_name if previous else DEFAULT_EXECUTION_ROLE))
    if not service_managed:
        return name
    if (given or custom) and not name.startswith(_CUSTOM_ROLE_PREFIX):
        raise invalid(
            f"ExecutionRoleName must begin with {_CUSTOM_ROLE_PREFIX} for the SERVICE_MANAGED permission model"
        )
    if custom:
        return name
    if given and not request.params.get("UseAdminExecutionRole"):
        raise invalid("A custom ExecutionRoleName needs ExecutionRoleTemplateBody or ExecutionRoleTemplateUrl")
    return "stacksets-exec-" + hashlib.sha256(request.state.organization.id.encode()).hexdigest()[:32]


def _auto_deployment(request: Request, service_managed: bool, previous: Definition | None) -> AutoDeployment | None:
    given = request.params.get("AutoDeployment")
    before = previous.auto_deployment if previous else None
    if not given:
        if service_managed and before is None:
            raise invalid("AutoDeployment is required")
        return before
    if not service_managed:
        raise invalid("AutoDeployment is only supported for StackSets with SERVICE_MANAGED permission model")
    if not given.get("Enabled"):
        if "RetainStacksOnAccountRemoval" in given:
            raise invalid("RetainStacksOnAccountRemoval can only be specified when AutoDeployment is enabled")
        return AutoDeployment(enabled=False)
    kept = before.depends_on if before and request.switch("omitted_depends_on") == "kept" else ()
    _check_dependencies(request, given.get("DependsOn", ()))
    return AutoDeployment(True, given.get("RetainStacksOnAccountRemoval", False), tuple(given.get("DependsOn", kept)))


def _check_dependencies(request: Request, arns: Sequence[str]) -> None:
    graph = {
        stack_set.arn: stack_set.definition.auto_deployment.depends_on
        for stack_set in request.state.active_sets()
        if stack_set.definition.auto_deployment
    }
    for arn in arns:
        if arn not in graph:
            raise invalid(f"DependsOn must hold ARNs of service-managed StackSets, and {arn} is not one")
    reached, frontier = set(), list(arns)
    while frontier:
        if (arn := frontier.pop()) not in reached:
            reached.add(arn)
            frontier.extend(graph.get(arn, ()))
    own = request.find_set() if arns else None
    if own and own.arn in reached:
        raise invalid("DependsOn would create a circular dependency between StackSets")
