"""A sandbox with a generated organization, and stack sets put into it without either contender."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from stacksets_sandbox import Clock, Sandbox, World, generate_organization

from . import ROOT
from .figures import require

NAME = "baseline"
REGIONS = ["us-east-1", "eu-west-1", "ap-southeast-2"]
TEMPLATE = (ROOT / "examples" / "files" / "baseline.yml").read_text(encoding="utf-8")


@dataclass(frozen=True)
class Fleet:
    sandbox: Sandbox
    accounts: list[str]
    units: list[str]

    @property
    def world(self) -> World:
        return self.sandbox.world

    def create_set(self, name: str = NAME, **request: Any) -> None:
        self._call("CreateStackSet", **{"StackSetName": name, "TemplateBody": TEMPLATE, **request})

    def create_service_managed_set(self, name: str = NAME, **request: Any) -> None:
        self.create_set(name, PermissionModel="SERVICE_MANAGED", AutoDeployment={"Enabled": False}, **request)

    def create_instances(self, **request: Any) -> None:
        self._call("CreateStackInstances", **{"StackSetName": NAME, "Regions": REGIONS, **request})
        self.world.settle()

    def deploy_everywhere(self, **request: Any) -> None:
        self.create_set()
        self.create_instances(Accounts=self.accounts, **request)

    def snapshot(self, name: str = NAME) -> Mapping[str, Any]:
        found = self.world.snapshot(name)
        require(found is not None, f"the stack set {name} does not exist")
        return found or {}

    def require_deployed(self, count: int, name: str = NAME, template: str = TEMPLATE) -> None:
        current = [
            instance
            for instance in self.snapshot(name)["instances"]
            if instance["status"] == "CURRENT" and instance["template"] == template
        ]
        require(len(current) == count, f"{name} has {len(current)} instances up to date, where {count} are wanted")

    def _call(self, action: str, **request: Any) -> None:
        self.world.call("cloudformation", action, request, self.world.access_key())


@contextmanager
def organization(accounts: int, units: int = 1, clock: Clock | None = None) -> Iterator[Fleet]:
    generated = generate_organization(accounts, units)
    members = sorted(account["id"] for unit in generated["organizational_units"] for account in unit["accounts"])
    with Sandbox(generated, clock) as sandbox:
        yield Fleet(sandbox, members, [unit["id"] for unit in generated["organizational_units"]])
