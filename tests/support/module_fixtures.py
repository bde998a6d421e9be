"""Fixtures that the tests of the two main modules share."""

import pytest
from ansible_collections.stacksets.aws.plugins.module_utils._output.progress import PROGRESS_VARIABLE
from support.switches import settings, switched


@pytest.fixture(params=settings())
def aws(aws, request):
    """The usual harness, once for each setting of the sandbox's switches."""
    return switched(aws, request.param)


@pytest.fixture
def progress_file(tmp_path, monkeypatch):
    path = tmp_path / "progress"
    path.touch()
    monkeypatch.setenv(PROGRESS_VARIABLE, str(path))
    return path
