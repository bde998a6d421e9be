"""Calls go to what changes, not to the size of the organization, and no saving costs a guarantee."""

from collections import Counter

import pytest
from stacksets_sandbox import generate_organization
from support.fleet_fixtures import deploying
from support.organization import AUDIT
from support.pull_requests import Pipeline
from support.scenes import (
    DELEGATED,
    NAME,
    NEW,
    OLD,
    R1,
    R2,
    R3,
    A,
    B,
    X,
    Y,
    deleted,
    fleet,
    in_accounts,
    in_units,
    live,
    ok,
    self_managed,
    service_managed,
    warned,
)

UNIT = generate_organization(1)["organizational_units"][0]["id"]
REGIONS = (R1, R2, R3)


def counts(aws):
    return Counter(call["action"] for call in aws.world.calls())


def on_unit(name, unit, **options):
    groups = [in_units(unit)]
    return {
        "name": name,
        "template_body": OLD,
        "permission_model": "SERVICE_MANAGED",
        "stack_instances": groups,
        **options,
    }


def before_call(aws, monkeypatch, action, stack_set, happen):
    """Let something happen once, just before this call on this set."""
    call, pending = aws.world.call, [happen]

    def interrupted(service, name, request, *more):
        if pending and (name, request.get("StackSetName")) == (action, stack_set):
            pending.pop()()
        return call(service, name, request, *more)

    monkeypatch.setattr(aws.world, "call", interrupted)


def test_idle_sets_read_the_organization_once(tmp_path):
    aws, _accounts = fleet(100)
    sets = [on_unit(f"set-{number}", "/unit-1", purge_instances=True, max_deletions=-1) for number in range(6)]
    for options in sets:
        ok(aws.stack_set(**options))
    aws.is_idle(deploying(aws), stack_sets=sets)
    assert (counts(aws)["ListAccounts"], counts(aws)["ListOrganizationalUnitsForParent"]) == (6, 1)

    aws.world.clear_calls()
    assert ok(Pipeline(aws, tmp_path).plan([{**options, "template_body": NEW} for options in sets]))["changed"]
    made = counts(aws)
    assert (made["ListAccounts"], made["ListOrganizationalUnitsForParent"], made["GetCallerIdentity"]) == (6, 2, 1)


def test_sets_ask_once_whether_a_suspended_account_is_active_again(aws):
    sets = [{"name": name, "template_body": OLD, "stack_instances": [in_accounts(A, B)]} for name in ("one", "two")]
    ok(deploying(aws)(stack_sets=sets))
    aws.world.suspend_account(B)
    newer = [{**options, "template_body": NEW} for options in sets]
    ok(deploying(aws)(stack_sets=newer))
    aws.is_idle(deploying(aws), stack_sets=newer)
    assert counts(aws)["ListAccounts"] == 1


@pytest.mark.parametrize(
    "other",
    [{"call_as": DELEGATED}, {"profile": "other"}, {"assume_role": {"role_arn": f"arn:aws:iam::{AUDIT}:role/Deploy"}}],
)
def test_sets_with_another_caller_share_nothing(aws, other):
    aws.account = AUDIT
    plain = [{"name": name, "template_body": OLD, "stack_instances": [in_units(X)]} for name in ("one", "two")]
    different = on_unit("three", X, **other) if "call_as" in other else {**plain[0], "name": "three", **other}
    ok(deploying(aws)(stack_sets=[*plain, different], check_mode=True))
    assert counts(aws)["ListAccounts"] == 2


@pytest.mark.parametrize("check_mode", [True, False])
def test_an_account_that_joins_after_the_shared_read_is_not_purged(aws, monkeypatch, check_mode):
    options = {"auto_deployment": {"enabled": True}, "purge_instances": True, "max_deletions": -1}
    sets = [on_unit(name, X, **options) for name in ("first", "second")]
    ok(deploying(aws)(stack_sets=sets))

    def join():
        aws.world.add_account("123412341234", X)
        aws.world.settle()

    before_call(aws, monkeypatch, "ListStackSetOperations", "second", join)
    aws.is_idle(deploying(aws), stack_sets=sets, max_parallel=1, check_mode=check_mode)
    assert len(live(aws, "second")["instances"]) == 3
    assert deleted(aws) == set()


def test_a_real_run_does_not_write_on_the_shared_read(aws, monkeypatch):
    sets = [on_unit(name, X) for name in ("first", "second")]
    before_call(aws, monkeypatch, "ListStackSetOperations", "second", lambda: aws.world.move_account(B, Y))
    ok(deploying(aws)(stack_sets=sets, max_parallel=1))
    assert [each["account"] for each in live(aws, "second")["instances"]] == [A]
    assert counts(aws)["CreateStackInstances"] == 2
    assert B not in str(aws.world.writes())


