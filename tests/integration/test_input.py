"""Input that YAML, Jinja and the controller get their hands on before a module does."""

import json
import subprocess
from types import SimpleNamespace

import pytest
from stacksets_sandbox import Sandbox
from support.organization import DEV_APP, PROD_EU_APP, PROD_WEB
from support.playbooks import BIN, environment
from support.plays import run_tasks

WINDOWS_TEMPLATE = (
    "# {{ not_jinja }}\r\nResources:\r\n  Topic:\r\n    Type: AWS::SNS::Topic\r\n"
    "    Properties:\r\n      DisplayName: '{{resolve:ssm:name}}'\r\n\r\n"
)
VAULTED_TEMPLATE = "Resources:\n  Vaulted: {Type: 'AWS::SNS::Topic'}\n"
JSON_TEMPLATE = {"Resources": {"Queue": {"Type": "AWS::SQS::Queue", "Properties": {"FifoQueue": True}}}}
SURVEY = {
    "survey_accounts": f"{PROD_WEB}, {DEV_APP}\r\nprod-eu\n",
    "survey_regions": "us-east-1 eu-west-1",
    "survey_wait": "yes",
    "survey_profile": "",
}
ROLE_TASKS = """
- name: file of a role
  stacksets.aws.cfn_stack_set: {name: windows, template: windows.yml}
"""
TASKS = """
    - ansible.builtin.import_role: {name: owner}
    - name: vaulted file
      stacksets.aws.cfn_stack_set: {name: vaulted, template: vaulted.yml}
    - name: vaulted parameters
      stacksets.aws.cfn_stack_set:
        name: coded
        template_body: {Parameters: {Code: {Type: String}}, Resources: {Topic: {Type: 'AWS::SNS::Topic'}}}
        parameters_file: parameters.yml
    - name: JSON through a lookup
      stacksets.aws.cfn_stack_set: {name: json, template_body: "{{ lookup('file', 'queue.json') }}"}
    - name: the same JSON as a file
      stacksets.aws.cfn_stack_set: {name: json, template: queue.json}
    - name: survey
      stacksets.aws.cfn_stack_set_instance:
        name: json
        accounts: "{{ survey_accounts }}"
        regions: "{{ survey_regions }}"
        wait: "{{ survey_wait }}"
        profile: "{{ survey_profile }}"
        state: Present
    - name: unquoted account id
      stacksets.aws.cfn_stack_set_instance: {name: windows, accounts: [012345670123], regions: [us-east-1]}
      ignore_errors: true
    - name: options of community.aws
      stacksets.aws.cfn_stack_set:
        name: foreign
        template: queue.json
        accounts: ["555555555555"]
        purge_stacks: true
        failure_tolerance: {fail_count: 1}
      ignore_errors: true
    - name: undefined ID
      ansible.builtin.debug: {msg: "{{ never_set | stacksets.aws.parse_id }}"}
      ignore_errors: true
"""


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("input")
    files = {
        "roles/owner/tasks/main.yml": ROLE_TASKS,
        "roles/owner/files/windows.yml": WINDOWS_TEMPLATE,
        "files/windows.yml": "Resources: {NotTheRolesFile: {Type: 'AWS::SNS::Topic'}}",
        "files/vaulted.yml": VAULTED_TEMPLATE,
        "files/parameters.yml": "Code: 007\n",
        "files/queue.json": json.dumps(JSON_TEMPLATE),
        "password": "of-this-test",
    }
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())
    vault = f"--vault-password-file={folder}/password"
    with Sandbox() as sandbox:
        subprocess.run(
            [BIN / "ansible-vault", "encrypt", vault, folder / "files/vaulted.yml", folder / "files/parameters.yml"],
            env=environment(sandbox),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=True,
        )
        printed, _output = run_tasks(sandbox, folder, TASKS, vault, variables=SURVEY)
    return SimpleNamespace(printed=printed, snapshot=sandbox.world.snapshot)


def test_a_roles_own_file_is_sent_byte_for_byte(run):
    assert run.snapshot("windows")["template"] == WINDOWS_TEMPLATE


def test_a_vaulted_template_is_decrypted(run):
    assert run.snapshot("vaulted")["template"] == VAULTED_TEMPLATE


def test_a_vaulted_file_of_parameters_is_decrypted_and_read_as_written(run):
    assert run.snapshot("coded")["parameters"] == {"Code": "007"}


def test_json_through_a_lookup_stays_json(run):
    assert json.loads(run.snapshot("json")["template"]) == JSON_TEMPLATE
    assert run.printed["the same JSON as a file"] == "ok: [localhost]"


def test_survey_text_becomes_lists(run):
    places = {(instance["account"], instance["region"]) for instance in run.snapshot("json")["instances"]}
    accounts = (PROD_WEB, DEV_APP, PROD_EU_APP)
    assert places == {(account, region) for account in accounts for region in ("us-east-1", "eu-west-1")}


def test_an_unquoted_account_id_is_told_to_take_quotes(run):
    assert "put the account id in quotes" in run.printed["unquoted account id"]
    assert run.snapshot("windows")["operations"] == []


@pytest.mark.parametrize(
    "hint",
    [
        "accounts is not an option here: write stack_instances",
        "purge_stacks is not an option here: write purge_instances",
        "failure_tolerance is not an option here: write operation_preferences",
    ],
)
def test_options_of_community_aws_are_told_what_to_write(run, hint):
    assert hint in run.printed["options of community.aws"]
    assert run.snapshot("foreign") is None


def test_the_filter_names_an_undefined_variable(run):
    assert "'never_set' is undefined" in run.printed["undefined ID"].replace("''", "'")
