"""One of the two sets of a move: what has been read of it, and the operations that the move has started on it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from ..._engine.context import Context
from ..._engine.operations import OperationRunner
from ..._engine.reader import Reader
from ..._model.live import Instance, Live, Place
from ..._model.record import Record
from ..._model.wanted import Wanted

# Each place has its instance and that instance's overrides, or None where there is no instance.
Described = Mapping[Place, "tuple[Instance, dict[str, str]] | None"]


class Side:
    def __init__(self, context: Context, wanted: Wanted, record: Record) -> None:
        self._context = context
        self.wanted = wanted
        self.api = context.api(wanted.stack_set, wanted.call_as)
        self.reader = Reader(context, self.api, wanted)
        self.runner = OperationRunner(context, self.api)
        self.runner.record = record
        self.own_operations: list[str] = []

    @property
    def live(self) -> Live:
        return self.reader.live

    @property
    def name(self) -> str:
        return self.wanted.stack_set.name

    def read(self) -> None:
        self.reader.remember(self.runner.record.operations[key] for key in self.own_operations)
        self.reader.read()

    def describe(self, places: Iterable[Place]) -> Described:
        return self._context.aws.each(self.api.instance, places)

    def has_changed(self) -> bool:
        """Say whether someone else has redefined the set, or started an operation on it, since it was read."""
        known = {*self.live.operations, *self.own_operations}
        newest = self.api.operations(lambda found: True)
        if any(item.operation_id not in known and item.action != "DETECT_DRIFT" for item in newest):
            return True
        then, now = self.live.stack_set, self.api.describe()
        if then is None or now is None:
            return True
        return (then.stack_set_id, then.template, then.parameters) != (now.stack_set_id, now.template, now.parameters)

    def has_ended_badly(self, instance: Instance) -> bool:
        """Say whether an operation of this run has failed on the instance, or skipped it."""
        failed = self.runner.record.failed.get(instance.last_operation_id or "", ())
        skipped = instance.suspended and instance.last_operation_id in self.own_operations
        return skipped or any(result.place == instance.place for result in failed)
