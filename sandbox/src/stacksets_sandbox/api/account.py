"""The Account Management API, as far as it tells which regions an account has enabled."""

from __future__ import annotations

from ..errors import AwsError
from ..organization import ACCOUNT_MANAGEMENT_PRINCIPAL
from ..records import Json
from ..regions import is_supported, known_regions
from .paging import paginate
from .request import Request, handles

_PAGE = 20


@handles("ListRegions", "account")
def list_regions(request: Request) -> Json:
    account, organization = _subject(request), request.state.organization
    names = sorted(name for name in known_regions() if is_supported(name, request.region))
    rows = [{"RegionName": name, "RegionOptStatus": organization.region_status(account, name)} for name in names]
    wanted = request.params.get("RegionOptStatusContains")
    request.params = {"MaxResults": _PAGE, **request.params}
    return paginate(request, "Regions", rows, dict, lambda row: not wanted or row["RegionOptStatus"] in wanted)


def _subject(request: Request) -> str:
    organization, caller = request.state.organization, request.caller.account
    account: str | None = request.params.get("AccountId")
    if account is None:
        return caller
    problem = None
    if caller not in (organization.management, *organization.delegates.get(ACCOUNT_MANAGEMENT_PRINCIPAL, ())):
        problem = "You must be the management account or a delegated administrator to name an account."
    elif ACCOUNT_MANAGEMENT_PRINCIPAL not in organization.enabled_services:
        problem = "Your organization must first enable trusted access with AWS Account Management."
    elif account == organization.management:
        problem = "The management account can only be managed using the standalone context from the management account."
    elif account not in organization.accounts or organization.is_suspended(account):
        problem = "The account is not an active member of your organization."
    if problem:
        raise AwsError("AccessDeniedException", problem, 403)
    return account
