"""Every enabled region, opt-in regions that are listed, and sets that live in several regions."""

import pytest
from ansible_collections.stacksets.aws.plugins.module_utils._features.bootstrap.access import ACCESS, ensure_access
from ansible_collections.stacksets.aws.plugins.module_utils._features.drift.sets import FIND, find, read_find
from support.exports import adopted, variables_in
from support.faults import under_each_fault
from support.fleet_fixtures import deploying
from support.moves import Mover
from support.organization import AUDIT, MANAGEMENT, WORKLOADS
from support.pull_requests import Pipeline
from support.reading_plugins import inventory
from support.reports import report
from support.scenes import (
    ALL_AT_ONCE,
    DELEGATED,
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
    approved,
    failed,
    fleet,
    grid,
    in_accounts,
    in_units,
    lacking,
    live,
    ok,
    places,
    self_managed,
    warned,
)

CAPE_TOWN, MILAN = "af-south-1", "eu-south-1"
FEW = {"exclude_regions": sorted(set(REGIONS) - {R1, R2})}


def opt_in(aws, regions):
    ok(aws.run(ACCESS, ensure_access, {"account_management": True}))
    for account, enabled in regions.items():
        for region in enabled:
            aws.world.set_region(account, region)


def everywhere(managed, **options):
    group = in_units(X, Y) if managed else in_accounts(A, B, C)
    model = {"permission_model": "SERVICE_MANAGED"} if managed else {}
    groups = [{**group, "regions": "enabled", **FEW}]
    return {"name": NAME, "template_body": OLD, **model, "stack_instances": groups, **options}


def asked(aws):
    return [call["params"].get("AccountId") for call in aws.world.calls("account") if not call["error"]]


both_models = pytest.mark.parametrize("managed", [False, True], ids=["self-managed", "service-managed"])
MIXED = {MANAGEMENT: [CAPE_TOWN, MILAN], A: [CAPE_TOWN, MILAN, "me-south-1"], B: [CAPE_TOWN]}
WANTED = grid((A, B, C), (R1, R2)) | grid((A, B), [CAPE_TOWN]) | {(A, MILAN)}
PURGING = {"purge_instances": True, "max_deletions": 0}


@both_models
def test_accounts_with_different_regions_converge_in_the_fewest_operations(aws, managed):
    opt_in(aws, MIXED)
    result = aws.converges(aws.stack_set, **everywhere(managed, **PURGING))
    # No two of (C, us-east-1), (B, af-south-1) and (A, eu-south-1) fit into one call.
    assert (places(aws), len(result["operations"])) == (WANTED, 3)
    if managed:
        assert Y not in result["plan"]["targets_added"][CAPE_TOWN]


@both_models
def test_a_region_that_is_enabled_later_gets_its_stack_but_not_under_an_older_approval(aws, managed):
    opt_in(aws, MIXED)
    older = approved(aws.stack_set, **everywhere(managed))
    aws.world.set_region(C, MILAN)
    assert "other accounts or regions" in aws.refuses(aws.stack_set, **older)
    ok(aws.stack_set(**approved(aws.stack_set, **everywhere(managed))))
    aws.world.set_region(B, MILAN)
    assert aws.converges(aws.stack_set, **everywhere(managed))["plan"]["to_create"] == {MILAN: [B]}


@both_models
@pytest.mark.parametrize("account", [MANAGEMENT, A])
def test_a_region_that_is_changing_is_named_and_left_alone(aws, managed, account):
    opt_in(aws, MIXED)
    ok(aws.stack_set(**everywhere(managed)))
    aws.world.set_region(account, MILAN, "DISABLING")
    aws.world.set_region(C, CAPE_TOWN, "ENABLING")
    result = aws.is_idle(aws.stack_set, **everywhere(managed, **PURGING))
    assert warned(result, f"{A} in {MILAN}", f"{C} in {CAPE_TOWN}", "being enabled or disabled")


def test_no_member_is_asked_without_an_opt_in_region_and_nobody_for_default_regions(aws):
    aws.world.set_region(A, CAPE_TOWN)
    self_managed(aws)
    ok(aws.instances(name=NAME, **in_accounts(A, regions=(R1, R2)), exclude_regions=R2))
    assert (asked(aws), places(aws)) == ([], {(A, R1)})
    ok(aws.instances(name=NAME, accounts=[A], regions=["ENABLED"], operation_preferences=ALL_AT_ONCE))
    assert (asked(aws), places(aws)) == ([None], grid([A], REGIONS))


