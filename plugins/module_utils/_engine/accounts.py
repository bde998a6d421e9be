"""Asks Organizations about accounts, for a task that can do without the answer."""

from __future__ import annotations

from .._aws.organizations import OrganizationReader
from .._model.errors import StackSetError
from .._model.organization import Organization
from .context import Context


def accounts_if_readable(context: Context, purpose: str) -> Organization | None:
    """`purpose` goes on from "the task cannot", for the warning where the read fails."""
    try:
        return OrganizationReader(context.aws, context.shared).accounts_alone()
    except StackSetError as error:
        if error.ends_task:
            raise
        if error.code != "AWSOrganizationsNotInUseException":
            context.warn(f"organizations:ListAccounts failed ({error.code}), so the task cannot {purpose}.")
        return None
