import json
import re

import pytest
from ansible_collections.stacksets.aws.plugins.module_utils._features.report.content import (
    Cell,
    Grid,
    Report,
    SetReport,
    state_of,
)
from ansible_collections.stacksets.aws.plugins.module_utils._features.report.given_plans import read_plans
from ansible_collections.stacksets.aws.plugins.module_utils._features.report.markdown import markdown_report
from ansible_collections.stacksets.aws.plugins.module_utils._model.live import Place
from ansible_collections.stacksets.aws.plugins.module_utils._model.regions import DEFAULT_REGIONS
from markdown_it import MarkdownIt
from support.organization import AUDIT, DEV_APP, PROD_DATA, PROD_EU_APP, PROD_WEB
from support.reports import BASELINE, HOSTILE, deploy, deploy_with_trouble, hostile_fleet, report

PLAN = {"stack_set": "update", "to_update": {"us-east-1": [DEV_APP]}, "counts": {"to_update": 1}}
RESULT = {"changed": True, "plan": PLAN, "stack_set": {"name": "a"}}


@pytest.fixture(params=["report.html", "report.md"])
def path(request, tmp_path):
    return tmp_path / "new folder" / request.param


def test_the_file_changes_with_the_fleet_and_only_then(aws, path):
    deploy(aws)
    aws.world.clear_calls()
    dry = report(aws, path, check_mode=True)
    assert not path.parent.exists()
    assert report(aws, path) == dry
    assert (dry["changed"], dry["summary"]) == (True, "All 10 instances are current.")
    written = path.stat()
    aws.world.clock.advance(86400)
    assert not report(aws, path)["changed"]
    assert (path.stat().st_ino, path.stat().st_mtime_ns) == (written.st_ino, written.st_mtime_ns)
    assert aws.world.writes() == []

    aws.world.make_inoperable("baseline", DEV_APP, "us-east-1")
    diff = report(aws, path)["diff"]
    assert "All 10 instances are current." in diff["before"]
    assert "Of 10 instances: 1 inoperable." in diff["after"]
    assert len(diff["after"]) < 2000
    assert "then delete the stack in its account" in path.read_text()
    assert list(path.parent.iterdir()) == [path]


def test_failures_are_grouped_with_their_cure(aws, path):
    deploy_with_trouble(aws)
    counts = report(aws, path)["counts"]
    assert [counts[key] for key in ("instances", "failed", "drifted", "current")] == [10, 2, 1, 7]
    text = path.read_text()
    assert text.count("The name of AuditLog is taken in the account.") == 1
    assert text.index("Of 10 instances: 2 failed, 1 drifted.") < text.index("is taken") < text.index("prod-web")


def test_markdown_lists_accounts_by_regions_with_trouble_first(aws, tmp_path):
    deploy_with_trouble(aws)
    report(aws, tmp_path / "r.md")
    assert (
        "| Account | OU | eu-west-1 | us-east-1 |\n| --- | --- | --- | --- |\n"
        f"| `prod-eu` {PROD_EU_APP} | `/Workloads/Prod EU` | ✕ Failed | ✕ Failed |\n"
        f"| `dev` {DEV_APP} | `/Workloads/Dev` | ≠ Drifted | ✓ Current |\n"
    ) in (tmp_path / "r.md").read_text()


def test_a_canary_leaves_the_rest_outdated_or_suspended(aws, path):
    deploy(aws)
    aws.world.suspend_account(PROD_DATA)
    aws.stack_set(name="baseline", parameters={"RetentionDays": 7}, update_targets={"accounts": [DEV_APP]})
    assert report(aws, path)["summary"] == "Of 10 instances: 6 outdated, 2 suspended."


def test_a_rollout_under_way_is_shown_and_not_waited_for(aws, path):
    aws.world.configure(operation_seconds=600)
    deploy(aws, wait=False)
    assert report(aws, path)["summary"] == "Of 10 instances: 10 running."


@pytest.mark.parametrize(
    ("status", "detailed", "busy", "state"),
    [
        ("OUTDATED", "PENDING", True, "running"),
        ("OUTDATED", "PENDING", False, "outdated"),
        ("OUTDATED", "CANCELLED", False, "outdated"),
        ("OUTDATED", "FAILED_IMPORT", False, "failed"),
        ("INOPERABLE", "FAILED", False, "inoperable"),
        ("CURRENT", "SKIPPED_SUSPENDED_ACCOUNT", False, "suspended"),
        ("CURRENT", None, False, "current"),
    ],
)
def test_statuses(status, detailed, busy, state):
    assert state_of(status, detailed, True, busy) == state


def test_sets_are_chosen_by_name_and_the_organization_is_read_once(aws, path):
    for name in ("one", "two", "three"):
        deploy(aws, name)
    aws.account = AUDIT
    aws.world.clear_calls()
    assert report(aws, path, stack_sets="one, two one", call_as="DELEGATED_ADMIN")["counts"]["stack_sets"] == 2
    assert len(aws.world.calls(action="ListAccounts")) == 1
    assert report(aws, path, stack_sets="", call_as="DELEGATED_ADMIN")["counts"]["stack_sets"] == 3


def test_a_missing_set_is_an_error_unless_it_may_yet_come(aws, path):
    deploy(aws)
    assert "Did you mean 'baseline'?" in report(aws, path, stack_sets="basline")["msg"]
    assert "no stack set basline" in report(aws, path, stack_sets="basline", check_mode=True)["warnings"][0]
    assert not path.exists()
    dry = deploy(aws, "new", ["/Security"], check_mode=True)
    result = report(aws, path, stack_sets="new", plans=dry)
    assert result["summary"].startswith("The plan changes 1 stack set. Instances: 4 to create.")
    assert all(text in path.read_text() for text in ("log-archive", "/Security", dry["plan"]["checksum"]))


