"""The export says where the instances are as a person would."""

import pytest
from stacksets_sandbox import default_organization
from support.exports import adopted, comments_in, create_set, deploy_export, entry_in, on_instances, text_in
from support.organization import DEV, EMPTY, PLAYGROUND, PROD, PROD_EU_APP, ROOT, SECURITY, SHARED_SERVICES, WORKLOADS
from support.pull_requests import organization
from support.scenes import OLD, R1, R2, A, B, C, by_account, fleet, in_units, instance, live, ok, template, warned


@pytest.fixture
def large(aws):
    """/Workloads holds Prod with 40 accounts, Dev with 50 and Staging with 10. This returns ids by name."""
    switches = aws.world.switches()
    aws.world.reset(organization())
    for name, value in switches.items():
        aws.world.set_switch(name, value)
    ids = {f"prod-{number}": str(200_000_000_000 + number) for number in range(1, 41)}
    ids.update({f"dev-{number}": str(200_000_000_040 + number) for number in range(1, 51)})
    for account in ("prod-1", "dev-1"):
        (parent,) = aws.world.call("organizations", "ListParents", {"ChildId": ids[account]})["Parents"]
        ids[account[:-2]] = parent["Id"]
    ids["workloads"] = aws.world.call("organizations", "ListParents", {"ChildId": ids["dev"]})["Parents"][0]["Id"]
    return ids


def test_90_accounts_with_an_exclusion_and_an_override_take_under_60_lines(aws, large, tmp_path):
    create_set(aws, OLD, auto=True)
    on_instances(aws, "Create", [large["prod"], large["dev"]], [large["dev-7"]], "DIFFERENCE", [R1, R2])
    on_instances(aws, "Update", [large["prod"]], regions=[R1, R2], overrides={"P": "007"})

    assert adopted(aws, tmp_path)["warnings"] == []

    assert len(text_in(tmp_path).splitlines()) < 60
    assert entry_in(tmp_path) == {
        "name": "baseline",
        "template": "baseline.yml",
        "permission_model": "SERVICE_MANAGED",
        "auto_deployment": {"enabled": True},
        "stack_instances": [
            in_units("/Workloads/Dev", "/Workloads/Prod", regions=[R2, R1], exclude_accounts=["dev-7"])
        ],
        "override_rules": [{"organizational_unit_ids": ["/Workloads/Prod"], "parameter_overrides": {"P": "007"}}],
        "purge_instances": True,
        "max_deletions": 0,
    }


def test_an_ou_is_excluded_whole_and_its_one_exception_comes_back_by_name(aws, large, tmp_path):
    create_set(aws, OLD, auto=True)
    on_instances(aws, "Create", [ROOT], [large[f"dev-{number}"] for number in range(2, 51)], "DIFFERENCE")

    adopted(aws, tmp_path)

    assert entry_in(tmp_path)["stack_instances"] == [
        in_units("/", exclude_organizational_units=["/Workloads/Dev"]),
        in_units("/", accounts=["dev-1"], account_filter_type="INTERSECTION"),
    ]


def test_later_rules_make_exceptions_to_earlier_ones(aws, large, tmp_path):
    create_set(aws, OLD, auto=False)
    on_instances(aws, "Create", [large["workloads"]], regions=[R1, R2], overrides={"P": "all"})
    on_instances(
        aws, "Update", [large["workloads"]], [large[f"prod-{n}"] for n in range(1, 41)], overrides={"P": "prod"}
    )
    on_instances(aws, "Update", accounts=[large["prod-3"]], regions=[R1, R2], overrides={"P": "three"})

    adopted(aws, tmp_path)

    assert entry_in(tmp_path)["override_rules"] == [
        {"parameter_overrides": {"P": "all"}},
        {"organizational_unit_ids": ["/Workloads/Prod"], "regions": [R1], "parameter_overrides": {"P": "prod"}},
        {"accounts": ["prod-3"], "parameter_overrides": {"P": "three"}},
    ]


def test_one_account_without_the_override_does_not_list_all_the_others(aws, tmp_path):
    aws, _accounts = fleet(200, switches_of=aws)
    create_set(aws, OLD, auto=True)
    on_instances(aws, "Create", [ROOT], overrides={"P": "x"})
    aws.world.add_account(A, "ou-ab12-00000001", "newcomer")
    aws.world.settle()

    adopted(aws, tmp_path)

    assert entry_in(tmp_path)["stack_instances"] == [
        in_units("/", exclude_accounts=["newcomer"], overrides={"P": "x"}),
        in_units("/", accounts=["newcomer"], account_filter_type="INTERSECTION", overrides={}),
    ]


def test_a_self_managed_set_has_ous_only_in_place_of_long_lists(aws, large, tmp_path):
    create_set(aws, OLD)
    outsider = "012345670123"
    on_instances(aws, "Create", accounts=[*(large[f"prod-{n}"] for n in range(2, 41)), large["dev-10"], large["dev-2"]])
    on_instances(aws, "Create", accounts=[outsider], regions=[R2])

    adopted(aws, tmp_path)

    assert entry_in(tmp_path)["stack_instances"] == [
        in_units("/Workloads/Prod", exclude_accounts=["prod-1"]),
        {"accounts": [outsider], "regions": [R2]},
        {"accounts": ["dev-2", "dev-10"], "regions": [R1]},
    ]
    assert "Deploy adds those that join these OUs" in comments_in(tmp_path)


