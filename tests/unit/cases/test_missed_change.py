"""Reported against other tools: "ok" where something differs."""

from support.scenes import (
    NAME,
    NEW,
    R1,
    A,
    B,
    by_account,
    failed,
    in_accounts,
    instance,
    self_managed,
    template,
    warned,
)


def test_a_parameter_left_out_returns_to_its_default_and_the_diff_shows_it(aws):
    self_managed(aws, A, template_body=template(Q={}), parameters={"P": "custom", "Q": "q"})
    result = aws.converges(aws.stack_set, name=NAME, parameters={"Q": "q"})
    assert instance(aws, A)["parameters"] == {"P": "d", "Q": "q"}
    assert "P: custom" in result["diff"][1]["before"]
    assert "P: d" in result["diff"][1]["after"]


def test_the_task_says_that_an_override_hides_a_new_value(aws):
    options = self_managed(aws, stack_instances=[in_accounts(A, parameter_overrides={"P": "own"}), in_accounts(B)])
    result = aws.converges(aws.stack_set, **options, parameters={"P": "new"})
    assert warned(result, "P", A, "overrid")
    assert not warned(result, B)
    assert by_account(aws, "parameters") == {A: {"P": "own"}, B: {"P": "new"}}


def test_the_same_update_again_retries_the_account_where_it_failed(aws):
    self_managed(aws, A, B)
    aws.world.fail_account(B, times=1)
    failed(aws.stack_set(name=NAME, template_body=NEW))

    result = aws.converges(aws.stack_set, name=NAME, template_body=NEW)

    assert result["plan"]["to_update"] == {R1: [B]}
    assert by_account(aws, "template") == {A: NEW, B: NEW}
    assert instance(aws, A)["deployments"] == 2
