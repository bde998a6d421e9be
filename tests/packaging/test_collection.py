"""The collection, installed as users install it."""

import os
import re
import shutil
import tarfile
from pathlib import Path

import pytest
import yaml
from stacksets_sandbox import Sandbox
from support.playbooks import BIN, ROOT, run_playbook
from support.scenes import OLD
from support.tutorial import follow_tutorial

MAY_SHIP = re.compile(
    r"""
      (MANIFEST|FILES)\.json | README\.md | CHANGELOG\.rst | LICENSE | requirements\.txt
    | changelogs/changelog\.yaml
    | meta/(runtime|execution-environment)\.yml
    | plugins/[\w/]+\.(py|html|css|js)
    | (roles|playbooks)/[\w/.-]+\.(yml|md|j2)
    | docs/(?!development)[\w/-]+\.(md|png|svg|json)
    """,
    re.VERBOSE,
)
MUST_SHIP = ("plugins/**/*.*", "roles/**/*.*", "playbooks/**/*.*", "meta/*.yml", "requirements.txt", "LICENSE")


@pytest.fixture(scope="module")
def tarball(run, tmp_path_factory):
    """Built in the checkout itself, among the environments and caches that must stay out of it."""
    folder = tmp_path_factory.mktemp("tarball")
    run(BIN / "ansible-galaxy", "collection", "build", "--output-path", folder, cwd=ROOT)
    return next(folder.iterdir())


def test_the_tarball_holds_the_product_and_no_development_files(tarball, repository):
    with tarfile.open(tarball) as archive:
        shipped = {member.name for member in archive if not member.isdir()}
    assert sorted(name for name in shipped if not MAY_SHIP.fullmatch(name)) == []
    product = {path.relative_to(repository).as_posix() for pattern in MUST_SHIP for path in repository.glob(pattern)}
    assert sorted(product - shipped) == []


def test_the_changelog_and_the_sandbox_have_the_collections_version():
    version = yaml.safe_load((ROOT / "galaxy.yml").read_text())["version"]
    assert list(yaml.safe_load((ROOT / "changelogs/changelog.yaml").read_text())["releases"])[-1] == version
    assert re.search(r"^v(.*)\n=", (ROOT / "CHANGELOG.rst").read_text(), re.MULTILINE)[1] == version
    assert f'\nversion = "{version}"\n' in (ROOT / "sandbox/pyproject.toml").read_text()


def test_the_version_matrix_tests_the_oldest_boto3_that_we_state():
    floors = re.findall(r"^(boto\w+)>=(\S+)$", (ROOT / "requirements.txt").read_text(), re.MULTILINE)
    pins = re.findall(r"^(boto\w+)==(\S+)$", (ROOT / "requirements/core-2.16.txt").read_text(), re.MULTILINE)
    assert floors == pins != []


@pytest.fixture(params=["tarball", "git"])
def settings(request, run, tarball, repository, tmp_path, monkeypatch):
    """The variables under which Ansible knows only a copy that ansible-galaxy has installed."""
    monkeypatch.chdir(tmp_path)
    Path("ansible.cfg").touch()
    settings = {
        "ANSIBLE_CONFIG": str(tmp_path / "ansible.cfg"),
        "ANSIBLE_HOME": str(tmp_path / "home"),
        "ANSIBLE_COLLECTIONS_PATH": str(tmp_path / "collections"),
        "ANSIBLE_COLLECTIONS_SCAN_SYS_PATH": "false",
    }
    origin = tarball if request.param == "tarball" else f"git+{repository.as_uri()}"
    run(BIN / "ansible-galaxy", "collection", "install", origin, env={**os.environ, **settings})
    installed = tmp_path / "collections/ansible_collections"
    assert [path.parts[-3:-1] for path in installed.glob("*/*/MANIFEST.json")] == [("stacksets", "aws")]
    assert not (installed / "stacksets/aws/sandbox").exists()
    return settings


def test_the_tutorial_runs_on_an_installed_copy(settings, tmp_path):
    follow_tutorial(tmp_path, settings)


def test_the_main_job_and_the_playbooks_run_on_an_installed_copy(settings, repository, tmp_path):
    for folder in ("tests/integration", "examples/files"):
        shutil.copytree(repository / folder, tmp_path / folder)
    with Sandbox() as sandbox:
        playbook = tmp_path / "tests/integration/targets/main_job/playbook.yml"
        run_playbook(sandbox, playbook, env=settings)
        assert sandbox.world.calls(), "the playbook never called AWS"

        sandbox.client("cloudformation").create_stack_set(StackSetName="found", TemplateBody=OLD)
        run_playbook(sandbox, "stacksets.aws.export", env=settings)
        exported = Path("stacksets-export/stacksets.yml")
        exported.write_text(exported.read_text() + "    description: Changed\n")
        variables = {"stacksets_vars_file": str(exported), "apply_plan_file": "stacksets-plan/plan.json"}
        for name in ("plan", "apply"):
            run_playbook(sandbox, f"stacksets.aws.{name}", variables=variables, env=settings)
        assert sandbox.world.snapshot("found")["description"] == "Changed"
