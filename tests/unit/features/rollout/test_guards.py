"""A rollout deploys what it planned, and no rollback spreads the change."""

import json
from types import SimpleNamespace

import pytest
from ansible_collections.stacksets.aws.plugins.module_utils._features.files.store import BucketStore
from ansible_collections.stacksets.aws.plugins.module_utils._model.errors import StackSetError
from support.organization import AUDIT
from support.scenes import (
    BEFORE,
    CHANGE,
    NAME,
    NEW,
    OLD,
    OTHER_SECRET,
    R1,
    R2,
    SECRET,
    A,
    B,
    C,
    X,
    Y,
    by_account,
    failed,
    grid,
    in_accounts,
    in_units,
    lacking,
    large_template,
    live,
    ok,
    places,
    self_managed,
    service_managed,
    template,
    warned,
)

WAVES = [{"accounts": [C]}, {"accounts": [A]}]
EVERYONE = (A, B, C)


def running(aws):
    """The template and the value of P in each account."""
    return {item["account"]: (item["template"], item["parameters"]["P"]) for item in live(aws)["instances"]}


def is_all_back(aws):
    current = set(by_account(aws, "status").values()) == {"CURRENT"}
    return current and (running(aws), live(aws)["tags"]) == (dict.fromkeys(EVERYONE, (OLD, "old")), BEFORE["tags"])


@pytest.fixture
def deployed(aws):
    self_managed(aws, *EVERYONE, **BEFORE)


@pytest.fixture
def halted(aws, deployed, roll_out):
    ok(roll_out(CHANGE, through_wave=1, waves=WAVES))
    assert running(aws) == {A: (OLD, "old"), B: (OLD, "old"), C: (NEW, "new")}


@pytest.mark.parametrize("approval", [False, True])
def test_a_file_edited_during_a_check_halts_the_rollout(aws, deployed, roll_out, tmp_path, approval):
    file = tmp_path / "template.yml"
    file.write_text(NEW)
    task = {"stack_set": {"name": NAME, "template": str(file)}, "waves": WAVES, "rollback": "previous"}
    if approval:
        task["expected_plans"] = ok(roll_out(**task, check_mode=True))["checksums"]
    rollout = ok(roll_out(**task, through_wave=1))
    file.write_text(template("Edited"))
    assert ("something else" in failed(rollout.go_on(2))["msg"], rollout["approval_void"]) == (True, True)
    assert by_account(aws, "template") == {A: OLD, B: OLD, C: NEW}


def test_a_secret_that_is_looked_up_anew_for_each_wave_halts_the_rollout(aws, roll_out):
    keyed = {"template_body": template(Token={"NoEcho": True}), "no_echo_fingerprint_key": "key"}
    change = {**self_managed(aws, *EVERYONE, **keyed, parameters={"Token": SECRET}), "parameters": {"Token": "first"}}
    rollout = ok(roll_out(change, through_wave=1, waves=WAVES))
    change["parameters"].update(Token="second")
    result = failed(rollout.go_on(2))
    assert "an earlier wave has stored the definition" in result["msg"]
    assert [by_account(aws, "parameters")[account]["Token"] for account in EVERYONE] == [SECRET, SECRET, "first"]


def test_a_change_that_someone_takes_back_during_a_check_is_not_sent_again(aws, deployed, roll_out):
    rollout = ok(roll_out(CHANGE, through_wave=1, waves=WAVES))
    ok(aws.stack_set(name=NAME, **BEFORE))
    result = failed(rollout.go_on(2))
    assert (result["approval_void"], is_all_back(aws)) == (True, True)


def test_an_instance_added_during_a_check_is_not_purged(aws, deployed, roll_out):
    change = {**CHANGE, "stack_instances": [in_accounts(*EVERYONE)], "purge_instances": True, "max_deletions": 5}
    checksums = ok(roll_out(change, waves=WAVES, check_mode=True))["checksums"]
    rollout = ok(roll_out(change, through_wave=1, waves=WAVES, expected_plans=checksums))
    ok(aws.instances(name=NAME, **in_accounts(AUDIT)))
    assert not lacking(failed(rollout.go_on(2))["msg"], "the plan did not list", AUDIT)
    assert (places(aws), running(aws)[A]) == (grid([*EVERYONE, AUDIT]), (OLD, "old"))


