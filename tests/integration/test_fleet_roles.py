"""The roles deploy and rollout, and the playbooks that run by name, with real ansible-playbook."""

import json
import shutil

import pytest
from stacksets_sandbox import Sandbox
from support.organization import DEV_APP, PROD_DATA, PROD_WEB
from support.playbooks import ROOT, run_playbook

SECRET_TEMPLATE = """
Parameters:
  Version: {Type: String}
  Password: {Type: String, NoEcho: true}
Resources:
  Topic: {Type: AWS::SNS::Topic}
"""
SECRETS = ("hunter2-password", "hunter2-key", "hunter2-print", "hunter2-old")
GROUPS = [{"accounts": [DEV_APP, PROD_WEB], "regions": ["us-east-1"]}]


@pytest.fixture
def sandbox():
    with Sandbox() as running:
        running.world.configure(operation_seconds=0.05)
        yield running


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content))
    return path


def including(role, **variables):
    return {"ansible.builtin.include_role": {"name": role}, "vars": variables}


def play(*tasks):
    return [{"hosts": "localhost", "gather_facts": False, "tasks": list(tasks)}]


def deployed(sandbox, key):
    return [instance["parameters"][key] for instance in sandbox.world.snapshot("app")["instances"]]


def test_a_calling_role_s_files_are_found_and_no_secret_shows(sandbox, tmp_path):
    def app(version, password=SECRETS[0]):
        keys = {"access_key": "own", "secret_key": SECRETS[1], "no_echo_fingerprint_key": SECRETS[2]}
        parameters = {"Version": version, "Password": password}
        return {"name": "app", "template": "app.yml", "parameters": parameters, "stack_instances": GROUPS, **keys}

    role = tmp_path / "roles" / "platform"
    write(role / "files" / "app.yml", SECRET_TEMPLATE)
    write(role / "tasks" / "probe.yml", [{"ansible.builtin.debug": {"msg": "probed {{ rollout_wave.accounts[0] }}"}}])
    write(role / "tasks" / "main.yml", [including("stacksets.aws.deploy"), including("stacksets.aws.rollout")])
    variables = {
        "deploy_stack_sets": json.dumps([app("1", SECRETS[3])]),
        "rollout_stack_set": app("2"),
        "rollout_waves": [{"accounts": [DEV_APP]}],
        "rollout_check_tasks": "probe.yml",
        "rollout_pause": "1",
        "rollout_rollback": {"parameters": app("1", SECRETS[3])["parameters"]},
    }
    sandbox.world.fail_account(PROD_WEB, f"Cannot use {SECRETS[0]}", times=1, actions=["UPDATE"])
    playbook, given = write(tmp_path / "site.yml", play(including("platform"))), write(tmp_path / "v.json", variables)
    output = run_playbook(sandbox, playbook, "-vvv", "--diff", "-e", f"@{given}", succeeds=False)

    assert [secret for secret in SECRETS if secret in output] == []
    steps = ("Pausing for 1 seconds", f"probed {DEV_APP}", "Cannot use ****", "back on rollout_rollback")
    assert sorted(steps, key=output.index) == list(steps)
    assert "halted at the task 'Update wave 2'" in output
    assert (deployed(sandbox, "Version"), deployed(sandbox, "Password")) == (["1", "1"], [SECRETS[3]] * 2)


def test_the_last_wave_s_failed_check_is_not_skipped_by_a_rerun(sandbox, tmp_path):
    client = sandbox.client("cloudformation")
    client.create_stack_set(StackSetName="app", TemplateBody=(ROOT / "examples/files/baseline.yml").read_text())
    client.create_stack_instances(StackSetName="app", Accounts=[DEV_APP, PROD_WEB], Regions=["us-east-1"])
    sandbox.world.settle()
    write(tmp_path / "tasks" / "check.yml", [{"ansible.builtin.assert": {"that": "not rollout_wave.last"}}])
    variables = {
        "stacksets_files_dir": str(tmp_path),
        "stacksets_operation_preferences": "max_concurrent_count: 1",
        "rollout_stack_set": "name: app\nparameters: {RetentionDays: 90}",
        "rollout_waves": "- percent: 50",
        "rollout_check_tasks": "chekc.yml",
    }

    def run(**changes):
        sandbox.world.clear_calls()
        return run_playbook(sandbox, "stacksets.aws.rollout", variables={**variables, **changes}, succeeds=False)

    assert f"{tmp_path}/tasks/chekc.yml" in run()
    assert sandbox.world.calls() == []
    assert "it resumes" in run(rollout_check_tasks="check.yml")
    assert [write["params"]["OperationPreferences"] for write in sandbox.world.writes()] == [
        {"MaxConcurrentCount": 1}
    ] * 2

    again = run(rollout_check_tasks="check.yml", rollout_pause=600, rollout_rollback="parameters: {RetentionDays: 30}")
    assert "not rollout_wave.last" in again
    assert (sandbox.world.writes(), "Pausing" in again, deployed(sandbox, "RetentionDays")) == ([], False, ["90"] * 2)


