"""Imports existing stacks into a set: read, plan, import, read back.

A move makes the same CloudFormation request, and adds to the same result.
"""

from __future__ import annotations

from collections.abc import Mapping

from ..._aws.requests import Request, preferences_for
from ..._engine import operation_outcome
from ..._engine.blockers import plan_when_free
from ..._engine.context import Context
from ..._engine.hiding import Hiding
from ..._engine.operation_outcome import suspended_view
from ..._engine.operations import CONFLICTS, OperationRunner
from ..._engine.reader import Reader
from ..._engine.waiter import catching_up
from ..._model.errors import StackSetError, listing
from ..._model.live import Live, Place, Record
from ..._model.operation_ids import Kind, new_operation_id
from ..._model.plan import Plan, merged
from ..._model.preferences import Preferences
from ..._results.diff import plan_diff
from ..._results.failures import failure_message
from ..._results.views import View, instance_counts, instance_view, plan_view, record_view
from .plan import ImportCall, ImportPlan, WantedImport, is_adopted, plan_import

_AFTER_FAILURE = (
    "A failed import leaves the stack as it was, and its instance FAILED_IMPORT. If AWS refuses to try again, "
    "remove that instance first: cfn_stack_set_instance with state: absent and retain_stacks: true."
)


def import_stacks(context: Context, wanted: WantedImport) -> View:
    task = _Task(context, wanted)
    return operation_outcome.with_result(task.preview if context.check_mode else task.run, task.result)


