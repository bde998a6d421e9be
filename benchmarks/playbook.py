"""Times real ansible-playbook on one task."""

from __future__ import annotations

import json
import os
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

from stacksets_sandbox.environment import isolated

from . import COLLECTIONS, peer
from .figures import BenchmarkError, require
from .fleet import Fleet
from .tasks import IMPORT_PLAYBOOK, Task

_PROBES = Path(__file__).parent / "probes"
_GIVE_UP_SECONDS = 900


@dataclass(frozen=True)
class Run:
    # From the start of ansible-playbook to its exit.
    seconds: float
    # Without Ansible's start-up and the parsing of the playbook.
    task_seconds: float
    changed: bool
    calls: list[Mapping[str, Any]]
    module_megabytes: float | None
    # The largest result of any task, as JSON.
    result_bytes: int = 0
    output: str = ""

    def count(self, action: str) -> int:
        return sum(call["action"] == action for call in self.calls)

    @property
    def writes(self) -> int:
        return sum(call["write"] for call in self.calls)

    @property
    def operations(self) -> int:
        return len({call["params"].get("OperationId") for call in self.calls if call["write"]} - {None})


def play(fleet: Fleet, task: Task, weigh_module: bool = False, packed: bool = False) -> Run:
    """`task` may also import a playbook. `packed` turns pipelining on, under which Ansible packs every module."""
    with tempfile.TemporaryDirectory(prefix="stacksets-bench-") as name:
        folder = Path(name)
        interpreter = _weighing_interpreter(folder) if weigh_module else sys.executable
        plays = [task if IMPORT_PLAYBOOK in task else {"hosts": "localhost", "gather_facts": False, "tasks": [task]}]
        (folder / "play.json").write_text(json.dumps(plays), encoding="utf-8")
        # Empty, so that Ansible's defaults hold whatever the user has configured.
        (folder / "ansible.cfg").touch()
        command = [str(Path(sys.executable).with_name("ansible-playbook")), "play.json"]
        command += ["-e", json.dumps({"ansible_python_interpreter": interpreter})]
        fleet.world.clear_calls()
        pipelining = {"ANSIBLE_PIPELINING": "true"} if packed else {}
        seconds, output = timed(command, folder, {**environment(fleet, folder, task), **pipelining})
        tasks = json.loads((folder / "tasks.json").read_text(encoding="utf-8"))
        megabytes = int((folder / "peak").read_text()) / 1e6 if weigh_module else None
        return Run(
            seconds, tasks["seconds"], tasks["changed"], list(fleet.world.calls()), megabytes, tasks["bytes"], output
        )


def play_idle(fleet: Fleet, task: Task, weigh_module: bool = False, packed: bool = False) -> Run:
    run = play(fleet, task, weigh_module, packed)
    require(not run.changed, "a task with nothing to do reported a change")
    return run


def interleaved(repeats: int, one: Callable[[], Run], other: Callable[[], Run]) -> tuple[list[Run], list[Run]]:
    """In the order A B B A A B ..., so that a machine that warms up or gets busy favours neither."""
    runs: tuple[list[Run], list[Run]] = ([], [])
    for repeat in range(repeats):
        for side in (1, 0) if repeat % 2 else (0, 1):
            runs[side].append((one, other)[side]())
    return runs


def typical(runs: Iterable[Run]) -> float:
    return median(run.seconds for run in runs)


def typical_task(runs: Iterable[Run]) -> float:
    return median(run.task_seconds for run in runs)


def timed(command: list[str], folder: Path, variables: Mapping[str, str]) -> tuple[float, str]:
    began = time.monotonic()
    try:
        finished = subprocess.run(
            command,
            cwd=folder,
            env=variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=_GIVE_UP_SECONDS,
            check=True,
        )
    except (subprocess.CalledProcessError, subprocess.TimeoutExpired) as error:
        raise BenchmarkError(f"{error}\n{(error.output or b'').decode(errors='replace')[-3000:]}") from None
    return time.monotonic() - began, finished.stdout.decode(errors="replace")


def environment(fleet: Fleet, folder: Path, task: Task) -> dict[str, str]:
    shell = {name: value for name, value in os.environ.items() if not name.startswith("ANSIBLE_")}
    # Without cached bytecode, compiling Ansible and boto3 would swamp what the rows compare.
    shell.pop("PYTHONDONTWRITEBYTECODE", None)
    return {
        **isolated(shell, fleet.sandbox.environment()),
        "ANSIBLE_CONFIG": str(folder / "ansible.cfg"),
        "ANSIBLE_COLLECTIONS_PATH": str(peer.collections() if peer.MODULE in task else COLLECTIONS),
        "ANSIBLE_LIBRARY": str(_PROBES / "library"),
        "ANSIBLE_CALLBACK_PLUGINS": str(_PROBES / "callback_plugins"),
    }


def _weighing_interpreter(folder: Path) -> str:
    script = folder / "python"
    words = [sys.executable, str(_PROBES / "peak_memory.py"), str(folder / "peak"), sys.executable]
    script.write_text(f'#!/bin/sh\nexec {shlex.join(words)} "$@"\n', encoding="utf-8")
    script.chmod(0o700)
    return str(script)
