"""Ready-made organizations, as mappings in the format of the organization file."""

from __future__ import annotations

from typing import Any

from . import checks


def _account(digit: int, name: str, **tags: str) -> dict[str, Any]:
    return {"id": str(digit) * 12, "name": name, "tags": tags}


def _unit(digit: int, name: str, *accounts: dict[str, Any], children: list[Any] | None = None) -> dict[str, Any]:
    unit_id = "ou-ab12-" + str(digit) * 8
    return {"id": unit_id, "name": name, "accounts": list(accounts), "organizational_units": children or []}


def default_organization() -> dict[str, Any]:
    """The built-in organization; a fresh copy, free to be changed."""
    workloads = [
        _unit(3, "Prod", _account(5, "prod-web", env="prod"), _account(6, "prod-data", env="prod")),
        _unit(4, "Prod EU", _account(7, "prod-eu", env="prod")),
        _unit(5, "Dev", _account(8, "dev", env="dev")),
    ]
    return {
        "version": 1,
        "delegated_administrators": ["222222222222"],
        "accounts": [_account(1, "management"), _account(9, "playground")],
        "organizational_units": [
            _unit(1, "Security", _account(2, "audit"), _account(3, "log-archive")),
            _unit(2, "Workloads", _account(4, "shared-services"), children=workloads),
            _unit(6, "Empty"),
        ],
    }


def generate_organization(accounts: int, ous: int = 1) -> dict[str, Any]:
    """Member accounts from 100000000001 on, dealt in turn into OUs from ou-ab12-00000001 on, or into the root."""
    accounts, ous = checks.count("accounts", accounts), checks.count("ous", ous)
    members = [{"id": str(100_000_000_000 + n), "name": f"account-{n}"} for n in range(1, accounts + 1)]
    units = [{"id": f"ou-ab12-{n + 1:08d}", "name": f"unit-{n + 1}", "accounts": members[n::ous]} for n in range(ous)]
    return {"version": 1, "accounts": [] if units else members, "organizational_units": units}
