"""Moving stacks between sets."""

import pytest
from ansible_collections.stacksets.aws.plugins.module_utils._features.move import checks
from support.moves import EAST, FIVE, REGIONS, SELF, SERVICE, TEMPLATE, WEST
from support.organization import AUDIT, DEV, DEV_APP, MANAGEMENT, PROD, PROD_DATA, PROD_WEB, SECURITY, WORKLOADS
from support.scenes import failed, ok

AUTO = {**SERVICE, "auto_deployment": {"enabled": True}}
OTHER_TEMPLATE = TEMPLATE.replace("Topic:", "Other:")
NO_ECHO = {"template_body": TEMPLATE.replace("Default: ops", "Default: ops, NoEcho: true")}
MACRO = {"template_body": f"Transform: AWS::LanguageExtensions\n{TEMPLATE}", "capabilities": "CAPABILITY_AUTO_EXPAND"}
IN_WORKLOADS = {"stack_instances": [{"deployment_targets": {"organizational_unit_ids": WORKLOADS}, "regions": EAST}]}
both_models = pytest.mark.parametrize("model", [SELF, SERVICE], ids=["self", "service"])


def warned(result, text):
    return any(text in warning for warning in result["warnings"])


def only(stacks, test):
    return {place: stack for place, stack in stacks.items() if test(*place)}


@pytest.mark.parametrize("old", [SELF, SERVICE], ids=["self", "service"])
@pytest.mark.parametrize("new", [SELF, SERVICE], ids=["to-self", "to-service"])
def test_every_stack_moves_with_its_overrides(aws, move, old, new):
    stacks = move.set_up(old, new, regions=REGIONS)
    result = aws.converges(move)
    move.has_moved(stacks)
    assert result["plan"]["to_release"] == result["plan"]["to_create"] == dict.fromkeys(REGIONS, sorted(FIVE))
    assert sorted(result["plan"]["to_import"]) == sorted(stack["stack_id"] for stack in stacks.values())
    assert (result["instance_counts"]["succeeded"], result["journal_path"]) == (15, str(move.journal))
    released, imported = (part["prepared"] for part in result["diff"])
    assert ("instances of old: 15 to detach" in released, "with Size: 'large'" in imported) == (True, True)
    assert warned(result, "the next deploy of old makes second stacks")


def test_check_mode_leaves_no_file(move):
    move.set_up()
    assert move(check_mode=True, journal_path=str(move.journal / "below" / "move.json"))["changed"]
    assert list(move.journal.parent.iterdir()) == []


@pytest.mark.parametrize("blank", [..., ""])
def test_the_journal_has_a_default_place(move, monkeypatch, blank):
    stacks = move.set_up()
    monkeypatch.chdir(move.journal.parent)
    move.journal = move.journal.with_name("stacksets-move-old-to-new.json")
    assert ok(move(journal_path=blank, accounts="all", regions="all"))["journal_path"] == str(move.journal)
    move.has_moved(stacks)


@both_models
def test_accounts_and_regions_narrow_the_move(aws, move, model):
    stacks = move.set_up(model, model, regions=REGIONS)
    name = aws.world.call("organizations", "DescribeAccount", {"AccountId": DEV_APP})["Account"]["Name"]
    aws.converges(move, accounts=[name, PROD_WEB], regions=WEST)
    move.has_moved(only(stacks, lambda account, region: account in (DEV_APP, PROD_WEB) and region == WEST))
    assert len(move.stacks("old")) == 13


def test_a_delegated_administrator_moves(aws, move):
    stacks = move.set_up(SERVICE, SERVICE)
    aws.account = AUDIT
    aws.converges(move, call_as="DELEGATED_ADMIN")
    move.has_moved(stacks)


def test_values_outlast_the_next_update_of_a_set_with_other_ones(aws, move):
    stacks = move.set_up(new={"parameters": {"Size": "huge"}, "tags": {"team": "a"}})
    result = aws.converges(move)
    assert (warned(result, "other values than old for Size"), warned(result, "differ in team")) == (True, True)
    ok(aws.stack_set(name="new", force_update=True))
    assert {place: row["parameters"] for place, row in move.stacks("new").items()} == {
        place: row["parameters"] for place, row in stacks.items()
    }


