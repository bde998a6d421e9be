"""One call as its handler sees it, and the table of handlers."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from ..errors import AwsError, invalid
from ..identity import Caller
from ..organization import STACKSETS_PRINCIPAL
from ..records import Json, Operation, Params, StackSet
from ..regions import partition_of
from ..state import State
from ..switches import SwitchValue

NOT_AN_ADMINISTRATOR = (
    "You must be the management account or delegated admin account of an organization "
    "before operating a SERVICE_MANAGED stack set"
)


@dataclass
class Request:
    state: State
    service: str
    caller: Caller
    region: str
    params: Params
    lagging: bool = False
    origin: Literal["api", "foreign"] = "api"
    seconds: float | None = None

    @property
    def delegated(self) -> bool:
        return self.params.get("CallAs") == "DELEGATED_ADMIN"

    @property
    def partition(self) -> str:
        return partition_of(self.region)

    def switch(self, name: str) -> SwitchValue:
        return self.state.switches[name]

    def owner(self) -> str:
        """The account whose stack sets this call is about."""
        if not self.delegated:
            return self.caller.account
        self.require_delegate()
        self.require_trusted_access()
        return self.state.organization.management

    def require_delegate(self) -> None:
        account = self.caller.account
        registered = account in self.state.organization.delegates[STACKSETS_PRINCIPAL]
        if not registered or self.state.faults.denies_by_name("ListDelegatedAdministrators", account):
            raise invalid("Account used is not a delegated administrator")

    def require_trusted_access(self) -> None:
        if not self.state.organization.trusted_access:
            raise invalid("You must enable organizations access to operate a service managed stack set")

    def visible_sets(self) -> list[StackSet]:
        owner, delegated = self.owner(), self.delegated
        return [
            stack_set
            for stack_set in self.state.stack_sets
            if (stack_set.owner, stack_set.region) == (owner, self.region)
            and (stack_set.definition.service_managed or not delegated)
            and (not stack_set.deleted or self.switch("deleted_sets_visible"))
        ]

    def find_set(self, deleted_too: bool = False) -> StackSet | None:
        name = self.params["StackSetName"]
        by_arn = name.startswith("arn:") and self.switch("arn_as_name") == "accepted"
        for stack_set in self.visible_sets():
            exact = name == stack_set.id or (by_arn and name == stack_set.arn)
            if (exact and deleted_too) if stack_set.deleted else (exact or name == stack_set.name):
                return stack_set
        return None

    def stack_set(self, deleted_too: bool = False) -> StackSet:
        stack_set = self.find_set(deleted_too)
        if stack_set is None:
            raise AwsError("StackSetNotFoundException", f"StackSet {self.params['StackSetName']} not found")
        return stack_set

    def operation(self, stack_set: StackSet) -> Operation:
        operation = stack_set.operations.get(self.params["OperationId"])
        if operation is None:
            raise AwsError("OperationNotFoundException", "Operation not found")
        return operation

    def readable(self, text: str) -> str:
        """Text as a Describe call returns it."""
        return text if self.switch("non_ascii") == "kept" else text.encode("ascii", "replace").decode()


Handler = Callable[[Request], Json]
HANDLERS: dict[tuple[str, str], Handler] = {}


def handles(action: str, service: str = "cloudformation") -> Callable[[Handler], Handler]:
    def register(handler: Handler) -> Handler:
        HANDLERS[service, action] = handler
        return handler

    return register


def present(**members: Any) -> Json:
    """A structure without its unset members."""
    return {name: value for name, value in members.items() if value is not None}
