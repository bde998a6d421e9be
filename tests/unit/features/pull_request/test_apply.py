"""`apply` does what a saved plan holds, or nothing."""

import json

import pytest
from support.organization import AUDIT
from support.pull_requests import TOPIC, Pipeline, stack_set
from support.scenes import R2, A, B, X, Y, before_call, failed, in_accounts, lacking, live, ok


def sets(label="second"):
    return [stack_set(name, TOPIC, unit, parameters={"Label": label}) for name, unit in (("one", X), ("two", Y))]


def labels(aws, name):
    return {item["parameters"]["Label"] for item in live(aws, name)["instances"]}


@pytest.fixture
def planned(pipeline):
    pipeline.merge(sets("first"))
    ok(pipeline.plan(sets()))
    return pipeline


def refusal(pipeline, stack_sets, **options):
    message = failed(pipeline.apply(stack_sets, **options))["msg"]
    assert pipeline.aws.world.writes() == []
    assert pipeline.text("result.md").startswith("## Nothing was applied.")
    assert (pipeline.data("result.json")["failed"], pipeline.data("result.json")["changed"]) == (True, False)
    return message


def test_a_plan_writes_nothing_to_aws_and_is_saved_whole(aws, pipeline):
    ok(aws.stack_set(name="stray", template_body=TOPIC))
    result = ok(pipeline.plan(sets()))
    data = pipeline.data()
    assert aws.world.writes() == []
    assert (data["version"], data["changed"], data["destructive"], data["unlisted"]) == (2, True, False, ["stray"])
    assert data["checksums"] == result["checksums"]
    for name, plan in result["plans"].items():
        assert {key: data["plans"][name][key] for key in plan} == plan
        assert data["plans"][name].keys() - plan.keys() == {
            "uncovered",
            "attention",
            "rollback",
            "old_overrides",
            "details",
        }
    assert "In AWS, but not in the variables file: `stray`." in pipeline.text()


def test_the_plan_is_applied_and_a_rerun_is_idle(aws, planned):
    assert ok(planned.apply(sets()))["changed"]
    assert labels(aws, "one") == labels(aws, "two") == {"second"}
    assert not lacking(planned.text("result.md"), "The plan is applied.", "changed parameters; updated all 4")
    assert planned.data("result.json")["stack_sets"]["one"]["status"] == "changed"
    assert (ok(planned.apply(sets()))["changed"], aws.world.writes()) == (False, [])
    assert planned.text("result.md").startswith("## Nothing was left to apply.")


def test_check_mode_writes_no_file_and_still_checks_the_approval(aws, planned, tmp_path):
    assert ok(planned.apply(sets(), check_mode=True))["changed"]
    assert "something else" in failed(planned.apply(sets("third"), check_mode=True))["msg"]
    ok(planned.plan(sets(), plan_dir=str(tmp_path / "other"), check_mode=True))
    assert not any(path.exists() for path in (planned.folder / "result.md", tmp_path / "other"))
    assert labels(aws, "one") == {"first"}


def test_one_void_approval_stops_every_set(aws, planned):
    ok(aws.stack_set(name="two", parameters={"Label": "hotfix"}))
    assert "someone else has changed" in refusal(planned, sets())
    assert not lacking(planned.text("result.md"), "This plan no longer holds", "stacksets.aws.plan", "`two`")


def test_a_rerun_after_a_failure_finishes_the_work(aws, planned):
    ordered = [sets()[0], {**sets()[1], "after": ["one"]}]
    aws.world.fail_account(B, "No room for @team", times=1)
    failed(planned.apply(ordered))
    told = ("applied in part", "1 failed, 1 skipped", "`prod-data`", "`No room for @team`", "same plan file")
    assert not lacking(planned.text("result.md"), *told)
    ok(planned.apply(ordered))
    assert labels(aws, "one") == labels(aws, "two") == {"second"}


def test_a_run_that_is_killed_leaves_no_result_of_an_earlier_one(aws, planned, monkeypatch):
    def die(seconds):
        raise KeyboardInterrupt

    monkeypatch.setattr(aws.world.clock, "sleep", die)
    with pytest.raises(KeyboardInterrupt):
        planned.apply(sets())
    assert not lacking(planned.text("result.md"), "may be applied in part", "same plan file")


def test_operations_that_are_left_running_are_not_reported_as_done(aws, planned):
    aws.world.configure(operation_seconds=600)
    ok(planned.apply(sets(), wait=False))
    assert not lacking(planned.text("result.md"), "is being applied", "in progress", "To wait")


def test_a_plan_for_other_sets_is_refused(planned):
    assert "only the plan has two" in refusal(planned, sets()[:1])
    assert "only the variables file has three" in refusal(planned, [*sets(), stack_set("three", TOPIC, X)])


def test_a_plan_of_another_account_or_region_is_refused(aws, pipeline):
    new = [{"name": "new", "template_body": TOPIC, "stack_instances": [in_accounts(A)]}]
    ok(pipeline.plan(new))
    assert not lacking(refusal(pipeline, new, region=R2), "another account or region", R2)
    assert not lacking(refusal(pipeline, [{**new[0], "region": R2}]), "another account or region", R2)
    aws.account = AUDIT
    assert not lacking(refusal(pipeline, new), "another account or region", AUDIT)


def edited(**changes):
    return lambda text: json.dumps({**json.loads(text), **changes})


