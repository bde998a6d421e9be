import pytest
from ansible_collections.stacksets.aws.plugins.module_utils._features.stack_import.options import IMPORT, wanted_import
from ansible_collections.stacksets.aws.plugins.module_utils._features.stack_import.run import import_stacks
from support.faults import under_each_fault
from support.organization import (
    AUDIT,
    DEV,
    DEV_APP,
    MANAGEMENT,
    PLAYGROUND,
    PROD,
    PROD_DATA,
    PROD_EU_APP,
    PROD_WEB,
    ROOT,
    SHARED_SERVICES,
    WORKLOADS,
)

EAST, WEST, OREGON = REGIONS = ("us-east-1", "eu-west-1", "us-west-2")
TEMPLATE = "Resources:\n  Topic: {Type: AWS::SNS::Topic}\n"
FIVE = (SHARED_SERVICES, PROD_WEB, PROD_DATA, PROD_EU_APP, DEV_APP)
SERVICE = {"permission_model": "SERVICE_MANAGED"}
UNKNOWN = f"arn:aws:cloudformation:{EAST}:{PROD_WEB}:stack/app/0b5e0c10-0000-4000-8000-000000000000"


def work(options, connect):
    wanted = wanted_import(options)
    return import_stacks(connect(), wanted)


@pytest.fixture
def adopt(aws):
    return lambda **arguments: aws.run(IMPORT, work, {"name": "web", **arguments})


def loose_stacks(aws, accounts, regions=(EAST,), template=TEMPLATE):
    """Stacks that belong to no set."""
    group = {"accounts": list(accounts), "regions": list(regions)}
    made = aws.stack_set(name="old", template_body=template, stack_instances=[group], return_instances=True)
    assert not aws.stack_set(name="old", state="absent", purge_instances=True, retain_stacks=True)["failed"]
    return [row["stack_id"] for row in made["stack_instances"]]


def create(aws, units=(), regions=(EAST,), **settings):
    """With `units` as targets that hold no stack in any of FIVE."""
    targets = {"organizational_unit_ids": list(units), "accounts": list(FIVE), "account_filter_type": "DIFFERENCE"}
    groups = {"stack_instances": [{"deployment_targets": targets, "regions": list(regions)}]} if units else {}
    result = aws.stack_set(**{"name": "web", "template_body": TEMPLATE, **groups, **settings})
    assert not result["failed"], result["msg"]
    aws.world.clear_calls()


def held(aws):
    instances = aws.world.snapshot("web")["instances"]
    return sorted(row["stack_id"] for row in instances if row["detailed_status"] == "SUCCEEDED")


def targets(aws):
    return {(unit, region) for unit, regions in aws.world.snapshot("web")["targets"].items() for region in regions}


@pytest.mark.parametrize("settings", [{}, SERVICE], ids=["self", "service"])
def test_any_number_of_stacks_is_adopted_untouched(aws, adopt, settings):
    stacks = loose_stacks(aws, FIVE, REGIONS)
    create(aws, **settings)
    units = {"organizational_unit_ids": "/Workloads"} if settings else {}
    result = aws.converges(
        adopt, stack_ids="\n".join(stacks), operation_preferences={"region_order": [OREGON]}, **units
    )
    assert [len(call["params"]["StackIds"]) for call in result["writes"]] == [10, 5]
    assert all(f":{OREGON}:" in stack_id for stack_id in result["writes"][0]["params"]["StackIds"][:5])
    assert held(aws) == sorted(result["plan"]["to_import"]) == sorted(stacks)
    assert result["plan"]["to_create"] == dict.fromkeys(REGIONS, sorted(FIVE))
    assert result["plan"]["targets_added"] == {region: [WORKLOADS] for region in REGIONS if settings}
    assert PROD_EU_APP in result["diff"][0]["prepared"]
    assert result["instance_counts"]["succeeded"] == 15
    assert {row["deployments"] for row in aws.world.snapshot("web")["instances"]} == {1}


@under_each_fault
def test_passing_faults_start_each_import_once(aws, adopt, fault):
    stacks = loose_stacks(aws, FIVE, REGIONS)
    create(aws)
    fault(aws.world)
    result = adopt(stack_ids=stacks)
    assert (result["failed"], result["changed"], held(aws)) == (False, True, sorted(stacks))
    assert len(result["operations"]) == len(aws.world.snapshot("web")["operations"]) == 2
    aws.is_idle(adopt, stack_ids=stacks)