class _Task:
    def __init__(self, context: Context, wanted: WantedImport) -> None:
        self._context = context
        self._wanted = wanted
        self._api = context.api(wanted.stack_set, wanted.call_as)
        self._reader = Reader(context, self._api, self._wanted.as_addition)
        self._runner = OperationRunner(context, self._api)
        self._record = self._runner.record
        self._first_live = self._live
        self._reported = Plan()
        # The operation that each place was tried in.
        self._tried: dict[Place, str] = {}
        self._refusals = 0

    @property
    def _live(self) -> Live:
        return self._reader.live

    def preview(self) -> None:
        self._read()
        operation_outcome.warn_of_unfinished(self._context, self._api, self._live.unfinished)
        self._plan()

    def run(self) -> None:
        self._read()
        while calls := self._plan_when_free().calls:
            try:
                got_through = all(self._import(call, is_last=call is calls[-1]) for call in calls)
            except StackSetError as error:
                self._recover(error, calls)
                continue
            self._read_back()
            if got_through or self._record.broken:
                break
        operation_outcome.judge(self._context, self._record, _AFTER_FAILURE if self._record.failures else "")

    def result(self) -> View:
        context, plan = self._context, self._reported
        result = import_result(context, self._wanted, plan, self._live, self._record)
        name = self._wanted.stack_set.name
        if context.diff and plan.to_create:
            result["diff"] = plan_diff(name, plan, self._first_live, frozenset(), context.secrets)
        return result

    def _read(self) -> None:
        self._reader.remember(self._record.operations.values())
        self._reader.read()
        self._check_set()

    def _check_set(self) -> None:
        if self._live.stack_set:
            Hiding(self._context, self._live.stack_set, self._wanted.no_log_parameters)
        else:
            operation_outcome.report_missing_set(self._context, self._api)

    def _plan(self) -> ImportPlan:
        plan = plan_import(self._wanted, self._live, self._context.preferences.sequence, self._tried)
        if self._record.operations:
            self._reported = merged(self._reported, plan.effect)
            return plan
        self._reported, self._first_live = plan.effect, self._live
        capped = self._context.preferences.strict_mode_warning(call.places for call in plan.calls)
        suspended = sorted(filter(self._live.is_suspended, self._wanted.stacks))
        skipped = f"Skipped, because the account is suspended: {listing(suspended)}." if suspended else None
        for warning in filter(None, (*plan.effect.warnings, capped, skipped)):
            self._context.warn(warning)
        return plan

    def _plan_when_free(self) -> ImportPlan:
        # The import is planned only afterwards: a stack that is on its way out would make it refuse.
        claim = Plan(scope=frozenset(self._wanted.stacks))
        plan_when_free(self._context, self._api, self._wanted.as_addition, self._reader, lambda: claim)
        self._check_set()
        return self._plan()

    def _import(self, call: ImportCall, is_last: bool) -> bool:
        """Import the stacks of one call, and say whether to go on.

        Calls run one at a time, under managed execution too, because AWS's limit of ten is for the whole set.
        """
        request = import_request(call, self._wanted.stacks, self._context.preferences)
        operation_id = new_operation_id(Kind.IMPORT)
        operation = self._runner.start(IMPORT_ACTION, operation_id, request, len(call.places))
        self._tried.update(dict.fromkeys(call.places, operation_id))
        if self._context.wait or not is_last:
            self._runner.finish([operation])
        else:
            self._runner.refresh()
        if self._record.operations[operation_id].status not in ("FAILED", "STOPPED"):
            return True
        # Where only a suspended account has ended the operation, what it cancelled is planned again.
        for place in set(call.places) - {result.place for result in self._record.failed[operation_id]}:
            del self._tried[place]
        return False

    def _recover(self, error: StackSetError, calls: tuple[ImportCall, ...]) -> None:
        if error.code in CONFLICTS:
            operation_outcome.back_off(self._context, error, self._refusals)
            self._refusals += 1
            self._read_back()
            return
        if error.code == "ValidationError":
            # The refusal stands, unless someone else has just imported one of these stacks.
            refused = next(call for call in calls if call.places[0] not in self._tried)
            self._read_back()
            if any(is_adopted(self._live.instances.get(place), self._wanted.stacks[place]) for place in refused.places):
                return
        earlier = failure_message(self._record, self._context.secrets)
        raise error.reworded(f"{error.message} {earlier or ''}".strip()) from None

    def _read_back(self) -> None:
        record, stacks = self._record, self._wanted.stacks
        failed = {result.place for results in record.failed.values() for result in results}
        done = {place for place, key in self._tried.items() if record.operations[key].status == "SUCCEEDED"} - failed
        missing: list[Place] = []
        for _attempt in catching_up(self._context, "the imported stacks"):
            self._read()
            live = self._live
            record.suspended.update(filter(live.is_suspended, failed))
            missing = [
                place
                for place in sorted(done)
                if not (is_adopted(live.instances.get(place), stacks[place]) or live.is_suspended(place))
            ]
            # Only its instance tells whether a failure was a suspended account.
            if not missing and failed <= live.instances.keys():
                return
        if missing and not record.broken:
            raise StackSetError(
                f"AWS reported success, but {self._api.reference} does not hold the stack of {listing(missing)}. "
                "Something else may be changing it, or AWS has passed these over. Run the task again."
            )


IMPORT_ACTION = "ImportStacksToStackSet"


def import_request(call: ImportCall, stacks: Mapping[Place, str], preferences: Preferences) -> Request:
    request = {
        "StackIds": [stacks[place] for place in call.places],
        **preferences_for(preferences, {place.region for place in call.places}),
    }
    if call.ous:
        request["OrganizationalUnitIds"] = list(call.ous)
    return request


def import_result(context: Context, wanted: WantedImport, plan: Plan, live: Live, record: Record) -> View:
    name = wanted.stack_set.name
    own = [live.instances[place] for place in sorted(wanted.stacks) if place in live.instances]
    result = {
        "changed": bool(plan.to_create or plan.to_update) if context.check_mode else bool(record.operations),
        "stack_set_name": name,
        "plan": {**plan_view(plan), "to_import": [wanted.stacks[place] for place in sorted(plan.to_create)]},
        "instance_counts": instance_counts(own),
        **record_view(record, context.secrets),
        "skipped_instances": suspended_view(filter(live.is_suspended, wanted.stacks)),
    }
    if context.return_instances:
        result["stack_instances"] = [instance_view(item, name, wanted.call_as, context.secrets) for item in own]
    return result
