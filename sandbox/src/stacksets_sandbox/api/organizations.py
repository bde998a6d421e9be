"""The Organizations reads."""

from __future__ import annotations

from datetime import datetime, timezone
from functools import partial

from ..errors import AwsError
from ..faults import denied
from ..organization import Account, Organization, Unit
from ..records import Json
from .paging import paginate
from .request import Request, handles, present

_FOUNDED = datetime(2020, 1, 1, tzinfo=timezone.utc)
_handles = partial(handles, service="organizations")


def find_account(organization: Organization, account_id: str) -> Account:
    if account_id not in organization.accounts:
        raise AwsError("AccountNotFoundException", "You specified an account that doesn't exist.")
    return organization.accounts[account_id]


def _as_member(request: Request) -> Organization:
    if request.caller.account not in request.state.organization.accounts:
        raise AwsError("AWSOrganizationsNotInUseException", "Your account is not a member of an organization.")
    return request.state.organization


def _as_administrator(request: Request) -> Organization:
    organization, account = _as_member(request), request.caller.account
    if account != organization.management and not any(account in each for each in organization.delegates.values()):
        raise denied("organizations", "", request.caller)
    return organization


def _parent(request: Request) -> Unit:
    unit = _as_administrator(request).units.get(request.params["ParentId"])
    if unit is None:
        raise AwsError("ParentNotFoundException", "We can't find a root or OU with the ParentId that you specified.")
    return unit


def _arn(request: Request, kind: str, *ids: str) -> str:
    organization = request.state.organization
    return f"arn:{request.partition}:organizations::{organization.management}:" + "/".join(
        (kind, organization.id, *ids)
    )


def _path(request: Request, *steps: str) -> str | None:
    return "/".join((request.state.organization.id, *steps, "")) if request.switch("account_paths") else None


def _account_outline(request: Request, account: Account) -> Json:
    return {
        "Id": account.id,
        "Arn": _arn(request, "account", account.id),
        "Email": f"{account.id}@example.com",
        "Name": account.name,
        str(request.switch("account_state_field")): "SUSPENDED" if account.suspended else "ACTIVE",
        "JoinedMethod": "CREATED",
        "JoinedTimestamp": _FOUNDED,
    }


def _account(request: Request, account: Account) -> Json:
    path = _path(request, *request.state.organization.units_above(account.id), account.id)
    return present(**_account_outline(request, account), Paths=path and [path])


def _unit(request: Request, unit_id: str) -> Json:
    unit = request.state.organization.units[unit_id]
    return present(Id=unit.id, Arn=_arn(request, "ou", unit.id), Name=unit.name, Path=_path(request, *unit.lineage))


@_handles("DescribeOrganization")
def describe_organization(request: Request) -> Json:
    organization = _as_member(request)
    described = {
        "Id": organization.id,
        "Arn": _arn(request, "organization"),
        "FeatureSet": "ALL",
        "MasterAccountArn": _arn(request, "account", organization.management),
        "MasterAccountId": organization.management,
        "MasterAccountEmail": f"{organization.management}@example.com",
        "AvailablePolicyTypes": [],
    }
    return {"Organization": described}


@_handles("ListRoots")
def list_roots(request: Request) -> Json:
    root = _as_administrator(request).root_id
    return {"Roots": [{"Id": root, "Arn": _arn(request, "root", root), "Name": "Root", "PolicyTypes": []}]}


@_handles("ListAccounts")
def list_accounts(request: Request) -> Json:
    return paginate(request, "Accounts", list(_as_administrator(request).accounts.values()), partial(_account, request))


@_handles("ListAccountsForParent")
def list_accounts_for_parent(request: Request) -> Json:
    return paginate(request, "Accounts", list(_parent(request).accounts.values()), partial(_account, request))


@_handles("ListOrganizationalUnitsForParent")
def list_units_for_parent(request: Request) -> Json:
    return paginate(request, "OrganizationalUnits", _parent(request).children, partial(_unit, request))


@_handles("ListChildren")
def list_children(request: Request) -> Json:
    parent, kind = _parent(request), request.params["ChildType"]
    children = list(parent.accounts) if kind == "ACCOUNT" else parent.children
    return paginate(request, "Children", children, lambda child: {"Id": child, "Type": kind})


@_handles("ListParents")
def list_parents(request: Request) -> Json:
    organization, child = _as_administrator(request), request.params["ChildId"]
    above = organization.units[child].lineage[:-1] if child in organization.units else organization.units_above(child)
    if not above:
        raise AwsError("ChildNotFoundException", "We can't find an OU or account with the ChildId that you specified.")
    return {"Parents": [{"Id": above[-1], "Type": "ROOT" if len(above) == 1 else "ORGANIZATIONAL_UNIT"}]}


@_handles("DescribeAccount")
def describe_account(request: Request) -> Json:
    return {"Account": _account(request, find_account(_as_administrator(request), request.params["AccountId"]))}


@_handles("DescribeOrganizationalUnit")
def describe_unit(request: Request) -> Json:
    unit_id = request.params["OrganizationalUnitId"]
    if unit_id not in _as_administrator(request).units:
        raise AwsError("OrganizationalUnitNotFoundException", "We can't find an OU with the id that you specified.")
    return {"OrganizationalUnit": _unit(request, unit_id)}


@_handles("ListTagsForResource")
def list_tags_for_resource(request: Request) -> Json:
    organization, resource_id = _as_administrator(request), request.params["ResourceId"]
    resource = organization.accounts.get(resource_id) or organization.units.get(resource_id)
    if resource is None:
        raise AwsError("TargetNotFoundException", "We can't find a root, OU or account with the id that you specified.")
    return paginate(request, "Tags", list(resource.tags.items()), lambda tag: {"Key": tag[0], "Value": tag[1]})


@_handles("ListDelegatedAdministrators")
def list_delegated_administrators(request: Request) -> Json:
    organization, wanted = _as_administrator(request), request.params.get("ServicePrincipal")
    ids = {
        account for name, accounts in organization.delegates.items() if wanted in (None, name) for account in accounts
    }
    rows = [_account_outline(request, organization.accounts[account]) for account in sorted(ids)]
    return paginate(request, "DelegatedAdministrators", rows, lambda row: {**row, "DelegationEnabledDate": _FOUNDED})


@_handles("ListDelegatedServicesForAccount")
def list_delegated_services(request: Request) -> Json:
    organization = _as_administrator(request)
    account = find_account(organization, request.params["AccountId"]).id
    names = [name for name, accounts in organization.delegates.items() if account in accounts]
    if not names:
        raise AwsError("AccountNotRegisteredException", "The provided account is not a delegated administrator.")
    rows = [{"ServicePrincipal": name, "DelegationEnabledDate": _FOUNDED} for name in names]
    return paginate(request, "DelegatedServices", rows, dict)


@_handles("ListAWSServiceAccessForOrganization")
def list_service_access(request: Request) -> Json:
    names = sorted(_as_administrator(request).enabled_services)
    rows = [{"ServicePrincipal": name, "DateEnabled": _FOUNDED} for name in names]
    return paginate(request, "EnabledServicePrincipals", rows, dict)