def test_deploy_restores_an_instance_an_override_and_an_empty_target(aws, tmp_path):
    aws.world.set_switch("targets_without_auto_deployment", "listed")
    create_set(aws, OLD, auto=True)
    on_instances(aws, "Create", [WORKLOADS, EMPTY])
    on_instances(aws, "Update", accounts=[A, B], overrides={"P": "no"})
    before = by_account(aws, "overrides")
    adopted(aws, tmp_path)
    on_instances(aws, "Delete", [WORKLOADS], [A])
    on_instances(aws, "Delete", [EMPTY])
    on_instances(aws, "Update", accounts=[B], overrides={})
    assert (A in by_account(aws, "overrides"), instance(aws, B)["overrides"]) == (False, {})

    ok(deploy_export(aws, tmp_path))

    assert by_account(aws, "overrides") == before
    assert live(aws)["targets"] == {WORKLOADS: [R1], EMPTY: [R1]}


def test_a_suspended_account_needs_no_exclusion(aws, tmp_path):
    aws.world.suspend_account(A)
    create_set(aws, OLD, auto=True)
    on_instances(aws, "Create", [ROOT], [A], "DIFFERENCE")
    adopted(aws, tmp_path)
    assert entry_in(tmp_path)["stack_instances"] == [in_units("/")]


def test_an_account_that_has_moved_away_is_listed_with_a_warning(aws, tmp_path):
    create_set(aws, OLD, auto=False)
    on_instances(aws, "Create", [PROD])
    aws.world.move_account(A, SECURITY)

    assert warned(adopted(aws, tmp_path), "No OU target holds", A)

    assert entry_in(tmp_path)["stack_instances"][-1] == {"accounts": ["prod-web"], "regions": [R1]}


def test_a_target_in_unknown_regions_is_a_warning_and_a_comment(aws, tmp_path):
    aws.world.set_switch("targets_without_auto_deployment", "empty")
    create_set(aws, OLD, auto=False)
    on_instances(aws, "Create", [PROD, EMPTY])
    assert warned(adopted(aws, tmp_path), "OU target /Empty", "in which regions")
    assert "WARNING: The set also has the OU target /Empty" in comments_in(tmp_path)


def test_a_halted_rollout_is_not_finished(aws, tmp_path):
    create_set(aws, OLD)
    on_instances(aws, "Create", accounts=[A, B])
    ok(aws.stack_set(name="baseline", parameters={"P": "new"}, update_targets={"accounts": [A]}))

    assert warned(adopted(aws, tmp_path), "an update left out", B)

    assert entry_in(tmp_path)["retry_outdated"] is False


def test_an_override_of_a_dropped_parameter_is_left_alone(aws, tmp_path):
    create_set(aws, template(Q={"Default": "q"}))
    on_instances(aws, "Create", accounts=[A], overrides={"P": "a"})
    on_instances(aws, "Create", accounts=[B], overrides={"Q": "b"})
    ok(aws.stack_set(name="baseline", template_body=OLD, update_targets={"accounts": [A]}))

    assert warned(adopted(aws, tmp_path), B, "no longer has")

    assert [group.get("parameter_overrides") for group in entry_in(tmp_path)["stack_instances"]] == [{"P": "a"}, None]


@pytest.mark.parametrize(
    "name",
    ["prod-data", "all", "123", PLAYGROUND, "us-east-1, a", " a", "{{ 6 * 7 }}", "a\nstate: absent", "a\u2028b: c"],
)
def test_a_name_that_would_be_misread_is_only_a_comment(aws, tmp_path, name):
    changed = default_organization()
    workloads = changed["organizational_units"][1]
    workloads["accounts"] = [{"id": SHARED_SERVICES, "name": name}]
    aws.world.reset(changed)
    create_set(aws, OLD, auto=True)
    on_instances(aws, "Create", [WORKLOADS], [SHARED_SERVICES], "DIFFERENCE")

    adopted(aws, tmp_path)

    assert entry_in(tmp_path)["stack_instances"] == [in_units("/Workloads", exclude_accounts=[SHARED_SERVICES])]
    assert f'"{SHARED_SERVICES}",  # {" ".join(name.split())}\n' in text_in(tmp_path)


def test_names_that_differ_by_case_or_hold_a_comma_are_used(aws, tmp_path):
    names = {A: "Web", B: "web", C: "R&D, Inc.", PROD_EU_APP: "no"}
    units = [{"id": DEV, "name": "{% raw %}"}, {"id": PROD, "name": "A, b: [c] #d"}]
    accounts = [{"id": key, "name": name} for key, name in names.items()]
    others = [str(300_000_000_000 + number) for number in range(9)]
    aws.world.reset({"accounts": accounts + others, "organizational_units": units})
    create_set(aws, OLD)
    on_instances(aws, "Create", accounts=list(names))
    create_set(aws, OLD, "units", auto=True)
    on_instances(aws, "Create", [DEV, PROD], name="units")

    adopted(aws, tmp_path)

    assert entry_in(tmp_path)["stack_instances"][0]["accounts"] == ["no", "R&D, Inc.", "Web", "web"]
    assert entry_in(tmp_path, "units")["stack_instances"] == [in_units(DEV, "/A, b: [c] #d")]
