"""The path of every call: the log, faults, validation, and the handler."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from . import faults, shapes, wire
from .api import HANDLERS, Request
from .api.paging import emptied
from .api.stacks import STACK_CALLS, instance_stack
from .clock import Clock, RealClock
from .errors import AwsError, ConnectionLost, SandboxError
from .moto_bridge import MotoBridge
from .organization_file import OrganizationSource, load_organization
from .records import Json, Params
from .state import State


class Core:
    def __init__(self, organization: OrganizationSource = None, clock: Clock | None = None) -> None:
        self.clock = clock or RealClock()
        self._lock = threading.RLock()
        self._source = organization
        self._state = State(load_organization(organization), self.clock.now())

    def call(
        self,
        service: str,
        action: str,
        params: Params | None = None,
        access_key: str | None = None,
        region: str = "us-east-1",
    ) -> Json:
        """Make one AWS call, with parameters and result in boto3's shapes."""
        if (service, action) not in HANDLERS:
            raise SandboxError(f"a World does not serve {service}:{action}: for moto's services use Sandbox.client()")
        self._delay()
        with self._present() as state:
            request = Request(state, service, state.identities.caller(access_key), region, plain_copy(params or {}))
            with self._admitted(request, action) as (_, fault):
                shapes.validate(service, action, request.params)
                request.lagging = fault == "lagging_list"
                result = HANDLERS[service, action](request)
                return emptied(request, result) if fault == "empty_page" else result

    def serves(self, service: str, action: str, params: Params) -> bool:
        """Whether `call` answers this request; moto gets the rest."""
        if action in STACK_CALLS and (action != "GetTemplateSummary" or "StackName" in params):
            with self._present() as state:
                return instance_stack(state, params) is not None
        return (service, action) in HANDLERS

    def relay(
        self,
        service: str,
        action: str,
        params: Params,
        access_key: str | None,
        region: str,
        forward: Callable[[MotoBridge, str], wire.Reply],
    ) -> wire.Reply:
        """Let `forward` hand a call to moto, under the same log and faults as our own."""
        self._delay()
        with self._present() as state:
            request = Request(state, service, state.identities.caller(access_key), region, params)
            try:
                with self._admitted(request, action) as (entry, _):
                    reply = forward(state.moto, request.caller.account)
                    entry["error"] = wire.error_code(reply)
                    return reply
            except AwsError as error:
                # S3 tells a bucket's region even to a caller who may not use the bucket.
                if action == "HeadBucket" and (home := state.moto.bucket_region(params["Bucket"])):
                    error.headers.append(("x-amz-bucket-region", home))
                raise

    @contextmanager
    def _present(self) -> Iterator[State]:
        """The state as of now, for this thread alone."""
        with self._lock:
            self._state.catch_up(self.clock.now())
            yield self._state

    def _delay(self) -> None:
        if latency := self._state.settings.latency:
            self.clock.sleep(latency)

    @contextmanager
    def _admitted(self, request: Request, action: str) -> Iterator[tuple[Json, str | None]]:
        """Log the call and apply its faults. Yields the log entry and the kind of a fault left to the caller."""
        entry = {
            "service": request.service,
            "action": action,
            "params": request.params,
            "account": request.caller.account,
            "region": request.region,
            "time": request.state.now,
            "write": faults.is_write(action),
            "error": None,
        }
        request.state.calls.append(entry)
        fault = None
        try:
            fault = _check_faults(request, action)
            yield entry, fault
        except AwsError as error:
            entry["error"] = error.code
            if fault != "lost_response":
                raise
        except ConnectionLost:
            entry["error"] = "ConnectionLost"
            raise
        if fault == "lost_response":
            entry["error"] = entry["error"] or "ConnectionLost"
            raise ConnectionLost(f"the response to {action} was lost")


def _check_faults(request: Request, action: str) -> str | None:
    state, service, caller = request.state, request.service, request.caller
    if caller.expires is not None and state.now >= caller.expires:
        raise faults.expired(service)
    rate = state.settings.account_rate_limit if service == "account" else state.settings.rate_limit
    if rate and not state.faults.within_rate(service, caller.account, rate, state.now):
        raise faults.throttled(service)
    fault = state.faults.take(service, action, caller.account)
    if fault is None:
        return None
    if refusal := fault.refusal(service, action, caller):
        raise refusal
    return fault.kind


def plain_copy(value: Any) -> Any:
    """A deep copy of JSON-like data, many times faster than `copy.deepcopy`."""
    if isinstance(value, str):
        return value
    if isinstance(value, (list, tuple)):
        return [plain_copy(item) for item in value]
    if isinstance(value, Mapping):
        return {key: plain_copy(item) for key, item in value.items()}
    return value
