import io
import subprocess
import tarfile

import pytest
from support.playbooks import ROOT

RELEASE_1_0_0 = "e55dbb1"


@pytest.fixture(scope="session")
def released(tmp_path_factory):
    """The files of release 1.0.0, in a folder that Ansible takes for the collection."""
    archive = subprocess.run(["git", "archive", RELEASE_1_0_0], cwd=ROOT, capture_output=True, check=False)
    if archive.returncode:
        pytest.skip(f"this checkout's history lacks commit {RELEASE_1_0_0}")
    folder = tmp_path_factory.mktemp("released") / "ansible_collections/stacksets/aws"
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    return folder
