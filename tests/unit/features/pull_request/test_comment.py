"""plan.md, as its reviewer reads it."""

import re

import pytest
from markdown_it import MarkdownIt
from stacksets_sandbox import ManualClock, World
from support.fleet_fixtures import deploying, planning_waves
from support.harness import Harness
from support.previews import UNGUARDED
from support.pull_requests import (
    BASELINE,
    TOPIC,
    Pipeline,
    deployed_organization,
    four_changes,
    organization,
    stack_set,
    twelve_sets,
)
from support.scenes import OTHER_SECRET, R1, SECRET, A, X, failed, in_accounts, in_units, lacking, ok, template

GITHUB_LIMIT = 65_536
HOSTILE = "@team #1 GH-2 <img src=x> [a](http://e.test) www.e.test `x` | **b** :tada: </details> a@e.test"


def top(text):
    return "\n".join(text.splitlines()[:40])


def keys(count, prefix="Key", kind="AWS::KMS::Key"):
    return {"Resources": {f"{prefix}{number}": {"Type": kind} for number in range(count)}}


@pytest.fixture(scope="module")
def twelve(tmp_path_factory):
    return deployed_organization(tmp_path_factory.mktemp("plan"))


def test_four_changes_to_twelve_sets_read_in_a_minute(twelve):
    ok(twelve.plan(four_changes(twelve_sets())))
    text = twelve.text()
    assert text.startswith("## The plan changes 4 of 12 stack sets, and loses data.\n")
    in_order = (
        "| `baseline` | template | update all 240 | 1 to replace, 1 to modify |",
        "| `budget` | instances only | delete 120 (`/Workloads/Dev`, `/Workloads/Staging` in eu-west-1, us-east-1) |",
        "| `backup` | instances only | create 5 (`/Security` in us-east-1) | 1 to add |",
        "Unchanged: `config`, `dns`, `guard`, `network`, `patching`, `quota`, `scan`, `trail`.",
        "**DATA LOSS**: `baseline` replaces `Logs` (`AWS::Logs::LogGroup`) in 40 instances (`/Workloads/Prod`",
        "`budget` deletes the stacks of 120 instances",
        "`Reader` gains `allow s3:* on *` in 240 instances",
        "### Warnings",
    )
    assert sorted(in_order, key=top(text).index) == list(in_order)
    assert not lacking(
        text,
        "| `parameters.Label` | `first` | `second` | the set |",
        "| `override Suffix` | the set's value | `prod` | 40 (`/Workloads/Prod` in eu-west-1) |",
        '+            Statement: [{Effect: Allow, Action: ["logs:GetLogEvents", "s3:*"]',
        "<details><summary>240 instances</summary>",
    )
    assert (len(text.splitlines()) < 150, "Data may be lost" in text, twelve.data()["destructive"]) == (
        True,
        False,
        True,
    )


def test_a_refusal_is_a_comment_with_its_cures_and_the_rest_of_the_plan(twelve):
    sets = four_changes(twelve_sets())
    del sets[0]["allow_destroy"]
    failed(twelve.plan(sets))
    told = (
        "## The plan cannot be applied.",
        "**refused**",
        "UpdateReplacePolicy: Retain",
        "allow_destroy",
        "DATA LOSS",
    )
    assert not lacking(top(twelve.text()), *told, "| `alerts` | parameters |")


def test_twelve_sets_that_all_lose_and_gain_still_fit_the_first_40_lines(twelve):
    role = BASELINE[BASELINE.index("  Reader:") :]
    bucket = "  Named: {Type: AWS::S3::Bucket, Properties: {BucketName: taken}}\n"
    body = f"Resources:\n{role}{bucket}"
    sets = [
        {**entry, "template_body": body, "parameters": {}, "capabilities": ["CAPABILITY_IAM"]}
        for entry in twelve_sets()
    ]
    ok(twelve.plan(sets, operation_preferences={}, **UNGUARDED))
    head = top(twelve.text())
    assert not lacking(
        head, *(f"| `{entry['name']}` |" for entry in sets), "DATA LOSS", "### New permissions", "### Problems"
    )
    assert re.search(r"### Warnings\n- .+", head)
    assert twelve.text().count("deletes `Topic`") == 11


