"""Secrets of every shape go in by every way, and every module and playbook runs at -vvv. No part may come out."""

import base64
import json
import re
import zlib
from contextlib import suppress
from types import SimpleNamespace

import pytest
import yaml
from stacksets_sandbox import Sandbox
from support.organization import DEV_APP, PROD_DATA, PROD_WEB
from support.playbooks import ROOT, run_playbook
from support.plays import botocore_knows, run_tasks

# Every part of every secret has this form, so that one search finds any of them.
PART = re.compile(r"zq7-[a-z0-9-]+")
TEMPLATE = """
Parameters:
  Token: {Type: String, NoEcho: true}
  Items: {Type: CommaDelimitedList, NoEcho: true}
  Config: {Type: String, NoEcho: true}
  Lines: {Type: String, NoEcho: true}
  Filed: {Type: String, NoEcho: true}
  Defaulted: {Type: String, NoEcho: true, Default: zq7-no-echo-default}
  Webhook: {Type: String, Default: zq7-no-log-default}
  Size: {Type: Number, Default: 1}
Resources:
  Job:
    Type: AWS::Lambda::Function
    Properties:
      Environment: {Variables: {A: !Ref Token, B: !Ref Items, C: !Ref Config, D: !Ref Lines, E: !Ref Webhook}}
  Reader:
    Type: AWS::SNS::TopicPolicy
    Properties:
      PolicyDocument: {Statement: [{Effect: Allow, Action: "sns:Publish", Resource: !Sub "${Filed}${Webhook}"}]}
"""
ENTRY = {
    "name": "secretive",
    "template": "template.yml",
    "parameters_file": "values.txt",
    "parameters": {
        "Token": "zq7-text-of-the-set",
        "Items": "zq7-first-item,zq7-second-item",
        "Config": {"value": json.dumps({"user": "zq7-json-user", "more": ["zq7-json-item"]}) + " "},
        "Lines": "zq7-first-line\nzq7-second-line",
        "Webhook": "zq7-no-log-value",
    },
    "no_log_parameters": ["Webhook"],
    "return_instances": True,
    "stack_instances": [
        {"accounts": [DEV_APP], "regions": ["us-east-1"], "parameter_overrides": {"Token": "zq7-text-of-an-override"}},
        {"accounts": [PROD_WEB, PROD_DATA], "regions": ["us-east-1"]},
    ],
    "override_rules": [
        {"accounts": [PROD_WEB], "parameter_overrides": {"Items": ["zq7-first-of-a-rule", "zq7-second-of-a-rule"]}}
    ],
}
QUOTED = "zq7-second-item zq7-json-item zq7-second-line zq7-from-a-file zq7-second-of-a-rule zq7-no-echo-default"
REASON = f"ResourceLogicalId:Job, ResourceType:AWS::Lambda::Function, ResourceStatusReason:Rejected {QUOTED}"
# Every Python of the run imports this, and so hands its syslog lines to a file.
SYSLOG_RECORDER = """
import os, syslog

def record(*arguments):
    with open(os.environ["RECORDED_SYSLOG"], "a") as file:
        print(arguments[-1], file=file)

syslog.syslog = record
"""
READING = {"name": "secretive", "no_log_parameters": ["Webhook"]}
OVERRIDE = {**READING, "regions": ["us-east-1"], "parameter_overrides": "{{ hidden }}"}
EVERYTHING = {**READING, "include": ["stack_instances", "parameter_overrides", "operations", "template"]}
FAILED_OPERATIONS = "{{ failure.operations | map(attribute='operation_id') }}"
BY_PLAYBOOKS = (
    "show",
    "cfn_stack_set_drift",
    "cfn_stack_set_repair",
    "cfn_stack_set_waves",
    "cfn_stack_sets",
    "cfn_stack_sets_apply",
    "cfn_stack_sets_find",
    "cfn_stack_sets_plan",
)
# Each other module has a task that works, and one that fails. AWS imports no stack that has a NoEcho parameter.
MODULE_TASKS = {
    "cfn_stack_set": ("{{ entry }}", "{{ entry | combine({'force_update': true}) }}"),
    "cfn_stack_set_instance": ({**OVERRIDE, "accounts": DEV_APP}, {**OVERRIDE, "accounts": PROD_WEB}),
    "cfn_stack_set_info": (EVERYTHING, {**EVERYTHING, "accounts": "nobody"}),
    "cfn_stack_set_operation": ({**READING, "operation_ids": "all"}, {**READING, "operation_ids": FAILED_OPERATIONS}),
    "cfn_stack_set_import": (None, {**READING, "from_stack_set": "missing"}),
    "cfn_stack_set_export": ({**READING, "dest": "../out/module"}, {"dest": "../out/x", "no_log_parameters": "Webhok"}),
    "cfn_stack_set_report": ({**READING, "path": "../out/report.md"}, {"path": "../out/report.txt"}),
    "cfn_stack_set_access": ({}, {"delegated_administrators": "nobody"}),
    "cfn_stack_set_roles": ({}, {"deployment_targets": {"accounts": "nobody"}}),
}
BAD_ARGUMENTS = {
    "misspelt option": ('parameter: "{{ hidden }}"', "parameter is not an option"),
    "wrong type": ('parameters: "{{ hidden }}", wait_timeout: soon', "wait_timeout"),
    "parameters as a list": ('parameters: [{ParameterKey: Token, Value: "{{ hidden.Token }}"}]', "parameters"),
    "misspelt parameter": (
        'parameters: {Tokn: "{{ hidden.Token }}"}, no_log_parameters: [Webhook]',
        "has no parameter",
    ),
    "misspelt hidden name": ("no_log_parameters: [Webhok]", "Did you mean"),
    "indented into regions": (
        'stack_instances: [{accounts: [dev], regions: [us-east-1, {parameter_overrides: "{{ hidden }}"}]}]',
        "regions holds a mapping",
    ),
    "indented into a number": ('max_deletions: {parameters: "{{ hidden }}"}', "max_deletions is a mapping"),
    "missing file": ('parameters: "{{ hidden }}", template: missing.yml', "missing.yml"),
}


