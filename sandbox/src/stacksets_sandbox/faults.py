"""Faults on the way to and from the service, injected or caused by the rate limit."""

from __future__ import annotations

from dataclasses import dataclass
from fnmatch import fnmatchcase

from .errors import AwsError, ConnectionLost, stale_request
from .identity import Caller

_LISTS = ("account:List*", "cloudformation:List*", "organizations:List*")
_STARTERS = ("cloudformation:*StackInstances", "cloudformation:UpdateStackSet", "cloudformation:ImportStacksToStackSet")

# Each kind of fault, with the calls that it hits where none is named.
FAULTS: dict[str, tuple[str, ...]] = {
    "throttling": ("*",),
    "server_error": ("*",),
    "lost_response": ("*",),
    "lost_request": ("*",),
    "stale_request": _STARTERS,
    "lagging_list": ("ListStackSetOperations", "ListStackSetOperationResults", "ListStackInstances"),
    "empty_page": _LISTS,
    "denied": ("organizations:List*", "organizations:Describe*"),
    "concurrent_modification": ("organizations:*DelegatedAdministrator", "iam:CreateRole", "iam:TagRole"),
    "expired_credentials": ("*",),
    "error": ("*",),
}
_WRITES_ONLY = frozenset({"lost_response", "stale_request"})
_READ_PREFIXES = ("Describe", "List", "Get", "Head", "Validate", "Estimate", "Simulate", "AssumeRole")


def is_write(action: str) -> bool:
    return not action.startswith(_READ_PREFIXES)


@dataclass
class Fault:
    kind: str
    actions: tuple[str, ...]
    times: int | None
    skip: int
    service: str | None = None
    account: str | None = None
    code: str | None = None
    message: str | None = None
    status: int | None = None

    def matches(self, service: str, action: str, account: str) -> bool:
        if self.times == 0 or self.service not in (None, service) or self.account not in (None, account):
            return False
        if not self.actions and self.kind in _WRITES_ONLY and not is_write(action):
            return False
        patterns = self.actions or (("*",) if self.service and self.kind == "denied" else FAULTS[self.kind])
        return any(fnmatchcase(f"{service}:{action}" if ":" in pattern else action, pattern) for pattern in patterns)

    def refusal(self, service: str, action: str, caller: Caller) -> Exception | None:
        """What the caller gets in place of an answer; None where the call goes through to the service."""
        if self.kind == "lost_request":
            return ConnectionLost(f"{action} never reached the service")
        usual = {
            "throttling": throttled(service),
            "server_error": AwsError("ServiceUnavailable", "Service is unavailable. Please try again later.", 503),
            "stale_request": stale_request(),
            "denied": denied(service, action, caller),
            "concurrent_modification": concurrent_modification(service),
            "expired_credentials": expired(service),
            "error": AwsError("ValidationError", "The request was refused"),
        }.get(self.kind)
        if usual is None:
            return None
        status = self.status or (None if self.code and self.kind == "error" else usual.status)
        return AwsError(self.code or usual.code, self.message or usual.message, status)


class Faults:
    def __init__(self) -> None:
        self.injected: list[Fault] = []
        self._allowances: dict[tuple[str, str], tuple[float, float]] = {}

    def take(self, service: str, action: str, account: str) -> Fault | None:
        """The first fault that is due on this call."""
        for fault in self.injected:
            if not fault.matches(service, action, account):
                continue
            if fault.skip:
                fault.skip -= 1
                continue
            if fault.times is not None:
                fault.times -= 1
            return fault
        return None

    def denies_by_name(self, action: str, account: str) -> bool:
        return any(
            fault.kind == "denied"
            and not fault.skip
            and fault.matches("organizations", action, account)
            and any(pattern.endswith(action) for pattern in fault.actions)
            for fault in self.injected
        )

    def within_rate(self, service: str, account: str, rate: float, now: float) -> bool:
        """A token bucket for each account and service, which holds one second's calls."""
        capacity = max(rate, 1.0)
        tokens, then = self._allowances.get((service, account), (capacity, now))
        tokens = min(capacity, tokens + (now - then) * rate)
        allowed = tokens >= 0.999  # seconds since the epoch are too coarse for an exact 1
        self._allowances[service, account] = (tokens - 1 if allowed else tokens, now)
        return allowed


def throttled(service: str) -> AwsError:
    if service == "s3":
        return AwsError("SlowDown", "Please reduce your request rate.", 503)
    if service == "account":
        return AwsError("TooManyRequestsException", "Too Many Requests", 429)
    codes = {"organizations": "TooManyRequestsException", "ssm": "ThrottlingException"}
    return AwsError(codes.get(service, "Throttling"), "Rate exceeded")


def concurrent_modification(service: str) -> AwsError:
    message = "The target of the operation is currently being modified by a different request. Try again later."
    if service == "iam":
        return AwsError("ConcurrentModification", message, 409)
    return AwsError("ConcurrentModificationException", message)


def expired(service: str) -> AwsError:
    code = "ExpiredTokenException" if service in ("organizations", "ssm") else "ExpiredToken"
    return AwsError(code, "The security token included in the request is expired", 400 if service == "s3" else None)


def denied(service: str, action: str, caller: Caller) -> AwsError:
    if service == "organizations":
        return AwsError("AccessDeniedException", "You don't have permissions to access this resource.")
    code = "AccessDeniedException" if service in ("account", "ssm") else "AccessDenied"
    return AwsError(code, f"User: {caller.arn()} is not authorized to perform: {service}:{action}")
