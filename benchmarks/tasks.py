"""The same wanted state, as a task for each contender."""

from __future__ import annotations

from typing import Any

from . import peer
from .fleet import NAME, REGIONS, TEMPLATE, Fleet

Task = dict[str, Any]


def stack_set(name: str = NAME, **options: Any) -> Task:
    return {"stacksets.aws.cfn_stack_set": {"name": name, **options}}


def ours(fleet: Fleet, template: str = TEMPLATE, **group: Any) -> Task:
    return stack_set(
        template_body=template, stack_instances=[{"accounts": fleet.accounts, "regions": REGIONS, **group}]
    )


def community_aws(fleet: Fleet, template: str = TEMPLATE) -> Task:
    return {peer.MODULE: {"name": NAME, "template_body": template, "accounts": fleet.accounts, "regions": REGIONS}}