def test_without_the_organization_there_are_ids_and_a_note(aws, path):
    deploy(aws)
    aws.world.inject("denied", times=None)
    assert "could not be read" in report(aws, path)["warnings"][0]
    text = path.read_text()
    assert (PROD_WEB in text, "prod-web" in text, "Account names and OUs are missing" in text) == (True, False, True)


def test_no_parameter_value_is_written(aws, path):
    template = BASELINE.replace(
        "Parameters:\n", "Parameters:\n  Token: {Type: String, NoEcho: true}\n  Host: {Type: String}\n"
    )
    result = deploy(aws, template_body=template, parameters={"Token": "hunter2-secret", "Host": "inner-host"})
    report(aws, path, plans=result)
    assert not re.search("hunter2|inner-host", path.read_text())


@pytest.mark.parametrize(
    "given",
    [
        {"a": PLAN},
        {"a": RESULT},
        json.dumps({"a": PLAN}),
        RESULT,
        [RESULT, {"changed": False, "skipped": True}],
        {"changed": True, "results": [RESULT]},
        {"changed": True, "plans": {"a": PLAN}},
        {**RESULT, "stack_set": None, "stack_set_name": "a"},
        {**RESULT, "stack_set": None, "item": {"name": "a"}},
    ],
)
def test_plans_come_in_every_form(given):
    (plan,) = read_plans(given)
    assert (plan.name, plan.grid.cells, plan.cut) == ("a", {Place(DEV_APP, "us-east-1"): Cell("update")}, False)


def test_a_set_may_be_named_like_a_key_of_a_result():
    names = ["changed", "plan", "results", "stack_set"]
    assert [plan.name for plan in read_plans(dict.fromkeys(names, PLAN))] == names


def test_cut_incomplete_and_failed_plans_say_so(aws, path):
    cut = {**PLAN, "counts": {"to_update": 10200}, "truncated": True, "complete": False}
    result = report(aws, path, plans={"a": cut, "b": {"failed": True, "msg": "The template is missing."}})
    assert result["summary"].startswith("1 task failed. The plan changes 1 stack set. Instances: 10,200 to update.")
    for text in ("cut: it shows 1 of 10,200", "more accounts may be touched", "The template is missing."):
        assert text in path.read_text()


@pytest.mark.parametrize(
    ("plans", "says"),
    [
        ("{not json", "plans could not be read as JSON"),
        (7, "plans is of type int"),
        ({"a": "text"}, "plans.a is of type str"),
        ({"a": {"to_create": {}}}, "plans.a has no stack_set"),
        ({"changed": False, "stdout": ""}, "returned no plan"),
        ({"a": {**PLAN, "stack_set": "<b>"}}, "plans.a.stack_set is none of"),
        ({"a": {**PLAN, "to_delete": [DEV_APP]}}, "plans.a.to_delete is no mapping"),
        ({"a": {**PLAN, "to_delete": {"<b>": [DEV_APP]}}}, "plans.a.to_delete is no mapping"),
        ({"a": {**PLAN, "to_delete": {"us-east-1": ["<b>"]}}}, "not an account id"),
        ({"a": {**PLAN, "counts": {"to_update": "many"}}}, "plans.a.counts"),
        ({"a": {**PLAN, "changes": 3}}, "plans.a.changes"),
    ],
)
def test_what_is_no_plan_is_refused(aws, tmp_path, plans, says):
    assert says in report(aws, tmp_path / "r.md", plans=plans)["msg"]
    assert (aws.world.calls(), list(tmp_path.iterdir())) == ([], [])


def test_a_bad_path_is_refused(aws, tmp_path):
    (tmp_path / "folder.md").mkdir()
    (tmp_path / "file").touch()
    assert "ends in .html or .md" in report(aws, tmp_path / "r.pdf")["msg"]
    assert "is a folder" in report(aws, tmp_path / "folder.md")["msg"]
    assert "could not write" in report(aws, tmp_path / "file/r.md")["msg"]


def test_hostile_text_stays_text_in_markdown(tmp_path):
    aws, arguments = hostile_fleet()
    report(aws, tmp_path / "r.md", **arguments)
    blocks = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse((tmp_path / "r.md").read_text())
    inline = [child for block in blocks for child in block.children or ()]
    assert {token.type for token in inline} == {"text", "code_inline", "strong_open", "strong_close"}
    assert "html_block" not in {block.type for block in blocks}
    # A forge makes links and mentions of bare text.
    assert not [
        token.content for token in inline if token.type == "text" and re.search("@|://|<|\u202e", token.content)
    ]
    # The plan's name twice, its message, change, OU target and checksum; the account in two tables and a failure.
    assert [token.content for token in inline if token.type == "code_inline"].count(HOSTILE) == 9


@pytest.mark.parametrize(
    ("sets", "accounts", "ending"), [(40, 600, "more accounts (current)._"), (1000, 1, "everything._")]
)
def test_markdown_fits_a_comment_and_says_what_it_leaves_out(sets, accounts, ending):
    cells = {Place(str(10**11 + n), region): Cell("current") for n in range(accounts) for region in DEFAULT_REGIONS}
    last = str(10**11 + accounts - 1)
    grid = Grid({**cells, Place(last, "us-east-1"): Cell("failed")})
    items = [SetReport(f"set-{number}", "", (), grid, True, []) for number in range(sets)]
    text = markdown_report(Report("Fleet", "us-east-1", items))
    assert len(text.encode()) <= 60_000
    assert text.endswith(f"{ending}\n")
    assert f"{sets:,} failed" in text
    assert f"| {last} |" in text
