"""The fix `rollback`: it continues the rollback of a stack in UPDATE_ROLLBACK_FAILED."""

from __future__ import annotations

import uuid
from collections.abc import Callable

from ..._aws.events import Trail, failed_rollbacks
from ..._aws.stack_sets import StackSetApi
from ..._engine.context import Context
from ..._engine.diagnosis import masked_cause
from ..._model.errors import StackSetError, listing, near_matches
from ..._model.live import Instance, Live, Place
from .options import WantedRepair
from .repairs import Row, Status, check_instance, planned_rows, stack_at_rest

_UNDER_WAY = ("UPDATE_ROLLBACK_IN_PROGRESS", "UPDATE_ROLLBACK_COMPLETE_CLEANUP_IN_PROGRESS")
_RETRY = "The next ordinary run retries the instance."


class Rollbacks:
    def __init__(self, context: Context, api: StackSetApi, wanted: WantedRepair, wrote: Callable[[], None]) -> None:
        self._context = context
        self._api = api
        self._wanted = wanted
        self._wrote = wrote
        self._failed_resources: set[str] = set()

    def plan(self, live: Live, is_chosen: Callable[[Place], bool]) -> list[Row]:
        def may_be_stuck(instance: Instance) -> bool:
            # An update in the account itself, such as a repair of drift, leaves the instance CURRENT.
            suspect = instance.status != "CURRENT" or instance.drift_status == "DRIFTED"
            return bool(instance.stack_id) and (suspect or not self._wanted.chosen.all_accounts)

        chosen = (item for place, item in live.instances.items() if is_chosen(place) and not live.is_suspended(place))
        rows = planned_rows(self._context, "rollback", filter(may_be_stuck, chosen), self._judge)
        if self._failed_resources and (unused := sorted(self._wanted.skip_resources - self._failed_resources)):
            self._context.warn(
                f"skip_resources: no rollback has failed at {listing(unused)}, and only such a resource is skipped. "
                + near_matches(unused[0], self._failed_resources)
            )
        return rows

    def mend(self, row: Row) -> None:
        skipped: list[Trail] = []
        if stack_at_rest(self._context, row).is_stuck:
            check_instance(self._api, row)
            skipped = self._skipped(self._trails(row.place, row.stack_id))
            self._continue(row, skipped)
        stack = stack_at_rest(self._context, row)
        if not stack.is_sound:
            trails = self._trails(row.place, row.stack_id)
            raise StackSetError(
                f"The stack is in {stack.status}. {self._causes(row.place, trails)} Mend that in the account, or leave "
                f"it as it is with skip_resources: [{listing(map(_path, trails), 50)}]."
            )
        behind = f" {listing(map(_path, skipped))} may no longer match the template." if skipped else ""
        row.ends(Status.REPAIRED, f"The rollback is finished.{behind} {_RETRY}")

    def _judge(self, instance: Instance) -> tuple[Status, str] | None:
        stack = self._context.members.stack(instance.place, instance.stack_id or "")
        if stack.status in _UNDER_WAY:
            return Status.PLANNED, "Wait for the rollback that is under way, and continue it if it fails."
        if not stack.is_stuck:
            return None
        trails = self._trails(instance.place, stack.stack_id)
        self._failed_resources.update(map(_path, trails))
        skipping = f", skipping {listing(map(_path, skipped))}" if (skipped := self._skipped(trails)) else ""
        return Status.PLANNED, f"Continue the rollback{skipping}. {self._causes(instance.place, trails)}".strip()

    def _trails(self, place: Place, stack_id: str) -> list[Trail]:
        return list(failed_rollbacks(self._context.members, place, stack_id))

    def _skipped(self, trails: list[Trail]) -> list[Trail]:
        return [trail for trail in trails if _path(trail) in self._wanted.skip_resources]

    def _causes(self, place: Place, trails: list[Trail]) -> str:
        causes = ((_path(trail), masked_cause(self._context, place, trail.steps)) for trail in trails[:3])
        return " ".join(f"It has failed at {path}: {cause.reason.rstrip('. ')}." for path, cause in causes if cause)

    def _continue(self, row: Row, skipped: list[Trail]) -> None:
        # It gives no RoleARN, which would stay on the stack.
        request: dict[str, object] = {"StackName": row.stack_id, "ClientRequestToken": f"repair-{uuid.uuid4()}"}
        if skipped:
            request["ResourcesToSkip"] = list(map(_as_aws_names_it, skipped))
        try:
            self._context.members.call(row.place, "ContinueUpdateRollback", request)
        except StackSetError as error:
            # The repetition of a call whose answer was lost is refused.
            if error.ends_task or self._context.members.stack(row.place, row.stack_id).is_stuck:
                raise
        self._wrote()
        self._context.deadline.pause(1, f"the stack of {row.place}")


def _path(trail: Trail) -> str:
    return "/".join(step.logical_id for step in trail.steps)


def _as_aws_names_it(trail: Trail) -> str:
    last = trail.steps[-1]
    return f"{last.stack_id.split('/')[1]}.{last.logical_id}" if trail.steps[1:] else last.logical_id
