"""The truth about a stack set, with nothing masked, as plain JSON data."""

from __future__ import annotations

from copy import deepcopy

from .records import Instance, Json, Operation, Stack, StackSet


def describe_set(stack_set: StackSet) -> Json:
    definition, settings = stack_set.definition, stack_set.definition.auto_deployment
    targets: dict[str, list[str]] = {}
    for unit, region in sorted(stack_set.targets):
        targets.setdefault(unit, []).append(region)
    return {
        "name": stack_set.name,
        "stack_set_id": stack_set.id,
        "arn": stack_set.arn,
        "template": definition.template.body,
        "parameters": dict(definition.parameters),
        "description": definition.description,
        "capabilities": list(definition.capabilities),
        "tags": dict(definition.tags),
        "permission_model": definition.permission_model,
        "administration_role_arn": definition.administration_role_arn,
        "execution_role_name": definition.execution_role_name,
        "execution_role_template": definition.role_template,
        "output_bucket": definition.output_bucket,
        "managed_execution": definition.managed_execution,
        "auto_deployment": settings
        and {
            "enabled": settings.enabled,
            "retain_stacks_on_account_removal": settings.retain,
            "depends_on": list(settings.depends_on),
        },
        "targets": targets,
        "operations": [_describe_operation(operation) for operation in stack_set.operations.values()],
        "instances": [_describe_instance(stack_set.instances[key]) for key in stack_set.sorted_keys()],
    }


def describe_stack(stack: Stack) -> Json:
    return {"account": stack.account, "region": stack.region, "stack_set": stack.stack_set, **_deployed(stack)}


def _deployed(stack: Stack | None) -> Json:
    live = stack if stack and not stack.rolled_back else None
    return {
        "stack_id": stack.id if stack else None,
        "stack_status": stack.status if stack else None,
        "template": live.template.body if live else None,
        "parameters": dict(live.parameters) if live else None,
        "tags": dict(live.tags) if live else None,
        "deployments": live.deployments if live else 0,
        "changes": live.changes if live else 0,
    }


def _describe_instance(instance: Instance) -> Json:
    return {
        "account": instance.account,
        "region": instance.region,
        "organizational_unit_id": instance.target,
        "status": instance.status,
        "detailed_status": instance.detailed_status,
        "status_reason": instance.reason,
        "drift_status": instance.drift_status,
        "last_operation_id": instance.last_operation_id,
        "overrides": dict(instance.overrides),
        **_deployed(instance.stack),
    }


def _describe_operation(operation: Operation) -> Json:
    return {
        "operation_id": operation.id,
        "action": operation.action,
        "status": operation.status,
        "origin": operation.origin,
        "created": operation.created,
        "started": operation.started,
        "ended": operation.ended,
        "preferences": deepcopy(dict(operation.preferences)),
        "results": [
            {"account": account, "region": region, "status": outcome.status, "reason": outcome.reason}
            for (account, region), outcome in operation.results.items()
        ],
    }
