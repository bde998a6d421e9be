"""The control over CloudWatch's alarms."""

from __future__ import annotations

from . import checks
from .api.alarms import TYPES
from .controls_calls import control
from .core import Core
from .environment import REGION
from .records import Alarm

_STATES = ("OK", "ALARM", "INSUFFICIENT_DATA")


class AlarmControls(Core):
    @control
    def set_alarm(
        self,
        name: str,
        state: str = "OK",
        account: str | None = None,
        region: str = REGION,
        type: str = "MetricAlarm",
        after_seconds: float = 0,
    ) -> None:
        """Create an alarm or change its state, now or later. It is in the management account, unless one is given."""
        value = checks.one_of("state", str(state).upper(), _STATES)
        reason = "Threshold Crossed" if value == "ALARM" else "Set by the sandbox"
        alarm = Alarm(checks.text("name", name), checks.one_of("type", type, TYPES), value, reason)
        with self._present() as world:
            owner = world.organization.management if account is None else checks.account_id("account", account)
            alarms = world.alarms.setdefault((owner, checks.region("region", region)), {})
            world.at(world.now + checks.number("after_seconds", after_seconds), lambda: alarms.update({name: alarm}))
