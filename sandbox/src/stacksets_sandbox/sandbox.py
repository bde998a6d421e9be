"""A world behind a real HTTP endpoint."""

from __future__ import annotations

import os
import threading
from functools import cache
from typing import Any

from .clock import Clock
from .environment import REGION, SECRET_KEY, variables
from .errors import SandboxError
from .organization_file import OrganizationSource
from .server import HOST, Server
from .world import World

_CLIENT_LOCK = threading.Lock()  # boto3's sessions are not thread-safe


class Sandbox:
    """Use it in a `with` block, or call `start` and `stop`."""

    def __init__(self, organization: OrganizationSource = None, clock: Clock | None = None, port: int = 0) -> None:
        self.world = World(organization, clock)
        self._port = port
        self._server: Server | None = None

    def __enter__(self) -> Sandbox:
        return self.start()

    def __exit__(self, *_: object) -> None:
        self.stop()

    def start(self) -> Sandbox:
        self._server = self._server or Server(self.world, self._port)
        return self

    def stop(self) -> None:
        if self._server:
            self._server.stop()
            self._server = None

    @property
    def url(self) -> str:
        if self._server is None:
            raise SandboxError("the sandbox is not running: use it in a `with` block, or call start()")
        return f"http://{HOST}:{self._server.port}"

    def environment(self, account: str | None = None) -> dict[str, str]:
        """The variables that point a client here, as this account."""
        return variables(self.url, self.world.access_key(account))

    def client(self, service: str, account: str | None = None, region: str = REGION, **config: Any) -> Any:
        """A boto3 client that calls as this account. `config` goes to botocore's Config."""
        from botocore.config import Config  # the server itself needs no client

        with _CLIENT_LOCK:
            return _session().client(
                service,
                region_name=region,
                endpoint_url=self.url,
                aws_access_key_id=self.world.access_key(account),
                aws_secret_access_key=SECRET_KEY,
                config=Config(**{"proxies": {}, "defaults_mode": "legacy", **config}),
            )

    def reset(self, organization: OrganizationSource = None) -> None:
        self.world.reset(organization)


@cache
def _session() -> Any:
    """A session that is blind to the user's profiles and AWS files."""
    import boto3
    import botocore.session

    blind: Any = {
        "profile": (None, None, None, None),
        "config_file": (None, None, os.devnull, None),
        "credentials_file": (None, None, os.devnull, None),
    }
    return boto3.Session(botocore_session=botocore.session.Session(session_vars=blind))