@pytest.mark.parametrize("skip", [0, 1])
def test_a_stale_request_is_planned_again(aws, adopt, skip):
    stacks = loose_stacks(aws, FIVE, REGIONS)
    create(aws)
    aws.world.inject("stale_request", times=3, skip=skip)
    result = adopt(stack_ids=stacks)
    assert (result["failed"], len(result["plan"]["to_import"]), held(aws)) == (False, 15, sorted(stacks))


def test_a_plain_stack_over_http(aws_over_http):
    aws = aws_over_http
    stack_id = aws.sandbox.client("cloudformation").create_stack(StackName="app", TemplateBody=TEMPLATE)["StackId"]
    create(aws)
    aws.converges(lambda **arguments: aws.run(IMPORT, work, arguments), name="web", stack_ids=stack_id)
    assert held(aws) == [stack_id]


def test_only_the_missing_stacks_are_sent(aws, adopt):
    first, second = loose_stacks(aws, [PROD_WEB, DEV_APP])
    create(aws)
    adopt(stack_ids=[first])
    result = aws.converges(adopt, stack_ids=[first, second, second], return_instances=True)
    assert result["plan"]["to_import"] == [second]
    assert [row["stack_id"] for row in result["stack_instances"]] == [first, second]


def test_no_ou_becomes_a_target_beyond_the_plan(aws, adopt):
    stacks = loose_stacks(aws, [PROD_WEB, SHARED_SERVICES]) + loose_stacks(aws, [DEV_APP, PLAYGROUND], [WEST])
    create(aws, **SERVICE)
    aws.account = AUDIT
    result = aws.converges(adopt, stack_ids=stacks, call_as="DELEGATED_ADMIN")
    planned = {(unit, region) for region, units in result["plan"]["targets_added"].items() for unit in units}
    assert planned == targets(aws) == {(WORKLOADS, EAST), (ROOT, WEST)}
    assert held(aws) == sorted(stacks)


def test_sibling_ous_in_different_regions_do_not_share_a_call(aws, adopt):
    stacks = loose_stacks(aws, [PROD_WEB]) + loose_stacks(aws, [DEV_APP], [WEST])
    create(aws, **SERVICE)
    aws.converges(adopt, stack_ids=stacks)
    assert targets(aws) == {(PROD, EAST), (DEV, WEST)}


def test_auto_deployment_gains_a_target_only_when_it_is_named(aws, adopt):
    aws.world.set_switch("filtered_create_target", "listed")
    east, west = loose_stacks(aws, [PROD_WEB]), loose_stacks(aws, [PROD_WEB], [WEST])
    create(aws, [WORKLOADS], **SERVICE, auto_deployment={"enabled": True})
    covered = aws.converges(adopt, stack_ids=east)
    assert (covered["plan"]["targets_added"], covered["warnings"]) == ({}, [])
    assert f"organizational_unit_ids: [{PROD}]" in aws.refuses(adopt, stack_ids=west)
    named = aws.converges(adopt, stack_ids=west, organizational_unit_ids=[PROD])
    assert "every account that joins" in named["warnings"][0]
    assert targets(aws) == {(WORKLOADS, EAST), (PROD, WEST)}


def test_without_the_organization_ous_must_be_named_by_id(aws, adopt):
    stacks = loose_stacks(aws, [PROD_WEB, DEV_APP])
    create(aws, **SERVICE)
    aws.world.inject("denied", times=None)
    assert "give organizational_unit_ids" in aws.refuses(adopt, stack_ids=stacks)
    assert "give ids" in aws.refuses(adopt, stack_ids=stacks, organizational_unit_ids="/Workloads")
    result = aws.converges(adopt, stack_ids=stacks, organizational_unit_ids=[PROD, DEV])
    assert (result["plan"]["complete"], held(aws)) == (False, stacks)
    assert "could not be read" in result["warnings"][0]


def test_a_place_that_holds_another_stack_stops_every_import(aws, adopt):
    stacks = loose_stacks(aws, FIVE, REGIONS)
    create(aws, stack_instances=[{"accounts": [DEV_APP], "regions": [OREGON]}])
    assert f"{DEV_APP} in {OREGON} has {held(aws)[0]}" in aws.refuses(adopt, stack_ids=stacks)


def test_an_instance_without_a_stack_is_no_obstacle(aws, adopt):
    stacks = loose_stacks(aws, [DEV_APP])
    create(aws)
    aws.world.fail_account(DEV_APP, "execution_role", times=1)
    assert aws.instances(name="web", accounts=[DEV_APP], regions=[EAST])["failed"]
    aws.converges(adopt, stack_ids=stacks)
    assert held(aws) == stacks


