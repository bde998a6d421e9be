"""The two STS calls that decide who the caller is."""

from __future__ import annotations

import re

from ..clock import timestamp
from ..errors import AwsError
from ..identity import Caller
from ..records import Json
from ..trust import account_principals, trusts
from .request import Request, handles

_ROLE_ARN = re.compile(r"arn:[^:]+:iam::([0-9]{12}):role/(?:.*/)?([^/]+)")
_ORGANIZATION_ROLE = "OrganizationAccountAccessRole"


@handles("GetCallerIdentity", "sts")
def get_caller_identity(request: Request) -> Json:
    caller = request.caller
    return {"UserId": f"SANDBOXUSER{caller.account}", "Account": caller.account, "Arn": caller.arn(request.partition)}


@handles("AssumeRole", "sts")
def assume_role(request: Request) -> Json:
    params, state = request.params, request.state
    role = _ROLE_ARN.fullmatch(params["RoleArn"])
    if role is None or not _may_assume(request, role[1], role[2]):
        who = request.caller.arn(request.partition)
        raise AwsError(
            "AccessDenied", f"User: {who} is not authorized to perform: sts:AssumeRole on resource: {params['RoleArn']}"
        )
    lifetime = state.settings.session_seconds or params.get("DurationSeconds", 3600)
    session = Caller(role[1], f"assumed-role/{role[2]}/{params['RoleSessionName']}", state.now + lifetime)
    return {
        "Credentials": {
            "AccessKeyId": state.identities.open_session(session),
            "SecretAccessKey": "sandbox-session-secret",
            "SessionToken": "sandbox-session-token",
            "Expiration": timestamp(session.expires),
        },
        "AssumedRoleUser": {
            "AssumedRoleId": f"SANDBOXROLE{role[1]}:{params['RoleSessionName']}",
            "Arn": session.arn(request.partition),
        },
    }


def _may_assume(request: Request, account: str, role_name: str) -> bool:
    state, caller = request.state, request.caller
    organization = state.organization
    if account in state.identities.closed_to_assume_role or organization.is_suspended(account):
        return False
    if not organization.require_roles:
        return True
    is_member = account in organization.accounts and account != organization.management
    if role_name == _ORGANIZATION_ROLE and is_member and caller.account == organization.management:
        return True
    principals = [caller.arn(request.partition), *account_principals(request.partition, caller.account)]
    return trusts(state.moto.trust_policy(account, request.region, role_name), principals)
