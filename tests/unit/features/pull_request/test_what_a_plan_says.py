"""No headline says that all is well where it is not, and every apply leaves a trace."""

import json

import pytest
from support.exports import comments_in, entry_in, export
from support.organization import EMPTY
from support.pull_requests import Pipeline
from support.scenes import (
    BEFORE,
    CHANGE,
    NAME,
    OLD,
    R1,
    R2,
    WAVES,
    A,
    B,
    C,
    X,
    Y,
    failed,
    in_accounts,
    lacking,
    live,
    ok,
    self_managed,
    service_managed,
    warned,
)

CANARY = {**CHANGE, "update_targets": {"accounts": [C]}}
CALLER = "arn:aws:iam::111111111111:user/sandbox"


@pytest.fixture
def deployed(aws):
    return self_managed(aws, A, B, C, **BEFORE)


def headline(pipeline, name="plan.md"):
    return pipeline.text(name).splitlines()[0]


def exported(aws, folder):
    ok(export(aws, folder))
    return {**entry_in(folder), "template": str(folder / "files" / "baseline.yml")}


def test_instances_that_the_targets_no_longer_cover_are_named(deployed, pipeline):
    sets = [{**deployed, "stack_instances": [in_accounts(A)]}]
    ok(pipeline.plan(sets, fail_on_changes=True))
    assert pipeline.data()["plans"][NAME]["uncovered"] == {R1: [B, C]}
    assert "There is nothing to apply, but 2 instances are uncovered." in headline(pipeline)
    assert not lacking(pipeline.text(), "`prod-data`, `dev` in us-east-1", "purge_instances")
    ok(pipeline.apply(sets))
    assert ("uncovered" in headline(pipeline, "result.md"), "matches" in pipeline.text("result.md")) == (True, False)
    ok(pipeline.plan([{"name": NAME, **BEFORE}]))
    assert (pipeline.data()["plans"][NAME]["uncovered"], "changes nothing" in headline(pipeline)) == ({}, True)


def test_after_a_canary_the_result_and_the_next_plan_say_what_is_behind(deployed, pipeline):
    pipeline.merge([CANARY])
    assert ("2 instances are behind" in headline(pipeline, "result.md"), "matches" in pipeline.text("result.md")) == (
        True,
        False,
    )
    assert "needs attention" in failed(pipeline.plan([CANARY], fail_on_changes=True))["msg"]
    assert pipeline.data()["plans"][NAME]["attention"] == {"behind": 2, "inoperable": 0, "drifted": 0}
    ok(pipeline.plan([CHANGE]))
    assert pipeline.data()["plans"][NAME]["attention"]["behind"] == 0


def test_inoperable_and_drifted_instances_need_attention_and_a_suspended_account_does_not(aws, pipeline):
    sets = [service_managed(aws, X, Y)]
    aws.world.suspend_account(C)
    ok(aws.stack_set(name=NAME, force_update=True))
    ok(pipeline.plan(sets, fail_on_changes=True))
    aws.world.drift(NAME, B, R1, "Topic")
    aws.world.start_foreign_operation(NAME, 1, "DETECT_DRIFT")
    aws.world.clock.sleep(600)
    aws.world.make_inoperable(NAME, A, R1)
    failed(pipeline.plan(sets, fail_on_changes=True))
    assert "1 instance is inoperable and 1 instance is drifted" in headline(pipeline)


@pytest.mark.parametrize("source", ["the earlier plan", "a stack", "nowhere"])
def test_the_plan_for_the_rest_shows_the_values_that_it_ships(aws, deployed, pipeline, tmp_path, source):
    pipeline.merge([CANARY])
    rest = pipeline if source == "the earlier plan" else Pipeline(aws, tmp_path / "fresh")
    ok(rest.plan([CHANGE], member_role_name="OrganizationAccountAccessRole" if source == "a stack" else ""))
    assert f"| `parameters.P` | `{'(not known)' if source == 'nowhere' else 'old'}` | `new` |" in rest.text()
    assert ("+  Renamed:" in rest.text(), "No way back" in rest.text()) == (rest is pipeline, rest is not pipeline)


