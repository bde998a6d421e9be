"""The test accounts, and the stack sets that the experiments make and remove there."""

from __future__ import annotations

import itertools
import json
import re
import threading
import uuid
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from botocore import xform_name
from botocore.exceptions import ClientError

from ..clock import Clock
from ..errors import SandboxError

Json = dict[str, Any]
PREFIX = "stacksets-probe-"
UNFINISHED = ("QUEUED", "RUNNING", "STOPPING")
_OWN_NAME = re.compile(PREFIX + r"[0-9a-f]{8}-[0-9]+")
_LONGEST_OPERATION = 1200
_LAG_SECONDS = 3
_CLEANING_ROUNDS = 3


class Unsettled(Exception):
    """The experiment has no answer. The message says why."""


def template(parameters: Json | None = None, **sections: Any) -> str:
    """A wait condition's handle is free, and stands for no resource outside its stack."""
    declared = {"Size": {"Type": "String", "Default": "small"}, **(parameters or {})}
    resources = {"Handle": {"Type": "AWS::CloudFormation::WaitConditionHandle"}}
    return json.dumps({"Parameters": declared, "Resources": resources, **sections}, ensure_ascii=False)


def values(**given: str) -> list[Json]:
    return [{"ParameterKey": key, "ParameterValue": value} for key, value in given.items()]


def code_of(error: ClientError) -> str:
    return error.response.get("Error", {}).get("Code", "")


@dataclass
class Lab:
    cloudformation: Any
    organizations: Any
    clock: Clock
    call_as: str
    accounts: tuple[str, ...] = ()
    ou: str = ""
    # An OU below the test OU that holds the second account and not the first, if there is one.
    inner_ou: str | None = None
    stopping: threading.Event = field(default_factory=threading.Event)
    _run: str = field(default_factory=lambda: uuid.uuid4().hex[:8])
    _numbers: Iterator[int] = field(default_factory=itertools.count)

    @property
    def regions(self) -> tuple[str, str]:
        home: str = self.cloudformation.meta.region_name
        others = {"aws-us-gov": ("us-gov-west-1", "us-gov-east-1"), "aws-cn": ("cn-north-1", "cn-northwest-1")}
        candidates = others.get(self.cloudformation.meta.partition, ("us-east-1", "us-west-2"))
        return home, next(region for region in candidates if region != home)

    def call(self, action: str, **request: Any) -> Json:
        reply: Json = getattr(self.cloudformation, xform_name(action))(CallAs=self.call_as, **request)
        return reply

    def listed(self, action: str, **request: Any) -> list[Json]:
        reply = self.call(action, **request)
        rows = list(reply.get("Summaries", ()))
        while reply.get("NextToken"):
            reply = self.call(action, **request, NextToken=reply["NextToken"])
            rows += reply.get("Summaries", ())
        return rows

    def of_organization(self, action: str, key: str, **request: Any) -> list[Json]:
        return list(self.organizations.get_paginator(xform_name(action)).paginate(**request).search(key))

    def choose(self, accounts: list[str], ou: str) -> None:
        """Some experiments deploy to the whole OU, so it may hold nothing else."""
        parents = dict(self._accounts_under(ou))
        if parents.keys() != set(accounts) or len(parents) != 2:
            held = ", ".join(sorted(parents)[:10]) or "no account"
            raise SandboxError(f"--ou {ou} holds {held}: give an OU that holds the two --accounts and no other")
        first, second = sorted(accounts, key=lambda account: parents[account] != ou)
        self.accounts, self.ou = (first, second), ou
        self.inner_ou = parents[second] if parents[first] == ou != parents[second] else None

    def _accounts_under(self, ou: str) -> Iterator[tuple[str, str]]:
        yield from ((row["Id"], ou) for row in self.of_organization("ListAccountsForParent", "Accounts", ParentId=ou))
        for child in self.of_organization("ListOrganizationalUnitsForParent", "OrganizationalUnits", ParentId=ou):
            yield from self._accounts_under(child["Id"])

    def new_set(self, **request: Any) -> Trial:
        """It is service-managed, and so needs no role of the user's."""
        if self.stopping.is_set():
            raise Unsettled("The probe was stopped.")
        name = f"{PREFIX}{self._run}-{next(self._numbers)}"
        usual = {"TemplateBody": template(), "PermissionModel": "SERVICE_MANAGED", "AutoDeployment": {"Enabled": False}}
        given = {key: value for key, value in {**usual, **request}.items() if value is not None}
        self.call("CreateStackSet", StackSetName=name, **given)
        return Trial(self, name)

    def own_sets(self, of_any_run: bool) -> list[Trial]:
        names = (row["StackSetName"] for row in self.listed("ListStackSets", Status="ACTIVE"))
        own = (name for name in names if _OWN_NAME.fullmatch(name) and (of_any_run or self._run in name))
        return [Trial(self, name) for name in own]

    def polling(self, what: str) -> Iterator[None]:
        began, pause = self.clock.now(), 0.05
        while self.clock.now() - began < _LONGEST_OPERATION:
            yield
            self.clock.sleep(pause)
            pause = min(10.0, pause * 1.5)
        raise Unsettled(f"AWS has not finished {what} within {_LONGEST_OPERATION} s.")


