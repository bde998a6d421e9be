import pytest
from support.organization import DEV_APP, PROD_DATA, PROD_EU_APP, PROD_WEB, SECURITY, SHARED_SERVICES, WORKLOADS

TEMPLATE = {
    "Parameters": {"Version": {"Type": "String"}, "Password": {"Type": "String", "NoEcho": True, "Default": "unset"}},
    "Resources": {"Topic": {"Type": "AWS::SNS::Topic"}},
}
REGIONS = ["eu-west-1", "us-east-1"]
WAVES = [{"organizational_unit_ids": ["/Workloads/Dev"]}, {"percent": 25}]
ACCOUNTS = [[DEV_APP], [SHARED_SERVICES, PROD_WEB], [PROD_DATA, PROD_EU_APP]]


def app(version, units=(WORKLOADS,), regions=REGIONS, **options):
    group = {"deployment_targets": {"organizational_unit_ids": list(units)}, "regions": regions}
    definition = {"template_body": TEMPLATE, "parameters": {"Version": version}, "stack_instances": [group]}
    return {"name": "app", "permission_model": "SERVICE_MANAGED", **definition, **options}


@pytest.fixture(autouse=True)
def _first_version(aws):
    assert aws.stack_set(**app("1"))["changed"]
    aws.world.clear_calls()


@pytest.fixture
def roll(aws, deploy, plan_waves):
    """Runs each wave by its `override`, up to a wave. Returns, after each wave, the accounts deployed to since."""

    def deployments():
        return {(item["account"], item["region"]): item["deployments"] for item in instances(aws)}

    def run(stack_set, waves=WAVES, stop_after=None):
        plan, touched = plan_waves(stack_set=stack_set, waves=waves), []
        assert not plan["failed"], plan["msg"]
        for wave in plan["waves"][:stop_after]:
            before = deployments()
            if wave["run"]:
                result = deploy(stack_sets=stack_set, override=wave["override"])
                assert not result["failed"], result["msg"]
            touched.append(sorted({place[0] for place, count in deployments().items() if count != before.get(place)}))
        return touched

    return run


def instances(aws):
    return aws.world.snapshot("app")["instances"]


def column(plan, key):
    return [wave[key] for wave in plan["waves"]]


@pytest.mark.parametrize(
    "change",
    [
        app("2"),
        app("2", retry_outdated=False, wait=False),
        {"name": "app", "tags": {"Release": "2"}},
        app("1", parameters={"Version": "1", "Password": "hunter2-and-much-more"}),
        app("1", parameters={"Version": "1", "Password": "hunter2"}, no_echo_fingerprint_key="key"),
        app("1", parameters={"Version": "1", "Password": "hunter2"}, force_update=True),
    ],
    ids=["parameter", "no wait", "tags alone", "NoEcho", "fingerprint", "force_update"],
)
def test_each_wave_deploys_to_its_own_accounts_only(aws, roll, change):
    assert roll(change) == ACCOUNTS
    assert {item["status"] for item in instances(aws)} == {"CURRENT"}
    password = change.get("parameters", {}).get("Password", "unset")
    assert {item["parameters"]["Password"] for item in instances(aws)} == {password}
    aws.world.clear_calls()
    roll({**change, "force_update": False, "update_no_echo": "on_create"})
    assert aws.world.writes() == []


@pytest.mark.parametrize("change", [app("2"), {"name": "app", "tags": {"Release": "2"}}], ids=["parameter", "tags"])
def test_a_rerun_resumes_with_the_same_waves_and_repeats_the_checks(aws, roll, plan_waves, change):
    task = {
        "stack_set": change,
        "waves": WAVES,
        "pause": "60",
        "check_tasks": "check.yml",
        "rollback": app("1", tags={}),
    }
    fresh = plan_waves(**task)
    assert (column(fresh, "accounts"), column(fresh, "pause")) == (ACCOUNTS, [60, 60, 0])
    assert aws.world.writes() == []

    roll(change, stop_after=2)
    halted = plan_waves(**task)
    assert (column(halted, "accounts"), column(halted, "run")) == (ACCOUNTS, [False, False, True])
    assert (column(halted, "pause"), column(halted, "check")) == ([0, 60, 0], [True] * 3)
    assert halted["rollback"]["on_failure"]
    assert roll(change) == [[], [], ACCOUNTS[2]]

    idle = plan_waves(**task)
    assert (column(idle, "run"), column(idle, "pause"), column(idle, "check")) == ([False] * 3, [0] * 3, [True] * 3)
    assert not idle["rollback"]["on_failure"]


