"""A failure says where and why, and what to do."""

import pytest
from stacksets_sandbox import CAUSES
from support.organization import AUDIT
from support.scenes import (
    NAME,
    NEW,
    OLD,
    R1,
    R2,
    A,
    B,
    C,
    X,
    Y,
    by_account,
    failed,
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
    warned,
)

TOLERANT = {"operation_preferences": {"failure_tolerance_percentage": 100}}
HINTS = {
    "execution_role": ["AWSCloudFormationStackSetExecutionRole", "retain_stacks"],
    "administration_role": ["AWSCloudFormationStackSetAdministrationRole", "cloudformation.amazonaws.com"],
    "resource": ["Topic"],
    "already_exists": ["Topic", "name"],
    "not_authorized": ["permission"],
    "cancelled": ["describe-stack-events"],
    "hook": ["Topic"],
    "validation": ["events"],
    "opt_in_region": ["opt-in", R1],
    "account_gate": ["AccountGate"],
    "invalid_token": ["again"],
}


@pytest.mark.parametrize("cause", CAUSES)
def test_each_known_reason_has_its_hint(aws, cause):
    self_managed(aws)
    aws.world.fail_account(A, cause)
    result = failed(aws.instances(name=NAME, **in_accounts(A)))
    (failure,) = result["failures"]
    assert failure["reason"] == instance(aws, A)["status_reason"]
    assert not lacking(failure["hint"], *HINTS[cause])
    assert not lacking(result["msg"], A, R1, failure["reason"].rstrip("."), failure["hint"])


@pytest.mark.parametrize(
    ("code", "message", "cure"),
    [
        (
            "ValidationError",
            "You must enable organizations access to operate a service managed stack set",
            "trusted access",
        ),
        (
            "ValidationError",
            "You must be the management account or delegated admin account of an organization before operating "
            "a SERVICE_MANAGED stack set",
            "call_as",
        ),
        ("ValidationError", "You must be the master or delegated admin account of an organization", "call_as"),
        ("ValidationError", "Account used is not a delegated administrator", "call_as"),
        ("ValidationError", "Failed to check account is Delegated Administrator", "call_as"),
        ("ValidationError", "Region xx-east-1 is not supported", "regions"),
        ("ValidationError", "Parameters: [Key] must have values", "in parameters"),
        ("InsufficientCapabilitiesException", "Requires capabilities : [CAPABILITY_NAMED_IAM]", "to capabilities"),
        ("AccessDenied", "User: u is not authorized to perform: iam:PassRole on resource: r", "administration role"),
        ("AccessDenied", "User: u is not authorized to perform: cloudformation:CreateStackSet", "Allow"),
        ("LimitExceededException", "Limit exceeded", "quota"),
        ("NameAlreadyExistsException", "StackSet already exists.", "call_as"),
    ],
    ids=lambda text: text[:30],
)
def test_each_known_refusal_is_quoted_with_its_cure(aws, code, message, cure):
    aws.world.inject("error", "CreateStackSet", times=None, code=code, message=message)
    result = failed(aws.stack_set(name=NAME, template_body=OLD))
    assert not lacking(result["msg"], NAME, message.rstrip("."), cure)
    assert not result["changed"]


def test_a_member_account_that_forgot_call_as_is_told_so(aws):
    service_managed(aws, X)
    aws.account = AUDIT
    assert "call_as" in failed(aws.instances(name=NAME, **in_units(X)))["msg"]


def test_an_opt_in_region_that_is_not_enabled(aws):
    self_managed(aws)
    assert not lacking(
        failed(aws.instances(name=NAME, **in_accounts(A, regions=["af-south-1"])))["msg"], "opt-in", "af-south-1"
    )


def test_failures_are_grouped_by_cause_the_largest_first(aws):
    self_managed(aws)
    aws.world.fail_account(AUDIT, "A quota is used up", R2)
    for account in (A, B):
        aws.world.fail_account(account, "execution_role")

    result = failed(aws.instances(name=NAME, **TOLERANT, **in_accounts(AUDIT, A, B, C, regions=[R1, R2])))

    role, quota = result["failures"]
    assert set(role) == {"reason", "count", "instances", "root_cause", "hint"}
    assert (role["count"], {(each["account"], each["region"]) for each in role["instances"]}) == (
        4,
        grid([A, B], [R1, R2]),
    )
    assert (quota["count"], quota["reason"]) == (1, "A quota is used up")
    assert result["msg"].index("trust relationship") < result["msg"].index("quota")
    assert (result["changed"], result["plan"]["counts"]["to_create"]) == (True, 8)
    assert [(each["status"], each["failed_count"]) for each in result["operations"]] == [("SUCCEEDED", 5)]
    assert (result["instance_counts"]["failed"], result["instance_counts"]["succeeded"]) == (5, 3)