@dataclass
class Trial:
    """One of the probe's stack sets."""

    lab: Lab
    name: str

    def call(self, action: str, **request: Any) -> Json:
        return self.lab.call(action, **{"StackSetName": self.name, **request})

    def listed(self, action: str, **request: Any) -> list[Json]:
        return self.lab.listed(action, StackSetName=self.name, **request)

    def describe(self) -> Json:
        described: Json = self.call("DescribeStackSet")["StackSet"]
        return described

    def where(self, *accounts: str, only: str | None = "INTERSECTION", region: str | None = None) -> Json:
        """Without accounts, that is the whole test OU."""
        narrowed = {"Accounts": list(accounts), **({"AccountFilterType": only} if only else {})} if accounts else {}
        targets = {"OrganizationalUnitIds": [self.lab.ou], **narrowed}
        return {"DeploymentTargets": targets, "Regions": [region or self.lab.regions[0]]}

    def start(self, action: str, **request: Any) -> str:
        operation_id: str = self.call(action, **request)["OperationId"]
        return operation_id

    def status(self, operation_id: str) -> str:
        status: str = self.call("DescribeStackSetOperation", OperationId=operation_id)["StackSetOperation"]["Status"]
        return status

    def wait(self, operation_id: str) -> str:
        statuses = (self.status(operation_id) for _look in self.lab.polling("an operation"))
        return next(status for status in statuses if status not in UNFINISHED)

    def run(self, action: str, **request: Any) -> str:
        """Return the id of an operation that has succeeded."""
        operation_id = self.start(action, **request)
        if (status := self.wait(operation_id)) != "SUCCEEDED":
            reasons = [row.get("StatusReason") for row in self.results(operation_id) if row["Status"] == "FAILED"]
            raise Unsettled(f"{action} has ended {status}: {reasons[0] if reasons else 'AWS gave no reason.'}")
        return operation_id

    def deploy(self, *accounts: str, **request: Any) -> Trial:
        self.run("CreateStackInstances", **{**self.where(*accounts), **request})
        return self

    def update(self, **request: Any) -> Json:
        self.run("UpdateStackSet", **({} if "TemplateBody" in request else {"UsePreviousTemplate": True}), **request)
        return self.describe()

    def results(self, operation_id: str) -> list[Json]:
        return self.listed("ListStackSetOperationResults", OperationId=operation_id)

    def instances(self) -> list[Json]:
        self.lab.clock.sleep(_LAG_SECONDS)
        return self.listed("ListStackInstances")

    def instance(self, account: str) -> Json:
        self.lab.clock.sleep(_LAG_SECONDS)
        where = {"StackInstanceAccount": account, "StackInstanceRegion": self.lab.regions[0]}
        described: Json = self.call("DescribeStackInstance", **where)["StackInstance"]
        return described

    def remove(self) -> None:
        """No stack is retained, so that nothing stays behind in the accounts."""
        for rounds_left in reversed(range(_CLEANING_ROUNDS)):
            for operation in self.listed("ListStackSetOperations"):
                if operation["Status"] in UNFINISHED:
                    self.wait(operation["OperationId"])
            described = self.describe()
            regions = sorted({*self.lab.regions, *described.get("Regions", ())})
            for ou in described.get("OrganizationalUnitIds", ()):
                # The removal of an OU above it may have taken it along.
                with suppress(ClientError):
                    targets = {"DeploymentTargets": {"OrganizationalUnitIds": [ou]}, "Regions": regions}
                    self.wait(self.start("DeleteStackInstances", **targets, RetainStacks=False))
            try:
                self.call("DeleteStackSet")
                return
            except ClientError:
                if not rounds_left:
                    raise
            self.lab.clock.sleep(_LAG_SECONDS)


def is_refused(attempt: Callable[[], object], *codes: str) -> bool:
    """Any other error, such as a missing permission, settles nothing."""
    try:
        attempt()
    except ClientError as error:
        if code_of(error) not in (codes or ("ValidationError",)):
            raise
        return True
    return False
