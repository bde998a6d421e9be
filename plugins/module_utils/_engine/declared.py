"""Compares the parameters of an update's template with those of the set, for the update's mark."""

from __future__ import annotations

from .._aws.stack_sets import StackSetApi
from .._model.errors import Failure, StackSetError
from .._model.limits import PAGE_SIZE
from .._model.live import Live
from .._model.operation_ids import Declares, Kind, marks_overrides
from .._model.plan import Call


class DeclaredParameters:
    """This asks AWS just before the write, since a second pipeline may have added a parameter after the plan."""

    def __init__(self, api: StackSetApi, call: Call, live: Live) -> None:
        self._api = api
        self._call = call
        self._summary = live.summary if _may_have_marked_overrides(live) else None
        self._tried = False
        self.declares = self._compare()

    def before_try(self) -> None:
        """A call that is repeated keeps its id, so what the id says must still be true."""
        if self._tried and self.declares and self._compare() is not self.declares:
            raise StackSetError("The set's template has changed in between.", Failure.OVERTAKEN)
        self._tried = True

    def _compare(self) -> Declares | None:
        if self._call.kind not in (Kind.UPDATE, Kind.SECRETS) or self._summary is None:
            return None
        if self._call.template is None:
            return Declares.SAME
        try:
            stored = self._api.summary().parameters.keys()
        except StackSetError as error:
            if error.ends_task:
                raise
            return None
        if stored == self._summary.parameters.keys():
            return Declares.SAME
        return Declares.MORE if stored <= self._summary.parameters.keys() else None


def _may_have_marked_overrides(live: Live) -> bool:
    """On any other set, the comparison would serve nobody."""
    # A task that has read a whole page of operations may have stopped short of older ones.
    return len(live.operations) >= PAGE_SIZE or any(map(marks_overrides, live.operations.values()))
