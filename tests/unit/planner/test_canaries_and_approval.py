"""`update_targets`, `retry_outdated`, `plan.checksum` and `expected_plan`."""

import pytest
from support.organization import AUDIT, ROOT
from support.scenes import (
    ALL_AT_ONCE,
    NAME,
    NEW,
    OLD,
    OTHER_SECRET,
    R1,
    R2,
    SECRET,
    WITH_SECRET,
    A,
    B,
    C,
    X,
    Y,
    by_account,
    failed,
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
    service_managed,
    template,
    warned,
)


def updated(aws):
    return {(each["account"], each["region"]) for each in live(aws)["instances"] if each["template"] == NEW}


@pytest.fixture(params=[self_managed, service_managed])
def deployed(aws, request):
    request.param(aws, stack_instances=[in_units(X, Y, regions=[R1, R2])])


@pytest.mark.parametrize(
    ("wave", "reached"),
    [
        ({"accounts": [A]}, grid([A], [R1, R2])),
        ({"accounts": "prod-web", "regions": R2}, {(A, R2)}),
        ({"regions": [R2]}, grid([A, B, C], [R2])),
        ({"organizational_unit_ids": [Y]}, grid([C], [R1, R2])),
        ({"organizational_unit_ids": "/Workloads", "regions": [R1]}, grid([A, B, C])),
    ],
)
def test_a_canary_updates_only_its_targets_and_the_rest_follow_without_it(aws, deployed, wave, reached):
    result = aws.converges(aws.stack_set, name=NAME, template_body=NEW, update_targets=wave)
    assert updated(aws) == reached
    assert result["plan"]["counts"]["to_update"] == len(reached)

    rest = aws.converges(aws.stack_set, name=NAME, template_body=NEW)
    assert rest["plan"]["counts"]["to_update"] == 6 - len(reached)
    assert [(each["template"], each["deployments"]) for each in live(aws)["instances"]] == [(NEW, 2)] * 6


def test_a_later_wave_neither_redeploys_an_earlier_one_nor_marks_it_outdated(aws, deployed):
    options = {"name": NAME, "template_body": NEW, "parameters": {"P": "x"}, "tags": {"a": "b"}}
    aws.converges(aws.stack_set, **options, update_targets={"accounts": [A]})
    aws.converges(aws.stack_set, **options, update_targets={"accounts": [A, B]})
    aws.is_idle(aws.stack_set, **options, update_targets={"accounts": [A]})
    assert by_account(aws, "status") == {A: "CURRENT", B: "CURRENT", C: "OUTDATED"}
    assert by_account(aws, "deployments") == {A: 2, B: 2, C: 1}
    assert (instance(aws, B)["parameters"], instance(aws, B)["tags"]) == ({"P": "x"}, {"a": "b"})


@pytest.mark.parametrize("change", [{"tags": {"a": "b"}}, {"parameters": {"P": "x"}}], ids=str)
def test_a_canary_of_tags_or_parameters_alone_is_finished_by_the_same_task_without_targets(aws, deployed, change):
    ((key, value),) = change.items()
    aws.converges(aws.stack_set, name=NAME, template_body=OLD, **change, update_targets={"accounts": [A]})
    assert [account for account, found in by_account(aws, key).items() if found == value] == [A]
    aws.converges(aws.stack_set, name=NAME, template_body=OLD, **change)
    assert by_account(aws, key) == {A: value, B: value, C: value}


def test_a_canary_over_a_ragged_set_names_no_missing_instance(aws):
    self_managed(aws, stack_instances=[in_accounts(A), in_accounts(B, regions=[R2]), in_accounts(C)])
    aws.converges(aws.stack_set, name=NAME, template_body=NEW, update_targets={"accounts": [A, B]})
    assert updated(aws) == {(A, R1), (B, R2)}
    assert instance(aws, A)["status"] == instance(aws, B, R2)["status"] == "CURRENT"


