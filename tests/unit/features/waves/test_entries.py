"""The option `waves` of cfn_stack_set, and so of every entry."""

import pytest
from ansible_collections.stacksets.aws.plugins.module_utils._model.operation_ids import read_mark
from stacksets_sandbox import SWITCHES
from support.organization import AUDIT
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
    approved,
    by_account,
    deleted,
    diff_text,
    failed,
    grid,
    in_accounts,
    lacking,
    live,
    ok,
    operations,
    places,
    running,
    self_managed,
    warned,
)

EVERYONE = (A, B, C)


@pytest.fixture(autouse=True)
def _deployed(aws):
    self_managed(aws, *EVERYONE, **BEFORE)


def reached(aws):
    return [item["accounts"] for item in operations(aws)[1:]]


def test_each_wave_takes_one_operation(aws):
    result = aws.converges(aws.stack_set, **CHANGE, waves=WAVES)
    assert reached(aws) == [{C}, {A}, {B}]
    assert result["plan"]["waves"] == [
        {"number": number, "count": 1, "instances": {R1: [account]}} for number, account in enumerate((C, A, B), 1)
    ]
    assert (result["waves_left"], running(aws)) == (0, set(EVERYONE))
    assert f"2: 1 instance, in {A}" in diff_text(result)


def test_a_later_run_goes_on_from_the_wave_at_which_one_stopped(aws):
    assert aws.converges(aws.stack_set, **CHANGE, waves=WAVES, through_wave=1)["waves_left"] == 2
    assert running(aws) == {C}
    assert aws.is_idle(aws.stack_set, **CHANGE, waves=WAVES, through_wave=1)["waves_left"] == 2
    assert not ok(aws.stack_set(**CHANGE, waves=WAVES, through_wave=1, check_mode=True))["changed"]
    rest = aws.converges(aws.stack_set, **CHANGE, waves=WAVES)
    assert ([wave["count"] for wave in rest["plan"]["waves"]], reached(aws)) == ([0, 1, 1], [{C}, {A}, {B}])


def test_overrides_and_new_instances_go_through_the_waves_and_removals_come_last(aws):
    groups = [in_accounts(A, C, AUDIT, regions=[R1, R2], parameter_overrides={"P": "own"})]
    task = {**CHANGE, "stack_instances": groups, "purge_instances": True, "max_deletions": 1, "waves": WAVES}
    ok(aws.stack_set(**task, through_wave=1))
    assert places(aws) == grid(EVERYONE) | {(C, R2)}
    assert by_account(aws, "overrides") == {A: {}, B: {}, C: {"P": "own"}}
    aws.converges(aws.stack_set, **task)
    assert [(item["action"], item["accounts"]) for item in operations(aws)[-2:]] == [
        ("CREATE", {AUDIT}),
        ("DELETE", {B}),
    ]
    assert deleted(aws) == {(B, R1)}


def test_nothing_is_removed_after_the_last_wave_has_failed(aws):
    task = {**CHANGE, "stack_instances": [in_accounts(A, C)], "purge_instances": True, "max_deletions": 1}
    aws.world.fail_account(A)
    assert (failed(aws.stack_set(**task, waves=WAVES[:1]))["waves_left"], deleted(aws)) == (1, set())


def test_a_new_set_is_created_in_waves(aws):
    task = {
        **CHANGE,
        "name": "new",
        "stack_instances": [in_accounts(*EVERYONE)],
        "waves": WAVES,
        "rollback": "previous",
    }
    task = approved(aws.stack_set, **task)
    assert ok(aws.stack_set(**task, through_wave=1))["waves_left"] == 2
    ok(aws.stack_set(**task))
    assert [item["accounts"] for item in operations(aws, "new")] == [{C}, {A}, {B}]


def test_a_change_that_reaches_no_instance_waits_for_no_wave(aws):
    result = aws.converges(aws.stack_set, name=NAME, managed_execution=True, waves=WAVES, through_wave=1)
    assert (result["waves_left"], live(aws)["managed_execution"]) == (0, True)


def test_a_first_wave_whose_instances_all_go_is_passed(aws):
    task = {**CHANGE, "stack_instances": [in_accounts(A, B)], "purge_instances": True, "max_deletions": 1}
    aws.converges(aws.stack_set, **task, waves=WAVES)
    assert reached(aws) == [{A}, {B}, {C}]


def test_a_failure_halts_the_later_waves_and_a_rerun_resumes(aws):
    aws.world.fail_account(A, times=1)
    result = failed(aws.stack_set(**CHANGE, waves=WAVES, operation_preferences=ALL_AT_ONCE))
    assert (result["waves_left"], result["changed"], running(aws)) == (2, True, {C})
    assert not lacking(result["msg"], A, "has halted, with 2 waves left")
    ok(aws.stack_set(**CHANGE, waves=WAVES))
    assert reached(aws) == [{C}, {A}, {A}, {B}]


