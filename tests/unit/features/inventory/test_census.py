"""What the inventory reads, and how often."""

from collections import Counter

import pytest
from ansible_collections.stacksets.aws.plugins.module_utils._features.inventory.census import Census
from stacksets_sandbox import ManualClock, World, generate_organization
from support.faults import under_each_fault
from support.harness import Harness
from support.organization import AUDIT, MANAGEMENT, PROD_WEB
from support.reading_plugins import inventory
from support.scenes import (
    DELEGATED,
    NEW,
    OLD,
    R1,
    R2,
    A,
    B,
    C,
    X,
    failed,
    hide_account_states,
    in_accounts,
    in_units,
    lacking,
    ok,
)


@pytest.fixture
def deployed(aws):
    in_prod = [in_units(X, regions=(R1, R2))]
    ok(aws.stack_set(name="audit-log", template_body=OLD, permission_model="SERVICE_MANAGED", stack_instances=in_prod))
    ok(aws.stack_set(name="own", template_body=OLD, stack_instances=[in_accounts(A, C)]))
    ok(aws.stack_set(name="unused", template_body=OLD))
    aws.world.settle()
    aws.world.clear_calls()
    return aws


def actions(aws):
    return Counter(call["action"] for call in aws.world.calls())


def test_a_host_has_its_accounts_variables_and_groups(deployed):
    deployed.world.fail_account(A, region=R2)
    failed(deployed.stack_set(name="audit-log", template_body=NEW, operation_preferences={"region_order": [R1, R2]}))
    deployed.world.clear_calls()
    found = ok(inventory(deployed))
    assert found["hosts"]["prod-web"].variables == {
        "account_id": PROD_WEB,
        "account_name": "prod-web",
        "organizational_unit_path": "/Workloads/Prod",
        "account_tags": {"env": "prod"},
        "stack_sets": {"audit-log": {R1: "CURRENT", R2: "OUTDATED"}, "own": {R1: "CURRENT"}},
    }
    assert found["hosts"]["prod-web"].groups == ["stack_set_audit_log", "stack_set_own", "ou_Workloads_Prod"]
    assert found["hosts"]["management"].variables["organizational_unit_path"] == "/"
    assert found["hosts"]["management"].groups == []
    assert found["layout"].groups == {
        **dict.fromkeys(("ou_Security", "ou_Workloads", "ou_Empty")),
        **dict.fromkeys(("ou_Workloads_Prod", "ou_Workloads_Prod_EU", "ou_Workloads_Dev"), "ou_Workloads"),
        **dict.fromkeys(("stack_set_audit_log", "stack_set_own", "stack_set_unused")),
    }
    assert (len(found["hosts"]), found["layout"].warnings, deployed.world.writes()) == (9, [], [])


def test_a_suspended_account_is_no_host_and_its_tags_are_not_read(deployed):
    deployed.world.suspend_account(B)
    assert B not in ok(inventory(deployed))["census"].accounts
    assert actions(deployed)["ListTagsForResource"] == 8


def test_a_botocore_that_hides_the_states_of_accounts_gets_a_warning(aws, monkeypatch):
    hide_account_states(aws, monkeypatch)
    assert "which accounts are suspended" in ok(inventory(aws))["layout"].warnings[0]


def test_an_account_that_leaves_during_the_read_is_no_host(deployed):
    deployed.world.inject("error", "ListTagsForResource", code="TargetNotFoundException", message="No such target.")
    accounts = ok(inventory(deployed))["census"].accounts
    assert (MANAGEMENT in accounts, len(accounts)) == (False, 8)


def test_reads_can_be_spared(deployed):
    found = ok(inventory(deployed, read_account_tags=False, stack_sets=[]))
    assert "account_tags" not in found["hosts"]["prod-web"].variables
    assert found["hosts"]["prod-web"].variables["stack_sets"] == {}
    assert {call["service"] for call in deployed.world.calls()} == {"organizations"}
    assert actions(deployed)["ListTagsForResource"] == 0


def test_only_named_sets_are_read_and_a_missing_one_is_a_warning(deployed):
    found = ok(inventory(deployed, stack_sets="own, onw"))
    assert found["hosts"]["prod-web"].variables["stack_sets"] == {"own": {R1: "CURRENT"}}
    assert "no set 'onw'" in found["layout"].warnings[0]
    assert actions(deployed)["ListStackSets"] == 0


def test_a_delegated_administrator_sees_the_organizations_sets(deployed):
    deployed.account = AUDIT
    assert ok(inventory(deployed, call_as=DELEGATED))["census"].stack_sets == ["audit-log"]


@pytest.mark.parametrize(
    ("action", "cure"),
    [
        ("ListAccounts", "management account"),
        ("ListOrganizationalUnitsForParent", "Allow the caller"),
        ("ListTagsForResource", "read_account_tags: false"),
        ("ListStackSets", "stack_sets: []"),
        ("ListStackInstances", "name fewer sets"),
    ],
)
def test_a_denied_read_is_an_error_with_its_cure(deployed, action, cure):
    deployed.world.inject("error", action, times=None, code="AccessDenied", message="No.", status=403)
    assert cure in failed(inventory(deployed))["msg"]
    assert actions(deployed)[action] == 1


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"stack_sets": ["a_b"]}, ["stack_sets", "a_b"]),
        ({"stack_sets": [f"own:{'0' * 8}-0000-0000-0000-{'0' * 12}"]}, ["stack_sets", "name, own"]),
        ({"name_hosts_by": "email"}, ["name_hosts_by", "email", "name, id"]),
        ({"allowed_caller_account_ids": [1402433619]}, ["allowed_caller_account_ids", "quotes"]),
    ],
)
def test_bad_input_is_refused_before_any_call(aws, arguments, words):
    assert not lacking(failed(inventory(aws, **arguments))["msg"], *words)
    assert aws.world.calls() == []


@under_each_fault
def test_passing_faults_change_nothing(deployed, fault):
    expected = ok(inventory(deployed, stack_sets=[]))["census"]
    fault(deployed.world)
    assert ok(inventory(deployed, stack_sets=[]))["census"] == expected


def test_a_census_comes_back_from_its_text_as_it_was(deployed):
    census = ok(inventory(deployed, stack_sets="own, missing"))["census"]
    assert Census.from_text(census.to_text()) == census


def test_throttled_tags_are_all_read_with_few_refusals():
    aws = Harness(World(generate_organization(500), ManualClock()))
    aws.world.configure(rate_limit=10)
    assert len(ok(inventory(aws))["hosts"]) == 501
    assert 0 < sum(bool(call["error"]) for call in aws.world.calls()) < 100


@pytest.mark.parametrize(
    ("paths", "listing"),
    [(True, {"ListAccounts": 501}), (False, {"ListAccounts": 1, "ListRoots": 1, "ListAccountsForParent": 501})],
    ids=["by paths", "by walking"],
)
def test_10000_accounts_are_read_once(paths, listing):
    aws = Harness(World(generate_organization(10_000, 50), ManualClock()))
    aws.world.set_switch("account_paths", paths)
    assert len(ok(inventory(aws, read_account_tags=False))["hosts"]) == 10_001
    # The root's 50 OUs take three pages.
    assert actions(aws) == {**listing, "ListOrganizationalUnitsForParent": 53, "ListStackSets": 1}
