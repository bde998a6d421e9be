"""A real ansible-playbook whose writes the sandbox holds, so that a test can stop it at a known point."""

import os
import signal
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path

from support.playbooks import BIN, environment

PATIENCE_SECONDS = 90


def wait_until(condition):
    end = time.monotonic() + PATIENCE_SECONDS
    while not (found := condition()):
        assert time.monotonic() < end, "waited in vain"
        time.sleep(0.05)
    return found


def catches(pid, number):
    """Say whether the process has a handler for this signal."""
    mask = Path(f"/proc/{pid}/status").read_text().partition("SigCgt:")[2].split()[0]
    return bool(int(mask, 16) >> (number - 1) & 1)


def _is_ansible(words):
    return any(word.endswith("ansible-playbook") for word in words[:2])


class Hold:
    """The sandbox carries out each call of these actions, and keeps its answer back until `release`."""

    def __init__(self, world, *actions):
        self.held, self._actions, self._released = [], actions, threading.Event()
        world.call, world.relay = self._holding(world.call), self._holding(world.relay)

    def _holding(self, serve):
        def held(service, action, request, *rest):
            reply = serve(service, action, request, *rest)
            if action in self._actions:
                self.held.append(request)
                self._released.wait(PATIENCE_SECONDS)
            return reply

        return held

    def wait_for(self, count):
        wait_until(lambda: len(self.held) >= count)

    def release(self):
        self._released.set()


class Run:
    """Everything that a run writes lies in `temporary`, and every process of it has that folder as its TMPDIR."""

    def __init__(self, sandbox, temporary, log):
        self.temporary, self._log = temporary, log
        places = ("TMPDIR", "ANSIBLE_LOCAL_TEMP", "ANSIBLE_REMOTE_TMP", "ANSIBLE_ASYNC_DIR")
        self.env = {**environment(sandbox), **dict.fromkeys(places, str(self.temporary)), "PYTHONUNBUFFERED": "1"}

    @contextmanager
    def playing(self, playbook, *arguments, **env):
        # A shell has its background jobs ignore Ctrl-C. Ansible would inherit that, but it does not inherit a handler.
        inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
        with self._log.open("w") as log:
            process = subprocess.Popen(
                [BIN / "ansible-playbook", playbook, *arguments],
                env={**self.env, **env},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        signal.signal(signal.SIGINT, inherited)
        try:
            yield process
        finally:
            for pid in self.processes():
                with suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
            process.wait()

    @property
    def output(self):
        return self._log.read_text()

    def processes(self):
        """The command line of each living process of this run by its id, orphans included."""
        found = {}
        for folder in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                if f"TMPDIR={self.temporary}".encode() in (folder / "environ").read_bytes().split(b"\0"):
                    found[int(folder.name)] = (folder / "cmdline").read_text().split("\0")
        return found

    def module(self):
        """The id of the launched module."""
        (pid,) = (pid for pid, words in self.processes().items() if words[1].endswith("stacksets_launcher.py"))
        return pid

    def worker(self):
        """The id of the fork of ansible-playbook that has started the module's shell."""
        processes = self.processes()
        shells = [pid for pid, words in processes.items() if words[1] == "-c"]
        parents = {int(Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[1]) for pid in shells}
        (pid,) = (pid for pid in parents if _is_ansible(processes[pid]))
        return pid

    def wait_for_the_module(self):
        """Wait until only ansible-playbook and its forks are left. Those send nothing to AWS."""
        wait_until(lambda: all(map(_is_ansible, self.processes().values())))

    def files_with(self, text):
        return [path for path in self.temporary.rglob("*") if path.is_file() and text.encode() in path.read_bytes()]
