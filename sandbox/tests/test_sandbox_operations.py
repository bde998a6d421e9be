"""Operations in time: concurrency, tolerance, queues, stops and faults."""

import pytest
from stacksets_sandbox import CAUSES, AwsError, ConnectionLost

FOUR = A, B, C, D = tuple(digit * 12 for digit in "5678")
SOFT = {"ConcurrencyMode": "SOFT_FAILURE_TOLERANCE"}


@pytest.mark.parametrize(
    ("preferences", "seconds"),
    [
        ({}, 80),
        ({"MaxConcurrentCount": 4}, 80),
        ({"MaxConcurrentCount": 4, "FailureToleranceCount": 1}, 40),
        ({"MaxConcurrentPercentage": 74, **SOFT}, 40),
        ({"MaxConcurrentPercentage": 1, **SOFT}, 80),
        ({"MaxConcurrentPercentage": 100, "RegionConcurrencyType": "PARALLEL", **SOFT}, 10),
    ],
)
def test_concurrency_sets_the_length(aws, preferences, seconds):
    aws.world.configure(instance_seconds=10)
    aws.create()
    operation = aws.deploy(*FOUR, "us-east-1", "eu-west-1", OperationPreferences=preferences)
    assert (operation["EndTimestamp"] - operation["CreationTimestamp"]).total_seconds() == seconds


def test_a_fixed_length_shows_progress_on_the_way(aws):
    aws.world.configure(operation_seconds=40)
    aws.create()
    operation_id = aws.start("CreateStackInstances", **aws.where(*FOUR))
    aws.clock.advance(25)
    assert aws.truth("detailed_status") == ["SUCCEEDED", "SUCCEEDED", "RUNNING", "PENDING"]
    assert (
        aws.operation(operation_id)["StatusDetails"]["Stages"]["StackInstancesDeployment"]["PercentageCompleted"] == 50
    )
    aws.clock.advance(15)
    assert aws.operation(operation_id)["Status"] == "SUCCEEDED"


def test_passing_the_tolerance_cancels_the_rest_in_region_order(aws):
    aws.create()
    aws.world.fail_account(B, "execution_role")
    operation = aws.deploy(A, B, "eu-west-1", "us-east-1", OperationPreferences={"RegionOrder": ["us-east-1"]})
    assert operation["Status"] == "FAILED"
    assert aws.truth("detailed_status") == ["CANCELLED", "SUCCEEDED", "CANCELLED", "FAILED"]
    only_failed = [{"Name": "OPERATION_RESULT_STATUS", "Values": "FAILED"}]
    (row,) = aws.call("ListStackSetOperationResults", OperationId=operation["OperationId"], Filters=only_failed)[
        "Summaries"
    ]
    assert row["StatusReason"].startswith(f"Account {B} should have 'AWSCloudFormationStackSetExecutionRole' role")


@pytest.mark.parametrize(("mode", "failures"), [({}, 2), (SOFT, 4)])
def test_only_soft_mode_overshoots_the_tolerance(aws, mode, failures):
    aws.create()
    for account in FOUR:
        aws.world.fail_account(account)
    operation = aws.deploy(*FOUR, OperationPreferences={"MaxConcurrentCount": 4, "FailureToleranceCount": 1, **mode})
    assert operation["StatusDetails"]["FailedStackInstancesCount"] == failures


@pytest.mark.parametrize("cause", CAUSES)
def test_a_failure_within_tolerance_succeeds_and_can_be_retried(aws, cause):
    aws.create()
    aws.world.fail_account(A, cause, times=1)
    assert aws.deploy(A, B, OperationPreferences={"FailureToleranceCount": 1})["Status"] == "SUCCEEDED"
    assert aws.truth("detailed_status") == ["FAILED", "SUCCEEDED"]
    assert aws.truth("status_reason")[0].startswith(CAUSES[cause].partition("{")[0])
    aws.deploy(A)
    assert aws.truth("status") == ["CURRENT", "CURRENT"]


def test_a_second_operation_is_refused_without_managed_execution(aws):
    aws.create()
    foreign = aws.world.start_foreign_operation("demo", 60)
    assert aws.refusal("CreateStackInstances", **aws.where(A)).endswith(f"is in progress: {foreign}")
    aws.clock.advance(60)
    assert aws.deploy(A)["Status"] == "SUCCEEDED"


def test_managed_execution_queues_only_what_conflicts(aws):
    aws.create(ManagedExecution={"Active": True})
    started = [
        aws.world.start_foreign_operation("demo", 60, "CREATE", [A], ["us-east-1"]),
        aws.start("CreateStackInstances", **aws.where(B)),
        aws.start("UpdateStackInstances", **aws.where(A)),
        aws.start("UpdateStackSet", TemplateBody=aws.template + "# 2"),
        aws.start("CreateStackInstances", **aws.where(C)),
    ]
    assert [aws.operation(each)["Status"] for each in started] == ["RUNNING"] * 2 + ["QUEUED"] * 3
    aws.world.settle()
    assert aws.truth("template") == [aws.template + "# 2"] * 3


