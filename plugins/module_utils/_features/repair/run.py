"""`cfn_stack_set_repair`: it lists what each fix would mend, and then mends one stack after another."""

from __future__ import annotations

from collections import Counter
from contextlib import nullcontext
from dataclasses import replace

from ..._engine import operation_outcome
from ..._engine.context import Context
from ..._engine.hiding import Hiding, names_to_hide
from ..._engine.waiter import wait_for
from ..._model.errors import StackSetError, counted, listing
from ..._model.live import Record
from ..._model.text import printable
from ..._results.views import View, record_view
from ..move.journal import Journal, SetPair
from ..move.options import journal_path_of
from ..move.plan import selection_of
from ..move.steps import Side
from .drift import Drifts
from .inoperable import Inoperables
from .options import WantedRepair
from .repairs import Fix, Row, Status
from .rollback import Rollbacks

_MAX_ROWS = 500
_LONGEST_REASON = 1000
_ROWS_IN_MESSAGE = 5


def repair(context: Context, wanted: WantedRepair) -> View:
    if not context.wait:
        context.warn("wait is false, but a repair always waits, to see each stack through. Use async.")
    task = _Repair(replace(context, wait=True), wanted)
    return operation_outcome.with_result(task.run, task.result)


class _Repair:
    def __init__(self, context: Context, wanted: WantedRepair) -> None:
        self._context = context
        self._wanted = wanted
        name, call_as = wanted.reading.stack_set.name, wanted.reading.call_as
        self._record = Record(repair=context.repair_of(name, call_as))
        self._side = Side(context, wanted.reading, self._record)
        path = wanted.journal_path or journal_path_of(f"stacksets-repair-{name}.json")
        self._journal = Journal(path, wanted.reading.no_log_parameters)
        self._drifts = Drifts(context, self._side.api, wanted, self._note_a_write)
        self._fixes: dict[str, Fix] = {
            "rollback": Rollbacks(context, self._side.api, wanted, self._note_a_write),
            "inoperable": Inoperables(context, self._side, wanted, self._journal),
            "drift": self._drifts,
        }
        self._rows: list[Row] = []
        self._planned: list[str] = []
        self._has_planned = self._wrote = False

    def run(self) -> None:
        context, journaled = self._context, "inoperable" in self._wanted.fixes
        if journaled:
            self._journal.check_writable()
        with self._journal.locked(context.deadline) if journaled and not context.check_mode else nullcontext():
            if self._read(journaled):
                self._plan()
            if not context.check_mode:
                self._mend()
        self._judge()

    def result(self) -> View:
        context, name = self._context, self._side.name
        changed = bool(self._planned) if context.check_mode else self._wrote or bool(self._record.operations)
        # What needs attention must not be cut off.
        rows = sorted(self._rows, key=lambda row: row.status is Status.SKIPPED)[:_MAX_ROWS]
        done = [row for row in rows if row.status in (Status.PLANNED, Status.REPAIRED)]
        result = {
            "changed": changed,
            "stack_set_name": name,
            "repairs": [
                {**row.place._asdict(), "fix": row.fix, "status": row.status.value, "reason": self._reason(row)}
                for row in rows
            ],
            "counts": dict(Counter(row.status.value for row in self._rows)),
            "summary": [f"{row.status.value}: {row.fix} of {row.place}. {self._reason(row)}" for row in done]
            or ([] if self._rows else [f"{name} has nothing to repair."] * self._has_planned),
            **record_view(self._record, context.secrets),
        }
        if context.diff and self._planned:
            result["diff"] = {"prepared": "\n".join([f"repairs of {name}:", *self._planned[:_MAX_ROWS], ""])}
        return result

    def _note_a_write(self) -> None:
        self._wrote = True

    def _reason(self, row: Row) -> str:
        return printable(self._context.secrets.scrub(row.reason), _LONGEST_REASON)

    def _read(self, journaled: bool) -> bool:
        """Say whether the set exists. A real run first waits out its operations."""
        context, side = self._context, self._side
        side.read()
        stack_set = side.live.stack_set
        if stack_set is None:
            operation_outcome.report_missing_set(context, side.api)
            return False
        Hiding(context, stack_set, names_to_hide(context, self._wanted.reading.no_log_parameters, [stack_set]))
        unfinished = side.live.unfinished
        if journaled:
            owner = stack_set.arn.split(":")[4] if stack_set.arn else ""
            self._journal.load(SetPair(side.name, side.name, context.aws.region, owner))
            # A run that was cut short may have left an operation that no list shows yet.
            last = self._journal.last_operation_id if self._journal.stacks else None
            if last and (operation := side.api.operation(last)):
                unfinished.append(operation)
        if context.check_mode:
            operation_outcome.warn_of_unfinished(context, side.api, side.live.unfinished)
        while unfinished and not context.check_mode:
            side.reader.remember(wait_for(context, side.api, unfinished))
            side.read()
            unfinished = side.live.unfinished
        return True

    def _plan(self) -> None:
        context, live, wanted = self._context, self._side.live, self._wanted
        selection = selection_of(wanted.chosen, live)
        unmatched = selection.unmatched({*live.instances, *self._journal.stacks})
        context.report_unmet(
            [
                f"{option}: {self._side.name} has no instance in {listing(names)}. Correct or remove it."
                for option, names in unmatched.items()
            ]
        )
        for fix in wanted.fixes:
            self._rows += self._fixes[fix].plan(live, selection.__contains__)
        planned, self._has_planned = self._with(Status.PLANNED), True
        stacks = sorted({row.place for row in planned})
        if len(stacks) > wanted.max_repairs:
            for row in planned:
                row.status = Status.NOT_TRIED
            raise StackSetError(
                f"max_repairs is {wanted.max_repairs}, and the task would repair {counted(len(stacks), 'stack')}: "
                f"{listing(stacks)}. Narrow it with accounts or regions, or raise max_repairs."
            )
        self._planned = [f"~ {row.fix} {row.place}: {self._reason(row)}" for row in planned]

    def _mend(self) -> None:
        """Stop at the first surprise, and still find out whether the stacks before it are in sync."""
        surprise = None
        for row in self._with(Status.PLANNED):
            if surprise:
                row.ends(Status.NOT_TRIED, "The task stopped at an earlier stack.")
                continue
            try:
                self._fixes[row.fix].mend(row)
            except StackSetError as error:
                row.ends(Status.FAILED, error.message)
                surprise = error
        if surprise and surprise.ends_task:
            raise surprise.reworded("\n".join(filter(None, (surprise.message, self._what_is_loose()))))
        self._drifts.verify()

    def _judge(self) -> None:
        context = self._context
        tolerated = context.check_mode or context.ignore_failed_instances
        bad = self._with(Status.FAILED, Status.REFUSED, *(() if tolerated else (Status.UNREADABLE,)))
        if passed := self._with(Status.SKIPPED, *((Status.UNREADABLE,) if tolerated else ())):
            context.warn(self._told(f"The repair leaves {counted(len(passed), 'instance')} alone.", passed))
        if bad:
            untried = len(self._with(Status.NOT_TRIED))
            told = (
                self._told(f"The repair has not mended {counted(len(bad), 'instance')}.", bad),
                f"It stopped there, with {counted(untried, 'repair')} not tried." * bool(untried),
                self._what_is_loose(),
            )
            raise StackSetError("\n".join(filter(None, told)))

    def _with(self, *statuses: Status) -> list[Row]:
        return [row for row in self._rows if row.status in statuses]

    def _told(self, headline: str, rows: list[Row]) -> str:
        lines = [f"- {row.place} ({row.fix}): {self._reason(row)}" for row in rows[:_ROWS_IN_MESSAGE]]
        more = [f"`repairs` has {len(rows) - _ROWS_IN_MESSAGE:,} more."] if rows[_ROWS_IN_MESSAGE:] else []
        return "\n".join([headline, *lines, *more])

    def _what_is_loose(self) -> str:
        stacks = self._journal.stacks
        return (
            f"No stack was deleted. {self._journal} holds {listing(sorted(stacks))}, whose repair is not finished. "
            "Keep that file, and run this task again before any other on the set, which would create a second stack."
        ) * bool(stacks)