def test_an_approval_holds_for_the_rerun_of_a_halted_rollout(aws, deployed, roll_out):
    task = {"stack_set": CHANGE, "waves": WAVES, "rollback": BEFORE, "rollback_when": "never"}
    checksums = ok(roll_out(**task, check_mode=True))["checksums"]
    ok(roll_out(**task, through_wave=1, expected_plans=checksums))
    assert ok(roll_out(**task, expected_plans=checksums)).plan["checksums"] == checksums
    assert running(aws) == dict.fromkeys(EVERYONE, (NEW, "new"))


def test_an_approval_survives_its_own_rollback_but_not_a_later_one(aws, deployed, roll_out):
    task = {"stack_set": CHANGE, "waves": WAVES, "rollback": BEFORE}
    checksums = ok(roll_out(**task, check_mode=True))["checksums"]
    ok(roll_out(**task, through_wave=1, expected_plans=checksums).go_back())
    ok(roll_out(**task, expected_plans=checksums))
    ok(roll_out(**task, rollback_when="now"))
    assert "someone else has changed" in failed(roll_out(**task, expected_plans=checksums))["msg"]


@pytest.mark.parametrize(
    "other",
    [
        {"waves": WAVES[::-1]},
        {"waves": [{"percent": 100}]},
        {"waves_cover": "everything"},
        {"rollback": None},
        {"rollback": "previous"},
        {"rollback": {**BEFORE, "parameters": {"P": "older"}}},
        {"rollback_when": "never"},
    ],
    ids=lambda other: str(other)[:40],
)
def test_the_checksum_covers_the_waves_and_the_rollback(aws, deployed, plan_waves, other):
    task = {"stack_set": CHANGE, "waves": WAVES, "rollback": BEFORE}
    checksums = ok(plan_waves(**task, check_mode=True))["checksums"]
    assert "the waves" in aws.refuses(plan_waves, **{**task, **other}, expected_plans=checksums)


def test_a_rollout_s_approval_does_not_let_deploy_skip_the_waves(aws, deployed, plan_waves, deploy):
    checksums = ok(plan_waves(stack_set=CHANGE, waves=WAVES, check_mode=True))["checksums"]
    assert "something else" in aws.refuses(deploy, stack_sets=CHANGE, expected_plans=checksums)


@pytest.mark.parametrize("rollback", ["previous", " Previous\n", BEFORE], ids=["previous", "as typed", "given"])
def test_a_failed_check_goes_back(aws, deployed, roll_out, rollback):
    back = ok(roll_out(CHANGE, through_wave=2, waves=WAVES, rollback=rollback).go_back())
    assert (back["changed"], back.plan["rollback"]["reaches_all"]) == (True, True)
    assert (is_all_back(aws), aws.world.calls(action="DescribeStackInstance")) == (True, [])


def test_going_back_does_not_write_over_a_hotfix(aws, deployed, roll_out):
    result = ok(roll_out(CHANGE, through_wave=1, waves=WAVES, rollback="previous"))
    ok(aws.stack_set(name=NAME, parameters={"P": "hotfix"}, update_targets={"accounts": [C]}))
    assert "someone else has changed the set" in failed(result.go_back())["msg"]
    assert running(aws)[C] == (NEW, "hotfix")


def test_a_rollback_file_edited_during_a_check_is_not_deployed(aws, deployed, roll_out, tmp_path):
    file = tmp_path / "old.yml"
    file.write_text(OLD)
    rollback = {"template": str(file), "parameters": {"P": "old"}, "tags": BEFORE["tags"]}
    result = ok(roll_out(CHANGE, through_wave=1, waves=WAVES, rollback=rollback))
    file.write_text(NEW)
    assert "gives something else" in failed(result.go_back())["msg"]
    assert running(aws)[A] == (OLD, "old")


@pytest.mark.parametrize("left_out", ["template_body", "parameters", "tags"])
@pytest.mark.parametrize("when", ["failure", "now"])
def test_a_rollback_that_leaves_a_part_of_the_change_is_refused_after_a_halt(aws, halted, plan_waves, left_out, when):
    rollback = {key: value for key, value in BEFORE.items() if key != left_out}
    message = aws.refuses(plan_waves, stack_set=CHANGE, waves=WAVES, rollback=rollback, rollback_when=when)
    assert f"rollback has no {left_out.removesuffix('_body')}" in message


