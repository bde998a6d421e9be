"""NoEcho values under `-vvv --diff`, where Ansible itself echoes and logs a module's arguments."""

from types import SimpleNamespace

import pytest
from stacksets_sandbox import Sandbox
from support.organization import DEV_APP, PROD_WEB
from support.plays import run_tasks

SECRETS = {
    "token": "set-value-4f1c9a",
    "override": "override-value-7be203",
    "rotated": "rotated-value-90d5e1",
    "forgotten": "forgotten-value-c3a8f6",
    "key": "fingerprint-key-52aa17",
}
TEMPLATE = """
Parameters:
  Token: {Type: String, NoEcho: true}
  Webhook: {Type: String}
  Size: {Type: Number, Default: 1}
Resources:
  Topic: {Type: "AWS::SNS::Topic"}
"""
# Every Python of the run imports this, and so hands its syslog lines to a file.
SYSLOG_RECORDER = """
import os, syslog

def record(*arguments):
    with open(os.environ["RECORDED_SYSLOG"], "a") as file:
        print(arguments[-1], file=file)

syslog.syslog = record
"""
TASKS = f"""
    - name: ordinary module
      ansible.builtin.ping: {{data: seen-in-syslog}}
    - name: create
      stacksets.aws.cfn_stack_set:
        name: secretive
        template: template.yml
        parameters: {{Token: "{{{{ token }}}}", Webhook: "{{{{ forgotten }}}}", Size: 1}}
        no_log_parameters: [Webhook]
        no_echo_fingerprint_key: "{{{{ key }}}}"
        return_instances: true
        stack_instances:
          - accounts: ["{DEV_APP}"]
            regions: [us-east-1]
            parameter_overrides: {{Token: "{{{{ override }}}}"}}
    - name: quoted by AWS
      stacksets.aws.cfn_stack_set_instance:
        name: secretive
        accounts: ["{PROD_WEB}"]
        regions: [us-east-1]
        parameter_overrides: {{Token: "{{{{ rotated }}}}"}}
        no_log_parameters: [Webhook]
        return_instances: true
      ignore_errors: true
"""
BAD_ARGUMENTS = {
    "misspelt option": ('parameter: {Token: "{{ token }}"}', "parameter is not an option"),
    "wrong type": ('parameters: {Token: "{{ token }}"}, wait_timeout: soon', "wait_timeout"),
    "parameters as a list": ('parameters: [{ParameterKey: Token, Value: "{{ token }}"}]', "parameters"),
    "misspelt parameter": ('parameters: {Tokn: "{{ token }}"}, no_log_parameters: [Webhook]', "has no parameter"),
    "indented into regions": (
        'stack_instances: [{accounts: [dev], regions: [us-east-1, {parameter_overrides: {Token: "{{ token }}"}}]}]',
        "regions holds a mapping",
    ),
    "indented into a number": ('max_deletions: {parameters: {Token: "{{ token }}"}}', "max_deletions is a mapping"),
    "missing file": ('parameters: {Token: "{{ token }}"}, template: missing.yml', "missing.yml"),
}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("secrets")
    (folder / "template.yml").write_text(TEMPLATE)
    (folder / "secrets.yml").write_text("".join(f"{name}: {value}\n" for name, value in SECRETS.items()))
    (folder / "sitecustomize.py").write_text(SYSLOG_RECORDER)
    tasks = TASKS + "".join(
        f"    - {{name: {name}, stacksets.aws.cfn_stack_set: {{name: secretive, {arguments}}}, ignore_errors: true}}\n"
        for name, (arguments, _said) in BAD_ARGUMENTS.items()
    )
    env = {"PYTHONPATH": str(folder), "RECORDED_SYSLOG": str(folder / "syslog")}
    # From 2.21 on, Ansible echoes the arguments only on request.
    env["ANSIBLE_INJECT_INVOCATION"] = "true"
    with Sandbox() as sandbox:
        sandbox.world.fail_account(PROD_WEB, f"The token {SECRETS['rotated']} was rejected")
        printed, output = run_tasks(sandbox, folder, tasks, "-vvv", "--diff", "-e", f"@{folder}/secrets.yml", env=env)
        state = sandbox.world.snapshot("secretive")
    return SimpleNamespace(printed=printed, output=output, state=state, syslog=(folder / "syslog").read_text())


def shown_in(text):
    return [name for name, value in SECRETS.items() if value in text]


def test_the_values_reach_aws(run):
    deployed = next(instance for instance in run.state["instances"] if instance["account"] == DEV_APP)
    assert run.state["parameters"]["Token"] == SECRETS["token"]
    assert deployed["parameters"] == {"Token": SECRETS["override"], "Webhook": SECRETS["forgotten"], "Size": "1"}


def test_no_value_is_in_the_output(run):
    assert "+ Token: ****" in run.printed["create"]
    assert "module_args" in run.printed["create"]
    assert shown_in(run.output) == []


def test_a_short_value_masks_nothing_else(run):
    assert f"id: secretive,{DEV_APP},us-east-1" in run.printed["create"]


def test_a_failure_that_quotes_a_value_is_masked(run):
    assert "The token **** was rejected" in run.printed["quoted by AWS"]
    assert shown_in(run.printed["quoted by AWS"]) == []


@pytest.mark.parametrize("name", BAD_ARGUMENTS)
def test_an_argument_error_shows_no_value(run, name):
    message = run.printed[name].partition("FAILED!")[2].partition("msg:")[2]
    assert BAD_ARGUMENTS[name][1] in message
    assert shown_in(run.printed[name]) == []


def test_no_value_reaches_syslog(run):
    assert "seen-in-syslog" in run.syslog
    assert shown_in(run.syslog) == []
