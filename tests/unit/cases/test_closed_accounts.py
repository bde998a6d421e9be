"""Reported against other tools: one closed or broken account blocks a set for ever."""

import pytest
from support.scenes import (
    NAME,
    NEW,
    R1,
    A,
    B,
    X,
    failed,
    in_accounts,
    in_units,
    instance,
    lacking,
    ok,
    places,
    retained,
    self_managed,
    service_managed,
)


@pytest.mark.parametrize("service", [False, True], ids=["self-managed", "service-managed"])
def test_a_suspended_account_with_no_stack_is_skipped_and_the_second_update_is_unchanged(aws, service):
    service_managed(aws) if service else self_managed(aws)
    aws.world.fail_account(B, "execution_role")
    failed(aws.instances(name=NAME, **(in_units(X) if service else in_accounts(A, B))))
    aws.world.heal_account(B)
    aws.world.suspend_account(B)
    assert instance(aws, B)["stack_id"] is None

    first = ok(aws.stack_set(name=NAME, template_body=NEW))
    second = aws.is_idle(aws.stack_set, name=NAME, template_body=NEW)

    assert first["changed"]
    assert instance(aws, A)["template"] == NEW
    for result in (first, second):
        assert [(each["account"], each["region"]) for each in result["skipped_instances"]] == [(B, R1)]


def test_removing_an_inoperable_instance_points_to_retain_stacks_and_with_it_the_instance_goes(aws):
    self_managed(aws, A, B)
    aws.world.make_inoperable(NAME, B, R1)

    assert not lacking(aws.refuses(aws.instances, name=NAME, state="absent", **in_accounts(B)), "retain_stacks", B)

    result = aws.converges(aws.instances, name=NAME, state="absent", retain_stacks=True, **in_accounts(B))
    assert result["plan"]["to_detach"] == {R1: [B]}
    assert (places(aws), retained(aws)) == ({(A, R1)}, {(B, R1)})


def test_a_lost_execution_role_gets_a_hint_with_the_role_and_the_way_out(aws):
    self_managed(aws, A, B, execution_role_name="Deployer")
    aws.world.fail_account(B, "execution_role")
    (failure,) = failed(aws.stack_set(name=NAME, template_body=NEW))["failures"]
    assert not lacking(failure["hint"], "Deployer", "retain_stacks")