def parts_in(text):
    """A role passes packed data from one task to the next, which is opened too."""
    opened = []
    for packed in re.findall(r"eJ[A-Za-z0-9+/]{20,}=*", text):
        with suppress(ValueError, zlib.error):
            opened.append(zlib.decompress(base64.b64decode(packed)).decode())
    return sorted(set(PART.findall(" ".join([text, *opened]))))


class Stage:
    """All that the user has written is in `given`, and all that a run may write to is in `out`."""

    def __init__(self, sandbox, folder):
        self.sandbox, self.given, self.out = sandbox, folder / "given", folder / "out"
        self.given.mkdir()
        self.out.mkdir()
        self.inputs = {
            "template.yml": TEMPLATE,
            "values.txt": "Filed=zq7-from-a-file\n",
            "sitecustomize.py": SYSLOG_RECORDER,
        }
        for name, text in self.inputs.items():
            (self.given / name).write_text(text)
        self.env = {
            "PYTHONPATH": str(self.given),
            "RECORDED_SYSLOG": str(self.out / "syslog"),
            "ANSIBLE_LOG_PATH": str(self.out / "ansible.log"),
            **dict.fromkeys(("TMPDIR", "ANSIBLE_LOCAL_TEMP", "ANSIBLE_REMOTE_TEMP"), str(self.out)),
            # From 2.21 on, Ansible echoes the arguments only on request.
            "ANSIBLE_INJECT_INVOCATION": "true",
            "ANSIBLE_SHOW_CUSTOM_STATS": "true",
        }
        self.printed = {}

    def tasks(self, tasks):
        """Each task is a name, a module and its arguments. The first one's result is kept as `failure`."""
        variables = {"entry": ENTRY, "hidden": {"Token": "zq7-rotated-override"}, "secret_key": "zq7-secret-key"}
        (self.given / "secrets.yml").write_text(yaml.safe_dump(variables))
        keys = {"access_key": self.sandbox.world.access_key(), "secret_key": "{{ secret_key }}"}
        common = {"ignore_errors": True, "module_defaults": {"group/stacksets.aws.aws": keys}}
        play = [{"name": name, f"stacksets.aws.{module}": arguments, **common} for name, module, arguments in tasks]
        play[0]["register"] = "failure"
        play.append({"name": "ordinary module", "ansible.builtin.ping": {"data": "seen-in-syslog"}})
        extra = ("-vvv", "--diff", "-e", f"@{self.given}/secrets.yml")
        said, output = run_tasks(self.sandbox, self.given, yaml.safe_dump(play), *extra, env=self.env)
        self.printed.update({**said, f"all of {tasks[0][0]}": output})

    def playbook(self, name, succeeds, entry=ENTRY, **variables):
        sets = {"deploy_stack_sets": [entry], "rollout_stack_set": entry, "rollout_waves": [{"accounts": [DEV_APP]}]}
        (self.given / "sets.yml").write_text(yaml.safe_dump(sets))
        variables["stacksets_vars_file"] = str(self.given / "sets.yml")
        key = f"{name} {'works' if succeeds else 'fails'}"
        self.printed[key] = self.printed.get(key, "") + run_playbook(
            self.sandbox,
            f"stacksets.aws.{name}",
            "-vvv",
            "--diff",
            variables=variables,
            env=self.env,
            succeeds=succeeds,
        )


