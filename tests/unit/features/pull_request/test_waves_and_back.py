"""One plan file, from the first wave to production or back."""

import json

import pytest
from support.organization import AUDIT
from support.scenes import (
    BEFORE,
    CHANGE,
    NAME,
    OLD,
    R1,
    SECRET,
    WAVES,
    WITH_SECRET,
    A,
    B,
    C,
    by_account,
    failed,
    in_accounts,
    lacking,
    live,
    ok,
    operations,
    running,
    self_managed,
    warned,
)

WATCHED = {**CHANGE, "waves": WAVES, "wave_alarms": ["errors"], "wave_pause": 600}
PLAIN = {**CHANGE, "name": "plain"}


@pytest.fixture(autouse=True)
def _deployed(aws):
    self_managed(aws, A, B, C, **BEFORE)
    aws.world.set_alarm("errors")


def result_of(pipeline):
    return pipeline.text("result.md")


def test_the_comment_shows_each_wave_with_its_accounts_and_its_gate(pipeline):
    ok(pipeline.plan([{**WATCHED, "rollback": "previous"}]))
    assert not lacking(
        pipeline.text(),
        "wave 1: 1 (`dev` in us-east-1); wave 2: 1 (`prod-web` in us-east-1)",
        "| 1 | 1 | `dev` | us-east-1 | no alarm of `errors` |",
        "| 3 | 1 | `prod-data` | us-east-1 | no failure so far, a pause of 10 minutes, no alarm of `errors` |",
        "A failure, or the alarm `errors`, takes the change back.",
    )


def test_the_same_plan_file_goes_on_where_the_first_apply_stopped(aws, pipeline):
    sets = [WATCHED, {"name": "free", "template_body": OLD}, {"name": "later", "template_body": OLD, "after": [NAME]}]
    ok(pipeline.plan(sets))
    for _run in range(2):
        assert ok(pipeline.apply(sets, through_wave=1))["waves_left"] == 2
        assert (running(aws), bool(live(aws, "free")), live(aws, "later")) == ({C}, True, None)
        assert not lacking(
            result_of(pipeline),
            "2 waves left",
            "wave 1 of 3 done, 2 left",
            "until `baseline` is done",
            "apply_through_wave",
            "apply_rollback=yes",
        )
        assert "matches" not in result_of(pipeline)
    ok(pipeline.apply(sets, through_wave=99))
    assert (running(aws), bool(live(aws, "later")), pipeline.data("result.json")["waves_left"]) == ({A, B, C}, True, 0)
    assert not lacking(result_of(pipeline), "The plan is applied. ", "AWS now matches")


def test_an_instance_keeps_the_wave_that_the_reviewer_saw(aws, pipeline):
    sets = [{**CHANGE, "stack_instances": [in_accounts(A, B, C)], "waves": [{"percent": 33}, {"accounts": ["dev"]}]}]
    ok(pipeline.plan(sets))
    aws.world.make_inoperable(NAME, A, R1)
    ok(pipeline.apply(sets, through_wave=2))
    assert running(aws) == {C}


def test_the_second_apply_goes_back_from_the_plan_file_alone(aws, pipeline):
    sets = [{**WATCHED, "rollback": "previous"}]
    ok(pipeline.plan(sets))
    ok(pipeline.apply(sets, through_wave=1))
    aws.world.set_alarm("errors", "ALARM")
    failed(pipeline.apply(sets))
    assert not lacking(result_of(pipeline), "has failed, and was taken back", "errors is on", "Revert it or mend it")
    aws.is_idle(aws.stack_set, name=NAME, **BEFORE)
    aws.world.set_alarm("errors")
    ok(pipeline.apply(sets))
    assert [item["accounts"] for item in operations(aws)[-3:]] == [{C}, {A}, {B}]


def test_a_rollback_takes_back_every_set_that_the_plan_has_changed_and_no_other(aws, pipeline):
    for name in ("plain", "later"):
        self_managed(aws, A, B, **BEFORE, name=name)
    later, new = {**CHANGE, "name": "later", "after": [NAME]}, {"name": "new", "template_body": OLD}
    plain = {**PLAIN, "stack_instances": [in_accounts(A, AUDIT, parameter_overrides={"P": "own"})]}
    sets = [WATCHED, {**plain, "managed_execution": True}, later, new]
    ok(pipeline.plan(sets))
    ok(pipeline.apply(sets, through_wave=1))
    aws.world.set_alarm("errors", "ALARM")
    assert (ok(pipeline.apply(sets, rollback=True, check_mode=True))["changed"], aws.world.writes()) == (True, [])

    ok(pipeline.apply(sets, rollback=True))
    assert {call["params"]["StackSetName"] for call in aws.world.writes()} == {NAME, "plain"}
    assert not lacking(
        result_of(pipeline),
        "The plan is taken back",
        "keeps 1 new instance",
        "The set is new",
        "keeps the new `managed_execution`",
    )
    for name in (NAME, "plain"):
        aws.is_idle(aws.stack_set, name=name, **BEFORE)
    assert {item["account"]: item["overrides"] for item in live(aws, "plain")["instances"]} == {
        A: {},
        B: {},
        AUDIT: {"P": "own"},
    }
    assert not ok(pipeline.apply(sets, rollback=True))["changed"]
    assert failed(pipeline.apply(sets, ignore_alarms=True))["approval_void"]


def test_a_rollback_that_an_account_refuses_names_it_and_can_be_run_again(aws, pipeline):
    pipeline.merge([CHANGE])
    aws.world.fail_account(A, times=1)
    failed(pipeline.apply([CHANGE], rollback=True, operation_preferences={"max_concurrent_count": 1}))
    assert not lacking(
        result_of(pipeline), "taken back in part", "What still has the change", "`baseline`, in us-east-1: `prod-web`"
    )
    assert running(aws) == {A}
    ok(pipeline.apply([CHANGE], rollback=True))
    assert running(aws) == set()


