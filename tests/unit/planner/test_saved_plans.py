"""What others do to overrides voids an approval, and a saved plan holds where others have done a part of its work."""

import json
from random import Random

import pytest
from support.fleet_fixtures import deploying
from support.pull_requests import Pipeline
from support.scenes import (
    ALL_AT_ONCE,
    NAME,
    NEW,
    OTHER_SECRET,
    R1,
    SECRET,
    A,
    B,
    C,
    X,
    after,
    approved,
    by_account,
    failed,
    fleet,
    grid,
    in_accounts,
    in_units,
    lacking,
    ok,
    places,
    self_managed,
    service_managed,
    template,
)

TEMPLATE = template(Label={"Default": "none"}, Token={"NoEcho": True, "Default": "none"})


def another_tool_overrides(aws, account, **values):
    given = [{"ParameterKey": name, "ParameterValue": text} for name, text in values.items()]
    aws.world.start_foreign_operation(NAME, 1, accounts=[account], regions=[R1], params={"ParameterOverrides": given})
    aws.world.clock.sleep(120)


def a_task_overrides(aws, account, **values):
    ok(aws.instances(name=NAME, **in_accounts(account, parameter_overrides=values)))


def an_approved_task_overrides(aws, account, **values):
    """Its dry run sees the same history as the plan under test did."""
    ok(aws.instances(**approved(aws.instances, **in_accounts(account, parameter_overrides=values))))


@pytest.fixture(params=["checksum", "plans", "plan file", "plan file of 1.1"])
def approve(request, aws, tmp_path):
    """Plans an entry, and returns the function that applies that plan."""

    def plan(entry):
        if request.param in ("checksum", "plans"):
            key = "checksums" if request.param == "checksum" else "plans"
            given = ok(deploying(aws)(stack_sets=[entry], check_mode=True))[key]
            return lambda: deploying(aws)(stack_sets=[entry], expected_plans=given)
        pipeline = Pipeline(aws, tmp_path)
        ok(pipeline.plan([entry]))
        if request.param == "plan file of 1.1":
            (tmp_path / "plan.json").write_text(json.dumps(as_1_1_wrote_it(pipeline.data())))
        return lambda: pipeline.apply([entry])

    return plan


def as_1_1_wrote_it(data):
    (plan,) = data["plans"].values()
    del plan["old_overrides"], plan["details"]
    plan["checksum"] = data["checksums"][NAME] = "v2" + plan["checksum"][2:].partition("-p")[0]
    return {**data, "version": 1}


@pytest.mark.parametrize("someone", [another_tool_overrides, a_task_overrides, an_approved_task_overrides])
@pytest.mark.parametrize(
    ("before", "planned", "hotfix"),
    [
        ({}, {"P": "60"}, {"Label": "HOTFIX"}),
        ({"P": "365"}, {"P": "400"}, {"P": "3653"}),
        ({"P": "365"}, {"P": "400"}, {}),
        ({"P": "365"}, {}, {"P": "3653"}),
        ({"P": "1", "Token": SECRET}, {"P": "2", "Token": SECRET}, {"P": "1", "Token": OTHER_SECRET}),
    ],
    ids=["another parameter", "the same parameter", "cleared", "to be cleared", "hidden"],
)
def test_an_override_that_was_set_after_the_plan_is_not_written_over(aws, approve, someone, before, planned, hotfix):
    service_managed(aws, template_body=TEMPLATE, stack_instances=[in_units(X, overrides=before)])
    apply = approve({"name": NAME, "stack_instances": [in_units(X, overrides=planned)]})
    someone(aws, B, **hotfix)
    result = failed(apply())
    assert not lacking(result["msg"], "changed the overrides of", B, "Make a new dry run")
    assert (result["approval_void"], by_account(aws, "overrides")) == (True, {A: before, B: hotfix})


def test_the_overrides_of_an_instance_that_someone_has_created_meanwhile_are_not_written_over(aws, approve):
    self_managed(aws, A)
    apply = approve({"name": NAME, "stack_instances": [in_accounts(A, B, parameter_overrides={"P": "planned"})]})
    a_task_overrides(aws, B, P="hotfix")
    assert failed(apply())["approval_void"]
    assert by_account(aws, "overrides") == {A: {}, B: {"P": "hotfix"}}


@pytest.mark.parametrize("approve", ["checksum", "plans", "plan file"], indirect=True)
def test_an_update_that_leaves_the_overrides_alone_voids_nothing(aws, approve):
    self_managed(aws, stack_instances=[in_accounts(A, B, C, parameter_overrides={"P": "365"})])
    apply = approve({"name": NAME, "stack_instances": [in_accounts(A, B, parameter_overrides={"P": "400"})]})
    aws.world.start_foreign_operation(NAME, 1)
    aws.world.clock.sleep(120)
    another_tool_overrides(aws, C, P="elsewhere")
    aws.world.fail_account(B, times=1)
    assert "approval_void" not in failed(apply())
    ok(apply())
    assert by_account(aws, "overrides") == {A: {"P": "400"}, B: {"P": "400"}, C: {"P": "elsewhere"}}


