"""A plan's calls as CloudFormation requests."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import Any

from .._model.live import StackSet
from .._model.operation_ids import Kind
from .._model.plan import Address, Call
from .._model.preferences import Preferences

Request = dict[str, Any]

ACTIONS = {
    Kind.CREATE_SET: "CreateStackSet",
    Kind.DELETE_SET: "DeleteStackSet",
    Kind.CREATE: "CreateStackInstances",
    Kind.OVERRIDE: "UpdateStackInstances",
    Kind.DELETE: "DeleteStackInstances",
    Kind.UPDATE: "UpdateStackSet",
    Kind.SECRETS: "UpdateStackSet",
    Kind.RETRY: "UpdateStackSet",
    Kind.MANAGED_EXECUTION: "UpdateStackSet",
    Kind.AUTO_DEPLOYMENT: "UpdateStackSet",
}


def request_for(call: Call, before: StackSet | None, service_managed: bool) -> Request:
    """All but the set's name, the operation's id and preferences. Templates by URL come resolved."""
    if call.kind is Kind.DELETE_SET:
        return {}
    request = _address(call.address, service_managed) if call.address else {}
    if call.settings:
        return {**request, **_set_fields(call, call.settings, before)}
    if call.kind is Kind.DELETE:
        request["RetainStacks"] = call.retain_stacks
    if call.parameters is not None:
        request["ParameterOverrides"] = _parameters(call.parameters)
    return request


def preferences_for(preferences: Preferences, regions: Collection[str]) -> Request:
    fields: Request = {}
    for name, limit in (("FailureTolerance", preferences.tolerance), ("MaxConcurrent", preferences.concurrency)):
        if limit:
            fields[name + ("Percentage" if limit.is_percentage else "Count")] = limit.amount
    # How AWS takes an order that does not match the call's regions is unknown, so it is made to match.
    ordered = [region for region in preferences.sequence if region in regions]
    fields.update(
        _given(
            RegionConcurrencyType=preferences.region_concurrency,
            RegionOrder=ordered and ordered + sorted(set(regions) - set(ordered)),
            ConcurrencyMode=preferences.mode,
        )
    )
    return _given(OperationPreferences=fields)


def _address(address: Address, service_managed: bool) -> Request:
    if not service_managed:
        return {"Accounts": list(address.accounts), "Regions": list(address.regions)}
    targets = _given(
        OrganizationalUnitIds=list(address.units),
        Accounts=list(address.accounts),
        AccountFilterType=address.account_filter,
    )
    return {"DeploymentTargets": targets, "Regions": list(address.regions)}


def _set_fields(call: Call, settings: StackSet, before: StackSet | None) -> Request:
    # Whether AWS keeps these when they are left out is unknown, so every call carries them.
    request = {"Capabilities": sorted(settings.capabilities), **_given(Description=settings.description)}
    if not settings.service_managed:
        request.update(
            _given(
                AdministrationRoleARN=settings.administration_role_arn, ExecutionRoleName=settings.execution_role_name
            )
        )
    request.update(_template(call))
    new_model = call.kind is Kind.CREATE_SET or call.changes_permission_model
    if new_model:
        request["PermissionModel"] = settings.permission_model
    if call.kind is Kind.MANAGED_EXECUTION or (call.kind is Kind.CREATE_SET and settings.managed_execution):
        request["ManagedExecution"] = {"Active": settings.managed_execution}
    if settings.service_managed and (new_model or call.kind is Kind.AUTO_DEPLOYMENT):
        request["AutoDeployment"] = _auto_deployment(settings, before)
    if call.parameters is not None:
        request["Parameters"] = _parameters(call.parameters)
        # Tags that are left out are kept, and sending them needs permissions of its own.
        if settings.tags != (before.tags if before else {}):
            request["Tags"] = [
                {"Key": key, "Value": value} for key, value in settings.tags.items() if not key.startswith("aws:")
            ]
    if call.role_template:
        role = call.role_template
        request["ExecutionRoleName"] = settings.execution_role_name
        request.update({"ExecutionRoleTemplateUrl": role.url} if role.url else {"ExecutionRoleTemplateBody": role.text})
    if call.use_admin_execution_role and before and before.has_custom_role:
        request["UseAdminExecutionRole"] = True
    return {**request, **_given(StackSetOutputBucket=call.output_bucket)}


def _template(call: Call) -> Request:
    if call.template is None:
        # Never the described body: AWS may have turned some of its characters into question marks.
        return {"UsePreviousTemplate": True}
    return {"TemplateURL": call.template.url} if call.template.url else {"TemplateBody": call.template.text}


def _auto_deployment(settings: StackSet, before: StackSet | None) -> Request:
    auto = settings.auto_deployment
    if auto is None or not auto.enabled:
        # AWS refuses any other field beside this one.
        return {"Enabled": False}
    fields: Request = {"Enabled": True, "RetainStacksOnAccountRemoval": auto.retain_stacks}
    if auto.depends_on or (before and before.auto_deployment and before.auto_deployment.depends_on):
        fields["DependsOn"] = list(auto.depends_on)
    return fields


def _parameters(values: Mapping[str, str | None]) -> list[Request]:
    return [
        {"ParameterKey": name, **({"UsePreviousValue": True} if text is None else {"ParameterValue": text})}
        for name, text in values.items()
    ]


def _given(**fields: object) -> Request:
    return {name: value for name, value in fields.items() if value}
