"""Trusted access and delegated administrators: what service-managed stack sets need of an organization."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

from ..._aws.gateway import Gateway
from ..._aws.organizations import OrganizationReader
from ..._aws.stack_sets import trusted_access_status
from ..._engine.context import Context
from ..._engine.waiter import poll_interval
from ..._model.errors import StackSetError, listing
from ..._options import values
from ..._options.spec import LIST, Options, Spec
from ..._results.views import View

ACCESS: Spec = {
    "name": {"type": "str", "aliases": ["stack_set_name"]},
    "delegated_administrators": LIST,
    "purge_delegated_administrators": {"type": "bool", "default": False},
    "account_management": {"type": "bool", "default": False},
}

_SERVICE = {"ServicePrincipal": "member.org.stacksets.cloudformation.amazonaws.com"}
_ACCOUNT_MANAGEMENT = "account.amazonaws.com"
_MAX_DELEGATES = 5
_OPTION = "delegated_administrators"


@dataclass(frozen=True)
class _Access:
    trusted: bool
    delegates: frozenset[str]
    # It is None where the task does not ask for it.
    account_management: bool | None = None

    def __str__(self) -> str:
        lines = [f"trusted access: {'ENABLED' if self.trusted else 'DISABLED'}"]
        lines += ["trusted access for Account Management: ENABLED"] * bool(self.account_management)
        lines += [f"delegated administrator: {account}" for account in sorted(self.delegates)]
        return "".join(f"{line}\n" for line in lines)


def ensure_access(options: Options, connect: Callable[[], Context]) -> View:
    references, purge = values.account_references(options[_OPTION], _OPTION), options[f"purge_{_OPTION}"]
    if purge and not references:
        raise StackSetError(
            f"purge_{_OPTION} is true and {_OPTION} is empty, and empty never means all. "
            "List those that stay, or give 'none' to remove every one."
        )
    if [item.lower() for item in references] == ["none"]:
        references = ()
    context = connect()
    aws = context.aws
    management, caller = _management_account(aws), aws.caller_account()
    before = _read(aws, caller, management)
    if options["account_management"]:
        services = aws.paged("organizations", "ListAWSServiceAccessForOrganization", {}, "EnabledServicePrincipals")
        before = replace(
            before, account_management=any(row["ServicePrincipal"] == _ACCOUNT_MANAGEMENT for row in services)
        )
    named = _delegates(aws, references, before, management)
    after = _Access(True, named if purge else named | before.delegates, options["account_management"] or None)
    if len(after.delegates) > max(_MAX_DELEGATES, len(before.delegates)):
        raise StackSetError(
            f"{_OPTION} would make {len(after.delegates)} ({listing(sorted(after.delegates))}), and AWS allows "
            f"{_MAX_DELEGATES}. List fewer, or remove others with purge_{_OPTION}."
        )
    if before != after and caller != management:
        raise _not_management(caller, management)
    plan = {
        "activate": not before.trusted,
        "to_register": sorted(after.delegates - before.delegates),
        "to_deregister": sorted(before.delegates - after.delegates),
    }
    where = {"management_account": management, "region": aws.region, "call_as": _call_as(caller, management)}
    result = {"changed": before != after, "plan": plan, **where}
    if context.diff and before != after:
        header = "StackSets in the organization"
        result["diff"] = {"before_header": header, "after_header": header, "before": str(before), "after": str(after)}
    if before != after and not context.check_mode:
        accepted: list[str] = []
        try:
            _apply(context, before, after, management, accepted.append)
        except StackSetError as error:
            error.result = {**result, "changed": bool(accepted)}
            raise
    return {**result, "trusted_access": True, _OPTION: sorted(after.delegates)}


def _management_account(aws: Gateway) -> str:
    try:
        organization = aws.call("organizations", "DescribeOrganization", {})["Organization"]
    except StackSetError as error:
        if error.code != "AWSOrganizationsNotInUseException":
            raise
        raise StackSetError(
            "This account is in no organization, which service-managed sets need. Create one, or use self-managed sets."
        ) from None
    if organization["FeatureSet"] != "ALL":
        raise StackSetError(
            f"The organization {organization['Id']} has only consolidated billing. Enable all features in it, "
            "or use self-managed sets."
        )
    account: str = organization["MasterAccountId"]
    return account


def _call_as(caller: str, management: str) -> str:
    return "SELF" if caller == management else "DELEGATED_ADMIN"


def _read(aws: Gateway, caller: str, management: str) -> _Access:
    """A delegated administrator may look, so that a playbook which bootstraps also runs there."""
    try:
        status = trusted_access_status(aws, _call_as(caller, management))
    except StackSetError as error:
        if caller != management and error.code == "ValidationError":
            raise _not_management(caller, management) from None
        raise
    if status == "DISABLED_PERMANENTLY":
        raise StackSetError("Trusted access for StackSets is DISABLED_PERMANENTLY here. Ask AWS Support to lift that.")
    listed = aws.paged("organizations", "ListDelegatedAdministrators", _SERVICE, "DelegatedAdministrators")
    return _Access(status == "ENABLED", frozenset(account["Id"] for account in listed))


def _delegates(aws: Gateway, references: tuple[str, ...], live: _Access, management: str) -> frozenset[str]:
    if live.delegates.issuperset(references):
        return frozenset(references)
    organization = OrganizationReader(aws).read()
    accounts = frozenset(organization.account_ids(references, _OPTION))
    for account in sorted(accounts - live.delegates):
        if account == management:
            raise StackSetError(f"{_OPTION}: {account} is the management account, which needs none. Leave it out.")
        if account not in organization.accounts or account in organization.inactive:
            raise StackSetError(f"{_OPTION}: {account} is no active account of the organization. Give one that is.")
    return accounts


def _apply(context: Context, before: _Access, after: _Access, management: str, accepted: Callable[[str], None]) -> None:
    aws = context.aws

    def write(service: str, action: str, request: dict[str, str]) -> None:
        try:
            aws.call(service, action, request)
        except StackSetError as error:
            # Either answers the repetition of a call whose response was lost.
            if error.code not in ("AccountAlreadyRegisteredException", "AccountNotRegisteredException"):
                raise
        accepted(action)

    def wait_until(shows: Callable[[_Access], bool], what: str) -> None:
        began = context.deadline.clock.now()
        while not shows(_read(aws, management, management)):
            context.deadline.pause(poll_interval(context.deadline.clock.now() - began), f"AWS to show {what}")

    if not before.trusted:
        write("cloudformation", "ActivateOrganizationsAccess", {})
        if context.wait or after.delegates - before.delegates:
            wait_until(lambda access: access.trusted, "trusted access")
    if before.account_management is False:
        write("organizations", "EnableAWSServiceAccess", {"ServicePrincipal": _ACCOUNT_MANAGEMENT})
    # Removals come first, since they may free the places that the new ones need.
    removed, added = before.delegates - after.delegates, after.delegates - before.delegates
    for verb, accounts in (("Deregister", removed), ("Register", added)):
        for account in sorted(accounts):
            write("organizations", f"{verb}DelegatedAdministrator", {**_SERVICE, "AccountId": account})
    if context.wait and (added or removed):
        wait_until(
            lambda access: added <= access.delegates and not removed & access.delegates, "the delegated administrators"
        )


def _not_management(caller: str, management: str) -> StackSetError:
    return StackSetError(
        f"These credentials belong to account {caller}, and only the management account, {management}, can activate "
        "trusted access and choose delegated administrators. Use its profile, keys or assume_role."
    )