def test_cancellations_are_a_count_behind_the_cause(aws):
    self_managed(aws)
    aws.world.fail_account(A, "The cause")
    result = failed(aws.instances(name=NAME, **in_accounts(A, B, C, regions=[R1, R2])))
    assert [failure["reason"] for failure in result["failures"]] == ["The cause"]
    assert result["msg"].index("The cause") < result["msg"].index("5 instances")
    assert B not in result["msg"]


def test_ignore_failed_instances_makes_a_failure_within_tolerance_a_warning(aws):
    self_managed(aws)
    aws.world.fail_account(A, "The cause")
    result = ok(aws.instances(name=NAME, ignore_failed_instances=True, **TOLERANT, **in_accounts(A, B)))
    assert warned(result, A, R1, "The cause")
    assert (result["failures"][0]["count"], len(result["operations"])) == (1, 1)


def test_ignore_failed_instances_does_not_hide_a_failed_operation(aws):
    self_managed(aws)
    aws.world.fail_account(A, "The cause")
    assert "The cause" in failed(aws.instances(name=NAME, ignore_failed_instances=True, **in_accounts(A, B)))["msg"]


@pytest.mark.parametrize("tolerance", [{}, TOLERANT], ids=["failed", "within tolerance"])
def test_a_protected_stack_fails_the_removal_and_the_set_stays(aws, tolerance):
    self_managed(aws, A, B)
    aws.world.protect_stack(NAME, B, R1)
    result = failed(aws.stack_set(name=NAME, state="absent", purge_instances=True, **tolerance))
    assert not lacking(result["msg"], B, R1, "detach_unreachable")
    assert (result["changed"], result["stack_set"]["name"], places(aws)) == (True, NAME, {(B, R1)})


def test_a_failed_update_creates_no_instance_from_the_broken_template(aws):
    self_managed(aws, A)
    aws.world.fail_account(A, times=1)
    options = {"name": NAME, "template_body": NEW, "stack_instances": [in_accounts(A, B)]}
    failed(aws.stack_set(**options))
    assert places(aws) == {(A, R1)}
    aws.converges(aws.stack_set, **options)
    assert by_account(aws, "template") == {A: NEW, B: NEW}


def test_a_refusal_after_a_write_still_returns_what_was_done(aws):
    self_managed(aws, A)
    aws.world.inject("error", "CreateStackInstances")
    result = failed(aws.stack_set(name=NAME, template_body=NEW, stack_instances=[in_accounts(B)]))
    assert (result["changed"], result["plan"]["to_create"]) == (True, {R1: [B]})
    assert [(each["action"], each["status"]) for each in result["operations"]] == [("UPDATE", "SUCCEEDED")]


def test_a_set_that_was_created_before_a_refusal_is_returned(aws):
    aws.world.inject("error", "CreateStackInstances")
    result = failed(aws.stack_set(name=NAME, template_body=OLD, stack_instances=[in_accounts(B)]))
    assert (result["changed"], result["stack_set"] and result["stack_set"]["arn"]) == (True, live(aws)["arn"])


def test_an_operation_that_fails_with_a_reason_of_its_own(aws):
    options = {
        "name": NAME,
        "template_body": f"Transform: AWS::LanguageExtensions\n{OLD}",
        "capabilities": "CAPABILITY_AUTO_EXPAND",
    }
    result = failed(aws.stack_set(**options, permission_model="SERVICE_MANAGED", stack_instances=[in_units(X)]))
    assert not lacking(result["msg"], "transforms", "execution_role_template")


@pytest.mark.parametrize("model", [self_managed, service_managed])
def test_an_account_suspended_after_its_deployment_never_blocks_the_others(aws, model):
    model(aws, stack_instances=[in_units(X, Y)])
    aws.world.suspend_account(A)
    first = ok(aws.stack_set(name=NAME, template_body=NEW))
    assert [each["account"] for each in first["skipped_instances"]] == [A]
    assert by_account(aws, "template") == {A: OLD, B: NEW, C: NEW}
    aws.is_idle(aws.stack_set, name=NAME, template_body=NEW)
    aws.converges(aws.instances, name=NAME, **in_accounts(A, B, parameter_overrides={"P": "x"}))
    aws.converges(aws.instances, name=NAME, state="absent", retain_stacks=True, **in_accounts(A))
    assert places(aws) == grid([B, C])