def test_the_same_file_edited_in_place_is_no_way_back(aws, deployed, roll_out, plan_waves, tmp_path):
    file = tmp_path / "template.yml"
    file.write_text(NEW)
    task = {"stack_set": {"name": NAME, "template": str(file)}, "waves": WAVES}
    assert "edited in place" in aws.refuses(plan_waves, **task, rollback={"template": str(file)})
    ok(roll_out(**task, through_wave=1))
    assert "edited in place" in aws.refuses(plan_waves, **task, rollback={"template": str(file)}, rollback_when="now")


def test_a_rollback_that_holds_one_of_two_changed_values_is_refused(aws, plan_waves):
    self_managed(aws, *EVERYONE, template_body=template(Q={"Default": "d"}))
    change, rollback = {"name": NAME, "parameters": {"P": "1", "Q": "1"}}, {"parameters": {"P": "d", "Q": "1"}}
    assert "would bring the change" in aws.refuses(plan_waves, stack_set=change, waves=WAVES, rollback=rollback)


def test_a_fix_on_top_of_a_halted_rollout_cannot_go_back_to_the_bad_change(aws, halted, plan_waves, roll_out):
    fix, bad = {**CHANGE, "template_body": template("Fixed")}, {key: CHANGE[key] for key in BEFORE}
    assert "might bring the change" in aws.refuses(plan_waves, stack_set=fix, waves=WAVES, rollback=bad)
    assert "did not begin the rollout" in aws.refuses(plan_waves, stack_set=fix, waves=WAVES, rollback="previous")
    ok(roll_out(fix, through_wave=1, waves=WAVES, rollback=BEFORE).go_back())
    assert is_all_back(aws)


def test_going_back_before_the_rollout_has_begun_deploys_none_of_it(aws, deployed, roll_out):
    ok(roll_out(CHANGE, rollback={"parameters": {"P": "old"}}, rollback_when="now"))
    assert is_all_back(aws)


def test_after_another_tool_s_canary_only_the_canary_goes_back(aws, deployed, roll_out, plan_waves):
    params = {"TemplateBody": NEW, "UsePreviousTemplate": False}
    aws.world.start_foreign_operation(NAME, 1, accounts=[C], regions=[R1], params=params)
    aws.world.clock.sleep(120)
    before, now = by_account(aws, "deployments"), {"stack_set": CHANGE, "rollback_when": "now"}
    assert "nothing records" in aws.refuses(plan_waves, **now, rollback={"parameters": {"P": "old"}})
    assert warned(ok(roll_out(**now, rollback=BEFORE)).plan, "leaves out 2 instances")
    assert (running(aws)[C], by_account(aws, "deployments")) == ((OLD, "old"), {**before, C: before[C] + 1})


def test_a_resumed_rollout_of_another_tool_s_goes_back_where_it_has_been(aws, deployed, roll_out):
    params = {"TemplateBody": NEW, "UsePreviousTemplate": False}
    aws.world.start_foreign_operation(NAME, 1, accounts=[C], regions=[R1], params=params)
    aws.world.clock.sleep(120)
    change, before = {"name": NAME, "template_body": NEW}, by_account(aws, "deployments")
    ok(roll_out(change, through_wave=2, waves=WAVES, rollback=BEFORE).go_back())
    assert (running(aws), by_account(aws, "deployments")[B]) == (dict.fromkeys(EVERYONE, (OLD, "old")), before[B])


@pytest.fixture(params=["folder", "s3"])
def backup(request, aws, tmp_path):
    """A location, and a function that reads what is in it."""
    if request.param == "folder":
        return str(tmp_path / "a" / "b"), lambda: [path.read_text() for path in tmp_path.glob("a/b/*")]
    sandbox = request.getfixturevalue("aws_over_http").sandbox
    aws.world, aws.url, s3 = sandbox.world, sandbox.url, sandbox.client("s3")
    s3.create_bucket(Bucket="backups")

    def stored():
        keys = [item["Key"] for item in s3.list_objects_v2(Bucket="backups", Prefix="sets/").get("Contents", ())]
        return [s3.get_object(Bucket="backups", Key=key)["Body"].read().decode() for key in keys]

    return "s3://backups/sets/", stored


