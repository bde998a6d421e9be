"""`cfn_stack_set_repair` mends what it lists, and nothing else."""

import json

import pytest
from ansible_collections.stacksets.aws.plugins.module_utils._features.repair.change_sets import harm_of
from support.faults import under_each_fault
from support.organization import AUDIT, WORKLOADS
from support.previews import CAPABILITIES, parameters, queue, ref, resource, stack, topic
from support.repairs import ROLE, delete_by_hand, detect, get_stuck, repairer, statuses
from support.scenes import (
    DELEGATED,
    NAME,
    NEW,
    OTHER_SECRET,
    R1,
    R2,
    SECRET,
    WITH_SECRET,
    A,
    B,
    C,
    X,
    before_call,
    by_account,
    deleted,
    failed,
    in_accounts,
    in_units,
    instance,
    lacking,
    live,
    ok,
    retained,
    self_managed,
    service_managed,
    warned,
)

TEMPLATE = stack(
    parameters(P="d"),
    Topic=topic(DisplayName=ref("P")),
    Queue=queue(QueueName="q"),
    Role=resource("IAM::Role", ManagedPolicyArns=["a"]),
)
NESTED = {
    "template_body": stack(Child=resource("CloudFormation::Stack", TemplateURL="https://b.s3.amazonaws.com/c.yml")),
    "capabilities": CAPABILITIES,
    "resource_preview": "none",
}


@pytest.fixture
def mend(aws, tmp_path):
    return repairer(aws, tmp_path)


def written_in(aws):
    return {call["account"] for call in aws.world.writes()}


def drifted(aws, *accounts, change=("Topic", "/DisplayName", "own", SECRET)):
    aws.world.set_switch("member_drift_change_sets", "accepted")
    self_managed(aws, A, B, C, template_body=TEMPLATE, capabilities=CAPABILITIES, parameters={"P": "own"})
    for account in accounts:
        aws.world.drift(NAME, account, R1, *change)
    return detect(aws)


def with_override(aws, managed, **options):
    groups = (
        [in_units(WORKLOADS, overrides={"P": "own"})]
        if managed
        else [in_accounts(A, B, parameter_overrides={"P": "own"})]
    )
    return (service_managed if managed else self_managed)(aws, stack_instances=groups, **options)


def test_a_failed_rollback_is_finished_and_the_next_run_retries_the_instance(aws, mend):
    self_managed(aws, A, B, C)
    assert "repair_fix=rollback" in get_stuck(aws, B, message="No key.")["msg"]
    aws.world.heal_account()
    again = failed(aws.stack_set(name=NAME, tags={"release": "stuck"}))
    assert f"stacksets.aws.repair -e repair_stack_set={NAME} -e repair_fix=rollback" in again["msg"]
    result = aws.converges(mend, fix="rollback")
    assert (statuses(result), {call["account"] for call in result["writes"]}) == ({B: "repaired"}, {B})
    assert "Topic: No key" in result["diff"]["prepared"]
    assert "RoleARN" not in result["writes"][0]["params"]
    aws.converges(aws.stack_set, name=NAME, tags={"release": "stuck"})


def test_a_rollback_that_fails_again_stops_the_task_and_offers_the_skip(aws, mend):
    self_managed(aws, A, B)
    get_stuck(aws, A, B, message="No key.")
    result = failed(mend(fix="rollback"))
    assert statuses(result) == {A: "failed", B: "not_tried"}
    assert not lacking(result["msg"], A, "No key", "skip_resources: [Topic]")
    assert statuses(ok(mend(fix="rollback", skip_resources="Topic"))) == {A: "repaired", B: "repaired"}


def test_only_a_resource_that_has_failed_is_skipped_in_a_nested_stack_too(aws, mend):
    self_managed(aws, A, **NESTED)
    aws.world.fail_account(A, resource="Child/Key", rollback_fails=True)
    failed(aws.stack_set(name=NAME, tags={"a": "b"}, protect_resources="none", resource_preview="none"))
    result = aws.converges(mend, fix="rollback", skip_resources=["Child/Key", "Child/Kye"])
    (skipped,) = result["writes"][0]["params"]["ResourcesToSkip"]
    assert skipped.endswith(".Key")
    assert warned(result, "Child/Kye", "Did you mean 'Child/Key'")


def test_an_account_that_refuses_the_role_does_not_hide_the_others(aws, mend):
    self_managed(aws, A, B, regions=(R1, R2))
    get_stuck(aws, A, B, times=2)
    aws.world.deny_assume_role(A)
    assert warned(ok(mend(fix="rollback", check_mode=True)), A, "AssumeRole")
    aws.world.clear_calls()
    result = failed(mend(fix="rollback"))
    assert (statuses(result), result["changed"]) == ({A: "unreadable", B: "repaired"}, True)
    assert len(aws.world.calls(action="AssumeRole")) == 2
    assert warned(ok(mend(fix="rollback", ignore_failed_instances=True)), A)


