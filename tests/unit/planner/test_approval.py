"""An approval binds what will be done: each row of the table in docs/rollouts.md, and the ways around them."""

from dataclasses import replace

import pytest
from ansible_collections.stacksets.aws.plugins.module_utils._approval import checksum as checksums
from ansible_collections.stacksets.aws.plugins.module_utils._approval.digests import checksum_of
from ansible_collections.stacksets.aws.plugins.module_utils._approval.intent import Intent
from ansible_collections.stacksets.aws.plugins.module_utils._model.limits import REGIONS
from ansible_collections.stacksets.aws.plugins.module_utils._model.live import Live, Place, StackSet
from ansible_collections.stacksets.aws.plugins.module_utils._model.operation_ids import (
    Baseline,
    Kind,
    new_operation_id,
    read_mark,
)
from ansible_collections.stacksets.aws.plugins.module_utils._model.plan import Plan
from ansible_collections.stacksets.aws.plugins.module_utils._model.preview import (
    Action,
    Affected,
    Change,
    ResourcePreview,
)
from ansible_collections.stacksets.aws.plugins.module_utils._model.settings import SETTINGS
from ansible_collections.stacksets.aws.plugins.module_utils._model.wanted import Wanted
from ansible_collections.stacksets.aws.plugins.module_utils._options.values import stack_set_id
from support.fleet_fixtures import deploying
from support.organization import AUDIT, MANAGEMENT, ROOT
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
    after,
    approved,
    before_call,
    by_account,
    deleted,
    diff_text,
    failed,
    fleet,
    grid,
    in_accounts,
    in_units,
    lacking,
    live,
    ok,
    places,
    self_managed,
    service_managed,
    warned,
)

CURE = "Make a new dry run"
UNLISTED = "that the plan did not list"
JOINER = "123456789012"


def someone(aws, action, **request):
    """Another tool writes to the set, and its operation ends."""
    operation = aws.world.start_foreign_operation(NAME, 1, action, **request)
    aws.world.clock.sleep(120)
    return operation


def values(aws, name="P"):
    return {account: parameters[name] for account, parameters in by_account(aws, "parameters").items()}


def test_an_approved_nothing_to_do_does_not_revert_a_hotfix(aws):
    task = approved(aws.stack_set, **self_managed(aws, A, B, parameters={"P": "1"}))
    (hotfix,) = ok(aws.stack_set(name=NAME, parameters={"P": "hotfix"}))["operations"]
    message = aws.refuses(aws.stack_set, **task)
    assert not lacking(message, "someone else has changed the set's parameters", hotfix["operation_id"], CURE)
    assert aws.stack_set(**task)["approval_void"]
    assert values(aws) == {A: "hotfix", B: "hotfix"}


def test_an_approved_parameter_does_not_carry_someone_s_canary_everywhere(aws):
    self_managed(aws, A, B)
    task = approved(aws.stack_set, parameters={"P": "1"})
    ok(aws.stack_set(name=NAME, template_body=NEW, update_targets={"accounts": [A]}))
    assert "someone else has changed" in aws.refuses(aws.stack_set, **task)
    assert by_account(aws, "template") == {A: NEW, B: OLD}


@pytest.mark.parametrize(
    "change",
    [
        {"template_body": NEW},
        {"parameters": {"P": "other"}},
        {"tags": {"hot": "fix"}},
        {"description": "Other"},
        {"capabilities": ["CAPABILITY_IAM"]},
        {"execution_role_name": "Other"},
        {"managed_execution": True},
    ],
    ids=lambda change: next(iter(change)),
)
@pytest.mark.parametrize(
    "options",
    [{"parameters": {"P": "1"}}, {"force_update": True}, {"state": "absent", "purge_instances": True}],
    ids=str,
)
def test_any_change_of_the_set_voids_a_task_that_writes_to_it(aws, change, options):
    self_managed(aws, A)
    task = approved(aws.stack_set, **options)
    ok(aws.stack_set(name=NAME, **change))
    assert "someone else has changed" in aws.refuses(aws.stack_set, **task)