def test_a_rollback_of_a_plain_update_that_failed_reaches_no_instance_that_it_had_not(aws, pipeline):
    ok(pipeline.plan([CHANGE]))
    aws.world.fail_account(B, times=1)
    failed(pipeline.apply([CHANGE], operation_preferences={"max_concurrent_count": 1}))
    ok(pipeline.apply([CHANGE], rollback=True))
    assert (running(aws), operations(aws)[-1]["accounts"]) == (set(), {A, B})


def test_an_old_plan_does_not_take_back_a_newer_one(aws, pipeline, tmp_path):
    pipeline.merge([CHANGE])
    ok(aws.stack_set(name=NAME, parameters={"P": "newer"}))
    assert "someone else has changed the set" in failed(pipeline.apply([CHANGE], rollback=True))["msg"]
    assert ("Nothing was taken back" in result_of(pipeline), aws.world.writes()) == (True, [])


def test_the_plan_says_beforehand_where_there_is_no_way_back(aws, pipeline):
    ok(
        aws.stack_set(
            name=NAME, template_body=f"{WITH_SECRET}Metadata:\n  Note: {SECRET}\n", parameters={"Token": SECRET}
        )
    )
    sets = [{"name": NAME, "template_body": WITH_SECRET, "parameters": {"Token": SECRET}}]
    pipeline.merge(sets)
    assert not lacking(pipeline.text(), "No way back", "repeats a hidden value")
    assert SECRET not in pipeline.text("plan.json")
    assert ("There is no way back" in failed(pipeline.apply(sets, rollback=True))["msg"], aws.world.writes()) == (
        True,
        [],
    )


def test_the_plan_says_what_a_later_rollback_would_have_to_be_allowed(aws, pipeline):
    sets = [{"name": NAME, "template_body": f"{OLD}  Data:\n    Type: AWS::S3::Bucket\n", "waves": WAVES}]
    ok(pipeline.plan(sets))
    assert "needs allow_destroy: [Data]" in pipeline.text().replace("`", "")
    ok(pipeline.apply(sets, through_wave=1))
    assert "allow_destroy" in failed(pipeline.apply(sets, rollback=True))["msg"]
    ok(pipeline.apply(sets, rollback=True, allow_destroy=["Data"]))
    assert set(by_account(aws, "template").values()) == {OLD}


def test_a_change_to_another_set_resumes_a_halted_rollout_in_its_waves_or_is_refused(aws, pipeline):
    sets, other = [{**WATCHED, "rollback": "previous"}], {"name": "other", "template_body": OLD}
    ok(pipeline.plan(sets))
    ok(pipeline.apply(sets, through_wave=1))
    assert "has halted" in failed(pipeline.plan([CHANGE, other], plan_dir=str(pipeline.folder / "elsewhere")))["msg"]
    waves = ok(pipeline.plan([*sets, other]))["plans"][NAME]["waves"]
    assert [wave["instances"] for wave in waves] == [{}, {R1: [A]}, {R1: [B]}]
    # The new plan has taken the way back over from the one that it replaced.
    ok(pipeline.apply([*sets, other], through_wave=2))
    ok(pipeline.apply([*sets, other], rollback=True))
    assert running(aws) == set()


def test_a_plan_file_of_version_1_has_no_way_back(pipeline):
    pipeline.merge([CHANGE])
    (pipeline.folder / "plan.json").write_text(json.dumps({**pipeline.data(), "version": 1}))
    assert "holds no old definition" in failed(pipeline.apply([CHANGE], rollback=True))["msg"]


@pytest.mark.parametrize("through_wave", [0, -1, "", "first"])
def test_a_bad_apply_through_wave_applies_nothing(aws, pipeline, through_wave):
    ok(pipeline.plan([WATCHED]))
    assert (
        "through_wave" in failed(pipeline.apply([WATCHED], through_wave=through_wave))["msg"],
        aws.world.writes(),
    ) == (True, [])


def test_a_new_plan_does_not_write_over_the_only_way_back(aws, pipeline):
    sets, halted = [{**WATCHED, "rollback": "previous"}], pipeline.folder / "halted-plan.json"
    ok(pipeline.plan(sets))
    ok(pipeline.apply(sets, through_wave=1))
    failed(pipeline.plan([{**WATCHED, "waves": []}]))
    ok(pipeline.plan(sets))
    assert warned(ok(pipeline.apply(sets, rollback=True)), "An earlier plan has begun the rollout")
    ok(pipeline.apply(sets, rollback=True, plan_file=str(halted)))
    assert running(aws) == set()
    ok(pipeline.plan(sets))
    assert not halted.exists()


def test_a_run_that_finds_the_first_wave_under_way_reports_its_own_work_and_checks_the_gates(aws, pipeline):
    ok(pipeline.plan([WATCHED]))
    aws.world.configure(operation_seconds=100)
    assert failed(pipeline.apply([WATCHED], wait_timeout=10))["timed_out"]
    assert "their gates" in failed(pipeline.apply([{**WATCHED, "wave_pause": 0}]))["msg"]
    ok(pipeline.apply([WATCHED]))
    assert "| done | updated 2 (" in result_of(pipeline)


def test_an_account_that_fails_the_change_and_the_rollback_has_its_cause_told_once(aws, pipeline):
    sets = [{**WATCHED, "rollback": "previous"}]
    ok(pipeline.plan(sets))
    aws.world.fail_account(A, "Quota used up")
    failed(pipeline.apply(sets))
    assert (result_of(pipeline).count("Quota used up"), "taken back in part" in result_of(pipeline)) == (1, True)
