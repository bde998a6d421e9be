"""Reads an organization from a YAML file or a mapping."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from . import checks
from .errors import SandboxError
from .organization import (
    ACCOUNT_MANAGEMENT_PRINCIPAL,
    MAX_DELEGATED_ADMINISTRATORS,
    STACKSETS_PRINCIPAL,
    Account,
    Organization,
)
from .organization_samples import default_organization

OrganizationSource = Mapping[str, Any] | str | os.PathLike[str] | None

_TOP_KEYS = (
    *("version", "id", "root_id", "management_account", "trusted_access", "account_management", "require_roles"),
    *("delegated_administrators", "opt_in_regions", "accounts", "organizational_units"),
)
_UNIT_KEYS = ("id", "name", "tags", "accounts", "organizational_units")
_ACCOUNT_KEYS = ("id", "name", "tags", "suspended", "opt_in_regions")
_MAX_OU_DEPTH = 5


def load_organization(source: OrganizationSource) -> Organization:
    if not isinstance(source, (str, os.PathLike)):
        return _build(default_organization() if source is None else source)
    try:
        return _build(yaml.safe_load(Path(source).read_bytes()))
    except OSError as error:
        raise SandboxError(f"cannot read the organization file {source}: {error.strerror}; check the path") from None
    except SandboxError as error:
        raise SandboxError(f"{source}: {error}") from None
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        raise SandboxError(f"{source} is not valid YAML: {' '.join(str(error).split())}") from None


def _build(document: object) -> Organization:
    top = checks.mapping("the organization", document, _TOP_KEYS)
    if checks.count("version", top.get("version", 1)) != 1:
        raise SandboxError(f"version is {top['version']!r}: this sandbox reads version 1 only")
    organization = Organization(
        checks.text("id", top.get("id", "o-sandbox0001"), r"o-[a-z0-9]{10,32}", "an id such as o-sandbox0001"),
        checks.text("root_id", top.get("root_id", "r-ab12"), r"r-[a-z0-9]{4,32}", "an id such as r-ab12"),
        checks.account_id("management_account", top.get("management_account", "111111111111")),
    )
    organization.trusted_access = checks.boolean("trusted_access", top.get("trusted_access", True))
    organization.require_roles = checks.boolean("require_roles", top.get("require_roles", False))
    organization.opt_in_regions = _regions("opt_in_regions", top.get("opt_in_regions"))
    if organization.trusted_access:
        organization.enabled_services.add(STACKSETS_PRINCIPAL)
    if checks.boolean("account_management", top.get("account_management", False)):
        organization.enabled_services.add(ACCOUNT_MANAGEMENT_PRINCIPAL)
    _add_contents(organization, organization.root_id, top, "")
    if organization.management not in organization.accounts:
        organization.add_account(Account(organization.management, "management", organization.root_id))
    _add_delegates(organization, top.get("delegated_administrators"))
    return organization


def _regions(option: str, value: object) -> frozenset[str]:
    return frozenset(checks.region(option, region) for region in checks.sequence(option, value))


def _add_contents(organization: Organization, parent: str, entry: Mapping[str, Any], prefix: str) -> None:
    for index, account in enumerate(checks.sequence(f"{prefix}accounts", entry.get("accounts"))):
        _add_account(organization, parent, account, f"{prefix}accounts[{index}]")
    for index, unit in enumerate(checks.sequence(f"{prefix}organizational_units", entry.get("organizational_units"))):
        _add_unit(organization, parent, unit, f"{prefix}organizational_units[{index}]")


def _add_account(organization: Organization, parent: str, value: object, where: str) -> None:
    entry = checks.mapping(where, {"id": value} if isinstance(value, (str, int)) else value, _ACCOUNT_KEYS)
    account_id = checks.account_id(f"{where}.id", entry.get("id"))
    if account_id in organization.accounts:
        raise SandboxError(f"{where}.id is {account_id!r}, which is listed twice: an account has one parent")
    account = Account(
        account_id,
        checks.text(f"{where}.name", entry.get("name", f"account-{account_id}")),
        parent,
        checks.tags(f"{where}.tags", entry.get("tags")),
        checks.boolean(f"{where}.suspended", entry.get("suspended", False)),
    )
    if "opt_in_regions" in entry:
        account.opt_in_regions = _regions(f"{where}.opt_in_regions", entry["opt_in_regions"])
    organization.add_account(account)


def _add_unit(organization: Organization, parent: str, value: object, where: str) -> None:
    entry = checks.mapping(where, value, _UNIT_KEYS)
    name = checks.text(f"{where}.name", entry.get("name"))
    if len(organization.units[parent].lineage) > _MAX_OU_DEPTH:
        raise SandboxError(f"{where} ({name!r}) is too deep: AWS allows {_MAX_OU_DEPTH} levels of OUs")
    if any(organization.units[sibling].name == name for sibling in organization.units[parent].children):
        raise SandboxError(f"{where}.name is {name!r}, as is a sibling's: rename one of them")
    made_up = f"ou-{organization.root_id[2:]}-{hashlib.sha256(f'{parent}/{name}'.encode()).hexdigest()[:8]}"
    unit_id = checks.text(
        f"{where}.id", entry.get("id", made_up), r"ou-[a-z0-9]{4,32}-[a-z0-9]{8,32}", "an id such as ou-ab12-11111111"
    )
    if unit_id in organization.units:
        raise SandboxError(f"{where}.id is {unit_id!r}, which is listed twice: give each OU its own id")
    organization.add_unit(unit_id, name, parent, checks.tags(f"{where}.tags", entry.get("tags")))
    _add_contents(organization, unit_id, entry, f"{where}.")


def _add_delegates(organization: Organization, value: object) -> None:
    option = "delegated_administrators"
    delegates = [checks.account_id(option, item) for item in checks.sequence(option, value)]
    if len(delegates) > MAX_DELEGATED_ADMINISTRATORS:
        raise SandboxError(f"{option} has {len(delegates)} accounts: AWS allows {MAX_DELEGATED_ADMINISTRATORS}")
    for delegate in delegates:
        if delegate not in organization.accounts or delegate == organization.management:
            raise SandboxError(f"{option} has {delegate!r}: give a listed account other than the management account")
    organization.delegates[STACKSETS_PRINCIPAL].update(delegates)
