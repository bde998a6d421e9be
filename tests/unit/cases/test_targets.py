"""Reported against other tools: the wrong accounts or OUs were reached, or a task never settled."""

import pytest
from support.organization import EMPTY, PROD, PROD_EU_APP, SHARED_SERVICES, WORKLOADS
from support.scenes import (
    NAME,
    R1,
    R2,
    R3,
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
    ok,
    places,
    self_managed,
    sent,
    service_managed,
    warned,
    written,
)


def test_adding_an_ou_creates_only_that_ou(aws):
    service_managed(aws, X)
    result = aws.converges(aws.instances, name=NAME, **in_units(X, Y))
    assert written(result) == ["CreateStackInstances"]
    assert sent(result, "CreateStackInstances")["DeploymentTargets"]["OrganizationalUnitIds"] == [Y]
    assert by_account(aws, "deployments") == {A: 1, B: 1, C: 1}


def test_purging_an_ou_removes_its_instances_and_its_target(aws):
    service_managed(aws, X, Y)
    result = aws.converges(
        aws.stack_set, name=NAME, stack_instances=[in_units(X)], purge_instances=True, max_deletions=1
    )
    assert (result["plan"]["to_delete"], result["plan"]["targets_removed"]) == ({R1: [C]}, {R1: [Y]})
    assert written(result) == ["DeleteStackInstances"]
    assert (places(aws), live(aws)["targets"], deleted(aws)) == (grid([A, B]), {X: [R1]}, {(C, R1)})


def test_an_ou_left_out_stays_without_purging(aws):
    service_managed(aws, X, Y)
    aws.is_idle(aws.stack_set, name=NAME, stack_instances=[in_units(X)])
    assert (places(aws), set(live(aws)["targets"])) == (grid([A, B, C]), {X, Y})


def test_adding_an_account_in_the_same_region_creates_it(aws):
    self_managed(aws, A)
    result = aws.converges(aws.instances, name=NAME, **in_accounts(A, B))
    assert sent(result, "CreateStackInstances")["Accounts"] == [B]
    assert by_account(aws, "deployments") == {A: 1, B: 1}


def test_another_override_on_an_ou_is_an_update_addressed_by_ou(aws):
    service_managed(aws, stack_instances=[in_units(X, overrides={"P": "one"})])
    result = aws.converges(aws.instances, name=NAME, **in_units(X, overrides={"P": "two"}))
    request = sent(result, "UpdateStackInstances")
    assert written(result) == ["UpdateStackInstances"]
    assert request["DeploymentTargets"]["OrganizationalUnitIds"] == [X]
    assert "Accounts" not in request
    assert by_account(aws, "parameters") == {A: {"P": "two"}, B: {"P": "two"}}


@pytest.mark.parametrize("auto_deployment", [True, False])
def test_an_empty_ou_is_changed_unchanged_changed_unchanged(aws, auto_deployment):
    service_managed(aws, auto_deployment={"enabled": auto_deployment})

    added = aws.converges(aws.instances, name=NAME, **in_units(EMPTY))
    assert (added["plan"]["targets_added"], live(aws)["targets"]) == ({R1: [EMPTY]}, {EMPTY: [R1]})

    removed = aws.converges(aws.instances, name=NAME, state="absent", **in_units(EMPTY))
    assert (removed["plan"]["targets_removed"], live(aws)["targets"]) == ({R1: [EMPTY]}, {})


def test_a_dry_run_names_each_region_in_which_an_unlisted_ou_is_ended(aws):
    aws.world.set_switch("filtered_create_target", "unlisted")
    service_managed(aws)
    for region, excluded in ((R3, [A, B, PROD_EU_APP]), (R1, [B])):
        group = in_units(X, regions=[region], account_filter_type="DIFFERENCE", accounts=excluded)
        ok(aws.instances(name=NAME, **group))
    task = {"name": NAME, "state": "absent", **in_units(X, regions=[R1, R2])}
    checksum = ok(aws.instances(**task, check_mode=True))["plan"]["checksum"]

    removed = aws.converges(aws.instances, **task, expected_plan=checksum)

    assert removed["plan"]["targets_removed"] == {R1: [X], R2: [X]}
    assert live(aws)["targets"] == {X: [R3]}


@pytest.mark.parametrize("shown", ["listed", "empty"])
def test_a_purge_warns_where_it_cannot_name_every_region_of_an_ou(aws, shown):
    aws.world.set_switch("targets_without_auto_deployment", shown)
    service_managed(aws, X, Y)
    purge = {"stack_instances": [in_units(Y)], "purge_instances": True, "max_deletions": -1}
    result = aws.converges(aws.stack_set, name=NAME, **purge)
    assert warned(result, "does not list the regions", X) == (shown == "empty")


@pytest.mark.parametrize("known_by", ["name", "stack_set_id", "arn"])
def test_instances_of_a_set_deleted_by_hand_are_absent(aws, known_by):
    self_managed(aws)
    reference = live(aws)[known_by]
    aws.world.call("cloudformation", "DeleteStackSet", {"StackSetName": NAME})
    result = aws.is_idle(aws.instances, name=reference, state="absent", **in_accounts(A))
    assert result["stack_set"] is None


def test_one_account_on_a_service_managed_set_gets_an_instance_alone(aws):
    service_managed(aws, auto_deployment={"enabled": False})
    result = aws.converges(aws.instances, name=NAME, **in_accounts(A))
    assert sent(result, "CreateStackInstances")["DeploymentTargets"] == {
        "OrganizationalUnitIds": [X],
        "Accounts": [A],
        "AccountFilterType": "INTERSECTION",
    }
    assert places(aws) == {(A, R1)}


@pytest.mark.parametrize("empty", ["", " ", [], [""], None, ",", "\n"], ids=repr)
def test_absent_with_empty_regions_is_an_error(aws, empty):
    self_managed(aws, A, regions=[R1, R2])
    assert "regions" in aws.refuses(aws.instances, name=NAME, state="absent", accounts=[A], regions=empty)
    assert places(aws) == grid([A], [R1, R2])


def test_union_reaches_the_ou_and_the_account_though_aws_refuses_it_on_create(aws):
    service_managed(aws)
    result = aws.converges(aws.instances, name=NAME, **in_units(X, accounts=[C], account_filter_type="UNION"))
    assert places(aws) == grid([A, B, C])
    assert [call["error"] for call in result["writes"] if call["error"]] == []


@pytest.mark.parametrize("units", [[WORKLOADS], [WORKLOADS, PROD]], ids=["the parent", "parent and child"])
def test_an_account_in_a_child_ou_gets_one_instance(aws, units):
    service_managed(aws)
    result = aws.converges(aws.instances, name=NAME, **in_units(*units))
    assert written(result) == ["CreateStackInstances"]
    assert by_account(aws, "deployments") == dict.fromkeys([SHARED_SERVICES, A, B, PROD_EU_APP, C], 1)