@pytest.mark.parametrize(
    ("edit", "goes"),
    [
        (lambda group: group.update(regions=[R1]), f"3 instances: {A} in {R2}"),
        (lambda group: group["deployment_targets"].update(exclude_accounts=[B]), f"2 instances: {B} in {R2}"),
        (
            lambda group: group["deployment_targets"]["organizational_unit_ids"].remove("/Empty"),
            f"the OU target {EMPTY}",
        ),
    ],
    ids=["a region", "an account", "an empty OU"],
)
def test_a_line_deleted_from_an_exported_file_shows_what_would_go(aws, pipeline, tmp_path, edit, goes):
    service_managed(aws, X, Y, EMPTY, regions=[R1, R2], auto_deployment={"enabled": True})
    entry = exported(aws, tmp_path)
    assert not ok(pipeline.plan([entry]))["changed"]
    edit(entry["stack_instances"][0])
    assert not lacking(failed(pipeline.plan([entry]))["msg"], "max_deletions is 0", goes)


def test_an_entry_that_is_not_known_whole_does_not_purge_and_says_why(aws, tmp_path):
    service_managed(aws, X)
    aws.world.inject("denied", service="organizations", times=-1)
    assert {"purge_instances", "max_deletions"}.isdisjoint(exported(aws, tmp_path))
    assert "no purge_instances and max_deletions, because the organization could not be read" in comments_in(tmp_path)


def test_deleted_override_rules_leave_the_overrides_and_the_plan_says_so(deployed, pipeline):
    pipeline.merge([{**deployed, "override_rules": [{"accounts": [A, B], "parameter_overrides": {"P": "own"}}]}])
    assert warned(ok(pipeline.plan([deployed])), "overrides of 2 instances stay", "override_rules: []")
    managing = {**deployed, "stack_instances": [in_accounts(A, B, parameter_overrides={"P": "own"}), in_accounts(C)]}
    assert ok(pipeline.plan([managing]))["warnings"] == []
    pipeline.merge([{**deployed, "override_rules": []}])
    assert ok(pipeline.plan([deployed]))["warnings"] == []


def test_the_files_say_who_ran_what_and_when(deployed, pipeline):
    ok(pipeline.plan([CHANGE], revision="0a1b2c3"))
    ok(pipeline.apply([CHANGE], revision="4d5e6f7", approved_by="@team <b>"))
    plan, result = pipeline.data(), pipeline.data("result.json")
    assert (plan["caller"], plan["revision"], result["revision"], result["approved_by"]) == (
        CALLER,
        "0a1b2c3",
        "4d5e6f7",
        "@team <b>",
    )
    assert f"Planned at `{plan['made_at']}` by `{CALLER}`, from the revision `0a1b2c3`." in pipeline.text()
    assert not lacking(pipeline.text("plan.html"), plan["made_at"], CALLER, "0a1b2c3")
    assert not lacking(pipeline.text("result.md"), result["made_at"], CALLER, "approved by `@team <b>`")


def test_each_apply_leaves_a_record_of_its_own(deployed, pipeline, tmp_path):
    record, sets = tmp_path / "record", [{**CHANGE, "waves": WAVES}]
    ok(pipeline.plan(sets))
    ok(pipeline.apply(sets, record=str(record), check_mode=True))
    assert not record.exists()
    for options in ({"through_wave": 1}, {"through_wave": 1}, {"rollback": True}):
        ok(pipeline.apply(sets, record=str(record), **options))
    failed(pipeline.apply(sets, record=str(record)))
    assert [sorted(path.name for path in folder.iterdir()) for folder in record.iterdir()] == [
        ["plan.json", "plan.md", "result.json", "result.md"]
    ] * 4
    assert sorted(json.loads(path.read_text())["changed"] for path in record.glob("*/result.json")) == [
        False,
        False,
        True,
        True,
    ]


def test_a_record_goes_to_s3_and_one_that_cannot_be_left_stops_the_apply(aws, aws_over_http, tmp_path):
    sandbox = aws_over_http.sandbox
    aws.world, aws.url, s3 = sandbox.world, sandbox.url, sandbox.client("s3")
    pipeline, sets = Pipeline(aws, tmp_path), [{"name": NAME, "template_body": OLD}]
    ok(pipeline.plan(sets))
    assert "there is no bucket 'records'" in failed(pipeline.apply(sets, record="s3://records/sets"))["msg"]
    assert live(aws) is None
    s3.create_bucket(Bucket="records")
    ok(pipeline.apply(sets, record="s3://records/sets"))
    keys = [item["Key"].split("/") for item in s3.list_objects_v2(Bucket="records")["Contents"]]
    assert [(key[0], key[2]) for key in keys] == [
        ("sets", f"{name}.{kind}") for name in ("plan", "result") for kind in ("json", "md")
    ]
