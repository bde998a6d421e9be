"""The fix `inoperable`: it detaches an instance, and brings it back by import or with a new stack.

That is a move within one set, so the move's journal holds the stack for as long as no set does.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping

from ..._engine.context import Context
from ..._model import hints
from ..._model.errors import StackSetError, listing
from ..._model.live import Instance, Live, MemberStack, OuTarget, Place, StackSet
from ..._model.organization import ous_around
from ..._model.secrets import hidden_names
from ..._model.text import MASK
from ..._results.failures import failure_message
from ..._template.template import Likeness, compare, summary_if_readable
from ..move.checks import is_exact, overrides_to_keep
from ..move.journal import Journal
from ..move.options import MovingStack
from ..move.steps import Side, Steps
from ..stack_import.plan import ImportCall, is_adopted
from .options import WantedRepair
from .repairs import Row, Status, planned_rows, stack_at_rest

_IMPORT = "Detach the instance, and import its stack again."
_CREATE = "Detach the instance, and create a new stack, since its own is gone."
_FINISH = "Finish what an earlier run has begun."
_BY_HAND = "Delete the stack in its account and run the task again, which then creates a new one."


class Inoperables:
    def __init__(self, context: Context, side: Side, wanted: WantedRepair, journal: Journal) -> None:
        self._context = context
        self._side = side
        self._wanted = wanted
        self._journal = journal
        self._steps = Steps(context, side, side, journal, wanted.reading.no_log_parameters)

    def plan(self, live: Live, is_chosen: Callable[[Place], bool]) -> list[Row]:
        loose = [Instance(place, stack_id=stack.stack_id) for place, stack in self._journal.stacks.items()]
        stuck = [
            item for place, item in live.instances.items() if item.inoperable and place not in self._journal.stacks
        ]
        chosen = [item for item in (*loose, *stuck) if is_chosen(item.place)]
        if left := sorted(item.place for item in loose if item not in chosen):
            self._context.warn(f"{self._journal} also holds {listing(left)}, which accounts or regions leaves out.")
        return planned_rows(self._context, "inoperable", chosen, self._judge)

    def mend(self, row: Row) -> None:
        place, side, steps = row.place, self._side, self._steps
        stack = stack_at_rest(self._context, row)
        side.read()
        described = side.api.instance(place)
        instance = described[0] if described else None
        moving = self._moving(place, row.stack_id, described)
        status, how = self._way_back(place, stack, instance, moving)
        if status is not Status.PLANNED or (how != row.reason and row.reason != _FINISH):
            raise StackSetError(f"The instance or its stack has changed since it was read. {how}")
        if instance and instance.inoperable and instance.stack_id == row.stack_id:
            steps.release(place, moving)
            instance = None
        if place in steps.failed:
            raise self._failure()
        if instance and not instance.inoperable and stack.is_gone:
            # The new stack is there, or the set will try it again.
            self._journal.strike_out([place])
        elif stack.is_gone:
            steps.create(place, moving)
        elif is_adopted(instance, row.stack_id):
            steps.settle({place: described})
        else:
            steps.finish(ImportCall((place,), (moving.ou,) if moving.ou else ()), {place: row.stack_id})
        if place in steps.failed or place in self._journal.stacks or steps.overrides_in_doubt:
            raise self._failure()
        row.ends(Status.REPAIRED, f"The instance is back, with {'a new' if stack.is_gone else 'its own'} stack.")

    def _failure(self) -> StackSetError:
        failures = failure_message(self._side.runner.record, self._context.secrets)
        return StackSetError(failures or self._steps.overrides_in_doubt or "AWS has passed the account over.")

    def _judge(self, listed: Instance) -> tuple[Status, str]:
        place, is_loose = listed.place, listed.place in self._journal.stacks
        if self._side.live.is_suspended(place):
            return Status.SKIPPED, f"The account is suspended. {hints.SUSPENDED}"
        if not listed.stack_id:
            return Status.SKIPPED, "AWS names no stack, as after a failed import. Run cfn_stack_set_import again."
        stack = self._context.members.stack(place, listed.stack_id)
        described = self._side.api.instance(place)
        moving = self._moving(place, listed.stack_id, described)
        status, how = self._way_back(place, stack, described[0] if described else None, moving)
        if not is_loose:
            return status, how
        # A stack in no set is never just passed over.
        return (status, _FINISH) if status is Status.PLANNED else (Status.FAILED, how)

    def _moving(self, place: Place, stack_id: str, described: tuple[Instance, Mapping[str, str]] | None) -> MovingStack:
        """The journal may mask a value, which the instance still shows until it is released."""
        known, live = self._journal.stacks.get(place), self._side.live
        if known and not (described and described[0].detailed_status == "INOPERABLE"):
            return known
        instance, overrides = described or (Instance(place), {})
        self._context.secrets.add(text for name, text in overrides.items() if name in self._hidden)
        kept = overrides_to_keep(overrides, self._stack_set, self._stack_set)
        return MovingStack(stack_id, kept, _target_of(instance, live) if self._stack_set.service_managed else None)

    def _way_back(
        self, place: Place, stack: MemberStack, instance: Instance | None, moving: MovingStack
    ) -> tuple[Status, str]:
        if instance and not instance.inoperable:
            if place in self._journal.stacks and (stack.is_gone or instance.stack_id == stack.stack_id):
                return Status.PLANNED, _FINISH
            return Status.SKIPPED, f"The set has an instance there again. The old stack is {stack.stack_id}."
        if self._stack_set.service_managed and not moving.ou:
            return Status.SKIPPED, "No OU target of the set holds the account, so nothing can bring the instance back."
        unknown = sorted(name for name, text in moving.overrides.items() if not is_exact(text) or name in self._hidden)
        if stack.is_gone and unknown:
            return Status.SKIPPED, f"A new stack would lose the override of {listing(unknown)}, which is hidden."
        if stack.is_gone:
            return Status.PLANNED, _CREATE
        obstacle = self._obstacle_to_import(place, stack, moving)
        return (Status.SKIPPED, obstacle) if obstacle else (Status.PLANNED, _IMPORT)

    def _obstacle_to_import(self, place: Place, stack: MemberStack, moving: MovingStack) -> str | None:
        stack_set = self._stack_set
        if stack.is_stuck and "rollback" not in self._wanted.fixes:
            return hints.stuck(self._side.runner.record.repair)
        if not (stack.is_sound or stack.is_stuck):
            return f"AWS imports no stack that is in {stack.status}. {_BY_HAND}"
        if MASK in stack.parameters.values() or hidden_names((), summary_if_readable(stack_set.template), stack_set):
            return f"AWS imports no stack with a NoEcho parameter. {_BY_HAND}"
        template = self._context.members.template(place, stack.stack_id)
        if compare(stack_set.template or "", template) is Likeness.DIFFERENT:
            return "The stack has missed a change of the template. Update it in its account, so that AWS can import it."
        wanted = {**stack_set.parameters, **moving.overrides}
        if stale := sorted(name for name, text in wanted.items() if text not in (stack.parameters.get(name), MASK)):
            return (
                f"The stack has missed a change of {listing(stale)}, and an import would keep the old value as an "
                "override. Update the stack in its account first."
            )
        return None

    @property
    def _stack_set(self) -> StackSet:
        if self._side.live.stack_set is None:
            raise StackSetError(f"Someone else has deleted {self._side.name}.")
        return self._side.live.stack_set

    @property
    def _hidden(self) -> frozenset[str]:
        return hidden_names(self._wanted.reading.no_log_parameters, None, self._stack_set)


def _target_of(instance: Instance, live: Live) -> str | None:
    """Any other OU would become a new target of the set."""
    place = instance.place
    around = ous_around(live.organization, place.account) if live.organization else (instance.ou or "",)
    targets = [ou for ou in around if OuTarget(ou, place.region) in live.targets]
    return instance.ou if instance.ou in targets else next(reversed(targets), None)