def test_one_change_to_1200_instances_takes_under_150_lines(tmp_path):
    pipeline = Pipeline(Harness(World(organization(5), ManualClock())), tmp_path)
    pipeline.merge([stack_set("wide", keys(1), "/")])
    ok(
        pipeline.plan(
            [stack_set("wide", keys(200, kind="AWS::SNS::Topic", prefix="Topic"), "/", tags={"a": "b"})], **UNGUARDED
        )
    )
    assert (len(pipeline.text().splitlines()) < 150, "update all 1,200" in pipeline.text()) == (True, True)
    assert pipeline.text("plan.html").count("Topic199") == 2


@pytest.mark.parametrize(("sets", "resources", "named"), [(3, 150, True), (40, 60, True), (30, 160, False)])
def test_any_plan_fits_a_comment_and_no_loss_is_cut(pipeline, sets, resources, named):
    def entries(body):
        return [{"name": f"set-{n}", "template_body": body, "stack_instances": [in_accounts(A)]} for n in range(sets)]

    pipeline.merge(entries(keys(resources, "AuditKeyNo")))
    ok(pipeline.plan(entries(keys(1, "Other")), **UNGUARDED))
    text = pipeline.text()
    assert (len(text.encode()) < GITHUB_LIMIT, "DATA LOSS" in top(text)) == (True, True)
    for number in range(sets):
        assert f"**DATA LOSS** in `set-{number}`: {resources} stateful resources" in text
    assert (text.count(f"`AuditKeyNo{resources - 1}`") >= sets) == named
    assert pipeline.text("plan.html").count("DATA LOSS</strong>") == sets * resources


def test_long_values_are_shown_where_they_differ(pipeline):
    shared = "x" * 1000
    pipeline.merge([stack_set("one", TOPIC, X, parameters={"Label": f"{shared}old"})])
    ok(pipeline.plan([stack_set("one", TOPIC, X, parameters={"Label": f"{shared}new "})]))
    assert not lacking(pipeline.text(), "xold`", "xnew '`")


def test_an_error_before_any_set_is_planned_is_a_comment_too(pipeline):
    failed(pipeline.plan([stack_set("one", TOPIC, X, regoin="x")]))
    assert not lacking(pipeline.text(), "cannot be applied", "Nothing was planned", "Did you mean")
    assert (pipeline.data()["errors"] != [], "Did you mean" in pipeline.text("plan.html")) == (True, True)


def test_a_caller_who_may_not_read_the_organization_gets_a_plan_by_account_id(aws, pipeline):
    aws.world.inject("denied", service="organizations", times=None)
    aws.world.inject("denied", "ListStackSets", times=None)
    ok(pipeline.plan([{"name": "one", "template_body": TOPIC, "stack_instances": [in_accounts(A)]}]))
    assert not lacking(pipeline.text(), f"create 1 (`{A}` in us-east-1)", "cloudformation:ListStackSets")


def live_text(markdown):
    """All that a forge would render as something other than a code span or a code block."""
    tokens = MarkdownIt("commonmark").enable("table").parse(markdown)
    inline = [child for token in tokens for child in token.children or ()]
    assert {token.type for token in inline} <= {"text", "code_inline", "strong_open", "strong_close"}
    blocks = [token.content.strip() for token in tokens if token.type == "html_block"]
    assert all(re.fullmatch(r"<details><summary>[\w ,:]+</summary>|</details>", block) for block in blocks)
    return " ".join(token.content for token in inline if token.type == "text")


def test_nothing_that_users_or_aws_wrote_comes_alive(tmp_path):
    unit = {"name": HOSTILE, "accounts": [{"id": A, "name": HOSTILE[:50]}, {"id": "123456789012", "name": "@b"}]}
    tree = {"management_account": "111111111111", "accounts": [{"id": "111111111111"}], "organizational_units": [unit]}
    pipeline = Pipeline(Harness(World(tree, ManualClock())), tmp_path)
    (root,) = pipeline.aws.world.call("organizations", "ListRoots")["Roots"]
    (unit,) = pipeline.aws.world.call("organizations", "ListOrganizationalUnitsForParent", {"ParentId": root["Id"]})[
        "OrganizationalUnits"
    ]
    body = f"Description: |\n  {HOSTILE}\n  ```\n  /merge\n{TOPIC}"
    groups = [in_units(unit["Id"], overrides={"Label": f"{HOSTILE}\n/approve"})]
    sets = [stack_set("one", body, description=HOSTILE, parameters={"Label": HOSTILE}, stack_instances=groups)]
    ok(pipeline.plan(sets))
    texts = [pipeline.text()]
    pipeline.aws.world.fail_account(A, f"{HOSTILE}\n/close")
    failed(pipeline.apply(sets))
    texts.append(pipeline.text("result.md"))
    failed(pipeline.plan([{**sets[0], "capabilities": [HOSTILE]}]))
    for text in (*texts, pipeline.text()):
        assert "@team" in text
        assert not re.search(r"[@#<>|\[\]*`]|GH-2|e\.test|:tada:", live_text(text)), text
        assert not re.search(r"^\s*/", text, re.MULTILINE)


