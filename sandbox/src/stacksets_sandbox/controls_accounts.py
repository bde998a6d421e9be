"""Controls over the organization's accounts."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from . import checks
from .auto_deployment import follow_account
from .controls_calls import control
from .core import Core
from .errors import SandboxError
from .failures import FAILING_ACTIONS, IN_A_STACK
from .organization import REGION_STATUSES, Account
from .regions import is_opt_in
from .state import AccountFailure, State


class AccountControls(Core):
    @control
    def fail_account(
        self,
        account: str,
        reason: str | None = None,
        region: str | None = None,
        times: int | None = None,
        actions: str | Sequence[str] | None = None,
        resource: str | None = None,
        message: str | None = None,
        rollback_fails: bool = False,
    ) -> None:
        """Make the account's instances fail. `reason` is a name in CAUSES or the text itself."""
        if (resource or message or rollback_fails) and (reason or "resource") not in IN_A_STACK:
            raise SandboxError(
                f"reason is {reason!r}: with resource, message or rollback_fails, give one of {', '.join(IN_A_STACK)}"
            )
        names = [
            checks.one_of("actions", str(name).upper(), FAILING_ACTIONS)
            for name in checks.one_or_many("actions", actions)
        ]
        failure = AccountFailure(
            "resource" if reason is None else checks.text("reason", reason),
            region and checks.region("region", region),
            checks.times(times),
            tuple(names) or FAILING_ACTIONS,
            () if resource is None else checks.resource_path("resource", resource),
            message and checks.text("message", message),
            checks.boolean("rollback_fails", rollback_fails),
        )
        with self._present() as state:
            state.failures.setdefault(checks.account_id("account", account), []).append(failure)

    @control
    def heal_account(self, account: str | None = None) -> None:
        """Undo `fail_account`, for one account or for all."""
        with self._present() as state:
            if account is None:
                state.failures.clear()
            else:
                state.failures.pop(checks.account_id("account", account), None)

    @control
    def suspend_account(self, account: str, suspended: bool = True) -> None:
        with self._present() as state:
            _member(state, account).suspended = checks.boolean("suspended", suspended)

    @control
    def set_region(self, account: str, region: str, status: str = "ENABLED") -> None:
        if not is_opt_in(checks.region("region", region)):
            raise SandboxError(
                f"region is {region!r}, which is always enabled: give an opt-in region such as af-south-1"
            )
        with self._present() as state:
            status = checks.one_of("status", str(status).upper(), REGION_STATUSES)
            state.organization.region_statuses[checks.account_id("account", account), region] = status

    @control
    def deny_assume_role(self, account: str, denied: bool = True) -> None:
        """Refuse every AssumeRole into this account."""
        with self._present() as state:
            closed = state.identities.closed_to_assume_role
            (closed.add if checks.boolean("denied", denied) else closed.discard)(checks.account_id("account", account))

    @control
    def add_account(
        self, account: str, parent: str = "/", name: str | None = None, tags: Mapping[str, str] | None = None
    ) -> None:
        """An account joins the organization. `parent` is an OU's id or path."""
        account = checks.account_id("account", account)
        name = f"account-{account}" if name is None else checks.text("name", name)
        with self._present() as state:
            if account in state.organization.accounts:
                raise SandboxError(f"account {account} is in the organization already: use move_account")
            unit = state.organization.find_unit("parent", checks.text("parent", parent))
            state.organization.add_account(Account(account, name, unit, checks.tags("tags", tags)))
            follow_account(state, account, ())

    @control
    def move_account(self, account: str, parent: str) -> None:
        with self._present() as state:
            organization, member = state.organization, _member(state, account)
            before = organization.units_above(member.id)
            organization.move_account(member, organization.find_unit("parent", checks.text("parent", parent)))
            follow_account(state, member.id, before)

    @control
    def remove_account(self, account: str) -> None:
        with self._present() as state:
            organization, member = state.organization, _member(state, account)
            if member.id == organization.management:
                raise SandboxError(f"account {member.id} is the management account, which cannot leave: name a member")
            before = organization.units_above(member.id)
            organization.remove_account(member)
            follow_account(state, member.id, before)


def _member(state: State, account: object) -> Account:
    account_id = checks.account_id("account", account)
    if account_id not in state.organization.accounts:
        raise SandboxError(f"account {account_id} is not in the organization: name a member, or use add_account")
    return state.organization.accounts[account_id]
