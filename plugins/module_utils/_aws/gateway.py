"""The one place that calls boto3: retries, pacing, paging, assumed roles and error translation.

Calls are spaced out once AWS throttles them, and speed up again while it does not. AWS tells some refusals apart only
by their wording, and only this file reads that.
"""

from __future__ import annotations

import random
import re
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from copy import copy
from dataclasses import dataclass, field
from typing import Any, TypeVar

from .._model.clock import Clock, Deadline
from .._model.errors import Failure, StackSetError
from .._model.hints import hint_for_error
from .._model.secrets import Secrets
from .connection import Clients, Keys
from .lifeline import Underway

_BY_WORDING = {
    "not found in StackSet": Failure.OU_NOT_IN_SET,
    "not attachable": Failure.POLICY_NOT_ATTACHABLE,
    "Invalid principal": Failure.UNKNOWN_PRINCIPAL,
}


def kind_of_refusal(action: str, code: str, text: str) -> Failure:
    if "Expired" in code:
        return Failure.EXPIRED_CREDENTIALS
    if action == "AssumeRole":
        return Failure.ROLE_NOT_ASSUMED
    if action == "DescribeStacks" and code == "ValidationError" and "does not exist" in text:
        return Failure.MISSING_STACK
    return next((kind for wording, kind in _BY_WORDING.items() if wording in text), Failure.OTHER)


_FIRST_GAP = 0.02
_LONGEST_GAP = 5.0


