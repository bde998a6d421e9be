import pytest
from support.module_fixtures import aws
from support.moves import Mover

__all__ = ["aws"]


@pytest.fixture
def move(aws, tmp_path):
    return Mover(aws, tmp_path / "move.json")
