"""Tasks that ended green, with work left undone and no word of it."""

import pytest
from ansible_collections.stacksets.aws.plugins.module_utils._features.drift.run import (
    DRIFT,
    detect_drift,
    wanted_detection,
)
from support.organization import MANAGEMENT
from support.reports import report
from support.scenes import (
    ALL_AT_ONCE,
    NAME,
    NEW,
    OLD,
    R1,
    R2,
    SECRET,
    WITH_SECRET,
    A,
    B,
    C,
    X,
    by_account,
    failed,
    fleet,
    in_accounts,
    in_units,
    instance,
    lacking,
    live,
    ok,
    self_managed,
    service_managed,
    template,
    warned,
)

SETTINGS = {
    "tags": {"team": "a"},
    "default_tags": {"team": "a"},
    "description": "New",
    "capabilities": ["CAPABILITY_IAM"],
    "execution_role_name": "Deployer",
    "administration_role_arn": f"arn:aws:iam::{MANAGEMENT}:role/Admin",
}


@pytest.mark.parametrize("option", SETTINGS)
def test_a_task_that_gives_one_setting_finishes_its_failed_update(aws, option):
    self_managed(aws, A, B, C)
    options = {"name": NAME, option: SETTINGS[option]}
    aws.world.fail_account(B, times=2)
    failed(aws.stack_set(**options))
    failed(aws.stack_set(**options))
    assert aws.converges(aws.stack_set, **options)["plan"]["to_update"] == {R1: [B, C]}
    assert set(by_account(aws, "status").values()) == {"CURRENT"}


def test_the_approval_of_an_update_of_tags_covers_its_retry(aws):
    self_managed(aws, A, B)
    options = {"name": NAME, "tags": {"team": "a"}}
    options["expected_plan"] = ok(aws.stack_set(**options, check_mode=True))["plan"]["checksum"]
    aws.world.fail_account(B, times=1)
    failed(aws.stack_set(**options))
    assert ok(aws.stack_set(**options))["plan"]["to_update"] == {R1: [B]}


def test_a_task_that_gives_only_tags_still_leaves_a_later_canary_alone(aws):
    self_managed(aws, A, B)
    ok(aws.stack_set(name=NAME, tags={"team": "a"}))
    ok(aws.stack_set(name=NAME, template_body=NEW, update_targets={"accounts": [A]}))
    assert warned(aws.is_idle(aws.stack_set, name=NAME, tags={"team": "a"}), B, "OUTDATED")


def skip_b_in_an_update(aws, **options):
    aws.world.suspend_account(B)
    assert warned(ok(aws.stack_set(name=NAME, **options)), B, "suspended")
    aws.world.suspend_account(B, False)


@pytest.mark.parametrize("service", [False, True])
@pytest.mark.parametrize("change", [{"parameters": {"P": "new"}}, {"tags": {"team": "a"}}])
def test_an_account_that_is_active_again_gets_the_update_that_it_missed(aws, service, change):
    service_managed(aws, X) if service else self_managed(aws, A, B)
    skip_b_in_an_update(aws, **change)
    result = aws.converges(aws.stack_set, name=NAME, **change)
    assert (result["plan"]["to_update"], result["skipped_instances"], result["warnings"]) == ({R1: [B]}, [], [])
    assert instance(aws, B)["parameters"] == live(aws)["parameters"]


def test_an_account_that_is_active_again_gets_the_override_that_it_missed(aws):
    self_managed(aws, A, B)
    options = {"stack_instances": [in_accounts(A, B, parameter_overrides={"P": "mine"})]}
    skip_b_in_an_update(aws, **options)
    aws.converges(aws.stack_set, name=NAME, **options)
    assert instance(aws, B)["parameters"] == {"P": "mine"}


def test_without_organizations_a_skipped_account_stays_skipped_with_a_warning_that_names_the_action(aws):
    self_managed(aws, A, B)
    skip_b_in_an_update(aws, template_body=NEW)
    aws.world.inject("denied", times=None)
    result = aws.is_idle(aws.stack_set, name=NAME, template_body=NEW)
    assert warned(result, "organizations:ListAccounts")
    assert warned(result, B, "force_update")


@pytest.mark.parametrize(
    "change",
    [
        {"template_body": NEW},
        {"tags": {"team": "a"}},
        {"template_body": NEW, "stack_instances": [in_accounts(A)]},
        {"stack_instances": [in_accounts(A, B, parameter_overrides={"P": "mine"})]},
    ],
)
def test_an_inoperable_instance_that_the_task_should_reach_gets_a_warning(aws, change):
    self_managed(aws, A, B)
    aws.world.make_inoperable(NAME, B, R1)
    for check_mode in (True, False, False):
        assert warned(
            ok(aws.stack_set(name=NAME, **change, check_mode=check_mode)), B, "INOPERABLE", "repair_fix=inoperable"
        )


def test_an_inoperable_instance_outside_the_tasks_reach_gets_no_warning(aws):
    self_managed(aws, A, B)
    aws.world.make_inoperable(NAME, B, R1)
    assert ok(aws.instances(name=NAME, **in_accounts(A, C)))["warnings"] == []
    assert not warned(ok(aws.stack_set(name=NAME, template_body=NEW, update_targets={"accounts": [A]})), B)


