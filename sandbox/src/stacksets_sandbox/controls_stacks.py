"""Controls over stack sets and their stacks: other people's operations, drift, and the unmasked truth."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from typing import Any

from . import checks, shapes
from .api import HANDLERS, Request
from .api.submission import new_operation, submit
from .controls_calls import control
from .core import Core, plain_copy
from .errors import SandboxError
from .identity import Caller
from .records import Difference, Json, Stack, StackSet
from .snapshot import describe_set, describe_stack
from .stack_runs import NESTED_STACK, child_of
from .state import State

_FOREIGN_CALLS = {
    "UPDATE": "UpdateStackSet",
    "CREATE": "CreateStackInstances",
    "DELETE": "DeleteStackInstances",
    "DETECT_DRIFT": "DetectStackSetDrift",
}


class StackControls(Core):
    @control
    def snapshot(self, stack_set: str) -> Json | None:
        """The truth about the set with this name, id or ARN; None where there is none."""
        with self._present() as state:
            found = _find_set(state, stack_set)
            return describe_set(found) if found else None

    @control
    def deleted_stacks(self) -> list[Json]:
        with self._present() as state:
            return [describe_stack(stack) for stack in state.stacks.values() if stack.fate == "deleted"]

    @control
    def retained_stacks(self) -> list[Json]:
        """Stacks that outlived their instances, and that no set has imported since."""
        with self._present() as state:
            return [describe_stack(stack) for stack in state.stacks.values() if stack.fate == "retained"]

    @control
    def protect_stack(self, stack_set: str, account: str, region: str, enabled: bool = True) -> None:
        """Termination protection: a delete then fails and leaves the instance INOPERABLE."""
        with self._present() as state:
            _require_stack(state, stack_set, account, region).protected = checks.boolean("enabled", enabled)

    @control
    def make_inoperable(self, stack_set: str, account: str, region: str) -> None:
        """Leave the instance as a failed delete would."""
        with self._present() as state:
            stack = _require_stack(state, stack_set, account, region)
            instance = _require_set(state, stack_set).instances[stack.account, stack.region]
            instance.mark("INOPERABLE", "INOPERABLE", f"Stack [{stack.id}] could not be deleted")

    @control
    def drift(
        self,
        stack_set: str,
        account: str,
        region: str,
        resource: str,
        property_path: str | None = None,
        expected: Any = None,
        actual: Any = None,
    ) -> None:
        """Change a resource behind CloudFormation's back; without a property, delete it."""
        path = None if property_path is None else checks.text("property_path", property_path)
        with self._present() as state:
            stack = _require_stack(state, stack_set, account, region)
            *outer, resource = checks.resource_path("resource", resource)
            for step in outer:
                nested = [name for name, kind in stack.template.resources.items() if kind == NESTED_STACK]
                stack = child_of(state, stack, stack.template, checks.one_of("resource", step, nested))
            checks.one_of("resource", resource, stack.template.resources)
            others = [each for each in stack.differences if (each.resource, each.property_path) != (resource, path)]
            stack.differences = (*others, Difference(resource, path, _as_text(expected), _as_text(actual)))

    @control
    def clear_drift(self, stack_set: str) -> None:
        with self._present() as state:
            own = {instance.stack for instance in _require_set(state, stack_set).instances.values()}
            for stack in state.stacks.values():
                if stack.root in own:
                    stack.differences = ()

    @control
    def forget_operations(self, stack_set: str, keep: int = 0) -> None:
        """Drop the set's oldest operations, down to the newest `keep`. One that has not ended stops the dropping."""
        with self._present() as state:
            operations = _require_set(state, stack_set).operations
            for operation in list(operations.values())[: max(0, len(operations) - int(checks.number("keep", keep)))]:
                if operation.ended is None:
                    break
                del operations[operation.id]

    @control
    def start_foreign_operation(
        self,
        stack_set: str,
        seconds: float,
        action: str = "UPDATE",
        accounts: Sequence[str] | None = None,
        regions: Sequence[str] | None = None,
        organizational_unit_ids: Sequence[str] | None = None,
        params: Mapping[str, Any] | None = None,
    ) -> str:
        """Start someone else's operation, outside the call log, and return its id.

        With only a length, it is an update that occupies the whole set and touches no instance.
        `params` adds to the request, in boto3's shape.
        """
        call = _FOREIGN_CALLS[checks.one_of("action", str(action).upper(), _FOREIGN_CALLS)]
        extra = {**_targets(accounts, regions, organizational_unit_ids), **checks.mapping("params", params or {})}
        with self._present() as state:
            found = _require_set(state, stack_set)
            if call == "UpdateStackSet" and "ParameterOverrides" in extra:
                call = "UpdateStackInstances"
            body = plain_copy({"StackSetName": found.id, **_required_fields(found, call, extra), **extra})
            request = Request(state, "cloudformation", Caller(found.owner), found.region, body, origin="foreign")
            request.seconds = checks.number("seconds", seconds)
            shapes.validate("cloudformation", call, body)
            if call == "UpdateStackSet" and not extra:
                result = submit(request, "update_set", lambda *_: new_operation(request, "update_set", {}))
            else:
                result = HANDLERS["cloudformation", call](request)
            return str(result["OperationId"])


def _targets(accounts: object, regions: object, units: object) -> Json:
    targets: Json = {}
    if accounts:
        targets["Accounts"] = [checks.account_id("accounts", each) for each in checks.one_or_many("accounts", accounts)]
    if units:
        targets["OrganizationalUnitIds"] = checks.one_or_many("organizational_unit_ids", units)
    if accounts and units:
        targets["AccountFilterType"] = "INTERSECTION"
    fields = {"DeploymentTargets": targets, "Regions": checks.one_or_many("regions", regions)}
    return {name: value for name, value in fields.items() if value}


def _required_fields(stack_set: StackSet, call: str, extra: Json) -> Json:
    """What a careful client would send, so that the operation changes only what `extra` says."""
    if call != "UpdateStackSet":
        return {"RetainStacks": False} if call == "DeleteStackInstances" else {}
    definition = stack_set.newest_definition
    fields: Json = {"Capabilities": definition.capabilities}
    if "TemplateBody" not in extra and "TemplateURL" not in extra:
        fields["UsePreviousTemplate"] = True
    if definition.description:
        fields["Description"] = definition.description
    if not definition.service_managed:
        fields["AdministrationRoleARN"] = definition.administration_role_arn
    return fields


def _as_text(value: Any) -> str | None:
    return value if value is None or isinstance(value, str) else json.dumps(value)


def _find_set(state: State, name: str) -> StackSet | None:
    found = [each for each in state.active_sets() if name in (each.name, each.id, each.arn)]
    if len(found) > 1:
        raise SandboxError(f"stack_set {name!r} is ambiguous: give one of {', '.join(each.arn for each in found)}")
    return found[0] if found else None


def _require_set(state: State, name: str) -> StackSet:
    found = _find_set(state, name)
    if found is None:
        names = ", ".join(each.name for each in state.active_sets()) or "none yet"
        raise SandboxError(f"stack_set is {name!r}: give an existing stack set ({names})")
    return found


def _require_stack(state: State, name: str, account: object, region: object) -> Stack:
    key = (checks.account_id("account", account), checks.region("region", region))
    instance = _require_set(state, name).instances.get(key)
    if instance is None or instance.stack is None:
        raise SandboxError(f"stack set {name} has no stack in account {key[0]}, region {key[1]}: deploy there first")
    return instance.stack