def test_a_wave_that_a_killed_job_left_running_is_awaited_before_its_check(aws, plan_waves):
    aws.world.configure(operation_seconds=600)
    aws.stack_set(name="app", parameters={"Version": "2"}, update_targets={"accounts": [DEV_APP]}, wait=False)
    assert column(plan_waves(stack_set=app("2"), waves=WAVES), "run") == [True] * 3


def test_check_mode_shows_each_wave_and_runs_nothing(plan_waves):
    plan = plan_waves(stack_set=app("2"), waves=WAVES, pause=60, check_tasks="check.yml", check_mode=True)
    assert plan["summary"] == [
        "app: update parameters; 10 instances to update; in 3 waves",
        f"wave 1: 2 of 2 instances to update; {DEV_APP} in eu-west-1, us-east-1",
        f"wave 2: 4 of 4 instances to update; {SHARED_SERVICES}, {PROD_WEB} in eu-west-1, us-east-1",
        f"wave 3 (the rest): 4 of 4 instances to update; {PROD_DATA}, {PROD_EU_APP} in eu-west-1, us-east-1",
    ]
    assert (plan["would_change"], bool(plan["diff"])) == (True, True)
    assert not any(column(plan, "run") + column(plan, "pause") + column(plan, "check"))


def test_an_instance_belongs_to_the_first_wave_that_names_it(aws, roll, plan_waves):
    waves = "- {accounts: dev, regions: us-east-1}\n- update_targets: {regions: us-east-1}\n- percent: 100"
    assert column(plan_waves(stack_set=app("2"), waves=waves), "instances") == [1, 4, 5, 0]
    roll(app("2"), waves)
    assert {(item["parameters"]["Version"], item["deployments"]) for item in instances(aws)} == {("2", 2)}


def test_new_instances_and_removals_wait_for_the_last_wave(aws, roll):
    change = app("2", [WORKLOADS, SECURITY], ["us-east-1"], purge_instances=True, max_deletions=5)
    assert roll(change, stop_after=2) == ACCOUNTS[:2]
    assert (len(instances(aws)), aws.world.deleted_stacks()) == (10, [])
    roll(change)
    assert [(item["region"], item["parameters"]["Version"]) for item in instances(aws)] == [("us-east-1", "2")] * 7


def test_a_suspended_account_is_in_no_wave(aws, plan_waves):
    aws.world.suspend_account(SHARED_SERVICES)
    assert column(plan_waves(stack_set=app("2"), waves=WAVES), "accounts")[:2] == [[DEV_APP], [PROD_WEB]]


def test_a_new_set_is_created_in_the_last_wave(plan_waves):
    plan = plan_waves(stack_set=app("1", name="new"), waves=WAVES, rollback=app("0", name="new"))
    assert (column(plan, "run"), plan["rollback"]["on_failure"]) == ([False, False, True], False)
    assert "10 instances will be created at once" in plan["warnings"][0]


def test_the_approval_is_for_the_whole_change(aws, plan_waves):
    approved = plan_waves(stack_set=app("2"), waves=WAVES, require_approval=True, check_mode=True)["checksums"]
    assert not plan_waves(stack_set=app("2"), waves=WAVES, expected_plans=approved)["failed"]
    assert "something else" in aws.refuses(plan_waves, stack_set=app("3"), waves=WAVES, expected_plans=approved)
    assert "no checksum for app" in plan_waves(stack_set=app("2"), waves=WAVES, require_approval=True)["msg"]


