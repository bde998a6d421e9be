"""Once a real ansible-playbook has been stopped, no further write reaches AWS."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import ansible_runner
import pytest
from stacksets_sandbox import Sandbox
from support.harness import Harness
from support.held_runs import PATIENCE_SECONDS, Hold, Run, catches, wait_until
from support.playbooks import BIN
from support.plays import write_play
from support.scenes import OLD, SECRET, WITH_SECRET, A, B, in_accounts, lacking, ok

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Orphans are found through /proc.")

NAMES = [f"set-{number}" for number in range(10)]
REMOVE_ALL = f"""
- stacksets.aws.cfn_stack_sets:
    stack_sets: {[{"name": name} for name in NAMES]}
    state: absent
    purge_instances: true
    max_parallel: 2
"""
REMOVE_EACH = f"""
- stacksets.aws.cfn_stack_set: {{name: "{{{{ item }}}}", state: absent, purge_instances: true}}
  loop: {NAMES}
"""
TWO_WRITES = ["DeleteStackInstances"] * 2
HOW_TO_STOP = ("cfn_stack_set_operation", "state: stopped")
# To the action plugin, any connection of another name leads to another host. Like ssh, `cat` outlives the worker.
ELSEWHERE = """
from ansible.plugins.connection import local

DOCUMENTATION = local.DOCUMENTATION.replace("name: local", "name: elsewhere")

class Connection(local.Connection):
    transport = "elsewhere"

    def exec_command(self, cmd, in_data=None, sudoable=True):
        return super().exec_command(f"{cmd} | cat" if "STACKSETS_LIFELINE" in cmd else cmd, in_data, sudoable)
