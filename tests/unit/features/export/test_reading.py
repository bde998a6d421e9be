"""Which sets are exported, what that costs, and what happens where a read is denied."""

from collections import Counter

import pytest
from support.exports import adopted, call, create_set, deploy_export, entry_in, export, on_instances, variables_in
from support.organization import AUDIT, ROOT
from support.scenes import DELEGATED, OLD, R1, A, B, C, X, before_call, failed, fleet, in_units, lacking, ok, warned

TOWER = "AWSControlTowerBP-BASELINE-CONFIG"
WITHOUT_PARAMETERS = "Resources: {Topic: {Type: AWS::SNS::Topic}}"


def deny(aws, action, **more):
    aws.world.inject("error", action, times=None, code="AccessDenied", status=403, **more)


@pytest.fixture
def filtered(aws):
    create_set(aws, OLD, auto=True)
    on_instances(aws, "Create", [X], [B], "DIFFERENCE", overrides={"P": "a"})


def test_control_towers_sets_are_left_out_unless_named(aws, tmp_path):
    create_set(aws, OLD, TOWER)
    assert TOWER in failed(export(aws, tmp_path))["msg"]
    create_set(aws, OLD)
    result = adopted(aws, tmp_path / "all")
    assert (result["stack_sets"], result["skipped_stack_sets"]) == (["baseline"], [TOWER])
    assert adopted(aws, tmp_path / "named", stack_sets=f"{TOWER}, {TOWER}")["stack_sets"] == [TOWER]


def test_a_delegated_administrator_is_told_of_the_other_sets_and_can_export_them(aws, tmp_path, filtered):
    aws.account = AUDIT
    create_set(aws, OLD, "own")
    assert warned(adopted(aws, tmp_path / "own"), "baseline", f"call_as: {DELEGATED}")

    assert adopted(aws, tmp_path, call_as=DELEGATED)["stack_sets"] == ["baseline"]

    assert variables_in(tmp_path)["stacksets_call_as"] == DELEGATED


def test_the_file_refuses_the_credentials_of_another_account(aws, tmp_path):
    create_set(aws, OLD)
    adopted(aws, tmp_path)
    aws.account = AUDIT
    assert "allowed_caller_account_ids" in failed(deploy_export(aws, tmp_path))["msg"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"stack_sets": []}, ["stack_sets", "empty never means all"]),
        ({"stack_sets": ["baseline", "baselin"]}, ["'baselin'", "Did you mean 'baseline'"]),
        ({"stack_sets": ["../x"]}, ["stack_sets", "'../x'"]),
        ({"stack_sets": ["a", "a:00000000-0000-0000-0000-000000000000"]}, ["'a' twice"]),
        ({"region": "eu-west-1"}, ["no stack set to export in eu-west-1"]),
    ],
)
def test_bad_input_writes_nothing(aws, tmp_path, arguments, words):
    create_set(aws, OLD)
    assert not lacking(failed(export(aws, tmp_path, **arguments))["msg"], *words)
    assert list(tmp_path.iterdir()) == []


def test_a_missing_set_is_a_warning_in_check_mode(aws, tmp_path):
    assert warned(ok(export(aws, tmp_path, stack_sets="later", check_mode=True)), "no stack set 'later'")


def test_a_set_that_is_deleted_meanwhile_is_left_out(aws, tmp_path, monkeypatch):
    create_set(aws, OLD)
    create_set(aws, OLD, "another")
    before_call(aws, monkeypatch, "GetTemplateSummary", lambda: call(aws, "DeleteStackSet", "another"))
    assert ok(export(aws, tmp_path))["stack_sets"] == ["baseline"]


def test_a_running_operation_is_waited_out_or_warned_of(aws, tmp_path):
    create_set(aws, OLD)
    aws.world.start_foreign_operation("baseline", 600, "CREATE", accounts=[A, C], regions=[R1])
    assert warned(ok(export(aws, tmp_path / "early", wait=False)), "had not ended")

    assert adopted(aws, tmp_path)["warnings"] == []

    assert entry_in(tmp_path)["stack_instances"] == [{"accounts": ["dev", "prod-web"], "regions": [R1]}]


