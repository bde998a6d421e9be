"""What the three fixes share: the row of one repair, and the last look at its stack."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from enum import Enum
from typing import Protocol

from ..._aws.stack_sets import StackSetApi
from ..._engine.context import Context
from ..._engine.waiter import poll_interval
from ..._model.errors import StackSetError
from ..._model.live import Instance, Live, MemberStack, Place


class Status(Enum):
    PLANNED = "planned"
    REPAIRED = "repaired"
    # The fix cannot mend it, and has left it alone.
    SKIPPED = "skipped"
    UNREADABLE = "unreadable"
    # The fix would or might have destroyed something.
    REFUSED = "refused"
    FAILED = "failed"
    NOT_TRIED = "not_tried"


@dataclass
class Row:
    place: Place
    fix: str
    status: Status
    reason: str
    stack_id: str = ""

    def ends(self, status: Status, reason: str) -> None:
        self.status, self.reason = status, reason


class Fix(Protocol):
    def plan(self, live: Live, is_chosen: Callable[[Place], bool]) -> list[Row]:
        """Only read."""

    def mend(self, row: Row) -> None:
        """Give a planned row its end. A surprise is a StackSetError."""


def planned_rows(
    context: Context, fix: str, instances: Iterable[Instance], judge: Callable[[Instance], tuple[Status, str] | None]
) -> list[Row]:
    """`judge` returns None for an instance that needs nothing. An account that refuses does not hide the others."""

    def verdict(instance: Instance) -> tuple[Status, str] | None:
        try:
            return judge(instance)
        except StackSetError as error:
            if error.ends_task:
                raise
            return Status.UNREADABLE, error.message

    verdicts = context.members.each(verdict, instances)
    return [Row(item.place, fix, *found, item.stack_id or "") for item, found in verdicts.items() if found]


def polling(context: Context, what: str) -> Iterator[None]:
    began = context.deadline.clock.now()
    while True:
        yield
        context.deadline.pause(poll_interval(context.deadline.clock.now() - began), what)


def stack_at_rest(context: Context, row: Row) -> MemberStack:
    stacks = (context.members.stack(row.place, row.stack_id) for _poll in polling(context, f"the stack of {row.place}"))
    return next(stack for stack in stacks if not stack.is_busy)


def check_instance(api: StackSetApi, row: Row) -> None:
    """Fail unless the instance still has the stack that the plan has listed, and no operation is at work on it."""
    described = api.instance(row.place)
    if described is None or described[0].stack_id != row.stack_id or described[0].detailed_status == "RUNNING":
        raise StackSetError("Someone else has changed the instance since it was read. Run the task again.")
