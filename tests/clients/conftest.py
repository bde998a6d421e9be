"""Clients that we did not write, against the sandbox. `make clients` and `make opentofu` install and run them."""

import subprocess
from pathlib import Path

import pytest
from stacksets_sandbox import Sandbox
from stacksets_sandbox.environment import isolated
from support.exports import variables_in
from support.harness import Harness
from support.playbooks import ROOT, environment, run_playbook

HERE = Path(__file__).parent


def pytest_ignore_collect(collection_path, config):
    """These need tools that `make test` does not install, so they run only when they are named."""
    named = (Path(config.invocation_params.dir, argument.partition("::")[0]).resolve() for argument in config.args)
    return None if any(path.is_relative_to(HERE) for path in named) else True


@pytest.fixture
def sandbox():
    """On the real clock: these clients sleep for themselves."""
    with Sandbox() as running:
        yield running


@pytest.fixture
def ours(sandbox):
    return Harness(sandbox.world, sandbox.url)


@pytest.fixture
def exported_and_idle(tmp_path):
    """Runs the playbooks `export` and `deploy`, proves that neither writes to AWS, and returns the file's entries."""

    def run(sandbox, account=None, **variables):
        folder = tmp_path / f"export-{account}"
        sandbox.world.clear_calls()
        for playbook, more in (
            ("export", {"export_dest": str(folder), **variables}),
            ("deploy", {"stacksets_vars_file": str(folder / "stacksets.yml")}),
        ):
            output = run_playbook(sandbox, f"stacksets.aws.{playbook}", variables=more, account=account)
        assert "changed=0" in output, output
        assert sandbox.world.writes() == []
        return {entry["name"]: entry for entry in variables_in(folder)["deploy_stack_sets"]}

    return run


@pytest.fixture(scope="session")
def run_tool():
    """Runs a program under .dev with the sandbox as all there is of AWS."""

    def run(sandbox, program, *arguments, account=None, env=None, cwd=None, status=0):
        path = ROOT / ".dev" / program
        assert path.exists(), f"{path} is missing: `make clients` or `make opentofu` installs it."
        shell = {name: value for name, value in environment(sandbox).items() if not name.startswith("TF_")}
        # The clients are large, and would be compiled anew for every command.
        shell.pop("PYTHONDONTWRITEBYTECODE", None)
        finished = subprocess.run(
            [path, *arguments],
            env={**isolated(shell, sandbox.environment(account)), **(env or {})},
            cwd=cwd,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=900,
            check=False,
        )
        assert finished.returncode == status, finished.stdout + finished.stderr
        return finished

    return run
