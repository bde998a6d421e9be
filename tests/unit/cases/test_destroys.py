"""Reported against other tools: something was deleted or overwritten that nobody asked to lose."""

import pytest
from support.organization import ROOT
from support.scenes import (
    NAME,
    NEW,
    R1,
    SECRET,
    WITH_SECRET,
    A,
    B,
    by_account,
    deleted,
    diff_text,
    fleet,
    grid,
    in_accounts,
    in_units,
    instance,
    lacking,
    live,
    ok,
    places,
    self_managed,
    sent,
    service_managed,
    written,
)


def test_shrinking_a_difference_filter_creates_the_account_and_deletes_nothing(aws):
    service_managed(aws, stack_instances=[in_units(ROOT, accounts=[A, B], account_filter_type="DIFFERENCE")])
    before = by_account(aws, "stack_id")
    assert not {A, B} & set(before)

    result = aws.converges(aws.instances, name=NAME, **in_units(ROOT, accounts=[A], account_filter_type="DIFFERENCE"))

    assert result["plan"]["to_create"] == {R1: [B]}
    assert written(result) == ["CreateStackInstances"]
    assert by_account(aws, "stack_id") == {**before, B: instance(aws, B)["stack_id"]}
    assert deleted(aws) == set()


def test_a_filtered_removal_from_all_regions_keeps_a_target_that_aws_does_not_list(aws):
    aws.world.set_switch("filtered_create_target", "unlisted")
    aws.world.set_switch("filtered_delete_target", "kept")
    group = in_units(ROOT, exclude_accounts=[A])
    service_managed(aws, stack_instances=[group])
    result = aws.converges(aws.instances, name=NAME, state="absent", **{**group, "regions": "all"})
    assert (result["plan"]["targets_removed"], places(aws), live(aws)["targets"]) == ({}, set(), {ROOT: [R1]})


@pytest.mark.parametrize("fault", ["denied", "error", "server_error"])
@pytest.mark.parametrize("good_calls", [0, 1, 2])
def test_purging_deletes_nothing_when_the_account_look_up_fails_halfway(aws, fault, good_calls):
    aws, accounts = fleet(70, 2, aws)
    options = service_managed(aws, ROOT)
    aws.world.inject(fault, "organizations:List*", times=None, skip=good_calls)

    result = aws.stack_set(**options, purge_instances=True, max_deletions=-1)

    assert any(call["error"] for call in aws.world.calls("organizations"))
    assert result["failed"] or (result["warnings"] and not result["plan"]["complete"])
    assert aws.world.writes() == []
    assert places(aws) == grid(accounts)


def test_purging_past_max_deletions_is_an_error_before_any_write(aws):
    aws, accounts = fleet(40, 1, aws)
    self_managed(aws, *accounts)

    message = aws.refuses(
        aws.stack_set,
        name=NAME,
        template_body=NEW,
        stack_instances=[in_accounts(*accounts[:10])],
        purge_instances=True,
        max_deletions=5,
    )

    assert not lacking(message, "max_deletions", "5", "30")
    assert places(aws) == grid(accounts)


def test_an_empty_set_gets_the_named_account_and_never_the_callers(aws):
    self_managed(aws)
    result = aws.converges(aws.instances, name=NAME, **in_accounts(A))
    assert sent(result, "CreateStackInstances")["Accounts"] == [A]
    assert places(aws) == {(A, R1)}


def test_checking_a_new_template_shows_a_diff_and_writes_nothing(aws):
    self_managed(aws, A)
    before = live(aws)

    result = ok(aws.stack_set(name=NAME, template_body=NEW, check_mode=True))

    assert result["changed"]
    assert not lacking(diff_text(result), "-  Topic:", "+  Renamed:", A)
    assert aws.world.writes() == []
    assert live(aws) == before


@pytest.mark.parametrize("also", [{}, {"template_body": WITH_SECRET}, {"parameters": {"P": "d"}}], ids=str)
def test_one_more_tag_leaves_a_no_echo_value_as_it_was(aws, also):
    self_managed(aws, A, template_body=WITH_SECRET, parameters={"Token": SECRET}, tags={"team": "a"})

    aws.converges(aws.stack_set, name=NAME, tags={"team": "a", "cost": "b"}, **also)

    assert live(aws)["tags"] == instance(aws, A)["tags"] == {"team": "a", "cost": "b"}
    assert live(aws)["parameters"]["Token"] == instance(aws, A)["parameters"]["Token"] == SECRET
