"""Runs every targets/<name>/playbook.yml with ansible-playbook, each on a fresh sandbox."""

import os
from pathlib import Path

import pytest
import yaml
from stacksets_sandbox import Sandbox
from support.playbooks import run_playbook
from support.plays import botocore_knows

HERE = Path(__file__).parent
TARGETS = sorted(path.parent.name for path in HERE.glob("targets/*/playbook.yml"))
CANARY = HERE / "targets/canary/playbook.yml"
# Fields of UpdateStackSet that the oldest supported botocore lacks.
NEEDS_FIELD = {"custom_execution_role": "ExecutionRoleTemplateBody"}


@pytest.mark.parametrize("target", TARGETS)
def test_target(target):
    if target in NEEDS_FIELD and not botocore_knows(NEEDS_FIELD[target]):
        pytest.skip(f"this botocore is too old to know {NEEDS_FIELD[target]}")
    folder = HERE / "targets" / target
    organization = folder / "sandbox_organization.yml"
    arguments = ["--diff", *(f"--inventory={path}" for path in folder.glob("stacksets_accounts.yml"))]
    with Sandbox(str(organization) if organization.exists() else None) as sandbox:
        run_playbook(sandbox, folder / "playbook.yml", *arguments)
        assert sandbox.world.calls(), "the target never called AWS"
        left = sandbox.client("cloudformation").list_stack_sets(Status="ACTIVE")["Summaries"]
        assert [summary["StackSetName"] for summary in left] == [], "the target did not clean up"


@pytest.mark.parametrize("target", TARGETS)
def test_a_target_has_what_ansible_test_needs_and_begins_with_the_guard(target):
    folder = HERE / "targets" / target
    assert os.access(folder / "runme.sh", os.X_OK)
    assert "needs/target/common" in (folder / "aliases").read_text().split()
    first_play = yaml.load((folder / "playbook.yml").read_text(), yaml.BaseLoader)[0]
    assert first_play["ansible.builtin.import_playbook"] == "../common/destination.yml"


@pytest.mark.parametrize(("name", "calls"), [("", []), ("o-another001", ["DescribeOrganization"])])
def test_a_target_refuses_an_organization_that_was_not_named(name, calls):
    with Sandbox() as sandbox:
        # Should the guard give way, each service's own endpoint still leads to the sandbox.
        services = ("CLOUDFORMATION", "ORGANIZATIONS", "STS")
        endpoints = {"AWS_ENDPOINT_URL": "", **{f"AWS_ENDPOINT_URL_{service}": sandbox.url for service in services}}
        output = run_playbook(sandbox, CANARY, variables={"real_organization": name}, env=endpoints, succeeds=False)
        assert [call["action"] for call in sandbox.world.calls()] == calls
    assert ("o-sandbox0001" if name else "real_organization") in output


def test_a_target_runs_without_the_sandboxs_controls():
    """As it would in a real organization."""
    with Sandbox() as sandbox:
        run_playbook(sandbox, CANARY, variables={"real_organization": "o-sandbox0001"})
        actions = [call["action"] for call in sandbox.world.writes()]
    assert actions == [
        "CreateStackSet",
        "CreateStackInstances",
        "UpdateStackSet",
        "UpdateStackSet",
        "DeleteStackInstances",
        "DeleteStackSet",
    ]
