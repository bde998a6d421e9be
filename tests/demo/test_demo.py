"""examples/run-demo, which is `make demo`."""

import os
import re
import shutil
import subprocess

from stacksets_sandbox import Sandbox
from support.playbooks import ROOT


def run_demo(root, env):
    return subprocess.run(
        [root / "examples/run-demo"],
        env={**os.environ, **env},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=600,
        check=False,
    )


def test_the_demo_runs_on_its_own_sandbox_whatever_the_shell_holds(tmp_path):
    report = ROOT / "build/report.html"
    report.unlink(missing_ok=True)
    with Sandbox() as users_aws:
        (tmp_path / "config").write_text(
            f"[profile work]\nendpoint_url = {users_aws.url}\naws_access_key_id = x\naws_secret_access_key = x\n"
        )
        shell = {
            **users_aws.environment(),
            "AWS_CONFIG_FILE": str(tmp_path / "config"),
            "AWS_PROFILE": "work",
            "AWS_URL": users_aws.url,
            "AWS_ENDPOINT_URL_CLOUDFORMATION": users_aws.url,
            "AWS_ENDPOINT_URL_ORGANIZATIONS": users_aws.url,
            "ANSIBLE_COLLECTIONS_PATH": str(tmp_path),
        }
        finished = run_demo(ROOT, shell)
        assert users_aws.world.calls() == []
    assert finished.returncode == 0, finished.stdout
    _opening, dry_run, real_run, rerun, caught, ending = finished.stdout.split("\n== ")
    assert "14 to create" in dry_run
    assert "555555555555  prod-web" in dry_run
    assert "CREATE SUCCEEDED" in real_run
    assert "0 operations started, 14 stacks in place" in rerun
    assert str(report) in ending
    assert "prod-web" in report.read_text()
    assert re.search(r"-/\+ replace +AuditLog +AWS::Logs::LogGroup +all 14 +DATA LOSS", caught)
    assert "AuditLog (AWS::Logs::LogGroup) is replaced in 14 instances" in caught.partition("Show the refusal")[2]
    assert "[WARNING]" not in finished.stdout.replace(caught, "")


def test_the_demo_fails_where_the_rerun_changes_something(tmp_path):
    tools = tmp_path / ".venv/bin"
    tools.mkdir(parents=True)
    (tools / "stacksets-sandbox").symlink_to(ROOT / ".venv/bin/stacksets-sandbox")
    (tools / "ansible-playbook").write_text("#!/bin/sh\necho 'localhost : ok=2 changed=1 failed=0'\n")
    (tools / "ansible-playbook").chmod(0o755)
    (tmp_path / "examples").mkdir()
    shutil.copy(ROOT / "examples/run-demo", tmp_path / "examples")
    finished = run_demo(tmp_path, {})
    assert finished.returncode == 1
    assert finished.stdout.endswith("The rerun changed something, and should not have.\n")
