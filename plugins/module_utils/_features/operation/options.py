"""The options of `cfn_stack_set_operation`."""

from __future__ import annotations

from dataclasses import dataclass

from ..._model.errors import StackSetError
from ..._model.ids import ParsedId
from ..._options import values
from ..._options.spec import LIST, STACK_SET, Options, Spec
from ..._options.wanted import call_as_of

OPERATION: Spec = {
    "name": STACK_SET["name"],
    "operation_ids": {**LIST, "required": True},
    "state": {"type": "str", "choices": ["finished", "stopped"], "default": "finished"},
    "no_log_parameters": STACK_SET["no_log_parameters"],
}


@dataclass(frozen=True)
class OperationRequest:
    stack_set: ParsedId
    call_as: str
    # None for every running or queued one.
    operation_ids: tuple[str, ...] | None
    stop: bool
    no_log_parameters: frozenset[str] = frozenset()


def read_operation_request(options: Options) -> OperationRequest:
    parsed = values.stack_set_id(options["name"], "name")
    ids = tuple(dict.fromkeys(map(str, options["operation_ids"])))
    everything = any(item.lower() == "all" for item in ids)
    if everything and len(ids) > 1:
        raise StackSetError(f"operation_ids is {list(ids)!r}, and 'all' stands alone. List what you mean.")
    for item in ids:
        cure = "Give the operation_id of an entry in a task's `operations`, or all."
        values.matching(item, r"[a-zA-Z0-9][-a-zA-Z0-9]{0,127}", "operation_ids", cure)
    return OperationRequest(
        stack_set=parsed,
        call_as=call_as_of(options, parsed),
        operation_ids=None if everything else ids,
        stop=options["state"] == "stopped",
        no_log_parameters=frozenset(options["no_log_parameters"] or ()),
    )
