"""Return values, the diff, their size in a large organization, and what an idle task costs."""

import json
from datetime import datetime

import pytest
from support.organization import AUDIT, ROOT, SECURITY
from support.scenes import (
    ALL_AT_ONCE,
    NAME,
    NEW,
    OLD,
    R1,
    R2,
    R3,
    REGIONS,
    A,
    B,
    C,
    X,
    Y,
    diff_text,
    failed,
    fleet,
    in_accounts,
    in_units,
    instance,
    lacking,
    large_template,
    live,
    ok,
    self_managed,
    service_managed,
)

RESULT_KEYS = {
    "stack_set_name",
    "plan",
    "stack_set",
    "instance_counts",
    "operations",
    "failures",
    "cancelled_count",
    "skipped_instances",
    "skipped_count",
    "unverified_parameters",
}
ANSIBLES_OWN = {"changed", "failed", "diff", "warnings"}
AWX_EVENT_BYTES = 700_000


def keys_in(value):
    if isinstance(value, dict):
        return set(value).union(*map(keys_in, value.values()))
    return set().union(*map(keys_in, value)) if isinstance(value, list) else set()


def test_every_return_value(aws):
    options = {
        "name": NAME,
        "template_body": OLD,
        "description": "Audit",
        "tags": {"CostCentre": "A"},
        "capabilities": ["CAPABILITY_IAM"],
        "permission_model": "SERVICE_MANAGED",
        "auto_deployment": {"enabled": True},
        "stack_instances": [in_units(X, regions=[R1, R2])],
        "return_instances": True,
    }
    dry, result = ok(aws.stack_set(**options, check_mode=True)), ok(aws.stack_set(**options))
    truth = live(aws)

    assert set(dry) - ANSIBLES_OWN == set(result) - ANSIBLES_OWN == {*RESULT_KEYS, "stack_instances", "waves_left"}
    assert not keys_in(json.loads(json.dumps(result))) & set(dir(dict))
    plan = dict(result["plan"])
    assert plan.pop("checksum").startswith("v2-")
    assert set(plan.pop("changes")) <= {*options, "parameters"}
    assert plan == {
        "stack_set": "create",
        "to_create": {R1: [A, B], R2: [A, B]},
        "to_update": {},
        "to_delete": {},
        "to_detach": {},
        "counts": {"to_create": 4, "to_update": 0, "to_delete": 0, "to_detach": 0},
        "targets_added": {R1: [X], R2: [X]},
        "targets_removed": {},
        "finishes_rollout": 0,
        "waves": [],
        "resources": [
            {
                "logical_id": "Topic",
                "type": "AWS::SNS::Topic",
                "action": "add",
                "properties": [],
                "because": [],
                "reason": None,
                "policy": None,
                "stateful": False,
                "count": 4,
                "instances": {R1: [A, B], R2: [A, B]},
            }
        ],
        "permissions": [],
        "problems": [],
        "preview_counts": {"resources": 1, "permissions": 0, "problems": 0},
        "sequential_steps": 4,
        "complete": True,
    }
    foreseeable = {
        "name": NAME,
        "status": "ACTIVE",
        "description": "Audit",
        "parameters": {"P": "d"},
        "tags": {"CostCentre": "A"},
        "capabilities": ["CAPABILITY_IAM"],
        "permission_model": "SERVICE_MANAGED",
        "managed_execution": False,
        "auto_deployment": {"enabled": True, "retain_stacks_on_account_removal": False, "depends_on": []},
        "organizational_unit_ids": [X],
        "regions": [R2, R1],
    }
    for stack_set in (dry["stack_set"], result["stack_set"]):
        assert {key: stack_set[key] for key in foreseeable} == foreseeable
        assert set(stack_set) == {*foreseeable, "stack_set_id", "arn", "administration_role_arn", "execution_role_name"}
    assert (result["stack_set"]["stack_set_id"], result["stack_set"]["arn"]) == (truth["stack_set_id"], truth["arn"])
    assert {status: count for status, count in result["instance_counts"].items() if count} == {
        "total": 4,
        "succeeded": 4,
    }
    assert {
        "id": f"{NAME},{A},{R1}",
        "account": A,
        "region": R1,
        "organizational_unit_id": X,
        "stack_id": instance(aws, A)["stack_id"],
        "status": "CURRENT",
        "detailed_status": "SUCCEEDED",
        "status_reason": None,
        "drift_status": "NOT_CHECKED",
    } in result["stack_instances"]
    (operation,) = result["operations"]
    began, ended = (datetime.fromisoformat(operation.pop(key)) for key in ("creation_timestamp", "end_timestamp"))
    assert began < ended
    assert operation == {
        "operation_id": truth["operations"][0]["operation_id"],
        "action": "CREATE",
        "status": "SUCCEEDED",
        "failed_count": 0,
    }


def test_idle_absent_and_failed_tasks_return_the_same_keys(aws):
    missing = aws.is_idle(aws.instances, name=NAME, state="absent", **in_accounts(A))
    self_managed(aws, A)
    idle = aws.is_idle(aws.instances, name=NAME, **in_accounts(A))
    aws.world.fail_account(B)
    broken = failed(aws.instances(name=NAME, **in_accounts(B)))
    for result in (missing, idle, broken):
        assert set(result) - ANSIBLES_OWN - {"msg"} == RESULT_KEYS
    assert (idle["plan"]["stack_set"], idle["plan"]["changes"], idle["operations"], idle["failures"]) == (
        "none",
        [],
        [],
        [],
    )


