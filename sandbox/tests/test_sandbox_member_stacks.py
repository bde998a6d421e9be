"""An instance's stack as its own account sees it: statuses, events, rollbacks and drift-aware change sets."""

import pytest
from stacksets_sandbox import AwsError, SandboxError

A, B, HOME = "555555555555", "666666666666", "us-east-1"
NESTED = "Resources: {Queue: {Type: AWS::SQS::Queue}, Child: {Type: AWS::CloudFormation::Stack}}"


def deployed(aws, **params):
    aws.create(**params)
    aws.deploy(A)
    return aws


def update(aws, size="large"):
    return aws.run("UpdateStackSet", UsePreviousTemplate=True, Parameters=aws.values(Size=size))


def story(aws, **params):
    """The events, oldest first. The stack's own have no logical id here."""
    events = aws.in_member(A, "DescribeStackEvents", **params)["StackEvents"]
    return [
        ("" if each["LogicalResourceId"] == each["StackName"] else each["LogicalResourceId"], each["ResourceStatus"])
        for each in reversed(events)
    ]


def stack(aws):
    return aws.in_member(A, "DescribeStacks")["Stacks"][0]


def test_a_stack_whose_creation_fails_is_deleted_and_keeps_its_events_under_its_id(aws):
    aws.world.fail_account(A, "cancelled", resource="Queue", message="No room.", times=1)
    first = stack(deployed(aws))
    assert aws.instance(A)["StatusReason"].startswith("ResourceLogicalId:Topic,")
    assert aws.instance(A)["StatusReason"].endswith("Resource creation cancelled")
    assert story(aws)[3:6] == [("Queue", "CREATE_FAILED"), ("Topic", "CREATE_FAILED"), ("", "DELETE_IN_PROGRESS")]
    assert (first["StackStatus"], aws.world.deleted_stacks()) == ("DELETE_COMPLETE", [])
    with pytest.raises(AwsError, match="does not exist"):
        story(aws, StackName=first["StackName"])
    aws.deploy(A)
    listed = aws.in_member(A, "ListStacks", StackName=None)["StackSummaries"]
    assert [row["StackStatus"] for row in listed] == ["CREATE_COMPLETE", "DELETE_COMPLETE"]


def test_a_failed_update_rolls_back_to_the_old_values(aws):
    deployed(aws).world.fail_account(A, "hook", message="Not encrypted.")
    update(aws)
    assert stack(aws)["StackStatus"] == "UPDATE_ROLLBACK_COMPLETE"
    assert stack(aws)["Parameters"][0] == {"ParameterKey": "Size", "ParameterValue": "small"}
    (hook,) = (each for each in aws.in_member(A, "DescribeStackEvents")["StackEvents"] if "HookStatus" in each)
    assert (hook["ResourceStatus"], hook["HookStatusReason"][-14:]) == ("UPDATE_IN_PROGRESS", "Not encrypted.")


def test_what_validation_found_is_only_in_the_events_of_its_own_operation(aws):
    deployed(aws).world.fail_account(A, "validation", message="Unsupported property [Foo]")
    update(aws)
    assert "Foo" not in str(aws.in_member(A, "DescribeStackEvents"))
    failed = {"Filters": {"FailedEvents": True}}
    assert aws.in_member(A, "DescribeEvents", **failed)["OperationEvents"] == []
    rollback, operation = stack(aws)["LastOperations"]
    (event,) = aws.in_member(A, "DescribeEvents", OperationId=operation["OperationId"], **failed)["OperationEvents"]
    assert (rollback["OperationType"], event["ValidationStatusReason"]) == ("ROLLBACK", "Unsupported property [Foo]")


def test_a_stack_whose_rollback_failed_takes_no_update_until_the_rollback_is_continued(aws):
    deployed(aws).world.fail_account(A, rollback_fails=True)
    update(aws)
    aws.in_member(A, "ContinueUpdateRollback")
    assert stack(aws)["StackStatus"] == "UPDATE_ROLLBACK_IN_PROGRESS"
    aws.world.settle()
    aws.world.heal_account(A)
    update(aws)
    assert aws.instance(A)["StatusReason"].endswith("is in UPDATE_ROLLBACK_FAILED state and can not be updated.")
    aws.in_member(A, "ContinueUpdateRollback")
    aws.world.settle()
    assert update(aws)["Status"] == "SUCCEEDED"
    with pytest.raises(AwsError, match="UPDATE_COMPLETE"):
        aws.in_member(A, "ContinueUpdateRollback")


