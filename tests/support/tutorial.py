"""Types the commands of docs/tutorial.md into the shell that its first command opens, and checks what it shows."""

import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

from stacksets_sandbox import Sandbox
from support.playbooks import ROOT, environment

ENDED = "the command ended with"
SNAPSHOT = """curl -fsS -d '{"stack_set": "audit-log"}' "$AWS_ENDPOINT_URL/_sandbox/snapshot" """


def steps_in(page):
    """Return each command of the page with the output that is shown for it."""
    blocks = re.findall(r"^```console\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
    return re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", "".join(blocks), re.MULTILINE)


def as_pattern(shown):
    """Three dots on a line of their own stand for any lines, and within a line for any part of it."""
    return "".join(
        r"(?:.*\n)*?" if line == "..." else ".*".join(map(re.escape, re.split(r" ?\.\.\. ?", line))) + r"\n"
        for line in shown.splitlines()
    )


def type_into(shell, commands, folder, settings):
    """Return the output and the exit code of each command."""
    # The shell has a sandbox of its own. This one is only there to give the variables that the shell then replaces.
    with Sandbox() as outer:
        program, *arguments = shlex.split(shell)
        finished = subprocess.run(
            [Path(sys.executable).with_name(program), *arguments],
            input="".join(f'{{ {command}; }} </dev/null 2>&1; echo "{ENDED} $?"\n' for command in commands),
            cwd=folder,
            env={**environment(outer), **settings, "clone": str(ROOT), "ANSIBLE_CALLBACK_RESULT_FORMAT": "json"},
            capture_output=True,
            text=True,
            timeout=600,
            check=False,
        )
        assert outer.world.calls() == []
    assert finished.returncode == 0, finished.stdout + finished.stderr
    return re.findall(rf"(.*?){ENDED} (\d+)\n", finished.stdout, re.DOTALL)


def follow_tutorial(folder, settings):
    (shell, _), *steps = steps_in((ROOT / "docs" / "tutorial.md").read_text())
    *results, (snapshot, _) = type_into(shell, [*(command for command, _ in steps), SNAPSHOT], folder, settings)

    for (command, shown), (printed, code) in zip(steps, results, strict=True):
        assert re.fullmatch(as_pattern(shown), printed), f"$ {command}\n{printed}"
        assert (code != "0", "Traceback" in printed) == ("failed=1" in shown, False), f"$ {command}\n{printed}"
    assert not any("may lose data" in printed for printed, _code in results)
    instances = json.loads(snapshot)["instances"]
    assert [(item["status"], item["parameters"]["RetentionDays"]) for item in instances] == [("CURRENT", "731")] * 10
    # Creation and two changes altered every stack. The mistake and the way back altered only two.
    assert sorted(item["changes"] for item in instances) == [3] * 8 + [5] * 2
