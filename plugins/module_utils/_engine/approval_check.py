"""Holds a task to its approval: whenever it has planned, and again before every write.

Under protect_resources too, a write goes out only on the state that the plan was judged on.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from .._approval.check import check_asked, check_plan
from .._approval.checksum import Checksum, HistoryCursor
from .._approval.context import (
    ApprovalContext,
    Author,
    Event,
    author_of,
    authors_since,
    cursor_of,
    own_operations,
    reaches_back_to,
    reaches_up_to,
    refuse,
)
from .._approval.digests import checksum_of, old_overrides_of
from .._approval.intent import Intent
from .._approval.saved_plan import SavedPlan
from .._aws.stack_sets import StackSetApi
from .._model.errors import Failure, StackSetError, listing
from .._model.live import Live, Operation, Place
from .._model.operation_ids import (
    DEFINING,
    ApprovalId,
    Kind,
    may_have_redefined,
    may_have_set_overrides,
    newest_first,
    read_mark,
)
from .._model.plan import Call, Done, Plan
from .._model.wanted import Wanted
from .._planner.planner import make_plan
from .context import Context
from .preview import Previewer
from .sources import changed_sources

# For this long after an operation's end, an approval counts as void only if fresh reads say so too.
_SECOND_LOOK_SECONDS = 60


class ApprovalCheck:
    def __init__(
        self, context: Context, api: StackSetApi, wanted: Wanted, saved: SavedPlan | None, previewer: Previewer
    ) -> None:
        self._context = context
        self._api = api
        self._wanted = wanted
        self._saved = saved
        self._previewer = previewer
        self._own: set[str] = set()
        self._approval = saved and saved.approval()
        self._approved = self._approval and self._approval.checksum
        self._cursor: HistoryCursor | None = None
        self._history = HistoryReader(api)
        self._may_queue = self._writes_overrides = False

    @property
    def stamp(self) -> ApprovalId | None:
        stamp, wave = self._approved.stamp if self._approved else None, self._wanted.wave
        return stamp._replace(dry_run=wave.dry_run) if stamp and wave and wave.dry_run else stamp

    def follows_a_wave(self, live: Live) -> bool:
        """Say whether a task has carried out a wave of the saved plan already."""
        if not (self._saved and self._approved and self._saved.waves) or self._saved.waves[0].going_back:
            return False
        own = own_operations(self._approved, live.operations.values()) - self._saved.earlier_operations
        for operation in newest_first(live.operations.values()):
            mark = read_mark(operation.operation_id)
            if mark and mark.baseline and mark.baseline.going_back:
                # The waves before a rollback count no more.
                return False
            is_wave = mark and mark.kind not in (Kind.MANAGED_EXECUTION, Kind.AUTO_DEPLOYMENT, Kind.DELETE)
            if is_wave and operation.operation_id in own and operation.status == "SUCCEEDED":
                return True
        return False

    def saw(self, live: Live) -> None:
        """The first read gives the cursor, so that a run which waits has the checksum of a dry run, which does not."""
        self._cursor = self._cursor or cursor_of(live.operations.values())

    def is_older_than_approval(self, live: Live) -> bool:
        """Where the lists of operations and instances both lag, only the dry run's cursor shows it."""
        return bool(
            self._approved and live.stack_set and not reaches_up_to(self._approved.cursor, live.operations.values())
        )

    def may_rest_on_lag(self, error: StackSetError, live: Live) -> bool:
        """Say whether a refusal may come of lists that do not show a recent operation's work yet."""
        now = self._context.deadline.clock.now()
        ends = [operation.ended for operation in live.operations.values()]
        recent = any(ended is None or now - ended.timestamp() < _SECOND_LOOK_SECONDS for ended in ends)
        return error.kind is Failure.APPROVAL_VOID and recent

    def owns(self, operation_id: str) -> None:
        self._own.add(operation_id)

    def checked(self, wanted: Wanted, plan: Plan, live: Live, done: Done, wrote: bool) -> Plan:
        """Return the plan with its checksum. That is the approved one, where the task has one and it holds."""
        if wrote and not self._approval:
            return plan
        intent = Intent.of(wanted, live)
        plan = replace(plan, old_overrides=old_overrides_of(intent, plan))
        if not self._approval:
            return replace(plan, checksum=str(checksum_of(intent, plan, self._cursor or HistoryCursor())))
        approved, whole = self._approval.checksum, plan
        if not wrote:
            check_asked(approved, intent)
        if wanted.wave and wanted.leaves_work_for_later:
            # An approval is for all of a rollout, so each wave checks all that is left of it.
            whole = make_plan(replace(wanted, wave=replace(wanted.wave, parts=None)), live, done)
            whole = replace(whole, old_overrides=old_overrides_of(intent, whole))
        read_history = partial(self._history.since, approved, live)
        check_plan(
            ApprovalContext(self._approval, intent, whole, read_history, partial(self._previewer.exactly, whole, live))
        )
        if done.earlier_wave and plan.action != "none":
            refuse(
                approved,
                f"is void: an earlier wave has stored the definition, and yet {listing(plan.changes) or 'the set'} "
                "would change again. A value has changed between two waves, or someone has taken the change back.",
            )
        self._writes_overrides = bool(whole.old_overrides)
        return replace(plan, checksum=str(approved))

    def before_write(self, call: Call, live: Live) -> None:
        """Make sure that the plan which passed is still the plan. This runs before each try of the call."""
        if not (self._approved or self._protects(call)):
            return
        # The task itself may have turned managed execution on since it read the set.
        self._may_queue |= any(item and item.managed_execution for item in (live.stack_set, call.settings))
        changed = changed_sources(self._wanted, self._context.aws) if call.template or call.role_template else []
        if changed and self._approved:
            refuse(self._approved, f"was approved for something else: {listing(changed)} gives another template now.")
        if changed:
            raise StackSetError(
                f"{listing(changed)} now gives another template than protect_resources has judged. Run the task again."
            )
        newcomers = [] if call.kind is Kind.CREATE_SET else self._newcomers(call, live)
        if newcomers:
            raise StackSetError(f"Operation {newcomers[0].operation_id} has come in between.", Failure.OVERTAKEN)

    def after_write(self, call: Call, live: Live, operation_id: str) -> None:
        """Managed execution queues a call behind one that came a moment before, where AWS would otherwise refuse it."""
        at_risk = (
            self._protects(call)
            or self._writes_overrides
            or (self._approved and (_reaches_unnamed(call) or call.settings))
        )
        own = self._api.operation(operation_id) if self._may_queue and at_risk else None
        if own is None or own.status != "QUEUED":
            return
        ahead = [
            operation.operation_id
            for operation in self._newcomers(call, live)
            if not (operation.created and own.created and operation.created > own.created)
        ]
        if ahead:
            problem = (
                f"someone else started operation {listing(ahead, 3)} just before this task's {operation_id}, "
                f"which AWS has queued behind it. {self._stop(operation_id)}"
            )
            if self._approved:
                refuse(self._approved, f"is void: {problem}")
            raise StackSetError(f"protect_resources has judged the set as it was, but {problem} Run the task again.")

    def _protects(self, call: Call) -> bool:
        """Under `updates`, only a new definition and new overrides can lose what the guard answers for."""
        protection = self._context.protection
        return protection.is_strict or (protection.guards and call.kind in (*DEFINING, Kind.OVERRIDE))

    def _stop(self, operation_id: str) -> str:
        """Stop the operation, and say in a sentence how that went."""
        try:
            self._api.call("StopStackSetOperation", {"OperationId": operation_id})
        except StackSetError as error:
            return f"Stop it at once, because cloudformation:StopStackSetOperation failed. {error.message}"
        return "The task has stopped its own."

    def _newcomers(self, call: Call, live: Live) -> list[Operation]:
        """Return the operations that someone else has started since the set was read, and that bear on the call."""
        oldest = min((item.created for item in live.operations.values() if item.created), default=None)
        found = [
            operation
            for operation in self._api.operations(lambda listed: True)
            if operation.operation_id not in live.operations
            and operation.action != "DETECT_DRIFT"
            and operation.operation_id not in self._own
            and not (self._approved and author_of(operation, self._approved) is Author.OWN)
            and not (oldest and operation.created and operation.created < oldest)
        ]
        side_by_side = live.stack_set and live.stack_set.managed_execution and not _reaches_unnamed(call)
        if not side_by_side:
            return found
        return [item for item in found if may_have_redefined(item) or self._may_have_overridden(item, call)]

    def _may_have_overridden(self, operation: Operation, call: Call) -> bool:
        """What a call loses rests on the overrides of its instances, and an approval on all that it replaces."""
        if self._writes_overrides and may_have_set_overrides(operation):
            return True
        if not self._protects(call) or operation.action != "UPDATE":
            return False
        accounts = (self._api.operation(operation.operation_id) or operation).accounts
        return not accounts or any(place.account in accounts for place in call.places)


