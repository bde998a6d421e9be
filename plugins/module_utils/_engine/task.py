"""One task on one set: it reads, plans, applies and reads back until nothing is left to do."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import Any

from .._approval.saved_plan import SavedPlan
from .._aws.documents import bucket_region
from .._aws.stack_sets import SET_NOT_FOUND
from .._model.errors import Failure, StackSetError, counted, listing
from .._model.live import Live, Operation, Place, by_region
from .._model.operation_ids import Kind
from .._model.plan import Need, Plan, Unmet, merged
from .._model.wanted import Wanted, WaveScope
from .._planner.instance_state import InstanceState, places_in_state
from .._planner.passed_over import passed_over
from .._planner.planner import make_plan
from .._results.failures import failure_message
from .._results.result import Presentation, task_result
from .applier import Applier, uploads_of
from .approval_check import ApprovalCheck
from .blockers import plan_when_free
from .context import Context
from .operation_outcome import back_off, is_acceptable, judge, warn_of_unfinished
from .operations import CONFLICTS
from .preview import Previewer
from .reader import Reader
from .snapshot import wait_out
from .waiter import catching_up

# Refusals that show the plan to be older than the set. Planning again mends them, or nothing does.
_OUTDATED_PLAN = frozenset((
    SET_NOT_FOUND, "StackInstanceNotFoundException", "NameAlreadyExistsException", "CreatedButModifiedException",
    "StackSetNotEmptyException",
))  # fmt: skip
# An approved task looks this often for the newest operation that its dry run saw. AWS may have forgotten that one.
_LOOKS_FOR_THE_CURSOR = 4
_PAUSES_BEFORE_A_REFUSAL = (0.2, 0.5)
_MAX_OUTDATED_PLANS = 6
_MAX_ROUNDS_WITHOUT_PROGRESS = 3

# It picks the operations under way that have to end before a preview is made.
Awaited = Callable[[Live], list[Operation]]
# It is asked before a wave's writes, and told whether the task has written yet. It fails, or says whether it waited.
Gate = Callable[[WaveScope, Live, bool], bool]


@dataclass(frozen=True)
class DryRun:
    """A preview is a task's result, with the plan and the state that it was made from."""

    result: dict[str, Any]
    plan: Plan
    live: Live
    # It includes what its URLs point to.
    wanted: Wanted


