"""The same wanted state, as a task for each contender."""

from __future__ import annotations

from typing import Any

from . import peer
from .fleet import NAME, REGIONS, TEMPLATE, Fleet

Task = dict[str, Any]
IMPORT_PLAYBOOK = "ansible.builtin.import_playbook"


def stack_set(name: str = NAME, **options: Any) -> Task:
    return {"stacksets.aws.cfn_stack_set": {"name": name, **options}}


def ours(fleet: Fleet, template: str = TEMPLATE, **group: Any) -> Task:
    return stack_set(
        template_body=template, stack_instances=[{"accounts": fleet.accounts, "regions": REGIONS, **group}]
    )


def on_units(name: str, units: list[str], regions: list[str]) -> dict[str, Any]:
    """The options of a service-managed set."""
    group = {"deployment_targets": {"organizational_unit_ids": units}, "regions": regions}
    return {"name": name, "template_body": TEMPLATE, "permission_model": "SERVICE_MANAGED", "stack_instances": [group]}


def role(name: str, **variables: Any) -> Task:
    return {"ansible.builtin.import_role": {"name": f"stacksets.aws.{name}"}, "vars": variables}


def plan(stack_sets: list[dict[str, Any]]) -> Task:
    return {IMPORT_PLAYBOOK: "stacksets.aws.plan", "vars": {"deploy_stack_sets": stack_sets}}


def community_aws(fleet: Fleet, template: str = TEMPLATE) -> Task:
    return {peer.MODULE: {"name": NAME, "template_body": template, "accounts": fleet.accounts, "regions": REGIONS}}
