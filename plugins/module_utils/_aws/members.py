"""Calls in member accounts, which alone can see and mend an instance's stack."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from .._model.errors import Failure, StackSetError
from .._model.live import Instance, MemberStack, Place
from . import replies
from .gateway import Gateway, Outcome, Reply, pages
from .organizations import SharedReads


class Members:
    """The role is assumed once in each account. The caller's own account needs none."""

    def __init__(self, aws: Gateway, role_name: str | None, option: str = "member_role_name") -> None:
        self.role_name = role_name
        self._option = option
        self._aws = aws
        self._known = SharedReads()
        self._refusals: dict[str, StackSetError] = {}

    def gateway(self, account: str) -> Gateway:
        aws, role_name = self._aws, self.role_name
        if account == self._known.once("caller", aws.caller_account):
            return aws
        if role_name is None:
            raise StackSetError(f"Account {account} is not the caller's. Name a role there in {self._option}.")
        return self._known.once(account, lambda: aws.in_account(account, role_name))

    def call(self, place: Place, action: str, request: Mapping[str, Any]) -> Reply:
        if refusal := self._refusals.get(place.account):
            # Asking again would only fill the account's audit trail with refusals.
            raise refusal.reworded(refusal.message)
        try:
            return self.gateway(place.account).call("cloudformation", action, request, region=place.region)
        except StackSetError as error:
            if error.kind is Failure.ROLE_NOT_ASSUMED:
                self._refusals[place.account] = error
            raise

    def each(self, read: Callable[[Instance], Outcome], instances: Iterable[Instance]) -> dict[Instance, Outcome]:
        """Read a few accounts at a time, and the stacks of one account in turn, so that it refuses only once."""
        accounts: dict[str, list[Instance]] = {}
        for instance in sorted(instances, key=lambda instance: instance.place):
            accounts.setdefault(instance.place.account, []).append(instance)
        # Each account has a rate of its own.
        found = self._aws.each(lambda account: {item: read(item) for item in accounts[account]}, accounts, times=2)
        return {instance: outcome for outcomes in found.values() for instance, outcome in outcomes.items()}

    def paged(self, place: Place, action: str, request: Mapping[str, Any], key: str) -> Iterator[Reply]:
        for reply in pages(lambda asked: self.call(place, action, asked), request):
            yield from reply.get(key) or ()

    def stack(self, place: Place, stack_id: str) -> MemberStack:
        """AWS forgets a deleted stack after 90 days, and that one counts as deleted too."""
        try:
            (found,) = self.call(place, "DescribeStacks", {"StackName": stack_id})["Stacks"]
        except StackSetError as error:
            if error.kind is not Failure.MISSING_STACK:
                raise
            return MemberStack(stack_id, "DELETE_COMPLETE")
        return replies.member_stack(found)

    def template(self, place: Place, stack_id: str) -> str:
        request = {"StackName": stack_id, "TemplateStage": "Original"}
        text: str = self.call(place, "GetTemplate", request)["TemplateBody"]
        return text