def test_no_hidden_value_reaches_a_file(aws, pipeline):
    def sets(secret, default):
        body = template(Token={"NoEcho": True, "Default": default}, Quiet={"Default": f"quiet-{default}"})
        values = {"Token": secret, "Quiet": f"quiet-{secret}"}
        groups = [in_accounts(A, parameter_overrides={name: f"{value}-own" for name, value in values.items()})]
        hiding = {"no_log_parameters": ["Quiet"], "no_echo_fingerprint_key": "fingerprint-key"}
        return [{"name": "one", "template_body": body, "parameters": values, "stack_instances": groups, **hiding}]

    pipeline.merge(sets(SECRET, "first-default"))
    ok(pipeline.plan(sets(OTHER_SECRET, "second-default")))
    aws.world.fail_account(A, f"Cannot use {OTHER_SECRET}-own")
    failed(pipeline.apply(sets(OTHER_SECRET, "second-default")))
    written = "".join(path.read_text("utf-8") for path in pipeline.folder.iterdir())
    assert len(list(pipeline.folder.iterdir())) == 5
    assert [text for text in (SECRET, OTHER_SECRET, "-default", "fingerprint-key") if text in written] == []
    assert not lacking(
        pipeline.text(), "NoEcho values are sent for Token", "hidden parameter Quiet", "`override Token`"
    )


def test_a_dry_run_of_deploy_or_rollout_ends_with_the_same_summary(aws, pipeline):
    pipeline.merge([stack_set("one", keys(1), X)])
    change = stack_set("one", keys(1, "Renamed"), X, allow_destroy="Key0")
    lines = ok(pipeline.plan([change]))["review"]
    assert lines[0] == "The plan changes 1 of 1 stack set, and loses data."
    assert ok(deploying(aws)(stack_sets=[change], check_mode=True))["review"] == lines
    assert ok(planning_waves(aws)(stack_set=change, waves=[{"regions": [R1]}], check_mode=True))["review"][
        : len(lines) + 1
    ] == [*lines, "Waves:"]


@pytest.mark.parametrize("in_a_rule", [False, True])
def test_the_headline_says_that_a_tag_matches_no_account(pipeline, in_a_rule):
    entry, tags = stack_set("one", template(), X), {"account_tags": {"env": "prdo"}}
    pipeline.merge([entry])
    if in_a_rule:
        entry["override_rules"] = [{**tags, "parameter_overrides": {"P": "x"}}]
    else:
        entry["stack_instances"][0]["deployment_targets"].update(tags)
    assert ok(pipeline.plan([entry]))["review"][0].endswith(". The account_tags of one match no account.")


@pytest.mark.parametrize("now_hidden", [{"no_log_parameters": "New"}, {"no_log_parameters": "Olt"}, {}], ids=str)
def test_the_old_value_of_a_hidden_parameter_that_is_renamed_or_misspelt_is_in_no_file(pipeline, now_hidden):
    def entry(name, rules, value, **options):
        body, groups = template(**{name: rules}), [in_accounts(A, parameter_overrides={name: f"{value}-override"})]
        return {"name": "one", "template_body": body, "parameters": {name: value}, "stack_instances": groups, **options}

    pipeline.merge([entry("Old", {"Default": f"{SECRET}-default"}, SECRET, no_log_parameters="Old")])
    rules = {} if now_hidden else {"NoEcho": True}
    name = "Old" if "Olt" in now_hidden.values() else "New"
    results = [run([entry(name, rules, OTHER_SECRET, **now_hidden)]) for run in (pipeline.plan, pipeline.apply)]
    assert [result["failed"] for result in results] == [name == "Old"] * 2
    written = repr([results, *(path.read_text() for path in pipeline.folder.iterdir())])
    assert (SECRET in written, OTHER_SECRET in written) == (False, False)
