"""Progress lines, which only the action plugin inside a real ansible-playbook can show."""

import os
import pty
import re
import subprocess
from contextlib import suppress

import pytest
from stacksets_sandbox import ManualClock, Sandbox
from support.organization import DEV_APP, PROD_DATA, PROD_WEB
from support.playbooks import BIN, environment
from support.plays import botocore_knows, run_tasks, write_play

TEMPLATE = "Resources: {Topic: {Type: 'AWS::SNS::Topic'}}"
PROGRESS = re.compile(r"watched: CREATE [A-Z]+, ")


def deploy(name, regions, keywords):
    return f"""
    - name: {name}
      stacksets.aws.cfn_stack_set:
        name: watched
        template: template.yml
        stack_instances: [{{accounts: ["{PROD_WEB}", "{PROD_DATA}", "{DEV_APP}"], regions: [{regions}]}}]
        operation_preferences: {{failure_tolerance_count: 1}}
        wait_timeout: 90
      {keywords}
    """


def lines_on_a_terminal(command, env):
    """As a console and AWX see them. Into a pipe, Ansible holds all its output back."""
    ours, theirs = pty.openpty()
    env = {**env, "PYTHONUNBUFFERED": ""}
    with subprocess.Popen(command, env=env, stdin=subprocess.DEVNULL, stdout=theirs, stderr=theirs):
        os.close(theirs)
        # Linux ends a terminal's output with an error.
        with open(ours, encoding="utf-8") as terminal, suppress(OSError):
            yield from terminal


def test_lines_and_the_first_failure_show_while_the_operation_runs(tmp_path):
    """The sandbox's time moves only when a line has been seen, so lines that came at the end would never come."""
    (tmp_path / "template.yml").write_text(TEMPLATE)
    play = write_play(tmp_path, deploy("live", "us-east-1", "ignore_errors: true"))
    counts = ("0/3 done", "1/3 done", "3/3 done", ", about .* left")
    if not botocore_knows("CompletedStackInstancesCount"):
        counts = ("3 in all", "3 in all", "3 in all", "")
    none, one, every, estimate = counts
    clock, seen = ManualClock(), []
    with Sandbox(clock=clock) as sandbox:
        sandbox.world.configure(instance_seconds=60)
        sandbox.world.fail_account(PROD_WEB, "The disk is full")
        cues = [
            (rf"watched: CREATE RUNNING, {none}, 0 failed, \d+s passed", lambda: clock.advance(61)),
            (f"watched: first failure, {PROD_WEB} in us-east-1: The disk is full", lambda: None),
            (rf"watched: CREATE RUNNING, {one}, 1 failed, \d+s passed{estimate}", sandbox.world.settle),
            (f"watched: CREATE SUCCEEDED, {every}, 1 failed", lambda: None),
        ]
        for line in lines_on_a_terminal([BIN / "ansible-playbook", play], environment(sandbox)):
            seen.append(line)
            if cues and re.search(cues[0][0], line):
                cues.pop(0)[1]()
    assert [pattern for pattern, _step in cues] == [], "".join(seen)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("progress")
    (folder / "template.yml").write_text(TEMPLATE)
    (folder / "inventory").write_text(
        "runner ansible_connection=local ansible_python_interpreter='{{ ansible_playbook_python }}'\n"
    )
    tasks = (
        deploy("hidden", "us-east-1", "no_log: true")
        + deploy("idle", "us-east-1", "")
        + deploy("delegated", "us-east-2", "delegate_to: runner")
        + deploy("background", "us-west-2", "async: 120\n      poll: 1")
    )
    with Sandbox() as sandbox:
        printed, _output = run_tasks(sandbox, folder, tasks, "-i", folder / "inventory")
    instances = sandbox.world.snapshot("watched")["instances"]
    return printed, [instance["region"] for instance in instances if instance["status"] == "CURRENT"]


def test_no_log_is_silent(run):
    printed, deployed = run
    assert printed["hidden"] == "changed: [localhost]"
    assert deployed.count("us-east-1") == 3


def test_an_idle_task_shows_nothing(run):
    printed, _deployed = run
    assert printed["idle"] == "ok: [localhost]"


def test_a_delegated_task_shows_progress(run):
    printed, deployed = run
    assert PROGRESS.search(printed["delegated"])
    assert "changed: [localhost -> runner]" in printed["delegated"]
    assert deployed.count("us-east-2") == 3


def test_an_async_task_reads_its_file_and_waits(run):
    printed, deployed = run
    assert "ASYNC OK" in printed["background"]
    assert "changed: [localhost]" in printed["background"]
    assert deployed.count("us-west-2") == 3
