"""A rollback gets there, or names every instance that it has not restored."""

import json

import pytest
from support.scenes import (
    ALL_AT_ONCE,
    BEFORE,
    CHANGE,
    NAME,
    NEW,
    OLD,
    OTHER_SECRET,
    R1,
    R2,
    SECRET,
    WAVES,
    WITH_SECRET,
    A,
    B,
    C,
    after,
    before_call,
    by_account,
    failed,
    in_accounts,
    lacking,
    live,
    ok,
    operations,
    running,
    self_managed,
    template,
    warned,
)

TASK = {**CHANGE, "waves": WAVES, "rollback": "previous"}
ONE_BY_ONE = {"operation_preferences": {"max_concurrent_count": 1, "failure_tolerance_count": 0}}


@pytest.fixture
def deployed(aws):
    self_managed(aws, A, B, C, **BEFORE)


def trip_after_wave(aws, monkeypatch, action="UpdateStackSet", wave=1):
    aws.world.set_alarm("errors")
    before_call(aws, monkeypatch, action, lambda: aws.world.set_alarm("errors", "ALARM"), skip=wave - 1)
    return {"waves": WAVES, "wave_alarms": ["errors"], "rollback": "previous"}


@pytest.mark.parametrize("by", ["entry", "role"])
def test_an_account_that_fails_every_update_does_not_keep_the_canary_on_the_change(aws, deployed, roll_out, by):
    aws.world.fail_account(A)
    if by == "entry":
        result = failed(aws.stack_set(**TASK, **ONE_BY_ONE, ignore_failed_instances=False))
    else:
        back = failed(failed(roll_out({**CHANGE, **ONE_BY_ONE}, waves=WAVES, rollback="previous")).go_back())
        result = back["stack_sets"][NAME]
    assert (running(aws), result["not_restored"]) == (set(), {R1: [A]})
    assert f"The change is still in 1 instance, or may be: {A} in {R1}." in result["msg"]
    assert [item["accounts"] for item in operations(aws)[3:]] == [{A, C}, {B}]
    assert by_account(aws, "status") == {A: "OUTDATED", B: "CURRENT", C: "CURRENT"}


def test_a_rollback_ignores_the_alarm_that_caused_it(aws, deployed, monkeypatch):
    result = failed(aws.stack_set(**CHANGE, **trip_after_wave(aws, monkeypatch), wave_pause=600))
    assert (result["rolled_back"], result["not_restored"], len(result["operations"])) == (True, {}, 3)
    assert not lacking(result["msg"], "errors is on", "The change was taken back.")
    aws.is_idle(aws.stack_set, name=NAME, **BEFORE)


def test_an_account_that_is_suspended_with_the_change_is_named(aws, deployed, tmp_path):
    task = {**TASK, "rollback_backup": str(tmp_path)}
    ok(aws.stack_set(**task, through_wave=2))
    aws.world.suspend_account(A)
    aws.world.fail_account(B, times=1)
    assert (failed(aws.stack_set(**task))["not_restored"], running(aws)) == ({R1: [A]}, {A})


def test_the_description_comes_back(aws, monkeypatch):
    self_managed(aws, A, B, C, **BEFORE, description="Before")
    failed(aws.stack_set(**CHANGE, description="After", **trip_after_wave(aws, monkeypatch)))
    assert live(aws)["description"] == "Before"


@pytest.mark.parametrize("change", [CHANGE, {"name": NAME}], ids=["with a definition", "alone"])
@pytest.mark.parametrize("by", ["entry", "role"])
def test_the_overrides_that_the_waves_changed_come_back(aws, deployed, monkeypatch, roll_out, change, by):
    ok(aws.instances(name=NAME, **in_accounts(B, C, parameter_overrides={"P": "own"})))
    change = {**change, "override_rules": [{"parameter_overrides": {"P": "ruled"}}]}
    if by == "entry":
        assert failed(aws.stack_set(**change, **trip_after_wave(aws, monkeypatch, "UpdateStackInstances", 2)))[
            "rolled_back"
        ]
    else:
        ok(roll_out(change, 2, waves=WAVES, waves_cover="everything", rollback="previous").go_back())
    assert by_account(aws, "overrides") == {A: {}, B: {"P": "own"}, C: {"P": "own"}}
    assert (by_account(aws, "parameters")[A], running(aws)) == ({"P": "old"}, set())


def test_overrides_that_only_the_new_template_allows_go_back_first(aws, monkeypatch):
    old, new = (template(Size={"Default": "s", "AllowedValues": sizes}) for sizes in (["s"], ["s", "xl"]))
    self_managed(aws, A, B, C, template_body=old)
    change = {"name": NAME, "template_body": new, "override_rules": [{"parameter_overrides": {"Size": "xl"}}]}
    result = failed(aws.stack_set(**change, **trip_after_wave(aws, monkeypatch)))
    assert (result["not_restored"], by_account(aws, "template")[C], by_account(aws, "overrides")[C]) == ({}, old, {})


def test_the_overrides_of_a_dropped_parameter_come_back_with_it(aws, monkeypatch):
    self_managed(aws, A, B, C, template_body=template(Size={"Default": "s"}))
    ok(aws.instances(name=NAME, **in_accounts(B, C, parameter_overrides={"Size": "xl"})))
    failed(aws.stack_set(name=NAME, template_body=NEW, **trip_after_wave(aws, monkeypatch)))
    assert {account: values["Size"] for account, values in by_account(aws, "parameters").items()} == {
        A: "s",
        B: "xl",
        C: "xl",
    }


