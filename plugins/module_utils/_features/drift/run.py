"""`cfn_stack_set_drift` and its options: it detects drift, or finds a detection that will do, and reads that."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import count, islice

from ..._aws.requests import preferences_for
from ..._engine import operation_outcome
from ..._engine.context import Context
from ..._engine.hiding import Hiding, names_to_hide
from ..._engine.operations import CONFLICTS, OperationRunner
from ..._engine.placement import accounts_if_readable
from ..._engine.waiter import catching_up, wait_for
from ..._model import hints
from ..._model.errors import StackSetError, counted, listing
from ..._model.ids import ParsedId
from ..._model.limits import LAG_SECONDS
from ..._model.live import Instance, Operation, Place, Record, StackSet
from ..._model.operation_ids import Kind, new_operation_id, newest
from ..._model.preferences import Limit
from ..._options import values
from ..._options.spec import STACK_SET, Options, Spec
from ..._options.wanted import call_as_of
from ..._planner.passed_over import suspended_warning
from ..._results.failures import failure_message
from ..._results.views import View, instance_view, operation_view, record_view, timestamp
from ..._template.masking import HiddenProperties
from .findings import (
    InstanceDrift,
    checked_count,
    drift_message,
    drift_rows,
    drift_view,
    drifted_resources,
    instance_drifts,
)

DRIFT: Spec = {
    "name": STACK_SET["name"],
    "max_age": {"type": "int", "default": 0},
    "fail_on_drift": {"type": "bool", "default": False},
    "max_differences": {"type": "int", "default": 1000},
    "no_log_parameters": STACK_SET["no_log_parameters"],
}


@dataclass(frozen=True)
class WantedDetection:
    stack_set: ParsedId
    call_as: str
    max_age: int
    fail_on_drift: bool
    # None for all.
    max_differences: int | None
    no_log_parameters: frozenset[str] = frozenset()


def wanted_detection(options: Options) -> WantedDetection:
    parsed, limit = values.stack_set_id(options["name"], "name"), options["max_differences"]
    if options["max_age"] < 0:
        raise StackSetError(f"max_age is {options['max_age']}. Give a number of seconds, or 0 to detect every time.")
    if limit < -1:
        raise StackSetError(f"max_differences is {limit}. Give 0 or more, or -1 for all.")
    return WantedDetection(
        stack_set=parsed,
        call_as=call_as_of(options, parsed),
        max_age=options["max_age"],
        fail_on_drift=options["fail_on_drift"],
        max_differences=None if limit == -1 else limit,
        no_log_parameters=frozenset(options["no_log_parameters"] or ()),
    )


# The set and the operation each have a timestamp of their own for one detection.
_TIMESTAMP_SLACK_SECONDS = 2
_INSTANCES_AT_A_TIME = 20


def detect_drift(context: Context, wanted: WantedDetection) -> View:
    task = _Task(context, wanted)
    return operation_outcome.with_result(task.run, task.result)


class _Task:
    def __init__(self, context: Context, wanted: WantedDetection) -> None:
        self._context = context
        self._wanted = wanted
        self._api = context.api(wanted.stack_set, wanted.call_as)
        # A verdict on drift depends on the detection's end.
        self._waits = context.wait or wanted.fail_on_drift
        self._runner = OperationRunner(context, self._api)
        self._started = False
        self._history: list[Operation] = []
        self._statuses: dict[Place, str] = {}
        self._instances: list[Instance] = []
        self._rows: list[View] = []

    @property
    def _detection(self) -> Operation | None:
        return next(iter(self._runner.record.operations.values()), None)

    def run(self) -> None:
        context, stack_set = self._context, self._api.describe()
        if stack_set is None:
            operation_outcome.report_missing_set(context, self._api)
            return
        hiding = Hiding(context, stack_set, names_to_hide(context, self._wanted.no_log_parameters, [stack_set]))
        if context.check_mode:
            self._recall(stack_set.drift_checked)
        elif not self._reuse(stack_set.drift_checked):
            self._detect(stack_set)
            # The operations that were waited out may have brought another template.
            stack_set = self._api.describe() or stack_set
            hiding = Hiding(context, stack_set, hiding.names)
        detection = self._detection
        if detection and not detection.finished:
            return
        self._read_statuses(detection)
        if detection:
            self._warn_if_overtaken(detection)
            self._read_rows(detection, HiddenProperties(stack_set.template, hiding.names))
        self._judge()

    def result(self) -> View:
        context, detection, record = self._context, self._detection, self._runner.record
        result = {
            "changed": False,
            **drift_view(self._statuses, self._rows),
            "operation_id": detection.operation_id if detection else None,
            "last_drift_check_timestamp": timestamp(detection.ended if detection else None),
            **record_view(record, context.secrets),
            "operations": [operation_view(detection)] if detection and self._started else [],
            "skipped_instances": operation_outcome.suspended_view(record.suspended),
        }
        if context.return_instances:
            name, call_as = self._wanted.stack_set.name, self._wanted.call_as
            result["stack_instances"] = [
                instance_view(item, name, call_as, context.secrets) for item in self._instances
            ]
        return result

    def _recall(self, checked: datetime | None) -> None:
        operation_outcome.warn_of_unfinished(
            self._context, self._api, operation_outcome.unfinished_operations(self._api)
        )
        last = self._last_detection(checked)
        if last:
            self._follow(last)
        else:
            self._context.warn(f"{self._api.reference} has no drift detection to read, and check mode starts none.")

    def _reuse(self, checked: datetime | None) -> bool:
        max_age = self._wanted.max_age
        last = self._last_detection(checked) if max_age else None
        return last is not None and self._age(last.ended) <= max_age and self._will_do(last)

    def _last_detection(self, checked: datetime | None) -> Operation | None:
        last = None
        for _attempt in catching_up(self._context, "the last drift detection") if checked else ():
            self._history = self._api.operations(lambda found: any(map(_is_result, found)))
            last = newest(self._history, _is_result)
            age = self._age(last.ended if last else None)
            # A list that disagrees with an old detection does not lag: instances have gone, or history has expired.
            if age <= self._age(checked) + _TIMESTAMP_SLACK_SECONDS or self._age(checked) > LAG_SECONDS:
                break
        return last

    def _warn_if_overtaken(self, detection: Operation) -> None:
        later = (item for item in self._history if self._age(item.created) <= self._age(detection.ended))
        deployment = newest(later, lambda item: item.action != "DETECT_DRIFT")
        if deployment:
            self._context.warn(
                f"The last drift detection on {self._api.reference} is older than operation {deployment.operation_id} "
                f"({deployment.action}), and says nothing of what that deployed."
            )

    def _will_do(self, detection: Operation) -> bool:
        """Say whether a detection that the task did not start can stand for its own. A failed one is repeated."""
        self._follow(detection)
        if operation_outcome.is_acceptable(self._context, self._runner.record):
            return True
        self._runner.record = Record(repair=self._runner.record.repair)
        return False

    def _follow(self, detection: Operation) -> None:
        self._runner.observe(detection)
        if self._waits or detection.finished:
            self._runner.finish([detection])
        else:
            self._runner.refresh()
        operation_outcome.note_suspensions(self._context, self._api, self._runner.record)

    def _detect(self, stack_set: StackSet) -> None:
        context = self._context
        # Without a tolerance, AWS gives up on every other account at the first one that it cannot read.
        preferences = replace(context.preferences, tolerance=context.preferences.tolerance or Limit(100, True))
        for refusals in count():
            while others := operation_outcome.unfinished_operations(self._api):
                running = newest(others, lambda item: item.action == "DETECT_DRIFT" and item.status != "STOPPING")
                if running and self._will_do(running):
                    return
                wait_for(context, self._api, others)
                stack_set = self._api.describe() or stack_set
            request = preferences_for(preferences, stack_set.regions)
            try:
                detection = self._runner.start("DetectStackSetDrift", new_operation_id(Kind.DRIFT), request)
            except StackSetError as error:
                if error.code not in CONFLICTS:
                    raise
                operation_outcome.back_off(context, error, refusals)
            else:
                self._started = True
                self._follow(detection)
                return

    def _read_statuses(self, detection: Operation | None) -> None:
        recent = detection and self._age(detection.ended) <= LAG_SECONDS
        least = checked_count(self._api, detection.operation_id) if detection and recent else 0
        failed = {result.place for result in self._runner.record.failures}
        for _attempt in catching_up(self._context, "the result of the drift detection"):
            drifts = instance_drifts(self._api)
            self._statuses = {
                instance.place: "UNKNOWN" if instance.place in failed else _status_in(detection, drift)
                for instance, drift in drifts.items()
            }
            self._instances = sorted(drifts, key=lambda instance: instance.place)
            if sum(status in ("DRIFTED", "IN_SYNC") for status in self._statuses.values()) >= least:
                return
        if self._started:
            raise StackSetError(
                f"AWS has checked {least:,} instances of {self._api.reference}, but does not list the result of each. "
                "Something else may be changing the set. Run the task again."
            )

    def _read_rows(self, detection: Operation, hidden: HiddenProperties) -> None:
        limit, rows = self._wanted.max_differences, self._all_rows(detection, hidden)
        self._rows = list(islice(rows, limit))
        if limit and next(rows, None):
            self._context.warn(
                f"`drifted` holds only the first {limit:,} differences; `drifted_instances` is complete. "
                "Raise max_differences for more."
            )

    def _all_rows(self, detection: Operation, hidden: HiddenProperties) -> Iterator[View]:
        places = sorted(place for place, status in self._statuses.items() if status == "DRIFTED")
        for start in range(0, len(places), _INSTANCES_AT_A_TIME):
            found = self._context.aws.each(
                lambda place: drifted_resources(self._api, detection.operation_id, place),
                places[start : start + _INSTANCES_AT_A_TIME],
            )
            for place, resources in found.items():
                for resource in resources:
                    yield from drift_rows(place, resource, hidden, self._context.secrets)

    def _judge(self) -> None:
        context, record = self._context, self._runner.record
        operation_outcome.warn_of_suspended(context, record)
        unchecked = self._unchecked()
        drifted = sum(status == "DRIFTED" for status in self._statuses.values())
        drift = drift_message(self._wanted.stack_set.name, drifted, self._rows) if drifted else None
        drift = drift and f"{drift}\n  {hints.drifted(record.repair)}"
        failure = failure_message(record, context.secrets)
        failure = failure and f"Drift detection did not reach every stack. {failure}"
        # Check mode cannot know whether a new detection would fail as the last one did.
        tolerated = context.check_mode or operation_outcome.is_acceptable(context, record)
        in_doubt = drift or (unchecked and not context.ignore_failed_instances)
        if (failure and not tolerated) or (in_doubt and self._wanted.fail_on_drift):
            raise StackSetError("\n".join(filter(None, (drift, failure, unchecked))))
        for warning in filter(None, (drift, failure, unchecked)):
            context.warn(warning)

    def _unchecked(self) -> str | None:
        """Say which stacks the detection has passed over. Nobody can check one in a suspended account."""
        record = self._runner.record
        missed = [item for item in self._instances if item.stack_id and self._statuses[item.place] == "NOT_CHECKED"]
        if not (missed and any(operation.finished for operation in record.operations.values())):
            return None
        organization = accounts_if_readable(self._context, "tell whether an account is suspended")
        inactive = organization.inactive if organization else {item.place.account for item in missed if item.suspended}
        suspended = {item.place for item in missed if item.place.account in inactive}
        if suspended - record.suspended:
            self._context.warn(suspended_warning(suspended - record.suspended))
        unchecked = sorted({item.place for item in missed} - suspended - record.suspended)
        if not unchecked:
            return None
        return (
            f"The drift detection did not check {counted(len(unchecked), 'instance')}: {listing(unchecked)}. "
            "AWS passes over a stack that failed to be created, and one that came later. Deploy to those again, and "
            "detect with max_age: 0."
        )

    def _age(self, moment: datetime | None) -> float:
        return self._context.deadline.clock.now() - moment.timestamp() if moment else float("inf")


def _is_result(operation: Operation) -> bool:
    return operation.action == "DETECT_DRIFT" and operation.status in ("SUCCEEDED", "FAILED")


def _status_in(detection: Operation | None, drift: InstanceDrift) -> str:
    """An instance that a detection passed over keeps the status that an earlier one gave it."""
    began = detection.created if detection else None
    return "NOT_CHECKED" if began and drift.checked and drift.checked < began else drift.status
