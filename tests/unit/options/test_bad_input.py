"""Bad input gets an error that names the option and the value, before any write and in check mode too."""

import pytest
from ansible_collections.stacksets.aws.plugins.module_utils._options import spec
from support.organization import MANAGEMENT
from support.scenes import NAME, NEW, OLD, R1, R2, A, B, X, Y, built_in, in_accounts, in_units, lacking, service_managed

EMPTIES = ["", "  ", [], [""], None]
UUID = "0b1c2d3e-0000-4000-8000-000000000000"


@pytest.fixture(scope="module")
def aws():
    """One world serves them all: nothing here may write."""
    harness = built_in()
    service_managed(harness, X)
    return harness


def preferring(**preferences):
    return {"operation_preferences": preferences}


SHARED = [
    ({"name": "1st"}, "name", "1st"),
    ({"name": "a_b"}, "name", "a_b"),
    ({"name": "a" * 129}, "name", "128"),
    ({"name": ""}, "name"),
    ({"name": f"{NAME},ADMIN"}, "name", "ADMIN"),
    ({"name": f"arn:aws:cloudformation:{R2}:{MANAGEMENT}:stackset/{NAME}:{UUID}"}, "region", R2, R1),
    ({"name": f"arn:aws:cloudformation:{R1}:{MANAGEMENT}:stack/{NAME}/{UUID}"}, "name", ":stack/"),
    ({"stack_set_name": "other"}, "stack_set_name"),
    ({"state": "gone"}, "state", "gone"),
    ({"call_as": "ADMIN"}, "call_as", "ADMIN"),
    ({"wait": "perhaps"}, "wait", "perhaps"),
    ({"wait_timeout": 0}, "wait_timeout", "0"),
    ({"wait_timeout": "1h"}, "wait_timeout", "1h"),
    ({"ignore_failed_instances": "some"}, "ignore_failed_instances", "some"),
    ({"return_instances": "some"}, "return_instances", "some"),
    ({"retain_stacks": "some"}, "retain_stacks", "some"),
    ({"retry_outdated": "some"}, "retry_outdated", "some"),
    ({"force_update": "some"}, "force_update", "some"),
    ({"max_deletions": -2}, "max_deletions", "-2"),
    ({"max_deletions": "many"}, "max_deletions", "many"),
    ({"max_deletions": True}, "max_deletions"),
    ({"max_deletions": ""}, "max_deletions"),
    ({"no_echo_fingerprint_key": ""}, "no_echo_fingerprint_key"),
    ({"expected_plan": "approved"}, "expected_plan", "approved"),
    *(({"expected_plan": empty}, "expected_plan") for empty in EMPTIES),
    ({"allowed_caller_account_ids": ["123"]}, "allowed_caller_account_ids", "123"),
    *(({"allowed_caller_account_ids": empty}, "allowed_caller_account_ids") for empty in EMPTIES),
    ({"assume_role": {"role_arn": "Deployer"}}, "role_arn", "Deployer"),
    ({"assume_role": {}}, "role_arn"),
    ({"assume_role": ""}, "assume_role"),
    ({"assume_role": {"role_arn": f"arn:aws:iam::{A}:role/R", "session_name": "a b"}}, "session_name", "a b"),
    ({"default_tags": ["a"]}, "default_tags"),
    ({"operation_preferences": "fast"}, "operation_preferences"),
    (preferring(max_concurent_count=1), "max_concurent_count", "max_concurrent_count"),
    (
        preferring(failure_tolerance_count=1, failure_tolerance_percentage=10),
        "failure_tolerance_count",
        "failure_tolerance_percentage",
    ),
    (
        preferring(max_concurrent_count=1, max_concurrent_percentage=10),
        "max_concurrent_count",
        "max_concurrent_percentage",
    ),
    (preferring(failure_tolerance_count=-1), "failure_tolerance_count", "-1"),
    (preferring(failure_tolerance_percentage=101), "failure_tolerance_percentage", "101"),
    (preferring(max_concurrent_percentage="25%"), "max_concurrent_percentage", "25%"),
    (preferring(max_concurrent_count=1.5), "max_concurrent_count", "1.5"),
    (preferring(region_order=["Ireland"]), "region_order", "Ireland"),
    (preferring(region_concurrency_type="BOTH"), "region_concurrency_type", "BOTH"),
    (preferring(concurrency_mode="SOFT"), "concurrency_mode", "SOFT_FAILURE_TOLERANCE"),
    ({"regoin": R1}, "regoin", "region"),
]
GROUPS = [
    ({"regions": [R1]}, "accounts", "deployment_targets"),
    ({"accounts": [A]}, "regions"),
    ({"deployment_targets": {}, "regions": [R1]}, "deployment_targets"),
    ({**in_accounts(A), **in_units(X)}, "accounts", "deployment_targets"),
    (in_accounts("55555555555"), "accounts", "55555555555", "12 digits"),
    (in_accounts("5555555555555"), "accounts", "5555555555555"),
    (in_accounts(55555555555), "accounts", "55555555555", "uote"),
    (in_accounts(555555555555.0), "accounts", "555555555555"),
    (in_accounts("5555-5555-5555"), "accounts", "5555-5555-5555"),
    (in_accounts("\uff15" * 12), "accounts"),
    (in_accounts(True), "accounts", "True"),
    (in_accounts({"id": A}), "accounts"),
    (in_accounts(X), "accounts", X),
    (in_accounts("all"), "accounts", "all"),
    (in_accounts(A, regions=["all"]), "regions", "all"),
    (in_accounts(A, regions=["Ireland"]), "regions", "Ireland"),
    (in_accounts(A, regions=["us-east-1a"]), "regions", "us-east-1a"),
    (in_accounts(A, regions=["eu-wset-1"]), "regions", "eu-wset-1"),
    (in_accounts(A, regions=[1]), "regions", "1"),
    (in_accounts(A, parameter_overrides=["P"]), "parameter_overrides"),
    (in_units("Prod"), "organizational_unit_ids", "Prod"),
    (in_units(A), "organizational_unit_ids", A),
    (in_units("ou-1"), "organizational_unit_ids", "ou-1"),
    (in_units(X, accounts=[A]), "account_filter_type"),
    (in_units(X, accounts=[A], account_filter_type="NONE"), "account_filter_type", "NONE"),
    (in_units(X, accounts=[A], account_filter_type="XOR"), "account_filter_type", "XOR"),
    (in_units(X, account_filter_type="INTERSECTION"), "INTERSECTION", "accounts"),
    (in_units(accounts=[], account_filter_type="UNION"), "deployment_targets"),
    ({"deployment_targets": {"accounts": [A], "account_filter_type": "DIFFERENCE"}, "regions": R1}, "DIFFERENCE"),
    (in_units(X, accounts_url="https://example.com/accounts.csv", account_filter_type="INTERSECTION"), "accounts_url"),
    (in_units(X, accounts_url="", account_filter_type="INTERSECTION"), "accounts"),
    (in_units(X, account_tags={}), "account_tags"),
    (in_units(X, account_tags={"env": None}), "account_tags", "env"),
    (in_units(X, include_nested="deep"), "include_nested", "deep"),
    (in_units(X, exclude_accounts=[123]), "exclude_accounts", "123"),
    *(({"accounts": empty, "regions": [R1]}, "accounts") for empty in EMPTIES),
    *(({"accounts": [A], "regions": empty}, "regions") for empty in EMPTIES),
    *((in_units(X, accounts=empty), "accounts") for empty in EMPTIES),
    *((in_units(X, accounts=empty, account_filter_type="INTERSECTION"), "accounts") for empty in EMPTIES),
    *(
        (
            {
                "deployment_targets": {
                    "organizational_unit_ids": empty,
                    "accounts": [A],
                    "account_filter_type": "INTERSECTION",
                },
                "regions": R1,
            },
            "organizational_unit_ids",
        )
        for empty in EMPTIES
    ),
]
STACK_SET = [
    ({"template_body": ""}, "template_body"),
    ({"template_body": 5}, "template_body"),
    ({"template_body": "baseline.yml"}, "template_body", "Resources"),
    ({"template_body": "Resources: [unclosed"}, "template_body", "line"),
    ({"template_body": OLD + "Description: \ud800\n"}, "template_body"),
    ({"template_body": OLD, "template_url": "s3://b/k"}, "template_body", "template_url"),
    ({"template_url": "http://127.0.0.1/template.yml"}, "template_url", "127.0.0.1"),
    ({"template_url": "file:///template.yml"}, "template_url", "file:"),
    ({"template_body": OLD, "template_bucket": "No Such_Name"}, "template_bucket", "No Such_Name"),
    ({"purge_parameters": "some"}, "purge_parameters", "some"),
    ({"capabilities": ["IAM"]}, "capabilities", "IAM"),
    ({"description": "d" * 1025}, "description", "1,024"),
    ({"description": {"a": "b"}}, "description"),
    ({"administration_role_arn": "Administrator"}, "administration_role_arn", "Administrator"),
    ({"execution_role_name": f"arn:aws:iam::{A}:role/R"}, "execution_role_name", "arn:"),
    ({"execution_role_name": "stacksets-exec-custom-a"}, "execution_role_name", "execution_role_template"),
    ({"execution_role_template_body": OLD}, "execution_role_template_body", "execution_role_name"),
    ({"output_bucket": "No Such_Name"}, "output_bucket", "No Such_Name"),
    ({"tags": {f"k{number}": "v" for number in range(51)}}, "tags", "50"),
    ({"tags": {"aws:own": "v"}}, "tags", "aws:own"),
    ({"tags": {"k" * 129: "v"}}, "tags", "128"),
    ({"tags": {"k": "v" * 257}}, "tags", "256"),
    ({"tags": {"k": ""}}, "tags", "k"),
    ({"tags": {"version": 1.1}}, "tags", "version"),
    ({"tags": {"k": {"a": "b"}}}, "tags", "k"),
    ({"tags": [{"Name": "k", "Value": "v"}]}, "tags"),
    ({"permission_model": "MANAGED"}, "permission_model", "MANAGED"),
    ({"auto_deployment": True}, "auto_deployment"),
    ({"auto_deployment": {"enabled": "some"}}, "enabled", "some"),
    ({"auto_deployment": {"enabled": True, "depends_on": ["a_b"]}}, "depends_on", "a_b"),
    ({"auto_deployment": {"enabled": True, "depends_on": [NAME]}}, "depends_on", NAME),
    ({"managed_execution": "some"}, "managed_execution", "some"),
    ({"managed_execution": {"enabled": True}}, "managed_execution", "active"),
    ({"stack_instances": [A]}, "stack_instances"),
    *(({"stack_instances": empty}, "stack_instances") for empty in EMPTIES),
    ({"purge_instances": True, "max_deletions": 1}, "purge_instances", "stack_instances"),
    ({"purge_instances": True, "stack_instances": [in_units(X)]}, "purge_instances", "max_deletions"),
    *(({"template_body": NEW, "update_targets": empty}, "update_targets") for empty in ("", {}, [], None)),
    *(
        ({"template_body": NEW, "update_targets": {key: empty, other: value}}, key)
        for empty in EMPTIES
        for key, other, value in (
            ("accounts", "regions", R1),
            ("regions", "accounts", A),
            ("organizational_unit_ids", "regions", R1),
        )
    ),
    ({"template_body": NEW, "update_targets": {"percent": 25}}, "update_targets", "percent"),
]
INSTANCE_IDS = [
    ({}, "stack_set_name"),
    ({"id": NAME}, "id", NAME),
    ({"id": f"{NAME},,{R1}"}, "Terraform", "ou-"),
    ({"id": f"{NAME},{A}"}, "id", A),
    ({"id": f"{NAME},5555,{R1}"}, "id", "5555"),
    ({"id": f"{NAME},{A},Ireland"}, "id", "Ireland"),
    ({"id": f"{NAME},{A},{R1},ADMIN"}, "id", "ADMIN"),
    ({"id": f"{NAME},{X}/,{R1}"}, "id"),
    ({"id": f"{NAME},{A},{R1}", "regions": [R2]}, "id", "regions"),
    ({"id": f"{NAME},{A},{R1}", "accounts": [B]}, "id", "accounts"),
    ({"id": f"{NAME},{A},{R1}", "name": "other"}, "id", "name"),
    ({"name": f"{NAME},{A},{R1}", **in_accounts(B)}, "name", "id"),
]


