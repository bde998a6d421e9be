"""Adopts stacks into a set: plain ones that moto holds, and ones that a set retained."""

from __future__ import annotations

import re

from ..errors import AwsError, invalid
from ..records import Json, Key, Operation, Stack, StackSet
from ..regions import is_supported
from ..templates import parse_template
from .request import Request, handles
from .submission import new_operation, submit
from .targets import read_list, require_known_units

_STACK_ID = re.compile(r"arn:[^:]+:cloudformation:([^:]+):([0-9]{12}):stack/[^/]+/[^/]+")
_MAX_INLINE = 10
_MAX_BY_URL = 200


@handles("ImportStacksToStackSet")
def import_stacks_to_stack_set(request: Request) -> Json:
    return submit(request, "import", _operation)


def find_stack(request: Request, stack_id: str) -> Stack:
    state, parts = request.state, _STACK_ID.fullmatch(stack_id)
    if parts is None:
        raise invalid(f"Stack id {stack_id} is not the ARN of a stack")
    region, account = parts.groups()
    stack = state.stacks.get(stack_id)
    if stack is None and is_supported(region, request.region):
        plain = state.moto.plain_stack(stack_id, account, region)
        if plain:
            template = parse_template(plain.body)
            values = {key: plain.parameters.get(key, each.default or "") for key, each in template.parameters.items()}
            stack = Stack(stack_id, account, region, template, values, plain.tags, state.now, fate="retained")
    if stack is None or stack.is_gone:
        raise AwsError("StackNotFoundException", f"Stack with id {stack_id} does not exist")
    if stack.rolled_back or not stack.takes_updates:
        raise invalid(f"Stack {stack_id} is in {stack.status} state and cannot be imported")
    if stack.parent:
        raise invalid(f"Stack {stack_id} is a nested stack and cannot be imported")
    if any(declaration.no_echo for declaration in stack.template.parameters.values()):
        raise invalid(f"Stack {stack_id} has NoEcho parameters, which import does not support")
    return stack


def _stack_ids(request: Request) -> list[str]:
    params = request.params
    if bool(params.get("StackIds")) == ("StackIdsUrl" in params):
        raise invalid("Exactly one of StackIds or StackIdsUrl must be specified")
    stack_ids = params.get("StackIds") or read_list(request, params["StackIdsUrl"], "StackIdsUrl")
    limit = _MAX_BY_URL if "StackIdsUrl" in params else _MAX_INLINE
    if len(stack_ids) > limit:
        raise AwsError("LimitExceededException", f"At most {limit} stacks can be imported in one operation")
    return list(dict.fromkeys(stack_ids))


def _operation(request: Request, stack_set: StackSet) -> Operation:
    units = list(request.params.get("OrganizationalUnitIds", ()))
    if stack_set.definition.service_managed and not units:
        raise invalid("OrganizationalUnitIds are required")
    if units and not stack_set.definition.service_managed:
        raise invalid("StackSets with SELF_MANAGED permission model can only have accounts as target")
    require_known_units(request, units)
    importing = {s.id for other in request.state.active_sets() for op in other.unfinished for s in op.imports.values()}
    stacks: dict[Key, Stack] = {}
    for stack_id in _stack_ids(request):
        stack = find_stack(request, stack_id)
        key = (stack.account, stack.region)
        if stack.fate == "managed" or stack_id in importing:
            raise invalid(f"Stack {stack_id} already belongs to a StackSet")
        if key in stacks or (key in stack_set.instances and stack_set.instances[key].stack):
            raise invalid(f"The StackSet already has a stack in account {key[0]} and region {key[1]}")
        stacks[key] = stack
    targets = {key: _unit_of(request, key[0], units) if units else "" for key in stacks}
    operation = new_operation(request, "import", targets)
    operation.imports, operation.units, operation.filtered = stacks, units, True
    operation.regions = list(dict.fromkeys(region for _, region in stacks))
    return operation


def _unit_of(request: Request, account: str, units: list[str]) -> str:
    organization = request.state.organization
    if account == organization.management:
        raise invalid("Stacks in the management account cannot be imported into a service-managed StackSet")
    for unit in units:
        if unit in organization.units_above(account):
            return unit
    raise invalid(f"Account {account} is not in the specified OrganizationalUnitIds")