@pytest.mark.parametrize("module", ["instances", "stack_set"])
def test_a_task_that_touches_only_instances_holds_after_a_change_of_the_set(aws, module):
    self_managed(aws, A)
    group = in_accounts(A, B, parameter_overrides={"P": "own"})
    run = getattr(aws, module)
    task = approved(run, **(group if module == "instances" else {"stack_instances": [group]}))
    ok(aws.stack_set(name=NAME, template_body=NEW, tags={"a": "b"}))
    aws.converges(run, **task)
    assert values(aws) == {A: "own", B: "own"}


@pytest.mark.parametrize("order", [1, -1], ids=["set first", "instances first"])
@pytest.mark.parametrize("model", [self_managed, service_managed])
def test_two_tasks_approved_in_one_dry_run_both_go_through(aws, model, order):
    model(aws, A if model is self_managed else X)
    tasks = [(aws.stack_set, {"template_body": NEW}), (aws.instances, in_units(Y, regions=[R1, R2]))][::order]
    for run, task in [(run, approved(run, **options)) for run, options in tasks]:
        aws.converges(run, **task)
    assert {item["template"] for item in live(aws)["instances"]} == {NEW}
    assert grid([C], [R1, R2]) <= places(aws)


@pytest.mark.parametrize("model", [self_managed, service_managed])
def test_a_dry_run_ahead_of_the_set_approves_no_stack_in_the_management_account_unseen(aws, model):
    task = approved(aws.instances, **in_units(ROOT))
    model(aws)
    if model is self_managed:
        assert not lacking(aws.refuses(aws.instances, **task), "the plan did not list", CURE)
        task = approved(aws.instances, **in_units(ROOT))
    ok(aws.instances(**task))
    assert ((MANAGEMENT, R1) in places(aws)) == (model is self_managed)


def test_a_canary_and_the_rest_approved_in_one_dry_run_both_go_through(aws):
    self_managed(aws, A, B)
    canary = approved(aws.stack_set, template_body=NEW, update_targets={"accounts": [A]})
    rest = approved(aws.stack_set, template_body=NEW)
    aws.converges(aws.stack_set, **canary)
    aws.converges(aws.stack_set, **rest)
    assert by_account(aws, "template") == {A: NEW, B: NEW}


def test_the_second_of_two_changes_planned_at_the_same_time_is_void(aws):
    self_managed(aws, A)
    first, second = approved(aws.stack_set, template_body=NEW), approved(aws.stack_set, parameters={"P": "1"})
    ok(aws.stack_set(**first))
    assert "someone else has changed" in aws.refuses(aws.stack_set, **second)


def test_a_change_that_someone_has_taken_back_is_not_made_again(aws):
    self_managed(aws, A)
    task = approved(aws.stack_set, template_body=NEW)
    ok(aws.stack_set(**task))
    ok(aws.stack_set(name=NAME, template_body=OLD))
    assert "someone else has changed the set's template" in aws.refuses(aws.stack_set, **task)


def test_an_instance_that_someone_removed_is_not_created_unseen(aws):
    task = approved(aws.stack_set, **{**self_managed(aws, A, B), "template_body": NEW})
    someone(aws, "DELETE", accounts=[B], regions=[R1])
    assert not lacking(aws.refuses(aws.stack_set, **task), f"create an instance {UNLISTED}", B, CURE)


def test_someone_s_override_is_not_reverted_by_a_task_that_was_only_to_update(aws):
    groups = [in_accounts(A, B, parameter_overrides={})]
    self_managed(aws, stack_instances=groups)
    task = approved(aws.stack_set, template_body=NEW, stack_instances=groups)
    ok(aws.instances(name=NAME, **in_accounts(B, parameter_overrides={"P": "hotfix"})))
    assert not lacking(aws.refuses(aws.stack_set, **task), f"override an instance {UNLISTED}", B)


