"""What the playbooks print under Ansible's default callback, with its default settings."""

import re
import shutil

import pytest
from stacksets_sandbox import Sandbox
from support.organization import DEV_APP
from support.playbooks import ROOT, run_playbook

REASON = "The disk is full"


@pytest.fixture
def sandbox():
    with Sandbox() as running:
        running.world.configure(operation_seconds=0.05)
        yield running


@pytest.fixture
def run(sandbox, tmp_path, monkeypatch):
    """Runs a playbook on the example's repository, and returns the lines of its outcome and all that it printed."""
    shutil.copytree(ROOT / "examples/pull-requests", tmp_path, dirs_exist_ok=True)
    (tmp_path / "plain.cfg").touch()
    monkeypatch.chdir(tmp_path)

    def printed(name, *arguments, succeeds=True, env=None, **variables):
        variables = {"stacksets_vars_file": "stacksets.yml", "apply_plan_file": "stacksets-plan", **variables}
        env = {"ANSIBLE_CONFIG": str(tmp_path / "plain.cfg"), **(env or {})}
        playbook = f"stacksets.aws.{name}"
        output = run_playbook(sandbox, playbook, *arguments, variables=variables, env=env, succeeds=succeeds)
        if "ANSIBLE_TASK_TIMEOUT" not in env:
            assert "skipping" not in output, output
            # Ansible's last word on a failure is always JSON, which is all that there may be of it.
            last_word = 'fatal: [localhost]: FAILED! => {"changed": false, "msg": "The lines above say why."}'
            assert {line for line in output.splitlines() if re.search(r'=> \{|^ *"', line)} <= {last_word}, output
        return output.rpartition("Show the outcome]")[2].splitlines()[1:], output

    return printed


def edit(path, old, new):
    path.write_text(path.read_text().replace(old, new))


def test_plan_and_apply_print_plain_lines_and_a_failure_once(sandbox, run, tmp_path):
    assert run("plan")[0][0] == "The plan changes 1 of 1 stack set, and destroys nothing."
    assert run("apply", "--check")[0][0].startswith("The plan still holds.")
    assert run("apply")[0][0] == "The plan is applied. Of 1 stack set: 1 changed."

    edit(tmp_path / "stacksets.yml", "RetentionDays: 30", "RetentionDays: 365")
    run("plan")
    sandbox.world.fail_account(DEV_APP, REASON)
    lines, output = run("apply", succeeds=False)
    assert (lines[0], " ".join(output.split()).count(REASON)) == (
        "The plan is applied in part. Of 1 stack set: 1 failed.",
        1,
    )

    edit(tmp_path / "files/audit-log.yml", "AuditLog:", "Other:")
    lines, output = run("plan", "--diff", succeeds=False)
    assert (lines[0], output.count("allow_destroy: [AuditLog]"), output.count("+  Other:")) == (
        "The plan cannot be applied.",
        1,
        1,
    )
    assert run("plan", succeeds=False, stacksets_protect_resource="all")[1].count("has no effect") == 1


def test_deploy_drift_and_export_do_the_same(sandbox, run):
    assert run("deploy", "--check")[0][0] == "The plan changes 1 of 1 stack set, and destroys nothing."
    sandbox.world.fail_account(DEV_APP, REASON)
    lines, output = run("deploy", succeeds=False)
    assert (lines[0], output.count(REASON)) == ("audit-log: failed; 2 waves left", 1)
    sandbox.world.heal_account()
    run("deploy")

    assert run("drift")[0][0] == "audit-log: IN_SYNC, 10 of 10 instances in sync"
    sandbox.world.drift("audit-log", DEV_APP, "us-east-1", "AuditLog", "/RetentionInDays", "30", "1")
    lines, output = run("drift", succeeds=False)
    assert (lines[0], output.count("is '1', expected '30'")) == ("audit-log: DRIFTED, 9 of 10 instances in sync", 1)

    assert run("export")[0][0] == "Stack sets exported: 1"
    assert run("export", succeeds=False, export_stack_sets="audit-lgo")[1].count("audit-lgo") == 1


def test_an_apply_that_ansible_s_timeout_ends_does_not_say_that_nothing_was_applied(sandbox, run, tmp_path):
    run("plan")
    sandbox.world.configure(operation_seconds=600)
    run("apply", succeeds=False, env={"ANSIBLE_TASK_TIMEOUT": "12"})
    assert sandbox.world.writes()
    assert "applied in part" in (tmp_path / "stacksets-plan/result.md").read_text().partition("\n")[0]