def test_going_back_now_needs_no_waves(aws, roll, deploy, plan_waves):
    roll(app("2"), stop_after=1)
    rollback = "parameters: {Version: '1'}"
    plan = plan_waves(stack_set=app("2"), waves="", rollback=rollback, rollback_when="NOW")
    assert (plan["waves"], plan["rollback"]["now"]) == ([], True)
    real = aws.converges(deploy, stack_sets=app("2"), override=[plan["rollback"]["override"], rollback])
    assert real["plans"] == plan["plans"]
    assert {(item["status"], item["parameters"]["Version"]) for item in instances(aws)} == {("CURRENT", "1")}


WITHOUT_VERSION = {"name": "app", "template_body": {"Resources": TEMPLATE["Resources"]}}


@pytest.mark.parametrize(
    ("options", "says"),
    [
        ({"waves": ""}, "waves is empty"),
        ({"waves": [{"percent": 10}, {}]}, "waves[1] is empty"),
        ({"waves": [{"accounts": ""}]}, "waves[0]: update_targets.accounts is empty"),
        ({"waves": [{"percent": 0}]}, "waves[0].percent is 0"),
        ({"waves": [{"percent": "many"}]}, "waves[0]: argument 'percent'"),
        ({"waves": [{"percent": 50}, {"percent": 75}]}, "add up to 125"),
        ({"waves": [{"precent": 5}]}, "Did you mean 'percent'"),
        ({"waves": [*WAVES, {"accounts": ["audit"]}]}, "waves[2]: the set has no instance in the account 222222222222"),
        ({"waves": [{"regions": ["us-west-2"]}]}, "no instance in the region us-west-2"),
        ({"waves": [{"organizational_unit_ids": ["/Empty"]}]}, "waves[0] matches no instance"),
        ({"waves": [{"organizational_unit_ids": ["/Workloads/Dve"]}]}, "Did you mean"),
        ({"pause": -1}, "pause is -1"),
        ({"stack_set": app("2", state="absent")}, "stack_set has state: absent"),
        ({"stack_set": app("2", update_targets={"accounts": [DEV_APP]})}, "Give it as one of the waves"),
        ({"rollback_when": "now"}, "rollback is empty"),
        ({"rollback": {"template_body": TEMPLATE}}, "rollback has no parameters"),
        ({"rollback": {"name": "other"}}, "rollback names the set 'other'"),
        ({"rollback": {"template": "gone.yml"}}, "rollback: template 'gone.yml' cannot be read"),
        ({"rollback": {"parameters": {"Verison": "1"}}}, "rollback: parameters: the template has no parameter"),
        ({"stack_set": WITHOUT_VERSION, "rollback": {"template_body": TEMPLATE}}, "Version must have a value"),
    ],
)
def test_bad_input_is_an_error_before_the_first_wave(aws, plan_waves, options, says):
    assert says in aws.refuses(plan_waves, **{"stack_set": app("2"), "waves": WAVES, **options})


@pytest.mark.parametrize("change", [app("2"), app("1", force_update=True)], ids=["parameter", "force_update"])
def test_one_call_runs_a_saved_plan_up_to_a_wave_and_the_next_goes_on_from_there(aws, roll_out, change):
    def reached():
        operations = aws.world.snapshot("app")["operations"]
        updates = sorted((item for item in operations if item["action"] == "UPDATE"), key=lambda item: item["started"])
        return [sorted({row["account"] for row in item["results"]}) for item in updates]

    rollout = roll_out(change, through_wave=2, waves=WAVES)
    assert (reached(), rollout["plans"]["app"]["counts"]["to_update"]) == (ACCOUNTS[:2], 6)
    assert (rollout.go_on(2)["changed"], rollout.go_on(1)["changed"]) == (False, False)
    assert "through_wave is 4" in rollout.go_on(4)["msg"]
    assert (rollout.go_on()["changed"], reached()) == (True, ACCOUNTS)


def test_a_failure_within_the_tolerance_halts_the_later_waves_of_one_call(aws, roll_out):
    aws.world.fail_account(DEV_APP)
    assert roll_out(app("2", operation_preferences={"failure_tolerance_count": 5}), waves=WAVES)["failed"]
    assert {item["parameters"]["Version"] for item in instances(aws)} == {"1"}
