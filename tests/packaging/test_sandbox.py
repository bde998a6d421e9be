"""The sandbox, installed with pip into an empty environment."""

import shutil
import sys

import pytest

LIST_SETS = """
import boto3
print(boto3.client("cloudformation").list_stack_sets()["Summaries"])
"""

# The bucket is served by moto, which the sandbox imports only on first need.
USERS_TEST = """
import boto3

def test_the_fixture(stacksets_sandbox):
    assert boto3.client("organizations").list_accounts()["Accounts"]
    s3 = boto3.client("s3", region_name="us-east-1")
    s3.create_bucket(Bucket="templates")
    assert [bucket["Name"] for bucket in s3.list_buckets()["Buckets"]] == ["templates"]
"""


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_command_and_the_fixture_work(source, run, repository, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run(sys.executable, "-m", "venv", "venv")
    tools = tmp_path / "venv/bin"
    if source == "wheel":
        run(tools / "pip", "wheel", "--no-deps", shutil.copytree(repository / "sandbox", tmp_path / "source"))
        origin = next(tmp_path.glob("*.whl"))
    else:
        origin = f"git+{repository.as_uri()}#subdirectory=sandbox"
    run(tools / "pip", "install", "--no-compile", origin)

    assert run(tools / "stacksets-sandbox", "run", "--", tools / "python", "-c", LIST_SETS) == "[]\n"

    run(tools / "pip", "install", "--no-compile", "pytest")
    (tmp_path / "test_user.py").write_text(USERS_TEST)
    assert "1 passed" in run(tools / "pytest", "test_user.py")
