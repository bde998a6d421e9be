"""With a role in the member accounts, a failure has its real cause, and a stack that is behind an exact preview."""

import json

import pytest
from support.previews import CAPABILITIES, parameters, queue, ref, resource, stack, topic
from support.repairs import ROLE, get_stuck
from support.scenes import (
    ALL_AT_ONCE,
    NAME,
    OTHER_SECRET,
    R1,
    R2,
    SECRET,
    A,
    B,
    C,
    failed,
    fleet,
    in_accounts,
    instance,
    lacking,
    ok,
    self_managed,
    warned,
)

TWO = stack(parameters(P="d"), Queue=queue(), Topic=topic(DisplayName=ref("P")))
NESTED = stack(
    parameters(P="d"),
    Queue=queue(),
    Child=resource("CloudFormation::Stack", TemplateURL="https://b.s3.amazonaws.com/c"),
)
EVERYWHERE = {"name": NAME, "operation_preferences": ALL_AT_ONCE}
BLIND = {"resource_preview": "none", "protect_resources": "none"}
CANARY = {"update_targets": in_accounts(A)}


def fail(aws, creating, template=TWO, **options):
    """Create the instances, or update them."""
    definition = {"template_body": template, "capabilities": CAPABILITIES, **BLIND}
    change = (
        {**definition, "stack_instances": [in_accounts(A, B, C)]} if creating else {"parameters": {"P": "new"}, **BLIND}
    )
    return failed(aws.stack_set(**EVERYWHERE, **change, **options))


def deployed(aws, template=TWO, **options):
    return self_managed(aws, A, B, C, template_body=template, capabilities=CAPABILITIES, **BLIND, **options)


@pytest.mark.parametrize("creating", [True, False], ids=["create", "update"])
@pytest.mark.parametrize(
    ("reason", "path"),
    [
        ("validation", "Topic"),
        ("cancelled", "Topic"),
        ("hook", "Topic"),
        ("resource", "Child/Inner/Topic"),
        ("cancelled", "Child/Topic"),
    ],
)
def test_the_real_cause_is_in_the_message_and_the_result(aws, creating, reason, path):
    template = NESTED if "/" in path else TWO
    if not creating:
        deployed(aws, template)
    aws.world.fail_account(B, reason, resource=path, message="No room for t-1.")
    result = fail(aws, creating, template, **ROLE)
    (failure,) = result["failures"]
    root = failure["root_cause"]
    assert (root["logical_id"], "No room for t-1." in root["reason"]) == ("Topic", True)
    assert root["stack_id"].startswith(f"arn:aws:cloudformation:{R1}:{B}:stack/StackSet-{NAME}-")
    assert not lacking(result["msg"], "The cause: Topic", "No room for t-1", "The resource Topic failed")
    assert "The resource Queue failed" not in result["msg"]


@pytest.mark.parametrize(
    ("reason", "command"), [("validation", "describe-events"), ("cancelled", "describe-stack-events")]
)
def test_without_the_role_the_message_has_the_arn_and_the_command_and_nothing_is_assumed(aws, reason, command):
    deployed(aws)
    aws.world.fail_account(B, reason, resource="Topic")
    result = fail(aws, False)
    assert f"aws cloudformation {command} --stack-name {instance(aws, B)['stack_id']}" in result["msg"]
    assert (result["failures"][0]["root_cause"], aws.world.calls(action="AssumeRole")) == (None, [])
    assert "The resource Queue failed" not in result["msg"]


def test_failures_are_grouped_by_their_root_cause(aws):
    deployed(aws)
    aws.world.fail_account(A, "cancelled", resource="Topic", message="No room.")
    aws.world.fail_account(B, "resource", resource="Topic", message="No room.")
    aws.world.fail_account(C, "cancelled", resource="Topic", message="No key.")
    groups = [(each["root_cause"]["reason"], each["count"]) for each in fail(aws, False, **ROLE)["failures"]]
    assert groups == [("No room.", 2), ("No key.", 1)]