def test_a_hotfix_after_a_failed_run_is_not_written_over_by_the_rerun(aws, approve):
    self_managed(aws, A, B, C)
    groups = [in_accounts(A, B, C, parameter_overrides={"P": "planned"})]
    apply = approve({"name": NAME, "stack_instances": groups, "operation_preferences": ALL_AT_ONCE})
    aws.world.fail_account(B, times=1)
    failed(apply())
    another_tool_overrides(aws, B, P="hotfix")
    assert failed(apply())["approval_void"]
    assert by_account(aws, "overrides")[B] == {"P": "hotfix"}


@pytest.mark.parametrize("managed_execution", [False, True])
def test_a_hotfix_between_two_calls_of_the_task_is_not_written_over(aws, monkeypatch, managed_execution):
    self_managed(aws, A, B, managed_execution=managed_execution)
    task = approved(aws.stack_set, template_body=NEW, stack_instances=[in_accounts(B, parameter_overrides={"P": "1"})])

    def hotfix():
        aws.world.settle()
        a_task_overrides(aws, B, P="hotfix")

    after(aws, monkeypatch, 0.1, hotfix)
    assert failed(aws.stack_set(**task, protect_resources="none"))["approval_void"]
    assert by_account(aws, "overrides")[B] == {"P": "hotfix"}


def test_two_tasks_of_one_dry_run_create_an_instance_and_give_it_overrides(aws):
    self_managed(aws, A)
    creating = approved(aws.instances, **in_accounts(B))
    overriding = approved(aws.instances, **in_accounts(A, B, parameter_overrides={"P": "own"}))
    ok(aws.instances(**creating))
    aws.converges(aws.instances, **overriding)


@pytest.mark.parametrize("seed", range(3))
def test_a_saved_plan_holds_whatever_part_of_its_work_others_have_done(aws, tmp_path, seed):
    (aws, accounts), dice = fleet(90, 1, aws), Random(seed)
    doomed, staying, new, strangers = accounts[:20], accounts[20:40], accounts[40:60], accounts[60:]
    self_managed(aws, *doomed, *staying, operation_preferences=ALL_AT_ONCE)
    groups = [in_accounts(*staying, *new, parameter_overrides={"P": "own"})]
    entry = {"name": NAME, "stack_instances": groups, "purge_instances": True, "max_deletions": -1}
    pipeline = Pipeline(aws, tmp_path)
    ok(pipeline.plan([entry]))
    for account in dice.sample(staying + new, 15):
        another_tool_overrides(aws, account, P="own") if account in staying else a_task_overrides(aws, account, P="own")
    for account in dice.sample(doomed, 5):
        for state in ("absent", "present", "absent"):
            ok(aws.instances(name=NAME, **in_accounts(account), state=state))
    ok(aws.instances(name=NAME, **in_accounts(strangers[0])))
    assert not lacking(failed(pipeline.apply([entry]))["msg"], "the plan did not list", strangers[0])
    ok(aws.instances(name=NAME, **in_accounts(strangers[0]), state="absent"))
    ok(pipeline.apply([entry]))
    assert by_account(aws, "overrides") == {account: {"P": "own"} for account in staying + new}


def test_a_list_that_was_edited_in_the_plan_file_approves_no_more(aws, tmp_path):
    self_managed(aws, A, B)
    entry = {"name": NAME, "stack_instances": [in_accounts(A)], "purge_instances": True, "max_deletions": -1}
    pipeline = Pipeline(aws, tmp_path)
    ok(pipeline.plan([entry]))
    ok(aws.instances(name=NAME, **in_accounts(C)))
    data = pipeline.data()
    data["plans"][NAME]["to_delete"][R1].append(C)
    (tmp_path / "plan.json").write_text(json.dumps(data))
    assert failed(pipeline.apply([entry]))["approval_void"]
    assert places(aws) == grid([A, B, C])


@pytest.mark.parametrize(
    ("given", "says"),
    [
        ({"saved_plan": "text"}, "saved_plan is damaged"),
        ({"saved_plan": {"checksum": "v2-0"}}, "Give the plan.checksum"),
        ({"through_wave": 1}, "through_wave is given without waves"),
    ],
)
def test_what_is_no_saved_plan_is_refused(aws, given, says):
    assert says in aws.refuses(deploying(aws), stack_sets=[{"name": NAME, "template_body": NEW, **given}])
