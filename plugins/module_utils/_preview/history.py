"""What the marks say of an instance that is behind, whose template AWS no longer shows."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

from .._model.live import Instance, Live, Operation
from .._model.operation_ids import Kind, kind_of, newest_first, read_mark
from .._model.preview import DELETE, WHOLE_STACK, Action, Change, Reason
from .._model.protection import Passed, Protection
from .outcomes import ANY_STACK, Outcome, likely

# This stands for updates of which some had not passed the guard.
UNGUARDED = Passed("none")


def may_have_defined(operation: Operation) -> bool:
    return operation.action == "UPDATE" and kind_of(operation.operation_id) in (None, Kind.UPDATE, Kind.SECRETS)


class History:
    def __init__(self, live: Live, protection: Protection) -> None:
        self._level = protection.level
        operations = newest_first(live.operations.values())
        end = next((index for index, item in enumerate(operations) if may_have_defined(item)), len(operations))
        # These operations came after the last that may have stored a definition.
        self._since = {operation.operation_id for operation in operations[:end]}
        self._definition = self._passed(operations[end].operation_id) if operations[end:] else UNGUARDED
        if operations[end:] and operations[end].status == "STOPPED" and not operations[end].done_count:
            # It may have been stopped in the queue, and then the set's template is not the one that it speaks of.
            self._definition = self._definition._replace(added=())
        self._failed_override = any(map(self._is_unguarded_failure, operations[:end]))

    def missed(self, instance: Instance) -> Passed:
        """Return what the guard had said of all that this instance has missed."""
        last = instance.last_operation_id
        if last not in self._since:
            return self._definition
        kind = kind_of(last)
        if kind is Kind.OVERRIDE:
            return self._passed(last)._replace(added=())
        # A retry takes the place of an override as the instance's last operation.
        if self._failed_override:
            return UNGUARDED
        return self._definition if kind is Kind.RETRY else self._definition._replace(added=())

    def _passed(self, operation_id: str | None) -> Passed:
        mark = read_mark(operation_id)
        return mark.passed if mark and mark.passed and mark.passed.meets(self._level) else UNGUARDED

    def _is_unguarded_failure(self, operation: Operation) -> bool:
        failed = operation.finished and (operation.status != "SUCCEEDED" or bool(operation.failed_count))
        overrides = kind_of(operation.operation_id) is Kind.OVERRIDE
        return failed and overrides and self._passed(operation.operation_id) == UNGUARDED


def when_behind(outcome: Outcome, missed: Passed, lacking: Collection[str], removed: bool) -> Outcome:
    """Correct an outcome for a stack that runs an older definition than the one that it was worked out from.

    `lacking` holds the resources that the stack is known not to have.
    """
    present = [change for change in outcome.changes if change.logical_id not in lacking]
    changes = {change.logical_id: likely(change) for change in present if change.loses}
    if missed == UNGUARDED:
        changes[WHOLE_STACK] = ANY_STACK._replace(reason=Reason.BEHIND)
        return replace(outcome, changes=tuple(changes.values()), problems=())

    # A removal follows the stack's own policies, which are the template's unless a missed update added a Retain.
    leaning = outcome.leaning if missed.tightened or not removed else ()
    # A resource that a missed update let go is still in this stack, where adding it again may replace it.
    added = [change for change in present if change.action is Action.ADD and missed.released]
    for change in (*leaning, *added):
        if change.logical_id not in lacking:
            changes.setdefault(change.logical_id, _doubted(change, Reason.BEHIND_RETAIN))
    for change in present if missed.retyped else ():
        if change.reason is Reason.NEW_TYPE or (change.loses and not change.stateful):
            changes[change.logical_id] = _doubted(change, Reason.BEHIND_TYPE)._replace(stateful=True)
    changes.setdefault(WHOLE_STACK, ANY_STACK._replace(reason=Reason.BEHIND_GUARDED))
    return replace(outcome, changes=tuple(changes.values()), problems=())


def _doubted(change: Change, reason: Reason) -> Change:
    return change._replace(action=Action.UNKNOWN, policy=DELETE, reason=reason)
