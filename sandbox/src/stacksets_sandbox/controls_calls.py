"""Controls over the sandbox as a whole and the calls that reach it: the log, speed, switches and faults."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import asdict, fields, replace
from typing import Any, TypeVar

from . import checks, shapes
from .clock import ManualClock
from .core import Core, plain_copy
from .errors import SandboxError
from .faults import FAULTS, Fault
from .identity import access_key_of
from .moto_bridge import SERVICES
from .organization_file import OrganizationSource, load_organization
from .records import Json
from .state import Settings, State
from .switches import SwitchValue, checked_value

Method = TypeVar("Method", bound=Callable[..., Any])
CONTROLS: list[str] = []
_ALL_SERVICES = ("account", "cloudformation", "cloudwatch", "organizations", *SERVICES[1:])


def control(method: Method) -> Method:
    """Make a method reachable as `POST /_sandbox/<name>` too."""
    CONTROLS.append(method.__name__)
    return method


class CallControls(Core):
    @control
    def access_key(self, account_id: str | None = None) -> str:
        """The dummy key that makes a call come from this account; by default the management account."""
        management = self._state.organization.management
        return access_key_of(management if account_id is None else checks.account_id("account_id", account_id))

    @control
    def calls(self, service: str | None = None, action: str | None = None) -> list[Json]:
        with self._lock:
            return [
                plain_copy(entry)
                for entry in self._state.calls
                if service in (None, entry["service"]) and action in (None, entry["action"])
            ]

    @control
    def writes(self) -> list[Json]:
        """The calls that tried to change something, refused ones included."""
        with self._lock:
            return [plain_copy(entry) for entry in self._state.calls if entry["write"]]

    @control
    def clear_calls(self) -> None:
        with self._lock:
            self._state.calls.clear()

    @control
    def reset(self, organization: OrganizationSource = None) -> None:
        """Forget everything, speed and switches too. The organization is this one, or the one from the start."""
        loaded = load_organization(self._source if organization is None else organization)
        with self._lock:
            self._state = State(loaded, self.clock.now())

    @control
    def configure(self, **settings: float | None) -> Json:
        """Change the given settings, and return all of them. Operations that already run keep their speed."""
        checks.mapping("configure", settings, [field.name for field in fields(Settings)])
        changes: Json = {key: value if value is None else checks.number(key, value) for key, value in settings.items()}
        speeds = [key for key in ("operation_seconds", "instance_seconds") if changes.get(key) is not None]
        if len(speeds) > 1:
            raise SandboxError("operation_seconds and instance_seconds are both given: give only one of them")
        if speeds:
            changes = {"operation_seconds": None, "instance_seconds": None, **changes}
        with self._present() as state:
            new = replace(state.settings, **changes)
            new.latency, new.lag_seconds = new.latency or 0.0, new.lag_seconds or 0.0
            if new.operation_seconds is None and new.instance_seconds is None:
                new.operation_seconds = Settings.operation_seconds
            state.settings = new
            return asdict(new)

    @control
    def set_switch(self, name: str, value: SwitchValue) -> None:
        with self._present() as state:
            state.switches[name] = checked_value(name, value)

    @control
    def switches(self) -> dict[str, SwitchValue]:
        return dict(self._state.switches)

    @control
    def inject(
        self,
        kind: str,
        action: str | Sequence[str] | None = None,
        times: int | None = 1,
        skip: int = 0,
        *,
        service: str | None = None,
        account: str | None = None,
        code: str | None = None,
        message: str | None = None,
        status: int | None = None,
    ) -> None:
        """Let `skip` matching calls pass, then hit `times` of them (None: all) with a fault from FAULTS."""
        fault = Fault(
            checks.one_of("kind", kind, FAULTS),
            tuple(_checked_action(name) for name in checks.one_or_many("action", action)),
            checks.times(times),
            checks.count("skip", skip),
            service=service and checks.one_of("service", service, _ALL_SERVICES),
            account=None if account is None else checks.account_id("account", account),
            code=code and checks.text("code", code),
            message=message and checks.text("message", message),
        )
        if status is not None:
            fault.status = int(checks.text("status", str(status), "[45][0-9][0-9]", "an HTTP status from 400 to 599"))
        with self._lock:
            self._state.faults.injected.append(fault)

    @control
    def clear_faults(self) -> None:
        with self._lock:
            self._state.faults.injected.clear()

    @control
    def expire_credentials(self) -> None:
        """End every assumed-role session now."""
        with self._present() as state:
            state.identities.expire_sessions(state.now)

    @control
    def settle(self) -> None:
        """Move a ManualClock on until no operation is left, or wait that long on a real one."""
        while True:
            with self._present() as state:
                due = state.next_event_time() if state.rollouts or state.busy_stacks else None
            if due is None:
                return
            pause = max(0.0, due - self.clock.now())
            self.clock.sleep(pause if isinstance(self.clock, ManualClock) else min(pause, 0.05))


def _checked_action(value: object) -> str:
    """A misspelt action would never match, and the test that relies on it would pass for nothing."""
    pattern = checks.text("action", value)
    service, _, action = pattern.rpartition(":")
    services = [checks.one_of("the service in action", service, _ALL_SERVICES)] if service else _ALL_SERVICES
    if "*" in action or any(action in shapes.service_model(name).operation_names for name in services):
        return pattern
    raise SandboxError(
        f"action is {value!r}: give an AWS action such as ListStackInstances, or a pattern such as List*"
    )
