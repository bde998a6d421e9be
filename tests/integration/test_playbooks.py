"""Runs every targets/<name>/playbook.yml with ansible-playbook, each on a fresh sandbox."""

from pathlib import Path

import pytest
from stacksets_sandbox import Sandbox
from support.playbooks import run_playbook
from support.plays import botocore_knows

HERE = Path(__file__).parent
TARGETS = sorted(path.parent.name for path in HERE.glob("targets/*/playbook.yml"))
SETTINGS = {"ANSIBLE_LOOKUP_PLUGINS": str(HERE / "lookup_plugins")}
# Fields of UpdateStackSet that the oldest supported botocore lacks.
NEEDS_FIELD = {"custom_execution_role": "ExecutionRoleTemplateBody"}


@pytest.mark.parametrize("target", TARGETS)
def test_target(target):
    if target in NEEDS_FIELD and not botocore_knows(NEEDS_FIELD[target]):
        pytest.skip(f"this botocore is too old to know {NEEDS_FIELD[target]}")
    folder = HERE / "targets" / target
    organization = folder / "sandbox_organization.yml"
    with Sandbox(str(organization) if organization.exists() else None) as sandbox:
        run_playbook(sandbox, folder / "playbook.yml", "--diff", variables={"sandbox_url": sandbox.url}, env=SETTINGS)
        assert sandbox.world.calls(), "the target never called AWS"
        left = sandbox.client("cloudformation").list_stack_sets(Status="ACTIVE")["Summaries"]
        assert [summary["StackSetName"] for summary in left] == [], "the target did not clean up"


def test_a_target_runs_without_the_sandboxs_controls():
    """As it would in a real organization."""
    with Sandbox() as sandbox:
        run_playbook(sandbox, HERE / "targets/canary/playbook.yml", env=SETTINGS)
        actions = [call["action"] for call in sandbox.world.writes()]
    assert actions == [
        "CreateStackSet",
        "CreateStackInstances",
        "UpdateStackSet",
        "UpdateStackSet",
        "DeleteStackInstances",
        "DeleteStackSet",
    ]