def test_a_failure_stops_the_task_and_a_rerun_continues(aws, adopt):
    stacks = loose_stacks(aws, FIVE, REGIONS)
    create(aws)
    aws.world.fail_account(PROD_DATA, "execution_role", region=EAST, times=1)
    result = adopt(stack_ids=stacks)
    assert (result["failed"], result["changed"], len(result["operations"])) == (True, True, 1)
    assert result["failures"][0]["instances"] == [{"account": PROD_DATA, "region": EAST}]
    assert ("Restore the role" in result["msg"], "FAILED_IMPORT" in result["msg"]) == (True, True)
    assert (result["plan"]["counts"]["to_create"], len(held(aws))) == (15, 7)
    assert aws.converges(adopt, stack_ids=stacks)["plan"]["counts"]["to_create"] == 8
    assert held(aws) == sorted(stacks)


@pytest.mark.parametrize("ignored", [False, True])
def test_failures_within_tolerance_let_the_rest_go_on(aws, adopt, ignored):
    odd = loose_stacks(aws, [PLAYGROUND], [WEST], TEMPLATE.replace("Topic:", "Other:"))
    stacks = loose_stacks(aws, FIVE, REGIONS)
    create(aws)
    result = adopt(
        stack_ids=odd + stacks, operation_preferences={"failure_tolerance_count": 1}, ignore_failed_instances=ignored
    )
    assert (result["failed"], held(aws)) == (not ignored, sorted(stacks))
    assert result["instance_counts"]["failed_import"] == 1
    assert "same template" in result["failures"][0]["hint"]


def test_what_aws_refuses_is_reported_with_a_cure(aws, adopt):
    create(aws)
    result = adopt(stack_ids=UNKNOWN)
    assert (result["failed"], result["changed"], UNKNOWN in result["msg"]) == (True, False, True)
    assert "stack_ids" in result["msg"]
    create(aws, name="other", stack_instances=[{"accounts": [DEV_APP], "regions": [EAST]}])
    result = adopt(stack_ids=aws.world.snapshot("other")["instances"][0]["stack_id"])
    assert (result["changed"], "retain_stacks" in result["msg"], len(aws.world.writes())) == (False, True, 1)


def test_success_is_verified(aws, adopt):
    stacks = loose_stacks(aws, [DEV_APP])
    create(aws)
    aws.world.inject("lagging_list", "ListStackInstances", times=None)
    result = adopt(stack_ids=stacks)
    assert (result["failed"], result["changed"]) == (True, True)
    assert f"does not hold the stack of {DEV_APP} in {EAST}" in result["msg"]


@pytest.mark.parametrize("counts", [False, True])
@pytest.mark.parametrize("settings", [{}, SERVICE], ids=["self", "service"])
def test_a_suspended_account_is_skipped(aws, adopt, settings, counts):
    stacks = loose_stacks(aws, [PROD_WEB, PROD_DATA])
    create(aws, **settings)
    aws.world.set_switch("suspended_counts_as_failure", counts)
    aws.world.suspend_account(PROD_WEB)
    result = aws.converges(adopt, stack_ids=stacks)
    assert ([row["account"] for row in result["skipped_instances"]], held(aws)) == ([PROD_WEB], stacks[1:])


@pytest.mark.parametrize("managed", [False, True])
def test_the_plan_is_made_after_an_operation_in_the_way(aws, adopt, managed):
    stacks = loose_stacks(aws, [DEV_APP])
    create(aws, managed_execution=managed, stack_instances=[{"accounts": [DEV_APP], "regions": [EAST]}])
    aws.world.start_foreign_operation("web", 600, "DELETE", [DEV_APP], [EAST])
    assert (adopt(stack_ids=stacks)["failed"], held(aws)) == (False, stacks)


def test_managed_execution_does_not_wait_for_other_instances(aws, adopt):
    aws.world.set_switch("managed_execution", "together")
    stacks = loose_stacks(aws, [DEV_APP])
    create(aws, managed_execution=True)
    aws.world.start_foreign_operation("web", 600, "CREATE", [PROD_WEB], [EAST])
    assert "is RUNNING" in adopt(stack_ids=stacks, check_mode=True)["warnings"][0]
    assert (adopt(stack_ids=stacks, wait_timeout=60)["failed"], held(aws)) == (False, stacks)


