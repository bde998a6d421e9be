"""Reads the states of CloudWatch alarms."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from .gateway import Gateway

_NAMES_IN_A_CALL = 100


class AlarmState(NamedTuple):
    # It is OK, ALARM or INSUFFICIENT_DATA.
    value: str
    reason: str


def read_alarms(aws: Gateway, region: str, names: Sequence[str]) -> dict[str, AlarmState]:
    """An alarm that does not exist is left out. So is a composite one, for a caller who may not read all alarms."""
    # Without the types, AWS gives only metric alarms.
    types = aws.choices("cloudwatch", "AlarmType")
    found = {}
    for start in range(0, len(names), _NAMES_IN_A_CALL):
        request = {"AlarmNames": names[start : start + _NAMES_IN_A_CALL], "AlarmTypes": types, "MaxRecords": 100}
        for reply in aws.replies("cloudwatch", "DescribeAlarms", request, region=region):
            for alarm in (alarm for kind in types for alarm in reply.get(f"{kind}s") or ()):
                found[alarm["AlarmName"]] = AlarmState(alarm.get("StateValue", ""), alarm.get("StateReason", ""))
    return found