def _reaches_unnamed(call: Call) -> bool:
    """Such a call also reaches the instances that have been added since it was planned."""
    return call.address is None or call.address.account_filter in ("NONE", "DIFFERENCE")


class HistoryReader:
    """This reads what a set's operations have done since a dry run."""

    def __init__(self, api: StackSetApi) -> None:
        self._api = api
        self._complete: dict[str, Event] = {}

    def operations_since(self, approved: Checksum, live: Live) -> Mapping[Operation, Author]:
        listed = self._api.operations(partial(reaches_back_to, approved.cursor))
        # An instance can name an operation that the list does not show yet.
        operations = {**live.operations, **{operation.operation_id: operation for operation in listed}}
        return authors_since(approved, operations.values())

    def since(self, approved: Checksum, live: Live) -> list[Event]:
        # The results lag too, and the instances know their last operation.
        last_reached: dict[str | None, set[Place]] = {}
        for place, instance in live.instances.items():
            if instance.detailed_status != "PENDING":
                last_reached.setdefault(instance.last_operation_id, set()).add(place)
        events = []
        for operation, author in self.operations_since(approved, live).items():
            event = self._complete.get(operation.operation_id) or self._read(operation, author)
            events.append(
                Event(event.operation, author, event.places | last_reached.get(operation.operation_id, set()))
            )
        return events

    def _read(self, listed: Operation, author: Author) -> Event:
        # Only the description names an operation's OUs.
        operation = self._api.operation(listed.operation_id) or listed
        event = Event(operation, author, frozenset(result.place for result in self._api.results(listed.operation_id)))
        if operation.finished and event.places and len(event.places) >= (operation.total_count or 0):
            self._complete[listed.operation_id] = event
        return event
