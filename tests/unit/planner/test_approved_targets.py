"""An account that a task names outside its OUs needs an OU target, and an approval covers only the one it showed."""

import pytest
from support.fleet_fixtures import rolling_out
from support.organization import AUDIT, EMPTY, SECURITY, SHARED_SERVICES, WORKLOADS
from support.scenes import (
    NAME,
    R1,
    R2,
    R3,
    A,
    C,
    X,
    Y,
    approved,
    failed,
    in_accounts,
    in_units,
    lacking,
    live,
    ok,
    service_managed,
)

STRANGER = "add an OU target that the plan did not list"
IN_ORDER = {"operation_preferences": {"region_order": [R1, R2]}}


def beside(unit, account, **more):
    return in_units(unit, accounts=[account], account_filter_type="UNION", **more)


def only(unit, account, **more):
    return in_units(unit, accounts=[account], account_filter_type="INTERSECTION", **more)


@pytest.mark.parametrize(
    ("group", "auto"),
    [(beside(SECURITY, A), True), (beside(X, A), True), (in_accounts(A), False)],
    ids=["beside the OU", "out of the OU", "without an OU"],
)
def test_an_account_that_has_moved_does_not_make_its_new_ou_a_target(aws, group, auto):
    service_managed(aws, auto_deployment={"enabled": auto})
    task = approved(aws.instances, **group)
    aws.world.move_account(A, Y)
    assert not lacking(aws.refuses(aws.instances, **task), STRANGER, Y)


@pytest.mark.parametrize("moves", [False, True])
def test_a_dry_run_ahead_of_the_set_binds_the_ous_only_where_it_could_know_them(aws, moves):
    bare, union = approved(aws.instances, **in_accounts(AUDIT)), approved(aws.instances, **beside(X, A))
    service_managed(aws)
    ok(aws.instances(**bare))
    if moves:
        aws.world.move_account(A, Y)
    assert aws.instances(**union).get("approval_void", False) == moves
    assert live(aws)["targets"].keys() == ({SECURITY} if moves else {SECURITY, X})


def test_a_plan_that_removes_instances_does_not_thereby_approve_a_new_target(aws):
    service_managed(aws, stack_instances=[only(X, A)])
    aws.world.move_account(C, X)
    task = approved(aws.stack_set, stack_instances=[in_accounts(C)], purge_instances=True, max_deletions=1)
    aws.world.move_account(C, Y)
    assert not lacking(aws.refuses(aws.stack_set, **task), STRANGER, Y)


def test_a_move_within_an_existing_target_does_not_void_the_approval(aws):
    service_managed(aws, stack_instances=[only(WORKLOADS, C)])
    task = approved(aws.instances, **in_accounts(A))
    aws.world.move_account(A, Y)
    ok(aws.instances(**task))
    assert live(aws)["targets"] == {WORKLOADS: [R1]}


def test_an_ou_does_not_take_the_place_of_a_target_that_someone_has_removed(aws):
    service_managed(aws, stack_instances=[only(WORKLOADS, C)], auto_deployment={"enabled": True})
    task = approved(aws.instances, **beside(EMPTY, A))
    ok(aws.instances(name=NAME, state="absent", **in_units(WORKLOADS)))
    assert not lacking(aws.refuses(aws.instances, **task), STRANGER, X)


def test_a_wider_ou_that_someone_has_added_in_another_region_does_not_replace_the_approved_one(aws):
    service_managed(aws)
    task = approved(aws.instances, **in_accounts(A))
    ok(aws.instances(name=NAME, **only(WORKLOADS, C, regions=[R2])))
    assert not lacking(aws.refuses(aws.instances, **task), STRANGER, WORKLOADS)


@pytest.mark.parametrize("first", [only(WORKLOADS, C), in_accounts(SHARED_SERVICES)], ids=["by OU", "by account"])
def test_a_rerun_adds_the_targets_that_were_approved(aws, first):
    service_managed(aws)
    task = approved(aws.stack_set, stack_instances=[first, in_accounts(A, regions=[R2])], **IN_ORDER)
    aws.world.inject("denied", "CreateStackInstances", skip=1)
    failed(aws.stack_set(**task))
    ok(aws.stack_set(**task))
    assert live(aws)["targets"] == {WORKLOADS: [R1], X: [R2]}


def test_a_later_wave_adds_the_targets_that_were_planned(aws):
    service_managed(aws)
    groups = [in_accounts(SHARED_SERVICES), in_accounts(A, AUDIT, regions=[R2])]
    waves = {"waves": [{"accounts": [SHARED_SERVICES]}], "waves_cover": "everything"}
    ok(rolling_out(aws)({"name": NAME, "stack_instances": groups}, **waves))
    assert live(aws)["targets"] == {WORKLOADS: [R1], X: [R2], SECURITY: [R2]}


def test_accounts_go_through_the_ou_that_is_a_target_above_them_in_another_region(aws):
    service_managed(aws, WORKLOADS, regions=[R3])
    task = approved(aws.instances, **in_accounts(SHARED_SERVICES, A))
    ok(aws.instances(**task))
    assert {unit: set(regions) for unit, regions in live(aws)["targets"].items()} == {WORKLOADS: {R1, R3}}


def test_a_run_that_cannot_see_the_target_above_its_ou_does_not_call_the_approval_void(aws):
    service_managed(aws, stack_instances=[only(WORKLOADS, C)])
    task = approved(aws.instances, **only(X, A))
    aws.world.inject("denied", service="organizations", times=None)
    result = failed(aws.instances(**task))
    assert ("cannot be checked" in result["msg"], "approval_void" in result, aws.world.writes()) == (True, False, [])
    aws.world.clear_faults()
    ok(aws.instances(**task))
    assert live(aws)["targets"] == {WORKLOADS: [R1]}
