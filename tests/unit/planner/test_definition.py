"""cfn_stack_set: the set's own settings, and its life from creation to deletion."""

import pytest
from support.organization import AUDIT, EMPTY, MANAGEMENT
from support.scenes import (
    DELEGATED,
    NAME,
    NEW,
    OLD,
    R1,
    R2,
    A,
    B,
    X,
    by_account,
    deleted,
    failed,
    grid,
    in_accounts,
    in_units,
    instance,
    lacking,
    live,
    ok,
    retained,
    self_managed,
    sent,
    service_managed,
    warned,
    written,
)

ROLE = f"arn:aws:iam::{MANAGEMENT}:role/Administrator"
IAM = OLD + "  Role:\n    Type: AWS::IAM::Role\n    Properties: {RoleName: audit}\n"
EVERYTHING = {
    "template_body": IAM,
    "parameters": {"P": "custom"},
    "capabilities": ["CAPABILITY_NAMED_IAM"],
    "description": "Audit",
    "administration_role_arn": ROLE,
    "execution_role_name": "Deployer",
    "tags": {"Team": "a"},
    "managed_execution": True,
}
CHANGES = {
    "template_body": IAM.replace("audit", "auditor"),
    "parameters": {"P": "other"},
    "capabilities": ["CAPABILITY_IAM", "CAPABILITY_NAMED_IAM"],
    "description": "Other",
    "administration_role_arn": ROLE + "2",
    "execution_role_name": "Other",
    "tags": {"Team": "b"},
    "managed_execution": False,
}


def settings_of(aws):
    return {option: live(aws)[option.removesuffix("_body")] for option in EVERYTHING}


def test_the_switches_reach_the_sandbox(aws, request):
    assert aws.world.switches().items() >= request.node.callspec.params["aws"].items()


def test_every_setting_arrives_with_one_call(aws):
    result = aws.converges(aws.stack_set, name=NAME, **EVERYTHING)
    assert written(result) == ["CreateStackSet"]
    assert settings_of(aws) == EVERYTHING
    assert (result["plan"]["stack_set"], live(aws)["permission_model"]) == ("create", "SELF_MANAGED")


@pytest.mark.parametrize("option", CHANGES)
def test_one_option_changes_and_every_omitted_one_stays(aws, option):
    self_managed(aws, A, **EVERYTHING)
    result = aws.converges(aws.stack_set, name=NAME, **{option: CHANGES[option]})
    assert (result["plan"]["stack_set"], result["plan"]["changes"]) == ("update", [option])
    assert written(result) == ["UpdateStackSet"]
    assert settings_of(aws) == {**EVERYTHING, option: CHANGES[option]}
    assert result["diff"]


def test_a_task_with_only_a_name_is_idle(aws):
    self_managed(aws, A, **EVERYTHING)
    assert not aws.is_idle(aws.stack_set, stack_set_name=NAME).get("diff")


def test_a_new_set_needs_a_template(aws):
    assert not lacking(failed(aws.stack_set(name=NAME))["msg"], NAME, "template")
    assert aws.world.writes() == []


def test_a_missing_capability_is_an_error_before_any_write(aws):
    assert not lacking(aws.refuses(aws.stack_set, name=NAME, template_body=IAM), "capabilities", "CAPABILITY_NAMED_IAM")


def test_capabilities_have_no_order_and_an_empty_list_clears_them(aws):
    self_managed(aws, capabilities=["CAPABILITY_IAM", "CAPABILITY_NAMED_IAM"])
    aws.is_idle(aws.stack_set, name=NAME, capabilities="capability_named_iam, Capability_Iam capability_iam")
    aws.converges(aws.stack_set, name=NAME, capabilities=[])
    assert live(aws)["capabilities"] == []