@pytest.fixture
def large():
    aws, accounts = fleet(200)
    service_managed(aws, UNIT, regions=REGIONS)
    return aws, accounts[150]


@pytest.mark.parametrize("age", [0, 600])
@pytest.mark.parametrize("paths", [True, False])
def test_one_idle_account_costs_a_few_calls(large, age, paths):
    aws, account = large
    aws.world.set_switch("account_paths", paths)
    aws.world.clock.sleep(age)
    for targets in (
        in_accounts(account, regions=REGIONS),
        in_units(UNIT, regions=REGIONS, accounts=[account], account_filter_type="INTERSECTION"),
    ):
        result = aws.is_idle(aws.instances, name=NAME, **targets, parameter_overrides={})
        assert len(aws.world.calls()) <= 12
        assert result["instance_counts"]["total"] == 3


def test_one_idle_account_costs_a_few_calls_just_after_work_on_another(large):
    aws, account = large
    ok(aws.instances(name=NAME, **in_accounts("100000000001"), parameter_overrides={"P": "x"}))
    aws.is_idle(aws.instances, name=NAME, **in_accounts(account, regions=REGIONS))
    assert len(aws.world.calls()) <= 12


def test_a_glance_gives_the_result_of_a_whole_read_which_follows_a_denial(large):
    aws, account = large
    task = {"name": NAME, **in_accounts(account, regions=REGIONS), "return_instances": True}
    glanced = aws.is_idle(aws.instances, **task)
    aws.world.inject("denied", action="DescribeAccount")
    whole = aws.is_idle(aws.instances, **task)
    assert counts(aws)["ListAccounts"] == 11
    assert warned(whole, "organizations:DescribeAccount")
    assert {**whole, "warnings": []} == glanced


def test_a_glance_sees_a_suspended_account(large):
    aws, account = large
    aws.world.suspend_account(account)
    assert aws.is_idle(aws.instances, name=NAME, **in_accounts(account))["skipped_count"] == 1


def test_a_glance_is_not_fooled_by_a_list_that_lags(aws):
    service_managed(aws, X)
    aws.world.clock.sleep(600)
    aws.world.set_switch("instance_reads", "lagging")
    aws.world.start_foreign_operation(NAME, 1, "DELETE", organizational_unit_ids=[X], regions=[R1])
    aws.world.settle()
    result = ok(aws.instances(name=NAME, **in_accounts(B), check_mode=True))
    assert result["plan"]["to_create"] == {R1: [B]}


def test_a_hundred_operations_at_once_are_polled_together():
    aws, accounts = fleet(100)
    self_managed(aws, managed_execution=True)
    aws.world.configure(operation_seconds=30)
    groups = [in_accounts(account, parameter_overrides={"P": account}) for account in accounts]
    result = ok(aws.stack_set(name=NAME, stack_instances=groups))
    assert [operation["status"] for operation in result["operations"]] == ["SUCCEEDED"] * 100
    assert len(aws.world.calls()) <= 500
    assert aws.world.clock.now() - max(operation["ended"] for operation in live(aws)["operations"]) <= 2


@pytest.mark.parametrize("fault", ["lagging_list", "denied"])
def test_the_wait_for_many_operations_does_not_rest_on_their_list(monkeypatch, fault):
    aws, accounts = fleet(8)
    self_managed(aws, managed_execution=True)
    aws.world.configure(operation_seconds=30)
    aws.world.fail_account(accounts[-1])
    before_call(
        aws,
        monkeypatch,
        "CreateStackInstances",
        NAME,
        lambda: aws.world.inject(fault, action="ListStackSetOperations", times=10),
    )
    groups = [in_accounts(account, parameter_overrides={"P": account}) for account in accounts]
    result = aws.stack_set(name=NAME, stack_instances=groups)
    assert [operation["status"] for operation in result["operations"]] == ["SUCCEEDED"] * 7 + ["FAILED"]
    assert accounts[-1] in result["msg"]


@pytest.mark.parametrize("history", ["lags", "is forgotten"])
def test_an_approval_holds_where_the_history_lacks_what_the_dry_run_saw(aws, history):
    self_managed(aws, A)
    ok(aws.instances(name=NAME, **in_accounts(B)))
    task = {"name": NAME, **in_accounts(B, AUDIT)}
    checksum = ok(aws.instances(**task, check_mode=True))["plan"]["checksum"]
    if history == "lags":
        for action in ("ListStackSetOperations", "ListStackInstances"):
            aws.world.inject("lagging_list", action=action, times=1)
    else:
        aws.world.clock.sleep(600)
        aws.world.forget_operations(NAME)
    assert ok(aws.instances(**task, expected_plan=checksum))["plan"]["to_create"] == {R1: [AUDIT]}
