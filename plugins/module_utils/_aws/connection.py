"""boto3 clients from the connection options, and from roles assumed with them."""

from __future__ import annotations

import os
import re
import threading
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

from .._model.errors import StackSetError
from .._model.ids import REGION

try:
    import boto3
    import botocore
    import botocore.handlers
    import botocore.session
    from botocore.config import Config
    from botocore.exceptions import BotoCoreError

    HAS_BOTO3 = True
except ImportError:
    HAS_BOTO3 = False

OLDEST_BOTO3 = "1.35.0"
_STS_ENDPOINTS = "sts_regional_endpoints"


@dataclass(frozen=True)
class Keys:
    access_key: str
    secret_key: str = field(repr=False)
    session_token: str | None = field(default=None, repr=False)


class Clients(Protocol):
    region: str

    def client(self, service: str, region: str | None = None, keys: Keys | None = None, unsigned: bool = False) -> Any:
        """Return a client with the task's own credentials, unless `keys` are given."""

    def reload(self) -> None:
        """Read the task's credentials anew: another process may have refreshed them."""

    def known_regions(self) -> frozenset[str]:
        """Return the regions of every partition that botocore knows."""


class Connection:
    def __init__(self, options: Mapping[str, Any]) -> None:
        _check_version()
        self._options = options
        self._endpoint_url = _setting(options, "endpoint_url", "AWS_URL")
        bundle = _setting(options, "aws_ca_bundle", "AWS_CA_BUNDLE")
        if options["aws_ca_bundle"] and not os.path.exists(options["aws_ca_bundle"]):
            raise StackSetError(f"aws_ca_bundle: there is no file {bundle!r}. Give the path of a PEM bundle.")
        self._verify = (bundle or None) if options["validate_certs"] else False
        self._lock = threading.Lock()
        self.reload()
        self.region: str = self._session.region_name
        if not self.region:
            raise StackSetError(
                "region is not set. Give the region option, set AWS_REGION, or put a region in the profile."
            )
        if not REGION.fullmatch(self.region):
            raise StackSetError(f"region is {self.region!r}. Give the code of one region, such as us-east-1.")
        self._config = self._make_config()

    def reload(self) -> None:
        try:
            core = botocore.session.get_session(_without_blank_variables())
            # botocore would parse a stack's JSON template, and lose how its numbers are written.
            parse_template: Any = botocore.handlers.json_decode_template_body
            core.unregister("after-call.cloudformation.GetTemplate", parse_template)
            region = _setting(self._options, "region", "AWS_REGION", "AWS_DEFAULT_REGION")
            session = boto3.Session(botocore_session=core, region_name=region, **self._identity())
            # botocore before 1.40 defaults to the global endpoint, whose tokens do not work in opt-in regions.
            chosen = _variable("AWS_STS_REGIONAL_ENDPOINTS") or core.get_scoped_config().get(_STS_ENDPOINTS)
            core.set_config_variable(_STS_ENDPOINTS, chosen or "regional")
        except BotoCoreError as error:
            raise StackSetError(
                f"profile: {error}. Correct the option or AWS_PROFILE, or the AWS config file."
            ) from None
        with self._lock:
            self._session = session
            self._clients: dict[tuple[object, ...], Any] = {}

    def client(self, service: str, region: str | None = None, keys: Keys | None = None, unsigned: bool = False) -> Any:
        key = (service, region or self.region, keys, unsigned)
        with self._lock:
            if key not in self._clients:
                if len(self._clients) >= 64:
                    # Reading every account of a fleet would otherwise keep a socket open to each.
                    del self._clients[next(iter(self._clients))]
                self._clients[key] = self._new_client(service, region or self.region, keys, unsigned)
            return self._clients[key]

    def known_regions(self) -> frozenset[str]:
        return frozenset(
            region
            for partition in self._session.get_available_partitions()
            for region in self._session.get_available_regions("cloudformation", partition)
        )

    def origin(self) -> tuple[str | None, ...]:
        """Say where calls go, and by which profile or access key. No secret is part of the answer."""
        endpoints = (self.client(service).meta.endpoint_url for service in ("cloudformation", "organizations"))
        return self.region, *endpoints, self._session.profile_name, self._identity().get("aws_access_key_id")

    def _new_client(self, service: str, region: str, keys: Keys | None, unsigned: bool) -> Any:
        make: Any = self._session.client
        try:
            return make(
                service,
                region_name=region,
                endpoint_url=self._endpoint_url,
                verify=self._verify,
                config=self._config.merge(Config(signature_version=botocore.UNSIGNED)) if unsigned else self._config,
                **_key_arguments(keys),
            )
        except (TypeError, ValueError) as error:
            raise StackSetError(f"endpoint_url or aws_config: {error}. Correct the option.") from None

    def _identity(self) -> dict[str, Any]:
        """Options beat the environment, as a whole: a key is never paired with another source's token."""
        options = self._options
        given = [name for name in ("access_key", "secret_key", "session_token") if options[name]]
        if options["profile"] and given:
            raise StackSetError(f"profile {options['profile']!r} is given beside {given[0]}. Use one or the other.")
        if options["profile"]:
            return {"profile_name": options["profile"]}
        access_key = _setting(options, "access_key", "AWS_ACCESS_KEY_ID", "AWS_ACCESS_KEY")
        secret_key = _setting(options, "secret_key", "AWS_SECRET_ACCESS_KEY", "AWS_SECRET_KEY")
        if access_key and secret_key:
            token = (
                options["session_token"]
                if options["access_key"]
                else _setting(options, "session_token", "AWS_SESSION_TOKEN", "AWS_SECURITY_TOKEN")
            )
            keys = Keys(
                _key(access_key, "access_key"), _key(secret_key, "secret_key"), token and _key(token, "session_token")
            )
            return _key_arguments(keys)
        if given:
            raise StackSetError(
                f"{given[0]} is given without {'secret_key' if access_key else 'access_key'}. Give both keys."
            )
        return {}

    def _make_config(self) -> Config:
        defaults = Config(user_agent_extra="stacksets.aws", connect_timeout=15)
        # Only the gateway retries: within wait_timeout, at a pace shared between threads, and never after a stop.
        once = Config(retries={"total_max_attempts": 1})
        try:
            return defaults.merge(Config(**self._options["aws_config"] or {})).merge(once)
        except (BotoCoreError, TypeError, ValueError, AttributeError) as error:
            raise StackSetError(f"aws_config: {error}. Give arguments of botocore.config.Config.") from None


