"""The preview beside a second pipeline: in approvals, between a read and a write, and in the waves of a rollout."""

import pytest
from ansible_collections.stacksets.aws.plugins.module_utils._model.operation_ids import (
    ApprovalId,
    Baseline,
    Kind,
    new_operation_id,
    read_mark,
)
from ansible_collections.stacksets.aws.plugins.module_utils._model.preview import Passed
from support.previews import RETAINED, UNGUARDED, key, parameters, queue, ref, stack, topic
from support.scenes import (
    NAME,
    R1,
    A,
    B,
    C,
    approved,
    by_account,
    failed,
    in_accounts,
    lacking,
    live,
    ok,
    places,
    self_managed,
)

GUARD = {"protect_resources": "stateful"}
FIRST = stack(parameters(Name="a"), AuditKey=key(), Alerts=topic(DisplayName=ref("Name")))
REMOVAL = {"name": NAME, **in_accounts(A), "state": "absent"}
OVERRIDE = {"name": NAME, **in_accounts(A, B, parameter_overrides={"Name": "b"}), **UNGUARDED}
WAVES = [{"accounts": [A]}, {"accounts": [B]}]


def someone_deploys(aws, **resources):
    ok(aws.stack_set(name=NAME, template_body=stack(parameters(Name="a"), **resources), **UNGUARDED))


@pytest.mark.parametrize(
    "resources",
    [{"AuditKey": key(Description="new"), "Alerts": topic()}, {"Alerts": topic()}, {"New": key(RETAINED)}],
    ids=["the same", "fewer", "none"],
)
def test_an_approved_removal_holds_after_a_change_that_adds_no_loss(aws, resources):
    self_managed(aws, A, B, template_body=FIRST)
    task = approved(aws.instances, **REMOVAL)
    someone_deploys(aws, **resources)
    ok(aws.instances(**task))
    assert places(aws) == {(B, R1)}


@pytest.mark.parametrize("mode", ["basic", "none"])
@pytest.mark.parametrize("task", [REMOVAL, OVERRIDE], ids=["removal", "override"])
def test_an_approval_is_void_where_the_task_would_lose_a_resource_that_was_not_shown(aws, task, mode):
    self_managed(aws, A, B, template_body=FIRST)
    task = {**approved(aws.instances, **task), "resource_preview": mode}
    someone_deploys(aws, AuditKey=key(), Alerts=topic(), Jobs=queue(QueueName=ref("Name")))
    assert not lacking(aws.refuses(aws.instances, **task), "the preview did not show", "Jobs (AWS::SQS::Queue)", A)
    assert aws.instances(**task)["approval_void"]


@pytest.mark.parametrize("again", [False, True], ids=["before the try", "after it too"])
def test_a_failed_try_is_rerun_unless_someone_has_updated_the_set_since_that_try(aws, again):
    self_managed(aws, A, B, template_body=FIRST)
    task = approved(aws.instances, **OVERRIDE)
    someone_deploys(aws, AuditKey=key(Description="new"), Alerts=topic(DisplayName=ref("Name")))
    aws.world.fail_account(B)
    assert "approval_void" not in failed(aws.instances(**task))
    if again:
        failed(aws.instances(name=NAME, **in_accounts(B, parameter_overrides={"Name": "theirs"})))
    aws.world.heal_account()

    result = aws.instances(**task)

    assert (result["failed"], result.get("approval_void", False)) == (again, again)


def test_a_loss_that_was_shown_in_one_account_does_not_cover_another(aws):
    named = stack(parameters(Name="a"), Jobs=queue(QueueName=ref("Name")), T=topic())
    groups = [in_accounts(A, parameter_overrides={"Name": "a"}), in_accounts(B, parameter_overrides={"Name": "b"})]
    self_managed(aws, template_body=named, stack_instances=groups)
    task = approved(aws.instances, **in_accounts(A, B, parameter_overrides={}), **UNGUARDED)
    ok(aws.stack_set(name=NAME, parameters={"Name": "c"}))
    assert "the preview did not show" in aws.refuses(aws.instances, **task)


@pytest.mark.parametrize(("more", "holds"), [({}, True), ({"Jobs": queue()}, False)])
def test_the_checksum_stays_short_with_many_losses(aws, more, holds):
    many = {f"Topic{index}": topic() for index in range(50)}
    self_managed(aws, A, template_body=stack(**many))
    task = approved(aws.instances, **REMOVAL)
    someone_deploys(aws, **many, **more)
    assert len(task["expected_plan"]) < 120
    assert aws.instances(**task)["failed"] != holds