@pytest.mark.parametrize("managed", [False, True])
@pytest.mark.parametrize("arguments", [{"wait": False}, {"wait_timeout": 900}])
def test_an_import_left_running_is_not_repeated(aws, adopt, managed, arguments):
    stacks = loose_stacks(aws, FIVE, REGIONS)
    create(aws, managed_execution=managed)
    aws.world.configure(operation_seconds=600)
    result = adopt(stack_ids=stacks, **arguments)
    assert [item["status"] for item in result["operations"]] == ["SUCCEEDED", "RUNNING"]
    assert (result["changed"], result.get("timed_out", False)) == (True, "wait_timeout" in arguments)
    aws.is_idle(adopt, stack_ids=stacks)
    assert held(aws) == sorted(stacks)


def test_a_missing_set_is_a_warning_only_in_check_mode(aws, adopt):
    dry = adopt(stack_ids=UNKNOWN, organizational_unit_ids="/Workloads/Prod", check_mode=True)
    assert (dry["changed"], dry["plan"]["to_import"], dry["plan"]["targets_added"]) == (True, [UNKNOWN], {EAST: [PROD]})
    assert "no stack set 'web'" in dry["warnings"][0]
    assert "no stack set 'web'" in adopt(stack_ids=UNKNOWN)["msg"]


@pytest.mark.parametrize(
    ("settings", "arguments", "says"),
    [
        ({}, {"stack_ids": ""}, "stack_ids is empty"),
        ({}, {"stack_ids": "app"}, "stack_ids: 'app' is not a stack's id"),
        ({}, {"stack_ids": [UNKNOWN, UNKNOWN.replace("app", "api")]}, f"both in {PROD_WEB} in {EAST}"),
        ({}, {"organizational_unit_ids": PROD}, "web is self-managed"),
        ({"template_body": "Parameters: {Key: {Type: String, NoEcho: true, Default: x}}\n" + TEMPLATE}, {}, "(Key)"),
        (SERVICE, {"organizational_unit_ids": []}, "organizational_unit_ids is empty"),
        (SERVICE, {"organizational_unit_ids": "Prod"}, "'Prod' is not an OU"),
        (SERVICE, {"organizational_unit_ids": "/Workloads/Prd"}, "Did you mean"),
        (SERVICE, {"organizational_unit_ids": "ou-ab12-99999999"}, "not in the organization"),
        (SERVICE, {"organizational_unit_ids": DEV}, f"Add its OU, {PROD}"),
        (SERVICE, {"stack_ids": UNKNOWN.replace(PROD_WEB, MANAGEMENT)}, "is the management account"),
        (SERVICE, {"stack_ids": UNKNOWN.replace(PROD_WEB, "123456789012")}, "is not in the organization"),
    ],
)
def test_bad_input(aws, adopt, settings, arguments, says):
    create(aws, **settings)
    assert says in aws.refuses(adopt, **{"stack_ids": UNKNOWN, **arguments})


def test_suspended_accounts_that_end_an_operation_cost_no_other_stack(aws, adopt):
    stacks = loose_stacks(aws, FIVE, REGIONS)
    create(aws)
    aws.world.set_switch("suspended_counts_as_failure", True)
    aws.world.suspend_account(PROD_WEB)
    aws.converges(adopt, stack_ids=stacks)
    assert held(aws) == sorted(stack_id for stack_id in stacks if PROD_WEB not in stack_id)


def test_a_refusal_halfway_keeps_what_was_done(aws, adopt):
    stacks = loose_stacks(aws, FIVE, REGIONS)
    create(aws)
    aws.world.fail_account(PROD_WEB, "the first cause", region=WEST)
    aws.world.inject("error", "ImportStacksToStackSet", skip=1, times=None, message="the second cause")
    result = adopt(stack_ids=stacks, operation_preferences={"failure_tolerance_count": 1})
    assert (result["failed"], result["changed"], result["instance_counts"]["succeeded"]) == (True, True, 9)
    assert ("the first cause" in result["msg"], "the second cause" in result["msg"]) == (True, True)


def test_a_stack_that_someone_else_imports_meanwhile_is_no_error(aws, adopt, monkeypatch):
    first, second = loose_stacks(aws, [PROD_WEB, DEV_APP])
    create(aws)
    call = aws.world.call

    def overtaken(service, action, request, *caller):
        if action == "ImportStacksToStackSet" and first in request["StackIds"] and not held(aws):
            call(service, action, {"StackSetName": "web", "StackIds": [first]})
            aws.world.settle()
        return call(service, action, request, *caller)

    monkeypatch.setattr(aws.world, "call", overtaken)
    result = adopt(stack_ids=[first, second])
    assert (result["failed"], result["plan"]["to_import"], held(aws)) == (False, [second], [first, second])
