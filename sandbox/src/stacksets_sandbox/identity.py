"""Who is calling. Signatures are never checked: the access key alone says."""

from __future__ import annotations

import re
from typing import NamedTuple

_KEY_PREFIX = "SANDBOXKEY"
_ACCOUNT_KEY = re.compile(_KEY_PREFIX + "([0-9]{12})")


class Caller(NamedTuple):
    account: str
    resource: str = "user/sandbox"
    expires: float | None = None

    def arn(self, partition: str = "aws") -> str:
        return f"arn:{partition}:{'iam' if self.expires is None else 'sts'}::{self.account}:{self.resource}"


def access_key_of(account: str) -> str:
    return _KEY_PREFIX + account


class Identities:
    def __init__(self, management: str) -> None:
        self._management = Caller(management)
        self._sessions: dict[str, Caller] = {}
        self.closed_to_assume_role: set[str] = set()

    def caller(self, access_key: str | None) -> Caller:
        match = _ACCOUNT_KEY.fullmatch(access_key or "")
        return Caller(match[1]) if match else self._sessions.get(access_key or "", self._management)

    def open_session(self, caller: Caller) -> str:
        access_key = f"SANDBOXSESSION{len(self._sessions) + 1:08d}"
        self._sessions[access_key] = caller
        return access_key

    def expire_sessions(self, now: float) -> None:
        self._sessions = {key: caller._replace(expires=now) for key, caller in self._sessions.items()}
