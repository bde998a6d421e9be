"""Stack outputs, which only the account that holds a stack can read."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from .._model.errors import StackSetError
from .._model.live import Instance, Place
from .gateway import Gateway
from .members import Members


@dataclass(frozen=True)
class StackOutputs:
    values: Mapping[str, str] = field(default_factory=dict, repr=False)
    # Why they could not be read.
    error: str | None = None


def read_outputs(aws: Gateway, instances: Iterable[Instance], role_name: str | None) -> dict[Place, StackOutputs]:
    """Return an entry for every instance."""
    members = Members(aws, role_name, "outputs_role_name")

    def read(instance: Instance) -> StackOutputs:
        if not instance.stack_id:
            return StackOutputs(error=f"The instance has no stack ({instance.detailed_status}).")
        try:
            reply = members.call(instance.place, "DescribeStacks", {"StackName": instance.stack_id})
        except StackSetError as error:
            if error.ends_task:
                raise
            return StackOutputs(error=error.message)
        entries = (entry for stack in reply.get("Stacks") or () for entry in stack.get("Outputs") or ())
        return StackOutputs({entry["OutputKey"]: entry.get("OutputValue") or "" for entry in entries})

    return {instance.place: outputs for instance, outputs in members.each(read, instances).items()}
