"""The gates before each wave: the pause, and the alarms.

Both are worked out from AWS alone, so that no rerun skips a gate which a killed run had yet to pass.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from ..._aws.alarms import AlarmState, read_alarms
from ..._aws.organizations import OrganizationReader, SharedReads
from ..._aws.stack_sets import StackSetApi
from ..._engine.context import Context
from ..._model.errors import Failure, StackSetError, listing
from ..._model.ids import ACCOUNT_ID
from ..._model.live import Live, Operation, Place
from ..._model.operation_ids import Kind, kind_of, newest_first
from ..._model.wanted import WaveScope
from ..._results.views import View
from .division import Wave
from .request import WantedAlarm

# No alarm has a shorter period.
_POLL_SECONDS = 10
_WAVE_KINDS = (Kind.UPDATE, Kind.SECRETS, Kind.RETRY, Kind.CREATE, Kind.OVERRIDE)


class Alarms:
    def __init__(self, context: Context, alarms: Sequence[WantedAlarm]) -> None:
        self._context = context
        self._shared = context.shared or SharedReads()
        self._alarms = alarms
        self._states: dict[WantedAlarm, AlarmState] = {}

    def read(self) -> list[str]:
        """Read every alarm, and return what is wrong with each one that cannot be found."""
        homes: dict[tuple[str | None, str], list[WantedAlarm]] = {}
        try:
            for alarm in self._alarms:
                homes.setdefault((self._account(alarm), alarm.region or self._context.aws.region), []).append(alarm)
            found = self._context.aws.each(lambda home: self._read(*home, homes[home]), homes)
        except StackSetError as error:
            if error.ends_task:
                raise
            message = f"wave_alarms cannot be read, and so lets nothing pass. {error.message}"
            raise StackSetError(message, Failure.UNREADABLE_ALARM, error.code) from None
        self._states = {
            alarm: found[home][alarm.name] for home in homes for alarm in homes[home] if alarm.name in found[home]
        }
        return [
            f"wave_alarms: there is no alarm {listing(map(repr, missing))} in "
            f"{f'account {account}' if account else 'the account of the credentials'} and {region}. Correct its name, "
            "region or account. A composite alarm shows only where cloudwatch:DescribeAlarms is allowed on *."
            for (account, region), alarms in homes.items()
            if (missing := [alarm.name for alarm in alarms if alarm not in self._states])
        ]

    def check(self, context: Context) -> None:
        if missing := self.read():
            raise StackSetError(" ".join(missing), Failure.UNREADABLE_ALARM)
        self.judge(context)

    def judge(self, context: Context, halts: bool = True) -> None:
        """Go by the last read. Unless it `halts`, an alarm that is on only gives a warning."""
        for alarm, state in self._states.items():
            if state.value == "INSUFFICIENT_DATA":
                context.warn(f"The alarm {alarm} has insufficient data, which lets the waves pass.")
        on = {alarm: state for alarm, state in self._states.items() if state.value not in ("OK", "INSUFFICIENT_DATA")}
        if not on:
            return
        reason = context.secrets.scrub(next(iter(on.values())).reason).rstrip(".")
        problem = f"The alarm {listing(on)} is on{f': {reason}' * bool(reason)}."
        cure = "To let a fix through, set ignore_alarms: true, which a playbook takes as stacksets_ignore_alarms."
        if context.ignore_alarms:
            context.warn(f"{problem} ignore_alarms lets the waves pass.")
        elif halts:
            raise StackSetError(f"{problem} {cure}", Failure.ALARM)
        else:
            context.warn(f"{problem} A real run fails for as long as it is. {cure}")

    def view(self) -> list[View]:
        region = self._context.aws.region
        return [
            {"name": alarm.name, "region": alarm.region or region, "account": alarm.account, "state": state.value}
            for alarm, state in self._states.items()
        ]

    def _account(self, alarm: WantedAlarm) -> str | None:
        """Return None for the caller's own account."""
        aws, account = self._context.aws, alarm.account
        if account and not ACCOUNT_ID.fullmatch(account):
            account = OrganizationReader(aws, self._shared).read().account_id(account, "wave_alarms.account")
        is_own = account is None or account == self._shared.once("caller", aws.caller_arn).split(":")[4]
        return None if is_own else account

    def _read(self, account: str | None, region: str, alarms: list[WantedAlarm]) -> Mapping[str, AlarmState]:
        names = list(dict.fromkeys(alarm.name for alarm in alarms))
        return read_alarms(self._context.members.gateway(account) if account else self._context.aws, region, names)


class Gates:
    def __init__(self, context: Context, api: StackSetApi, waves: Sequence[Wave], pause: int, alarms: Alarms) -> None:
        self._context = context
        self._api = api
        self._waves = waves
        self._pause = pause
        self._alarms = alarms
        self._passed: WaveScope | None = None
        # The number of the wave that is under way, or whose gate is.
        self.reached = 0

    def hold(self, scope: WaveScope, live: Live, wrote: bool) -> bool:
        """Return once the wave may begin, and say whether that has taken a pause."""
        if scope is self._passed:
            return False
        seconds = 0.0
        if self._pause and scope.number != self.reached:
            seconds = self._pause if wrote else self._left_of_pause(scope.number, live)
        self.reached, deadline = scope.number, self._context.deadline
        end = deadline.clock.now() + seconds
        self._alarms.check(self._context)
        while (left := end - deadline.clock.now()) > 0:
            step = min(left, _POLL_SECONDS, max(1, seconds / 10))
            deadline.pause(step, f"the pause before wave {scope.number} to end")
            self._alarms.check(self._context)
        self._passed = scope
        return seconds > 0

    def _left_of_pause(self, number: int, live: Live) -> float:
        """The pause began when the newest operation ended that was on earlier waves alone."""
        earlier = {place for wave in self._waves[: number - 1] for place in wave.places}
        now = self._context.deadline.clock.now()
        for operation in newest_first(self._operations(earlier, live)) if earlier else ():
            age = max(0.0, now - operation.ended.timestamp()) if operation.ended else 0.0
            if age < self._pause and self._was_on(operation, earlier):
                return self._pause - age
        return 0.0

    def _operations(self, earlier: set[Place], live: Live) -> list[Operation]:
        """An instance can name an operation that the list does not show yet."""
        named = {live.instances[place].last_operation_id for place in earlier & live.instances.keys()}
        own = [key for key in {*named, *live.operations} if key and kind_of(key) in _WAVE_KINDS]
        return [found for key in own if (found := live.operations.get(key) or self._api.operation(key))]

    def _was_on(self, operation: Operation, earlier: set[Place]) -> bool:
        # Results that lag make the pause longer, and never shorter.
        reached = {item.place for item in self._api.results(operation.operation_id) if item.status == "SUCCEEDED"}
        return reached <= earlier and (bool(reached) or not operation.failed_count) and operation.total_count != 0