def test_a_canary_that_matches_no_instance_never_updates_all(aws, deployed):
    options = {"name": NAME, "template_body": NEW, "update_targets": {"accounts": [AUDIT]}}
    # An earlier task may yet create the instance.
    assert warned(aws.stack_set(**options, check_mode=True), "update_targets", AUDIT)
    assert not lacking(failed(aws.stack_set(**options))["msg"], "update_targets", AUDIT)
    assert aws.world.writes() == []


def test_a_canary_with_other_settings_stays_a_canary(aws):
    service_managed(aws, X, Y)
    aws.converges(
        aws.stack_set,
        name=NAME,
        template_body=NEW,
        managed_execution=True,
        auto_deployment={"enabled": True},
        update_targets={"accounts": [A]},
    )
    assert updated(aws) == {(A, R1)}


@pytest.mark.parametrize(
    ("task", "options"),
    [
        ("instances", in_units(X)),
        ("stack_set", {"stack_instances": [in_units(X)]}),
        ("stack_set", {}),
    ],
    ids=["instances", "groups", "a name"],
)
def test_other_tasks_never_finish_a_canary_and_warn_of_it(aws, deployed, task, options):
    ok(aws.stack_set(name=NAME, template_body=NEW, update_targets={"accounts": [A]}))
    assert warned(aws.is_idle(getattr(aws, task), name=NAME, **options), B)
    assert updated(aws) == grid([A], [R1, R2])


@pytest.mark.parametrize("options", [{"managed_execution": True}, {"auto_deployment": {"enabled": True}}], ids=str)
def test_a_change_of_settings_never_finishes_a_canary(aws, options):
    service_managed(aws, X)
    ok(aws.stack_set(name=NAME, template_body=NEW, update_targets={"accounts": [A]}))
    result = aws.converges(aws.stack_set, name=NAME, **options)
    assert (result["plan"]["to_update"], updated(aws)) == ({}, {(A, R1)})


def test_without_retry_outdated_what_is_behind_stays_behind(aws, deployed):
    aws.world.fail_account(B, times=1)
    failed(aws.stack_set(name=NAME, template_body=NEW))
    assert warned(aws.is_idle(aws.stack_set, name=NAME, template_body=NEW, retry_outdated=False), B)


@pytest.mark.parametrize("cause", ["execution_role", "resource"], ids=["no stack id", "rolled back"])
@pytest.mark.parametrize("model", [self_managed, service_managed])
def test_a_failed_and_a_cancelled_creation_are_retried_with_their_overrides(aws, model, cause):
    model(aws)
    targets = in_units(X, Y, overrides={"P": "x"})
    aws.world.fail_account(B, cause, times=1)
    failed(aws.instances(name=NAME, **targets))
    aws.is_idle(aws.instances, name=NAME, **in_accounts(A))

    aws.converges(aws.instances, name=NAME, **targets)

    assert by_account(aws, "deployments") == {A: 1, B: 1, C: 1}
    assert by_account(aws, "parameters") == {account: {"P": "x"} for account in (A, B, C)}


def test_a_failed_override_is_retried(aws, deployed):
    aws.world.fail_account(A, times=1)
    failed(aws.instances(name=NAME, **in_units(X, overrides={"P": "x"})))
    aws.converges(aws.instances, name=NAME, **in_units(X, overrides={"P": "x"}))
    assert by_account(aws, "parameters") == {A: {"P": "x"}, B: {"P": "x"}, C: {"P": "d"}}


def test_an_instance_task_leaves_a_failed_update_of_the_set_alone(aws, deployed):
    aws.world.fail_account(B, times=1)
    failed(aws.stack_set(name=NAME, template_body=NEW))
    assert warned(aws.is_idle(aws.instances, name=NAME, **in_units(X, regions=[R1, R2])), B)


def test_an_inoperable_instance_is_reported_and_never_retried(aws, deployed):
    aws.world.make_inoperable(NAME, B, R1)
    result = aws.converges(aws.stack_set, name=NAME, template_body=NEW)
    (skipped,) = result["skipped_instances"]
    assert (skipped["account"], skipped["region"], result["plan"]["to_update"][R1]) == (B, R1, [A, C])
    assert "detach_unreachable" in skipped["hint"]
    assert aws.is_idle(aws.instances, name=NAME, **in_units(X, overrides={}))["skipped_instances"] == [skipped]


