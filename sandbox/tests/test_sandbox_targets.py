"""Which instances a call reaches, and what happens to them."""

import pytest
from stacksets_sandbox import generate_organization

SHARED, A, B, EU, DEV = (digit * 12 for digit in "45678")
ROOT, WORKLOADS, PROD, DEV_OU, EMPTY = "r-ab12", *(f"ou-ab12-{digit * 8}" for digit in "2356")
WITHOUT_SECRETS = "Resources: {Queue: {Type: AWS::SQS::Queue}}"


@pytest.mark.parametrize(
    ("targets", "accounts"),
    [
        ((WORKLOADS,), [SHARED, A, B, EU, DEV]),
        ((ROOT,), [digit * 12 for digit in "23456789"]),
        ((PROD, A, DEV, "INTERSECTION"), [A]),
        ((PROD, A, "DIFFERENCE"), [B]),
        ((EMPTY,), []),
    ],
)
def test_create_reaches(aws, targets, accounts):
    aws.create_service_managed()
    assert aws.deploy(*targets)["Status"] == "SUCCEEDED"
    assert aws.truth("account") == accounts
    assert aws.truth("organizational_unit_id") == [targets[0]] * len(accounts)
    assert aws.describe()["OrganizationalUnitIds"] == [targets[0]]


@pytest.mark.parametrize(
    ("action", "targets", "message"),
    [
        ("CreateStackInstances", (A,), "OrganizationalUnitIds are required"),
        ("CreateStackInstances", (PROD, DEV), "UNION is not supported"),
        ("CreateStackInstances", (PROD, "xx-west-1"), "Region xx-west-1 is not supported"),
        ("CreateStackInstances", [f"ou-ab12-{n:08d}" for n in range(51)], "maximum of 50"),
        ("UpdateStackInstances", (DEV_OU,), f"Organizational unit {DEV_OU} not found in StackSet"),
        ("UpdateStackInstances", (A, DEV), "StackInstanceNotFoundException"),
        ("DeleteStackInstances", (A,), "can only have OrganizationalUnit as target"),
    ],
)
def test_refusals_start_no_operation(aws, action, targets, message):
    aws.create_service_managed()
    aws.deploy(PROD)
    retain = False if action == "DeleteStackInstances" else None
    assert message in aws.refusal(action, RetainStacks=retain, **aws.where(*targets))
    assert len(aws.world.snapshot("demo")["operations"]) == 1


def test_a_delete_without_a_filter_takes_the_whole_ou(aws):
    aws.create_service_managed()
    aws.deploy(PROD, "us-east-1", "eu-west-1")
    aws.delete(PROD, A)
    assert [stack["account"] for stack in aws.world.deleted_stacks()] == [A, B]
    assert aws.call("ListStackSetAutoDeploymentTargets")["Summaries"] == [
        {"OrganizationalUnitId": PROD, "Regions": ["eu-west-1"]}
    ]


def test_overrides_are_replaced_kept_and_cleared(aws):
    aws.create()
    aws.deploy(A, ParameterOverrides=aws.values(Size="large", Secret="s"))
    aws.run("UpdateStackSet", TemplateBody=aws.template)
    aws.run("UpdateStackInstances", **aws.where(A))
    assert aws.truth("parameters") == [{"Size": "large", "Secret": "s", "Image": "/image"}]
    keep = [{"ParameterKey": "Secret", "UsePreviousValue": True}]
    aws.run("UpdateStackInstances", ParameterOverrides=keep, **aws.where(A))
    assert aws.truth("overrides") == [{"Secret": "s"}]
    aws.run("UpdateStackInstances", ParameterOverrides=[], **aws.where(A))
    assert aws.instance(A)["ParameterOverrides"] == []


def test_auto_deployment_follows_accounts_without_filters_or_overrides(aws):
    aws.create_service_managed(enabled=True)
    aws.deploy(PROD, A, "INTERSECTION", ParameterOverrides=aws.values(Size="large"))
    aws.deploy(DEV_OU)
    aws.world.add_account("123456789012", "/Workloads/Prod")
    aws.world.move_account(A, DEV_OU)
    aws.world.remove_account(DEV)
    aws.world.settle()
    assert aws.truth("account") == ["123456789012", A]
    assert (aws.truth("organizational_unit_id"), aws.truth("overrides")) == ([PROD, DEV_OU], [{}, {}])
    assert [stack["account"] for stack in aws.world.deleted_stacks()] == [A, DEV]


def test_auto_deployment_waits_for_the_set_it_depends_on(aws):
    aws.create_service_managed(enabled=True, StackSetName="base")
    aws.create_service_managed(AutoDeployment={"Enabled": True, "DependsOn": [aws.world.snapshot("base")["arn"]]})
    aws.start("CreateStackInstances", StackSetName="base", **aws.where(EMPTY))
    aws.deploy(EMPTY)
    aws.world.move_account(A, EMPTY)
    aws.world.settle()
    base, demo = (aws.world.snapshot(name)["operations"][-1] for name in ("base", "demo"))
    assert demo["started"] == base["ended"] > base["started"]


def test_nothing_follows_a_move_without_auto_deployment(aws):
    aws.create_service_managed()
    aws.deploy(PROD)
    aws.world.move_account(A, EMPTY)
    aws.world.move_account(DEV, PROD)
    aws.world.settle()
    assert aws.truth("account") == [A, B]


