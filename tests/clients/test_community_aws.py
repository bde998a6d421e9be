"""community.aws on the sandbox, and the move from it that docs/migrating.md describes."""

import json
import re

import pytest
import yaml
from support.organization import AUDIT, DEV_APP, MANAGEMENT, PROD_WEB
from support.playbooks import ROOT, run_playbook

BASELINE = ROOT / "examples" / "files" / "baseline.yml"
THEIRS = "community.aws.cloudformation_stack_set"
WHERE = {"accounts": [PROD_WEB, DEV_APP], "regions": ["us-east-1", "eu-west-1"]}
DEFINITION = {
    "name": "web",
    "description": "Audit logs",
    "template": str(BASELINE),
    "parameters": {"RetentionDays": 90, "Encrypt": {"value": "true"}},
    "capabilities": ["CAPABILITY_NAMED_IAM"],
    "tags": {"Team": "platform"},
    "administration_role_arn": f"arn:aws:iam::{MANAGEMENT}:role/Admin",
    "execution_role_name": "Execution",
}


@pytest.fixture
def write_playbook(tmp_path):
    def write(*tasks, **keywords):
        path = tmp_path / "play.json"
        path.write_text(json.dumps([{"hosts": "localhost", "gather_facts": False, **keywords, "tasks": tasks}]))
        return path

    return write


@pytest.fixture
def with_both_collections(sandbox, run_tool):
    """That environment's ansible-playbook finds community.aws beside itself."""
    return lambda *arguments, **how: run_tool(sandbox, "clients/bin/ansible-playbook", *arguments, **how).stdout


def test_its_set_is_adopted_with_no_write(sandbox, write_playbook, with_both_collections, exported_and_idle):
    # It sleeps for 15 s unless the operation has ended by its first look.
    sandbox.world.configure(operation_seconds=0)
    tolerance = {"fail_count": 1, "parallel_count": 2}
    with_both_collections(write_playbook({THEIRS: {**DEFINITION, **WHERE, "failure_tolerance": tolerance}}))
    before = sandbox.world.snapshot("web")
    assert [instance["status"] for instance in before["instances"]] == ["CURRENT"] * 4
    assert before["parameters"] == {"RetentionDays": "90", "Encrypt": "true"}
    sandbox.world.clear_calls()

    preferences = {"failure_tolerance_count": 1, "max_concurrent_count": 2, "region_order": WHERE["regions"]}
    task = {**DEFINITION, "stack_instances": [WHERE], "operation_preferences": preferences}
    output = run_playbook(sandbox, write_playbook({"stacksets.aws.cfn_stack_set": task}))

    assert re.search(r"ok=1 +changed=0", output), output
    assert sandbox.world.writes() == []
    assert sandbox.world.snapshot("web") == before
    assert exported_and_idle(sandbox)["web"] == {
        **DEFINITION,
        "template": "web.yml",
        "parameters": {"Encrypt": "true", "RetentionDays": "90"},
        "stack_instances": [{"accounts": ["dev", "prod-web"], "regions": ["eu-west-1", "us-east-1"]}],
        "purge_instances": True,
        "max_deletions": 0,
    }


def test_it_updates_and_removes_a_set_of_ours(sandbox, ours, write_playbook, with_both_collections):
    sandbox.world.configure(operation_seconds=0)
    ours.converges(ours.stack_set, name="web", template_body=BASELINE.read_text(), stack_instances=[WHERE])
    update = {THEIRS: {"name": "web", "parameters": {"RetentionDays": 7}, **WHERE}}
    removal = {THEIRS: {"name": "web", "state": "absent", "purge_stacks": False, **WHERE}}

    with_both_collections(write_playbook(update, removal))

    assert sandbox.world.snapshot("web") is None
    assert [stack["parameters"]["RetentionDays"] for stack in sandbox.world.retained_stacks()] == ["7"] * 4
    assert sandbox.world.deleted_stacks() == []


def test_group_aws_alone_stops_our_modules_and_the_documented_anchor_feeds_both(
    sandbox, write_playbook, with_both_collections
):
    examples = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs" / "migrating.md").read_text(), re.DOTALL)
    (documented,) = yaml.safe_load(next(example for example in examples if "group/aws" in example))
    keys = {"deploy_access_key": sandbox.world.access_key(AUDIT), "deploy_secret_key": "dummy"}
    tasks = [
        {THEIRS: {"name": "missing", "state": "absent", "template": str(BASELINE), **WHERE}},
        {"stacksets.aws.cfn_stack_set": {"name": "missing", "state": "absent"}},
    ]

    def callers(module_defaults, **how):
        sandbox.world.clear_calls()
        with_both_collections(write_playbook(*tasks, module_defaults=module_defaults), "-e", json.dumps(keys), **how)
        return {call["account"] for call in sandbox.world.calls("cloudformation")}

    assert callers({"group/aws": documented["module_defaults"]["group/aws"]}, status=2) == {AUDIT}
    assert callers(documented["module_defaults"]) == {AUDIT}
