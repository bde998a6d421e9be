"""The organization: a tree of OUs and accounts."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from .errors import SandboxError
from .regions import is_opt_in

STACKSETS_PRINCIPAL = "member.org.stacksets.cloudformation.amazonaws.com"
ACCOUNT_MANAGEMENT_PRINCIPAL = "account.amazonaws.com"
REGION_STATUSES = ("ENABLED", "ENABLING", "DISABLING", "DISABLED")
MAX_DELEGATED_ADMINISTRATORS = 5


@dataclass
class Account:
    id: str
    name: str
    parent: str
    tags: dict[str, str] = field(default_factory=dict)
    suspended: bool = False
    opt_in_regions: frozenset[str] | None = None  # None follows the organization


@dataclass
class Unit:
    """An OU, or the root."""

    id: str
    name: str
    lineage: tuple[str, ...]  # from the root down to this unit
    tags: dict[str, str] = field(default_factory=dict)
    children: list[str] = field(default_factory=list)
    accounts: dict[str, Account] = field(default_factory=dict)


class Organization:
    def __init__(self, organization_id: str, root_id: str, management: str) -> None:
        self.id = organization_id
        self.root_id = root_id
        self.management = management
        self.units = {root_id: Unit(root_id, "Root", (root_id,))}
        self.accounts: dict[str, Account] = {}
        self.trusted_access = False
        self.require_roles = False
        self.opt_in_regions: frozenset[str] = frozenset()
        self.region_statuses: dict[tuple[str, str], str] = {}  # what a control has changed, by account and region
        self.enabled_services: set[str] = set()
        self.delegates: dict[str, set[str]] = {STACKSETS_PRINCIPAL: set()}

    def add_unit(self, unit_id: str, name: str, parent: str, tags: dict[str, str]) -> None:
        self.units[unit_id] = Unit(unit_id, name, (*self.units[parent].lineage, unit_id), tags)
        self.units[parent].children.append(unit_id)

    def add_account(self, account: Account) -> None:
        self.accounts[account.id] = self.units[account.parent].accounts[account.id] = account

    def move_account(self, account: Account, parent: str) -> None:
        del self.units[account.parent].accounts[account.id]
        account.parent = parent
        self.units[parent].accounts[account.id] = account

    def remove_account(self, account: Account) -> None:
        del self.units[account.parent].accounts[account.id], self.accounts[account.id]
        for delegates in self.delegates.values():
            delegates.discard(account.id)

    def accounts_under(self, unit_id: str) -> Iterator[str]:
        unit = self.units[unit_id]
        yield from unit.accounts
        for child in unit.children:
            yield from self.accounts_under(child)

    def units_above(self, account_id: str) -> tuple[str, ...]:
        """From the root down to the account's parent; nothing for an outsider."""
        account = self.accounts.get(account_id)
        return self.units[account.parent].lineage if account else ()

    def is_suspended(self, account_id: str) -> bool:
        return account_id in self.accounts and self.accounts[account_id].suspended

    def has_opted_in(self, account_id: str, region: str) -> bool:
        return self.region_status(account_id, region) == "ENABLED"

    def region_status(self, account_id: str, region: str) -> str:
        if not is_opt_in(region):
            return "ENABLED_BY_DEFAULT"
        own = self.accounts[account_id].opt_in_regions if account_id in self.accounts else None
        at_first = "ENABLED" if region in (self.opt_in_regions if own is None else own) else "DISABLED"
        return self.region_statuses.get((account_id, region), at_first)

    def find_unit(self, option: str, id_or_path: str) -> str:
        paths = {
            "/" + "/".join(self.units[step].name for step in unit.lineage[1:]): unit.id for unit in self.units.values()
        }
        if id_or_path in self.units or id_or_path in paths:
            return paths.get(id_or_path, id_or_path)
        raise SandboxError(f"{option} is {id_or_path!r}: give an OU's id or path, such as {', '.join(list(paths)[:5])}")