def _setting(options: Mapping[str, Any], name: str, *variables: str) -> str | None:
    return next(filter(None, (options[name], *map(_variable, variables))), None)


def _variable(name: str) -> str | None:
    value = os.environ.get(name, "")
    return value if value.strip() else None


def _without_blank_variables() -> dict[str, tuple[Any, ...]]:
    """Define anew each of botocore's settings that would take a blank variable for its value.

    A module drops such variables, but a plugin must leave the environment of Ansible's own process alone.
    """
    settings = {}
    for setting, (key, variables, *rest) in botocore.session.Session.SESSION_VARIABLES.items():
        names = [variables] if isinstance(variables, str) else variables or []
        if any(name in os.environ and not _variable(name) for name in names):
            settings[setting] = (key, list(filter(_variable, names)), *rest)
    return settings


def _key(text: str, option: str) -> str:
    """An HTTP library quotes a header that it cannot send, in a form that Ansible does not mask."""
    if not re.fullmatch(r"[!-~]+", text.strip()):
        raise StackSetError(
            f"{option} holds a space, a line end or a character outside ASCII. Copy it again, in one piece."
        )
    return text.strip()


def _key_arguments(keys: Keys | None) -> dict[str, str | None]:
    if keys is None:
        return {}
    return {
        "aws_access_key_id": keys.access_key,
        "aws_secret_access_key": keys.secret_key,
        "aws_session_token": keys.session_token,
    }


def _check_version() -> None:
    def numbers(version: str) -> list[int]:
        return [int(part) for part in version.split(".")[:2]]

    version: str = vars(botocore)["__version__"]
    if numbers(version) < numbers(OLDEST_BOTO3):
        raise StackSetError(f"botocore {version} is too old. Upgrade it: pip install 'boto3>={OLDEST_BOTO3}'")
