"""The lookup `stack_output` and its keys and options: it finds one instance, and reads outputs of its stack."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from ..._aws.organizations import OrganizationReader
from ..._aws.outputs import read_outputs
from ..._aws.stack_sets import SET_NOT_FOUND
from ..._engine.context import Context
from ..._model.errors import StackSetError, counted, listing, near_matches
from ..._model.ids import ACCOUNT_ID, ParsedId
from ..._model.live import Instance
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
    "member_role_name": {"type": "str"},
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


def look_up_outputs(context: Context, question: Question) -> list[str]:
    instance = _the_instance(context, question)
    subject = f"{question.stack_set.name} in account {instance.place}"
    outputs = read_outputs(context.aws, [instance], question.role_name or context.member_role_name)[instance.place]
    if outputs.error:
        raise StackSetError(f"The outputs of {subject} cannot be read. {outputs.error}")
    if instance.status != "CURRENT":
        context.warn(
            f"The instance of {subject} is {instance.status} ({instance.detailed_status}), "
            "so its outputs may be those of an earlier template or earlier parameters."
        )
    for key in question.keys:
        if key not in outputs.values:
            raise StackSetError(f"The stack of {subject} has no output {key!r}. {near_matches(key, outputs.values)}")
    return [outputs.values[key] for key in question.keys]


def _the_instance(context: Context, question: Question) -> Instance:
    name, api = question.stack_set.name, context.api(question.stack_set, question.call_as)
    account = question.account and _account_id(context, question.account)
    filters = {"StackInstanceAccount": account, "StackInstanceRegion": question.region}
    try:
        found = api.instances({field: value for field, value in filters.items() if value})
    except StackSetError as error:
        if error.code != SET_NOT_FOUND:
            raise
        raise error.reworded(
            f"stack_set: there is no set {name!r} in {context.aws.region} with call_as {question.call_as}. "
            "Correct the name, or give in region the region where the set lives."
        ) from None
    if not found:
        where = "".join(f" in {part}" for part in (account and f"account {account}", question.region) if part)
        raise StackSetError(f"{name} has no instance{where}. Correct account and stack_region, or deploy it first.")
    if len(found) > 1:
        raise StackSetError(
            f"{counted(len(found), 'instance')} of {name} fit. "
            f"Give account and stack_region of exactly one: {listing(sorted(found), 5)}."
        )
    return next(iter(found.values()))


def _account_id(context: Context, reference: str) -> str:
    if ACCOUNT_ID.fullmatch(reference):
        return reference
    try:
        organization = OrganizationReader(context.aws).accounts_alone()
    except StackSetError as error:
        message = f"account is the name {reference!r}, and the organization could not be read. Give the account's id."
        raise error.reworded(f"{message} {error.message}") from None
    return organization.account_id(reference, "account")
