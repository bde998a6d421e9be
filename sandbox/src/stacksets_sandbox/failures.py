"""Why an instance fails: because a test said so, or because AWS would fail it."""

from __future__ import annotations

from .records import Definition, Key, Mishap, Operation, StackSet
from .regions import is_opt_in, partition_of
from .state import AccountFailure, State
from .trust import account_principals, trusts

_OF_A_RESOURCE = "ResourceLogicalId:{resource}, ResourceType:{resource_type}, ResourceStatusReason:{message}"
VALIDATION_FAILED = "Validation failed with 1 error(s). Call DescribeEvents to retrieve the full list of issues."
CAUSES = {
    "execution_role": (
        "Account {account} should have '{execution_role}' role with trust relationship to Role '{administration_role}'."
    ),
    "administration_role": (
        "Account {administrator} should have '{administration_role}' role with trust relationship to "
        "CloudFormation service."
    ),
    "resource": _OF_A_RESOURCE,
    "already_exists": _OF_A_RESOURCE,
    "not_authorized": _OF_A_RESOURCE,
    "cancelled": _OF_A_RESOURCE,
    "hook": _OF_A_RESOURCE,
    "validation": VALIDATION_FAILED,
    "opt_in_region": (
        "Account {account} should enable {region} and have '{execution_role}' role with trust relationship to "
        "Role '{administration_role}'."
    ),
    "account_gate": "AccountGate check failed",
    "invalid_token": "The security token included in the request is invalid",
}
# The causes that arise inside a stack, each with the message that it has unless a test gives another.
IN_A_STACK = {
    "resource": "Resource creation failed.",
    "already_exists": "{resource} already exists.",
    "not_authorized": (
        "User: arn:aws:sts::{account}:assumed-role/{execution_role}/stacksets is not authorized to perform this action."
    ),
    "cancelled": "Resource creation failed.",
    "hook": "The resource does not comply with the rule.",
    "validation": "The resource has a property that its type does not know.",
}
FAILING_ACTIONS = ("CREATE", "UPDATE", "DELETE", "DETECT_DRIFT")
MACROS_UNSUPPORTED = (
    "Templates with transforms, macros or nested stacks need a custom execution role template "
    "in a StackSet with SERVICE_MANAGED permission model"
)


def account_problem(state: State, stack_set: StackSet, operation: Operation, key: Key) -> str | Mishap | None:
    """Why this operation cannot work in this account and region."""
    account, region = key
    definition = operation.definition or stack_set.definition
    failure = injected(state, operation.action, key)
    if failure and failure.reason in IN_A_STACK:
        return mishap_of(failure, definition, account)
    cause = failure.reason if failure else None
    if cause is None and is_opt_in(region):
        for party in (account, stack_set.owner):
            if not state.organization.has_opted_in(party, region):
                return _spell("opt_in_region", stack_set, definition, (party, region))
    if cause is None and state.organization.require_roles and not definition.service_managed:
        cause = _missing_role(state, stack_set, definition, key)
    return _spell(cause, stack_set, definition, key) if cause in CAUSES else cause


def capability_problem(definition: Definition) -> str | None:
    missing = definition.template.missing_capabilities(definition.capabilities)
    if definition.role_template and "CAPABILITY_NAMED_IAM" not in (*definition.capabilities, *missing):
        missing.append("CAPABILITY_NAMED_IAM")
    return f"Requires capabilities : [{', '.join(missing)}]" if missing else None


def macro_problem(definition: Definition) -> str | None:
    unsupported = definition.service_managed and definition.template.needs_expansion and not definition.role_template
    return MACROS_UNSUPPORTED if unsupported else None


def undeclared_problem(definition: Definition, keys: list[str]) -> str | None:
    unknown = [key for key in keys if key not in definition.template.parameters]
    return f"Parameters: [{', '.join(unknown)}] do not exist in the template" if unknown else None


def value_problem(definition: Definition, values: dict[str, str]) -> str | None:
    for key, declaration in definition.template.parameters.items():
        if not declaration.is_ssm and not declaration.allows(values[key]):
            return f"Parameter '{key}' must be one of AllowedValues"
        if "{{resolve:" not in values[key] and (rule := declaration.broken_rule(values[key])):
            return f"Parameter '{key}' failed to satisfy constraint {rule}"
    return None


def mishap_of(failure: AccountFailure, definition: Definition, account: str) -> Mishap:
    path = failure.path or (next(iter(definition.template.resources), "Resource"),)
    usual = IN_A_STACK[failure.reason].format(
        resource=path[-1], account=account, execution_role=definition.execution_role_name
    )
    return Mishap(failure.reason, path, failure.message or usual, failure.rollback_fails)


def injected(state: State, action: str, key: Key) -> AccountFailure | None:
    for failure in state.failures.get(key[0], ()):
        if failure.times != 0 and failure.region in (None, key[1]) and action in failure.actions:
            if failure.times is not None:
                failure.times -= 1
            return failure
    return None


def _missing_role(state: State, stack_set: StackSet, definition: Definition, key: Key) -> str | None:
    account, region = key
    role_arn = definition.administration_role_arn
    policy = state.moto.trust_policy(stack_set.owner, region, role_arn.rpartition("/")[2])
    service = f"cloudformation.{region}.amazonaws.com" if is_opt_in(region) else "cloudformation.amazonaws.com"
    if not trusts(policy, [service]):
        return "administration_role"
    policy = state.moto.trust_policy(account, region, definition.execution_role_name)
    return (
        None
        if trusts(policy, [role_arn, *account_principals(partition_of(region), stack_set.owner)])
        else "execution_role"
    )


def _spell(cause: str, stack_set: StackSet, definition: Definition, key: Key) -> str:
    return CAUSES[cause].format(
        account=key[0],
        region=key[1],
        administrator=stack_set.owner,
        administration_role=definition.administration_role_arn.rpartition("/")[2],
        execution_role=definition.execution_role_name,
    )
