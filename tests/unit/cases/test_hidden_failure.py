"""Reported against other tools: success where an instance failed."""

from support.scenes import NAME, R1, A, B, C, after, by_account, failed, in_accounts, lacking, live, self_managed


def test_a_failure_within_tolerance_fails_the_task_naming_account_region_and_reason(aws):
    self_managed(aws)
    aws.world.fail_account(B, "The bucket name is taken")

    result = failed(aws.instances(name=NAME, operation_preferences={"failure_tolerance_count": 1}, **in_accounts(A, B)))

    assert [each["status"] for each in live(aws)["operations"]] == ["SUCCEEDED"]
    assert not lacking(result["msg"], B, R1, "The bucket name is taken")
    assert A not in result["msg"]
    assert result["failures"][0]["instances"] == [{"account": B, "region": R1}]


def test_an_operation_stopped_by_someone_fails_the_task(aws, monkeypatch):
    self_managed(aws)
    aws.world.configure(instance_seconds=100)

    def stop():
        request = {"StackSetName": NAME, "OperationId": live(aws)["operations"][0]["operation_id"]}
        aws.world.call("cloudformation", "StopStackSetOperation", request)

    after(aws, monkeypatch, 30, stop)
    result = failed(aws.instances(name=NAME, **in_accounts(A, B, C)))

    assert result["changed"]
    assert not lacking(result["msg"], "STOPPED", result["operations"][0]["operation_id"])
    assert [each["status"] for each in live(aws)["operations"]] == ["STOPPED"]
    aws.converges(aws.instances, name=NAME, **in_accounts(A, B, C))
    assert by_account(aws, "deployments") == {A: 1, B: 1, C: 1}