def test_an_earlier_failure_is_not_taken_for_this_one(aws):
    deployed(aws)
    aws.world.fail_account(B, "cancelled", resource="Topic", message="First.", times=1)
    aws.world.fail_account(B, "hook", resource="Queue", message="Second.", times=1)
    aws.world.fail_account(B, "Something that left no event.")
    causes = []
    for _run in range(3):
        aws.world.clock.advance(60)
        causes.append(fail(aws, False, **ROLE)["failures"][0]["root_cause"])
    assert [cause and cause["logical_id"] for cause in causes] == ["Topic", "Queue", None]


def test_a_thousand_failures_of_one_cause_cost_at_most_twenty_calls(aws):
    aws, accounts = fleet(1000, switches_of=aws)
    self_managed(
        aws, *accounts, template_body=NESTED, capabilities=CAPABILITIES, operation_preferences=ALL_AT_ONCE, **BLIND
    )
    for account in accounts:
        aws.world.fail_account(account, resource="Child/Topic")
    (failure,) = fail(aws, False, **ROLE)["failures"]
    looks = ("GetCallerIdentity", "AssumeRole", "DescribeStackInstance", "DescribeStackEvents", "GetTemplate")
    assert (failure["count"], failure["root_cause"]["logical_id"]) == (1000, "Topic")
    assert sum(call["action"] in looks for call in aws.world.calls()) <= 20


def test_an_account_that_refuses_the_role_costs_a_warning_and_hides_no_other(aws):
    deployed(aws)
    for account in (A, B):
        aws.world.fail_account(account, "cancelled", resource="Topic", message="No room.")
    aws.world.deny_assume_role(A)
    result = fail(aws, False, **ROLE)
    assert ("No room" in result["msg"], warned(result, A, "AssumeRole")) == (True, True)


@pytest.mark.parametrize("path", ["Topic", "Child/Topic"])
@pytest.mark.parametrize("declaration", [{"NoEcho": True}, {}], ids=["NoEcho", "no_log_parameters"])
def test_an_event_that_quotes_a_secret_is_masked_even_where_the_task_does_not_know_it(aws, path, declaration):
    child = resource("CloudFormation::Stack", TemplateURL="https://b.s3.amazonaws.com/c", Parameters={"T": ref("P")})
    template = stack(
        {"Parameters": {"P": {"Type": "String", **declaration}}},
        Queue=queue(),
        Topic=topic(DisplayName=ref("P")),
        Child=child,
    )
    hidden = {} if declaration else {"no_log_parameters": ["P"]}
    deployed(aws, template, parameters={"P": "first-0ne"}, **hidden)
    aws.world.fail_account(B, "cancelled", resource=path, message=f"Cannot go from {SECRET} to {OTHER_SECRET}.")
    result = failed(aws.stack_set(**EVERYWHERE, parameters={"P": OTHER_SECRET}, **BLIND, **hidden, **ROLE))
    assert result["failures"][0]["root_cause"]["reason"].startswith("Cannot go from ****")
    assert not any(secret in json.dumps(result) for secret in (SECRET, OTHER_SECRET))


def test_the_advice_for_an_inoperable_instance_works_in_the_options_of_a_set(aws):
    options = self_managed(aws, A, B)
    aws.world.make_inoperable(NAME, B, R1)
    assert warned(
        aws.is_idle(aws.stack_set, **options), "purge_instances and detach_unreachable", "repair_fix=inoperable"
    )
    advised = {
        "stack_instances": [in_accounts(A)],
        "purge_instances": True,
        "detach_unreachable": True,
        "max_deletions": 0,
    }
    assert aws.converges(aws.stack_set, name=NAME, **advised)["plan"]["to_detach"] == {R1: [B]}


def logs(name="a", days=30, **more):
    return stack(
        parameters(Name=name, Days=str(days)),
        Log=resource("Logs::LogGroup", LogGroupName=ref("Name"), RetentionInDays=ref("Days")),
        **more,
    )


def resources(result):
    return {(each["logical_id"], each["action"], each["count"]) for each in result["plan"]["resources"]}


