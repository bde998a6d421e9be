"""What a first run lacks (boto3, a region or credentials), and the list of calls that helps to find out more."""

import pytest
from stacksets_sandbox import Sandbox
from support.plays import run_tasks

LACKS = {
    "boto3": ('PYTHONPATH: "{{ playbook_dir }}/without_boto3"', "pip install 'boto3>="),
    "region": ('AWS_REGION: "", AWS_DEFAULT_REGION: ""', "Give the region option, set AWS_REGION"),
    "credentials": (
        'AWS_ACCESS_KEY_ID: "", AWS_SECRET_ACCESS_KEY: "", BOTO_CONFIG: /dev/null',
        "Give access_key and secret_key or a profile",
    ),
}
TASK = """
- stacksets.aws.cfn_stack_set: {name: first, state: absent}
  environment: {%s}
  register: lacking
  ignore_errors: true
- name: %s
  ansible.builtin.debug: {msg: "lines={{ lacking.msg.splitlines() | length }} {{ lacking.msg }}"}
"""


@pytest.fixture(scope="module")
def printed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("setup")
    (folder / "without_boto3").mkdir()
    for library in ("boto3", "botocore"):
        (folder / f"without_boto3/{library}.py").write_text("raise ModuleNotFoundError")
    with Sandbox() as sandbox:
        tasks = "".join(TASK % (variables, name) for name, (variables, _cure) in LACKS.items())
        by_task, _output = run_tasks(sandbox, folder, tasks)
        assert sandbox.world.calls() == []
    return by_task


@pytest.mark.parametrize("name", LACKS)
def test_the_cure_is_one_line(printed, name):
    assert "lines=1 " in printed[name]
    assert LACKS[name][1] in printed[name].replace("''", "'")


def test_the_calls_of_a_task_are_listed_on_request(tmp_path):
    tasks = """
    - stacksets.aws.cfn_stack_set_info: {name: first, debug_botocore_endpoint_logs: true}
      register: by_option
    - stacksets.aws.cfn_stack_set_info: {name: first}
      environment: {ANSIBLE_DEBUG_BOTOCORE_LOGS: "true"}
      register: by_variable
    - name: listed
      ansible.builtin.debug: {msg: "{{ (by_option.resource_actions + by_variable.resource_actions) | join('+') }}"}
    """
    with Sandbox() as sandbox:
        by_task, _output = run_tasks(sandbox, tmp_path, tasks)
    assert "cloudformation:DescribeStackSet+cloudformation:DescribeStackSet" in by_task["listed"]