def test_a_failed_delete_is_inoperable_until_its_stack_is_retained(aws):
    aws.create(TemplateBody=WITHOUT_SECRETS)
    aws.deploy(A)
    aws.world.protect_stack("demo", A, "us-east-1")
    assert aws.delete(A)["Status"] == "FAILED"
    aws.run("UpdateStackSet", TemplateBody=WITHOUT_SECRETS)
    assert (aws.truth("status"), aws.truth("deployments")) == (["INOPERABLE"], [1])
    aws.delete(A, RetainStacks=True)
    assert (aws.truth("account"), aws.world.deleted_stacks()) == ([], [])
    stack_id = aws.world.retained_stacks()[0]["stack_id"]
    aws.run("ImportStacksToStackSet", StackIds=[stack_id])
    assert (aws.truth("stack_id"), aws.truth("status")) == ([stack_id], ["CURRENT"])
    assert "already belongs" in aws.refusal("ImportStacksToStackSet", StackIds=[stack_id])


def test_import_fails_for_another_template(aws):
    aws.create(TemplateBody=WITHOUT_SECRETS)
    aws.deploy(A)
    aws.delete(A, RetainStacks=True)
    aws.run("UpdateStackSet", TemplateBody="Resources: {R: {Type: AWS::SNS::Topic}}")
    aws.run("ImportStacksToStackSet", StackIds=[aws.world.retained_stacks()[0]["stack_id"]])
    assert aws.truth("detailed_status") == ["FAILED_IMPORT"]


def test_a_stack_with_secrets_cannot_be_imported(aws):
    aws.create()
    aws.deploy(A)
    aws.delete(A, RetainStacks=True)
    assert "NoEcho" in aws.refusal("ImportStacksToStackSet", StackIds=[aws.world.retained_stacks()[0]["stack_id"]])


def test_a_rolled_back_stack_cannot_be_imported(aws):
    aws.create(TemplateBody=WITHOUT_SECRETS)
    aws.world.set_switch("failed_creation", "rolled_back")
    aws.world.fail_account(A, "resource")
    aws.deploy(A)
    stack_id = aws.instance(A)["StackId"]
    aws.delete(A, RetainStacks=True)
    assert "ROLLBACK_COMPLETE" in aws.refusal("ImportStacksToStackSet", StackIds=[stack_id])


def test_a_suspended_account_is_skipped(aws):
    aws.create()
    aws.world.suspend_account(A)
    assert aws.deploy(A, B)["Status"] == "SUCCEEDED"
    assert aws.truth("detailed_status") == ["SKIPPED_SUSPENDED_ACCOUNT", "SUCCEEDED"]
    assert "StackId" not in aws.instance(A)


def test_an_opt_in_region_must_be_enabled(aws):
    aws.world.reset({"opt_in_regions": ["af-south-1"], "accounts": [A, {"id": B, "opt_in_regions": []}]})
    aws.create()
    aws.deploy(A, B, "af-south-1")
    assert aws.truth("detailed_status") == ["SUCCEEDED", "FAILED"]
    assert f"Account {B} should enable af-south-1" in aws.truth("status_reason")[1]


def test_drift_is_found_down_to_the_property(aws):
    aws.create()
    aws.deploy(A, B)
    aws.world.drift("demo", A, "us-east-1", "Topic", "/DisplayName", "old", "new")
    aws.world.drift("demo", A, "us-east-1", "Queue")
    assert aws.describe()["StackSetDriftDetectionDetails"]["DriftStatus"] == "NOT_CHECKED"
    operation_id = aws.run("DetectStackSetDrift")["OperationId"]
    assert aws.describe()["StackSetDriftDetectionDetails"]["DriftedStackInstancesCount"] == 1
    assert aws.truth("drift_status") == ["DRIFTED", "IN_SYNC"]
    where = {"StackInstanceAccount": A, "StackInstanceRegion": "us-east-1", "OperationId": operation_id}
    topic, queue = aws.call("ListStackInstanceResourceDrifts", **where)["Summaries"]
    assert topic["PropertyDifferences"] == [
        {"PropertyPath": "/DisplayName", "ExpectedValue": "old", "ActualValue": "new", "DifferenceType": "NOT_EQUAL"}
    ]
    assert queue["StackResourceDriftStatus"] == "DELETED"


def test_pages_hold_every_instance_once(aws):
    aws.world.reset(generate_organization(130, 3))
    aws.create_service_managed()
    aws.deploy(ROOT, "us-east-1", "eu-west-1")
    pages = [aws.call("ListStackInstances")]
    while "NextToken" in pages[-1]:
        pages.append(aws.call("ListStackInstances", NextToken=pages[-1]["NextToken"]))
    assert [len(page["Summaries"]) for page in pages] == [100, 100, 60]
    assert len({row["StackId"] for page in pages for row in page["Summaries"]}) == 260
    one = aws.call("ListStackInstances", StackInstanceAccount="100000000077")["Summaries"]
    assert [row["Region"] for row in one] == ["eu-west-1", "us-east-1"]
    assert aws.call("ListStackInstances", Filters=[{"Name": "DETAILED_STATUS", "Values": "FAILED"}]) == {
        "Summaries": []
    }
    assert len(aws.organizations("ListAccounts")["Accounts"]) == 20
