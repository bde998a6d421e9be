"""The pytest fixture `stacksets_sandbox`."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

import pytest

from . import environment

if TYPE_CHECKING:
    from .sandbox import Sandbox


@pytest.fixture
def stacksets_sandbox(monkeypatch: pytest.MonkeyPatch) -> Iterator[Sandbox]:
    """A fresh, running Sandbox, with the environment pointing AWS clients and subprocesses at it."""
    from .sandbox import Sandbox  # every pytest run imports this plugin

    with Sandbox() as sandbox:
        for name in environment.names_to_unset(os.environ):
            monkeypatch.delenv(name)
        for name, value in {**environment.proxy_bypass(os.environ), **sandbox.environment()}.items():
            monkeypatch.setenv(name, value)
        if "boto3" in sys.modules:  # its default session remembers earlier credentials
            monkeypatch.setattr("boto3.DEFAULT_SESSION", None)
        yield sandbox