class Pace:
    """The threads that call one service share its pace, since they share AWS's rate too."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._lock = threading.Lock()
        self._gap = 0.0
        self._next_turn = 0.0

    def take_turn(self) -> None:
        with self._lock:
            now = self._clock.now()
            wait = max(0.0, self._next_turn - now)
            self._next_turn = now + wait + self._gap
        if wait:
            self._clock.sleep(wait)

    def throttled(self) -> None:
        with self._lock:
            self._gap = min(_LONGEST_GAP, max(_FIRST_GAP, self._gap * 1.25))

    def accepted(self) -> None:
        with self._lock:
            self._gap = self._gap * 0.97 if self._gap > _FIRST_GAP / 4 else 0.0


try:
    from botocore import exceptions, xform_name
    from botocore.parsers import ResponseParserError
except ImportError:
    # The module has said so, and stopped, before a gateway is made.
    pass

Reply = dict[str, Any]
Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

_THROTTLED = frozenset(
    ("Throttling", "ThrottlingException", "TooManyRequestsException", "RequestLimitExceeded", "SlowDown")
)
# Organizations and IAM give these a status below 500, though the same call succeeds a little later.
_PASSING = frozenset(("ServiceException", "ConcurrentModificationException", "ConcurrentModification"))
# An outage of AWS or the network is sat out this long; throttling as long as the task has time.
_OUTAGE_SECONDS = 900
# Where a service has never answered, the address is more likely wrong than down.
_FIRST_CONTACT_TRIES = 3
_RENEWALS = 2


@dataclass(frozen=True)
class Role:
    arn: str
    session_name: str = "stacksets-aws"
    external_id: str | None = field(default=None, repr=False)


def pages(call: Callable[[Mapping[str, Any]], Reply], request: Mapping[str, Any]) -> Iterator[Reply]:
    """Only a missing token ends a list: an empty page may carry one."""
    token: dict[str, str] = {}
    while True:
        reply = call({**request, **token})
        yield reply
        if not reply.get("NextToken"):
            return
        token = {"NextToken": reply["NextToken"]}


class Gateway:
    def __init__(
        self, clients: Clients, deadline: Deadline, secrets: Secrets, underway: Underway, workers: int = 4
    ) -> None:
        self.clients = clients
        self.deadline = deadline
        self.region = clients.region
        # Every call made, as "service:Action".
        self.actions: list[str] = []
        self._secrets = secrets
        self._underway = underway
        self._workers = workers
        self._role: tuple[Gateway, Role] | None = None
        self._keys: Keys | None = None
        self._renew_at = 0.0
        self._lock = threading.Lock()
        self._paces: dict[str, Pace] = {}
        # Each is a service in a region. A network may let calls through to some regions only.
        self._answered: set[tuple[str, str]] = set()

    def assuming(self, role: Role) -> Gateway:
        """Return a gateway that acts as the role, and assumes it again before it expires."""
        other = Gateway(self.clients, self.deadline, self._secrets, self._underway, self._workers)
        other._role, other.actions, other.region = (self, role), self.actions, self.region
        return other

    def in_region(self, region: str) -> Gateway:
        other = copy(self)
        other.region, other._paces = region, {}
        return other

    def call(
        self,
        service: str,
        action: str,
        request: Mapping[str, Any],
        before_each_try: Callable[[], None] = lambda: None,
        **client_options: Any,
    ) -> Reply:
        """`client_options` are `region` and `unsigned`. The request is the same on every try, operation id included."""
        pace = self._paces.setdefault(service, Pace(self.deadline.clock))
        client_options["region"] = client_options.get("region") or self.region
        endpoint = (service, client_options["region"])
        began, tries, renewals = self.deadline.clock.now(), 0, 0
        while True:
            pace.take_turn()
            before_each_try()
            tries += 1
            try:
                client = self.clients.client(service, keys=self._current_keys(), **client_options)
                if action not in client.meta.service_model.operation_names:
                    raise StackSetError(f"The installed botocore is too old for {action}: pip install --upgrade boto3")
                # This comes last, since making a client and assuming a role both take time.
                self.deadline.check_stop()
                self._underway.sending(action, request)
                self.actions.append(f"{service}:{action}")
                reply: Reply = getattr(client, xform_name(action))(**request)
            except (exceptions.ClientError, exceptions.BotoCoreError, ResponseParserError) as error:
                failure = self._translated(error, action, request)
                self._underway.refused(action, request, failure.code)
                if failure.code in _THROTTLED:
                    pace.throttled()
                elif failure.kind is Failure.EXPIRED_CREDENTIALS and renewals < _RENEWALS:
                    renewals += 1
                    self._renew()
                    continue
                elif not self._is_passing(error, endpoint, tries, began):
                    raise failure from None
                longest = min(20.0, 0.1 * 2 ** min(tries - 1, 8))
                self.deadline.pause(random.uniform(longest / 2, longest), f"AWS to accept {action} ({failure.code})")
            else:
                pace.accepted()
                self._answered.add(endpoint)
                self._underway.answered(action, request, reply)
                return reply

    def paged(self, service: str, action: str, request: Mapping[str, Any], key: str) -> Iterator[Reply]:
        for page in self.pages(service, action, request, key):
            yield from page

    def pages(self, service: str, action: str, request: Mapping[str, Any], key: str) -> Iterator[list[Reply]]:
        return (reply.get(key) or [] for reply in self.replies(service, action, request))

    def replies(self, service: str, action: str, request: Mapping[str, Any], **client_options: Any) -> Iterator[Reply]:
        return pages(lambda asked: self.call(service, action, asked, **client_options), request)

    def each(self, read: Callable[[Item], Outcome], items: Iterable[Item], times: int = 1) -> dict[Item, Outcome]:
        """Call `read` for each item, a few at a time, or `times` as many."""
        listed = list(items)
        if self._workers == 1 or len(listed) < 2:
            return {item: read(item) for item in listed}
        from concurrent.futures import ThreadPoolExecutor

        pool = ThreadPoolExecutor(self._workers * times)
        try:
            return dict(zip(listed, pool.map(read, listed), strict=True))
        finally:
            pool.shutdown(cancel_futures=True)

    def read(self, body: Any, size: int) -> bytes:
        """Read a streamed reply, which can break off after the call has succeeded."""
        try:
            content: bytes = body.read(size)
            # Only a read at the end of the stream makes botocore check its length.
            return content if len(content) >= size else content + body.read()
        except exceptions.BotoCoreError as error:
            raise self._translated(error, "GetObject", {}) from None

    def in_account(self, account: str, role_name: str) -> Gateway:
        return self.assuming(Role(f"arn:{self.partition()}:iam::{account}:role/{role_name}"))

    def caller_arn(self) -> str:
        arn: str = self.call("sts", "GetCallerIdentity", {})["Arn"]
        return arn

    def caller_account(self) -> str:
        account: str = self.call("sts", "GetCallerIdentity", {})["Account"]
        return account

    def caller_principal(self) -> str:
        """Return the caller's ARN. That of a role comes without the session's name, which differs from run to run."""
        arn = self.caller_arn()
        return arn.rpartition("/")[0] if ":assumed-role/" in arn else arn

    def partition(self) -> str:
        partition: str = self.clients.client("cloudformation", keys=self._current_keys()).meta.partition
        return partition

    def knows_field(self, shape: str, member: str) -> bool:
        """Say whether the installed botocore has heard of a field of CloudFormation's API."""
        model = self.clients.client("cloudformation", keys=self._current_keys()).meta.service_model
        return member in model.shape_for(shape).members

    def choices(self, service: str, shape: str) -> list[str]:
        """Return the values of an enumeration that the installed botocore has heard of."""
        return list(self.clients.client(service, keys=self._current_keys()).meta.service_model.shape_for(shape).enum)

    def _current_keys(self) -> Keys | None:
        if self._role is None:
            return None
        with self._lock:
            if self.deadline.clock.now() >= self._renew_at or self._keys is None:
                parent, role = self._role
                request = {"RoleArn": role.arn, "RoleSessionName": role.session_name}
                if role.external_id:
                    request["ExternalId"] = role.external_id
                granted = parent.call("sts", "AssumeRole", request)["Credentials"]
                self._keys = Keys(granted["AccessKeyId"], granted["SecretAccessKey"], granted["SessionToken"])
                # A session lasts an hour. One that ends sooner is renewed when AWS says that it has expired.
                self._renew_at = self.deadline.clock.now() + 2700
            return self._keys

    def _renew(self) -> None:
        if self._role:
            self._renew_at = float("-inf")
        else:
            self.clients.reload()

    def _is_passing(self, error: Exception, endpoint: tuple[str, str], tries: int, began: float) -> bool:
        if isinstance(error, exceptions.ClientError):
            self._answered.add(endpoint)
            status = error.response.get("ResponseMetadata", {}).get("HTTPStatusCode", 0)
            code = error.response.get("Error", {}).get("Code")
            if (status < 500 and code not in _PASSING) or status == 501:
                return False
        elif isinstance(error, (exceptions.ConnectionError, ResponseParserError)) and endpoint not in self._answered:
            return tries < _FIRST_CONTACT_TRIES
        elif not isinstance(error, (exceptions.ConnectionError, exceptions.HTTPClientError, ResponseParserError)):
            return False
        return self.deadline.clock.now() - began < _OUTAGE_SECONDS

    def _translated(self, error: Exception, action: str, request: Mapping[str, Any]) -> StackSetError:
        if isinstance(error, exceptions.ClientError):
            details = error.response.get("Error", {})
            code, text = details.get("Code") or "Unknown", details.get("Message") or ""
        else:
            code, text = type(error).__name__, " ".join(str(error).split())
        subject = next((request[key] for key in ("StackSetName", "RoleArn", "Bucket") if key in request), None)
        attempt = re.sub(r"(?<!^)(?=[A-Z])", " ", action).lower() + (f" ({subject})" if subject else "")
        message = (
            f"Could not {attempt}: {code}: {self._secrets.scrub(text).rstrip('.')}. {hint_for_error(code, text) or ''}"
        )
        failure = StackSetError(message.strip(), kind_of_refusal(action, code, text), code)
        if isinstance(error, exceptions.ClientError):
            failure.headers = error.response.get("ResponseMetadata", {}).get("HTTPHeaders", {})
        return failure
