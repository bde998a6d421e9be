import json
import re

import pytest
from ansible_collections.stacksets.aws.plugins.module_utils._documents.naming import Names
from ansible_collections.stacksets.aws.plugins.module_utils._documents.review import Review
from ansible_collections.stacksets.aws.plugins.module_utils._features.report.document import (
    Cell,
    Report,
    SetReport,
    state_of,
)
from ansible_collections.stacksets.aws.plugins.module_utils._features.report.options import read_plans
from ansible_collections.stacksets.aws.plugins.module_utils._features.report.run import report_text
from ansible_collections.stacksets.aws.plugins.module_utils._model.limits import DEFAULT_REGIONS
from ansible_collections.stacksets.aws.plugins.module_utils._model.live import Place
from markdown_it import MarkdownIt
from support.organization import AUDIT, DEV_APP, PROD_DATA, PROD_EU_APP, PROD_WEB
from support.previews import resource, stack
from support.pull_requests import Pipeline, deployed_organization, four_changes, twelve_sets
from support.reports import BASELINE, HOSTILE, deploy, deploy_with_trouble, hostile_fleet, report
from support.scenes import ok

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
    assert "stacksets.aws.repair" in path.read_text()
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
    assert result["summary"].startswith("The plan changes 1 of 1 stack set, and destroys nothing")
    assert all(text in path.read_text() for text in ("log-archive", "/Security", dry["plan"]["checksum"]))


def test_without_the_organization_there_are_ids_and_a_note(aws, path):
    deploy(aws)
    aws.world.inject("denied", times=None)
    assert "could not be read" in report(aws, path)["warnings"][0]
    text = path.read_text()
    assert (PROD_WEB in text, "prod-web" in text, "Account names and OUs are missing" in text) == (True, False, True)


def test_no_parameter_value_is_written_for_a_module_s_plan(aws, path):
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
    assert (plan.name, plan.work, plan.warnings) == ("a", {"update": {Place(DEV_APP, "us-east-1")}}, [])


def test_a_set_may_be_named_like_a_key_of_a_result():
    names = ["changed", "plan", "results", "stack_set"]
    assert [plan.name for plan in read_plans(dict.fromkeys(names, PLAN))] == names


def test_cut_incomplete_and_failed_plans_say_so(aws, path):
    cut = {**PLAN, "counts": {"to_update": 10200}, "truncated": True, "complete": False}
    result = report(aws, path, plans={"a": cut, "b": {"failed": True, "msg": "The template is missing."}})
    assert result["summary"].startswith("The plan cannot be applied.")
    for text in (
        "update 10,200",
        "cut: they show 1 of 10,200",
        "more accounts may be touched",
        "The template is missing.",
    ):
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
        ({"a": {**PLAN, "resources": [{"action": "<b>"}]}}, "plans.a has a damaged list"),
        ({"a": {**PLAN, "details": {"values": "text"}}}, "plans.a has a damaged list"),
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
    markup = {block.content.strip() for block in blocks if block.type == "html_block"}
    assert markup == {"<details><summary>10 instances</summary>", "</details>"}
    # A forge makes links and mentions of bare text.
    assert not [
        token.content for token in inline if token.type == "text" and re.search("@|://|<|\u202e", token.content)
    ]
    assert [token.content for token in inline if token.type == "code_inline"].count(HOSTILE) >= 6


@pytest.mark.parametrize(
    ("sets", "accounts", "ending"), [(40, 600, "more accounts (current)."), (1000, 1, "Read the HTML report.**")]
)
def test_markdown_fits_a_comment_and_says_what_it_leaves_out(sets, accounts, ending):
    cells = {Place(str(10**11 + n), region): Cell("current") for n in range(accounts) for region in DEFAULT_REGIONS}
    last = str(10**11 + accounts - 1)
    grid = {**cells, Place(last, "us-east-1"): Cell("failed")}
    items = [SetReport(f"set-{number}", "", (), grid, True, []) for number in range(sets)]
    text = report_text(Report("Fleet", "us-east-1", items, Review(), Names(None, frozenset())), markdown=True)
    assert len(text.encode()) <= 60_000
    assert text.endswith(f"{ending}\n")
    assert f"{sets:,} failed" in text
    assert f"| {last} |" in text


@pytest.fixture(scope="module")
def planned(tmp_path_factory):
    pipeline = deployed_organization(tmp_path_factory.mktemp("plan"))
    return pipeline, ok(pipeline.plan(four_changes(twelve_sets())))


def test_given_plan_json_the_report_has_every_line_of_the_comment(planned, tmp_path):
    pipeline, _result = planned
    ok(report(pipeline.aws, tmp_path / "r.md", plans=pipeline.text("plan.json")))
    comment = pipeline.text()
    assert all(text in comment for text in ("DATA LOSS", "New permissions", "parameters.Label", "```diff"))
    assert set(comment.splitlines()) - set((tmp_path / "r.md").read_text().splitlines()) == set()


def test_given_a_module_s_plans_the_report_has_the_top_of_the_comment(planned, tmp_path):
    pipeline, result = planned
    ok(report(pipeline.aws, tmp_path / "r.md", plans=result["plans"]))
    top = pipeline.text().partition("### Warnings")[0].partition("### `")[0]
    assert set(top.splitlines()) - set((tmp_path / "r.md").read_text().splitlines()) == set()


def test_a_replaced_bucket_is_a_loss_in_the_report(aws, path):
    deploy(aws, template_body=stack(Data=resource("S3::Bucket", BucketName="old")))
    dry = deploy(
        aws,
        template_body=stack(Data=resource("S3::Bucket", BucketName="new")),
        allow_destroy="Data",
        check_mode=True,
    )
    assert report(aws, path, plans=dry)["summary"].startswith("The plan changes 1 of 1 stack set, and loses data.")
    assert re.search("DATA LOSS.*replaces.*Data.*AWS::S3::Bucket.*all 10 instances", path.read_text())


def test_a_refused_plan_file_is_refused_in_the_report_and_named_values_are_masked(aws, path, tmp_path):
    deploy(aws)
    pipeline = Pipeline(aws, tmp_path)
    rules = [{"accounts": [DEV_APP], "parameter_overrides": {"RetentionDays": 1827}}]
    entry = {"name": "baseline", "parameters": {"RetentionDays": 3653}, "override_rules": rules}
    pipeline.plan([entry, {"name": "new"}])
    result = report(aws, path, plans=pipeline.data(), no_log_parameters="RetentionDays")
    assert result["summary"].startswith("The plan cannot be applied.")
    assert ("3653" in pipeline.text(), "parameters.RetentionDays" in path.read_text()) == (True, True)
    assert not re.search(r"\b(3653|1827)\b", path.read_text())