@pytest.mark.parametrize("change", [CHANGE, {"name": NAME, "parameters": {"P": "old"}, "force_update": True}], ids=str)
def test_one_approval_holds_for_all_the_runs_of_a_rollout(aws, change):
    task = approved(aws.stack_set, **change, waves=WAVES)
    for through_wave in (1, 1, 2, None):
        ok(aws.stack_set(**task, **({"through_wave": through_wave} if through_wave else {})))
    assert reached(aws) == [{C}, {A}, {B}]


@pytest.mark.parametrize(
    "other",
    [{"waves": WAVES[::-1]}, {"wave_pause": 1}, {"wave_alarms": []}, {"rollback": ""}, {"waves": "none"}],
    ids=str,
)
def test_an_approval_covers_the_waves_their_gates_and_the_rollback(aws, other):
    aws.world.set_alarm("errors")
    task = approved(aws.stack_set, **CHANGE, waves=WAVES, wave_pause=60, wave_alarms="errors", rollback="previous")
    assert "approved for something else" in aws.refuses(aws.stack_set, **{**task, **other})
    ok(aws.stack_set(**task, ignore_alarms=True))


@pytest.mark.parametrize("by", ["entry", "role"])
@pytest.mark.parametrize(
    "task", [CHANGE, {"name": NAME, "parameters": {"P": "newer"}}], ids=["same", "a further change"]
)
def test_a_task_without_waves_does_not_finish_a_halted_rollout(aws, roll_out, by, task):
    ok(aws.stack_set(**CHANGE, waves=WAVES, through_wave=1) if by == "entry" else roll_out(CHANGE, 1, waves=WAVES))
    assert not lacking(aws.refuses(aws.stack_set, **task), "has halted", "2 instances", "waves: none")
    assert aws.converges(aws.stack_set, **task, waves=" None ")["plan"]["finishes_rollout"] == 2


def test_a_canary_on_top_of_a_halted_rollout_does_not_lift_the_refusal(aws):
    ok(aws.stack_set(**CHANGE, waves=WAVES, through_wave=1))
    ok(aws.stack_set(name=NAME, parameters={"P": "fix"}, update_targets={"accounts": [C]}))
    assert "has halted" in aws.refuses(aws.stack_set, name=NAME, parameters={"P": "fix"})


def test_a_rollout_that_has_only_a_new_secret_is_not_finished_either(aws):
    ok(aws.stack_set(name=NAME, template_body=WITH_SECRET, parameters={"Token": SECRET}))
    task = {"name": NAME, "parameters": {"Token": OTHER_SECRET}}
    ok(aws.stack_set(**task, waves=WAVES, through_wave=1))
    assert "has halted" in aws.refuses(aws.stack_set, **task)
    ok(aws.stack_set(name=NAME, parameters={"Token": SECRET}))


def test_an_approved_canary_is_finished_as_before(aws):
    ok(aws.stack_set(**approved(aws.stack_set, **CHANGE, update_targets={"accounts": [C]})))
    assert warned(aws.converges(aws.stack_set, **CHANGE), "finishes a halted rollout")


@pytest.mark.parametrize("how", [{"update_targets": {"accounts": [C]}}, {"waves": WAVES, "through_wave": 1}], ids=str)
def test_taking_a_change_back_is_neither_refused_nor_warned_of(aws, how):
    ok(aws.stack_set(**CHANGE, **how))
    result = aws.converges(aws.stack_set, name=NAME, **BEFORE)
    assert (result["plan"]["finishes_rollout"], result["warnings"], running(aws)) == (0, [], set())


def test_a_set_is_removed_whatever_its_waves(aws):
    ok(aws.stack_set(**CHANGE, waves=WAVES, wave_alarms=["gone"], state="absent", purge_instances=True))
    assert live(aws) is None