def test_max_repairs_refuses_before_any_write_and_accounts_narrow_the_task(aws, mend):
    self_managed(aws, A, B, C)
    get_stuck(aws, A, B, C, times=1)
    assert not lacking(aws.refuses(mend, fix="rollback", max_repairs=2), "max_repairs is 2", "3 stacks")
    assert statuses(aws.converges(mend, fix="rollback", max_repairs=2, accounts=["prod-web", C])).keys() == {A, C}
    assert instance(aws, B)["stack_status"] == "UPDATE_ROLLBACK_FAILED"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"fix": []}, ["fix is empty"]),
        ({"fix": "all"}, ["fix", "all"]),
        ({"fix": "drift", "member_role_name": ""}, ["member_role_name"]),
        ({"fix": "drift", "skip_resources": "Topic"}, ["skip_resources", "rollback"]),
        ({"fix": "rollback", "skip_resources": "Child.Key"}, ["skip_resources", "Child/Name"]),
        ({"fix": "drift", "max_repairs": 0}, ["max_repairs is 0"]),
        ({"fix": "drift", "accounts": []}, ["accounts is empty"]),
    ],
)
def test_bad_input_is_refused(aws, mend, arguments, words):
    self_managed(aws, A)
    assert not lacking(aws.refuses(mend, **arguments), *words)


def test_an_account_without_an_instance_is_no_silent_success(aws, mend):
    self_managed(aws, A)
    assert f"no instance in {B}" in failed(mend(fix="rollback", accounts=B))["msg"]


@pytest.mark.parametrize("managed", [False, True], ids=["self-managed", "service-managed"])
@pytest.mark.parametrize("gone", [False, True], ids=["sound", "gone"])
def test_an_inoperable_instance_comes_back_with_its_overrides(aws, mend, managed, gone):
    options = with_override(aws, managed)
    before, targets = instance(aws, A), live(aws)["targets"]
    aws.world.make_inoperable(NAME, A, R1)
    if gone:
        delete_by_hand(aws, A)
    assert statuses(aws.converges(mend, fix="inoperable")) == {A: "repaired"}
    after = instance(aws, A)
    assert (after["status"], after["overrides"], after["parameters"]) == ("CURRENT", {"P": "own"}, {"P": "own"})
    assert (after["stack_id"] != before["stack_id"], bool(deleted(aws))) == (gone, gone)
    assert (retained(aws), live(aws)["targets"]) == (set(), targets)
    aws.is_idle(aws.stack_set, **options)


def test_a_delegated_administrator_brings_back_the_only_instance_of_a_target(aws, mend):
    aws.account = AUDIT
    service_managed(
        aws, stack_instances=[in_units("/Workloads/Dev")], call_as=DELEGATED, auto_deployment={"enabled": True}
    )
    targets = live(aws)["targets"]
    aws.world.make_inoperable(NAME, C, R1)
    aws.converges(mend, fix="inoperable", call_as=DELEGATED)
    assert (instance(aws, C)["status"], live(aws)["targets"]) == ("CURRENT", targets)


def _failed_delete(aws):
    aws.world.fail_account(A, times=1)
    failed(aws.instances(name=NAME, **in_accounts(A), state="absent"))


def _hidden_override(aws):
    ok(aws.stack_set(name=NAME, template_body=WITH_SECRET, parameters={"Token": OTHER_SECRET}))
    ok(aws.instances(name=NAME, **in_accounts(A), parameter_overrides={"Token": SECRET}))
    aws.world.make_inoperable(NAME, A, R1)


def _missing(**change):
    return lambda aws: (aws.world.make_inoperable(NAME, A, R1), ok(aws.stack_set(name=NAME, **change)))


@pytest.mark.parametrize(
    ("damage", "why"),
    [
        (_failed_delete, "DELETE_FAILED"),
        (_hidden_override, "NoEcho"),
        (lambda aws: (_hidden_override(aws), delete_by_hand(aws, A)), "would lose the override of Token"),
        (_missing(template_body=NEW), "missed a change of the template"),
        (_missing(parameters={"P": "new"}), "missed a change of P"),
        (lambda aws: (aws.world.make_inoperable(NAME, A, R1), aws.world.suspend_account(A)), "suspended"),
    ],
)
def test_what_cannot_be_brought_back_is_left_alone_with_the_reason(aws, mend, damage, why):
    service = why == "suspended"
    service_managed(aws, X) if service else self_managed(aws, A, B)
    damage(aws)
    result = aws.is_idle(mend, fix="inoperable")
    assert (statuses(result), warned(result, A, why)) == ({A: "skipped"}, True)
    assert SECRET not in json.dumps(result)