def test_previous_goes_back_after_a_failure_and_from_the_backup_after_an_edit(sandbox, tmp_path):
    old = "Description: '{{resolve:ssm:/note}}'\nResources:\n  Old: {Type: AWS::SNS::Topic}\n"
    client, file = sandbox.client("cloudformation"), tmp_path / "files" / "app.yml"
    client.create_stack_set(StackSetName="app", TemplateBody=old)
    client.create_stack_instances(StackSetName="app", Accounts=[DEV_APP, PROD_WEB], Regions=["us-east-1"])
    sandbox.world.settle()
    write(file, "Resources:\n  New: {Type: AWS::SNS::Topic}\n")
    editing = {"ansible.builtin.replace": {"path": str(file), "regexp": "New", "replace": "Edited"}}
    write(tmp_path / "tasks" / "edit.yml", [editing])
    write(tmp_path / "tasks" / "fail.yml", [{"ansible.builtin.fail": {}}])
    variables = {
        "stacksets_files_dir": str(tmp_path),
        "rollout_stack_set": {"name": "app", "template": "app.yml"},
        "rollout_waves": [{"accounts": [DEV_APP]}],
        "rollout_rollback": "Previous",
        "rollout_backup": str(tmp_path / "backups"),
    }

    def run(succeeds, **changes):
        output = run_playbook(sandbox, "stacksets.aws.rollout", variables={**variables, **changes}, succeeds=succeeds)
        templates = {item["account"]: item["template"] for item in sandbox.world.snapshot("app")["instances"]}
        return " ".join(output.split()), templates

    output, templates = run(False, rollout_check_tasks="fail.yml")
    assert ("Every instance is back" in output, set(templates.values())) == (True, {old})
    output, templates = run(False, rollout_check_tasks="edit.yml")
    assert ("nothing was taken back" in output, "New" in templates[DEV_APP], templates[PROD_WEB]) == (True, True, old)
    assert set(run(True, rollout_rollback_when="now")[1].values()) == {old}


def test_an_account_that_fails_every_update_is_named_and_the_canary_is_restored(sandbox):
    client, accounts = sandbox.client("cloudformation"), [DEV_APP, PROD_WEB, PROD_DATA]
    values = [{"ParameterKey": key, "ParameterValue": "first"} for key in ("Version", "Password")]
    client.create_stack_set(StackSetName="app", TemplateBody=SECRET_TEMPLATE, Parameters=values)
    client.create_stack_instances(StackSetName="app", Accounts=accounts, Regions=["us-east-1"])
    sandbox.world.settle()
    sandbox.world.fail_account(PROD_WEB)
    variables = {
        "rollout_stack_set": {"name": "app", "parameters": {"Version": "second"}},
        "rollout_waves": [{"accounts": [DEV_APP]}, {"accounts": [PROD_WEB]}],
        "rollout_rollback": "previous",
    }
    output = run_playbook(sandbox, "stacksets.aws.rollout", variables=variables, succeeds=False)
    assert f"The change is still in 1 instance, or may be: {PROD_WEB}" in " ".join(output.split())
    assert deployed(sandbox, "Version") == ["first"] * 3


def test_a_wave_that_ansible_s_timeout_ends_is_not_taken_back(sandbox, tmp_path):
    client = sandbox.client("cloudformation")
    client.create_stack_set(StackSetName="app", TemplateBody=(ROOT / "examples/files/baseline.yml").read_text())
    client.create_stack_instances(StackSetName="app", Accounts=[DEV_APP, PROD_WEB], Regions=["us-east-1"])
    sandbox.world.settle()
    sandbox.world.configure(operation_seconds=600)
    sandbox.world.clear_calls()
    change = {"name": "app", "parameters": {"RetentionDays": 90}}
    variables = {"rollout_stack_set": change, "rollout_waves": [{"percent": 50}], "rollout_rollback": "previous"}
    output = run_playbook(
        sandbox, "stacksets.aws.rollout", variables=variables, env={"ANSIBLE_TASK_TIMEOUT": "12"}, succeeds=False
    )
    assert ("which gave no result" in " ".join(output.split()), len(sandbox.world.writes())) == (
        True,
        1,
    )


