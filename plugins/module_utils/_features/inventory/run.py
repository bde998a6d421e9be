"""Reads the organization once and the instances of each set once, and tells which runs may share a cached census."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from ..._aws.connection import Connection
from ..._aws.gateway import Gateway
from ..._aws.organizations import OrganizationReader, SharedReads
from ..._aws.stack_sets import SET_NOT_FOUND, StackSetApi
from ..._engine.context import Context
from ..._engine.search import Found, find_sets
from ..._model.errors import StackSetError
from ..._model.live import Place
from ..._model.organization import Organization
from .census import Census, CensusQuery, Member, Ou

_Statuses = dict[Place, str]

_NO_STATES = (
    "This botocore does not show which accounts are suspended, so they are hosts too. "
    "Upgrade it: pip install --upgrade boto3"
)


def take_census(context: Context, query: CensusQuery) -> Census:
    """A denied read is an error: with a group missing, a pattern such as all:!stack_set_audit would reach too far."""
    # Where accounts have to be listed OU by OU, the names of the OUs come from the same answers.
    aws = context.aws
    reader = OrganizationReader(aws, SharedReads())
    with _if_denied("Only the management account and delegated administrators can read the organization."):
        organization = reader.with_paths(reader.read())
    with _if_denied("To do without, name fewer sets in stack_sets, or give stack_sets: []."):
        found = find_sets(context, query.search)
        statuses = _statuses_by_set(context, found)
    active = sorted(organization.accounts.keys() - organization.inactive)
    tags = {}
    if query.account_tags:
        with _if_denied("To do without, set read_account_tags: false."):
            tags = aws.each(partial(_tags, reader), active)
        active = [account for account in active if tags[account] is not None]
    ous, by_account = _ous(organization), _by_account(statuses)
    accounts = {}
    for key in active:
        account = organization.accounts[key]
        ou = account.ancestors[-1] if account.ancestors[-1] in ous else None
        accounts[key] = Member(account.name, ou, tags.get(key), by_account.get(key, {}))
    return Census(accounts, ous, list(statuses), [*found.notes, *_warnings(organization, query, found, statuses)])


@contextmanager
def _if_denied(cure: str) -> Iterator[None]:
    try:
        yield
    except StackSetError as error:
        if error.denied:
            raise error.reworded(f"{error.message} {cure}") from None
        raise


def _statuses_by_set(context: Context, found: Found) -> dict[str, _Statuses]:
    def read(key: str) -> _Statuses | None:
        stack_set, region, call_as = found.sets[key]
        return _statuses(context.in_region(region).api(stack_set, call_as))

    return {key: statuses for key, statuses in context.aws.each(read, found.sets).items() if statuses is not None}


def _statuses(api: StackSetApi) -> _Statuses | None:
    """Return None for a set that does not exist, or no longer does."""
    try:
        return {place: instance.status for place, instance in sorted(api.instances().items())}
    except StackSetError as error:
        if error.code == SET_NOT_FOUND:
            return None
        raise


def _tags(reader: OrganizationReader, account: str) -> dict[str, str] | None:
    """Return None for an account that has left since it was listed."""
    try:
        return reader.tags_of(account)
    except StackSetError as error:
        if error.code == "TargetNotFoundException":
            return None
        raise


def _ous(organization: Organization) -> dict[str, Ou]:
    ous = {}
    for ou, path in organization.paths.items():
        above = organization.ous[ou]
        if above:
            ous[ou] = Ou(path, above[-1] if len(above) > 1 else None)
    return ous


def _by_account(statuses: dict[str, _Statuses]) -> dict[str, dict[str, dict[str, str]]]:
    found: dict[str, dict[str, dict[str, str]]] = {}
    for name, by_place in statuses.items():
        for place, status in by_place.items():
            found.setdefault(place.account, {}).setdefault(name, {})[place.region] = status
    return found


def _warnings(
    organization: Organization, query: CensusQuery, found: Found, statuses: dict[str, _Statuses]
) -> Iterator[str]:
    if not all(account.state_known for account in organization.accounts.values()):
        yield _NO_STATES
    for name in found.sets if query.search.named else ():
        if name not in statuses:
            yield f"stack_sets: there is no set {name!r}, so it has no group. Check its name, region and call_as."


# Raise this when the census changes its form, so that no release reads another's entry.
_FORMAT = 2


def cache_digest(connection: Connection, aws: Gateway, query: CensusQuery) -> str:
    """Only AWS knows whom a profile or a machine's role stands for today, so this costs a call."""
    facts = [_FORMAT, connection.origin(), aws.caller_principal(), repr(query)]
    return hashlib.sha256(json.dumps(facts).encode()).hexdigest()[:32]
