"""Describes what `apply` has done, how far each set got, what failed and why, and what to run next."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from ..._documents.blocks import (
    Alarm,
    Block,
    Bullets,
    Code,
    Heading,
    Inline,
    Limits,
    Paragraph,
    Prose,
    Row,
    Table,
    joined,
    names,
)
from ..._documents.review import Provenance, Review, SetReview
from ..._documents.summary import leftover_rows, provenance_line, what_is_left
from ..._model.errors import Failure, StackSetError, counted
from ..._model.live import UNFINISHED, Place, places_of
from ..._model.text import option_stem
from ..._results.views import View
from ..stack_sets.result import SetOutcome, outcome_view

VERSION = 2
_PAST = {"delete": "deleted", "detach": "detached", "create": "created", "update": "updated"}
_STATUS_ORDER = ("failed", "skipped", "changed", "waiting")


@dataclass(frozen=True)
class Applied:
    provenance: Provenance
    approved_by: str | None
    # Whether the run takes the plan back.
    going_back: bool
    review: Review = field(default_factory=Review)
    outcomes: Mapping[str, SetOutcome] = field(default_factory=dict)
    failure: StackSetError | None = None
    # Whether every set had passed its checks, so that writing could begin.
    started: bool = False

    @property
    def waves_left(self) -> int:
        """Count the waves of the set that has most left."""
        return max((outcome.waves_left for outcome in self.outcomes.values()), default=0)

    def data(self) -> View:
        return {
            "version": VERSION,
            **self.provenance._asdict(),
            "approved_by": self.approved_by,
            "waves_left": self.waves_left,
            "changed": any(outcome.result.get("changed") for outcome in self.outcomes.values()),
            "failed": self.failure is not None,
            "msg": self.failure.message if self.failure else self._verdict(),
            "approval_void": self._is_void,
            "stack_sets": {name: outcome_view(outcome) for name, outcome in self.outcomes.items()},
            "plans": {name: item.result["plan"] for name, item in self.outcomes.items() if "plan" in item.result},
        }

    def blocks(self, limits: Limits) -> Iterator[Block]:
        limit = limits.items_times(5)
        yield Heading(1, [self._verdict()])
        if self.started and self.outcomes:
            busy = [item for status in _STATUS_ORDER for item in self._sets_with(status)]
            if busy:
                yield Table(("Stack set", "Result", "What was done"), [self._row(item) for item in busy[:limit]])
            if limit and len(busy) > limit:
                yield Paragraph([f"And {len(busy) - limit:,} more, in result.json."])
            if unchanged := self._sets_with("unchanged"):
                yield Paragraph(["Unchanged: ", *names((item.name for item in unchanged), limit), "."])
        lists = {
            "What failed" if self.started or not self.failure else "Why": list(self._causes()),
            "What still has the change, or may have it": list(self._not_restored(limits)),
            "What is left as it is": list(leftover_rows(self._as_left())) if self.started else [],
            "Warnings": list(self._warnings()),
        }
        for title, rows in lists.items():
            more = [Row([[f"And {len(rows) - limit:,} more, in result.json."]])] if limit and rows[limit:] else []
            if rows:
                yield Bullets(title, [*rows[:limit], *more])
        yield Bullets("What to run next", [Row([step]) for step in self._next_steps()])
        yield provenance_line("Run", self.provenance, self.approved_by)

    def _as_left(self) -> list[SetReview]:
        """A canary that has run leaves the other instances behind."""
        sets = []
        for item in self.review.sets:
            left = item.leftovers
            passed_by = left.passed_by if self.outcomes[item.name].result.get("changed") else 0
            sets.append(replace(item, leftovers=replace(left, behind=left.behind + passed_by)))
        return sets

    @property
    def _left(self) -> str:
        sets = self._as_left()
        return what_is_left(sum(len(item.leftovers.uncovered) for item in sets), Review(sets).attention)

    def _not_restored(self, limits: Limits) -> Iterator[Row]:
        for item in self.review.sets:
            for region, accounts in self.outcomes[item.name].result.get("not_restored", {}).items():
                named = joined(map(item.names.account, accounts), limits.items_times(5))
                yield Row([[Code(item.name), f", in {region}: ", *named, "."]])

    def _warnings(self) -> Iterator[Row]:
        """The plan has shown the others. Those of alarms and of a rollback are news."""
        for name, outcome in self.outcomes.items():
            went_back = self.going_back or "rolled_back" in outcome.result
            if went_back or any(alarm["state"] != "OK" for alarm in outcome.result.get("alarms", ())):
                yield from (Row([[Code(name), ": ", Prose(text)]]) for text in dict.fromkeys(outcome.warnings))

    @property
    def _is_void(self) -> bool:
        errors = [self.failure, *(outcome.error for outcome in self.outcomes.values())]
        return any(error and error.kind is Failure.APPROVAL_VOID for error in errors)

    @property
    def _has_failures(self) -> bool:
        return self.failure is not None or any(outcome.result.get("failures") for outcome in self.outcomes.values())

    def _sets_with(self, status: str) -> list[SetReview]:
        return [item for item in self.review.sets if self.outcomes[item.name].status == status]

    def _is_running(self, name: str) -> bool:
        return any(item["status"] in UNFINISHED for item in self.outcomes[name].result.get("operations", ()))

    def _verdict(self) -> str:
        wrote = any(outcome.result.get("changed") for outcome in self.outcomes.values())
        done = "taken back" if self.going_back else "applied"
        if self.failure and not (self.started and (wrote or not self.outcomes)):
            return "Nothing was taken back." if self.going_back else "Nothing was applied."
        if not self.outcomes:
            return f"The plan may be {done} in part."
        but = f", but {self._left}" * bool(self._left)
        counts = [f"{len(self._sets_with(status)):,} {status}" for status in _STATUS_ORDER if self._sets_with(status)]
        if not counts:
            return "Nothing was left to take back." if self.going_back else f"Nothing was left to apply{but}."
        tally = f"Of {counted(len(self.outcomes), 'stack set')}: {', '.join(counts)}."
        changed = [outcome.result for outcome in self.outcomes.values() if outcome.result.get("changed")]
        if changed and all(result.get("rolled_back") and not result.get("not_restored") for result in changed):
            return f"The plan has failed, and was taken back. {tally}"
        if self._has_failures or any(result.get("not_restored") for result in changed):
            return f"The plan is {done} in part. {tally}"
        if self.waves_left:
            return f"The plan is applied in part, as asked: {counted(self.waves_left, 'wave')} left. {tally}"
        if any(map(self._is_running, self.outcomes)):
            return f"The plan is being applied. {tally}"
        return f"The plan is {done}{but}. {tally}"

    def _row(self, item: SetReview) -> Row:
        outcome = self.outcomes[item.name]
        if outcome.status == "skipped":
            return Row(
                [[Code(item.name)], ["skipped"], ["nothing, because ", *names(outcome.held_back_by, 5), " failed"]]
            )
        if outcome.waits_for:
            return Row([[Code(item.name)], ["waiting"], ["nothing, until ", *names(outcome.waits_for, 5), " is done"]])
        plan = outcome.result["plan"] if outcome.result["changed"] else None
        reached = _waves_done(outcome)
        if outcome.status == "failed":
            failed = (
                "failed, and went back"
                if outcome.result.get("rolled_back")
                else f"failed{reached and ' after '}{reached}"
            )
            return Row([[Code(item.name)], [Alarm(failed)], _in_part(outcome.result) if plan else ["nothing"]])
        if outcome.waves_left:
            places = {
                place for wave in _filled(outcome)[: -outcome.waves_left] for place in places_of(wave["instances"])
            }
            work: Inline = ["reached ", *item.names.where(places)] if plan and places else ["nothing"]
            return Row([[Code(item.name)], [f"{reached or 'no wave'} done, {outcome.waves_left:,} left"], work])
        running = self._is_running(item.name)
        status = "in progress" if running else "taken back" if self.going_back else "done"
        if outcome.result.get("failures"):
            status = "done, with failures"
        return Row([[Code(item.name)], [status], _in_part(outcome.result) if running else _done(item, plan or {})])

    def _causes(self) -> Iterator[Row]:
        if self.failure and not self.outcomes:
            yield Row([["The run says: ", Prose(self.failure.message)]])
        for item in self.review.sets:
            outcome = self.outcomes[item.name]
            # After a rollback, only the message tells both what has failed and how going back went.
            groups = () if "rolled_back" in outcome.result else outcome.result.get("failures", ())
            for group in groups:
                places = [Place(**instance) for instance in group["instances"]]
                where = (
                    item.names.instances(places)
                    if len(places) == group["count"]
                    else [counted(group["count"], "instance")]
                )
                text = [Code(item.name), " failed in ", *where, ": ", Code(group["reason"]), " ", Prose(group["hint"])]
                yield Row([text])
            if outcome.error and (not groups or outcome.error.kind is not Failure.OTHER):
                yield Row([[Code(item.name), ": ", Prose(outcome.error.message)]])

    def _next_steps(self) -> Iterator[Inline]:
        plan, apply = Code("ansible-playbook stacksets.aws.plan"), Code("ansible-playbook stacksets.aws.apply")
        back: Inline = [apply, " with the same plan file and ", Code("-e apply_rollback=yes")]
        again: Inline = ["run ", apply, " again with the same plan file. It goes on where this run stopped."]
        results = [outcome.result for outcome in self.outcomes.values()]
        went_back = any(result.get("rolled_back") for result in results)
        if (self.going_back and self.failure) or any(result.get("not_restored") for result in results):
            yield ["Mend the cause, and run ", *back, "."]
        if self.going_back or went_back:
            yield ["The variables file still asks for the change. Revert it or mend it, and run ", plan, "."]
        elif self._is_void:
            yield ["This plan no longer holds. Run ", plan, ", have the new plan reviewed, and apply that."]
        elif self.failure and not self.started:
            yield [
                "Mend the cause, and run ",
                apply,
                " again. If the cure changes the variables, run ",
                plan,
                " first.",
            ]
        elif self._has_failures:
            yield ["Mend the cause, and ", *again, " If the cure changes the variables, run ", plan, " first."]
        elif self.waves_left:
            yield [
                "To go on, run ",
                apply,
                " with the same plan file, and a higher ",
                Code("apply_through_wave"),
                " or none.",
            ]
        elif any(map(self._is_running, self.outcomes)):
            yield ["To wait for the operations and verify them, ", *again]
        else:
            yield [
                "See what is left as it is, above." if self._left else "Nothing. AWS now matches the variables file."
            ]
        has_change = any(
            result.get("changed") or result.get("alarms") for result in results if not result.get("rolled_back")
        )
        if (
            self.started
            and not self.going_back
            and ((self.waves_left and not went_back) or (self.failure and has_change))
        ):
            yield ["To take the plan back, run ", *back, "."]


def _filled(outcome: SetOutcome) -> list[View]:
    """Return the waves that had work when this run began. The last one has the removals and the OU targets."""
    plan = outcome.result.get("plan", {})
    ends = plan and (plan["to_delete"] or plan["to_detach"] or plan["targets_removed"] or plan["targets_added"])
    waves = plan.get("waves", [])
    return [wave for wave in waves if wave["count"] or (ends and wave is waves[-1])]


def _waves_done(outcome: SetOutcome) -> str:
    """Say how far a set has got, by the number of the first wave that is left."""
    waves, left = _filled(outcome), outcome.waves_left
    total = len(outcome.result.get("plan", {}).get("waves", ()))
    done = waves[-left]["number"] - 1 if 0 < left <= len(waves) else 0
    return f"wave {done} of {total}" if done else ""


def _done(item: SetReview, plan: View) -> Inline:
    changes = ", ".join(option_stem(option) for option in plan["changes"])
    actions = {"create": "created the set", "delete": "deleted the set", "update": f"changed {changes}"}
    parts: list[Inline] = [[Prose(actions[plan["stack_set"]])]] if plan["stack_set"] in actions else []
    for action, past in _PAST.items():
        places = [Place(account, region) for region, accounts in plan[f"to_{action}"].items() for account in accounts]
        if places:
            parts.append([f"{past} ", *item.names.where(places)])
    return joined(parts, separator="; ") or ["changed OU targets"]


def _in_part(result: View) -> Inline:
    failed = sum(group["count"] for group in result["failures"])
    counts = {"failed": failed, "never tried": result["cancelled_count"]}
    parts = [f"{counted(number, 'instance')} {what}" for what, number in counts.items() if number]
    return ["; ".join((f"started {counted(len(result['operations']), 'operation')}", *parts))]
