import json

import pytest
from support.organization import AUDIT, DEV_APP, PROD_WEB

ROLE = {"outputs_role_name": "OrganizationAccountAccessRole"}
TOPIC = {"Topic": {"Type": "AWS::SNS::Topic"}}
OUTPUT = {"stack_set": "source", "output": "Name"}


def source(value="first", accounts=(AUDIT,)):
    outputs = {"Name": {"Value": {"Fn::Sub": "${Value}-${AWS::AccountId}"}}, "Other": {"Value": "other"}}
    return {
        "name": "source",
        "template_body": {"Parameters": {"Value": {"Type": "String"}}, "Resources": TOPIC, "Outputs": outputs},
        "parameters": {"Value": value},
        "stack_instances": [{"accounts": list(accounts), "regions": ["us-east-1"]}],
    }


def taker(value=OUTPUT, no_echo=False, **group):
    return {
        "name": "taker",
        "template_body": {"Parameters": {"Taken": {"Type": "String", "NoEcho": no_echo}}, "Resources": TOPIC},
        "parameters": {"Taken": value},
        "stack_instances": [{"accounts": [DEV_APP], "regions": ["us-east-1"], **group}],
    }


def taken(aws):
    return aws.world.snapshot("taker")["instances"][0]["parameters"]["Taken"]


def test_dry_run_approval_and_apply_work_from_nothing(aws, deploy):
    task = {"stack_sets": [taker(), source()], "require_approval": "yes", **ROLE}
    dry = deploy(**task, check_mode=True)
    assert dry["stack_sets"]["taker"]["pending_outputs"] == ["output Name of source"]
    assert (aws.world.writes(), dry["warnings"]) == ([], [])
    real = deploy(**task, expected_plans=json.dumps(dry["checksums"]))
    assert real["plans"] == dry["plans"]
    assert taken(aws) == f"first-{AUDIT}"
    aws.is_idle(deploy, **task, expected_plans=dry["plans"])


def test_an_approval_outlives_a_failure_halfway(aws, deploy):
    task = {"stack_sets": [source(), taker()], **ROLE}
    task["expected_plans"] = deploy(**task, check_mode=True)["checksums"]
    aws.world.fail_account(DEV_APP, times=1)
    assert deploy(**task)["stack_sets"]["taker"]["status"] == "failed"
    aws.converges(deploy, **task)
    assert taken(aws) == f"first-{AUDIT}"


def test_a_new_output_reaches_the_taker_in_the_same_run(aws, deploy):
    deploy(stack_sets=[source(), taker()], **ROLE)
    deploy(stack_sets=[source("second"), taker()], **ROLE)
    assert taken(aws) == f"second-{AUDIT}"


def test_an_output_that_stays_the_same_causes_no_write(aws, deploy):
    steady = taker({**OUTPUT, "output": "Other"})
    deploy(stack_sets=[source(), steady], **ROLE)
    task = {"stack_sets": [source("second"), steady], **ROLE}
    assert deploy(**task, check_mode=True)["stack_sets"]["taker"]["status"] == "changed"
    assert deploy(**task)["stack_sets"]["taker"]["status"] == "unchanged"


def test_an_approved_value_that_has_changed_since_is_refused(aws, deploy):
    deploy(stack_sets=[source()], **ROLE)
    task = {"stack_sets": [{"name": "source"}, taker()], **ROLE}
    approved = deploy(**task, check_mode=True)["checksums"]
    deploy(stack_sets=[source("second")])
    assert "taker: expected_plan" in aws.refuses(deploy, **task, expected_plans=approved)


def test_an_approval_covers_which_output_is_taken(aws, deploy):
    approved = deploy(stack_sets=[source(), taker()], **ROLE, check_mode=True)["checksums"]
    other = [source(), taker({**OUTPUT, "output": "Other"})]
    assert "taker: expected_plan" in aws.refuses(deploy, stack_sets=other, expected_plans=approved, **ROLE)


def test_an_override_takes_the_output_of_a_named_account(aws, deploy):
    group = {"parameter_overrides": {"Taken": {**OUTPUT, "account": "prod-web", "region": "us-east-1"}}}
    sets = [source(accounts=[AUDIT, PROD_WEB]), taker("plain", **group)]
    deploy(stack_sets=sets, **ROLE)
    assert taken(aws) == f"first-{PROD_WEB}"
    aws.is_idle(deploy, stack_sets=sets, **ROLE)
    deploy(stack_sets=sets, state="absent", purge_instances=True)
    assert [write["params"]["StackSetName"] for write in aws.world.writes()] == ["taker", "taker", "source", "source"]


def test_an_output_that_fills_a_no_echo_parameter_stays_hidden(aws, deploy):
    aws.world.fail_account(DEV_APP, f"The value first-{AUDIT} is bad")
    result = deploy(stack_sets=[source(), taker(no_echo=True)], **ROLE)
    assert "The value **** is bad" in result["msg"]
    assert f"first-{AUDIT}" not in json.dumps(result)


def test_the_output_of_a_failed_instance_is_not_taken(aws, deploy):
    aws.world.fail_account(AUDIT)
    tolerant = {"ignore_failed_instances": True, "operation_preferences": {"failure_tolerance_count": 1}}
    result = deploy(stack_sets=[source(), taker()], **ROLE, **tolerant)
    assert "taker: output Name of source cannot be read" in result["msg"]
    assert aws.world.snapshot("taker") is None


@pytest.mark.parametrize(
    ("sets", "options", "says"),
    [
        ([source(), taker({**OUTPUT, "output": "Nmae"})], ROLE, "no such output. Did you mean 'Name'?"),
        ([source(), taker({**OUTPUT, "stack_set": "sauce"})], ROLE, "there is no set 'sauce'"),
        ([source(), taker({"stack_set": "source"})], ROLE, "parameters.Taken: missing required arguments: output"),
        ([source(accounts=[AUDIT, PROD_WEB]), taker()], ROLE, "fits 2 instances. Give the account and region"),
        ([source(), taker({**OUTPUT, "region": "eu-west-1"})], ROLE, "fits 0 instances"),
        ([source(), taker()], {}, "Name a role there in outputs_role_name"),
    ],
)
def test_an_output_that_cannot_be_had_is_an_error_before_any_write(aws, deploy, sets, options, says):
    assert says in aws.refuses(deploy, stack_sets=sets, **options)


def test_a_real_run_that_demands_approval_is_refused_without_it(aws, deploy):
    result = deploy(stack_sets=[source()], require_approval=True)
    assert "no checksum for source" in result["msg"]
    assert aws.world.calls() == []


@pytest.mark.parametrize(
    ("edit", "says"),
    [
        (lambda approved: {"source": approved["source"]}, "no checksum for taker"),
        (lambda approved: {**approved, "taker": " "}, "no checksum for taker"),
        (lambda approved: {}, "no checksum for source, taker"),
        (lambda approved: "", "expected_plans is empty"),
        (lambda approved: {**approved, "gone": approved["taker"]}, "gone is not listed"),
        (lambda approved: {**approved, "taker": "yes"}, "expected_plans.taker: expected_plan is 'yes'"),
        (lambda approved: {**approved, "taker": approved["source"]}, "was approved for something else"),
    ],
)
def test_checksums_must_fit_every_set(aws, deploy, edit, says):
    task = {"stack_sets": [source(), taker()], **ROLE}
    approved = deploy(**task, check_mode=True)["checksums"]
    assert says in aws.refuses(deploy, **task, expected_plans=edit(approved))
