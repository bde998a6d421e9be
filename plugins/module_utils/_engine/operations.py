"""Starts operations exactly once, sees them to their end, and keeps what went wrong."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from .._aws.stack_sets import StackSetApi
from .._model.errors import StackSetError
from .._model.live import Operation, OperationResult, Record
from .context import Context
from .diagnosis import diagnose
from .placement import accounts_if_readable
from .waiter import catching_up, wait_for

# Someone else got there first: wait, read, and plan again.
CONFLICTS = frozenset(("OperationInProgressException", "StaleRequestException"))
# An operation's action, until AWS has described it.
_VERBS = {"Create": "CREATE", "Import": "CREATE", "Update": "UPDATE", "Delete": "DELETE", "Detect": "DETECT_DRIFT"}


class OperationRunner:
    def __init__(self, context: Context, api: StackSetApi) -> None:
        self._context = context
        self._api = api
        self.record = Record(repair=context.repair_of(api.name, api.call_as))

    def start(
        self,
        action: str,
        operation_id: str,
        request: Mapping[str, Any],
        size: int | None = None,
        before_each_try: Callable[[], None] = lambda: None,
    ) -> Operation:
        """Start an operation. `size` is the number of instances, for the progress line where AWS gives none."""
        try:
            self._api.call(action, {**request, "OperationId": operation_id}, before_each_try)
        except StackSetError as error:
            # After a lost response, the repeat is refused in any of several ways. Only the operation itself can tell.
            if not self._exists(operation_id):
                raise error from None
        verb = next(verb for prefix, verb in _VERBS.items() if action.startswith(prefix))
        operation = Operation(operation_id, verb, "RUNNING", total_count=size)
        self.observe(operation)
        return operation

    def observe(self, operation: Operation) -> None:
        self.record.operations[operation.operation_id] = operation

    def finish(self, operations: Iterable[Operation]) -> bool:
        """Wait, and say whether every instance succeeded."""
        ended = wait_for(self._context, self._api, operations, self.observe)
        outcomes = [self._collect_failures(operation) for operation in ended]
        return all(outcomes)

    def refresh(self) -> None:
        """Take one look at the operations that the task leaves running."""
        running = [operation for operation in self.record.operations.values() if not operation.finished]
        for operation in wait_for(self._context, self._api, running, self.observe, until=lambda operation: True):
            if operation.finished:
                self._collect_failures(operation)

    def collect_failures_so_far(self) -> None:
        for operation_id, operation in self.record.operations.items():
            if operation.failed_count and operation_id not in self.record.failed:
                self.record.failed[operation_id] = list(self._api.results(operation_id, "FAILED"))

    def _exists(self, operation_id: str) -> bool:
        try:
            return self._api.operation(operation_id) is not None
        except StackSetError as error:
            if error.cut_short:
                raise
            return False

    def _collect_failures(self, operation: Operation) -> bool:
        if operation.status == "SUCCEEDED" and operation.failed_count == 0:
            return True
        # A failed operation has at least one failed instance, unless it gives a reason of its own.
        least = operation.failed_count or int(operation.status == "FAILED" and not operation.reason)
        failed: list[OperationResult] = []
        for _attempt in catching_up(self._context, f"the results of operation {operation.operation_id}"):
            failed = list(self._api.results(operation.operation_id, "FAILED"))
            if len(failed) >= least:
                break
        self.record.failed[operation.operation_id] = failed
        diagnose(self._context, self._api, operation, self.record)
        if operation.status != "SUCCEEDED":
            self.record.cancelled += sum(1 for _result in self._api.results(operation.operation_id, "CANCELLED"))
        if failed and self.record.account_names is None:
            organization = accounts_if_readable(self._context, "give the names of the accounts that failed")
            self.record.account_names = organization.names if organization else {}
        return operation.status == "SUCCEEDED" and not failed and not operation.failed_count