def test_an_instance_that_has_failed_since_is_not_retried_unseen(aws):
    task = approved(aws.stack_set, **self_managed(aws, A, B))
    aws.world.fail_account(B, times=1)
    failed(aws.stack_set(name=NAME, force_update=True))
    assert not lacking(aws.refuses(aws.stack_set, **task), f"retry an instance {UNLISTED}", B)


def test_an_update_does_not_reach_an_instance_that_someone_has_added(aws):
    self_managed(aws, A)
    task = approved(aws.stack_set, template_body=NEW)
    someone(aws, "CREATE", accounts=[B], regions=[R1])
    assert not lacking(aws.refuses(aws.stack_set, **task), UNLISTED, B)


def test_one_of_200_removals_swapped_for_another_is_always_void(aws):
    aws, accounts = fleet(241, 1, aws)
    keep, doomed, strangers = accounts[0], accounts[1:201], accounts[201:]
    self_managed(aws, keep, *doomed, operation_preferences=ALL_AT_ONCE)
    task = approved(aws.stack_set, stack_instances=[in_accounts(keep)], purge_instances=True, max_deletions=-1)
    someone(aws, "DELETE", accounts=doomed[:1], regions=[R1])
    for stranger in strangers:
        someone(aws, "CREATE", accounts=[stranger], regions=[R1])
        assert not lacking(failed(aws.stack_set(**task))["msg"], f"remove an instance {UNLISTED}", stranger)
        someone(aws, "DELETE", accounts=[stranger], regions=[R1])
    assert places(aws) == grid([keep, *doomed[1:]])
    assert ok(aws.stack_set(**task, operation_preferences=ALL_AT_ONCE))["plan"]["counts"]["to_delete"] == 199


@pytest.mark.parametrize("managed_execution", [False, True])
@pytest.mark.parametrize("moment", ["during an operation", "just before the call"])
def test_instances_added_in_mid_run_stay_and_the_task_fails(aws, monkeypatch, managed_execution, moment):
    aws, accounts = fleet(320, 1, aws)
    old, new = accounts[:300], accounts[300:]
    root = aws.world.call("organizations", "ListRoots", {}, aws.world.access_key(), R1)["Roots"][0]["Id"]
    group = in_units(root, regions=[R1, R2], accounts=old, account_filter_type="INTERSECTION")
    options = {"operation_preferences": ALL_AT_ONCE, "managed_execution": managed_execution}
    service_managed(aws, stack_instances=[group], **options)
    task = approved(aws.stack_set, state="absent", purge_instances=True, operation_preferences=ALL_AT_ONCE)
    targets = {"OrganizationalUnitIds": [root], "Accounts": new, "AccountFilterType": "INTERSECTION"}

    def add():
        aws.world.settle()
        someone(aws, "CREATE", params={"DeploymentTargets": targets, "Regions": [R1]})

    if moment == "during an operation":
        after(aws, monkeypatch, 0.1, add)
    else:
        before_call(aws, monkeypatch, "DeleteStackInstances", add)
    result = failed(aws.stack_set(**task))
    assert not lacking(result["msg"], UNLISTED, new[0], CURE)
    assert (places(aws), deleted(aws)) == (grid(new), grid(old, [R1, R2]))


def test_a_change_that_ends_while_the_task_waits_voids_it(aws):
    self_managed(aws, A, B)
    task = approved(aws.stack_set, parameters={"P": "1"})
    aws.world.configure(operation_seconds=600)
    ok(aws.stack_set(name=NAME, template_body=NEW, wait=False))
    assert "someone else has changed" in failed(aws.stack_set(**task))["msg"]
    assert live(aws)["parameters"] == {"P": "d"}