@pytest.mark.parametrize(
    ("options", "tags"),
    [
        ({"tags": {"b": "2"}}, {"b": "2"}),
        ({"tags": {"b": "2"}, "purge_tags": False}, {"a": "1", "b": "2"}),
        ({"tags": {}}, {}),
        ({"default_tags": {"b": "2"}}, {"a": "1", "b": "2"}),
        ({"default_tags": {"b": "under", "c": "3"}, "tags": {"b": "over"}}, {"b": "over", "c": "3"}),
        ({"default_tags": {"c": "3"}, "tags": {}}, {"c": "3"}),
        ({"tags": {"CostCentre": 42, "Backup": True}}, {"CostCentre": "42", "Backup": "true"}),
    ],
    ids=str,
)
def test_tags(aws, options, tags):
    self_managed(aws, A, tags={"a": "1"})
    result = aws.converges(aws.stack_set, name=NAME, **options)
    assert result["stack_set"]["tags"] == live(aws)["tags"] == instance(aws, A)["tags"] == tags


def test_default_tags_from_module_defaults_do_nothing_in_an_instance_task(aws):
    self_managed(aws, A)
    aws.is_idle(aws.instances, name=NAME, default_tags={"a": "1"}, **in_accounts(A))


@pytest.mark.parametrize("value", [True, "true", "yes", {"active": True}, {"active": "true"}], ids=repr)
def test_managed_execution_is_a_boolean_or_a_mapping(aws, value):
    self_managed(aws, A)
    result = aws.converges(aws.stack_set, name=NAME, managed_execution=value)
    assert result["stack_set"]["managed_execution"] is live(aws)["managed_execution"] is True


@pytest.mark.parametrize("exists", [False, True])
def test_auto_deployment_never_implies_the_permission_model(aws, exists):
    if exists:
        self_managed(aws)
    message = aws.refuses(aws.stack_set, name=NAME, template_body=OLD, auto_deployment={"enabled": True})
    assert not lacking(message, "auto_deployment", "permission_model")


def test_a_delegated_administrator_never_implies_the_permission_model(aws):
    aws.account = AUDIT
    assert "permission_model" in aws.refuses(aws.stack_set, name=NAME, template_body=OLD, call_as=DELEGATED)


def test_only_an_empty_set_changes_its_permission_model(aws):
    self_managed(aws, A)
    assert "permission_model" in aws.refuses(aws.stack_set, name=NAME, permission_model="SERVICE_MANAGED")
    ok(aws.instances(name=NAME, state="absent", **in_accounts(A)))
    for model in ("SERVICE_MANAGED", "SELF_MANAGED"):
        aws.converges(aws.stack_set, name=NAME, permission_model=model.lower())
        assert live(aws)["permission_model"] == model


def test_a_new_service_managed_set_has_auto_deployment_off(aws):
    service_managed(aws)
    assert live(aws)["auto_deployment"]["enabled"] is False


def test_roles_that_aws_filled_in_are_never_sent(aws):
    service_managed(aws, X)
    roles = {key: live(aws)[key] for key in ("administration_role_arn", "execution_role_name")}
    result = aws.converges(aws.stack_set, name=NAME, template_body=NEW, **roles)
    assert not {"AdministrationRoleARN", "ExecutionRoleName"} & set(sent(result, "UpdateStackSet"))


def test_auto_deployment_and_a_new_template_both_arrive(aws):
    service_managed(aws, X)
    aws.converges(aws.stack_set, name=NAME, template_body=NEW, auto_deployment={"enabled": True})
    assert live(aws)["auto_deployment"]["enabled"]
    assert by_account(aws, "template") == {A: NEW, B: NEW}


@pytest.mark.parametrize("known_by", ["name", "arn"])
def test_depends_on_is_set_kept_when_omitted_and_cleared_when_empty(aws, known_by):
    service_managed(aws, name="network", auto_deployment={"enabled": True})
    service_managed(aws, auto_deployment={"enabled": True})
    network = live(aws, "network")

    aws.converges(aws.stack_set, name=NAME, auto_deployment={"depends_on": [network[known_by]]})
    aws.converges(aws.stack_set, name=NAME, auto_deployment={"retain_stacks_on_account_removal": True})
    assert live(aws)["auto_deployment"] == {
        "enabled": True,
        "retain_stacks_on_account_removal": True,
        "depends_on": [network["arn"]],
    }
    aws.converges(aws.stack_set, name=NAME, auto_deployment={"depends_on": []})
    assert live(aws)["auto_deployment"]["depends_on"] == []


