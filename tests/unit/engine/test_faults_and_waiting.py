"""Faults on the way to AWS, other people's operations, time-outs, polling and progress."""

from itertools import pairwise

import pytest
from stacksets_sandbox import FAULTS
from support.organization import AUDIT
from support.scenes import (
    NAME,
    NEW,
    OLD,
    R1,
    R2,
    R3,
    A,
    B,
    C,
    X,
    Y,
    by_account,
    deleted,
    failed,
    fleet,
    grid,
    in_accounts,
    in_units,
    instance,
    lacking,
    live,
    ok,
    places,
    self_managed,
    sent,
    service_managed,
    warned,
)

EVERY_STEP = {
    "name": NAME,
    "template_body": NEW,
    "managed_execution": True,
    "purge_instances": True,
    "max_deletions": 1,
    "stack_instances": [in_units(X, regions=[R1, R2], overrides={"P": "x"})],
}
# Denied reads and a refusal do not pass, and have tests of their own.
PASSING_FAULTS = sorted(set(FAULTS) - {"denied", "error", "concurrent_modification"})


def assert_every_step_was_taken_once(aws):
    assert places(aws) == grid([A, B], [R1, R2])
    assert [(each["template"], each["parameters"]) for each in live(aws)["instances"]] == [(NEW, {"P": "x"})] * 4
    assert deleted(aws) == {(C, R1)}
    assert sorted(each["action"] for each in live(aws)["operations"][1:]) == ["CREATE", "DELETE", *["UPDATE"] * 3]
    aws.world.clear_faults()
    aws.is_idle(aws.stack_set, **EVERY_STEP)


@pytest.mark.parametrize("skip", range(5))
@pytest.mark.parametrize("kind", PASSING_FAULTS)
def test_a_passing_fault_fails_nothing_and_repeats_nothing(aws, kind, skip):
    service_managed(aws, X, Y)
    # A task makes five writes and many reads: hit each write in turn, and reads all along the way.
    # Only lists after a write lag here: nothing tells a client that its very first read is old.
    passing = {"lost_response": skip, "stale_request": skip, "lagging_list": 2 + skip % 2, "empty_page": skip * 2}
    aws.world.inject(kind, times=2, skip=passing.get(kind, 1 + skip * 5))
    ok(aws.stack_set(**EVERY_STEP))
    if kind not in ("lagging_list", "empty_page"):
        assert any(call["error"] for call in aws.world.calls())
    assert_every_step_was_taken_once(aws)


@pytest.mark.parametrize("kind", ["lost_response", "lost_request", "server_error", "throttling"])
def test_creating_and_deleting_a_set_survive(aws, kind):
    aws.world.inject(kind, "CreateStackSet", times=2)
    aws.converges(aws.stack_set, name=NAME, template_body=OLD, stack_instances=[in_accounts(A)])
    assert places(aws) == {(A, R1)}
    aws.world.inject(kind, "DeleteStackSet", times=2)
    aws.converges(aws.stack_set, name=NAME, state="absent", purge_instances=True)
    assert live(aws) is None


@pytest.mark.parametrize("kind", ["throttling", "stale_request"])
def test_a_long_run_of_refusals_never_fails_a_task_that_has_time(aws, kind):
    self_managed(aws)
    aws.world.inject(kind, "CreateStackInstances", times=100)
    assert len(ok(aws.instances(name=NAME, **in_accounts(A)))["operations"]) == len(live(aws)["operations"]) == 1


@pytest.mark.parametrize("kind", ["throttling", "stale_request", "server_error", "lost_request"])
def test_a_fault_that_never_passes_ends_at_wait_timeout(aws, kind):
    self_managed(aws)
    aws.world.inject(kind, "CreateStackInstances", times=None)
    began = aws.world.clock.now()
    assert failed(aws.instances(name=NAME, wait_timeout=100, **in_accounts(A)))["timed_out"]
    assert 100 <= aws.world.clock.now() - began < 110


def test_a_write_whose_responses_are_all_lost_is_reported_as_a_change(aws):
    self_managed(aws)
    aws.world.inject("lost_response", "CreateStackInstances", times=None)
    result = aws.instances(name=NAME, wait_timeout=100, **in_accounts(A))
    assert places(aws) == {(A, R1)}
    assert result["changed"]


def test_a_rate_limit_slows_the_reading_of_overrides_and_fails_nothing(aws):
    aws, accounts = fleet(60, 1, aws)
    self_managed(aws, *accounts)
    aws.world.configure(rate_limit=2)
    aws.converges(aws.instances, name=NAME, **in_accounts(*accounts, parameter_overrides={"P": "x"}))
    assert list(by_account(aws, "overrides").values()) == [{"P": "x"}] * 60