def test_a_list_that_lags_behind_a_retried_creation_is_read_again(aws, tmp_path):
    aws.world.set_switch("instance_reads", "lagging")
    create_set(aws, OLD)
    aws.world.fail_account(A, times=1)
    on_instances(aws, "Create", accounts=[A])
    on_instances(aws, "Create", accounts=[A], overrides={"P": "a"})
    adopted(aws, tmp_path)
    assert entry_in(tmp_path)["override_rules"] == [{"accounts": ["prod-web"], "parameter_overrides": {"P": "a"}}]


def test_without_the_organization_the_file_never_widens(aws, tmp_path, filtered):
    aws.world.inject("denied", times=None)
    assert warned(adopted(aws, tmp_path), "every account is listed by id", "ListAccounts")
    assert entry_in(tmp_path)["stack_instances"] == [in_units(X, accounts=[A], account_filter_type="INTERSECTION")]
    aws.world.clear_faults()
    assert not ok(deploy_export(aws, tmp_path))["changed"]


def test_without_the_names_of_ous_their_ids_stand(aws, tmp_path, filtered):
    aws.world.set_switch("account_paths", True)
    aws.world.inject("denied", "ListOrganizationalUnitsForParent", times=None)
    assert warned(adopted(aws, tmp_path), "OUs are given by id")
    assert entry_in(tmp_path)["stack_instances"] == [in_units(X, exclude_accounts=["prod-data"])]


def test_an_organization_that_breaks_off_writes_nothing(aws, tmp_path, filtered):
    aws.world.inject("error", "ListAccounts", times=None, code="InvalidInputException", status=400)
    assert "InvalidInputException" in failed(export(aws, tmp_path))["msg"]
    assert list(tmp_path.iterdir()) == []


def test_an_account_outside_any_organization_needs_no_warning(aws, tmp_path):
    create_set(aws, OLD)
    on_instances(aws, "Create", accounts=[A])
    aws.world.inject("error", "organizations:*", times=None, code="AWSOrganizationsNotInUseException", status=400)
    assert adopted(aws, tmp_path)["warnings"] == []


def test_overrides_that_may_not_be_read_are_left_alone(aws, tmp_path, filtered):
    deny(aws, "DescribeStackInstance")
    assert warned(adopted(aws, tmp_path), "cloudformation:DescribeStackInstance is denied")
    aws.world.clear_faults()
    assert not ok(deploy_export(aws, tmp_path))["changed"]


def test_a_set_that_may_not_be_read_is_a_warning_unless_it_is_named(aws, tmp_path):
    create_set(aws, OLD)
    create_set(aws, OLD, "theirs")
    deny(aws, "DescribeStackSet", skip=1)
    result = ok(export(aws, tmp_path))
    assert (result["stack_sets"], warned(result, "theirs is left out", "AccessDenied")) == (["baseline"], True)
    assert "AccessDenied" in failed(export(aws, tmp_path / "named", stack_sets="theirs"))["msg"]


def test_twelve_sets_read_the_organization_once(aws, tmp_path):
    aws, _accounts = fleet(100, ous=5, switches_of=aws)
    for number in range(12):
        create_set(aws, WITHOUT_PARAMETERS if number else OLD, f"set-{number}", auto=True)
        on_instances(aws, "Create", [ROOT], name=f"set-{number}")
    aws.world.clear_calls()

    ok(export(aws, tmp_path))

    questions = Counter(repr((item["action"], item["params"])) for item in aws.world.calls("organizations"))
    assert set(questions.values()) == {1}
    assert len(aws.world.calls(action="ListOrganizationalUnitsForParent")) == 6
    assert len(aws.world.calls(action="DescribeStackInstance")) == 100
