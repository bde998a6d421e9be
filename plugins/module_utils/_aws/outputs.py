"""Stack outputs, which only the account that holds a stack can read."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from .._model.errors import Failure, StackSetError
from .._model.live import Instance, Place
from .gateway import Gateway


@dataclass(frozen=True)
class StackOutputs:
    values: Mapping[str, str] = field(default_factory=dict, repr=False)
    # Why they could not be read.
    error: str | None = None


def read_outputs(aws: Gateway, instances: Iterable[Instance], role_name: str | None) -> dict[Place, StackOutputs]:
    """Return an entry for every instance. The role is assumed once in each account but the caller's own."""
    found: dict[Place, StackOutputs] = {}
    stacks: dict[str, dict[Place, str]] = {}
    for instance in instances:
        if instance.stack_id:
            stacks.setdefault(instance.place.account, {})[instance.place] = instance.stack_id
        else:
            found[instance.place] = StackOutputs(error=f"The instance has no stack ({instance.detailed_status}).")
    if not stacks:
        return found
    caller = aws.caller_account()

    def in_account(account: str) -> dict[Place, StackOutputs]:
        if account == caller:
            return _read_stacks(aws, stacks[account])
        if role_name is None:
            problem = f"The stack is in account {account}, not the caller's. Name a role there in outputs_role_name."
            return dict.fromkeys(stacks[account], StackOutputs(error=problem))
        return _read_stacks(aws.in_account(account, role_name), stacks[account])

    for outputs in aws.each(in_account, sorted(stacks)).values():
        found.update(outputs)
    return found


def _read_stacks(aws: Gateway, stacks: Mapping[Place, str]) -> dict[Place, StackOutputs]:
    found: dict[Place, StackOutputs] = {}
    for place, stack_id in stacks.items():
        try:
            reply = aws.call("cloudformation", "DescribeStacks", {"StackName": stack_id}, region=place.region)
        except StackSetError as error:
            if error.ends_task:
                raise
            found[place] = StackOutputs(error=error.message)
            if error.kind is Failure.ROLE_NOT_ASSUMED:
                # Asking again for each region would only fill the account's audit trail with refusals.
                return {**dict.fromkeys(stacks, found[place]), **found}
        else:
            entries = (entry for stack in reply.get("Stacks") or () for entry in stack.get("Outputs") or ())
            found[place] = StackOutputs({entry["OutputKey"]: entry.get("OutputValue", "") for entry in entries})
    return found