def test_a_change_between_two_calls_of_the_task_voids_it(aws, monkeypatch):
    self_managed(aws, A, B)
    purging = {"stack_instances": [in_accounts(A)], "purge_instances": True, "max_deletions": 1}
    task = approved(aws.stack_set, parameters={"P": "1"}, **purging)

    def hotfix():
        aws.world.settle()
        someone(aws, "UPDATE", params={"TemplateBody": NEW, "UsePreviousTemplate": False})

    after(aws, monkeypatch, 0.1, hotfix)
    assert "someone else has changed" in failed(aws.stack_set(**task))["msg"]
    assert (live(aws)["template"], live(aws)["parameters"]) == (NEW, {"P": "d"})


@pytest.mark.parametrize("managed_execution", [False, True])
def test_a_canary_that_starts_a_moment_before_the_call_is_not_carried_everywhere(aws, monkeypatch, managed_execution):
    self_managed(aws, A, B, managed_execution=managed_execution)
    task = approved(aws.stack_set, parameters={"P": "1"})
    canary = {"accounts": [A], "regions": [R1], "params": {"TemplateBody": NEW, "UsePreviousTemplate": False}}
    before_call(aws, monkeypatch, "UpdateStackSet", lambda: aws.world.start_foreign_operation(NAME, 60, **canary))
    assert failed(aws.stack_set(**task))["approval_void"]
    aws.world.settle()
    assert by_account(aws, "template") == {A: NEW, B: OLD}


def test_an_update_is_not_queued_behind_a_stranger_just_after_managed_execution_was_turned_on(aws, monkeypatch):
    self_managed(aws, A)
    task = approved(aws.stack_set, template_body=NEW, managed_execution=True)
    creation = {"accounts": [B], "regions": [R1]}
    before_call(
        aws, monkeypatch, "UpdateStackSet", lambda: aws.world.start_foreign_operation(NAME, 60, "CREATE", **creation), 1
    )
    assert "queued behind it" in failed(aws.stack_set(**task))["msg"]
    aws.world.settle()
    assert by_account(aws, "deployments")[B] == 1


def test_a_queued_operation_that_cannot_be_stopped_is_named_with_the_permission(aws, monkeypatch):
    self_managed(aws, A, managed_execution=True)
    task = approved(aws.stack_set, parameters={"P": "1"}, wait=False)
    aws.world.inject("denied", "StopStackSetOperation")
    before_call(aws, monkeypatch, "UpdateStackSet", lambda: aws.world.start_foreign_operation(NAME, 60))
    result = failed(aws.stack_set(**task))
    own = result["operations"][0]["operation_id"]
    assert not lacking(result["msg"], own, "Stop it at once", "cloudformation:StopStackSetOperation")


def test_another_tag_voids_an_intersection(aws):
    service_managed(aws)
    aws.world.add_account(JOINER, X, "tagged-dev", {"stage": "dev"})
    aws.world.add_account("210987654321", X, "tagged-prod", {"stage": "prod"})

    def group(stage):
        both = [JOINER, "210987654321"]
        return in_units(X, accounts=both, account_filter_type="INTERSECTION", account_tags={"stage": stage})

    task = approved(aws.instances, **group("dev"))
    assert "something else" in aws.refuses(aws.instances, **{**task, **group("prod")})
    aws.world.remove_account("210987654321")
    aws.world.add_account("210987654321", X, "tagged-anew", {"stage": "dev"})
    assert "expand to other accounts" in aws.refuses(aws.instances, **task)


def test_work_that_someone_else_has_done_in_part_is_finished(aws):
    self_managed(aws, A, AUDIT)
    groups = [in_accounts(A, B, C, regions=[R1, R2], parameter_overrides={"P": "own"})]
    task = approved(aws.stack_set, template_body=NEW, stack_instances=groups, purge_instances=True, max_deletions=1)
    someone(aws, "CREATE", accounts=[B], regions=[R2])
    someone(aws, "DELETE", accounts=[AUDIT], regions=[R1])
    ok(aws.stack_set(name=NAME, template_body=NEW, update_targets={"accounts": [B]}))
    aws.converges(aws.stack_set, **task)
    assert places(aws) == grid([A, B, C], [R1, R2])