def test_the_preview_of_a_stack_that_is_behind_is_exact(aws):
    self_managed(aws, A, B, C, regions=(R1, R2), template_body=logs())
    ok(aws.instances(name=NAME, **in_accounts(C), parameter_overrides={"Days": 7}))
    change = {"name": NAME, "template_body": logs(Topic=topic()), "parameters": {"Days": 90}}
    ok(aws.stack_set(**change, **CANARY))
    assert ("*", "unknown", 5) in resources(ok(aws.stack_set(**change, check_mode=True)))
    aws.world.clear_calls()
    assert resources(ok(aws.stack_set(**change, **ROLE, check_mode=True))) == {
        ("Log", "modify", 4),
        ("Topic", "add", 5),
    }
    assert len(aws.world.calls(action="AssumeRole")) == 3
    aws.converges(aws.stack_set, **change, **ROLE)
    assert aws.world.calls(action="AssumeRole") == []


def test_the_guard_sees_a_loss_that_someone_elses_update_has_left_waiting(aws):
    self_managed(aws, A, B, template_body=logs())
    renamed = {"Parameters": [{"ParameterKey": "Name", "ParameterValue": "b"}]}
    aws.world.start_foreign_operation(NAME, 1, accounts=[A], regions=[R1], params=renamed)
    aws.world.settle()
    change = {"name": NAME, "parameters": {"Days": 90}, **ROLE}
    assert not lacking(aws.refuses(aws.stack_set, **change), "Log", "allow_destroy: [Log]")
    aws.converges(aws.stack_set, **change, allow_destroy="Log")


def test_the_strict_guard_lets_a_harmless_update_through_that_it_could_not_see_before(aws):
    self_managed(aws, A, B, template_body=logs())
    longer = {"Parameters": [{"ParameterKey": "Days", "ParameterValue": "60"}]}
    aws.world.start_foreign_operation(NAME, 1, accounts=[A], regions=[R1], params=longer)
    aws.world.settle()
    change = {"name": NAME, "parameters": {"Days": 90}, "protect_resources": "stateful"}
    aws.refuses(aws.stack_set, **change)
    aws.converges(aws.stack_set, **change, **ROLE)


def test_going_back_changes_nothing_in_a_stack_that_never_got_the_change(aws):
    aws.world.set_switch("non_ascii", "kept")
    old = logs(Queue=queue(QueueName="é")).replace("\\u00e9", "é")
    self_managed(aws, A, B, template_body=old)
    ok(aws.stack_set(name=NAME, template_body=old, parameters={"Name": "b"}, allow_destroy="Log", **CANARY))
    back = aws.stack_set(name=NAME, parameters={"Name": "a"}, allow_destroy="Log", **ROLE, check_mode=True)
    assert resources(ok(back)) == {("Log", "replace", 1)}


def test_a_secret_that_only_the_old_stack_has_stays_hidden_and_is_no_false_alarm(aws):
    def template(name, default):
        declared = {
            name: {"Type": "String", "NoEcho": True, "Default": default},
            "Kept": {"Type": "String", "NoEcho": True, "Default": "kept-1"},
        }
        return stack({"Parameters": declared}, Queue=queue(QueueName=ref("Kept")), Topic=topic(DisplayName=ref(name)))

    self_managed(aws, A, B, template_body=template("Old", SECRET))
    change = {"name": NAME, "template_body": template("New", OTHER_SECRET), "protect_resources": "stateful"}
    ok(aws.stack_set(**change, **CANARY))
    result = ok(aws.stack_set(**change, **ROLE, check_mode=True))
    assert [each["logical_id"] for each in result["plan"]["resources"]] == ["Topic"]
    assert not any(secret in json.dumps(result) for secret in (SECRET, OTHER_SECRET))


def test_a_stack_that_cannot_be_read_or_is_stuck_is_named_and_the_others_are_exact(aws):
    self_managed(aws, A, B, C, template_body=logs())
    get_stuck(aws, C, times=1)
    ok(aws.stack_set(name=NAME, parameters={"Days": 90}, **CANARY))
    aws.world.deny_assume_role(B)
    result = ok(aws.stack_set(name=NAME, parameters={"Days": 90}, **ROLE, check_mode=True))
    assert warned(result, "cannot read the stack", B)
    assert warned(result, C, "repair_fix=rollback")
