"""Follows which of the task's own operations AWS is working on, from the calls that pass the gateway."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from .lifeline import Lifeline

_STARTING = frozenset((
    "CreateStackInstances", "UpdateStackInstances", "DeleteStackInstances", "UpdateStackSet", "ImportStacksToStackSet",
    "DetectStackSetDrift",
))  # fmt: skip
_ENDED = ("SUCCEEDED", "FAILED", "STOPPED")


class Underway:
    def __init__(self, lifeline: Lifeline, started: Callable[[str, str], None]) -> None:
        """`started` hears the set and the id of each operation that AWS accepts."""
        self._lifeline = lifeline
        self._started = started

    def sending(self, action: str, request: Mapping[str, Any]) -> None:
        """An operation counts from before its call, because a stop can come ahead of the answer."""
        if action in _STARTING:
            self._lifeline.operation_sent(request["OperationId"], request["StackSetName"])

    def answered(self, action: str, request: Mapping[str, Any], reply: Mapping[str, Any]) -> None:
        if action in _STARTING:
            self._started(request["StackSetName"], request["OperationId"])
        elif action == "DescribeStackSetOperation" and reply.get("StackSetOperation", {}).get("Status") in _ENDED:
            self._lifeline.operation_over(request["OperationId"])

    def refused(self, action: str, request: Mapping[str, Any], code: str) -> None:
        """A refused start may repeat one whose answer was lost, so only a look at the operation settles it."""
        if action == "DescribeStackSetOperation" and code in (
            "OperationNotFoundException",
            "StackSetNotFoundException",
        ):
            self._lifeline.operation_over(request["OperationId"])
