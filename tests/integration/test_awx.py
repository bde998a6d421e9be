"""The kit in examples/awx, run by ansible-runner as AWX would run it."""

import json
import os
import shutil
import subprocess
import sys

import ansible_runner
import pytest
import yaml
from ansible_collections.stacksets.aws.plugins.module_utils._model.limits import DEFAULT_REGIONS
from stacksets_sandbox import Sandbox, generate_organization
from support.organization import DEV_APP
from support.playbooks import ROOT, environment

KIT = ROOT / "examples" / "awx"
(SETUP_PLAY,) = yaml.safe_load((KIT / "setup.yml").read_text())
SETUP = SETUP_PLAY["vars"]
SCHEDULES = {item["name"]: item for task in SETUP_PLAY["tasks"] if (item := task.get("awx.awx.schedule"))}
TEMPLATES = {template["name"]: template for template in SETUP["job_templates"]}
WORKFLOWS = {workflow["name"]: workflow for workflow in SETUP["workflows"]}
SURVEYED = [owner for owner in (*WORKFLOWS.values(), *TEMPLATES.values()) if "survey" in owner]
EVENT_BYTES = 700_000


def answers(owner, **given):
    """What a survey sends. AWX drops a blank answer, and fills in the default."""
    questions = json.loads((KIT / "surveys" / owner["survey"]).read_text())["spec"]
    defaults = {question["variable"]: question["default"] for question in questions}
    assert given.keys() <= defaults.keys()
    return {**defaults, **{variable: answer for variable, answer in given.items() if answer != ""}}


@pytest.mark.parametrize("owner", SURVEYED, ids=lambda owner: owner["name"])
def test_awx_accepts_each_default_of_a_survey_as_an_answer(owner):
    questions = json.loads((KIT / "surveys" / owner["survey"]).read_text())["spec"]
    assert len({question["variable"] for question in questions}) == len(questions)
    for question in questions:
        default = question["default"]
        # Nobody can answer with a blank where there is a default, so no question may offer that.
        assert not default or (question["required"] and "blank" not in question["question_description"]), question
        if question["type"] == "multiplechoice":
            assert default in question["choices"], question
        else:
            size = default if question["type"] == "integer" else len(default)
            assert question["min"] <= size <= question["max"], question


def test_each_schedule_answers_every_required_question_of_its_survey():
    assert SCHEDULES
    for schedule in SCHEDULES.values():
        owner, given = {**TEMPLATES, **WORKFLOWS}[schedule["unified_job_template"]], schedule["extra_data"]
        questions = json.loads((KIT / "surveys" / owner["survey"]).read_text())["spec"]
        assert given.keys() <= {question["variable"] for question in questions}
        for question in questions:
            if question["required"] or question["variable"] in given:
                answer = given[question["variable"]]
                assert isinstance(answer, str)
                assert answer in question.get("choices", [answer])


class Job:
    def __init__(self, status, events):
        self.status, self.events = status, events
        self.output = "\n".join(event.get("stdout", "") for event in events)
        stats = [event for event in events if event["event"] == "playbook_on_stats"]
        assert stats, self.output
        self.artifacts = stats[0]["event_data"]["artifact_data"]


class Awx:
    def __init__(self, sandbox, folder):
        self.world, self.project = sandbox.world, folder / "project"
        self._sandbox, self._folder = sandbox, folder
        shutil.copytree(KIT, self.project)

    def launch(self, name, variables, status="successful", on_event=lambda event: None):
        template, events = TEMPLATES[name], []

        def keep(event):
            events.append(event)
            on_event(event)

        # AWX's credential sets the keys and no region, and its inventories name localhost.
        env = {key: value for key, value in environment(self._sandbox).items() if not key.endswith("_REGION")}
        self.world.clear_calls()
        finished = ansible_runner.run(
            private_data_dir=str(self._folder),
            playbook=template["playbook"],
            inventory="localhost",
            cmdline="--diff --check" if template["job_type"] == "check" else "--diff",
            extravars={**template["extra_vars"], **variables},
            envvars=env,
            event_handler=keep,
            suppress_env_files=True,
            quiet=True,
            timeout=600,
        )
        job = Job(finished.status, events)
        assert job.status == status, job.output
        # ansible-core 2.16 warns of the task that it makes itself to validate a role's arguments.
        assert job.output.count("DEPRECATION WARNING") == job.output.count("Using a mapping for `action`")
        return job


