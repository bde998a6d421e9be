"""The keys and options of the lookup `stack_output`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from ..._model.errors import StackSetError
from ..._model.ids import ParsedId
from ..._options import values
from ..._options.shapes import quoted
from ..._options.spec import Options, Spec
from ..._options.wanted import call_as_of

STACK_OUTPUT: Spec = {
    "stack_set": {"type": "str", "aliases": ["stack_set_name"]},
    # Raw, so that an unquoted account id still shows as a number.
    "account": {"type": "raw"},
    "stack_region": {"type": "str"},
    "outputs_role_name": {"type": "str"},
}


@dataclass(frozen=True)
class Question:
    keys: tuple[str, ...]
    stack_set: ParsedId
    call_as: str
    # Either may be None, where the rest leaves one instance.
    account: str | None
    region: str | None
    role_name: str | None


def read_question(terms: Sequence[object], options: Options) -> Question:
    if options["stack_set"] is None:
        raise StackSetError("stack_set is missing. Give the set's name, as in stack_set='baseline'.")
    stack_set = values.stack_set_id(options["stack_set"], "stack_set")
    account, region = options["account"], options["stack_region"]
    return Question(
        keys=_keys(terms),
        stack_set=stack_set,
        call_as=call_as_of(options, stack_set),
        account=None if account is None else values.account_references([account], "account")[0],
        region=None if region is None else values.regions([region], "stack_region")[0],
        role_name=values.role_name(options["outputs_role_name"], "outputs_role_name"),
    )


def _keys(terms: Sequence[object]) -> tuple[str, ...]:
    keys = [key for term in terms for key in (term if isinstance(term, list) else [term])]
    if not keys:
        raise StackSetError("No output is named. Give one key or more ahead of the options.")
    for key in keys:
        if isinstance(key, str) and "=" in key:
            # Some lookups take options within a term, and this one may hold a secret.
            raise StackSetError("An output's key holds '='. Give each option as an argument of its own.")
        if not isinstance(key, str) or not key.strip():
            raise StackSetError(f"An output's key is {quoted(key)}. Give its name in the template, as text.")
    return tuple(map(str, keys))
