import gc
import os
from functools import cache

import pytest
from botocore.loaders import JSONFileLoader, create_loader
from stacksets_sandbox import ManualClock, Sandbox, World

pytest.register_assert_rewrite("support")

from support.harness import Harness  # noqa: E402


@pytest.fixture(autouse=True, scope="session")
def _models_read_once():
    """Each new session of botocore would parse its models again, which is most of a task's time in this process."""
    files = JSONFileLoader()
    files.load_file = cache(files.load_file)

    def sharing_loader(search_path):
        loader = create_loader(search_path)
        loader.file_loader = files
        return loader

    # Only sessions share the files. moto has a loader of its own, and edits what it loads.
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("botocore.session.create_loader", sharing_loader)
        yield


@pytest.fixture(autouse=True)
def _no_ambient_aws(monkeypatch):
    """Whatever the shell holds, no test has credentials or a profile that could reach AWS."""
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("AWS_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("AWS_SHARED_CREDENTIALS_FILE", os.devnull)


@pytest.fixture
def aws():
    """The modules against the built-in organization, in this process."""
    return Harness(World(clock=ManualClock()))


@pytest.fixture
def aws_over_http():
    """The same through boto3 and HTTP, with S3 and the rest. `.sandbox` makes clients."""
    with Sandbox(clock=ManualClock()) as sandbox:
        harness = Harness(sandbox.world, sandbox.url)
        harness.sandbox = sandbox
        yield harness


def pytest_collection_finish():
    """The libraries and the collected tests live until the end, so searching them for garbage only costs time."""
    gc.freeze()