@pytest.fixture
def awx(tmp_path, monkeypatch):
    # ansible-runner lays its variables over this process's own.
    for name in [name for name in os.environ if name.startswith("ANSIBLE_") or name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    with Sandbox() as sandbox:
        yield Awx(sandbox, tmp_path)


def test_the_workflows_apply_exactly_what_was_approved(awx):
    workflow = WORKFLOWS["StackSets deploy"]
    survey = answers(workflow)
    assert "Approval is required" in awx.launch(workflow["apply"], survey, "failed").output

    dry = awx.launch(workflow["dry_run"], survey)
    assert awx.world.writes() == []
    assert dry.artifacts["stacksets_plans"]["alerts"]["counts"]["to_create"] == 10
    assert f"{DEV_APP}  dev" in dry.output

    template = awx.project / "files" / "alerts.yml"
    approved_text = template.read_text()
    template.write_text(approved_text.replace("audit-log", "another-key"))
    refused = awx.launch(workflow["apply"], {**survey, **dry.artifacts}, "failed")
    assert "alerts: expected_plan" in refused.output
    assert (awx.world.writes(), refused.artifacts["stacksets_checksums"]) == ([], {})

    template.write_text(approved_text)
    seen_while_running = []

    def note_progress(event):
        if "audit-log: CREATE RUNNING" in event.get("stdout", ""):
            seen_while_running.append(awx.world.snapshot("alerts") is None)

    awx.world.configure(operation_seconds=4)
    applied = awx.launch(workflow["apply"], {**survey, **dry.artifacts}, on_event=note_progress)
    assert seen_while_running[0]
    assert applied.artifacts["stacksets_plans"] == dry.artifacts["stacksets_plans"]
    assert applied.artifacts["stacksets_results"]["alerts"]["instance_counts"]["succeeded"] == 10

    awx.world.configure(operation_seconds=0.1)
    workflow = WORKFLOWS["StackSets rollout"]
    survey = answers(workflow, rollout_waves='[{"accounts": "audit"}]')
    dry = awx.launch(workflow["dry_run"], survey)
    assert awx.world.writes() == []
    assert "wave 2 (the rest): 1 of 1 instance to update" in dry.output
    assert "The plan changes 1 of 1 stack set" in dry.output.rpartition("TASK [")[2]
    awx.launch(workflow["apply"], {**survey, **dry.artifacts})
    assert [len(operation["results"]) for operation in awx.world.snapshot("audit-log")["operations"][1:]] == [1, 1]
    assert {item["parameters"]["RetentionDays"] for item in awx.world.snapshot("audit-log")["instances"]} == {"400"}

    awx.world.drift("alerts", DEV_APP, "us-east-1", "Alerts", "/DisplayName", "ours", "theirs")
    nightly = awx.launch("StackSets drift", SCHEDULES["Nightly drift"]["extra_data"], "failed")
    found = {name: result["drift_status"] for name, result in nightly.artifacts["stacksets_drift"].items()}
    assert found == {"alerts": "DRIFTED", "audit-log": "IN_SYNC"}
    assert [write["action"] for write in awx.world.writes()] == ["DetectStackSetDrift"] * 2
    assert DEV_APP in nightly.output


def test_events_fit_at_600_accounts_in_17_regions(awx):
    awx.world.reset(generate_organization(600))
    group = {"deployment_targets": {"organizational_unit_ids": "/unit-1"}, "regions": sorted(DEFAULT_REGIONS)[:17]}
    options = {"template": "audit-log.yml", "permission_model": "SERVICE_MANAGED", "stack_instances": [group]}
    # Whole, the plans of five sets would be over the limit.
    sets = yaml.safe_dump([{"name": f"set-{number}", **options} for number in range(5)])
    job = awx.launch("StackSets dry run", {**answers(WORKFLOWS["StackSets deploy"]), "deploy_stack_sets": sets})
    assert max(len(json.dumps(event)) for event in job.events) < EVENT_BYTES
    (result,) = (
        event["event_data"]["res"]
        for event in job.events
        if event["event"] == "runner_on_ok" and event["event_data"]["task"] == "Deploy the stack sets"
    )
    assert result["plans"] == job.artifacts["stacksets_plans"]
    assert [(plan["counts"]["to_create"], plan["truncated"]) for plan in result["plans"].values()] == [
        (10_200, True)
    ] * 5


def test_ansible_builder_accepts_the_execution_environment(tmp_path):
    shutil.copy(KIT / "execution-environment.yml", tmp_path)
    galaxy = yaml.safe_load((ROOT / "galaxy.yml").read_text())
    tarball = "{namespace}-{name}-{version}.tar.gz".format(**galaxy)
    (tmp_path / tarball).touch()
    subprocess.run([sys.executable, "-m", "ansible_builder", "create"], cwd=tmp_path, check=True, capture_output=True)
    build = tmp_path / "context" / "_build"
    (collection,) = yaml.safe_load((build / "requirements.yml").read_text())["collections"]
    assert (build / collection["name"]).is_file()


def test_the_repair_s_survey_mends_a_stuck_stack_and_asks_for_a_lasting_journal(awx):
    def call(action, **request):
        awx.world.call("cloudformation", action, {"StackSetName": "demo", **request})
        awx.world.settle()

    call("CreateStackSet", TemplateBody="Resources: {Topic: {Type: AWS::SNS::Topic}}")
    call("CreateStackInstances", Accounts=[DEV_APP], Regions=["us-east-1"])
    awx.world.fail_account(DEV_APP, rollback_fails=True, times=1)
    call("UpdateStackSet", UsePreviousTemplate=True, Tags=[{"Key": "a", "Value": "b"}])
    given = {**answers(TEMPLATES["StackSets repair"], repair_stack_set="demo"), "awx_job_id": 7}
    for name, word in (("StackSets repair dry run", "planned"), ("StackSets repair", "repaired")):
        assert f"{word}: rollback of {DEV_APP}" in awx.launch(name, given).output
    assert awx.world.snapshot("demo")["instances"][0]["stack_status"] == "UPDATE_ROLLBACK_COMPLETE"
    assert (
        "repair_journal_path" in awx.launch("StackSets repair", {**given, "repair_fix": "inoperable"}, "failed").output
    )