def run_modules(stage):
    world = stage.sandbox.world
    (first, (working, failing)), *others = MODULE_TASKS.items()
    stage.tasks([(f"{first} works", first, working)])
    state = world.snapshot("secretive")
    world.fail_account(PROD_WEB, REASON, actions=["UPDATE"])
    tasks = [(f"{first} fails", first, failing)]
    tasks += [(f"{module} works", module, pair[0]) for module, pair in others if pair[0] is not None]
    tasks += [(f"{module} fails", module, pair[1]) for module, pair in others]
    for name, (given, _said) in BAD_ARGUMENTS.items():
        tasks.append((name, first, yaml.safe_load(f"{{name: secretive, {given}}}")))
    stage.tasks(tasks)
    return state


def run_playbooks(stage):
    world = stage.sandbox.world
    renamed = TEMPLATE.replace("Webhook", "Hook").replace("no-echo-default", "new-default")
    values = {**ENTRY["parameters"], "Token": "zq7-rotated-on-the-set", "Hook": "zq7-new-no-log-value", "Webhook": None}
    change = {**ENTRY, "parameters": {**ENTRY["parameters"], "Size": 2}}
    rename = {**ENTRY, "template": "renamed.yml", "parameters": values, "no_log_parameters": ["Hook"]}
    (stage.given / "renamed.yml").write_text(renamed)
    stage.playbook("deploy", False, change)
    stage.playbook("report", True)
    stage.playbook("report", False, report_stack_sets="missing")
    world.heal_account()
    stage.playbook("deploy", True)
    world.drift(
        "secretive", PROD_DATA, "us-east-1", "Job", "/Environment/Variables/E", "zq7-no-log-value", "zq7-by-hand"
    )
    stage.playbook("drift", False)
    stage.playbook("drift", True, drift_fail=False)
    mending = {"repair_stack_set": "secretive", "stacksets_member_role_name": "Mender"}
    stage.playbook("repair", botocore_knows("DeploymentMode"), **mending, repair_fix="drift")
    world.fail_account(PROD_WEB, resource="Job", message=f"Rejected {QUOTED}", rollback_fails=True)
    stage.playbook("deploy", False, change, stacksets_member_role_name="Mender")
    stage.playbook("repair", False, **mending, repair_fix="rollback")
    world.heal_account()
    stage.playbook("repair", True, **mending, repair_fix="rollback")
    stage.playbook("deploy", True)
    stage.playbook("export", True, export_no_log_parameters="Webhook")
    stage.playbook("export", False, export_stack_sets="missing")
    stage.playbook("bootstrap", True, bootstrap_permission_model="SERVICE_MANAGED")
    stage.playbook("bootstrap", False, bootstrap_permission_model="neither")
    world.fail_account(PROD_WEB, REASON, times=1)
    stage.playbook("rollout", False, change, rollout_rollback="previous", rollout_backup="backups")
    stage.playbook("rollout", True, change)
    in_waves = {**ENTRY, "waves": [{"accounts": [PROD_WEB]}], "rollback": "previous", "rollback_backup": "of-waves"}
    in_waves["override_rules"] = [{"parameter_overrides": {"Webhook": "zq7-in-every-wave", "Size": 3}}]
    stage.playbook("plan", True, in_waves, plan_dir="waves")
    recorded = {"apply_plan_file": "waves", "apply_record": "record"}
    stage.playbook("apply", True, in_waves, **recorded, apply_through_wave=1)
    stage.playbook("apply", True, in_waves, **recorded, apply_rollback=True)
    stage.playbook("plan", False, {**rename, "no_log_parameters": ["Hok"]}, plan_dir="refused")
    stage.playbook("plan", True, rename)
    world.fail_account(PROD_WEB, REASON, times=1)
    stage.playbook("apply", False, rename, apply_plan_file="stacksets-plan/plan.json")
    (stage.out / "stacksets-plan/result.md").rename(stage.out / "failed-result.md")
    (stage.out / "stacksets-plan/result.json").rename(stage.out / "failed-result.json")
    stage.playbook("apply", True, rename, apply_plan_file="stacksets-plan/plan.json")


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    with Sandbox() as sandbox, pytest.MonkeyPatch.context() as patch:
        stage = Stage(sandbox, tmp_path_factory.mktemp("secrets"))
        patch.chdir(stage.out)
        state = run_modules(stage)
        run_playbooks(stage)
        marks = [operation["operation_id"] for operation in sandbox.world.snapshot("secretive")["operations"]]
    files = {str(path.relative_to(stage.out)): path.read_text() for path in stage.out.rglob("*") if path.is_file()}
    return SimpleNamespace(printed=stage.printed, files=files, state=state, marks=marks)