def test_absent_fails_on_a_set_with_instances_and_says_so(aws):
    self_managed(aws, A)
    assert not lacking(aws.refuses(aws.stack_set, name=NAME, state="absent"), "purge_instances", "1 instance")


@pytest.mark.parametrize("retain", [False, True])
@pytest.mark.parametrize("service", [False, True])
def test_absent_with_purge_instances_removes_everything(aws, service, retain):
    service_managed(aws, X, EMPTY, regions=[R1, R2]) if service else self_managed(aws, A, B, regions=[R1, R2])
    stack_set_id = live(aws)["stack_set_id"]

    result = aws.converges(aws.stack_set, name=NAME, state="absent", purge_instances=True, retain_stack=retain)

    assert (result["plan"]["stack_set"], result["stack_set"], live(aws)) == ("delete", None, None)
    assert result["plan"]["to_detach" if retain else "to_delete"] == {R1: [A, B], R2: [A, B]}
    assert (retained(aws) if retain else deleted(aws)) == grid([A, B], [R1, R2])
    assert not (deleted(aws) if retain else retained(aws))
    aws.is_idle(aws.stack_set, name=stack_set_id, state="absent")


def test_absent_removes_a_set_whose_only_target_is_an_empty_ou(aws):
    service_managed(aws, EMPTY)
    aws.converges(aws.stack_set, name=NAME, state="absent")
    assert live(aws) is None


def test_absent_obeys_max_deletions(aws):
    self_managed(aws, A, B)
    message = aws.refuses(aws.stack_set, name=NAME, state="absent", purge_instances=True, max_deletions=1)
    assert "max_deletions" in message


def test_the_id_of_a_deleted_set_never_reaches_its_successor(aws):
    self_managed(aws)
    former = live(aws)["stack_set_id"]
    ok(aws.stack_set(name=NAME, state="absent"))
    self_managed(aws, A)
    aws.is_idle(aws.stack_set, name=former, state="absent", purge_instances=True)
    failed(aws.stack_set(name=former, template_body=NEW))
    assert by_account(aws, "template") == {A: OLD}


def test_force_update_updates_once_though_nothing_differs(aws):
    options = self_managed(aws, A, B)
    dry, real = (ok(aws.stack_set(**options, force_update=True, check_mode=check)) for check in (True, False))
    assert (dry["changed"], real["changed"], dry["plan"]) == (True, True, real["plan"])
    assert [call["action"] for call in aws.world.writes()] == ["UpdateStackSet"]
    assert by_account(aws, "deployments") == {A: 2, B: 2}


def test_force_update_of_instances_reaches_only_the_targets(aws):
    self_managed(aws, A, B)
    assert ok(aws.instances(name=NAME, force_update=True, **in_accounts(A)))["changed"]
    assert by_account(aws, "deployments") == {A: 2, B: 1}
    assert by_account(aws, "status") == {A: "CURRENT", B: "CURRENT"}


def test_a_playbook_can_be_checked_from_nothing_and_fails_for_real(aws):
    dry = ok(aws.instances(name=NAME, check_mode=True, **in_units(X, overrides={"P": "x"})))
    assert (dry["changed"], dry["plan"]["to_create"]) == (True, {R1: [A, B]})
    assert warned(dry, NAME)
    assert NAME in failed(aws.instances(name=NAME, **in_units(X)))["msg"]
    assert aws.world.writes() == []


@pytest.mark.parametrize(
    ("task", "options"),
    [
        ("instances", in_units(X, overrides={"Later": "x"})),
        ("stack_set", {"auto_deployment": {"enabled": True, "depends_on": ["Later"]}}),
    ],
)
def test_what_an_earlier_task_may_supply_is_a_warning_in_check_mode_only(aws, task, options):
    service_managed(aws, X)
    dry = ok(getattr(aws, task)(name=NAME, check_mode=True, **options))
    assert dry["changed"]
    assert warned(dry, "Later")
    assert "Later" in failed(getattr(aws, task)(name=NAME, **options))["msg"]
    assert aws.world.writes() == []
