"""A module runs from the controller's files or packed by Ansible, and must behave the same either way."""

import pytest
from stacksets_sandbox import Sandbox
from support.plays import run_tasks

TASKS = """
- name: deploy
  stacksets.aws.cfn_stack_set:
    name: launched
    description: !unsafe 'Zürich {{ 6 * 7 }}'
    template_body: "{Parameters: {Token: {Type: String, NoEcho: true}}, Resources: {Topic: {Type: 'AWS::SNS::Topic'}}}"
    parameters: {Token: "{{ token }}"}
    stack_instances: [{accounts: ["555555555555"], regions: [us-east-1]}]
  loop: [first, again]
  register: deployed
- name: returned
  ansible.builtin.debug:
    msg: "{{ deployed.results | map(attribute='changed') | join('+') }} {{ deployed.results[1].stack_set.description }}"
"""


@pytest.mark.parametrize(("pipelining", "file"), [("false", "stacksets_launcher.py"), ("true", "cfn_stack_set.py")])
def test_results_warnings_progress_and_secrets(pipelining, file, tmp_path):
    options = {"variables": {"token": "a-secret-token"}, "env": {"ANSIBLE_PIPELINING": pipelining}}
    with Sandbox() as sandbox:
        by_task, output = run_tasks(sandbox, tmp_path, TASKS, "-vvv", **options)
        assert sandbox.world.snapshot("launched")["parameters"] == {"Token": "a-secret-token"}
    used = [line for line in output.splitlines() if line.startswith("Using module file")]
    assert [line.rpartition("/")[2] for line in used] == [file, file]
    assert "True+False Zürich {{ 6 * 7 }}" in by_task["returned"]
    assert "AWS hides NoEcho values" in by_task["deploy"]
    assert "launched: CREATE SUCCEEDED" in by_task["deploy"]
    assert "a-secret-token" not in output