def test_a_later_run_goes_back_to_the_backup(aws, backup, deployed, roll_out, plan_waves):
    location, stored = backup
    task = {"stack_set": CHANGE, "waves": WAVES, "rollback": "previous", "backup": location}
    ok(roll_out(**task, check_mode=True))
    assert stored() == []
    for _run in range(2):
        ok(roll_out(**task, through_wave=1, rollback_when="never"))
        (saved,) = map(json.loads, stored())
        assert (saved["version"], saved["template"], saved["parameters"]) == (1, OLD, {"P": "old"})
    for when in ("failure", "now"):
        assert "no backup is given" in aws.refuses(plan_waves, **{**task, "backup": "", "rollback_when": when})

    now = {**task, "stack_set": {"name": NAME, "template": "gone.yml"}, "rollback_when": "now"}
    checksums = ok(roll_out(**now, check_mode=True))["checksums"]
    aws.world.fail_account(A, times=1)
    assert "approval_void" not in failed(roll_out(**now, expected_plans=checksums))
    ok(roll_out(**now, expected_plans=checksums))
    assert (is_all_back(aws), ok(roll_out(**now))["changed"]) == (True, False)


def test_a_denied_read_of_the_backup_names_the_permission_that_a_missing_key_needs():
    def deny(*_call, **_options):
        raise StackSetError("Access Denied.", code="AccessDenied")

    with pytest.raises(StackSetError, match="s3:ListBucket"):
        BucketStore("backup", SimpleNamespace(call=deny), "backups", "", R1).read("set.json", 100)


@pytest.mark.parametrize("backup", ["s3"], indirect=True)
def test_the_bucket_of_the_backup_is_looked_up_once(aws, backup, deployed, plan_waves):
    location, stored = backup
    ok(plan_waves(stack_set=CHANGE, waves=WAVES, rollback="previous", backup=location))
    assert (len(aws.world.calls("s3", "HeadBucket")), len(stored())) == (1, 1)


def test_a_finished_rollout_goes_back_to_the_backup_unless_the_set_has_changed_since(aws, deployed, roll_out, tmp_path):
    task = {"stack_set": CHANGE, "waves": WAVES, "rollback": "previous", "backup": str(tmp_path)}
    for _run in range(2):
        ok(roll_out(**task))
    ok(roll_out(**task, rollback_when="now"))
    assert is_all_back(aws)
    ok(roll_out(**task))
    ok(aws.stack_set(name=NAME, parameters={"P": "later"}))
    assert "is not what the set had" in failed(roll_out(**task, rollback_when="now"))["msg"]


@pytest.mark.parametrize(
    ("edit", "says"),
    [
        (lambda text: text[:40], "is damaged"),
        (lambda text: "[]", "is damaged"),
        (lambda text: text.replace('"old"', "7"), "is damaged"),
        (lambda text: text.replace('"version": 1', '"version": 3'), "Upgrade"),
        (lambda text: text.replace('"old"', '"new"'), "is not what the set had"),
    ],
)
def test_a_damaged_backup_is_refused(aws, deployed, roll_out, plan_waves, tmp_path, edit, says):
    task = {"stack_set": CHANGE, "waves": WAVES, "backup": str(tmp_path)}
    ok(roll_out(**task, through_wave=1))
    (file,) = tmp_path.glob("*.json")
    file.write_text(edit(file.read_text()))
    assert says in aws.refuses(plan_waves, **task, rollback="previous", rollback_when="now")


def test_a_backup_that_cannot_be_written_stops_the_rollout_before_its_first_wave(aws, deployed, roll_out, tmp_path):
    (tmp_path / "file").touch()
    assert "cannot be written" in failed(roll_out(CHANGE, waves=WAVES, backup=str(tmp_path / "file")))["msg"]
    assert "Give a folder" in failed(roll_out(CHANGE, waves=WAVES, backup="https://backups/sets"))["msg"]
    assert aws.world.writes() == []


WITH_DEFAULT = (
    f"Parameters:\n  P: {{Type: String}}\n  Token:\n    Type: String\n    NoEcho: true\n    Default: {SECRET}\n"
)