def checksum(task, **options):
    return ok(task(**options, check_mode=True))["plan"]["checksum"]


WANTED = {
    "name": NAME,
    "template_body": WITH_SECRET,
    "parameters": {"P": "x", "Token": SECRET},
    "tags": {"a": "b"},
    "permission_model": "SERVICE_MANAGED",
    "stack_instances": [in_units(X, regions=[R1, R2], overrides={"P": "y"})],
}
PURGING = {"name": NAME, "stack_instances": [in_accounts(A)], "purge_instances": True, "max_deletions": -1}


def test_an_approved_plan_runs_and_progress_does_not_void_it(aws):
    approved = {**WANTED, "expected_plan": checksum(aws.stack_set, **WANTED)}
    aws.world.fail_account(B, times=1)
    assert failed(aws.stack_set(**approved))["changed"]
    aws.converges(aws.stack_set, **approved)
    assert places(aws) == grid([A, B], [R1, R2])


@pytest.mark.parametrize(
    "other",
    [
        {"name": "other"},
        {"template_body": template("Renamed", Token={"NoEcho": True})},
        {"parameters": {"P": "z", "Token": SECRET}},
        {"tags": {"a": "c"}},
        {"default_tags": {"c": "d"}},
        {"description": "Other"},
        {"capabilities": ["CAPABILITY_IAM"]},
        {"managed_execution": True},
        {"auto_deployment": {"enabled": True}},
        {"stack_instances": [in_units(X, regions=[R1], overrides={"P": "y"})]},
        {"stack_instances": [in_units(X, Y, regions=[R1, R2], overrides={"P": "y"})]},
        {"stack_instances": [in_units(X, regions=[R1, R2], overrides={"P": "z"})]},
        {"region": R2},
    ],
    ids=lambda other: str(other)[:60],
)
def test_another_definition_or_target_voids_the_approval(aws, other):
    approved = checksum(aws.stack_set, **WANTED)
    assert not lacking(
        aws.refuses(aws.stack_set, **{**WANTED, **other}, expected_plan=approved), "expected_plan", approved
    )


@pytest.mark.parametrize(
    "same",
    [
        {"parameters": {"Token": OTHER_SECRET, "P": "x"}},
        {"template_body": "# A comment\r\n" + WITH_SECRET.replace("\n", "\r\n")},
        {"stack_instances": [in_units("/Workloads/Prod", regions=[R2, R1], overrides={"P": "y"})]},
        {"operation_preferences": {"max_concurrent_count": 1}, "wait": False, "return_instances": True},
    ],
    ids=["a NoEcho value", "a comment", "a path and an order", "how it runs"],
)
def test_the_checksum_does_not_cover(aws, same):
    assert checksum(aws.stack_set, **{**WANTED, **same}) == checksum(aws.stack_set, **WANTED)


def test_an_account_that_joins_after_the_approval_voids_it(aws):
    service_managed(aws)
    approved = checksum(aws.instances, name=NAME, **in_units(X))
    aws.world.add_account("123456789012", Y)
    assert checksum(aws.instances, name=NAME, expected_plan=approved, **in_units(X)) == approved
    aws.world.add_account("210987654321", X)
    assert "expected_plan" in aws.refuses(aws.instances, name=NAME, expected_plan=approved, **in_units(X))