def test_credentials_that_expire_for_good_name_the_operation_left_running(aws):
    self_managed(aws)
    aws.world.configure(operation_seconds=600)
    aws.world.inject("expired_credentials", "DescribeStackSetOperation", times=None, skip=3)
    result = failed(aws.instances(name=NAME, **in_accounts(A)))
    assert not lacking(result["msg"], "expired", live(aws)["operations"][0]["operation_id"])
    assert result["changed"]


def test_a_time_out_names_the_operation_leaves_it_running_and_a_rerun_continues(aws):
    self_managed(aws, A)
    aws.world.configure(operation_seconds=600)
    options = {"name": NAME, "template_body": NEW, "stack_instances": [in_accounts(A, B)]}
    began = aws.world.clock.now()

    result = failed(aws.stack_set(**options, wait_timeout=90))

    running = live(aws)["operations"][-1]
    assert (result["timed_out"], result["changed"], running["status"]) == (True, True, "RUNNING")
    assert aws.world.clock.now() - began == pytest.approx(90, abs=1)
    assert running["operation_id"] in result["msg"]
    assert [(each["operation_id"], each["status"]) for each in result["operations"]] == [
        (running["operation_id"], "RUNNING")
    ]
    aws.world.clear_calls()
    ok(aws.stack_set(**options))
    assert [call["action"] for call in aws.world.writes()] == ["CreateStackInstances"]
    assert by_account(aws, "deployments") == {A: 2, B: 1}


def test_wait_timeout_covers_the_whole_task(aws):
    self_managed(aws, A)
    aws.world.configure(operation_seconds=60)
    assert failed(aws.stack_set(name=NAME, template_body=NEW, stack_instances=[in_accounts(B)], wait_timeout=100))[
        "timed_out"
    ]
    assert [each["status"] for each in live(aws)["operations"][1:]] == ["SUCCEEDED", "RUNNING"]


@pytest.mark.parametrize("managed", [False, True])
@pytest.mark.parametrize(
    "options",
    [
        {"template_body": NEW},
        {"stack_instances": [in_accounts(A, B)]},
        {"stack_instances": [in_accounts(A, parameter_overrides={"P": "x"})]},
    ],
    ids=["update", "create", "override"],
)
def test_a_rerun_after_not_waiting_waits_for_that_operation_and_starts_no_other(aws, options, managed):
    self_managed(aws, A, managed_execution=managed)
    aws.world.configure(operation_seconds=600)
    ok(aws.stack_set(name=NAME, wait=False, **options))
    aws.is_idle(aws.stack_set, name=NAME, **options)
    assert [each["status"] for each in live(aws)["operations"]] == ["SUCCEEDED"] * 2


def test_a_rerun_never_succeeds_where_the_operation_it_waited_for_failed(aws):
    self_managed(aws, A)
    aws.world.configure(operation_seconds=600)
    aws.world.fail_account(A, "The cause")
    ok(aws.stack_set(name=NAME, template_body=NEW, wait=False))
    assert "The cause" in failed(aws.stack_set(name=NAME, template_body=NEW))["msg"]


def test_check_mode_only_warns_of_another_operation(aws):
    self_managed(aws, A)
    foreign, began = aws.world.start_foreign_operation(NAME, 600), aws.world.clock.now()
    assert warned(ok(aws.stack_set(name=NAME, template_body=NEW, check_mode=True)), foreign)
    assert aws.world.clock.now() == began


def test_waiting_for_another_operation_times_out_and_names_it(aws):
    self_managed(aws, A)
    foreign = aws.world.start_foreign_operation(NAME, 600)
    result = failed(aws.stack_set(name=NAME, template_body=NEW, wait_timeout=30))
    assert (result["timed_out"], result["changed"], result["operations"]) == (True, False, [])
    assert foreign in result["msg"]


@pytest.mark.parametrize("managed", [False, True])
def test_after_another_operation_the_task_plans_again(aws, managed):
    self_managed(aws, A, B, managed_execution=managed)
    aws.world.start_foreign_operation(NAME, 600, "DELETE", accounts=[B], regions=[R1])
    result = ok(aws.instances(name=NAME, **in_accounts(A, B)))
    assert result["plan"]["to_create"] == {R1: [B]}
    assert (places(aws), len(result["operations"])) == (grid([A, B]), 1)


@pytest.mark.parametrize("managed", [False, True])
def test_someone_elses_update_is_not_undone_by_a_task_that_waited_for_it(aws, managed):
    self_managed(aws, A, managed_execution=managed)
    aws.world.start_foreign_operation(NAME, 600, params={"TemplateBody": NEW, "Description": "Theirs"})
    ok(aws.stack_set(name=NAME, tags={"a": "b"}))
    assert (live(aws)["template"], live(aws)["description"], live(aws)["tags"]) == (NEW, "Theirs", {"a": "b"})


