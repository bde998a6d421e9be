"""The options of `cfn_stack_set_import`."""

from __future__ import annotations

import re

from ..._model.errors import StackSetError
from ..._model.ids import REGION
from ..._model.live import Place
from ..._options import values
from ..._options.prepare import empty_error
from ..._options.spec import LIST, STACK_SET, Options, Spec
from ..._options.wanted import call_as_of
from .plan import WantedImport

IMPORT: Spec = {
    "name": STACK_SET["name"],
    "stack_ids": {**LIST, "required": True},
    "organizational_unit_ids": LIST,
    "no_log_parameters": STACK_SET["no_log_parameters"],
}

_STACK_ID = re.compile(
    rf"arn:aws[a-z-]*:cloudformation:(?P<region>{REGION.pattern}):(?P<account>[0-9]{{12}})"
    r":stack/[a-zA-Z][-a-zA-Z0-9]*/[-a-zA-Z0-9]+"
)


def wanted_import(options: Options) -> WantedImport:
    parsed = values.stack_set_id(options["name"], "name")
    if options["organizational_unit_ids"] == []:
        raise empty_error("organizational_unit_ids", [])
    return WantedImport(
        stack_set=parsed,
        call_as=call_as_of(options, parsed),
        stacks=_stacks(options["stack_ids"]),
        units=values.unit_references(options["organizational_unit_ids"], "organizational_unit_ids"),
        no_log_parameters=frozenset(options["no_log_parameters"] or ()),
    )


def _stacks(stack_ids: list[object]) -> dict[Place, str]:
    stacks: dict[Place, str] = {}
    for stack_id in map(str, stack_ids):
        match = _STACK_ID.fullmatch(stack_id)
        if not match:
            raise StackSetError(
                f"stack_ids: {stack_id!r} is not a stack's id. Give its whole ARN, which names its account and region: "
                "arn:aws:cloudformation:REGION:ACCOUNT:stack/NAME/UUID."
            )
        place = Place(match["account"], match["region"])
        if stacks.setdefault(place, stack_id) != stack_id:
            raise StackSetError(
                f"stack_ids: {stacks[place]} and {stack_id} are both in {place}, and a set holds one stack there. "
                "Keep one."
            )
    return stacks
