"""Turns a call's Accounts, DeploymentTargets and Regions into instances."""

from __future__ import annotations

import re
from dataclasses import dataclass

from ..errors import AwsError, invalid
from ..records import Instance, Key, Kind, Operation, StackSet
from ..regions import is_supported
from .request import Request
from .submission import new_operation

_MAX_UNITS = 50
_MAX_INSTANCES = 100_000
_MAX_LIST_BYTES = 10 * 1024 * 1024
_ONLY_UNITS = "StackSets with SERVICE_MANAGED permission model can only have OrganizationalUnit as target"


@dataclass
class _Selection:
    accounts: dict[str, None]  # an ordered set
    units: list[str]
    filter: str
    regions: list[str]

    def admits(self, account: str) -> bool:
        """Whether the filter lets an account under the OUs through."""
        if self.filter == "INTERSECTION":
            return account in self.accounts
        return self.filter != "DIFFERENCE" or account not in self.accounts


def targeted_operation(request: Request, stack_set: StackSet, kind: Kind) -> Operation:
    selection = _read_selection(request, stack_set, kind)
    if kind == "create":
        targets = _new_instances(request, stack_set, selection)
    else:
        targets = _existing_instances(request, stack_set, selection, kind)
    operation = new_operation(request, kind, targets)
    operation.units = selection.units
    operation.filtered = selection.filter in ("INTERSECTION", "DIFFERENCE")
    return operation


def reported_unit(request: Request, instance: Instance) -> str:
    return instance.target if request.switch("reported_ou") == "target" else instance.parent


def read_list(request: Request, url: str, option: str) -> list[str]:
    content = request.state.moto.read_url(url, option)
    if len(content) > _MAX_LIST_BYTES:
        raise invalid(f"The file at {option} may not exceed 10 MB")
    return re.findall(r"[^,\s]+", content.decode("utf-8-sig", "replace"))


def require_known_units(request: Request, units: list[str]) -> None:
    for unit in units:
        if unit not in request.state.organization.units:
            raise invalid(f"OrganizationalUnit {unit} does not exist in the organization")


def _read_selection(request: Request, stack_set: StackSet, kind: Kind) -> _Selection:
    params = request.params
    deployment_targets = params.get("DeploymentTargets", {})
    if params.get("Accounts") and deployment_targets:
        raise invalid("Exactly one of Accounts or DeploymentTargets must be specified")
    regions = list(dict.fromkeys(params.get("Regions", ())))
    if not regions:
        raise invalid("Regions must be specified with Accounts or DeploymentTargets")
    for region in regions:
        if not is_supported(region, request.region):
            raise invalid(f"Region {region} is not supported")
    accounts = _read_accounts(request)
    units = list(dict.fromkeys(deployment_targets.get("OrganizationalUnitIds", ())))
    if not stack_set.definition.service_managed:
        if units:
            raise invalid("StackSets with SELF_MANAGED permission model can only have accounts as target")
    elif params.get("Accounts") or (kind == "delete" and not units):
        raise invalid(_ONLY_UNITS)
    elif kind == "create" and not units:
        raise invalid("OrganizationalUnitIds are required")
    if not accounts and not units:
        raise invalid("Exactly one of Accounts or DeploymentTargets must be specified")
    if len(units) > _MAX_UNITS:
        raise invalid(f"A maximum of {_MAX_UNITS} OrganizationalUnitIds can be specified in one operation")
    account_filter = _read_filter(request, kind, bool(accounts)) if units else "UNION"
    return _Selection(dict.fromkeys(accounts), units, account_filter, regions)


def _read_accounts(request: Request) -> list[str]:
    deployment_targets = request.params.get("DeploymentTargets", {})
    accounts = list(request.params.get("Accounts") or deployment_targets.get("Accounts", ()))
    cap = request.switch("inline_account_cap")
    if isinstance(cap, int) and len(accounts) > cap:
        raise invalid(f"A maximum of {cap} accounts can be listed in one operation")
    if "AccountsUrl" not in deployment_targets:
        return accounts
    if accounts:
        raise invalid("Only one of Accounts or AccountsUrl can be specified")
    url = deployment_targets["AccountsUrl"]
    if not url.partition("?")[0].endswith((".csv", ".txt")):
        raise invalid("The file at AccountsUrl must be a .csv or .txt file")
    accounts = read_list(request, url, "AccountsUrl")
    for account in accounts:
        if not re.fullmatch(r"[0-9]{12}", account):
            raise invalid(f"The file at AccountsUrl holds an invalid account id: {account[:40]}")
    return accounts