def test_an_operation_that_the_list_does_not_show_yet_is_waited_out(aws):
    self_managed(aws, A)
    aws.world.start_foreign_operation(NAME, 600)
    aws.world.inject("lagging_list", "ListStackSetOperations", times=3)
    assert len(ok(aws.stack_set(name=NAME, template_body=NEW))["operations"]) == 1
    assert instance(aws, A)["template"] == NEW


def test_a_list_that_lags_behind_a_retried_creation_causes_no_second_retry(aws):
    self_managed(aws)
    aws.world.fail_account(A, times=1)
    failed(aws.instances(name=NAME, **in_accounts(A)))
    aws.world.clock.sleep(600)
    ok(aws.instances(name=NAME, **in_accounts(A)))
    aws.world.inject("lagging_list", "ListStackInstances", times=2)
    assert not ok(aws.stack_set(name=NAME, stack_instances=[in_accounts(A)]))["changed"]


def test_a_list_that_lags_behind_a_failed_creation_does_not_hide_the_instance_from_a_removal(aws):
    self_managed(aws)
    aws.world.fail_account(A, times=1)
    failed(aws.instances(name=NAME, **in_accounts(A)))
    aws.world.inject("lagging_list", "ListStackInstances", times=2)
    assert ok(aws.instances(name=NAME, state="absent", **in_accounts(A)))["changed"]


@pytest.mark.parametrize("other_list", ["ListStackSetOperations", "ListStackSetOperationResults"])
def test_a_canary_does_not_reach_everyone_while_the_lists_show_no_instance_yet(aws, other_list):
    self_managed(aws, A, B)
    aws.world.inject("lagging_list", ["ListStackInstances", other_list], times=2)
    ok(aws.stack_set(name=NAME, template_body=NEW, update_targets={"accounts": [A]}))
    assert by_account(aws, "template") == {A: NEW, B: OLD}


def test_results_that_lag_too_do_not_vouch_for_the_list_of_instances(aws):
    self_managed(aws, A)
    ok(aws.instances(name=NAME, **in_accounts(B)))
    aws.world.clock.sleep(5)
    aws.world.inject("lagging_list", ["ListStackInstances", "ListStackSetOperationResults"], times=2)
    assert not ok(aws.stack_set(name=NAME, stack_instances=[in_accounts(A, B)]))["changed"]


def test_a_failure_that_the_results_do_not_show_yet_is_still_named(aws):
    self_managed(aws)
    aws.world.fail_account(A, "The cause")
    aws.world.inject("lagging_list", "ListStackSetOperationResults", times=3)
    assert not lacking(failed(aws.instances(name=NAME, **in_accounts(A)))["msg"], A, "The cause")


def test_under_managed_execution_independent_groups_are_all_submitted_before_any_is_awaited(aws):
    self_managed(aws, managed_execution=True)
    aws.world.configure(operation_seconds=100)
    groups = [in_accounts(account, parameter_overrides={"P": account}) for account in (A, B, C, AUDIT)]
    times = [call["time"] for call in aws.converges(aws.stack_set, name=NAME, stack_instances=groups)["writes"]]
    assert len(times) == 4
    assert max(times) - min(times) < 2


@pytest.mark.parametrize("managed", [False, True])
def test_several_operations_follow_region_order(aws, managed):
    self_managed(aws, managed_execution=managed)
    groups = [in_accounts(A, regions=[R1]), in_accounts(B, regions=[R2]), in_accounts(C, regions=[R3])]
    aws.converges(
        aws.stack_set, name=NAME, stack_instances=groups, operation_preferences={"region_order": f"{R2} {R1} {R3}"}
    )
    operations = live(aws)["operations"]
    assert [each["results"][0]["region"] for each in operations] == [R2, R1, R3]
    assert all(first["ended"] <= second["started"] for first, second in pairwise(operations))


