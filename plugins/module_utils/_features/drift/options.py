"""The options of `cfn_stack_set_drift`."""

from __future__ import annotations

from dataclasses import dataclass

from ..._model.errors import StackSetError
from ..._model.ids import ParsedId
from ..._options import values
from ..._options.spec import STACK_SET, Options, Spec
from ..._options.wanted import call_as_of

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
