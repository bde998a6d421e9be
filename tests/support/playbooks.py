"""Runs real ansible-playbook against a sandbox."""

import json
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("STACKSETS_ANSIBLE_BIN") or Path(sys.executable).parent)
# ansible-core 2.16 warns of the task that it builds itself to check a role's arguments.
ANSIBLES_OWN = "Using a mapping for `action`"


def environment(sandbox, account=None):
    """The shell's variables, with this checkout as the collection and the sandbox as all there is of AWS."""
    kept = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("AWS_", "ANSIBLE_")) and not name.lower().endswith("_proxy")
    }
    return {
        **kept,
        **sandbox.environment(account),
        "PATH": f"{BIN}{os.pathsep}{kept.get('PATH', '')}",
        "ANSIBLE_CONFIG": str(ROOT / "ansible.cfg"),
        "ANSIBLE_COLLECTIONS_PATH": os.environ.get("STACKSETS_COLLECTIONS_PATH", str(ROOT / ".dev")),
        "ANSIBLE_NOCOLOR": "1",
    }


def run_playbook(sandbox, playbook, *arguments, variables=None, account=None, env=None, succeeds=True, timeout=600):
    """Returns all that the run printed. `playbook` is a path, or a name such as stacksets.aws.deploy."""
    finished = subprocess.run(
        [BIN / "ansible-playbook", playbook, "-e", json.dumps(variables or {}), *arguments],
        env={**environment(sandbox, account), **(env or {})},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=timeout,
        check=False,
    )
    assert (finished.returncode == 0) == succeeds, finished.stdout
    assert "Traceback" not in finished.stdout, finished.stdout
    assert finished.stdout.count("DEPRECATION WARNING") == finished.stdout.count(ANSIBLES_OWN), finished.stdout
    return finished.stdout