@pytest.mark.parametrize(
    ("edit", "says"),
    [
        (lambda text: "", "is not JSON"),
        (lambda text: text[: len(text) // 2], "is not JSON"),
        (lambda text: "[" * 100_000, "is not JSON"),
        (lambda text: "[]", "is not a plan"),
        (lambda text: "{}", "is not a plan"),
        (edited(version=3), "Upgrade"),
        (edited(version="1"), "is not a plan"),
        (edited(checksums={}, plans={}), "is not a plan"),
        (edited(checksums={"one": "", "two": None}), "is not a plan"),
        (edited(checksums=["one", "two"]), "is not a plan"),
        (edited(homes={}), "is not a plan"),
        (edited(plans={"one": {}, "two": 3}), "is not a plan"),
        (lambda text: text.replace("v2-", "v1-"), "is not a plan"),
    ],
)
def test_a_damaged_plan_is_refused(planned, edit, says):
    (planned.folder / "plan.json").write_text(edit(planned.text("plan.json")))
    assert says in refusal(planned, sets())


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_plan_that_windows_has_saved_again_is_the_same_plan(planned, encoding):
    (planned.folder / "plan.json").write_text(planned.text("plan.json"), encoding, newline="\r\n")
    assert ok(planned.apply(sets()))["changed"]


def test_a_missing_plan_is_refused_and_no_folder_is_made_for_it(aws, planned, tmp_path):
    assert "is not JSON" in refusal(planned, sets(), plan_file=str(planned.folder / "plan.md"))
    assert "cannot be read" in refusal(planned, sets(), plan_file=str(planned.folder / "plna.json"))
    assert "cannot be read" in failed(planned.apply(sets(), plan_file=str(tmp_path / "gone" / "plan.json")))["msg"]
    assert not (tmp_path / "gone").exists()


def test_a_plan_that_failed_replaces_the_earlier_one_and_approves_nothing(planned):
    failed(planned.plan([sets()[0], {**sets()[1], "parameters": {"Lable": "x"}}]))
    assert planned.data()["checksums"] == {}
    assert "a plan that failed" in refusal(planned, sets())


def test_what_no_earlier_task_can_supply_fails_the_plan(pipeline):
    assert "no stack set 'missing'" in failed(pipeline.plan([{"name": "missing"}]))["msg"]


def test_fail_on_changes_fails_a_plan_that_can_still_be_applied(planned):
    assert "fail_on_changes" in failed(planned.plan(sets(), fail_on_changes=True))["msg"]
    ok(planned.apply(sets()))
    assert not ok(planned.plan(sets(), fail_on_changes=True))["changed"]
    assert planned.text().startswith("## The plan changes nothing.")


def test_a_folder_that_cannot_be_written_is_named(pipeline, tmp_path):
    (tmp_path / "file").touch()
    assert "plan_dir: could not write" in failed(pipeline.plan(sets(), plan_dir=str(tmp_path / "file")))["msg"]


def test_a_set_that_takes_an_output_is_planned_and_applied_before_either_exists(aws, pipeline):
    source = {"name": "one", "template_body": TOPIC + "Outputs: {Label: {Value: !Ref Label}}\n"}
    taking = {**sets()[1], "parameters": {"Label": {"stack_set": "one", "output": "Label"}}}
    pipeline.merge([{**source, "stack_instances": [in_accounts(A)]}, taking], outputs_role_name="Reader")
    assert ("is not known yet" in pipeline.text(), labels(aws, "two")) == (True, {"first"})


def test_the_loser_of_two_plans_that_are_applied_at_once_has_applied_nothing(aws, tmp_path, monkeypatch):
    first, second = Pipeline(aws, tmp_path / "first"), Pipeline(aws, tmp_path / "second")
    first.merge([stack_set("one", TOPIC, "/Workloads")])
    ours, theirs = ([stack_set("one", TOPIC, "/Workloads", parameters={"Label": text})] for text in ("ours", "theirs"))
    ok(first.plan(ours))
    ok(second.plan(theirs))
    # The first read of the set is the dry run that every apply begins with.
    before_call(aws, monkeypatch, "DescribeStackSet", lambda: ok(second.apply(theirs)), skip=1)
    result = failed(first.apply(ours))
    assert (result["approval_void"], result["review"][0]) == (True, "Nothing was applied.")
    assert first.text("result.md").startswith("## Nothing was applied.")
    assert aws.world.snapshot("one")["parameters"] == {"Label": "theirs"}


def test_a_new_plan_removes_the_result_of_the_one_before(aws, tmp_path):
    pipeline, sets = Pipeline(aws, tmp_path), [stack_set("one", TOPIC, "/Workloads")]
    pipeline.merge(sets)
    assert {"result.md", "result.json"} <= {path.name for path in tmp_path.iterdir()}
    ok(pipeline.plan(sets))
    assert {path.name for path in tmp_path.iterdir()} == {"plan.md", "plan.html", "plan.json"}


def test_the_plan_s_folder_stands_for_its_file(aws, tmp_path):
    pipeline, sets = Pipeline(aws, tmp_path / "plan"), [stack_set("one", TOPIC, "/Workloads")]
    ok(pipeline.plan(sets))
    assert ok(pipeline.apply(sets, plan_file=str(pipeline.folder)))["folder"] == str(pipeline.folder)
    assert (pipeline.data("result.json")["changed"], list(tmp_path.iterdir())) == (True, [pipeline.folder])