def test_the_playbooks_run_by_name_from_the_user_s_folder(sandbox, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples" / "files", tmp_path / "files")
    monkeypatch.chdir(tmp_path)
    blanks = dict.fromkeys(("stacksets_vars_file", "stacksets_call_as", "stacksets_operation_preferences"), "")

    def run(name, **variables):
        return run_playbook(sandbox, f"stacksets.aws.{name}", variables={**blanks, **variables})

    run("bootstrap", bootstrap_permission_model="SERVICE_MANAGED", bootstrap_delegated_administrators="log-archive")
    assert [write["action"] for write in sandbox.world.writes()] == ["RegisterDelegatedAdministrator"]
    sets = [{"name": "app", "template": "baseline.yml", "stack_instances": GROUPS}]
    run("deploy", deploy_stack_sets=json.dumps(sets), deploy_state="", deploy_require_approval="no")
    sandbox.world.drift("app", DEV_APP, "us-east-1", "AuditLog", "/RetentionInDays", "30", "1")
    assert DEV_APP in run("drift", drift_stack_sets="app,\n", drift_fail="no", drift_max_age="")
    run("report", report_path="out/fleet.md", report_stack_sets="", report_plans="")
    assert DEV_APP in (tmp_path / "out" / "fleet.md").read_text()


def test_bootstrap_puts_a_reader_into_every_account_and_a_repairer_only_if_asked(sandbox):
    def parameters(**variables):
        shared = {"bootstrap_permission_model": "service_managed", "bootstrap_reader_role_name": "Reader"}
        output = run_playbook(sandbox, "stacksets.aws.bootstrap", variables={**shared, **variables})
        found = sandbox.world.snapshot("stacksets-member-roles")
        assert (len(found["instances"]), found["auto_deployment"]["enabled"]) == (8, True)
        return found["parameters"], "changed=0" in output

    reader = {"TrustedAccounts": "111111111111,222222222222", "ReaderRoleName": "Reader"}
    assert parameters() == (
        {**reader, "RepairRoleName": "none", "RepairActions": "cloudformation:DescribeStacks"},
        False,
    )
    both = {**reader, "RepairRoleName": "Mender", "RepairActions": "logs:*,sns:*"}
    assert parameters(bootstrap_repair_role_name="Mender", bootstrap_repair_actions="logs:* sns:*") == (both, False)
    assert parameters(bootstrap_repair_role_name="") == (both, True)


def test_drift_the_report_and_the_inventory_cover_a_listed_set_in_its_own_region(sandbox, tmp_path):
    group = '{accounts: ["555555555555"], regions: enabled, exclude_regions: "{{ far }}"}'
    (tmp_path / "sets.yml").write_text(
        "stacksets_region: us-east-1\nireland: eu-west-1\nfar: [sa-east-1]\ndeploy_stack_sets:\n"
        '  - name: base\n    region: "{{ ireland }}"\n    description: "{{ only_deploy_has_this }}"\n'
        f"    template_body: 'Resources: {{Topic: {{Type: AWS::SNS::Topic}}}}'\n    stack_instances: [{group}]\n"
    )
    given = {"stacksets_vars_file": str(tmp_path / "sets.yml")}
    run_playbook(sandbox, "stacksets.aws.deploy", variables={**given, "only_deploy_has_this": "x"})
    sandbox.world.drift("base", "555555555555", "us-west-2", "Topic")
    output = run_playbook(sandbox, "stacksets.aws.drift", variables=given, succeeds=False)
    for words in ("base: DRIFTED, 15 of 16", "Regions read: eu-west-1, us-east-1", "-e stacksets_region=eu-west-1"):
        assert words in output
    output = run_playbook(sandbox, "stacksets.aws.report", variables={**given, "report_path": str(tmp_path / "r.md")})
    assert "1 drifted" in output
    (tmp_path / "stacksets_accounts.yml").write_text("plugin: stacksets.aws.accounts\nvars_file: sets.yml\n")
    (tmp_path / "hosts.yml").write_text("- hosts: stack_set_base\n")
    listed = run_playbook(sandbox, tmp_path / "hosts.yml", f"-i{tmp_path}/stacksets_accounts.yml", "--list-hosts")
    assert ("prod-web" in listed, "prod-data" in listed) == (True, False)
