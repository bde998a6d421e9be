import io
import subprocess
import tarfile

import pytest
from support.playbooks import ROOT


def unpacked(commit, tmp_path_factory):
    """The files of a release, in a folder that Ansible takes for the collection."""
    archive = subprocess.run(["git", "archive", commit], cwd=ROOT, capture_output=True, check=False)
    if archive.returncode:
        pytest.skip(f"this checkout's history lacks commit {commit}")
    folder = tmp_path_factory.mktemp("released") / "ansible_collections/stacksets/aws"
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    return folder


@pytest.fixture(scope="session")
def released_1_0(tmp_path_factory):
    return unpacked("e55dbb1", tmp_path_factory)


@pytest.fixture(scope="session")
def released(tmp_path_factory):
    """Release 1.1.0."""
    return unpacked("69397dc", tmp_path_factory)
