"""What a survey can send to the roles and playbooks: blanks, and an answer in the wrong field."""

import pytest
import yaml
from stacksets_sandbox import Sandbox
from support.playbooks import ROOT, run_playbook
from support.plays import run_tasks
from support.scenes import SECRET

GRANTS = {
    "bootstrap_permission_model": "SELF_MANAGED",
    "bootstrap_execution_actions": "logs:*",
    "bootstrap_execution_statements": [{"Action": "sns:*", "Resource": "*"}],
    "bootstrap_execution_policy_arns": ["arn:aws:iam::aws:policy/AmazonSQSFullAccess"],
    "bootstrap_tags": {"Team": "platform"},
}
MISPLACED = {"parameter_overrides": {"Token": SECRET}}


def variables_of(role):
    specs = yaml.safe_load((ROOT / "roles" / role / "meta" / "argument_specs.yml").read_text())
    return specs["argument_specs"]["main"]["options"]


@pytest.fixture(scope="module")
def sandbox():
    with Sandbox() as sandbox:
        run_playbook(sandbox, "stacksets.aws.bootstrap", variables=GRANTS)
        yield sandbox


@pytest.mark.parametrize("blank", [" \t\n", [""]], ids=["text", "list"])
def test_blanks_leave_the_bootstrapped_roles_as_they_are(sandbox, blank):
    options = variables_of("bootstrap")
    single = [name for name in options if name.endswith(("_name", "_foreign_roles"))]
    blanks = {**dict.fromkeys(options, blank), **dict.fromkeys(single, " ")}
    shared = {"stacksets_default_tags": blank, "stacksets_operation_preferences": blank}
    sandbox.world.clear_calls()
    variables = {**blanks, **shared, "bootstrap_permission_model": "SELF_MANAGED"}
    assert "changed=0" in run_playbook(sandbox, "stacksets.aws.bootstrap", variables=variables)
    assert sandbox.world.writes() == []


def test_a_report_with_blanks_takes_the_plans_of_the_workflow(sandbox, tmp_path):
    variables = {
        **dict.fromkeys(variables_of("report"), " "),
        "report_path": str(tmp_path / "report.md"),
        "stacksets_plans": {"planned-set": {"stack_set": "create"}},
    }
    run_playbook(sandbox, "stacksets.aws.report", variables=variables)
    assert "planned" in (tmp_path / "report.md").read_text()


def test_a_role_shows_no_value_of_a_misplaced_mapping(sandbox, tmp_path):
    places = [
        ("bootstrap", "bootstrap_permission_model"),
        ("bootstrap", "bootstrap_regions"),
        ("bootstrap", "bootstrap_execution_actions"),
        ("bootstrap", "bootstrap_execution_role_name"),
        ("deploy", "deploy_files_dir"),
        ("deploy", "deploy_require_approval"),
        ("rollout", "rollout_check_tasks"),
        ("report", "report_path"),
    ]
    required = {"bootstrap_permission_model": "SELF_MANAGED", "deploy_stack_sets": "name: a", "rollout_stack_set": "{}"}
    tasks = [
        {
            "block": [{"import_role": {"name": f"stacksets.aws.{role}"}, "vars": {**required, name: "{{ answer }}"}}],
            "rescue": [{"name": name, "debug": {"msg": "refused"}}],
        }
        for role, name in places
    ]
    (tmp_path / "answer.yml").write_text(yaml.safe_dump({"answer": MISPLACED}))
    arguments = ("-vvv", "-e", f"@{tmp_path}/answer.yml")
    printed, output = run_tasks(
        sandbox, tmp_path, yaml.safe_dump(tasks), *arguments, env={"ANSIBLE_INJECT_INVOCATION": "1"}
    )
    assert all("refused" in printed[name] for _role, name in places)
    assert SECRET not in output


@pytest.mark.parametrize("name", ["drift_stack_sets", "stacksets_vars_file"])
def test_a_playbook_shows_no_value_of_a_misplaced_mapping(sandbox, name):
    output = run_playbook(sandbox, "stacksets.aws.drift", variables={name: ["baseline", MISPLACED]}, succeeds=False)
    assert f"{name} holds a mapping" in output
    assert SECRET not in output