def cases(rows):
    return pytest.mark.parametrize(
        ("options", "words"), [pytest.param(options, words, id=ascii(options)[:110]) for options, *words in rows]
    )


@cases(SHARED)
def test_an_option_of_both_modules(aws, options, words):
    assert not lacking(aws.refuses(aws.stack_set, **{"name": NAME, "template_body": NEW, **options}), *words)
    assert not lacking(aws.refuses(aws.instances, **{"name": NAME, **in_units(Y), **options}), *words)


@cases(GROUPS)
def test_targets_in_an_instance_task_and_in_a_group(aws, options, words):
    assert not lacking(aws.refuses(aws.instances, name=NAME, **options), *words)
    message = aws.refuses(aws.stack_set, name=NAME, template_body=NEW, stack_instances=[in_units(Y), options])
    assert not lacking(message, *words)


@cases(STACK_SET)
def test_an_option_of_the_set(aws, options, words):
    assert not lacking(aws.refuses(aws.stack_set, name=NAME, **options), *words)


@cases(INSTANCE_IDS)
def test_an_instance_id(aws, options, words):
    assert not lacking(aws.refuses(aws.instances, **options), *words)


def test_a_mistyped_ou_or_name_is_no_successful_removal(aws):
    for targets in (in_units("/Workloads/Prdo"), in_accounts("prod-wbe"), in_accounts("all", A)):
        aws.refuses(aws.instances, name=NAME, state="absent", **targets)


def paths(options, prefix=()):
    for name, rules in options.items():
        yield (*prefix, name)
        yield from paths(rules.get("options", {}), (*prefix, name))


@pytest.mark.parametrize("path", list(paths({**spec.BEHAVIOUR, **spec.STACK_SET})), ids=".".join)
def test_no_value_of_any_type_ends_in_a_traceback(aws, path):
    for value in (
        None,
        "",
        "\0",
        "語",
        -1,
        10**30,
        1.5,
        float("nan"),
        True,
        [],
        [[]],
        [None],
        [1],
        {},
        {1: 2},
        {"a": [{}]},
    ):
        for name in reversed(path[1:]):
            value = {name: value}
        if path[0] == "stack_instances" and path[1:]:
            value = [{**in_units(X), **value}]
        result = aws.stack_set(**{"name": NAME, path[0]: value}, check_mode=True)
        assert result["msg"] if result["failed"] else result["plan"]
