"""Pauses and alarms stand between the waves, and no rerun gets round them."""

from itertools import pairwise

import pytest
from support.organization import MANAGEMENT
from support.scenes import (
    BEFORE,
    CHANGE,
    NAME,
    OLD,
    R1,
    R2,
    WAVES,
    A,
    B,
    C,
    before_call,
    failed,
    in_accounts,
    lacking,
    ok,
    operations,
    running,
    self_managed,
    warned,
)

TASK = {**CHANGE, "waves": WAVES}
WATCHED = {**TASK, "wave_alarms": ["errors"]}
ROLE = "OrganizationAccountAccessRole"


@pytest.fixture(autouse=True)
def _deployed(aws):
    self_managed(aws, A, B, C, **BEFORE)
    aws.world.set_alarm("errors")


def gaps(aws):
    waves = operations(aws)[1:]
    return [later["started"] - earlier["ended"] for earlier, later in pairwise(waves)]


def seconds_of(aws, **task):
    began = aws.world.clock.now()
    ok(aws.stack_set(**task))
    return aws.world.clock.now() - began


def test_a_pause_lies_between_two_waves_and_nowhere_else(aws):
    assert 1200 <= seconds_of(aws, **TASK, wave_pause=600) < 1300
    assert [600 <= gap < 650 for gap in gaps(aws)] == [True, True]
    assert seconds_of(aws, **TASK, wave_pause=600) < 50


@pytest.mark.parametrize("meanwhile", [0, 400, 5000])
def test_a_rerun_sits_out_what_is_left_of_a_pause(aws, meanwhile):
    assert seconds_of(aws, **TASK, wave_pause=600, through_wave=1) < 50
    aws.world.clock.sleep(meanwhile)
    ok(aws.stack_set(**TASK, wave_pause=600, through_wave=2))
    assert max(600, meanwhile) <= gaps(aws)[0] < max(600, meanwhile) + 50


def test_a_run_that_timed_out_in_a_pause_does_not_shorten_it(aws):
    result = failed(aws.stack_set(**TASK, wave_pause=600, wait_timeout=300, rollback="previous"))
    assert (result["timed_out"], result["waves_left"], running(aws)) == (True, 2, {C})
    ok(aws.stack_set(**TASK, wave_pause=600))
    assert min(gaps(aws)) >= 600


def test_the_retry_of_a_wave_does_not_pause_again(aws):
    aws.world.fail_account(A, times=1)
    failed(aws.stack_set(**TASK, wave_pause=600))
    assert seconds_of(aws, **TASK, wave_pause=600, through_wave=2) < 50


def test_a_wave_without_work_is_followed_by_no_pause(aws):
    groups = [in_accounts(B, parameter_overrides={"P": "own"})]
    assert seconds_of(aws, name=NAME, stack_instances=groups, waves=WAVES, wave_pause=600) < 50


@pytest.mark.parametrize("kind", ["MetricAlarm", "CompositeAlarm", "LogAlarm"])
def test_an_alarm_that_is_on_lets_nothing_be_written(aws, kind):
    aws.world.set_alarm("errors", "ALARM", type=kind)
    assert warned(ok(aws.stack_set(**WATCHED, check_mode=True)), "errors is on", "A real run fails")
    result = failed(aws.stack_set(**WATCHED, rollback="previous"))
    assert (result["changed"], result["waves_left"], aws.world.writes()) == (False, 3, [])
    assert not lacking(result["msg"], "The alarm errors is on: Threshold Crossed", "ignore_alarms")
    assert warned(ok(aws.stack_set(**WATCHED, ignore_alarms=True)), "ignore_alarms lets the waves pass")


def test_an_alarm_that_comes_and_goes_within_a_pause_halts(aws):
    aws.world.set_alarm("errors", "ALARM", after_seconds=300)
    aws.world.set_alarm("errors", "OK", after_seconds=330)
    result = failed(aws.stack_set(**WATCHED, wave_pause=600))
    assert (result["waves_left"], result["alarms"][0]["state"], running(aws)) == (2, "ALARM", {C})


@pytest.mark.parametrize(("wave", "left"), [(1, 2), (2, 1), (3, 0)])
def test_an_alarm_after_any_wave_fails_that_run_and_every_rerun(aws, monkeypatch, wave, left):
    before_call(aws, monkeypatch, "UpdateStackSet", lambda: aws.world.set_alarm("errors", "ALARM"), skip=wave - 1)
    for changed in (True, False):
        result = failed(aws.stack_set(**WATCHED))
        assert (result["changed"], result["waves_left"], len(running(aws))) == (changed, left, wave)


def test_a_run_that_stops_at_a_wave_reads_the_alarms_after_it(aws, monkeypatch):
    before_call(aws, monkeypatch, "UpdateStackSet", lambda: aws.world.set_alarm("errors", "ALARM"))
    assert "errors is on" in failed(aws.stack_set(**WATCHED, through_wave=1))["msg"]


