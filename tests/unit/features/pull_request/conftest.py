import pytest
from support.pull_requests import Pipeline


@pytest.fixture
def pipeline(aws, tmp_path):
    return Pipeline(aws, tmp_path / "plan")
