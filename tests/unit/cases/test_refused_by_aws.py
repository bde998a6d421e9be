"""Reported against other tools: requests that AWS refuses."""

import pytest
from support.scenes import (
    NAME,
    NEW,
    OLD,
    A,
    X,
    in_accounts,
    instance,
    lacking,
    live,
    ok,
    self_managed,
    service_managed,
    template,
    warned,
)


def test_managed_execution_and_a_new_template_take_two_calls(aws):
    self_managed(aws, A)
    result = aws.converges(aws.stack_set, name=NAME, template_body=NEW, managed_execution=True)
    first, second = (call["params"] for call in result["writes"])
    assert (first["ManagedExecution"], first["UsePreviousTemplate"]) == ({"Active": True}, True)
    assert "ManagedExecution" not in second
    assert (live(aws)["managed_execution"], instance(aws, A)["template"]) == (True, NEW)


@pytest.mark.parametrize("exists", [False, True], ids=["create", "update"])
def test_auto_deployment_off_with_retain_false_works(aws, exists):
    if exists:
        service_managed(aws, X, auto_deployment={"enabled": True, "retain_stacks_on_account_removal": True})
    result = aws.converges(
        aws.stack_set,
        name=NAME,
        template_body=OLD,
        permission_model="SERVICE_MANAGED",
        auto_deployment={"enabled": False, "retain_stacks_on_account_removal": False},
    )
    assert [call["params"]["AutoDeployment"] for call in result["writes"]] == [{"Enabled": False}]
    assert live(aws)["auto_deployment"]["enabled"] is False


def test_a_required_parameter_given_only_as_an_override_is_an_error_that_names_it(aws):
    message = aws.refuses(
        aws.stack_set,
        name=NAME,
        template_body=template(Needed={}),
        stack_instances=[in_accounts(A, parameter_overrides={"Needed": "x"})],
    )
    assert not lacking(message, "Needed", "parameters")


@pytest.mark.parametrize(
    ("line", "warns"), [("Transform: AWS::LanguageExtensions", True), ("# Transform: AWS::LanguageExtensions", False)]
)
def test_a_transform_in_a_service_managed_set_warns_and_the_word_in_a_comment_does_not(aws, line, warns):
    result = aws.stack_set(
        name=NAME,
        template_body=f"{line}\n{OLD}",
        permission_model="SERVICE_MANAGED",
        capabilities=["CAPABILITY_AUTO_EXPAND"],
        check_mode=True,
    )
    assert warned(ok(result), "ransform") is warns