@pytest.mark.parametrize(
    ("options", "says"),
    [
        *(({"waves": empty}, "waves is empty") for empty in ([], "", " ", None, {})),
        ({"waves": "25%"}, "waves[0] is '25%'"),
        ({"waves": [25]}, "waves[0] is 25"),
        ({"waves": [{"percent": 60}, {"percent": 60}]}, "add up to 120"),
        ({"waves": [{"accounts": [AUDIT]}]}, f"no instance in the account {AUDIT}"),
        ({"waves": [{"percent": 1}] * 101}, "Give 100 at most"),
        ({"through_wave": 0}, "from 1 to 3"),
        ({"through_wave": 4}, "from 1 to 3"),
        ({"through_wave": ""}, "through_wave is empty"),
        ({"wave_pause": -1}, "wave_pause is -1"),
        ({"wave_pause": ""}, "wave_pause is empty"),
        ({"wave_alarms": ""}, "wave_alarms is empty"),
        ({"wave_alarms": [""]}, "wave_alarms is empty"),
        ({"wave_alarms": [404]}, "wave_alarms[0] is 404"),
        ({"wave_alarms": [{"nmae": "errors"}]}, "Did you mean 'name'"),
        ({"wave_alarms": [{"name": "errors", "region": "Ireland"}]}, "wave_alarms[0].region"),
        ({"wave_alarms": [{"name": "errors", "account": A}]}, "member_role_name"),
        ({"rollback": "yes"}, "Use one of previous"),
        ({"rollback_backup": "https://backups"}, "rollback_backup is 'https://backups'"),
        ({"update_targets": {"accounts": [C]}}, "through_wave: 1"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_bad_input_is_an_error_before_the_first_write(aws, options, says):
    assert says in aws.refuses(aws.stack_set, **{**CHANGE, "waves": WAVES, **options})


@pytest.mark.parametrize("option", [{"wave_pause": 5}, {"wave_alarms": ["a"]}, {"rollback": "previous"}], ids=str)
def test_no_option_of_the_waves_is_passed_over_without_them(aws, plan_waves, option):
    assert "without waves" in aws.refuses(aws.stack_set, **CHANGE, **option)
    assert "variables of its own" in aws.refuses(plan_waves, stack_set={**CHANGE, **option}, waves=WAVES)


def test_an_entry_takes_its_waves_and_alarms_as_survey_text(aws, deploy):
    aws.world.set_alarm("5xx, in total")
    ok(deploy(stack_sets={**CHANGE, "waves": f"- accounts: '{C}'\r\n", "wave_alarms": '["5xx, in total"]'}))
    assert reached(aws) == [{C}, {A, B}]


@pytest.mark.parametrize("check_mode", [False, True])
def test_a_set_waits_for_one_that_has_waves_left(aws, deploy, check_mode):
    ok(aws.stack_set(name="idle", template_body=OLD))
    later = [{"name": name, "template_body": OLD, "after": [NAME]} for name in ("later", "idle")]
    result = ok(deploy(stack_sets=[{**CHANGE, "waves": WAVES, "through_wave": 1}, *later], check_mode=check_mode))
    statuses = {name: (item["status"], item["waves_left"]) for name, item in result["stack_sets"].items()}
    assert statuses == {NAME: ("changed", 2), "later": ("waiting", 0), "idle": ("unchanged", 0)}
    assert live(aws, "later") is None
    ok(deploy(stack_sets=[{**CHANGE, "waves": WAVES}, *later]))
    assert live(aws, "later")


@pytest.mark.parametrize(("stamp", "in_waves"), [("-a0123456789abcdef01", True), ("", False)])
def test_a_mark_of_release_1_1_is_a_wave_s_where_it_has_a_stamp(stamp, in_waves):
    assert read_mark(f"ansible-v2-update-4123456789ab{stamp}-b{'c' * 18}0").baseline.in_waves == in_waves


@pytest.mark.parametrize("how", [{"waves": WAVES[:1]}, {}], ids=["in waves", "at once"])
def test_an_approved_update_without_targets_gives_the_missing_stacks_the_change_and_their_overrides(aws, how):
    aws.world.fail_account(A, times=1)
    failed(
        aws.instances(name=NAME, **in_accounts(A, B, regions=[R2]), operation_preferences={"max_concurrent_count": 1})
    )
    ok(
        aws.stack_set(
            **approved(aws.stack_set, **CHANGE, **how, override_rules=[{"parameter_overrides": {"P": "own"}}])
        )
    )
    assert (by_account(aws, "template", R2), by_account(aws, "parameters", R2)[B]) == ({A: NEW, B: NEW}, {"P": "own"})


def test_a_rerun_finishes_the_removals_that_have_emptied_a_wave(aws):
    task = {**CHANGE, "stack_instances": [in_accounts(A)], "purge_instances": True, "max_deletions": 2, "waves": WAVES}
    aws.world.fail_account(B, times=1, actions=["DELETE"])
    failed(aws.stack_set(**task, operation_preferences=ALL_AT_ONCE))
    ok(aws.stack_set(**task, detach_unreachable=True))
    assert places(aws) == grid([A])


@pytest.mark.parametrize("calls", [1, 2])
def test_a_rerun_just_after_a_kill_keeps_to_its_wave_though_the_lists_lag(aws, monkeypatch, calls):
    ok(aws.instances(name=NAME, **in_accounts(A, regions=[R2])))
    aws.world.clock.sleep(3600)
    aws.world.set_switch("instance_reads", SWITCHES["instance_reads"].values[1])
    task, call = approved(aws.stack_set, **CHANGE, waves=[{"accounts": [A, C]}], through_wave=1), aws.world.call

    def call_and_die(service, action, *rest):
        reply = call(service, action, *rest)
        if action == "UpdateStackSet" and len(aws.world.calls(action=action)) == calls:
            raise KeyboardInterrupt
        return reply

    monkeypatch.setattr(aws.world, "call", call_and_die)
    with pytest.raises(KeyboardInterrupt):
        aws.stack_set(**task)
    assert (ok(aws.stack_set(**task))["waves_left"], running(aws)) == (1, {A, C})