@pytest.mark.parametrize("how", [{}, {"no_echo_fingerprint_key": "a key"}, {"update_no_echo": "on_create"}], ids=str)
def test_previous_keeps_secrets_and_saves_none(aws, roll_out, tmp_path, how):
    old, new = (f"{WITH_DEFAULT}Resources:\n  {name}:\n    Type: AWS::SNS::Topic\n" for name in ("Old", "New"))
    options = {"parameters": {"P": "quiet-value", "Token": OTHER_SECRET}, "no_log_parameters": ["P"]}
    change = {**self_managed(aws, *EVERYONE, template_body=old, **how, **options)}
    result = roll_out(
        {**change, "template_body": new}, through_wave=1, waves=WAVES, rollback="previous", backup=str(tmp_path)
    )
    back = ok(result.go_back())
    left_behind = json.dumps(
        [result, result.plan, back, back.plan, [path.read_text() for path in tmp_path.glob("*.json")]]
    )
    assert [secret for secret in (SECRET, OTHER_SECRET, "quiet-value") if secret in left_behind] == []
    assert (live(aws)["template"], live(aws)["parameters"]) == (old, options["parameters"])
    assert set(by_account(aws, "template").values()) == {old}
    assert warned(result.plan, "NoEcho values cannot be saved") == ("update_no_echo" in how)
    assert back.plan["rollback"]["reaches_all"] == ("update_no_echo" not in how)


@pytest.mark.parametrize("rollback", ["previous", {"parameters": {"P": "d"}}], ids=["previous", "given"])
def test_going_back_brings_a_new_secret_to_no_further_instance(aws, roll_out, rollback):
    self_managed(aws, *EVERYONE, template_body=template(Token={"NoEcho": True}), parameters={"Token": SECRET})
    change = {"name": NAME, "parameters": {"P": "new", "Token": OTHER_SECRET}}
    rollout = ok(roll_out(change, through_wave=1, waves=WAVES, rollback=rollback))
    assert warned(rollout.plan, "may give new ones")
    ok(rollout.go_back())
    assert by_account(aws, "parameters") == {
        A: {"P": "d", "Token": SECRET},
        B: {"P": "d", "Token": SECRET},
        C: {"P": "d", "Token": OTHER_SECRET},
    }


@pytest.mark.parametrize(
    ("old", "new", "says"),
    [
        (f"Description: Why?\n{OLD}", f"Description: Für\n{NEW}", "may be damaged"),
        (template(Token={"NoEcho": True, "Default": "a"}), NEW, "drops the parameter Token"),
        (*(template(Token={"NoEcho": True, "Default": text}) for text in (SECRET, OTHER_SECRET)), "alters one"),
    ],
    ids=["question mark", "dropped secret", "other default"],
)
def test_what_cannot_be_brought_back_is_refused_before_the_first_wave(aws, plan_waves, old, new, says):
    self_managed(aws, *EVERYONE, template_body=old)
    change = {"name": NAME, "template_body": new}
    assert says in aws.refuses(plan_waves, stack_set=change, waves=WAVES, rollback="previous")


def test_a_large_old_template_needs_a_bucket(aws, aws_over_http, plan_waves, roll_out):
    sandbox = aws_over_http.sandbox
    aws.world, aws.url, large = sandbox.world, sandbox.url, large_template(60_000)
    sandbox.client("s3").create_bucket(Bucket="templates")
    self_managed(aws, *EVERYONE, template_body=large, template_bucket="templates")
    assert "template_bucket" in aws.refuses(plan_waves, stack_set=CHANGE, waves=WAVES, rollback="previous")
    ok(roll_out({**CHANGE, "template_bucket": "templates"}, through_wave=1, waves=WAVES, rollback="previous").go_back())
    assert set(by_account(aws, "template").values()) == {large}


def test_text_outside_ascii_that_the_rollout_leaves_alone_comes_back_whole(aws, roll_out):
    text = f"Description: Für alle\n{template(Q={'Default': 'd'})}"
    self_managed(aws, *EVERYONE, template_body=text, parameters={"Q": "Köln"})
    change = {"name": NAME, "parameters": {"P": "new"}, "purge_parameters": False}
    ok(roll_out(change, through_wave=1, waves=WAVES, rollback="previous").go_back())
    assert (live(aws)["template"], live(aws)["parameters"]) == (text, {"P": "d", "Q": "Köln"})