def test_only_the_resource_that_failed_can_be_skipped_and_a_nested_one_by_its_stacks_name(aws):
    capabilities = {"Capabilities": ["CAPABILITY_AUTO_EXPAND"]}
    deployed(aws, TemplateBody=NESTED, **capabilities).world.fail_account(A, resource="Child/Key", rollback_fails=True)
    aws.run("UpdateStackSet", TemplateBody=NESTED + "\n", **capabilities)
    child = aws.instance(A)["StatusReason"].partition("Embedded stack ")[2].split()[0]
    assert ("Key", "UPDATE_FAILED") in story(aws, StackName=child)
    for wrong in ("Child", "Key", "Child.Key", "Queue"):
        with pytest.raises(AwsError, match="cannot be skipped"):
            aws.in_member(A, "ContinueUpdateRollback", ResourcesToSkip=[wrong])
    with pytest.raises(AwsError, match="root stack"):
        aws.in_member(A, "ContinueUpdateRollback", StackName=child)
    aws.in_member(A, "ContinueUpdateRollback", ResourcesToSkip=[f"{child.split('/')[1]}.Key"])
    aws.world.settle()
    assert stack(aws)["StackStatus"] == "UPDATE_ROLLBACK_COMPLETE"


def test_a_failed_delete_leaves_a_stack_that_no_set_imports_and_its_account_can_delete(aws):
    deployed(aws, TemplateBody="Resources: {Topic: {Type: AWS::SNS::Topic}}").world.fail_account(A, times=1)
    aws.delete(A)
    stack_id = stack(aws)["StackId"]
    aws.delete(A, RetainStacks=True)
    assert "DELETE_FAILED" in aws.refusal("ImportStacksToStackSet", StackIds=[stack_id])
    aws.call("DeleteStack", A, StackSetName=None, StackName=stack_id)
    aws.world.settle()
    assert [each["stack_id"] for each in aws.world.deleted_stacks()] == [stack_id]


def test_a_drift_aware_change_set_reverts_drift_and_resets_a_value_that_it_is_not_told_to_keep(aws):
    update(deployed(aws))
    aws.world.drift("demo", A, HOME, "Topic", "/DisplayName", "ours", "theirs")
    aws.world.drift("demo", A, HOME, "Queue")
    changes = [each["ResourceChange"] for each in aws.revert_drift(A)["Changes"]]
    assert [(each["Action"], each["ResourceDriftStatus"]) for each in changes] == [
        ("Modify", "MODIFIED"),
        ("Add", "DELETED"),
    ]
    aws.in_member(A, "ExecuteChangeSet", ChangeSetName="mend")
    aws.world.settle()
    aws.run("DetectStackSetDrift")
    assert (aws.truth("drift_status"), aws.truth("parameters")[0]["Size"]) == (["IN_SYNC"], "small")


def test_a_change_set_that_is_empty_or_overtaken_cannot_be_run(aws):
    assert deployed(aws).revert_drift(A)["Status"] == "FAILED"
    aws.in_member(A, "DeleteChangeSet", ChangeSetName="mend")
    aws.world.drift("demo", A, HOME, "Queue")
    aws.revert_drift(A)
    update(aws)
    with pytest.raises(AwsError, match="OBSOLETE"):
        aws.in_member(A, "ExecuteChangeSet", ChangeSetName="mend")


def test_another_account_sees_nothing_of_the_stack(aws):
    stack_id = stack(deployed(aws))["StackId"]
    with pytest.raises(AwsError, match="does not exist"):
        aws.call("DescribeStackEvents", B, StackSetName=None, StackName=stack_id)


def test_details_of_a_failure_need_a_cause_inside_the_stack(aws):
    with pytest.raises(SandboxError, match="give one of resource"):
        aws.world.fail_account(A, "execution_role", rollback_fails=True)
