"""The operations that a task started, and how they went."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from .live import Operation, OperationResult, Place


@dataclass
class Record:
    operations: dict[str, Operation] = field(default_factory=dict)
    # The failed results of each operation stand under its id.
    failed: dict[str, list[OperationResult]] = field(default_factory=dict)
    cancelled: int = 0
    # Places that failed only because the account is suspended. They are skipped, not failures.
    suspended: set[Place] = field(default_factory=set)
    # It maps account ids to names, and is None until something has failed or the organization has been read.
    account_names: Mapping[str, str] | None = None

    def is_suspension(self, result: OperationResult) -> bool:
        return result.place in self.suspended

    @property
    def failures(self) -> list[OperationResult]:
        by_place = {result.place: result for results in self.failed.values() for result in results}
        return [result for result in by_place.values() if not self.is_suspension(result)]

    @property
    def broken(self) -> list[Operation]:
        """These operations were stopped, failed, or count failures which AWS never listed."""
        return [
            operation for operation in self.operations.values() if operation.finished and self._is_broken(operation)
        ]

    def _is_broken(self, operation: Operation) -> bool:
        results = self.failed.get(operation.operation_id, [])
        if operation.status == "FAILED":
            return not (results and all(map(self.is_suspension, results)))
        return operation.status != "SUCCEEDED" or (bool(operation.failed_count) and not results)
