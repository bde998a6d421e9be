"""Asks Account Management which regions an account has enabled. Its rate is low, so each account is asked once."""

from __future__ import annotations

from collections.abc import Iterable

from .._model.errors import StackSetError
from .._model.regions import AccountRegions
from .gateway import Gateway
from .organizations import SharedReads

_STATUSES = ["ENABLED", "ENABLED_BY_DEFAULT", "ENABLING", "DISABLING"]
_PAGE_SIZE = 50
_FOR_MEMBERS = (
    "Naming a member needs trusted access for Account Management, which bootstrap_account_management turns on, and the "
    "management account or that service's delegated administrator."
)


class RegionReader:
    def __init__(self, aws: Gateway, known: SharedReads) -> None:
        self._aws = aws
        self._known = known

    def own(self) -> AccountRegions:
        return self._known.once("own regions", lambda: self._read({}))

    def of(self, accounts: Iterable[str]) -> dict[str, AccountRegions]:
        listed = sorted(accounts)
        caller = self._known.once("caller", self._aws.caller_arn).split(":")[4] if listed else None
        return self._aws.each(lambda account: self.own() if account == caller else self._of_member(account), listed)

    def _of_member(self, account: str) -> AccountRegions:
        try:
            return self._known.once(("regions", account), lambda: self._read({"AccountId": account}))
        except StackSetError as error:
            raise error.reworded(f"Account {account}: {error.message} {_FOR_MEMBERS * error.denied}".strip()) from None

    def _read(self, subject: dict[str, str]) -> AccountRegions:
        request = {**subject, "RegionOptStatusContains": _STATUSES, "MaxResults": _PAGE_SIZE}
        rows = list(self._aws.paged("account", "ListRegions", request, "Regions"))

        def having(*statuses: str) -> frozenset[str]:
            return frozenset(row["RegionName"] for row in rows if row["RegionOptStatus"] in statuses)

        return AccountRegions(having("ENABLED_BY_DEFAULT"), having("ENABLED"), having("ENABLING", "DISABLING"))
