"""Trusted access between StackSets and Organizations, and delegated administrators."""

from __future__ import annotations

from ..errors import AwsError, invalid
from ..faults import denied
from ..organization import MAX_DELEGATED_ADMINISTRATORS, STACKSETS_PRINCIPAL, Organization
from ..records import Json
from .organizations import find_account
from .request import NOT_AN_ADMINISTRATOR, Request, handles


def _as_management(request: Request) -> Organization:
    organization = request.state.organization
    if request.caller.account == organization.management:
        return organization
    raise (
        denied("organizations", "", request.caller)
        if request.service == "organizations"
        else invalid(NOT_AN_ADMINISTRATOR)
    )


@handles("DescribeOrganizationsAccess")
def describe_organizations_access(request: Request) -> Json:
    if request.delegated:
        request.require_delegate()
    else:
        _as_management(request)
    return {"Status": "ENABLED" if request.state.organization.trusted_access else "DISABLED"}


@handles("ActivateOrganizationsAccess")
def activate_organizations_access(request: Request) -> Json:
    organization = _as_management(request)
    organization.trusted_access = True
    organization.enabled_services.add(STACKSETS_PRINCIPAL)
    return {}


@handles("DeactivateOrganizationsAccess")
def deactivate_organizations_access(request: Request) -> Json:
    organization = _as_management(request)
    if organization.delegates[STACKSETS_PRINCIPAL]:
        raise AwsError("InvalidOperationException", "Deregister all delegated administrators first")
    organization.trusted_access = False
    organization.enabled_services.discard(STACKSETS_PRINCIPAL)
    return {}


@handles("EnableAWSServiceAccess", "organizations")
def enable_service_access(request: Request) -> Json:
    # This alone does not activate trusted access for StackSets.
    _as_management(request).enabled_services.add(request.params["ServicePrincipal"])
    return {}


@handles("DisableAWSServiceAccess", "organizations")
def disable_service_access(request: Request) -> Json:
    organization, principal = _as_management(request), request.params["ServicePrincipal"]
    if organization.delegates.get(principal):
        raise AwsError("ConstraintViolationException", "Deregister the service's delegated administrators first.")
    organization.enabled_services.discard(principal)
    if principal == STACKSETS_PRINCIPAL:
        organization.trusted_access = False
    return {}


@handles("RegisterDelegatedAdministrator", "organizations")
def register_delegated_administrator(request: Request) -> Json:
    organization, principal = _as_management(request), request.params["ServicePrincipal"]
    account = find_account(organization, request.params["AccountId"]).id
    delegates = organization.delegates.setdefault(principal, set())
    if account in delegates:
        raise AwsError(
            "AccountAlreadyRegisteredException", "The provided account is already a delegated administrator."
        )
    if account == organization.management:
        raise AwsError("ConstraintViolationException", "You cannot register the management account as a delegate.")
    if principal not in organization.enabled_services:
        raise AwsError("ConstraintViolationException", "You must enable service access before you delegate.")
    if len(delegates) >= MAX_DELEGATED_ADMINISTRATORS:
        raise AwsError(
            "ConstraintViolationException", "You have exceeded the allowed number of delegated administrators."
        )
    delegates.add(account)
    return {}


@handles("DeregisterDelegatedAdministrator", "organizations")
def deregister_delegated_administrator(request: Request) -> Json:
    organization = _as_management(request)
    account = find_account(organization, request.params["AccountId"]).id
    delegates = organization.delegates.get(request.params["ServicePrincipal"], set())
    if account not in delegates:
        raise AwsError("AccountNotRegisteredException", "The provided account is not a delegated administrator.")
    delegates.remove(account)
    return {}