def test_a_stack_follows_its_new_set_where_it_followed_the_old(aws, move):
    move.set_up()
    ok(move())
    ok(aws.stack_set(name="new", parameters={"Owner": "dev"}))
    owners = {account: row["parameters"]["Owner"] for (account, _region), row in move.stacks("new").items()}
    assert owners == {**dict.fromkeys(FIVE, "dev"), DEV_APP: "ops"}


def test_text_outside_ascii_is_never_sent_back_damaged(aws, move):
    stacks = move.set_up(
        old={"parameters": {"Owner": "Zoë"}},
        new={"parameters": {"Owner": "Zoé"}},
        overrides={PROD_WEB: {"Size": "größer"}, DEV_APP: {"Size": "small"}},
    )
    ok(move())
    ok(aws.stack_set(name="new", force_update=True))
    assert [row["parameters"] for row in move.stacks("new").values()] == [row["parameters"] for row in stacks.values()]


def test_an_override_that_cannot_be_restored_fails_the_move_at_its_end(aws, move):
    aws.world.set_switch("imported_overrides", "differing")
    values = {"parameters": {"Owner": "who?"}}
    move.set_up(values, values, overrides={DEV_APP: {"Owner": "who?"}})
    assert f"cannot vouch for these overrides in new: {DEV_APP} in {EAST} (Owner)" in failed(move())["msg"]
    assert move.stacks("old") == {}


@pytest.mark.parametrize(
    ("old", "new", "says"),
    [
        ({}, {"template_body": f"# A comment\n{TEMPLATE}"}, "written differently"),
        (MACRO, {**SERVICE, **MACRO}, "only with a custom execution role"),
        ({}, {"execution_role_name": "Other"}, "only the import can show that Other is there"),
        ({**AUTO, **IN_WORKLOADS}, SERVICE, "auto-deployment may still give a stack"),
        ({"parameters": {"Size": "{{resolve:ssm:size}}"}}, {}, "AWS looks up Size anew"),
    ],
)
def test_what_may_surprise_is_told_in_check_mode(aws, move, old, new, says):
    aws.world.set_switch("macro_errors", "asynchronous")
    move.set_up(old, new)
    assert warned(ok(move(check_mode=True)), says)


def test_the_source_no_longer_reaches_a_moved_stack(aws, move):
    stacks = move.set_up({**AUTO, **IN_WORKLOADS}, SERVICE)
    aws.converges(move, accounts=[DEV_APP])
    aws.world.move_account(DEV_APP, SECURITY)
    aws.world.settle()
    move.has_moved(only(stacks, lambda account, _region: account == DEV_APP))


def test_an_account_that_has_changed_its_ou_moves(aws, move):
    stacks = move.set_up({**SERVICE, **IN_WORKLOADS}, SERVICE)
    aws.world.move_account(DEV_APP, SECURITY)
    aws.converges(move)
    move.has_moved(stacks)


def test_a_new_target_under_auto_deployment_has_to_be_named(aws, move):
    stacks = move.set_up(SERVICE, AUTO, accounts=[DEV_APP])
    assert f"organizational_unit_ids: [{DEV}]" in aws.refuses(move)
    assert aws.converges(move, organizational_unit_ids=DEV)["plan"]["targets_added"] == {EAST: [DEV]}
    move.has_moved(stacks)


