"""Reported against other tools: a delegated administrator's calls fail, or miss the set."""

import pytest
from support.organization import AUDIT, MANAGEMENT
from support.scenes import (
    DELEGATED,
    NAME,
    NEW,
    OLD,
    R1,
    A,
    C,
    X,
    Y,
    failed,
    in_units,
    lacking,
    live,
    places,
    service_managed,
)


def test_call_as_is_on_every_call_polls_included(aws):
    aws.account = AUDIT
    shared = {"name": NAME, "call_as": DELEGATED}
    results = [
        aws.converges(aws.stack_set, **shared, template_body=OLD, permission_model="SERVICE_MANAGED"),
        aws.converges(aws.instances, **shared, **in_units(X)),
        aws.converges(aws.instances, **shared, **in_units(X, overrides={"P": "x"})),
        aws.converges(aws.stack_set, **shared, parameters={"P": "y"}, managed_execution=True),
    ]
    aws.world.clear_calls()
    aws.world.fail_account(A, times=1)
    failed(aws.stack_set(**shared, template_body=NEW))
    calls = [*aws.world.calls(), *(call for result in results for call in result["calls"])]
    calls += aws.converges(aws.stack_set, **shared, state="absent", purge_instances=True)["calls"]

    # A summary of a template's text concerns no stack set.
    about_sets = [call for call in calls if "StackSetName" in call["params"]]
    assert {call["action"] for call in about_sets} >= {
        "CreateStackSet",
        "DescribeStackSetOperation",
        "ListStackSetOperationResults",
        "DescribeStackInstance",
        "GetTemplateSummary",
        "DeleteStackSet",
    }
    assert [call["action"] for call in about_sets if call["params"].get("CallAs") != DELEGATED] == []
    assert live(aws) is None


@pytest.mark.parametrize("known_by", ["name", "stack_set_id", "arn"])
def test_a_set_whose_arn_holds_the_management_account_is_found(aws, known_by):
    aws.account = AUDIT
    service_managed(aws, call_as=DELEGATED)
    assert MANAGEMENT in live(aws)["arn"]
    result = aws.converges(aws.instances, name=live(aws)[known_by], call_as=DELEGATED, **in_units(Y))
    assert result["stack_set"]["arn"] == live(aws)["arn"]
    assert places(aws) == {(C, R1)}


def test_delegated_admin_from_the_management_account_names_call_as_and_the_three_causes(aws):
    message = aws.refuses(
        aws.stack_set, name=NAME, template_body=OLD, permission_model="SERVICE_MANAGED", call_as=DELEGATED
    )
    assert not lacking(message, "call_as", "management account", "not registered", "ListDelegatedAdministrators")