def test_many_sets_ask_each_account_once_and_no_suspended_one(aws):
    opt_in(aws, MIXED)
    aws.world.suspend_account(C)
    sets = [everywhere(number % 2, name=f"set-{number}") for number in range(4)]
    ok(deploying(aws)(stack_sets=sets, max_parallel=1, ignore_failed_instances=True, operation_preferences=ALL_AT_ONCE))
    assert sorted(asked(aws), key=str) == [A, B, None]


@pytest.mark.parametrize("cause", ["no trusted access", "one account", "delegated"])
def test_a_look_up_that_fails_is_an_error_and_never_shrinks_the_targets(aws, cause):
    options = everywhere(True, purge_instances=True, max_deletions=-1)
    aws.world.set_region(MANAGEMENT, CAPE_TOWN)
    if cause != "no trusted access":
        opt_in(aws, {**MIXED, AUDIT: [CAPE_TOWN]})
    if cause == "one account":
        aws.world.inject("denied", "ListRegions", skip=2, times=None)
    if cause == "delegated":
        aws.account, options["call_as"] = AUDIT, DELEGATED
    aws.world.clear_calls()
    assert not lacking(failed(aws.stack_set(**options))["msg"], "regions is enabled", "bootstrap_account_management")
    assert aws.world.writes() == []


@under_each_fault
def test_the_regions_are_read_through_faults(aws, fault):
    opt_in(aws, MIXED)
    fault(aws.world)
    ok(aws.stack_set(**everywhere(False)))
    assert places(aws) == WANTED


def test_under_auto_deployment_the_task_says_what_a_joining_account_gets(aws):
    opt_in(aws, MIXED)
    options = everywhere(True, auto_deployment={"enabled": True})
    assert warned(ok(aws.stack_set(**options)), "an account that joins", f"{X} in {CAPE_TOWN}")
    assert not aws.is_idle(aws.stack_set, **options, acknowledge_auto_deployment=True)["warnings"]


def test_a_removal_from_all_regions_spares_the_excluded_ones(aws):
    ok(aws.stack_set(**{**everywhere(True), "stack_instances": [in_units(WORKLOADS, "/Empty", regions=(R1, R2))]}))
    ok(aws.instances(name=NAME, **in_units(WORKLOADS, "/Empty", regions=["all"]), exclude_regions=R2, state="absent"))
    assert {region for _account, region in places(aws)} == {R2}
    assert list(live(aws)["targets"].values()) == [[R2], [R2]]


@pytest.mark.parametrize(
    ("group", "words"),
    [
        ({"regions": ["enabled", R1]}, "stands alone"),
        ({"regions": [R1], "exclude_regions": [R1]}, "leaves none"),
        ({"regions": "enabled", "exclude_regions": REGIONS}, "leaves no region"),
        ({"regions": "enabled", "exclude_regions": ["eu-wset-1"]}, "Did you mean 'eu-west-1'"),
        ({"regions": "enabled", "exclude_regions": ["Ireland"]}, "exclude_regions: 'Ireland' is not a region"),
    ],
)
def test_bad_regions_are_refused(aws, group, words):
    assert words in aws.refuses(
        aws.stack_set, name=NAME, template_body=OLD, stack_instances=[{"accounts": [A], **group}]
    )


def test_a_listed_region_that_is_not_enabled_is_a_problem_with_the_accounts(aws):
    aws, accounts = fleet(30, switches_of=aws)
    options = {"name": NAME, "template_body": OLD, "stack_instances": [in_accounts(*accounts, regions=(R1, CAPE_TOWN))]}

    def problems():
        return [
            (each["count"], each["message"])
            for each in ok(aws.stack_set(**options, check_mode=True))["plan"]["problems"]
        ]

    assert [(count, accounts[5] in message) for count, message in problems()] == [(30, False)]
    opt_in(aws, {account: [CAPE_TOWN] for account in accounts[:5]})
    ((count, message),) = problems()
    assert (count, lacking(message, "administrator's account", "25 accounts", accounts[5])) == (30, [])
    aws.world.set_region(MANAGEMENT, CAPE_TOWN)
    assert [(count, "administrator" in message) for count, message in problems()] == [(25, False)]
    assert CAPE_TOWN in aws.refuses(aws.stack_set, **options, preflight="fail")
    aws.world.inject("denied", "ListRegions", times=None)
    assert problems() == []


def entry(region, account, name=NAME, **options):
    return {"name": name, "region": region, "template_body": OLD, "stack_instances": [in_accounts(account)], **options}