@pytest.mark.parametrize(
    ("preferences", "request_"),
    [
        ({"failure_tolerance_count": 0}, {"FailureToleranceCount": 0}),
        ({"failure_tolerance_count": "3", "failure_tolerance_percentage": 0}, {"FailureToleranceCount": 3}),
        ({"max_concurrent_count": 1, "max_concurrent_percentage": 0}, {"MaxConcurrentCount": 1}),
        ({"region_order": [R3, R2]}, {"RegionOrder": [R2, R1]}),
        ({"region_order": [R2, R1], "region_concurrency_type": "parallel"}, {"RegionConcurrencyType": "PARALLEL"}),
        (
            {"max_concurrent_count": 2, "failure_tolerance_count": 1},
            {"MaxConcurrentCount": 2, "FailureToleranceCount": 1},
        ),
        (
            {"max_concurrent_count": 9, "concurrency_mode": "soft_failure_tolerance"},
            {"MaxConcurrentCount": 9, "ConcurrencyMode": "SOFT_FAILURE_TOLERANCE"},
        ),
    ],
    ids=str,
)
def test_preferences_fit_the_call_and_are_never_a_difference(aws, preferences, request_):
    self_managed(aws)
    targets = {"name": NAME, **in_accounts(A, B, C, regions=[R1, R2])}
    result = aws.converges(aws.instances, **targets, operation_preferences=preferences)
    assert (sent(result, "CreateStackInstances")["OperationPreferences"], result["warnings"]) == (request_, [])
    aws.is_idle(aws.instances, **targets, operation_preferences={"failure_tolerance_count": 7})


@pytest.mark.parametrize("seconds", [0.3, 5, 17, 39, 41, 120, 599, 3600, 4 * 3600 + 7])
def test_the_end_is_noticed_soon_with_few_polls(aws, seconds):
    self_managed(aws)
    aws.world.configure(operation_seconds=seconds)
    ok(aws.instances(name=NAME, **in_accounts(A)))
    (operation,) = live(aws)["operations"]
    polls = [call["time"] for call in aws.world.calls(action="DescribeStackSetOperation")]
    noticed = min(time for time in polls if time >= operation["ended"])
    assert noticed - operation["ended"] <= min(30, max(2, 0.05 * seconds))
    # Had it ended just after any earlier poll, the next would have been in time too.
    assert all(later - time <= min(30, max(2, 0.05 * (time - operation["started"]))) for time, later in pairwise(polls))
    assert sum(time < operation["started"] + 3600 for time in polls) < 300


@pytest.fixture
def progress(aws, progress_file, monkeypatch):
    """A function that gives the lines so far, each with the virtual time at which it was written."""
    lines, clock = [], aws.world.clock
    sleep = clock.sleep

    def collect():
        lines.extend((clock.now(), line) for line in progress_file.read_text().splitlines()[len(lines) :])
        return lines

    monkeypatch.setattr(clock, "sleep", lambda seconds: (collect(), sleep(seconds)))
    return collect


@pytest.mark.parametrize(
    "wait_for", ["its own operation", "another operation", "throttled polls", "an unlisted operation"]
)
def test_progress_is_never_silent_for_20_seconds(aws, progress, wait_for):
    self_managed(aws)
    aws.world.configure(operation_seconds=1500 if wait_for == "its own operation" else 60)
    if wait_for in ("another operation", "an unlisted operation"):
        aws.world.start_foreign_operation(NAME, 300)
    if wait_for == "an unlisted operation":
        aws.world.inject("lagging_list", "ListStackSetOperations", times=None)
    if wait_for == "throttled polls":
        aws.world.inject("throttling", "DescribeStackSetOperation", times=15, skip=2)
    began = aws.world.clock.now()

    ok(aws.instances(name=NAME, **in_accounts(A, B, C)))

    times = [began, *(time for time, _line in progress()), aws.world.clock.now()]
    assert max(later - time for time, later in pairwise(times)) < 20


def test_progress_shows_counts_time_left_and_the_first_failure_when_it_is_known(aws, progress):
    self_managed(aws)
    aws.world.configure(instance_seconds=100)
    aws.world.fail_account(A, "The cause")
    preferences = {"failure_tolerance_count": 3, "max_concurrent_count": 1}
    began = aws.world.clock.now()

    failed(aws.instances(name=NAME, operation_preferences=preferences, **in_accounts(A, B, C)))

    ((time, line),) = [each for each in progress() if "The cause" in each[1]]
    assert not lacking(line, A, R1)
    assert 100 <= time - began < 110
    assert any(not lacking(line, NAME, "RUNNING", "2/3", "1 failed", "passed", "left") for _time, line in progress())


def test_progress_does_not_count_cancelled_instances_as_done(aws, progress):
    self_managed(aws)
    aws.world.fail_account(A)
    failed(aws.instances(name=NAME, operation_preferences={"max_concurrent_count": 1}, **in_accounts(A, B, C)))
    assert any(not lacking(line, "CREATE FAILED", "1/3 done", "1 failed", "2 cancelled") for _time, line in progress())


def test_an_idle_task_shows_no_progress(aws, progress):
    options = self_managed(aws, A)
    before = len(progress())
    aws.is_idle(aws.stack_set, **options)
    assert len(progress()) == before > 0