# One test, so that the runs are made once however the tests are shared out.
def test_no_part_of_a_secret_comes_out(run):
    places = {**run.printed, **run.files, "marks": " ".join(run.marks)}
    assert {name: parts for name, text in places.items() if (parts := parts_in(text))} == {}

    # The secrets did go in, and the output would have had a place for them.
    assert len(parts_in(json.dumps(run.state).replace("\\n", " "))) == 14
    assert "seen-in-syslog" in run.files["syslog"]
    assert {
        "stacksets-export/stacksets.yml",
        "stacksets-report.html",
        "refused/plan.md",
        "ansible.log",
    } < run.files.keys()
    assert {"backups", "of-waves", "record"} <= {name.partition("/")[0] for name in run.files}
    for text in ("+ Token: ****", "module_args", f"id: secretive,{DEV_APP},us-east-1"):
        assert text in run.printed["cfn_stack_set works"]
    for text in (
        run.printed["cfn_stack_set fails"],
        run.printed["cfn_stack_set_info works"],
        run.files["failed-result.md"],
    ):
        assert "Rejected **** ****" in text
    for name, (_given, said) in BAD_ARGUMENTS.items():
        assert said in run.printed[name].partition("FAILED!")[2].partition("msg:")[2]

    # Nothing was left out, and each run ended as it was meant to.
    assert {path.stem for path in ROOT.glob("plugins/modules/*.py")} == {*MODULE_TASKS, *BY_PLAYBOOKS}
    assert [path.stem for path in ROOT.glob("playbooks/*.yml") if f"{path.stem} fails" not in run.printed] == []
    for name in (f"{module} {end}" for module in MODULE_TASKS for end in ("works", "fails")):
        assert name not in run.printed or ("FAILED!" in run.printed[name]) == name.endswith("fails"), run.printed[name]
