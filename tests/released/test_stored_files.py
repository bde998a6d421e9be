"""Release 1.1.0 writes its marks and files, and this checkout carries on from them."""

import json
import os
import subprocess
import sys

import pytest
import yaml
from stacksets_sandbox import Sandbox
from support.organization import DEV_APP, PROD_DATA, PROD_WEB
from support.playbooks import ROOT, run_playbook
from support.plays import write_play
from support.scenes import SECRET, WITH_SECRET

TEMPLATE = (ROOT / "examples/files/baseline.yml").read_text()
# Prints all that an organization file says, as the service shows it.
DESCRIBE = """
import json, sys
from stacksets_sandbox import ManualClock, World
world = World(sys.argv[1], ManualClock())
def rows(action, key, **request):
    page = world.call("organizations", action, request)
    return page[key] + (rows(action, key, **{**request, "NextToken": page["NextToken"]}) if "NextToken" in page else [])
def below(parent):
    units = rows("ListOrganizationalUnitsForParent", "OrganizationalUnits", ParentId=parent)
    accounts = rows("ListAccountsForParent", "Accounts", ParentId=parent)
    return {
        **{unit["Id"]: [unit["Name"], below(unit["Id"])] for unit in units},
        **{a["Id"]: [a["Name"], a["State"], rows("ListTagsForResource", "Tags", ResourceId=a["Id"])] for a in accounts},
    }
delegates = [account["Id"] for account in rows("ListDelegatedAdministrators", "DelegatedAdministrators")]
access = world.call("cloudformation", "DescribeOrganizationsAccess", {})["Status"]
print(json.dumps([below(rows("ListRoots", "Roots")[0]["Id"]), delegates, access]))
"""


