"""The fix `drift`: it runs a drift-aware change set on a stack, with the stack's own template and values."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace

from ..._aws.events import trail_of
from ..._aws.gateway import Reply
from ..._aws.stack_sets import StackSetApi
from ..._engine.context import Context
from ..._engine.diagnosis import masked_cause
from ..._model import hints
from ..._model.errors import StackSetError, listing
from ..._model.live import Instance, Live, MemberStack, Operation, Place
from ..._results.views import View
from ..drift.run import WantedDetection, detect_drift
from .change_sets import Change, harm_of
from .options import WantedRepair
from .repairs import Row, Status, check_instance, planned_rows, polling, stack_at_rest

# The name is always the same, so that a run can clear away what a killed one has left.
_CHANGE_SET = "stacksets-aws-repair"
_BEING_MADE = ("CREATE_PENDING", "CREATE_IN_PROGRESS")
_NO_CHANGES = ("didn't contain changes", "No updates are to be performed")


class Drifts:
    def __init__(self, context: Context, api: StackSetApi, wanted: WantedRepair, wrote: Callable[[], None]) -> None:
        self._context = context
        self._members = context.members
        self._api = api
        self._wanted = wanted
        self._wrote = wrote
        # Only a new detection can tell whether these are in sync.
        self._unverified: list[tuple[Row, str]] = []

    def plan(self, live: Live, is_chosen: Callable[[Place], bool]) -> list[Row]:
        context = self._context
        chosen = [item for place, item in live.instances.items() if is_chosen(place) and not live.is_suspended(place)]
        drifted = [item for item in chosen if item.drift_status == "DRIFTED" and item.stack_id]
        if chosen and all(item.drift_status == "NOT_CHECKED" for item in chosen):
            context.warn("No drift detection has checked these instances. Run the playbook stacksets.aws.drift first.")
        if drifted and not context.aws.knows_field("CreateChangeSetInput", "DeploymentMode"):
            raise StackSetError("fix: the installed botocore is too old to repair drift: pip install --upgrade boto3")
        if drifted and context.check_mode:
            context.warn(
                "Check mode makes no change set, so it cannot tell what a repair of drift would do. The real run may "
                "refuse some of these stacks."
            )
        return planned_rows(context, "drift", drifted, self._judge)

    def mend(self, row: Row) -> None:
        stack = stack_at_rest(self._context, row)
        check_instance(self._api, row)
        if not stack.is_sound:
            raise StackSetError(f"The stack is in {stack.status}, and takes no change set.")
        change_set = self._make(row, stack)
        try:
            changes = dict(self._changes(row, change_set))
        except StackSetError:
            with suppress(StackSetError):
                self._delete(row)
            raise
        allowed = self._context.protection.allow_destroy
        harms = {path: harm for path, change in changes.items() if path not in allowed and (harm := harm_of(change))}
        if harms or not changes:
            self._delete(row)
        if harms:
            told = "; ".join(f"{path} {harm}" for path, harm in sorted(harms.items()))
            cure = f"To accept that, set allow_destroy: [{listing(sorted(harms), 500)}]."
            row.ends(Status.REFUSED, f"The change set was deleted and never run: {told}. {cure}")
            return
        if changes:
            self._execute(row, change_set)
        reverted = [path for path, change in changes.items() if not change.get("ChangeSetId")]
        done = (
            f"The change set has put back {listing(sorted(reverted))}." if changes else "AWS found nothing to put back."
        )
        row.ends(Status.FAILED, f"{done} No detection has confirmed that yet.")
        self._unverified.append((row, done))

    def verify(self) -> None:
        if not self._unverified:
            return
        reading = self._wanted.reading
        wanted = WantedDetection(reading.stack_set, reading.call_as, 0, False, 0, reading.no_log_parameters)
        # What the detection says of other instances is not this task's business.
        quiet = replace(self._context, warn=lambda _text: None, ignore_failed_instances=True, return_instances=True)
        found: View = detect_drift(quiet, wanted)
        statuses = {Place(item["account"], item["region"]): item["drift_status"] for item in found["stack_instances"]}
        for row, done in self._unverified:
            status = statuses.get(row.place)
            if status == "IN_SYNC":
                row.ends(Status.REPAIRED, f"{done} The stack is in sync.")
            elif status == "DRIFTED":
                row.reason = (
                    f"{done} The stack still has drift, which the playbook stacksets.aws.drift shows. AWS puts back no "
                    "immutable property, and nothing of some types, so mend the rest in the account."
                )

    def _judge(self, instance: Instance) -> tuple[Status, str]:
        stack = self._members.stack(instance.place, instance.stack_id or "")
        repair = self._context.repair_of(self._api.name, self._api.call_as)
        if instance.inoperable:
            return Status.SKIPPED, "The instance is INOPERABLE. Bring it back first, and detect drift again."
        if stack.is_stuck and "rollback" not in self._wanted.fixes:
            return Status.SKIPPED, hints.stuck(repair)
        if not (stack.is_sound or stack.is_stuck or stack.is_busy):
            return Status.SKIPPED, f"The stack is in {stack.status}, and takes no change set."
        return Status.PLANNED, "Put back what the stack's own template says, unless that destroys something."

    def _make(self, row: Row, stack: MemberStack) -> Reply:
        if self._described(row) is not None:
            self._delete(row)
        request = {
            "StackName": row.stack_id,
            "ChangeSetName": _CHANGE_SET,
            "DeploymentMode": "REVERT_DRIFT",
            "UsePreviousTemplate": True,
            "Parameters": [{"ParameterKey": key, "UsePreviousValue": True} for key in stack.parameters],
            "Capabilities": list(stack.capabilities),
            "IncludeNestedStacks": True,
        }
        try:
            self._members.call(row.place, "CreateChangeSet", request)
        except StackSetError as error:
            if error.ends_task:
                raise
            # This answers the repetition of a call whose answer was lost.
            if error.code != "AlreadyExistsException":
                raise error.reworded(f"AWS refuses the change set, and nothing was changed. {error.message}") from None
        made = self._described(row)
        if made is None:
            raise StackSetError("Someone else has deleted the change set. Run the task again.")
        return made

    def _described(self, row: Row) -> Reply | None:
        """Return the change set once AWS has worked it out, or None where there is none."""
        request = {"StackName": row.stack_id, "ChangeSetName": _CHANGE_SET}
        for _look in polling(self._context, f"the change set of {row.place}"):
            try:
                reply = self._members.call(row.place, "DescribeChangeSet", request)
            except StackSetError as error:
                if error.code != "ChangeSetNotFound":
                    raise
                break
            if reply["Status"] not in (*_BEING_MADE, "DELETE_PENDING", "DELETE_IN_PROGRESS"):
                return None if reply["Status"] == "DELETE_COMPLETE" else reply
        return None

    def _changes(self, row: Row, change_set: Reply) -> Iterator[tuple[str, Change]]:
        if change_set["Status"] == "CREATE_COMPLETE":
            yield from self._changes_in(row.place, change_set["ChangeSetId"], "")
        elif not any(words in (change_set.get("StatusReason") or "") for words in _NO_CHANGES):
            # The reason may quote any of the stack's values.
            reason = self._context.secrets.ordinary_words(change_set.get("StatusReason") or "")
            raise StackSetError(f"AWS could not make the change set, and nothing was changed: {reason}")

    def _changes_in(self, place: Place, change_set_id: str, prefix: str) -> Iterator[tuple[str, Change]]:
        request = {"ChangeSetName": change_set_id, "IncludePropertyValues": True}
        for entry in self._members.paged(place, "DescribeChangeSet", request, "Changes"):
            change = entry.get("ResourceChange") or {}
            path = prefix + change.get("LogicalResourceId", "")
            yield path, change
            if change.get("ChangeSetId"):
                yield from self._changes_in(place, change["ChangeSetId"], f"{path}/")

    def _delete(self, row: Row) -> None:
        self._members.call(row.place, "DeleteChangeSet", {"StackName": row.stack_id, "ChangeSetName": _CHANGE_SET})
        self._described(row)

    def _execute(self, row: Row, change_set: Reply) -> None:
        context, request = self._context, {"ChangeSetName": change_set["ChangeSetId"]}

        def execution() -> str:
            status: str = self._members.call(row.place, "DescribeChangeSet", request)["ExecutionStatus"]
            return status

        try:
            self._members.call(row.place, "ExecuteChangeSet", request)
        except StackSetError as error:
            # The repetition of a call whose answer was lost is refused.
            if error.ends_task or not execution().startswith("EXECUTE_"):
                raise
        self._wrote()
        statuses = (execution() for _look in polling(context, f"the change set of {row.place}"))
        ending = next(status for status in statuses if status not in ("AVAILABLE", "EXECUTE_IN_PROGRESS"))
        stack = stack_at_rest(context, row)
        if ending != "EXECUTE_COMPLETE" or stack.status != "UPDATE_COMPLETE":
            update = Operation("", "UPDATE", "FAILED", change_set.get("CreationTime"))
            trail = trail_of(self._members, row.place, row.stack_id, update)
            cause = masked_cause(context, row.place, trail.steps)
            told = [
                f"The change set has failed, and the stack is in {stack.status}.",
                cause and cause.sentence,
                hints.stuck(context.repair_of(self._api.name, self._api.call_as)) * stack.is_stuck,
            ]
            raise StackSetError(" ".join(filter(None, told)))