@pytest.mark.parametrize(
    ("old", "new", "arguments", "says"),
    [
        ({}, {"template_body": OTHER_TEMPLATE}, {}, "old has another template than new"),
        (NO_ECHO, NO_ECHO, {}, "has NoEcho parameters (Owner)"),
        ({}, {"stack_instances": [{"accounts": DEV_APP, "regions": EAST}]}, {}, "new already holds another stack"),
        ({"stack_instances": [{"accounts": MANAGEMENT, "regions": EAST}]}, SERVICE, {}, "is the management account"),
        ({}, SERVICE, {"organizational_unit_ids": PROD}, "or leave the account out"),
        ({}, {}, {"organizational_unit_ids": PROD}, "new is self-managed"),
        ({}, {}, {"from_stack_set": "new"}, "the same set as name"),
        ({}, {}, {"from_stack_set": "no name"}, "from_stack_set: 'no name' does not name"),
        ({}, {}, {"from_stack_set": ""}, "Neither is given"),
        ({}, {}, {"stack_ids": "a"}, "Both are given"),
        ({}, {}, {"stack_ids": []}, "stack_ids is empty"),
        ({}, {}, {"accounts": "nobody"}, "'nobody' is not in the organization"),
        ({}, {}, {"accounts": 1234}, "in quotes"),
        ({}, {}, {"accounts": ["all", DEV_APP]}, "'all' stands alone"),
        ({}, {}, {"regions": "europe"}, "is not a region"),
        ({}, {}, {"no_log_parameters": "Sise"}, "Did you mean 'Size'"),
        ({}, {}, {"journal_path": "/"}, "Give the path of a local file"),
        ({}, {}, {"journal_path": "s3://bucket/move.json"}, "Give the path of a local file"),
        ({}, {}, {"journal_path": "."}, "is not a file"),
        ({}, {}, {"journal_path": f"{__file__}/move.json"}, "is no writable folder"),
    ],
)
def test_what_would_stop_the_import_is_found_before_any_release(aws, move, old, new, arguments, says):
    move.set_up(old, new)
    assert says in aws.refuses(move, **arguments)
    assert list(move.journal.parent.iterdir()) == []


@pytest.mark.parametrize("option", ["accounts", "regions"])
@pytest.mark.parametrize("empty", [[], "", " ", [""], ",", None])
def test_empty_never_means_all(aws, move, option, empty):
    assert f"{option} is empty" in aws.refuses(move, **{option: empty})


@pytest.mark.parametrize("option", ["accounts", "regions", "journal_path"])
def test_stack_ids_takes_no_option_of_a_move(aws, move, option):
    stack_id = f"arn:aws:cloudformation:{EAST}:{DEV_APP}:stack/a/b"
    arguments = {"from_stack_set": ..., "journal_path": ..., "stack_ids": stack_id, option: "x"}
    assert "only from_stack_set uses it" in aws.refuses(move, **arguments)


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        ({"name": "nwe"}, "name: there is no stack set 'nwe'"),
        ({"from_stack_set": "odl"}, "from_stack_set: there is no stack set 'odl'"),
        ({"accounts": [DEV_APP, AUDIT]}, f"accounts: neither old nor new has a stack of this task in {AUDIT}"),
        ({"regions": WEST}, f"regions: neither old nor new has a stack of this task in {WEST}"),
    ],
)
def test_what_an_earlier_task_may_supply_is_a_warning_only_in_check_mode(aws, move, arguments, says):
    move.set_up()
    assert warned(ok(move(check_mode=True, **arguments)), says)
    assert (says in move(**arguments)["msg"], aws.world.writes()) == (True, [])


@pytest.mark.parametrize("cause", ["behind", "inoperable", "rolled back"])
def test_an_unsound_stack_is_refused(aws, move, cause):
    move.set_up(accounts=[PROD_WEB] if cause == "rolled back" else [PROD_WEB, DEV_APP])
    if cause == "behind":
        ok(aws.stack_set(name="old", parameters={"Owner": "dev"}, update_targets={"accounts": PROD_WEB}))
    elif cause == "inoperable":
        aws.world.make_inoperable("old", DEV_APP, EAST)
    else:
        aws.world.fail_account(DEV_APP, "resource")
        assert aws.instances(name="old", accounts=DEV_APP, regions=EAST)["failed"]
    assert f"does not run the definition of old: {DEV_APP} in {EAST}" in aws.refuses(move)
    aws.converges(move, accounts=PROD_WEB)


def test_a_destination_that_aws_cannot_reach_is_refused(aws, move):
    move.set_up(new=SERVICE)
    aws.world.inject("denied", times=None)
    assert "Allow the Organizations reads" in aws.refuses(move, organizational_unit_ids=WORKLOADS)
    aws.world.clear_faults()
    principal = {"AccountId": AUDIT, "ServicePrincipal": "member.org.stacksets.cloudformation.amazonaws.com"}
    aws.world.call("organizations", "DeregisterDelegatedAdministrator", principal)
    aws.world.call("cloudformation", "DeactivateOrganizationsAccess", {})
    assert "trusted access is off" in aws.refuses(move)


