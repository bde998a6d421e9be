"""The StackSets API for one set. Every call carries `CallAs`."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from .._model.errors import StackSetError
from .._model.limits import PAGE_SIZE
from .._model.live import Instance, Operation, OperationResult, OuTarget, Place, StackSet
from .._model.operation_ids import newest_first
from .._model.summary import Summary
from . import replies
from .gateway import Gateway, Reply

SET_NOT_FOUND = "StackSetNotFoundException"
_PAGE = {"MaxResults": PAGE_SIZE}


def active_set_names(aws: Gateway, call_as: str) -> list[str]:
    request = {"Status": "ACTIVE", "CallAs": call_as, **_PAGE}
    return [entry["StackSetName"] for entry in aws.paged("cloudformation", "ListStackSets", request, "Summaries")]


def trusted_access_status(aws: Gateway, call_as: str) -> str | None:
    status: str | None = aws.call("cloudformation", "DescribeOrganizationsAccess", {"CallAs": call_as}).get("Status")
    return status


@dataclass(frozen=True)
class StackSetApi:
    aws: Gateway
    # The set's name or id.
    reference: str
    call_as: str

    @property
    def name(self) -> str:
        return self.reference.partition(":")[0]

    def call(
        self, action: str, request: Mapping[str, Any] | None = None, before_each_try: Callable[[], None] = lambda: None
    ) -> Reply:
        return self.aws.call("cloudformation", action, self._addressed(request or {}), before_each_try)

    def paged(self, action: str, request: Mapping[str, Any] | None = None) -> Iterator[Reply]:
        return self.aws.paged("cloudformation", action, self._addressed({**_PAGE, **(request or {})}), "Summaries")

    def describe(self) -> StackSet | None:
        """Return None for a missing set, and for a deleted one, which AWS still shows by its id."""
        reply = self._unless("DescribeStackSet", {}, SET_NOT_FOUND)
        stack_set = reply and replies.stack_set(reply["StackSet"])
        return stack_set if stack_set and stack_set.status != "DELETED" else None

    def summary(self, source: Mapping[str, str] | None = None) -> Summary:
        """Summarize the `TemplateBody` or `TemplateURL` in `source`, or else the set's own template."""
        request = {**source, "CallAs": self.call_as} if source else self._addressed({})
        return replies.summary(self.aws.call("cloudformation", "GetTemplateSummary", request))

    def instances(self, request: Mapping[str, Any] | None = None) -> dict[Place, Instance]:
        return {
            instance.place: instance for instance in map(replies.instance, self.paged("ListStackInstances", request))
        }

    def instance(self, place: Place) -> tuple[Instance, dict[str, str]] | None:
        """Return the instance with its overrides, which no list call gives."""
        request = {"StackInstanceAccount": place.account, "StackInstanceRegion": place.region}
        reply = self._unless("DescribeStackInstance", request, "StackInstanceNotFoundException")
        if reply is None:
            return None
        found = reply["StackInstance"]
        return replies.instance(found), replies.parameters(found.get("ParameterOverrides") or ())

    def listed_targets(self) -> frozenset[OuTarget]:
        """Return no target where AWS refuses to list them. The set's OU ids and its instances then have to do."""
        try:
            return frozenset(
                OuTarget(entry["OrganizationalUnitId"], region)
                for entry in self.paged("ListStackSetAutoDeploymentTargets")
                for region in entry.get("Regions") or ()
            )
        except StackSetError as error:
            if error.code == "ValidationError" or error.denied:
                return frozenset()
            raise

    def operations(self, enough: Callable[[list[Operation]], bool] | None = None) -> list[Operation]:
        """List the operations, newest first.

        AWS promises no order, so `enough` ends the paging only while the pages prove to have one.
        """
        found: list[Operation] = []
        for page in self.aws.pages("cloudformation", "ListStackSetOperations", self._addressed(_PAGE), "Summaries"):
            found += map(replies.operation, page)
            times = [operation.created.timestamp() for operation in found if operation.created]
            descending = len(set(times)) > 1 and times == sorted(times, reverse=True)
            if enough and page and descending and found[-1].finished and enough(found):
                break
        return newest_first(found)

    def operation(self, operation_id: str) -> Operation | None:
        reply = self._unless("DescribeStackSetOperation", {"OperationId": operation_id}, "OperationNotFoundException")
        return replies.operation(reply["StackSetOperation"]) if reply else None

    def results(self, operation_id: str, status: str | None = None) -> Iterator[OperationResult]:
        only = {"Filters": [{"Name": "OPERATION_RESULT_STATUS", "Values": status}]} if status else {}
        return map(
            replies.operation_result, self.paged("ListStackSetOperationResults", {"OperationId": operation_id, **only})
        )

    def _addressed(self, request: Mapping[str, Any]) -> dict[str, Any]:
        return {"StackSetName": self.reference, "CallAs": self.call_as, **request}

    def _unless(self, action: str, request: Mapping[str, Any], code: str) -> Reply | None:
        try:
            return self.call(action, request)
        except StackSetError as error:
            if error.code == code:
                return None
            raise