@pytest.mark.parametrize(("override", "holds"), [("a", True), ("own", False)])
def test_an_approved_template_is_void_where_someone_elses_override_makes_it_replace(aws, override, holds):
    self_managed(aws, A, B, template_body=stack(parameters(Name="a"), Jobs=queue(QueueName=ref("Name"))))
    task = {"name": NAME, "template_body": stack(parameters(Name="a"), Jobs=queue(QueueName="a"))}
    checksum = ok(aws.stack_set(**task, check_mode=True))["plan"]["checksum"]
    ok(aws.instances(name=NAME, **in_accounts(B, parameter_overrides={"Name": override}), **UNGUARDED))
    result = aws.stack_set(**task, expected_plan=checksum)
    assert (result["changed"], "the preview did not show" in result.get("msg", "")) == (holds, not holds)


def test_a_call_that_is_queued_behind_someone_elses_update_is_stopped(aws, monkeypatch):
    self_managed(aws, A, B, template_body=FIRST, managed_execution=True)
    theirs, call = [stack(parameters(Name="a"), Jobs=queue(QueueName=ref("Name")))], aws.world.call

    def interrupted(service, action, *arguments):
        if action == "UpdateStackInstances" and theirs:
            aws.world.start_foreign_operation(NAME, 60, "UPDATE", params={"TemplateBody": theirs.pop()})
        return call(service, action, *arguments)

    monkeypatch.setattr(aws.world, "call", interrupted)
    assert "has stopped its own" in failed(aws.instances(**{**OVERRIDE, **GUARD}))["msg"]
    aws.world.settle()
    assert by_account(aws, "overrides") == {A: {}, B: {}}


def test_the_mark_of_an_update_that_was_overtaken_vouches_for_nothing(aws, monkeypatch):
    self_managed(aws, A, B, template_body=FIRST, managed_execution=True)
    keyless = stack(parameters(Name="a"), Alerts=topic())
    theirs, call = [keyless], aws.world.call

    def interrupted(service, action, *arguments):
        if action == "UpdateStackSet" and theirs:
            aws.world.start_foreign_operation(NAME, 60, "UPDATE", [A], [R1], params={"TemplateBody": theirs.pop()})
            aws.world.clock.advance(1)
        return call(service, action, *arguments)

    monkeypatch.setattr(aws.world, "call", interrupted)
    assert "has stopped its own" in failed(aws.stack_set(name=NAME, **GUARD, parameters={"Name": "b"}))["msg"]
    aws.world.settle()
    assert "is behind" in aws.refuses(aws.stack_set, name=NAME, **GUARD, template_body=keyless)


def test_a_dry_run_without_a_preview_binds_no_resources(aws):
    self_managed(aws, A, template_body=FIRST)
    task = approved(aws.instances, **REMOVAL, resource_preview="none")
    someone_deploys(aws, Jobs=queue())
    assert ok(aws.instances(**task))["changed"]


def test_an_approved_loss_holds_for_the_rest_after_a_failure_and_someone_elses_change(aws):
    self_managed(aws, A, B, template_body=stack(parameters(Name="a"), Jobs=queue(QueueName=ref("Name"))))
    task = approved(aws.instances, **OVERRIDE)
    ok(aws.instances(**{**OVERRIDE, "accounts": [A]}))
    someone_deploys(aws, Jobs=queue(QueueName=ref("Name")), New=topic())
    assert ok(aws.instances(**task))["plan"]["to_update"] == {R1: [B]}


@pytest.mark.parametrize("managed_execution", [False, True])
def test_an_update_that_lands_between_the_preview_and_the_write_is_judged_too(aws, monkeypatch, managed_execution):
    self_managed(aws, A, template_body=FIRST, managed_execution=managed_execution)
    theirs, call = [stack(parameters(Name="a"), AuditKey=key(), Jobs=queue())], aws.world.call

    def interrupted(service, action, *arguments):
        if action == "DescribeType" and theirs:
            aws.world.start_foreign_operation(NAME, 5, "UPDATE", params={"TemplateBody": theirs.pop()})
            aws.world.settle()
        return call(service, action, *arguments)

    monkeypatch.setattr(aws.world, "call", interrupted)
    result = failed(aws.stack_set(name=NAME, **GUARD, template_body=FIRST, parameters={"Name": "b"}))
    assert ("Jobs (AWS::SQS::Queue) is deleted" in result["msg"], aws.world.writes()) == (True, [])