def test_insufficient_data_passes_and_is_reported(aws):
    aws.world.set_alarm("errors", "INSUFFICIENT_DATA")
    result = ok(aws.stack_set(**WATCHED))
    assert result["alarms"] == [{"name": "errors", "region": R1, "account": None, "state": "INSUFFICIENT_DATA"}]
    assert warned(result, "errors has insufficient data")


@pytest.mark.parametrize("alarm", ["Errors", {"name": "errors", "region": R2}], ids=str)
@pytest.mark.parametrize("ignore", [False, True])
def test_a_missing_alarm_is_an_error_before_the_first_write(aws, alarm, ignore):
    task = {**TASK, "wave_alarms": ["errors", alarm], "ignore_alarms": ignore}
    assert warned(ok(aws.stack_set(**task, check_mode=True)), "there is no alarm")
    assert ("there is no alarm" in failed(aws.stack_set(**task))["msg"], aws.world.writes()) == (True, [])


def test_an_alarm_that_can_no_longer_be_read_halts_and_takes_nothing_back(aws, monkeypatch):
    before_call(
        aws, monkeypatch, "UpdateStackSet", lambda: aws.world.inject("denied", action="DescribeAlarms", times=-1)
    )
    result = failed(aws.stack_set(**WATCHED, rollback="previous"))
    assert ("lets nothing pass" in result["msg"], running(aws)) == (True, {C})


@pytest.mark.parametrize(
    "alarm",
    [
        {"name": "5xx in web", "account": A, "region": R2},
        {"name": "5xx in web", "account": "prod-web", "region": R2},
        f"arn:aws:cloudwatch:{R2}:{A}:alarm:5xx in web",
    ],
    ids=["id", "name", "ARN"],
)
def test_an_alarm_in_another_account_is_read_through_the_member_role(aws, alarm):
    task = {**TASK, "wave_alarms": [alarm], "member_role_name": ROLE, "wave_pause": 100}
    aws.world.set_alarm("5xx in web", "OK", A, R2)
    aws.world.set_alarm("5xx in web", "ALARM", A, R2, after_seconds=60)
    assert ("is on" in failed(aws.stack_set(**task))["msg"], running(aws)) == (True, {C})
    assert len(aws.world.calls("sts", "AssumeRole")) == 1
    aws.world.deny_assume_role(A)
    assert "lets nothing pass" in aws.refuses(aws.stack_set, **task, ignore_alarms=True)


def test_the_caller_s_own_account_needs_no_role(aws):
    ok(aws.stack_set(**TASK, wave_alarms=[{"name": "errors", "account": MANAGEMENT}]))


@pytest.mark.parametrize("runner", ["task", "entry"])
def test_an_idle_task_makes_one_more_call_for_each_region_and_hundred_alarms(aws, deploy, runner):
    alarms = [*({"name": f"a{number}"} for number in range(100)), {"name": "far", "region": R2}]
    for alarm in alarms:
        aws.world.set_alarm(**alarm)
    task = aws.stack_set if runner == "task" else lambda **entry: deploy(stack_sets=entry)
    aws.world.clock.sleep(3600)
    aws.is_idle(task, name=NAME, **BEFORE)
    plain = [call["action"] for call in aws.world.calls()]
    gated = {"waves": [{"organizational_unit_ids": ["/Workloads/Dev"]}], "wave_alarms": alarms, "rollback": "previous"}
    aws.is_idle(task, name=NAME, **BEFORE, **gated)
    assert [call["action"] for call in aws.world.calls()] == [*plain, "DescribeAlarms", "DescribeAlarms"]


def test_without_waves_the_alarms_and_the_rollback_still_hold(aws, monkeypatch):
    before_call(aws, monkeypatch, "UpdateStackSet", lambda: aws.world.set_alarm("errors", "ALARM"))
    result = failed(aws.stack_set(**{**WATCHED, "waves": "none"}, rollback="previous"))
    assert (result["rolled_back"], running(aws)) == (True, set())


def test_a_missing_alarm_of_one_entry_keeps_every_set_from_being_written(aws, deploy):
    entries = [{"name": "other", "template_body": OLD}, {**TASK, "wave_alarms": ["gone"]}]
    assert ("there is no alarm 'gone'" in failed(deploy(stack_sets=entries))["msg"], aws.world.writes()) == (True, [])


def test_an_idle_entry_fails_while_its_alarm_is_on(aws, deploy):
    ok(deploy(stack_sets=WATCHED))
    aws.world.set_alarm("errors", "ALARM")
    assert "errors is on" in failed(deploy(stack_sets={**WATCHED, "rollback": "previous"}))["msg"]
    assert running(aws) == {A, B, C}