class Killed(BaseException):
    pass


def _kill():
    raise Killed


@pytest.mark.parametrize("scene", ["rollback", "sound", "gone", "drift"])
def test_a_kill_before_any_call_loses_nothing_and_the_next_run_finishes(aws, tmp_path, scene):
    switches, fix = aws.world.switches(), {"sound": "inoperable", "gone": "inoperable"}.get(scene, scene)
    for calls in range(500):
        aws.world.reset()
        for name, value in {**switches, "member_drift_change_sets": "accepted"}.items():
            aws.world.set_switch(name, value)
        options = service_managed(aws, stack_instances=[in_units("/Workloads/Dev", overrides={"P": "own"})])
        stack_id, targets = instance(aws, C)["stack_id"], live(aws)["targets"]
        if scene == "rollback":
            get_stuck(aws, C, times=1)
        elif scene == "drift":
            aws.world.drift(NAME, C, R1, "Topic", "/DisplayName", "a", "b")
            detect(aws)
        else:
            aws.world.make_inoperable(NAME, C, R1)
        if scene == "gone":
            delete_by_hand(aws, C)
        mend, call, left = repairer(aws, tmp_path / str(calls)), aws.world.call, iter(range(calls))
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(
                aws.world,
                "call",
                lambda *sent, call=call, left=left: _kill() if next(left, None) is None else call(*sent),
            )
            try:
                ok(mend(fix=fix))
                break
            except Killed:
                pass
        ok(mend(fix=fix))
        after = instance(aws, C)
        assert (after["stack_id"] == stack_id, after["overrides"]) == (scene != "gone", {"P": "own"})
        assert (retained(aws), live(aws)["targets"], after["stack_status"][-9:]) == (set(), targets, "_COMPLETE")
        assert after["drift_status"] != "DRIFTED"
        aws.is_idle(mend, fix=fix)
        if scene != "rollback":
            aws.is_idle(aws.stack_set, **options)
    assert 10 < calls < 499


def test_a_failed_import_keeps_the_stack_in_the_journal_until_it_is_back(aws, mend):
    with_override(aws, False)
    aws.world.make_inoperable(NAME, A, R1)
    aws.world.fail_account(A, "execution_role", times=1, actions="CREATE")
    assert not lacking(failed(mend(fix="inoperable"))["msg"], "journal.json", "No stack was deleted")
    aws.converges(mend, fix="inoperable")
    assert (instance(aws, A)["overrides"], retained(aws)) == ({"P": "own"}, set())


def test_drift_is_put_back_with_the_stacks_own_values_and_no_value_is_shown(aws, mend):
    assert warned(drifted(aws, B), "repair_fix=drift")
    assert warned(mend(fix="drift", check_mode=True), "may refuse some")
    result = aws.converges(mend, fix="drift")
    assert (statuses(result), instance(aws, B)["parameters"]) == ({B: "repaired"}, {"P": "own"})
    assert detect(aws)["drift_status"] == "IN_SYNC"
    assert SECRET not in json.dumps({**result, "calls": None, "writes": None})


@pytest.mark.parametrize(
    ("change", "harm"),
    [
        (("Queue", "/QueueName", "q", "other"), "Queue would be replaced"),
        (("Role", "/ManagedPolicyArns/1", None, "theirs"), "Role might lose a policy or a rule"),
    ],
)
def test_a_change_set_that_destroys_is_deleted_and_never_run_unless_it_is_allowed(aws, mend, change, harm):
    aws.world.set_switch("immutable_drift", "replaces")
    drifted(aws, A, change=change)
    aws.world.drift(NAME, B, R1, "Topic")
    detect(aws)
    aws.world.clear_calls()
    result = failed(mend(fix="drift"))
    assert statuses(result) == {A: "refused", B: "repaired"}
    assert not lacking(result["msg"], harm, f"allow_destroy: [{change[0]}]")
    assert [call["action"] for call in aws.world.writes() if call["account"] == A] == [
        "CreateChangeSet",
        "DeleteChangeSet",
    ]
    assert statuses(ok(mend(fix="drift", allow_destroy=change[0]))) == {A: "repaired"}