def test_a_full_destination_is_refused(aws, move, monkeypatch):
    move.set_up()
    monkeypatch.setattr(checks, "MAX_INSTANCES_PER_SET", 4)
    assert "5 more would pass AWS's limit of 4" in aws.refuses(move)


def test_instances_without_a_stack_are_no_obstacle(aws, move):
    stacks = move.set_up(accounts=[PROD_WEB])
    for name, account in (("old", DEV_APP), ("new", PROD_WEB)):
        aws.world.fail_account(account, "execution_role", times=1)
        assert aws.instances(name=name, accounts=account, regions=EAST)["failed"]
    assert warned(aws.converges(move), f"no stack to move, and stay in old: {DEV_APP}")
    move.has_moved(stacks)


@pytest.mark.parametrize("journal_kept", [True, False])
def test_a_rerun_is_idle_once_the_source_is_deleted(aws, move, journal_kept):
    move.set_up()
    ok(move())
    ok(aws.stack_set(name="old", state="absent"))
    if not journal_kept:
        move.journal.unlink()
    assert warned(aws.is_idle(move), "nothing left to move")


@both_models
def test_a_suspended_account_stays_in_the_source(aws, move, model):
    stacks = move.set_up(model, model)
    aws.world.suspend_account(PROD_WEB)
    result = aws.converges(move)
    assert ([row["account"] for row in result["skipped_instances"]], warned(result, "suspended")) == ([PROD_WEB], True)
    move.has_moved(only(stacks, lambda account, _region: account != PROD_WEB))


@both_models
def test_an_account_that_is_suspended_on_the_way_arrives_once_it_is_reopened(aws, move, model):
    stacks = move.set_up(model, model, regions=REGIONS)
    result = ok(move.meanwhile("ImportStacksToStackSet", lambda: aws.world.suspend_account(PROD_WEB)))
    assert (len(result["skipped_instances"]), len(move.stacks("new")), len(move.journaled())) == (3, 12, 2)
    aws.is_idle(move)
    aws.world.suspend_account(PROD_WEB, False)
    aws.converges(move)
    move.has_moved(stacks)


@both_models
def test_a_failed_import_halts_the_move_and_a_rerun_finishes_it(aws, move, model):
    stacks = move.set_up(model, model, regions=REGIONS)
    aws.world.fail_account(PROD_DATA, "execution_role", region=WEST, actions="CREATE")
    for _run in range(2):
        result = move(ignore_failed_instances=True)
        assert result["failures"][0]["instances"] == [{"account": PROD_DATA, "region": WEST}]
        assert ("5 stacks left in old" in result["msg"], str(move.journal) in result["msg"]) == (True, True)
        assert (len(move.stacks("new")), len(move.stacks("old")), len(move.journaled())) == (9, 5, 1)
    aws.world.heal_account()
    first = aws.converges(move)["writes"][0]
    assert (first["action"], first["params"]["StackSetName"]) == ("DeleteStackInstances", "new")
    move.has_moved(stacks)


@pytest.mark.parametrize("ignored", [False, True])
def test_failures_within_tolerance_let_the_rest_move(aws, move, ignored):
    move.set_up(regions=REGIONS)
    aws.world.fail_account(PROD_DATA, "execution_role", region=WEST, actions="CREATE")
    result = move(operation_preferences={"failure_tolerance_count": 1}, ignore_failed_instances=ignored)
    assert (result["failed"], len(move.stacks("new")), len(move.journaled())) == (not ignored, 14, 1)


def test_a_failure_past_the_tolerance_is_not_ignored(aws, move):
    move.set_up()
    aws.world.fail_account(PROD_DATA, "execution_role", actions="CREATE")
    assert (move(ignore_failed_instances=True)["failed"], len(move.stacks("new"))) == (True, 4)


def test_a_second_stack_never_takes_the_place_of_a_failed_one_in_the_journal(aws, move):
    stacks = move.set_up(accounts=[PROD_WEB])
    assert move.killed(0, False, "ImportStacksToStackSet")
    ok(aws.instances(name="old", accounts=PROD_WEB, regions=EAST))
    aws.world.fail_account(PROD_WEB, "execution_role", actions="CREATE")
    assert "old has made new stacks" in move(operation_preferences={"failure_tolerance_count": 1})["msg"]
    assert [entry["stack_id"] for entry in move.journaled()] == [stacks[PROD_WEB, EAST]["stack_id"]]