def test_a_rerun_after_each_of_several_failures_holds(aws):
    aws, accounts = fleet(90, 3, aws)
    self_managed(aws, *accounts[:60], operation_preferences=ALL_AT_ONCE)
    groups = [in_accounts(*accounts[10:], parameter_overrides={"P": "own"})]
    task = approved(aws.stack_set, template_body=NEW, stack_instances=groups, purge_instances=True, max_deletions=10)
    for account in (accounts[30], accounts[50], accounts[75]):
        aws.world.fail_account(account, times=1, actions=["CREATE", "UPDATE"])
    results = [aws.stack_set(**task) for _run in range(5)]
    assert [result["failed"] for result in results] == [True, True, True, False, False]
    assert not any("approval_void" in result for result in results)
    assert values(aws) == dict.fromkeys(accounts[10:], "own")


def test_a_creation_that_failed_in_a_nested_ou_is_retried_under_the_same_approval(aws):
    service_managed(aws, stack_instances=[in_units("/Workloads", exclude_accounts=[A])])
    task = approved(aws.instances, **in_accounts(A))
    aws.world.fail_account(A, times=1)
    failed(aws.instances(**task))
    ok(aws.instances(**task))
    assert by_account(aws, "status")[A] == "CURRENT"


def test_an_account_suspended_since_does_not_void_the_rest(aws):
    service_managed(aws, X, Y)
    task = approved(aws.stack_set, template_body=NEW, stack_instances=[in_units(X, Y, regions=[R1, R2])])
    aws.world.suspend_account(B)
    ok(aws.stack_set(**task, operation_preferences=ALL_AT_ONCE))
    assert by_account(aws, "template", R2)[A] == NEW


def test_with_nothing_left_to_do_the_approval_holds(aws):
    self_managed(aws, A)
    task = approved(aws.stack_set, parameters={"P": "1"})
    ok(aws.stack_set(name=NAME, parameters={"P": "1"}, template_body=NEW))
    someone(aws, "CREATE", accounts=[B], regions=[R1])
    aws.is_idle(aws.stack_set, **task)


def test_an_account_that_joins_by_auto_deployment_voids_only_a_task_with_targets(aws):
    service_managed(aws, X, auto_deployment={"enabled": True})
    without = approved(aws.stack_set, template_body=NEW)
    with_targets = approved(aws.stack_set, template_body=NEW, stack_instances=[in_units(X)])
    aws.world.add_account(JOINER, X)
    aws.world.settle()
    assert "expand to other accounts" in aws.refuses(aws.stack_set, **with_targets)
    aws.converges(aws.stack_set, **without)
    assert by_account(aws, "template")[JOINER] == NEW


def test_a_suspended_account_does_not_void_the_approval_of_a_run_that_cannot_read_the_organization(aws):
    service_managed(aws)
    aws.world.suspend_account(A)
    task = approved(aws.instances, **in_units(X, accounts=[A, B], account_filter_type="INTERSECTION"))
    aws.world.inject("denied", service="organizations", times=None)
    result = failed(aws.instances(**task))
    assert ("cannot be checked" in result["msg"], "approval_void" in result, aws.world.writes()) == (True, False, [])
    aws.world.clear_faults()
    ok(aws.instances(**task))
    assert places(aws) == grid([B])


def test_an_ou_that_someone_adds_is_no_auto_deployment(aws):
    service_managed(aws, X, auto_deployment={"enabled": True})
    task = approved(aws.stack_set, template_body=NEW)
    someone(aws, "CREATE", organizational_unit_ids=[Y], regions=[R1])
    assert not lacking(aws.refuses(aws.stack_set, **task), UNLISTED, C)


