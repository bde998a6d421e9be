"""The playbooks and sandbox tests of 1.1.0, against this checkout."""

import os
import subprocess
import sys

import pytest
from stacksets_sandbox import SWITCHES, Sandbox
from support.playbooks import run_playbook

# Today's targets of these names descend from the released ones. STACKSETS_RELEASED=each runs the rest too.
TARGETS = "*" if os.environ.get("STACKSETS_RELEASED") == "each" else "approved_plan"


def test_released_targets_pass(released):
    integration = released / "tests/integration"
    folders = sorted(integration.glob(f"targets/{TARGETS}"))
    assert folders
    for folder in folders:
        organization = folder / "sandbox_organization.yml"
        with Sandbox(str(organization) if organization.exists() else None) as sandbox:
            plugins = {"ANSIBLE_LOOKUP_PLUGINS": str(integration / "lookup_plugins")}
            run_playbook(
                sandbox, folder / "playbook.yml", "--diff", variables={"sandbox_url": sandbox.url}, env=plugins
            )
            assert sandbox.world.calls(), folder.name


@pytest.mark.parametrize("playbook", ["demo.yml", "awx/deploy.yml"])
def test_a_released_example_deploys_and_is_then_idle(released, playbook):
    variables = {"stacksets_vars_file": str(released / "examples/awx/organization.yml")}
    with Sandbox() as sandbox:
        run_playbook(sandbox, released / "examples" / playbook, variables=variables)
        assert sandbox.world.writes()
        sandbox.world.clear_calls()
        assert " changed=0 " in run_playbook(sandbox, released / "examples" / playbook, variables=variables)
        assert sandbox.world.writes() == []


def test_the_released_tests_of_the_sandbox_pass(released):
    # Two of them demand a test and a line in the manual for every switch, which a later switch cannot have.
    manual = (released / "docs/sandbox.md").read_text()
    left_out = ["test_the_manual_names_everything", *(f"answer[{name}]" for name in SWITCHES if name not in manual)]
    # The changelog has this break: a stack whose creation fails is now deleted.
    left_out.append("test_a_rolled_back_stack_cannot_be_imported")
    command = [sys.executable, "-m", "pytest", "-q", "sandbox/tests", "-k", f"not ({' or '.join(left_out)})"]
    finished = subprocess.run(command, cwd=released, capture_output=True, text=True, check=False)
    assert finished.returncode == 0, finished.stdout