"""


@pytest.fixture
def sandbox():
    with Sandbox() as sandbox:
        sandbox.world.configure(operation_seconds=0)
        yield sandbox


@pytest.fixture
def run(sandbox, tmp_path):
    (tmp_path / "connection_plugins").mkdir()
    (tmp_path / "connection_plugins" / "elsewhere.py").write_text(ELSEWHERE)
    # The newest core opens a socket under TMPDIR. Under tmp_path, its path can pass Linux's limit of 107 bytes.
    with TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
        yield Run(sandbox, Path(temporary), tmp_path / "output")


@pytest.fixture
def hold(sandbox):
    """Ten sets are there to remove, and the first writes to them get no answer."""
    aws = Harness(sandbox.world)
    for name in NAMES:
        ok(aws.stack_set(name=name, template_body=OLD, stack_instances=[in_accounts(A)]))
    sandbox.world.clear_calls()
    hold = Hold(sandbox.world, "DeleteStackInstances")
    yield hold
    hold.release()


def writes_in_the_end(sandbox, run, hold):
    hold.release()
    run.wait_for_the_module()
    return [call["action"] for call in sandbox.world.writes()]


def operations(hold):
    return [f"{request['OperationId']} on {request['StackSetName']}" for request in hold.held]


def signal_cases():
    """Each signal meets both receivers, and both ways to start a module. STACKSETS_SIGNALS=each crosses them all."""
    stops = [(name, send) for name in ("SIGINT", "SIGTERM", "SIGKILL") for send in ("kill", "killpg")]
    return [
        (name, send, packed, no_log)
        for index, (name, send) in enumerate(stops)
        for packed in (False, True)
        for no_log in (False, True)
        if os.environ.get("STACKSETS_SIGNALS") == "each" or (packed, no_log) == (index % 2 != index // 2 % 2, index > 3)
    ]


@pytest.mark.parametrize(("name", "send", "packed", "no_log"), signal_cases())
def test_a_signal_to_ansible(sandbox, run, hold, tmp_path, name, send, packed, no_log):
    play = write_play(tmp_path, f"{REMOVE_ALL}  no_log: {no_log}")
    with run.playing(play, ANSIBLE_PIPELINING=str(packed)) as process:
        hold.wait_for(2)
        getattr(os, send)(process.pid, signal.Signals[name])
        process.wait(PATIENCE_SECONDS)
        assert writes_in_the_end(sandbox, run, hold) == TWO_WRITES


def test_a_signal_that_lands_on_another_thread_of_the_worker(sandbox, run, hold, tmp_path):
    """This happens now and then when Ansible sends two signals in a row. Linux prefers the thread that is named."""
    with run.playing(write_play(tmp_path, REMOVE_ALL)):
        hold.wait_for(2)
        worker = run.worker()
        thread = next(int(name) for name in os.listdir(f"/proc/{worker}/task") if int(name) != worker)
        os.kill(thread, signal.SIGTERM)
        wait_until(lambda: worker not in run.processes())
        assert writes_in_the_end(sandbox, run, hold) == TWO_WRITES


def test_a_signal_while_the_module_runs_on_another_host(sandbox, run, hold, tmp_path):
    play = write_play(tmp_path, f"{REMOVE_ALL}  vars: {{ansible_connection: elsewhere}}")
    with run.playing(play, ANSIBLE_PIPELINING="true") as process:
        hold.wait_for(2)
        worker = run.worker()
        process.kill()
        process.wait()
        wait_until(lambda: worker not in run.processes())
        assert writes_in_the_end(sandbox, run, hold) == TWO_WRITES


@pytest.mark.parametrize(("packed", "no_log", "connection"), [
    (False, False, "local"), (True, True, "local"), (True, False, "elsewhere"),
])  # fmt: skip
def test_a_timeout_while_the_play_goes_on(sandbox, run, hold, tmp_path, packed, no_log, connection):
    """The alarm is sent by hand, so that it comes at a known write. The loop keeps the worker and its pipes alive."""
    keywords = f"  timeout: 600\n  no_log: {no_log}\n  loop: [1, 2]\n  loop_control: {{pause: 600}}\n"
    play = write_play(tmp_path, f"{REMOVE_ALL}{keywords}  vars: {{ansible_connection: {connection}}}")
    with run.playing(play, ANSIBLE_PIPELINING=str(packed)) as process:
        hold.wait_for(2)
        os.kill(run.worker(), signal.SIGALRM)
        # Depending on its version, Ansible ends the whole loop or only the item.
        wait_until(lambda: "failed: [" in run.output or process.poll() is not None)
        assert writes_in_the_end(sandbox, run, hold) == TWO_WRITES
    if no_log:
        assert "set-" not in run.output
    else:
        assert not lacking(run.output, *HOW_TO_STOP, *(operations(hold) if connection == "local" else ()))
    assert "Traceback" not in run.output


def test_a_signal_to_the_module_names_what_goes_on(sandbox, run, hold, tmp_path):
    with run.playing(write_play(tmp_path, REMOVE_ALL)) as process:
        hold.wait_for(2)
        module = run.module()
        os.kill(module, signal.SIGTERM)
        # The handler removes itself. An answer that came before it had run could let an operation be seen to end.
        wait_until(lambda: not catches(module, signal.SIGTERM))
        assert writes_in_the_end(sandbox, run, hold) == TWO_WRITES
        assert process.wait(PATIENCE_SECONDS) == 2
    progress, _, failure = " ".join(run.output.split()).partition("FAILED!")
    assert not lacking(progress, *(f"{item['StackSetName']}: started {item['OperationId']}" for item in hold.held))
    assert not lacking(failure, "stopped (SIGTERM)", "changed: true", *HOW_TO_STOP, *operations(hold))
    assert "Traceback" not in run.output


def test_the_cancel_of_ansible_runner(sandbox, run, hold, tmp_path):
    finished = ansible_runner.run(
        private_data_dir=str(tmp_path),
        playbook=str(write_play(tmp_path, REMOVE_ALL)),
        envvars=run.env,
        cancel_callback=lambda: len(hold.held) == 2,
        settings={"pexpect_timeout": 0.1},
        suppress_env_files=True,
        quiet=True,
        timeout=PATIENCE_SECONDS,
    )
    assert finished.status == "canceled"
    assert writes_in_the_end(sandbox, run, hold) == TWO_WRITES


def test_an_orphaned_worker_starts_no_further_item(sandbox, run, hold, tmp_path):
    """Ansible is killed between two items, when no module is running."""
    with run.playing(write_play(tmp_path, f"{REMOVE_EACH}  loop_control: {{pause: 2}}")) as process:
        hold.wait_for(1)
        worker = run.worker()
        hold.release()
        wait_until(lambda: "(item=set-0)" in run.output)
        process.kill()
        process.wait()
        wait_until(lambda: worker not in run.processes())
    assert {call["params"]["StackSetName"] for call in sandbox.world.writes()} == {"set-0"}


def test_a_task_under_async_outlives_ansible(sandbox, run, hold, tmp_path):
    with run.playing(write_play(tmp_path, f"{REMOVE_ALL}  async: 600\n  poll: 0")) as process:
        assert process.wait(PATIENCE_SECONDS) == 0
        hold.release()
        wait_until(lambda: not any(map(sandbox.world.snapshot, NAMES)))
    assert len(sandbox.world.writes()) == 20


@pytest.mark.parametrize(("task", "first_write"), [
    (f"cfn_stack_set_roles: {{accounts: ['{A}', '{B}']}}", "CreateRole"),
    (f"cfn_stack_set_access: {{delegated_administrators: ['{A}', '{B}']}}", "RegisterDelegatedAdministrator"),
], ids=["roles", "access"])  # fmt: skip
def test_the_modules_that_start_no_operation(sandbox, run, tmp_path, task, first_write):
    hold = Hold(sandbox.world, first_write)
    with run.playing(write_play(tmp_path, f"- stacksets.aws.{task}")) as process:
        hold.wait_for(1)
        process.kill()
        process.wait()
        assert writes_in_the_end(sandbox, run, hold) == [first_write]


def test_a_packed_module_takes_its_arguments_off_the_disk(sandbox, run, tmp_path):
    options = {"name": "one", "template_body": WITH_SECRET, "parameters": {"Token": SECRET}}
    task = f"- stacksets.aws.cfn_stack_set: {json.dumps(options)}"
    hold = Hold(sandbox.world, "CreateStackSet")
    with run.playing(write_play(tmp_path, f"{task}\n  vars: {{ansible_connection: elsewhere}}")):
        hold.wait_for(1)
        assert any("AnsiballZ_cfn_stack_set.py" in " ".join(words) for words in run.processes().values())
        assert run.files_with(SECRET) == []
        hold.release()


def test_no_secret_is_on_disk_while_the_module_runs_or_after_ctrl_c(sandbox, run, tmp_path):
    (tmp_path / "password").write_text("dummy")
    (tmp_path / "template.yml").write_text(f"{WITH_SECRET}Description: vaulted-text\n")
    vault = ("--vault-password-file", tmp_path / "password")
    encrypt = [BIN / "ansible-vault", "encrypt", *vault, tmp_path / "template.yml"]
    subprocess.run(encrypt, env=run.env, stdin=subprocess.DEVNULL, capture_output=True, check=True)
    task = f"- stacksets.aws.cfn_stack_set: {{name: one, template: template.yml, parameters: {{Token: {SECRET}}}}}"
    hold = Hold(sandbox.world, "CreateStackSet")
    with run.playing(write_play(tmp_path, task), *vault) as process:
        hold.wait_for(1)
        assert not lacking(str(hold.held), SECRET, "vaulted-text")
        assert run.files_with("WANT_JSON")
        assert run.files_with(SECRET) + run.files_with("vaulted-text") == []
        os.killpg(process.pid, signal.SIGINT)
        process.wait(PATIENCE_SECONDS)
        assert writes_in_the_end(sandbox, run, hold) == ["CreateStackSet"]
    assert run.files_with(SECRET) + run.files_with("vaulted-text") == []
