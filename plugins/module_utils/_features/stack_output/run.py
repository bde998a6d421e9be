"""Finds one instance of a set, and reads outputs of its stack."""

from __future__ import annotations

from ..._aws.organizations import OrganizationReader
from ..._aws.outputs import read_outputs
from ..._aws.stack_sets import SET_NOT_FOUND
from ..._engine.context import Context
from ..._model.errors import StackSetError, counted, listing, near_matches
from ..._model.ids import ACCOUNT_ID
from ..._model.live import Instance
from .options import Question


def look_up_outputs(context: Context, question: Question) -> list[str]:
    instance = _the_instance(context, question)
    subject = f"{question.stack_set.name} in account {instance.place}"
    outputs = read_outputs(context.aws, [instance], question.role_name)[instance.place]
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