def test_counts_and_instances_cover_the_tasks_targets_only(aws):
    self_managed(aws, A, B, regions=[R1, R2])
    result = aws.is_idle(aws.instances, name=NAME, return_instances=True, **in_accounts(B))
    assert result["instance_counts"]["total"] == 1
    assert [
        (each["account"], each["region"], each["organizational_unit_id"]) for each in result["stack_instances"]
    ] == [(B, R1, None)]
    assert aws.is_idle(aws.stack_set, name=NAME)["instance_counts"]["total"] == 4


def test_the_diff_shows_settings_the_template_and_who_comes_changes_and_goes(aws):
    service_managed(aws, X, Y, tags={"team": "a"})
    result = aws.converges(
        aws.stack_set,
        name=NAME,
        template_body=NEW,
        parameters={"P": "x"},
        tags={"team": "b"},
        description="Audit",
        stack_instances=[in_units(X, SECURITY)],
        purge_instances=True,
        max_deletions=1,
    )
    assert not lacking(result["diff"][1]["before"], "P: d", "team: a")
    assert not lacking(result["diff"][1]["after"], "P: x", "team: b", "description: Audit")
    lines = [" ".join(line.split()) for line in diff_text(result).splitlines()]
    assert {"- Topic:", "+ Renamed:", f"- {C} dev", f"+ {AUDIT} audit", f"~ {A} prod-web"} <= set(lines)
    assert result["plan"]["to_update"] == {R1: [A, B]}


def test_the_diff_of_an_override_shows_both_values(aws):
    self_managed(aws, stack_instances=[in_accounts(A, parameter_overrides={"P": "former"})])
    result = aws.converges(aws.instances, name=NAME, **in_accounts(A, parameter_overrides={"P": "latter"}))
    assert not lacking(diff_text(result), A, "former", "latter")


def test_without_diff_mode_there_is_no_diff(aws):
    assert "diff" not in ok(aws.stack_set(name=NAME, template_body=OLD, diff=False))


def test_the_diff_of_30000_instances_fits_two_screens():
    aws, accounts = fleet(10_000)
    result = aws.stack_set(
        name=NAME, template_body=OLD, stack_instances=[in_accounts(*accounts, regions=[R1, R2, R3])], check_mode=True
    )
    assert "30,000" in diff_text(result)
    assert len(diff_text(result).splitlines()) < 100
    assert ok(result)["plan"]["to_create"] == {R1: accounts, R2: accounts, R3: accounts}


def test_600_accounts_in_17_regions_fit_an_awx_event_though_each_fails_for_its_own_reason():
    aws, accounts = fleet(600, 30)
    for number, account in enumerate(accounts):
        aws.world.fail_account(account, f"Resource{number} failed: " + "a long story " * 150)
    options = {
        "name": NAME,
        "template_body": large_template(51_200),
        "permission_model": "SERVICE_MANAGED",
        "stack_instances": [in_units(ROOT, regions=REGIONS)],
        "operation_preferences": ALL_AT_ONCE,
    }
    dry, real = ok(aws.stack_set(**options, check_mode=True)), failed(aws.stack_set(**options))
    assert sum(failure["count"] for failure in real["failures"]) == dry["plan"]["counts"]["to_create"] == 10_200
    assert len(real["msg"]) < 10_000
    assert max(len(json.dumps(result)) for result in (dry, real)) < AWX_EVENT_BYTES


def test_600_suspended_accounts_in_17_regions_fit_an_awx_event():
    aws, accounts = fleet(600)
    self_managed(aws, *accounts, regions=REGIONS, operation_preferences=ALL_AT_ONCE)
    for account in accounts:
        aws.world.suspend_account(account)
    result = ok(aws.stack_set(name=NAME, template_body=NEW))
    assert result["instance_counts"]["skipped_suspended_account"] == 10_200
    assert len(json.dumps(result)) < AWX_EVENT_BYTES


@pytest.mark.parametrize("parameters", [{}, {"parameters": {"P": "x"}}], ids=["no parameters", "parameters"])
def test_an_idle_task_on_30_accounts_in_3_regions_makes_four_calls_at_most(parameters):
    aws, accounts = fleet(30)
    options = self_managed(aws, *accounts, regions=[R1, R2, R3], **parameters)
    aws.is_idle(aws.stack_set, **options)
    assert len(aws.world.calls()) <= 4
    aws.is_idle(aws.instances, name=NAME, **in_accounts(*accounts, regions=[R1, R2, R3]))
    assert len(aws.world.calls()) <= 4


def test_an_idle_task_on_1000_accounts_in_50_ous_and_3_regions_makes_95_calls_at_most():
    aws, _accounts = fleet(1000, 50)
    units = [f"ou-ab12-{number:08}" for number in range(1, 51)]
    options = service_managed(aws, *units, regions=[R1, R2, R3], operation_preferences=ALL_AT_ONCE)
    assert aws.is_idle(aws.stack_set, **options)["instance_counts"]["total"] == 3000
    assert len(aws.world.calls()) <= 95


def test_a_long_history_does_not_make_an_idle_task_dearer():
    aws, accounts = fleet(1)
    options = self_managed(aws, *accounts)
    for _operation in range(350):
        aws.world.start_foreign_operation(NAME, 1)
        aws.world.settle()
    aws.is_idle(aws.stack_set, **options)
    assert len(aws.world.calls()) <= 4
