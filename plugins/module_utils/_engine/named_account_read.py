"""Reads only a few named accounts, which is enough to find that a task on them has nothing to do."""

from __future__ import annotations

from .._aws.organizations import OrganizationReader
from .._model.errors import StackSetError
from .._model.live import Live
from .._model.wanted import Wanted
from .._planner.scopes import needs_names
from .context import Context

# Each account costs two calls, which are wasted where there is something to do.
_MAX_ACCOUNTS = 10


def few_named_accounts(wanted: Wanted) -> list[str]:
    """Return the task's accounts, or none where it is about more than a few accounts that it names by id."""
    if wanted.definition or wanted.set_absent or wanted.force_update or wanted.expected_plan or len(wanted.groups) != 1:
        return []
    if any(rule.targets.ous or needs_names(rule.targets) for rule in wanted.rules or ()):
        return []
    targets = wanted.groups[0].targets
    # Whether an OU stays a target depends on the instances of other accounts.
    within_ous = targets.account_filter == "INTERSECTION" and not wanted.groups_absent
    if (targets.ous and not within_ous) or targets.all_accounts or targets.all_regions or needs_names(targets):
        return []
    accounts = [] if targets.enabled_regions else sorted(set(targets.accounts))
    return accounts if len(accounts) <= _MAX_ACCOUNTS and not wanted.purge_instances else []


def may_be_idle(wanted: Wanted, live: Live, accounts: list[str]) -> bool:
    """Tell from the instances alone, so that a task with work to do wastes no further call."""
    if live.stack_set is None:
        return False
    regions = wanted.groups[0].targets.regions
    present = [(account, region) in live.instances for account in accounts for region in regions]
    return not any(present) if wanted.groups_absent else all(present)


def with_accounts(context: Context, wanted: Wanted, live: Live, accounts: list[str]) -> Live | None:
    """Add the part of the organization that holds the accounts. Return None where the whole has to be read."""
    if not (wanted.groups[0].targets.ous or (live.stack_set and live.stack_set.service_managed)):
        return live
    try:
        return live.within(OrganizationReader(context.aws).around(accounts))
    except StackSetError as error:
        if error.ends_task:
            raise
        if error.denied:
            context.warn(
                "organizations:DescribeAccount is denied, so the task reads the whole organization and every "
                "instance of the set. Allow that action."
            )
        return None