TWINS = [entry(R1, A), entry(R2, B), entry(R2, C, "other", after=[NAME])]
KEYS = [f"{NAME}@{R1}", f"{NAME}@{R2}", "other"]


def test_one_name_in_two_regions_is_planned_applied_and_taken_back(aws, tmp_path):
    pipeline = Pipeline(aws, tmp_path)
    assert list(pipeline.merge(TWINS, max_parallel=1)["stack_sets"]) == KEYS
    assert f"the sets in `{R2}, {R1}`" in pipeline.text() + pipeline.text("result.md")
    changed = [TWINS[0], {**TWINS[1], "template_body": NEW}, TWINS[2]]
    result = pipeline.merge(changed, max_parallel=1)
    assert [key for key in KEYS if result["stack_sets"][key]["changed"]] == [KEYS[1]]
    assert (list(pipeline.data()["checksums"]), pipeline.data()["unlisted"]) == (KEYS, [])
    ok(pipeline.apply(changed, rollback=True, max_parallel=1))
    assert not ok(pipeline.plan(TWINS))["changed"]
    assert ok(pipeline.plan(TWINS[::2]))["unlisted"] == [KEYS[1]]


@pytest.mark.parametrize(
    ("sets", "words"),
    [
        ([entry(R1, A), entry(R1, B)], "listed twice"),
        ([entry(R1, A), entry(None, B)], "its own region"),
        ([*TWINS[:2], entry(R3, C, "other", after=[NAME])], f"Write {KEYS[0]} or {KEYS[1]}"),
    ],
)
def test_a_name_that_stands_for_no_single_set_is_refused(aws, sets, words):
    assert words in aws.refuses(deploying(aws), stack_sets=sets)


def test_an_export_of_two_regions_is_idle(aws, tmp_path):
    ok(deploying(aws)(stack_sets=[*TWINS[:2], entry(R2, C, "other", template_body=NEW)], max_parallel=1))
    result = adopted(aws, tmp_path, regions=f"{R1}, {R2}")
    assert sorted(result["stack_sets"]) == sorted(KEYS)
    assert [item.get("region") for item in variables_in(tmp_path)["deploy_stack_sets"]] == [R2, None, R2]
    assert adopted(aws, tmp_path / "one", regions="enabled", stack_sets="other")["stack_sets"] == ["other"]


LISTED = [{"name": "other", "region": R2}, {"name": "new", "region": R3}]


@pytest.mark.parametrize(
    ("arguments", "keys", "regions"),
    [
        ({}, [NAME], [R1]),
        ({"regions": [R1, R2]}, KEYS, [R2, R1]),
        ({"listed_sets": LISTED}, [NAME, "other"], [R3, R2, R1]),
        ({"listed_sets": LISTED, "stack_sets": "other"}, ["other"], [R2]),
        ({"regions": [R1, R2], "stack_sets": "other"}, ["other"], [R2]),
        ({"stack_sets": KEYS[1]}, [NAME], [R2]),
    ],
)
def test_drift_and_the_report_cover_each_set_in_its_own_region(aws, tmp_path, arguments, keys, regions):
    ok(deploying(aws)(stack_sets=TWINS, max_parallel=1))
    found = ok(aws.run(FIND, lambda options, connect: find(connect(), read_find(options)), arguments))
    assert (sorted(item["key"] for item in found["stack_sets"]), found["regions"]) == (sorted(keys), regions)
    result = ok(report(aws, tmp_path / "report.md", **arguments))
    assert result["counts"]["stack_sets"] == len(keys)
    assert f"managed from {', '.join(regions)}" in (tmp_path / "report.md").read_text()
    assert warned(result, f"new in {R3}") == (R3 in regions)


def test_the_inventory_has_the_sets_of_several_regions(aws):
    ok(deploying(aws)(stack_sets=TWINS, max_parallel=1))
    hosts = ok(inventory(aws, regions=[R1, R2]))["hosts"]
    assert [list(hosts[name].variables["stack_sets"]) for name in ("prod-web", "prod-data")] == [KEYS[:1], KEYS[1:2]]
    assert all(f"stack_set_{NAME}" in hosts[name].groups for name in ("prod-web", "prod-data"))


def test_a_move_releases_one_stack_first_and_no_more_if_aws_refuses_to_import_it(aws, tmp_path):
    mover = Mover(aws, tmp_path / "move.json")
    mover.set_up()
    aws.world.inject("error", "ImportStacksToStackSet", times=None)
    failed(mover())
    assert len(aws.world.retained_stacks()) == 1