def test_drift_that_aws_leaves_is_no_success(aws, mend):
    aws.world.set_switch("immutable_drift", "left")
    drifted(aws, A, change=("Queue", "/QueueName", "q", "other"))
    assert "still has drift" in failed(mend(fix="drift"))["msg"]


def test_a_refusal_of_the_change_set_is_a_clear_failure_that_changed_nothing(aws, mend):
    drifted(aws, A, B)
    aws.world.set_switch("member_drift_change_sets", "refused")
    result = failed(mend(fix="drift"))
    assert (result["changed"], statuses(result)) == (False, {A: "failed", B: "not_tried"})
    assert "nothing was changed" in result["msg"]


def test_a_change_set_that_gets_its_stack_stuck_says_why_and_the_rollback_mends_that(aws, mend):
    drifted(aws, A)
    aws.world.fail_account(A, message="No key.", rollback_fails=True, times=1, actions="UPDATE")
    assert not lacking(failed(mend(fix="drift"))["msg"], "No key", "repair_fix=rollback")
    assert [row["status"] for row in ok(mend(fix="drift, rollback"))["repairs"]] == ["repaired", "repaired"]


def test_a_stack_that_drifts_or_changes_after_the_list_is_not_written_to(aws, mend, monkeypatch):
    drifted(aws, A, B)

    def meddle():
        aws.world.drift(NAME, C, R1, "Topic")
        aws.world.start_foreign_operation(NAME, 600, "DELETE", accounts=[B], regions=[R1])

    before_call(aws, monkeypatch, "ExecuteChangeSet", meddle)
    aws.world.clear_calls()
    assert statuses(failed(mend(fix="drift"))) == {A: "repaired", B: "failed"}
    assert written_in(aws).isdisjoint({B, C})


def test_a_nested_stacks_changes_are_judged_too(aws_over_http, tmp_path):
    aws, s3 = aws_over_http, aws_over_http.sandbox.client("s3")
    s3.create_bucket(Bucket="templates")
    s3.put_object(Bucket="templates", Key="child.json", Body=TEMPLATE)
    child = resource("CloudFormation::Stack", TemplateURL="https://templates.s3.amazonaws.com/child.json")
    self_managed(aws, A, template_body=stack(Topic=topic(), Child=child), capabilities=CAPABILITIES)
    aws.world.drift(NAME, A, R1, "Topic")
    aws.world.drift(NAME, A, R1, "Child/Role", "/ManagedPolicyArns/1", None, "theirs")
    detect(aws)
    mend = repairer(aws, tmp_path)
    assert "allow_destroy: [Child/Role]" in failed(mend(fix="drift"))["msg"]
    assert "Child/Role, Topic" in ok(mend(fix="drift", allow_destroy="Child/Role"))["repairs"][0]["reason"]


def _modify(**target):
    return {"Action": "Modify", "Replacement": "False", "Details": [{"Target": {"Attribute": "Properties", **target}}]}


@pytest.mark.parametrize(
    ("change", "harms"),
    [
        ({"Action": "Remove"}, True),
        ({"Action": "Dynamic"}, True),
        ({"Action": "Modify", "Replacement": "Conditional"}, True),
        ({"Action": "Modify"}, True),
        ({**_modify(), "ResourceType": "AWS::CloudFormation::Stack"}, True),
        (_modify(Name="SecurityGroupIngress", AttributeChangeType="Remove"), True),
        (_modify(Name="Roles", AttributeChangeType="Modify", BeforeValue='["a", "b"]', AfterValue='["a"]'), True),
        (_modify(Name="Roles", AttributeChangeType="Modify", BeforeValue='["a"]', AfterValue='["a", "b"]'), False),
        (_modify(Name="Policies", AttributeChangeType="Add"), False),
        (_modify(Name="Tags", AttributeChangeType="Remove"), False),
        ({"Action": "SyncWithActual"}, False),
    ],
)
def test_what_counts_as_harm(change, harms):
    assert bool(harm_of(change)) is harms


@under_each_fault
def test_all_three_fixes_get_through_faults(aws, mend, fault):
    drifted(aws, C)
    get_stuck(aws, A, times=1)
    aws.world.make_inoperable(NAME, B, R1)
    fault(aws.world)
    # Where every list lags, the first run cannot see the newest failure.
    first, second = (statuses(ok(mend(fix=["drift", "inoperable", "rollback"]))) for _run in range(2))
    assert sorted((*first.items(), *second.items())) == [(account, "repaired") for account in (A, B, C)]
    assert set(by_account(aws, "stack_status").values()) <= {"UPDATE_COMPLETE", "UPDATE_ROLLBACK_COMPLETE"}
    ok(aws.stack_set(name=NAME, tags={"release": "stuck"}, **ROLE))
