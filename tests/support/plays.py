"""One ansible-playbook run for many tests: tasks go in as text, and each task's output comes back by its name."""

import re
import subprocess
from textwrap import dedent, indent

from support.playbooks import BIN, run_playbook

_TASK_BANNER = re.compile(r"^(?:TASK \[(?:.* : )?(.*)\]|PLAY RECAP) \*+$", re.MULTILINE)


def botocore_knows(field):
    """Whether the botocore beside ansible-playbook, which may be an old one, has this field of CloudFormation's."""
    model = "botocore.session.Session().get_component('data_loader').load_service_model('cloudformation', 'service-2')"
    return field in subprocess.check_output(
        [BIN / "python", "-c", f"import botocore.session; print(ascii({model}))"], text=True
    )


def write_play(folder, tasks):
    """As text, because some of the faults under test lie in how YAML reads it."""
    path = folder / "play.yml"
    path.write_text("- hosts: localhost\n  gather_facts: false\n  tasks:\n" + indent(dedent(tasks), "    "))
    return path


def run_tasks(sandbox, folder, tasks, *arguments, **options):
    """What each task printed, with YAML's folded lines joined; and all of the output as it was."""
    output = run_playbook(sandbox, write_play(folder, tasks), *arguments, **options)
    pieces = _TASK_BANNER.split(output)[1:]
    return {name: " ".join(text.split()) for name, text in zip(pieces[::2], pieces[1::2], strict=True) if name}, output
