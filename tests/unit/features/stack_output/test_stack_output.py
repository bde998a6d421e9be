"""The lookup's search for an instance, its outputs and its errors."""

import pytest
from support.organization import AUDIT, MANAGEMENT
from support.reading_plugins import stack_output
from support.scenes import DELEGATED, OLD, R1, R2, R3, A, B, C, X, failed, in_accounts, in_units, lacking, ok

TEMPLATE = f"""{OLD}Outputs:
  Where: {{Value: {{"Fn::Sub": "${{AWS::AccountId}}/${{AWS::Region}}"}}}}
  Given: {{Value: {{Ref: P}}}}
"""
WEB = {"stack_set": "net", "account": A, "stack_region": R2, "outputs_role_name": "Reader"}


@pytest.fixture
def deployed(aws):
    definition = {"template_body": TEMPLATE, "parameters": {"P": "007"}}
    in_prod = [in_units(X, regions=(R1, R2))]
    ok(aws.stack_set(name="net", permission_model="SERVICE_MANAGED", stack_instances=in_prod, **definition))
    ok(aws.stack_set(name="hub", stack_instances=[in_accounts(MANAGEMENT)], **definition))
    aws.world.clock.advance(60)
    aws.world.clear_calls()
    return aws


@pytest.mark.parametrize("terms", [("Given", "Where"), (["Given", "Where"],)])
def test_several_keys_come_in_order_from_one_read(deployed, terms):
    found = ok(stack_output(deployed, *terms, **WEB))
    assert (found["values"], found["warnings"]) == (["007", f"{A}/{R2}"], [])
    actions = [call["action"] for call in deployed.world.calls()]
    assert actions == ["ListStackInstances", "GetCallerIdentity", "AssumeRole", "DescribeStacks"]


@pytest.mark.parametrize("account", ["prod-data", int(B)])
def test_an_account_may_be_a_name_or_a_number(deployed, account):
    assert ok(stack_output(deployed, "Where", **{**WEB, "account": account}))["values"] == [f"{B}/{R2}"]


def test_the_only_instance_in_the_callers_account_needs_no_more_options(deployed):
    assert ok(stack_output(deployed, "Where", stack_set="hub"))["values"] == [f"{MANAGEMENT}/{R1}"]


def test_a_delegated_administrator_reads_outputs(deployed):
    deployed.account = AUDIT
    assert ok(stack_output(deployed, "Given", **WEB, call_as=DELEGATED))["values"] == ["007"]


def test_an_instance_that_is_behind_gives_what_it_has_with_a_warning(deployed):
    deployed.world.fail_account(A)
    failed(deployed.stack_set(name="net", parameters={"P": "new"}))
    found = ok(stack_output(deployed, "Given", **WEB))
    assert found["values"] == ["007"]
    assert "is OUTDATED" in found["warnings"][0]


@pytest.mark.parametrize(
    ("key", "changes", "words"),
    [
        ("Were", {}, ["no output 'Were'", "Did you mean 'Where'"]),
        ("Where", {"stack_set": "nett"}, ["stack_set", "'nett'", R1, "call_as"]),
        ("Where", {"account": "prod-wbe"}, ["account", "Did you mean 'prod-web'"]),
        ("Where", {"account": C}, [f"no instance in account {C} in {R2}"]),
        ("Where", {"stack_region": R3}, [R3, "stack_region"]),
        ("Where", {"stack_region": None}, ["2 instances", "stack_region", f"{A} in {R1}"]),
        ("Where", {"outputs_role_name": None}, [A, "outputs_role_name"]),
    ],
)
def test_what_is_not_found_is_named(deployed, key, changes, words):
    assert not lacking(failed(stack_output(deployed, key, **{**WEB, **changes}))["msg"], *words)


def test_denied_reads_have_their_cures(deployed):
    deployed.world.inject("denied", times=None)
    assert "Give the account's id" in failed(stack_output(deployed, "Where", **{**WEB, "account": "dev"}))["msg"]
    deployed.world.deny_assume_role(A)
    assert not lacking(failed(stack_output(deployed, "Where", **WEB))["msg"], "role/Reader", "trust policy")


@pytest.mark.parametrize(
    ("terms", "changes", "words"),
    [
        ((), {}, ["No output is named"]),
        (("",), {}, ["key is ''"]),
        (({"secret_key": "hush"},), {}, ["key is a mapping"]),
        (("Where secret_key=hush",), {}, ["argument of its own"]),
        (("Where",), {"stack_set": None}, ["stack_set is missing"]),
        (("Where",), {"account": ""}, ["account is empty"]),
        (("Where",), {"account": 1402433619}, ["account", "1402433619", "quotes"]),
        (("Where",), {"account": [A, B]}, ["account", "a list"]),
        (("Where",), {"stack_region": "Ireland"}, ["stack_region", "Ireland"]),
        (("Where",), {"outputs_role_name": f"arn:aws:iam::{A}:role/R"}, ["outputs_role_name", "not its ARN"]),
        (("Where",), {"stack_regoin": R1}, ["Did you mean 'stack_region'"]),
    ],
)
def test_bad_input_is_refused_before_any_call(aws, terms, changes, words):
    message = failed(stack_output(aws, *terms, **{**WEB, **changes}))["msg"]
    assert not lacking(message, *words)
    assert "hush" not in message
    assert aws.world.calls() == []
