"""The forms in which a task may name a stack set or its instances."""

import pytest
from support.organization import AUDIT, EMPTY, ROOT
from support.scenes import (
    DELEGATED,
    NAME,
    NEW,
    R1,
    R2,
    A,
    B,
    C,
    X,
    Y,
    by_account,
    deleted,
    grid,
    in_accounts,
    in_units,
    live,
    places,
    self_managed,
    sent,
    service_managed,
)


@pytest.mark.parametrize("form", ["{name}", "{stack_set_id}", "{arn}", "{name},SELF", "{name},self,", "{name},SELF,OU"])
def test_each_form_of_a_stack_set_serves_both_modules(aws, form):
    self_managed(aws)
    reference = form.format(**live(aws))
    aws.converges(aws.instances, stack_set_name=reference, **in_accounts(A))
    assert aws.converges(aws.stack_set, name=reference, template_body=NEW)["stack_set"]["name"] == NAME
    assert by_account(aws, "template") == {A: NEW}


def test_an_arn_of_another_partition(aws):
    region = "us-gov-west-1"
    self_managed(aws, region=region)
    assert live(aws)["arn"].startswith("arn:aws-us-gov:")
    aws.converges(aws.instances, name=live(aws)["arn"], region=region, **in_accounts(A, regions=[region]))
    assert places(aws) == {(A, region)}


@pytest.mark.parametrize(
    ("middle", "accounts"),
    [(A, [A]), (X, [A, B]), (f"{X}/{Y}", [A, B, C]), (EMPTY, [])],
    ids=["account", "OU", "OUs", "empty OU"],
)
def test_an_instance_id_stands_for_name_targets_and_regions(aws, middle, accounts):
    service_managed(aws)
    aws.converges(aws.instances, id=f"{NAME},{middle},{R2}")
    assert places(aws) == grid(accounts, [R2])
    aws.converges(aws.instances, id=f"{NAME},{middle},{R2},SELF", state="absent")
    assert (places(aws), deleted(aws)) == (set(), grid(accounts, [R2]))


def test_the_root_in_an_id_means_the_whole_organization_whatever_filter_made_the_instances(aws):
    service_managed(aws, stack_instances=[in_units(ROOT, accounts=[A], account_filter_type="DIFFERENCE")])
    assert aws.converges(aws.instances, id=f"{NAME},{ROOT},{R1}")["plan"]["to_create"] == {R1: [A]}


def test_call_as_in_an_id_applies_unless_the_option_is_given(aws):
    aws.account = AUDIT
    service_managed(aws, name=f"{NAME},{DELEGATED}")
    result = aws.converges(aws.instances, id=f"{NAME},{Y},{R1},{DELEGATED}", return_instances=True)
    assert sent(result, "CreateStackInstances")["CallAs"] == DELEGATED
    aws.is_idle(aws.instances, id=result["stack_instances"][0]["id"], call_as=DELEGATED)
    aws.is_idle(aws.instances, id=f"{NAME},{Y},{R1},SELF", call_as="delegated_admin")
    aws.account = None
    aws.is_idle(aws.instances, id=f"{NAME},{Y},{R1},{DELEGATED}", call_as="SELF")


def test_an_arn_of_another_account_never_reaches_a_set_of_the_same_name(aws):
    aws.account = A
    self_managed(aws)
    theirs = live(aws)["arn"]
    aws.account = None
    self_managed(aws)
    aws.stack_set(name=theirs, state="absent")
    assert aws.world.writes() == []