@pytest.fixture
def sandbox(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with Sandbox() as sandbox:
        sandbox.world.configure(operation_seconds=0.05)
        yield sandbox


@pytest.fixture
def then(released):
    return {"ANSIBLE_COLLECTIONS_PATH": str(released.parents[2])}


def entry(name, days, *accounts):
    groups = [{"accounts": list(accounts), "regions": ["us-east-1"], "parameter_overrides": {"RetentionDays": days}}]
    return {"name": name, "template_body": TEMPLATE, "tags": {"days": str(days)}, "stack_instances": groups}


def play(folder, *tasks):
    return write_play(folder, yaml.safe_dump([{f"stacksets.aws.{module}": given} for module, given in tasks]))


def overrides_in(sandbox, name):
    return {item["account"]: item["overrides"] for item in sandbox.world.snapshot(name)["instances"]}


def test_a_plan_applies_and_is_reported(sandbox, then, tmp_path):
    sets = [{**entry("logs", 365, PROD_WEB, PROD_DATA), "purge_instances": True, "max_deletions": 1}]
    change = {"deploy_stack_sets": sets, "apply_plan_file": "stacksets-plan/plan.json"}
    run_playbook(sandbox, play(tmp_path, ("cfn_stack_set", entry("logs", 30, DEV_APP, PROD_WEB))), env=then)
    run_playbook(sandbox, "stacksets.aws.plan", variables=change, env=then)
    plan = json.loads((tmp_path / "stacksets-plan/plan.json").read_text())
    assert (plan["version"], plan["plans"]["logs"]["counts"]["to_delete"]) == (1, 1)
    assert "and loses data" in run_playbook(sandbox, "stacksets.aws.report", variables={"report_plans": plan})
    assert "The plan is applied." in run_playbook(sandbox, "stacksets.aws.apply", variables=change)
    assert overrides_in(sandbox, "logs") == {account: {"RetentionDays": "365"} for account in (PROD_WEB, PROD_DATA)}


def test_marks_still_vouch_for_overrides_and_a_secret(sandbox, then, tmp_path):
    secret = {"name": "secret", "template_body": WITH_SECRET, "no_echo_fingerprint_key": "a key for tests"}
    # A task reads a few instances one by one, whatever their marks say.
    many = entry("logs", 30, DEV_APP, PROD_WEB, PROD_DATA)
    many["stack_instances"][0]["regions"] = ["us-east-1", "us-east-2", "us-west-1", "us-west-2", "eu-west-1"]
    tasks = [("cfn_stack_set", many)]
    tasks += [("cfn_stack_set", {**secret, "parameters": {"Token": SECRET}})]
    run_playbook(sandbox, play(tmp_path, *tasks), env=then)
    assert all(row["operation_id"].startswith("ansible-v2-") for row in sandbox.world.snapshot("logs")["operations"])
    sandbox.world.clear_calls()
    assert " changed=0 " in run_playbook(sandbox, play(tmp_path, *tasks))
    assert sandbox.world.writes() == sandbox.world.calls(action="DescribeStackInstance") == []


def test_a_backup_leads_back(sandbox, then, tmp_path):
    client = sandbox.client("cloudformation")
    client.create_stack_set(StackSetName="logs", TemplateBody=TEMPLATE, Tags=[{"Key": "team", "Value": "core"}])
    client.create_stack_instances(StackSetName="logs", Accounts=[DEV_APP, PROD_WEB], Regions=["us-east-1"])
    sandbox.world.settle()

    def deployed():
        state = sandbox.world.snapshot("logs")
        return state["tags"], [(item["template"], item["parameters"], item["status"]) for item in state["instances"]]

    before = deployed()
    variables = {
        "rollout_stack_set": {"name": "logs", "parameters": {"RetentionDays": 365}, "tags": {"team": "other"}},
        "rollout_waves": [{"accounts": [DEV_APP]}],
        "rollout_rollback": "previous",
        "rollout_backup": str(tmp_path / "backups"),
    }
    run_playbook(sandbox, "stacksets.aws.rollout", variables=variables, env=then)
    assert [json.loads(path.read_text())["version"] for path in (tmp_path / "backups").iterdir()] == [1]
    assert deployed() != before
    run_playbook(sandbox, "stacksets.aws.rollout", variables={**variables, "rollout_rollback_when": "now"})
    assert deployed() == before


def test_a_journal_finishes_its_move(sandbox, then, tmp_path):
    journal = tmp_path / "journal.json"
    move = ("cfn_stack_set_import", {"name": "new", "from_stack_set": "old", "journal_path": str(journal)})
    sets = [entry("old", 365, DEV_APP, PROD_WEB), {"name": "new", "template_body": TEMPLATE, "tags": {"days": "365"}}]
    sandbox.world.inject("denied", "ImportStacksToStackSet", times=None)
    tasks = [*(("cfn_stack_set", one) for one in sets), move]
    output = run_playbook(sandbox, play(tmp_path, *tasks), env=then, succeeds=False)
    assert journal.exists(), output
    homeless = {stack["stack_id"] for stack in json.loads(journal.read_text())["stacks"]}
    assert (len(homeless), overrides_in(sandbox, "old"), overrides_in(sandbox, "new")) == (2, {}, {})
    sandbox.world.clear_faults()
    run_playbook(sandbox, play(tmp_path, move))
    assert {item["stack_id"] for item in sandbox.world.snapshot("new")["instances"]} == homeless
    assert overrides_in(sandbox, "new") == {account: {"RetentionDays": "365"} for account in (DEV_APP, PROD_WEB)}


def test_an_export_is_idle(sandbox, then, tmp_path):
    groups = [{"deployment_targets": {"organizational_unit_ids": ["/Workloads"]}, "regions": ["eu-west-1"]}]
    managed = {**entry("managed", 30), "permission_model": "SERVICE_MANAGED", "stack_instances": groups}
    sets = [("cfn_stack_set", managed), ("cfn_stack_set", entry("logs", 365, DEV_APP))]
    run_playbook(sandbox, play(tmp_path, *sets, ("cfn_stack_set_export", {"dest": str(tmp_path / "out")})), env=then)
    run_playbook(sandbox, "stacksets.aws.plan", variables={"stacksets_vars_file": "out/stacksets.yml"})
    plan = json.loads((tmp_path / "stacksets-plan/plan.json").read_text())
    assert (sorted(plan["plans"]), plan["changed"]) == (["logs", "managed"], False)


@pytest.mark.parametrize("release", ["released_1_0", "released"])
def test_organization_files_open_whole(request, release, tmp_path):
    released = request.getfixturevalue(release)
    manual = (released / "docs/sandbox.md").read_text()
    (tmp_path / "manual.yml").write_text(manual.partition("```yaml\n")[2].partition("```")[0])
    for file in (tmp_path / "manual.yml", *released.glob("tests/integration/targets/*/sandbox_organization.yml")):
        then, now = (described(file, root) for root in (released, ROOT))
        assert then[0]
        assert now == then, file


def described(file, root):
    env = {**os.environ, "PYTHONPATH": str(root / "sandbox/src")}
    return json.loads(subprocess.check_output([sys.executable, "-c", DESCRIBE, file], env=env))