def test_overrides_alone_are_counted_and_warned_of(aws, deployed, plan_waves):
    change = {"name": NAME, "stack_instances": [in_accounts(*EVERYONE, parameter_overrides={"P": "own"})]}
    plan = ok(plan_waves(stack_set=change, waves=WAVES, check_mode=True))
    assert [wave["to_update"] for wave in plan["waves"]] == [0, 0, 3]
    assert "the overrides of 2 instances of earlier waves" in plan["summary"][-1]
    assert warned(plan, "No wave tests this", "overrides of 3 instances", "waves_cover")


@pytest.mark.parametrize("new_template", [False, True])
def test_everything_takes_overrides_and_new_instances_through_the_waves(aws, roll_out, new_template):
    service_managed(aws, stack_instances=[in_units(X, Y), in_accounts(AUDIT)])
    groups, seen = [in_units(X, Y, regions=[R1, R2], overrides={"P": "own"})], []
    change = {"name": NAME, "stack_instances": groups, "purge_instances": True, "max_deletions": 1}

    change["template_body"] = NEW if new_template else OLD
    rollout = ok(roll_out(change, through_wave=1, waves=WAVES, waves_cover="everything"))
    assert rollout.plan["warnings"] == []
    for wave in rollout.plan["waves"]:
        ok(rollout.go_on(wave["number"]))
        done = {(item["account"], item["region"]) for item in live(aws)["instances"] if item["overrides"]}
        seen.append((done, len(places(aws)), wave["to_update"], wave["to_create"]))
    both = [R1, R2]
    assert seen == [(grid([C], both), 5, 1, 1), (grid([A, C], both), 6, 1, 1), (grid(EVERYONE, both), 6, 1, 1)]


def test_everything_creates_a_new_set_in_waves(aws, roll_out):
    change = {**CHANGE, "stack_instances": [in_accounts(*EVERYONE)]}
    task = {"waves": WAVES, "waves_cover": "everything", "rollback": BEFORE, "rollback_when": "never"}
    task["expected_plans"] = ok(roll_out(change, **task, check_mode=True))["checksums"]
    for wave, accounts in enumerate(([C], [A, C], EVERYONE), 1):
        ok(roll_out(change, through_wave=wave, **task))
        assert places(aws) == grid(accounts)


def test_a_first_wave_of_new_instances_cannot_carry_a_new_definition(aws, deployed, plan_waves):
    change = {**CHANGE, "stack_instances": [in_accounts(AUDIT)]}
    message = aws.refuses(plan_waves, stack_set=change, waves=[{"accounts": [AUDIT]}], waves_cover="everything")
    assert "waves[0] holds only new instances" in message


def test_a_suspended_account_that_the_first_wave_marks_as_pending_halts_nothing(aws, deployed, roll_out):
    aws.world.suspend_account(B)
    ok(aws.stack_set(name=NAME, force_update=True))
    ok(roll_out(CHANGE, waves=WAVES))
    assert running(aws) == {A: (NEW, "new"), B: (OLD, "old"), C: (NEW, "new")}


def test_a_wave_does_not_update_an_instance_that_is_to_be_removed(aws, roll_out):
    self_managed(aws, A, C, regions=[R1, R2], **BEFORE)
    groups = [in_accounts(A, regions=[R1, R2]), in_accounts(C)]
    change = {**CHANGE, "stack_instances": groups, "purge_instances": True, "max_deletions": 1}
    ok(roll_out(change, through_wave=1, waves=[{"percent": 100}]))
    assert by_account(aws, "template", R2) == {A: NEW, C: OLD}


def test_an_old_definition_that_ansible_would_mask_is_refused_before_the_first_wave(aws, deployed, plan_waves):
    change = {**CHANGE, "no_echo_fingerprint_key": "Topic"}
    assert "Use a longer key" in aws.refuses(plan_waves, stack_set=change, waves=WAVES, rollback="previous")


@pytest.mark.parametrize("memory", ["eJwLzs9NLU5N", {"checksum": "v2-0"}, {"backup": None}], ids=str)
def test_a_damaged_memory_is_refused(aws, halted, plan_waves, memory):
    assert "memory" in aws.refuses(plan_waves, stack_set=CHANGE, rollback=BEFORE, rollback_when="now", memory=memory)