def test_a_later_run_restores_overrides_from_the_backup_but_leaves_a_hotfix(aws, deployed, roll_out, tmp_path):
    change = {"name": NAME, "override_rules": [{"parameter_overrides": {"P": "ruled"}}]}
    for through_wave in (1, 2):
        ok(aws.stack_set(**change, waves=WAVES, through_wave=through_wave, rollback_backup=str(tmp_path)))
    ok(aws.instances(name=NAME, **in_accounts(A, parameter_overrides={"P": "hotfix"})))
    back = ok(roll_out(change, rollback="previous", rollback_when="now", backup=str(tmp_path)))
    assert warned(back.plan, "leaves the overrides of", A)
    assert by_account(aws, "overrides") == {A: {"P": "hotfix"}, B: {}, C: {}}
    assert [json.loads(path.read_text())["version"] for path in tmp_path.iterdir()] == [2]


def test_new_instances_and_hidden_values_stay_and_are_named(aws, monkeypatch):
    self_managed(aws, A, B, C, template_body=WITH_SECRET, parameters={"Token": SECRET})
    change = {"name": NAME, "parameters": {"P": "new", "Token": OTHER_SECRET}}
    change["stack_instances"] = [in_accounts(A, B, C, regions=[R1, R2])]
    result = failed(aws.stack_set(**change, **trip_after_wave(aws, monkeypatch)))
    assert warned(result, "keeps 1 new instance", f"{C} in {R2}")
    assert warned(result, "keeps the values of Token")
    assert (running(aws), running(aws, R2), by_account(aws, "parameters")[A]["Token"]) == (set(), set(), SECRET)


def test_a_parameter_that_the_change_hides_by_name_does_not_stop_the_rollback(aws, deployed, monkeypatch):
    change = {"name": NAME, "template_body": template(Quiet={}), "parameters": {"P": "old", "Quiet": "hush-hush"}}
    result = failed(aws.stack_set(**change, no_log_parameters="Quiet", **trip_after_wave(aws, monkeypatch)))
    assert (result["not_restored"], by_account(aws, "template")[C]) == ({}, OLD)


def test_a_resumed_rollout_needs_its_backup_and_then_goes_back_when_the_alarm_is_on(aws, deployed, tmp_path):
    aws.world.set_alarm("errors")
    task = {**TASK, "wave_alarms": "errors"}
    ok(aws.stack_set(**task, through_wave=1, rollback_backup=str(tmp_path)))
    assert not lacking(aws.refuses(aws.stack_set, **task), "did not begin the rollout", "take rollback out")
    aws.world.set_alarm("errors", "ALARM")
    assert (failed(aws.stack_set(**task, rollback_backup=str(tmp_path)))["rolled_back"], running(aws)) == (True, set())


@pytest.mark.parametrize("backup", [False, True])
def test_the_failed_retry_of_one_instance_does_not_undo_a_finished_rollout(aws, deployed, tmp_path, backup):
    task = {**TASK, "rollback_backup": str(tmp_path) if backup else ""}
    aws.world.fail_account(B)
    ok(aws.stack_set(**task, operation_preferences=ALL_AT_ONCE, ignore_failed_instances=True))
    assert (B in failed(aws.stack_set(**task))["msg"], running(aws)) == (True, {A, C})


def test_a_template_that_repeats_a_secret_is_neither_saved_nor_sent_masked(aws, monkeypatch, tmp_path):
    leaky = f"{WITH_SECRET}Metadata:\n  Note: {SECRET}\n"
    task = self_managed(aws, A, B, C, template_body=leaky, parameters={"Token": SECRET})
    task.update(trip_after_wave(aws, monkeypatch), rollback_backup=str(tmp_path))
    assert "repeats a hidden value" in aws.refuses(aws.stack_set, **{**task, "template_body": WITH_SECRET})
    ok(aws.stack_set(**{**task, "parameters": {"Token": SECRET, "P": "new"}}, through_wave=1, ignore_alarms=True))
    assert [SECRET in path.read_text() for path in tmp_path.iterdir()] == [False]
    failed(aws.stack_set(**{**task, "parameters": {"Token": SECRET, "P": "new"}}))
    assert (live(aws)["template"], running(aws)) == (leaky, set())


def test_a_hotfix_of_the_definition_is_not_taken_back(aws, deployed, monkeypatch):
    def hotfix():
        ok(aws.stack_set(name=NAME, parameters={"P": "hotfix"}, update_targets={"accounts": [C]}))
        aws.world.set_alarm("errors", "ALARM")

    aws.world.set_alarm("errors")
    after(aws, monkeypatch, 300, hotfix)
    result = failed(aws.stack_set(**TASK, wave_alarms="errors", wave_pause=600))
    assert not lacking(result["msg"], "was not taken back", "someone else has changed the set")
    assert (result["rolled_back"], by_account(aws, "parameters")[C]) == (False, {"P": "hotfix"})


def test_a_hidden_override_that_the_change_took_away_is_named_and_holds_nothing_up(aws, monkeypatch):
    groups = [in_accounts(A, B, C, parameter_overrides={"Token": OTHER_SECRET, "P": "own"})]
    self_managed(aws, template_body=WITH_SECRET, parameters={"Token": SECRET}, stack_instances=groups)
    result = failed(
        aws.stack_set(name=NAME, override_rules=[], **trip_after_wave(aws, monkeypatch, "UpdateStackInstances"))
    )
    assert warned(result, f"cannot give {C} in {R1} the hidden overrides")
    assert [by_account(aws, "overrides")[account] for account in (A, C)] == [
        groups[0]["parameter_overrides"],
        {"P": "own"},
    ]