def test_an_empty_ou_that_someone_adds_is_not_purged_unseen(aws):
    service_managed(aws, X, Y)
    task = approved(aws.stack_set, stack_instances=[in_units(X)], purge_instances=True, max_deletions=1)
    ok(aws.instances(name=NAME, **in_units("/Empty")))
    assert f"remove an OU target {UNLISTED}" in aws.refuses(aws.stack_set, **task)


@pytest.mark.parametrize("as_override", [False, True])
def test_a_new_no_echo_value_holds_but_does_not_revert_someone_else_s(aws, as_override):
    def options(secret):
        keyed = {"template_body": WITH_SECRET, "no_echo_fingerprint_key": "key"}
        group = in_accounts(A, B, parameter_overrides={"Token": secret} if as_override else {})
        return {**keyed, "parameters": {"Token": SECRET if as_override else secret}, "stack_instances": [group]}

    self_managed(aws, **options(SECRET))
    task = {**approved(aws.stack_set, **options(SECRET)), **options(OTHER_SECRET)}
    aws.world.fail_account(A, times=1)
    assert "approval_void" not in failed(aws.stack_set(**task))
    aws.converges(aws.stack_set, **task)
    assert values(aws, "Token") == {A: OTHER_SECRET, B: OTHER_SECRET}

    task = approved(aws.stack_set, **options(OTHER_SECRET))
    ok(aws.stack_set(name=NAME, **options("a-hotfixed-secret")))
    assert "is void" in aws.refuses(aws.stack_set, **task)


def test_an_approval_is_not_for_another_set_of_the_same_name(aws):
    self_managed(aws, A)
    task = approved(aws.stack_set, state="absent", purge_instances=True)
    ok(aws.stack_set(**task))
    nothing = approved(aws.stack_set, state="absent", purge_instances=True)
    self_managed(aws, A)
    assert "deleted since" in aws.refuses(aws.stack_set, **task)
    assert "someone else has created" in aws.refuses(aws.stack_set, **nothing)


def test_an_approved_deletion_whose_response_is_lost_is_reported(aws):
    self_managed(aws)
    task = approved(aws.stack_set, state="absent")
    aws.world.inject("lost_response", "DeleteStackSet")
    result = ok(aws.stack_set(**task))
    assert (result["changed"], result["plan"]["stack_set"], live(aws)) == (True, "delete", None)


def test_deploy_checks_every_approval_before_the_first_write(aws):
    deploy = deploying(aws)
    sets = [self_managed(aws, A, name="first"), self_managed(aws, A, parameters={"P": "1"})]
    sets[0]["template_body"] = NEW
    checksums = ok(deploy(stack_sets=sets, check_mode=True))["checksums"]
    ok(aws.stack_set(name=NAME, parameters={"P": "hotfix"}))
    assert "someone else has changed" in aws.refuses(deploy, stack_sets=sets, expected_plans=checksums)


def test_a_checksum_of_a_later_version_says_to_upgrade(aws):
    assert not lacking(aws.refuses(aws.stack_set, name=NAME, expected_plan="v4-abc"), "version 4", "Upgrade")


def test_an_idle_task_makes_the_same_calls_with_and_without_an_approval(aws):
    options = service_managed(aws, ROOT)
    aws.world.clock.sleep(600)
    task = approved(aws.stack_set, **options)
    aws.is_idle(aws.stack_set, **options)
    without = [call["action"] for call in aws.world.calls()]
    aws.is_idle(aws.stack_set, **task)
    assert [call["action"] for call in aws.world.calls()] == without


def test_a_task_that_finishes_a_halted_rollout_says_so(aws):
    self_managed(aws, A, B, C)
    canary = ok(aws.stack_set(name=NAME, template_body=NEW, update_targets={"accounts": [A]}))
    result = aws.converges(aws.stack_set, name=NAME, parameters={})
    assert (canary["plan"]["finishes_rollout"], result["plan"]["finishes_rollout"]) == (0, 2)
    assert warned(result, "finishes a halted rollout", B)
    assert "! This finishes a halted rollout" in diff_text(result)