class Task:
    def __init__(
        self, context: Context, wanted: Wanted, saved: SavedPlan | None, unreadable_template: str | None
    ) -> None:
        self._context = context
        self._wanted = wanted
        self._waves = saved.waves if saved else ()
        self._unreadable_template = unreadable_template
        self._api = context.api(wanted.stack_set, wanted.call_as)
        self._reader = Reader(context, self._api, wanted)
        self._previewer = Previewer(context, self._api, wanted, self._reader)
        self._approval = ApprovalCheck(context, self._api, wanted, saved, self._previewer)
        self.applier = Applier(context, self._api, wanted, self._approval)
        self._record = self.applier.runner.record
        self._first_live = self._live
        self._reported = Plan()
        self._refusals = self._outdated_plans = 0

    @property
    def _live(self) -> Live:
        return self._reader.live

    def result(self, changed: bool, predicted: bool = False) -> dict[str, Any]:
        unread = changed and self._live is self._first_live and self._reported.action == "create"
        stack_set = self._reported.after if predicted or unread else self._live.stack_set
        how = Presentation(self._context.secrets, self._context.diff, self._context.return_instances)
        result = task_result(
            self._wanted, self._reported, self._first_live, self._live, stack_set, self._record, changed, how
        )
        if self._wanted.is_going_back and not predicted:
            result["not_restored"] = by_region(self._not_restored())
        return result

    def not_restored_notice(self) -> str:
        places = self._not_restored()
        counted_places = counted(len(places), "instance")
        return f"The change is still in {counted_places}, or may be: {listing(sorted(places), 50)}." * bool(places)

    def _not_restored(self) -> set[Place]:
        changed = self._wanted.wave and self._wanted.wave.changed
        if not changed:
            return set()
        is_stored = self.applier.done.definition or (self._reported.checksum and self._reported.action == "none")
        restored = places_in_state(self._live, InstanceState.CURRENT) if is_stored else set()
        return set(filter(changed.holds, self._live.instances)) - restored

    def so_far(self) -> DryRun:
        return DryRun(self.result(self.applier.wrote), self._reported, self._first_live, self._wanted)

    def preview(self, awaited: Awaited | None = None) -> DryRun:
        self._read()
        if awaited and not self._context.check_mode:
            wait_out(self._context, self._api, self._reader, self._live, awaited)
        warn_of_unfinished(self._context, self._api, self._live.unfinished)
        plan = self._report(self._patiently(partial(self._plan, self._wanted)))
        self._warn_of_passed_over()
        self._previewer.enforce(plan)
        return DryRun(self.result(bool(plan.stages), predicted=True), plan, self._live, self._wanted)

    def run(self, gate: Gate | None = None) -> dict[str, Any]:
        self._read()
        for wave in (wave for wave in self._waves[:-1] if not wave.adds_nothing):
            self._converge(replace(self._wanted, wave=wave), gate)
            if not is_acceptable(self._context, self._record):
                break
            if self.applier.wrote:
                self._note_a_wave()
        else:
            self._converge(self._wanted, gate)
        self._warn_of_passed_over()
        judge(self._context, self._record)
        if notice := self.not_restored_notice():
            self._context.warn(notice)
        return self.result(self.applier.wrote)

    def _converge(self, wanted: Wanted, gate: Gate | None) -> None:
        """Bring about what the task wants, or one wave of it."""
        idle_rounds = 0
        while True:
            plan = self._patiently(partial(self._plan_when_free, wanted))
            if wanted is self._wanted or self.applier.wrote:
                self._report(plan)
            elif plan.stages:
                # The task reports all the waves that it is to run, as its dry run does.
                self._report(self._plan(self._wanted))
            self._previewer.enforce(plan)
            self._context.report_unmet(plan.unmet)
            if not plan.stages:
                break
            if gate and wanted.wave and gate(wanted.wave, self._live, self.applier.wrote):
                self._read()
                continue
            progress_before = self._progress()
            try:
                got_through = self.applier.apply(plan, self._live)
            except StackSetError as error:
                self._recover(error, wanted)
                continue
            if got_through and not self._context.wait and not any(call.tentative for call in plan.calls):
                self.applier.runner.refresh()
                self._read()
                break
            if not self._read_back(wanted).stages:
                break
            idle_rounds = idle_rounds + 1 if self._progress() == progress_before else 0
            if idle_rounds == _MAX_ROUNDS_WITHOUT_PROGRESS:
                raise StackSetError(
                    f"{self._wanted.stack_set.name} does not reach the wanted state: {_what_is_left(plan)}."
                )

    def take_last_look(self) -> None:
        """Read once more, so that a failure reports the set as the task leaves it. A further error is dropped."""
        with suppress(StackSetError):
            self.applier.runner.collect_failures_so_far()
            self._read()

    def let_go(self) -> None:
        """The task's parts refer to each other, and would keep the instances until Python next looks for garbage."""
        self._reader.live = Live(self._live.home_region)

    def _warn_of_passed_over(self) -> None:
        """This comes last, since only an operation may show that an account is suspended."""
        for warning in passed_over(self._wanted, self._reported, self._live, self._record.repair):
            self._context.warn(warning)

    def _read(self) -> None:
        self._reader.remember(self._record.operations.values())
        for _look in islice(catching_up(self._context, "the set as the dry run saw it"), _LOOKS_FOR_THE_CURSOR):
            if not self._approval.is_older_than_approval(self._reader.read()):
                break
        self._approval.saw(self._live)
        if not self.applier.wrote and self._approval.follows_a_wave(self._live):
            self._note_a_wave()
        if self._live.organization:
            self._record.account_names = self._live.organization.names

    def _note_a_wave(self) -> None:
        self.applier.done = replace(self.applier.done, definition=True, earlier_wave=True)

    def _progress(self) -> tuple[int, ...]:
        return len(self.applier.completed_work()), len(self.applier.done.given_up), len(self._record.suspended)

    def _plan(self, wanted: Wanted) -> Plan:
        live = self._live
        if self._unreadable_template and live.stack_set and not wanted.force_update and not self.applier.wrote:
            raise StackSetError(
                f"{self._unreadable_template} So it cannot be compared with the set's template. "
                "Allow the read, or set force_update: true to update regardless."
            )
        done = self.applier.done
        plan = self._previewer.previewed(make_plan(wanted, live, done), live)
        plan = self._approval.checked(wanted, plan, live, done, self.applier.wrote)
        buckets = {destination.partition("/")[0] for destination in uploads_of(plan)}
        missing = [bucket for bucket in buckets if bucket_region(self._context.aws, bucket) is None]
        unmet = [
            Need(Unmet.BUCKET, f"template_bucket: there is no bucket {bucket!r}. Create it, or correct the name.")
            for bucket in missing
        ]
        return replace(plan, unmet=(*plan.unmet, *unmet))

    def _report(self, plan: Plan) -> Plan:
        """Until the first write, the newest plan is the task's plan; later ones can only add to it."""
        if self.applier.wrote:
            # A canary marks a suspended account's instance PENDING like any other, until it is skipped once more.
            news = {place: why for place, why in plan.to_update.items() if not self._first_live.is_suspended(place)}
            # A target that AWS dropped along with its last instance is only put back.
            added = plan.targets_added - self._first_live.targets
            self._reported = merged(self._reported, replace(plan, to_update=news, targets_added=added))
            return plan
        self._reported, self._first_live = plan, self._live
        capped = self._context.preferences.strict_mode_warning(call.places for call in plan.calls)
        for warning in filter(None, (*plan.warnings, capped)):
            self._context.warn(warning)
        return plan

    def _patiently(self, plan: Callable[[], Plan]) -> Plan:
        """Just after an operation, an approval counts as void only if fresh reads say so too."""
        for seconds in _PAUSES_BEFORE_A_REFUSAL:
            try:
                return plan()
            except StackSetError as error:
                if not self._approval.may_rest_on_lag(error, self._live):
                    raise
            self._context.deadline.pause(seconds, "AWS to show what the last operation has done")
            # The next read may lag as well, and must not lose an operation that this one has shown.
            self._reader.remember(self._live.operations.values())
            self._read()
        return plan()

    def _plan_when_free(self, wanted: Wanted) -> Plan:
        return plan_when_free(self._context, self._api, wanted, self._reader, partial(self._plan, wanted))

    def _recover(self, error: StackSetError, wanted: Wanted) -> None:
        outdated = error.code in _OUTDATED_PLAN or error.kind is Failure.OU_NOT_IN_SET
        self._outdated_plans += outdated
        overtaken = error.code in CONFLICTS or error.kind is Failure.OVERTAKEN
        if not (overtaken or outdated) or self._outdated_plans > _MAX_OUTDATED_PLANS:
            raise error
        back_off(self._context, error, self._refusals)
        self._refusals += 1
        if self.applier.wrote:
            self._read_back(wanted)
        else:
            self._read()

    def _read_back(self, wanted: Wanted) -> Plan:
        """Plan what is left to do.

        Where work that AWS has reported as done still seems open, a list is taken to lag, and is read again.
        """
        left = Plan()
        for _read in catching_up(self._context, "what its operations have done"):
            self._read()
            failed = {result.place for results in self._record.failed.values() for result in results}
            self._give_up_on(failed)
            lagging = not self._list_shows(failed)
            if not self._record.broken:
                left = make_plan(wanted, self._live, self.applier.done)
            if not lagging and not self._repeats_work(left):
                break
        if self._record.broken:
            raise StackSetError(failure_message(self._record, self._context.secrets) or "")
        if self._repeats_work(left):
            raise StackSetError(
                f"AWS reported success, but {wanted.stack_set.name} still differs: {_what_is_left(left)}. "
                "Something else may be changing it, or AWS has passed these over. Run the task again."
            )
        return left

    def _give_up_on(self, failed: set[Place]) -> None:
        """A place whose account is suspended counts as skipped. Any other that has failed is not tried again."""
        self._record.suspended.update(filter(self._live.is_suspended, failed))
        self.applier.done = replace(self.applier.done, given_up=frozenset(failed - self._record.suspended))

    def _list_shows(self, failed: set[Place]) -> bool:
        """Say whether the list of instances has caught up with these failures."""
        shown = (self._live.instances.get(place) for place in failed)
        if any(instance and instance.status == "CURRENT" and not instance.suspended for instance in shown):
            return False
        # Only the new instance can show that its creation failed for a suspended account.
        return failed.intersection(self.applier.done.places) <= self._live.instances.keys()

    def _repeats_work(self, left: Plan) -> bool:
        """Say whether the plan holds work that AWS has reported as done."""
        # An unlisted target may show only now, and its removal takes along the targets below it, which are put back.
        regions = {target.region for target in left.targets_removed}
        put_back = {(Kind.CREATE, target) for target in left.targets_added if target.region in regions}
        repeated = (left.work - put_back) & self.applier.completed_work()
        # A removal may be the first to show that an account is suspended. Detaching its instance is then new work.
        if any(map(self._live.is_suspended, left.to_detach.keys() - self.applier.done.detached)):
            return any(kind is not Kind.DELETE for kind, _subject in repeated)
        return bool(repeated)


def _what_is_left(plan: Plan) -> str:
    parts = {
        "the set needs": [plan.action] if plan.action in ("create", "delete") else plan.changes,
        "no instance for": sorted(plan.to_create),
        "not up to date:": sorted(plan.to_update),
        "still there:": sorted(map(str, (*plan.to_delete, *plan.to_detach, *plan.targets_removed))),
        "not a target:": sorted(plan.targets_added),
    }
    return "; ".join(f"{label} {listing(items)}" for label, items in parts.items() if items)