def _read_filter(request: Request, kind: Kind, has_accounts: bool) -> str:
    name = str(request.params["DeploymentTargets"].get("AccountFilterType", "UNION" if has_accounts else "NONE"))
    if name == "UNION" and kind == "create":
        raise invalid("AccountFilterType UNION is not supported for CreateStackInstances operations")
    if name == "UNION" and kind == "delete" and request.switch("union_on_delete") == "refused":
        raise invalid("AccountFilterType UNION is not supported for DeleteStackInstances operations")
    if name in ("INTERSECTION", "DIFFERENCE") and not has_accounts:
        if request.switch("filter_without_accounts") == "refused":
            raise invalid(f"Accounts must be specified when AccountFilterType is {name}")
        return "NONE"
    return name


def _members(request: Request, units: list[str]) -> dict[str, str]:
    """Each account under the OUs, with the first OU that covers it."""
    organization = request.state.organization
    members: dict[str, str] = {}
    for unit in units:
        for account in organization.accounts_under(unit):
            members.setdefault(account, unit)
    members.pop(organization.management, None)
    return members


def _check_intersection(request: Request, selection: _Selection, reachable: set[str]) -> None:
    if selection.filter == "INTERSECTION" and request.switch("intersection_outside_ou") == "refused":
        outside = [account for account in selection.accounts if account not in reachable]
        if outside:
            raise invalid(f"Accounts [{', '.join(outside)}] are not in the specified OrganizationalUnitIds")


def _new_instances(request: Request, stack_set: StackSet, selection: _Selection) -> dict[Key, str]:
    members = dict.fromkeys(selection.accounts, "")
    if selection.units:
        require_known_units(request, selection.units)
        if request.switch("overlapping_targets") == "refused":
            for unit in selection.units:
                if not set(selection.units).isdisjoint(request.state.organization.units[unit].lineage[:-1]):
                    raise invalid(f"OrganizationalUnit {unit} is nested in another of the OrganizationalUnitIds")
        members = _members(request, selection.units)
        _check_intersection(request, selection, set(members))
    chosen = [(account, unit) for account, unit in members.items() if selection.admits(account)]
    targets = {(account, region): unit for region in selection.regions for account, unit in chosen}
    if len(targets.keys() | stack_set.instances.keys()) > _MAX_INSTANCES:
        raise AwsError("LimitExceededException", f"A StackSet can have at most {_MAX_INSTANCES} stack instances")
    return targets


def _existing_instances(request: Request, stack_set: StackSet, selection: _Selection, kind: Kind) -> dict[Key, str]:
    # Under managed execution a call may name what an unfinished create has yet to make.
    creations = [operation for operation in stack_set.unfinished if operation.kind in ("create", "import")]
    known = {key: unit for operation in creations for key, unit in (operation.targets or {}).items()}
    known.update((key, reported_unit(request, instance)) for key, instance in stack_set.instances.items())

    targets: dict[Key, str] = {}
    named = list(selection.accounts) if selection.filter == "UNION" else []
    if selection.units:
        addressable = {unit for unit, _ in stack_set.targets}.union(known.values(), *(op.units for op in creations))
        _require_targets(request, selection.units, addressable, kind)
        members = _members(request, selection.units)
        under = _under_units(request, known, set(selection.units), members)
        targets = {key: known[key] for key in under if key[1] in selection.regions and selection.admits(key[0])}
        reachable = {account for account, _ in under}.union(members)
        _check_intersection(request, selection, reachable)
        if selection.filter == "INTERSECTION":
            named = [account for account in selection.accounts if account in reachable]
    pairs = [(account, region) for region in selection.regions for account in named]
    if selection.filter == "UNION":
        targets.update((key, known[key]) for key in pairs if key in known)
    missing = next((key for key in pairs if key not in known), None)
    if missing and not _ignores_missing(request, kind, some_exist=bool(targets)):
        message = (
            f"Stack instance with [account: {missing[0]}, region: {missing[1]}] not found for StackSet {stack_set.id}"
        )
        raise AwsError("StackInstanceNotFoundException", message)
    return targets


def _require_targets(request: Request, units: list[str], addressable: set[str], kind: Kind) -> None:
    if kind == "delete" and request.switch("delete_untargeted_ou") == "accepted":
        require_known_units(request, units)
        return
    for unit in units:
        if unit not in addressable:
            raise invalid(f"Organizational unit {unit} not found in StackSet")


def _under_units(request: Request, known: dict[Key, str], units: set[str], members: dict[str, str]) -> list[Key]:
    organization = request.state.organization
    if request.switch("moved_account_addressed_by") == "current_ou":
        return [key for key in known if key[0] in members]
    covered = {unit.id for unit in organization.units.values() if not units.isdisjoint(unit.lineage)}
    return [
        key
        for key, recorded in known.items()
        if recorded in covered or (key[0] in members and recorded in organization.units_above(key[0]))
    ]


def _ignores_missing(request: Request, kind: Kind, some_exist: bool) -> bool:
    if kind == "delete":
        return request.switch("delete_missing_instances") == "ignored"
    return kind == "update_instances" and some_exist and request.switch("update_missing_instances") == "ignored"