def test_a_retry_of_an_ordinary_update_finishes_no_rollout(aws):
    self_managed(aws, A, B, C)
    aws.world.fail_account(min(A, B, C), times=1)
    failed(aws.stack_set(name=NAME, template_body=NEW))
    assert ok(aws.stack_set(name=NAME, template_body=NEW))["plan"]["finishes_rollout"] == 0


@pytest.mark.parametrize("ous_for_accounts", [{}, {A: X}], ids=["self-managed", "service-managed"])
@pytest.mark.parametrize(("changed", "lost"), [(13, 1), (13, 20), (6, 7), (6, 6), (1, 12), (0, 13), (0, 12)])
def test_the_longest_checksum_has_under_320_characters_at_100_000_removals(changed, lost, ous_for_accounts):
    removed = {Place(f"{number:012}", region): "" for number in range(5000) for region in REGIONS[:20]}
    others = dict.fromkeys([Place(A, R1)], "")
    changes = (*SETTINGS, "template", "parameters", "execution_role_template", "output_bucket", "force_update")
    assert len(changes) == 13
    if ous_for_accounts:
        # A service-managed set has no administration role that could change.
        changes = tuple(option for option in changes if option != "administration_role_arn")
    stack_set = StackSet(NAME, f"{NAME}:1")
    plan = Plan("update", changes[:changed], stack_set, stack_set, others, others, removed)
    losses = [Change(f"Key{number}", "AWS::KMS::Key", Action.DELETE, policy="Delete") for number in range(lost)]
    preview = ResourcePreview(resources=tuple(Affected(change, frozenset(others)) for change in losses))
    plan = replace(
        plan,
        preview=preview,
        old_overrides=others,
        targets_added=frozenset([(X, R1)]),
        ous_for_accounts=ous_for_accounts,
    )
    intent = Intent.of(Wanted(stack_set_id(NAME, "name"), detach_unreachable=True), Live(R1, stack_set))
    checksum = replace(checksum_of(intent, plan, checksums.HistoryCursor(2**44 - 1, 3)), waves="0" * 10)
    assert (len(removed), all(checksum.work.values()), bool(checksum.losses)) == (100_000, True, True)
    assert len(str(checksum)) < 320
    assert checksums.read_checksum(str(checksum)) == checksum


@pytest.mark.parametrize("kind", [Kind.SECRETS, Kind.OVERRIDE, Kind.CREATE])
def test_a_mark_with_a_stamp_fits_an_operation_s_id_and_reads_back(kind):
    stamp, defining = checksums.ApprovalId("a" * 10, "b" * 8), kind is Kind.SECRETS
    baseline = Baseline("c" * 18, secrets_differ=True, in_waves=True) if defining else None
    role, regions = ("d" * 8, ()) if defining else (None, REGIONS)
    operation_id = new_operation_id(kind, "key", {"Token": SECRET}, role, regions, stamp, baseline)
    mark = read_mark(operation_id)
    assert len(operation_id) <= 128
    assert (mark.kind, mark.stamp, mark.baseline, mark.role_digest) == (kind, stamp, baseline, role)
    assert mark.vouches_for("key", {"Token": SECRET})


@pytest.mark.parametrize("read", ["ListStackSetOperations", "DescribeStackSet", "ListStackInstances"])
def test_an_update_that_fails_while_the_set_is_being_read_is_not_retried_under_an_approval(aws, monkeypatch, read):
    self_managed(aws, A, B)
    task = approved(aws.stack_set, template_body=OLD, stack_instances=[in_accounts(B, parameter_overrides={"P": "b"})])

    def someone_updates():
        aws.world.fail_account(B, times=1)
        failed(aws.stack_set(name=NAME, template_body=NEW))

    before_call(aws, monkeypatch, read, someone_updates)
    assert "someone else has changed the set's template" in failed(aws.stack_set(**task))["msg"]
    assert by_account(aws, "template")[B] == OLD
