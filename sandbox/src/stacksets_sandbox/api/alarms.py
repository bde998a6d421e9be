"""CloudWatch's alarms. No metric drives them: an alarm has the state that it was last given."""

from __future__ import annotations

from ..errors import AwsError
from ..records import Alarm, Json
from .paging import paginate
from .request import Request, handles

TYPES = ("MetricAlarm", "CompositeAlarm", "LogAlarm")


def _own(request: Request) -> dict[str, Alarm]:
    return request.state.alarms.setdefault((request.caller.account, request.region), {})


@handles("DescribeAlarms", "cloudwatch")
def describe_alarms(request: Request) -> Json:
    params = request.params
    types, names = params.get("AlarmTypes") or ["MetricAlarm"], params.get("AlarmNames")

    def matches(alarm: Alarm) -> bool:
        named = alarm.name in names if names else alarm.name.startswith(params.get("AlarmNamePrefix", ""))
        return named and alarm.type in types and params.get("StateValue", alarm.state) == alarm.state

    request.params = {**params, "MaxResults": params.get("MaxRecords", 50)}
    page = paginate(
        request, "alarms", sorted(_own(request).values(), key=lambda alarm: alarm.name), lambda alarm: alarm, matches
    )
    found = page.pop("alarms")
    prefix = f"arn:{request.partition}:cloudwatch:{request.region}:{request.caller.account}:alarm:"
    for kind in TYPES:
        page[f"{kind}s"] = [
            {
                "AlarmName": alarm.name,
                "AlarmArn": prefix + alarm.name,
                "StateValue": alarm.state,
                "StateReason": alarm.reason,
            }
            for alarm in found
            if alarm.type == kind
        ]
    return page


@handles("PutMetricAlarm", "cloudwatch")
def put_metric_alarm(request: Request) -> Json:
    return _put(request, "MetricAlarm")


@handles("PutCompositeAlarm", "cloudwatch")
def put_composite_alarm(request: Request) -> Json:
    return _put(request, "CompositeAlarm")


def _put(request: Request, kind: str) -> Json:
    name = request.params["AlarmName"]
    _own(request).setdefault(name, Alarm(name, kind, "INSUFFICIENT_DATA", "Unchecked: Initial alarm creation"))
    return {}


@handles("SetAlarmState", "cloudwatch")
def set_alarm_state(request: Request) -> Json:
    alarm = _own(request).get(request.params["AlarmName"])
    if alarm is None:
        raise AwsError("ResourceNotFound", "The alarm does not exist", 404)
    alarm.state, alarm.reason = request.params["StateValue"], request.params["StateReason"]
    return {}


@handles("DeleteAlarms", "cloudwatch")
def delete_alarms(request: Request) -> Json:
    for name in request.params["AlarmNames"]:
        _own(request).pop(name, None)
    return {}
