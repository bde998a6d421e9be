"""Reported against other tools: a change where nothing differs."""

from support.scenes import (
    NAME,
    NEW,
    R1,
    SECRET,
    WITH_SECRET,
    A,
    B,
    C,
    X,
    Y,
    by_account,
    live,
    self_managed,
    service_managed,
    template,
    written,
)


def test_a_service_managed_set_is_unchanged_whatever_roles_aws_filled_in(aws):
    options = service_managed(aws, X)
    described = aws.is_idle(aws.stack_set, **options)["stack_set"]
    assert "aws-service-role" in described["administration_role_arn"]
    roles = {key: described[key] for key in ("administration_role_arn", "execution_role_name")}
    aws.is_idle(aws.stack_set, **options, **roles)


def test_defaulted_and_no_echo_parameters_are_unchanged(aws):
    options = self_managed(aws, A, template_body=WITH_SECRET, parameters={"Token": SECRET})
    result = aws.is_idle(aws.stack_set, **options)
    assert result["stack_set"]["parameters"] == {"P": "d", "Token": "****"}


def test_a_template_with_japanese_text_read_back_as_question_marks_is_unchanged(aws):
    aws.world.set_switch("non_ascii", "question_marks")
    body = "Description: 監査ログ\n" + template(Label={"Default": "東京"})
    options = {"name": NAME, "template_body": body, "description": "監査", "parameters": {"P": "大阪"}}

    aws.converges(aws.stack_set, **options)

    described = aws.world.call("cloudformation", "DescribeStackSet", {"StackSetName": NAME})["StackSet"]
    assert "????" in described["TemplateBody"]
    assert (live(aws)["template"], live(aws)["parameters"]) == (body, {"P": "大阪", "Label": "東京"})


def test_only_a_new_template_changes_no_target(aws):
    service_managed(aws, X, Y)
    result = aws.converges(aws.stack_set, name=NAME, template_body=NEW)
    assert written(result) == ["UpdateStackSet"]
    assert (result["plan"]["targets_added"], result["plan"]["targets_removed"]) == ({}, {})
    assert live(aws)["targets"] == {X: [R1], Y: [R1]}
    assert by_account(aws, "template") == {A: NEW, B: NEW, C: NEW}