def test_a_stop_lets_running_stacks_finish(aws):
    aws.create()
    operation_id = aws.start("CreateStackInstances", **aws.where(A, B))
    aws.call("StopStackSetOperation", OperationId=operation_id)
    assert aws.operation(operation_id)["Status"] == "STOPPING"
    aws.world.settle()
    assert (aws.operation(operation_id)["Status"], aws.truth("detailed_status")) == (
        "STOPPED",
        ["SUCCEEDED", "CANCELLED"],
    )
    finished = aws.deploy(B)["OperationId"]
    assert "Cannot Stop since Operation is in SUCCEEDED" in aws.refusal("StopStackSetOperation", OperationId=finished)


@pytest.mark.parametrize(("visible", "status"), [("at_start", "CURRENT"), ("at_once", "OUTDATED")])
def test_an_update_stopped_in_the_queue_outdates_only_if_it_was_stored(aws, visible, status):
    aws.world.set_switch("queued_definition_visible", visible)
    aws.create(ManagedExecution={"Active": True})
    aws.deploy(A)
    aws.world.start_foreign_operation("demo", 60)
    aws.call("StopStackSetOperation", OperationId=aws.start("UpdateStackSet", TemplateBody=aws.template + "# 2"))
    aws.world.settle()
    assert aws.truth("status") == [status]


def test_stop_seconds_shortens_a_stop(aws):
    aws.world.configure(operation_seconds=3600, stop_seconds=1)
    aws.create()
    operation_id = aws.start("CreateStackInstances", **aws.where(A))
    aws.call("StopStackSetOperation", OperationId=operation_id)
    aws.clock.advance(1)
    assert aws.operation(operation_id)["Status"] == "STOPPED"
    aws.clock.advance(3600)
    assert aws.truth("deployments") == [1]


def test_a_lost_response_still_writes(aws):
    aws.create()
    aws.world.inject("lost_response")
    aws.describe()
    with pytest.raises(ConnectionLost):
        aws.start("CreateStackInstances", OperationId="mine", **aws.where(A))
    assert aws.truth("account") == [A]
    assert aws.world.writes()[-1]["error"] == "ConnectionLost"
    assert "Operation with Id mine already exists" in aws.refusal(
        "CreateStackInstances", OperationId="mine", **aws.where(B)
    )


@pytest.mark.parametrize(
    ("kind", "code", "status"),
    [
        ("throttling", "Throttling", 400),
        ("server_error", "ServiceUnavailable", 503),
        ("stale_request", "StaleRequestException", 409),
        ("denied", "AccessDenied", 403),
        ("expired_credentials", "ExpiredToken", 403),
    ],
)
def test_a_fault_skips_hits_and_passes(aws, kind, code, status):
    aws.create()
    aws.world.inject(kind, "CreateStackInstances", skip=1)
    aws.deploy(A)
    with pytest.raises(AwsError) as caught:
        aws.deploy(B)
    aws.deploy(C)
    assert (caught.value.code, caught.value.status, aws.truth("account")) == (code, status, [A, C])


def test_a_lagging_list_shows_the_past(aws):
    aws.create()
    aws.deploy(A)
    aws.world.inject("lagging_list", times=2)
    counts = [len(aws.call(action)["Summaries"]) for action in ("ListStackInstances", "ListStackSetOperations") * 2]
    assert counts == [0, 0, 1, 1]


def test_the_rate_limit_refills(aws):
    aws.create()
    aws.world.configure(rate_limit=2)
    aws.describe()
    aws.describe()
    assert aws.refusal("DescribeStackSet") == "Throttling: Rate exceeded"
    aws.clock.advance(0.5)
    assert aws.describe()["Status"] == "ACTIVE"


def test_assumed_credentials_act_as_their_account_until_they_expire(aws):
    aws.world.configure(session_seconds=5)
    role = {"RoleArn": f"arn:aws:iam::{A}:role/reader", "RoleSessionName": "test"}
    key = aws.world.call("sts", "AssumeRole", role)["Credentials"]["AccessKeyId"]
    assert aws.world.call("sts", "GetCallerIdentity", access_key=key)["Account"] == A
    aws.clock.advance(5)
    with pytest.raises(AwsError, match="ExpiredToken"):
        aws.world.call("sts", "GetCallerIdentity", access_key=key)
    aws.world.deny_assume_role(A)
    with pytest.raises(AwsError, match="sts:AssumeRole"):
        aws.world.call("sts", "AssumeRole", role)