def test_a_lost_response_under_the_guard_starts_one_operation(aws):
    self_managed(aws, A, template_body=FIRST)
    aws.world.inject("lost_response")
    assert len(ok(aws.stack_set(name=NAME, **GUARD, parameters={"Name": "b"}))["operations"]) == 1
    assert [item["action"] for item in live(aws)["operations"]].count("UPDATE") == 1


def test_the_longest_mark_fits_and_keeps_its_flags():
    passed = Passed("all", released=True, retyped=True, added=tuple(range(0, 500, 7)))
    notes = ("key", {"a": "b"}, "0" * 16, (), ApprovalId("0" * 10, "0" * 8), Baseline("0" * 18))
    longest, plain = new_operation_id(Kind.SECRETS, *notes, passed), new_operation_id(Kind.UPDATE, passed=passed)
    assert max(len(longest), len(plain)) <= 128
    assert read_mark(longest).passed == passed._replace(added=passed.added[:12])
    assert read_mark(plain).passed == passed._replace(added=passed.added[:47])


@pytest.fixture
def roll(deploy, plan_waves):
    """Follow a plan as the role does, up to a wave, and return the plan."""

    def run(stack_set, stop_after=None, **options):
        plan = ok(plan_waves(stack_set=stack_set, waves=WAVES, **GUARD, **options))
        for wave in plan["waves"][:stop_after]:
            if wave["run"]:
                ok(deploy(stack_sets=stack_set, override=wave["override"], **GUARD))
        return plan

    return run


@pytest.mark.parametrize("cover", ["definition", "everything"])
@pytest.mark.parametrize("halts", [False, True])
def test_every_wave_passes_with_overrides_and_removals_in_the_last(aws, roll, cover, halts):
    def template(**more):
        return stack(parameters(Name="a"), Jobs=queue(RETAINED, QueueName=ref("Name")), **more)

    gone = "444444444444"
    self_managed(aws, A, B, C, gone, template_body=template())
    groups = [in_accounts(A, B, C, parameter_overrides={"Name": "b"})]
    change = {"name": NAME, "template_body": template(New=key()), "stack_instances": groups}
    change |= {"purge_instances": True, "max_deletions": 1}
    if halts:
        roll(change, stop_after=1, waves_cover=cover)
    roll(change, waves_cover=cover)
    assert by_account(aws, "template") == dict.fromkeys((A, B, C), change["template_body"])


def test_a_new_resource_that_the_last_wave_would_replace_is_refused_before_the_first(aws, plan_waves):
    self_managed(aws, A, B, template_body=FIRST)
    template = stack(parameters(Name="a"), AuditKey=key(), Jobs=queue(QueueName=ref("Name")))
    change = {
        "name": NAME,
        "template_body": template,
        "stack_instances": [in_accounts(A, parameter_overrides={"Name": "b"})],
    }
    assert "Jobs" in failed(plan_waves(stack_set=change, waves=WAVES, **GUARD))["msg"]
    assert ok(aws.stack_set(**change, **GUARD))["changed"]


@pytest.mark.parametrize("rollback", ["previous", {"template_body": FIRST}], ids=["previous", "given"])
def test_a_rollback_that_the_guard_would_refuse_shows_before_the_first_wave(aws, plan_waves, rollback):
    self_managed(aws, A, B, template_body=FIRST)
    change = {"name": NAME, "template_body": stack(parameters(Name="a"), AuditKey=key(), Jobs=queue())}
    options = {"stack_set": change, "waves": WAVES, "rollback": rollback, **GUARD}
    assert not lacking(failed(plan_waves(**options))["msg"], "going back would be refused", "allow_destroy: [Jobs]")
    ok(plan_waves(**options, allow_destroy=["Jobs"]))


def test_going_back_passes_though_it_relies_on_a_retain(aws, roll, deploy, plan_waves):
    old, new = (stack(Jobs=queue(RETAINED, QueueName=name)) for name in "ab")
    self_managed(aws, A, B, C, template_body=old)
    change = {"name": NAME, "template_body": new}
    memory = roll(change, stop_after=1, rollback="previous")["rollback"]["memory"]
    back = ok(plan_waves(stack_set=change, rollback="previous", rollback_when="now", memory=memory, **GUARD))
    ok(deploy(stack_sets=change, override=back["rollback"]["override"], **GUARD))
    assert set(by_account(aws, "template").values()) == {old}