def test_even_full_tolerance_halts_where_every_import_fails(aws, move):
    move.set_up(regions=REGIONS)
    for account in FIVE:
        aws.world.fail_account(account, "execution_role", actions="CREATE")
    for _run in range(2):
        assert move(operation_preferences={"failure_tolerance_percentage": 100})["failed"]
        assert (len(move.stacks("old")), len(move.journaled())) == (5, 10)


@pytest.mark.parametrize("fault", ["denied", "error"])
def test_a_refused_import_releases_no_more(aws, move, fault):
    stacks = move.set_up(regions=REGIONS)
    aws.world.inject(fault, "ImportStacksToStackSet", times=None, skip=1)
    assert ("9 stacks whose move is not finished" in move()["msg"], len(move.stacks("old"))) == (True, 5)
    aws.world.clear_faults()
    aws.converges(move)
    move.has_moved(stacks)


def test_a_failed_restoring_of_overrides_is_tried_again(aws, move):
    stacks = move.set_up()
    aws.world.set_switch("imported_overrides", "differing")
    aws.world.fail_account(DEV_APP, "resource", actions="UPDATE", times=1)
    assert (move()["failed"], len(move.journaled())) == (True, 1)
    assert aws.converges(move)["plan"]["to_update"] == {EAST: [DEV_APP]}
    move.has_moved(stacks)


def test_an_operation_that_someone_stops_ends_the_move(aws, move):
    stacks = move.set_up(regions=REGIONS)
    aws.world.configure(operation_seconds=60)

    def stop():
        request = {"StackSetName": "old", "OperationId": aws.world.snapshot("old")["operations"][-1]["operation_id"]}
        aws.world.call("cloudformation", "StopStackSetOperation", request)

    assert "stopped by someone" in move.meanwhile("DescribeStackSetOperation", stop)["msg"]
    assert [call["action"] for call in aws.world.writes()] == ["DeleteStackInstances", "StopStackSetOperation"]
    ok(move())
    move.has_moved(stacks)


def test_a_move_waits_whatever_wait_says(aws, move):
    stacks = move.set_up()
    aws.world.configure(operation_seconds=600)
    assert warned(ok(move(wait=False)), "a move always waits")
    move.has_moved(stacks)


@pytest.mark.parametrize("managed", [False, True])
@pytest.mark.parametrize("busy", ["old", "new"])
@pytest.mark.parametrize("before", ["DescribeStackSet", "DeleteStackInstances", "ImportStacksToStackSet"])
def test_other_operations_are_waited_out(aws, move, managed, busy, before):
    settings = {"managed_execution": managed}
    stacks = move.set_up(settings, settings, regions=REGIONS)
    ok(move.meanwhile(before, lambda: aws.world.start_foreign_operation(busy, 600)))
    move.has_moved(stacks)


def test_a_template_that_changes_on_the_way_stops_further_releases(aws, move):
    move.set_up(regions=REGIONS)
    change = {"template_body": OTHER_TEMPLATE, "update_targets": {"regions": REGIONS[2]}}
    result = move.meanwhile("ImportStacksToStackSet", lambda: ok(aws.stack_set(name="old", **change)))
    left = aws.world.snapshot("old")["instances"]
    assert (result["failed"], len(move.stacks("new")), len(left), move.journaled()) == (True, 1, 14, [])


def test_an_override_that_changes_just_before_the_release_is_not_undone(aws, move):
    move.set_up(accounts=[PROD_WEB], overrides={})
    change = {"accounts": PROD_WEB, "regions": EAST, "parameter_overrides": {"Size": "medium"}}
    result = failed(move.meanwhile("DeleteStackInstances", lambda: ok(aws.instances(name="old", **change))))
    assert move.stacks("new")[PROD_WEB, EAST]["overrides"] == {"Size": "medium"}
    assert "cannot vouch" in result["msg"]


def test_a_second_pipeline_with_its_own_journal_may_get_there_first(move):
    stacks = move.set_up()
    ok(move.meanwhile("DeleteStackInstances", lambda: ok(move(journal_path=f"{move.journal}.other"))))
    move.has_moved(stacks)
