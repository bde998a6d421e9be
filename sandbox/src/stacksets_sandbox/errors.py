"""What can go wrong: AWS's refusals, a dropped connection, and mistakes in using the sandbox."""

from __future__ import annotations

_STATUS_BY_CODE = {
    "AccessDenied": 403,
    "CreatedButModifiedException": 409,
    "ExpiredToken": 403,
    "NameAlreadyExistsException": 409,
    "OperationIdAlreadyExistsException": 409,
    "OperationInProgressException": 409,
    "OperationNotFoundException": 404,
    "StackInstanceNotFoundException": 404,
    "StackNotFoundException": 404,
    "StackSetNotEmptyException": 409,
    "StackSetNotFoundException": 404,
    "StaleRequestException": 409,
}


class AwsError(Exception):
    """An error response of the service."""

    def __init__(self, code: str, message: str, status: int | None = None) -> None:
        super().__init__(f"{code}: {message}")
        self.code = code
        self.message = message
        self.status = status or _STATUS_BY_CODE.get(code, 400)
        self.headers: list[tuple[str, str]] = []


class ConnectionLost(Exception):
    """The connection dropped before any response arrived."""


class SandboxError(ValueError):
    """Bad input to the sandbox itself. The message names the value and the cure."""


def invalid(message: str) -> AwsError:
    return AwsError("ValidationError", message)


def stale_request() -> AwsError:
    return AwsError("StaleRequestException", "Another operation has been performed on this StackSet in the meantime")