def test_the_management_account_gets_a_warning_only_where_it_is_named(aws):
    service_managed(aws)
    assert not warned(ok(aws.instances(name=NAME, **in_units("/"))), MANAGEMENT)
    assert warned(ok(aws.instances(name=NAME, **in_accounts(MANAGEMENT, A))), MANAGEMENT, "management account")


def test_drift_detection_warns_of_a_suspended_account(aws):
    self_managed(aws, A, B)
    aws.world.suspend_account(B)
    result = aws.run(DRIFT, lambda options, connect: detect_drift(connect(), wanted_detection(options)), {"name": NAME})
    assert warned(ok(result), B, "suspended")


def test_the_report_shows_whether_an_account_is_suspended_now(aws, tmp_path):
    self_managed(aws, A, B, C)
    aws.world.suspend_account(C)
    counts = ok(report(aws, tmp_path / "report.md"))["counts"]
    assert (counts["current"], counts["suspended"]) == (2, 1)
    aws.world.suspend_account(C, False)
    skip_b_in_an_update(aws, template_body=NEW)
    counts = ok(report(aws, tmp_path / "report.md"))["counts"]
    assert (counts["current"], counts["suspended"], counts["outdated"]) == (2, 0, 1)


@pytest.mark.parametrize("keep", [{"use_previous_value": True}, "****", ""])
@pytest.mark.parametrize("auto", [False, True])
def test_an_account_that_joins_without_the_override_to_keep_is_refused(aws, keep, auto):
    group = in_units(X, overrides={"Token": "own-secret"})
    definition = {"template_body": WITH_SECRET, "parameters": {"Token": SECRET}, "auto_deployment": {"enabled": auto}}
    service_managed(aws, **definition, stack_instances=[group])
    aws.world.move_account(C, X)
    aws.world.settle()
    message = aws.refuses(aws.instances, name=NAME, **in_units(X, overrides={"Token": keep}))
    assert ("parameter_overrides.Token" in message, C in message, A in message) == (True, True, False)


def test_a_parameter_with_no_value_to_keep_gets_a_warning(aws):
    result = aws.stack_set(name=NAME, template_body=OLD, parameters={"P": {"use_previous_value": True}})
    assert warned(ok(result), "parameters.P", "default")


@pytest.mark.parametrize(
    ("rules", "options"),
    [({}, {}), ({}, {"parameters": {}, "purge_parameters": False}), ({"NoEcho": True}, {"parameters": {}})],
)
def test_a_new_default_that_does_not_take_effect_gets_a_warning_with_the_cure(aws, rules, options):
    self_managed(aws, A, template_body=template(Size={"Default": "small", **rules}))
    body = template(Size={"Default": "large", **rules})
    assert warned(aws.converges(aws.stack_set, name=NAME, template_body=body, **options), "give Size in parameters")
    assert live(aws)["parameters"]["Size"] == "small"


@pytest.mark.parametrize(("first", "then"), [({"Size": "chosen"}, None), ({}, {})])
def test_a_new_default_gets_no_warning_where_someone_chose_the_value_or_it_takes_effect(aws, first, then):
    self_managed(aws, A, template_body=template(Size={"Default": "small"}), parameters=first)
    result = aws.stack_set(name=NAME, template_body=template(Size={"Default": "large"}), parameters=then)
    assert not warned(ok(result), "Default")


def test_values_that_aws_looks_up_are_listed_as_unverified(aws):
    body = template(Image={"Type": "AWS::SSM::Parameter::Value<String>", "Default": "/image"}, Other={"Default": "x"})
    options = self_managed(aws, A, template_body=body, parameters={"P": "{{resolve:ssm:/p}}"})
    result = aws.is_idle(aws.stack_set, **options)
    assert (result["unverified_parameters"], result["warnings"]) == (["Image", "P"], [])
    overriding = aws.instances(name=NAME, **in_accounts(A, parameter_overrides={"Image": "/own", "Other": "y"}))
    assert ok(overriding)["unverified_parameters"] == ["Image"]


def test_failures_read_as_a_block_for_each_cause_with_the_accounts_names(aws):
    aws, accounts = fleet(14, switches_of=aws)
    self_managed(aws, *accounts, regions=(R1, R2))
    for account in accounts:
        aws.world.fail_account(account, "execution_role" if account in accounts[:12] else "already_exists")
    names = {each["Id"]: each["Name"] for each in aws.world.call("organizations", "ListAccounts", {})["Accounts"]}

    lines = failed(aws.stack_set(name=NAME, template_body=NEW, operation_preferences=ALL_AT_ONCE))["msg"].split("\n")

    assert lines[0] == "28 instances failed."
    assert [line.partition(":")[0] for line in lines if line.startswith("- ")] == ["- 24 instances", "- 4 instances"]
    assert lines[2] == f"    {accounts[0]} in {R2}, {R1} ({names[accounts[0]]})"
    assert lines[7] == "    and 14 more"
    assert len(lines) == 13


def test_a_failure_keeps_its_block_where_the_names_cannot_be_read(aws):
    self_managed(aws, A)
    aws.world.fail_account(A)
    aws.world.inject("denied", times=None)
    result = failed(aws.stack_set(name=NAME, template_body=NEW))
    assert not lacking(result["msg"], f"\n    {A} in {R1}\n")
    assert warned(result, "organizations:ListAccounts")
