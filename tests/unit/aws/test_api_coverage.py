"""Every field of every StackSets request in botocore's model is reachable from an option, or excused here."""

import ast
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path

import botocore.session
import pytest
from support.organization import MANAGEMENT, WORKLOADS
from support.scenes import NEW, OLD, R1, A, B, Y, in_accounts, in_units, ok, template

PLUGINS = Path(__file__).parents[3] / "plugins"
MODEL = botocore.session.get_session().get_service_model("cloudformation")
ACTIONS = [name for name in MODEL.operation_names if "StackSet" in name or "StackInstance" in name]
# What the two main modules send is proved by the sandbox's log; the other calls by the source.
BY_LOG = [name for name in ACTIONS if name.startswith(("Create", "Update", "Delete", "Describe"))]
EXCUSED = {
    "*.ResolvedValue": "read-only",
    "*.DeploymentTargets.AccountsUrl": "accounts_url is read here, so that the plan names its accounts",
    "CreateStackSet.StackId": "cfn_stack_set makes the set, and cfn_stack_set_import adopts the stack",
    "CreateStackSet.Parameters.UsePreviousValue": "a new set has no previous value",
    "CreateStackInstances.ParameterOverrides.UsePreviousValue": "only missing instances are created",
    "UpdateStackSet.DeploymentTargets.OrganizationalUnitIds": "update_targets expands OUs to their accounts",
    "UpdateStackSet.DeploymentTargets.AccountFilterType": "update_targets expands OUs to their accounts",
    "ImportStacksToStackSet.StackIdsUrl": "stack_ids takes any number, in several operations",
}


def model_fields(shape, path):
    if shape.type_name == "list":
        return model_fields(shape.member, path)
    if shape.type_name == "structure":
        return {field for name, member in shape.members.items() for field in model_fields(member, f"{path}.{name}")}
    return {path}


def request_fields(value, path):
    if isinstance(value, list):
        return {field for item in value for field in request_fields(item, path)}
    if isinstance(value, dict):
        return {field for name, item in value.items() for field in request_fields(item, f"{path}.{name}")}
    return {path}


def fields_of(actions):
    return {field for action in actions for field in model_fields(MODEL.operation_model(action).input_shape, action)}


def unexcused(fields):
    return sorted(field for field in fields if not any(fnmatchcase(field, pattern) for pattern in EXCUSED))


@pytest.fixture
def seen(aws_over_http):
    """The fields that the main modules send when they are given every option."""
    aws, s3 = aws_over_http, aws_over_http.sandbox.client("s3")
    role = "Resources: {Role: {Type: 'AWS::IAM::Role'}}"
    s3.create_bucket(Bucket="documents")
    for key, body in {"old": OLD, "new": NEW, "role": role + "\nDescription: Other"}.items():
        s3.put_object(Bucket="documents", Key=key, Body=body)
    order = {
        "region_order": [R1],
        "region_concurrency_type": "SEQUENTIAL",
        "concurrency_mode": "SOFT_FAILURE_TOLERANCE",
    }
    counts = {"operation_preferences": {"failure_tolerance_count": 1, "max_concurrent_count": 1, **order}}
    percentages = {"operation_preferences": {"failure_tolerance_percentage": 1, "max_concurrent_percentage": 1}}
    settings = {
        "description": "Audit",
        "capabilities": ["CAPABILITY_NAMED_IAM"],
        "parameters": {"P": "x"},
        "tags": {"a": "b"},
    }
    roles = {
        "administration_role_arn": f"arn:aws:iam::{MANAGEMENT}:role/Administrator",
        "execution_role_name": "Deployer",
    }
    service = {"permission_model": "SERVICE_MANAGED", "auto_deployment": {"enabled": True, "depends_on": ["first"]}}
    custom = {"execution_role_name": "stacksets-exec-custom-a", "output_bucket": "documents"}
    role_body, role_url = {"execution_role_template_body": role}, {"execution_role_template_url": "s3://documents/role"}
    two_parameters = template(Q={"Default": "q"})

    def stack_set(name, **options):
        ok(aws.stack_set(name=name, **options))

    stack_set(
        "first", template_url="s3://documents/old", permission_model="SERVICE_MANAGED", **settings, **custom, **role_url
    )
    stack_set("first", **custom, **role_body)
    stack_set("plain", template_body=two_parameters, managed_execution=True, **settings, **roles)
    stack_set("managed", template_body=two_parameters, **settings, **service, **custom, **role_body)
    for name, preferences, targets in (
        ("plain", counts, in_accounts(A, B)),
        ("managed", percentages, in_units(WORKLOADS, accounts=[A, B], account_filter_type="INTERSECTION")),
    ):
        shared = {"name": name, **preferences, **targets}
        ok(aws.instances(**shared, parameter_overrides={"P": "1"}))
        ok(aws.instances(**shared, parameter_overrides={"P": "****", "Q": "2"}))
        stack_set(
            name, **preferences, parameters={"P": "****", "Q": "3"}, tags={"a": "c"}, update_targets={"accounts": [A]}
        )
        ok(aws.instances(**shared, state="absent"))
    stack_set("plain", template_body=OLD, managed_execution=False)
    stack_set("plain", template_url="s3://documents/new", **service)
    stack_set("managed", **custom, **role_url)
    stack_set("managed", use_admin_execution_role=True)
    stack_set("managed", stack_instances=[in_units(Y, overrides={"P": "1"})])
    stack_set("managed", stack_instances=[in_units(Y, overrides={})])
    stack_set("plain", state="absent")
    return {
        field
        for call in aws.world.calls("cloudformation")
        if not call["error"]
        for field in request_fields(call["params"], call["action"])
    }


def test_the_main_modules_send_every_field_that_is_not_excused(seen):
    assert unexcused(fields_of(BY_LOG) - seen) == []
    assert [pattern for pattern in EXCUSED if any(fnmatchcase(field, pattern) for field in seen)] == []


@cache
def words_in(path):
    """Text constants, keyword arguments and attributes: where a request's fields are spelt."""
    nodes = list(ast.walk(ast.parse(path.read_text())))
    return {node.value for node in nodes if isinstance(node, ast.Constant)} | {
        node.arg for node in nodes if isinstance(node, ast.keyword)
    }


@pytest.mark.parametrize("action", sorted(set(ACTIONS) - set(BY_LOG)))
def test_the_other_calls_have_every_field_that_is_not_excused_in_the_source(action):
    sources = [words_in(path) for path in PLUGINS.rglob("*.py")]
    callers = [words for words in sources if action in words]
    assert callers
    # These files add the set's name, CallAs, paging, the operation's id and its preferences to every call.
    common = ("_aws/gateway.py", "_aws/requests.py", "_aws/stack_sets.py", "_engine/operations.py")
    spelt = set().union(*callers, *(words_in(PLUGINS / "module_utils" / name) for name in common))
    assert [field for field in unexcused(fields_of([action])) if field.split(".")[1] not in spelt] == []


def test_every_excuse_is_for_a_field_of_the_model():
    assert [
        pattern for pattern in EXCUSED if not any(fnmatchcase(field, pattern) for field in fields_of(ACTIONS))
    ] == []