@pytest.mark.parametrize("model", [self_managed, service_managed])
@pytest.mark.parametrize(
    "targets",
    [
        in_accounts(A),
        in_units(ROOT),
        in_units(X, accounts=[C], account_filter_type="UNION"),
    ],
    ids=["account", "root", "UNION"],
)
def test_a_plan_approved_before_the_set_existed_holds(aws, model, targets):
    approved = checksum(aws.instances, name=NAME, **targets)
    model(aws)
    if model is self_managed and "111111111111" in str(aws.instances(name=NAME, check_mode=True, **targets)["plan"]):
        # The first plan did not list the management account, so only a second dry run can approve its stack.
        assert "did not list" in aws.refuses(aws.instances, name=NAME, expected_plan=approved, **targets)
        approved = checksum(aws.instances, name=NAME, **targets)
    aws.converges(aws.instances, name=NAME, expected_plan=f" {approved}\n", **targets)
    assert (A, R1) in places(aws)


@pytest.mark.parametrize("value", ["approved", "other"])
def test_a_plan_that_could_not_cover_the_values_of_overrides_is_void(aws, value):
    approved = checksum(aws.instances, name=NAME, **in_accounts(A, parameter_overrides={"P": "approved"}))
    self_managed(aws)
    task = {"name": NAME, "expected_plan": approved, **in_accounts(A, parameter_overrides={"P": value})}
    assert "does not cover the values of the overrides" in aws.refuses(aws.instances, **task)
    assert aws.instances(**task)["approval_void"]


def test_a_plan_from_before_the_set_existed_holds_for_overrides_that_are_all_hidden(aws):
    task = {"name": NAME, **in_accounts(A, parameter_overrides={"Token": SECRET})}
    approved = checksum(aws.instances, **task)
    self_managed(aws, template_body=WITH_SECRET, parameters={"Token": SECRET})
    aws.converges(aws.instances, **task, expected_plan=approved)


def test_fewer_removals_pass_and_more_or_others_do_not(aws):
    self_managed(aws, A, B, C)
    approved = checksum(aws.stack_set, **PURGING)
    ok(aws.instances(name=NAME, **in_accounts(AUDIT)))
    assert AUDIT in aws.refuses(aws.stack_set, **PURGING, expected_plan=approved)
    ok(aws.instances(name=NAME, state="absent", **in_accounts(B)))
    assert AUDIT in aws.refuses(aws.stack_set, **PURGING, expected_plan=approved)
    ok(aws.instances(name=NAME, state="absent", **in_accounts(AUDIT)))
    aws.converges(aws.stack_set, **PURGING, expected_plan=approved)
    assert places(aws) == {(A, R1)}


def test_removals_that_were_approved_as_detaching_do_not_delete(aws):
    self_managed(aws, A, B)
    approved = checksum(aws.stack_set, **PURGING, retain_stacks=True)
    assert "expected_plan" in aws.refuses(aws.stack_set, **PURGING, expected_plan=approved)


def test_one_removal_more_than_the_400_approved_is_refused(aws):
    aws, accounts = fleet(402, 1, aws)
    keep, *doomed, stranger = accounts
    self_managed(aws, keep, *doomed, operation_preferences=ALL_AT_ONCE)
    purging = {**PURGING, "stack_instances": [in_accounts(keep)]}
    approved = checksum(aws.stack_set, **purging)
    ok(aws.instances(name=NAME, state="absent", **in_accounts(*doomed[:1])))
    ok(aws.instances(name=NAME, **in_accounts(stranger, regions=[R1, R2])))
    assert "expected_plan" in aws.refuses(aws.stack_set, **purging, expected_plan=approved)


def test_an_approved_deletion_of_the_set_and_an_approved_canary_hold_to_the_end(aws, deployed):
    for options in (
        {"template_body": NEW, "update_targets": {"regions": [R1]}},
        {"state": "absent", "purge_instances": True},
    ):
        aws.converges(aws.stack_set, name=NAME, **options, expected_plan=checksum(aws.stack_set, name=NAME, **options))
    assert live(aws) is None


@pytest.mark.parametrize("old", ["v1-315223d30bb9da8cb21e652b20d8c43a", "v1-d0a33f3f45181779c57b2b6d3bd392bb-2-8000"])
def test_a_checksum_of_version_1_is_refused_with_the_cure(aws, old):
    assert not lacking(aws.refuses(aws.stack_set, **WANTED, expected_plan=old), "version 1", "Make a new dry run")
