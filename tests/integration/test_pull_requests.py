"""The playbooks plan and apply, by the commands of the manual and of the pipelines in examples/pull-requests."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from stacksets_sandbox import Sandbox
from support.forges import HEAD, MERGE, TOKEN, running_forge
from support.playbooks import ROOT, environment, run_playbook

EXAMPLE = ROOT / "examples" / "pull-requests"
WORKFLOW, GITLAB_CI = EXAMPLE / ".github" / "workflows" / "stacksets.yml", EXAMPLE / ".gitlab-ci.yml"
SECRET = "correct-horse-battery"


@pytest.fixture
def sandbox():
    with Sandbox() as running:
        running.world.configure(operation_seconds=0.05)
        yield running


def shell(command, folder, env):
    finished = subprocess.run(
        ["sh", "-ec", command],
        cwd=folder,
        env=env,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        check=False,
    )
    assert "Traceback" not in finished.stdout + finished.stderr, finished.stderr
    return finished


def retention(sandbox):
    return {item["parameters"]["RetentionDays"] for item in sandbox.world.snapshot("audit-log")["instances"]}


def test_the_manual_leads_from_an_empty_repository_to_a_merged_plan(sandbox, tmp_path):
    page = (ROOT / "docs" / "pull-requests.md").read_text()
    blocks = re.findall(r"^```console\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
    commands = [line.removeprefix("$ ") for block in blocks for line in block.splitlines() if line.startswith("$ ")]
    # The test has a sandbox already.
    commands = [command for command in commands if "stacksets-sandbox" not in command]
    author = {f"GIT_{who}_{what}": "tests@example.com" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")}
    finished = shell("\n".join(commands), tmp_path, {**environment(sandbox), **author, "clone": str(ROOT)})
    assert finished.returncode == 0, finished.stdout + finished.stderr
    assert retention(sandbox) == {"365"}
    assert "## The plan is applied." in finished.stdout
    comment = (tmp_path / "platform" / "stacksets-plan" / "plan.md").read_text()
    shown = re.search(r"^````markdown\n(.*?)^````", (ROOT / "README.md").read_text(), re.MULTILINE | re.DOTALL)
    assert shown[1] == re.sub(r"Planned at `.*?`", "Planned at `2027-01-15T08:00:00Z`", comment)


@pytest.mark.parametrize(("schema", "file"), [("github-workflows", WORKFLOW), ("gitlab-ci", GITLAB_CI)])
def test_a_pipeline_fits_its_forge_s_published_schema(schema, file):
    checker = Path(sys.executable).with_name("check-jsonschema")
    finished = subprocess.run([checker, "--builtin-schema", f"vendor.{schema}", file], capture_output=True, check=False)
    assert finished.returncode == 0, finished.stdout


def github_job(name, forge):
    """Yield each command with its variables, and whether it runs after a failure too. None is the upload."""
    by_hand = name == "go-back"
    expressions = {
        "${{ github.token }}": TOKEN,
        "${{ github.event.pull_request.number }}": "7",
        "${{ github.event.pull_request.head.sha }}": HEAD,
        "${{ inputs.pull_request }}": " #7" if by_hand else "",
    }
    given = {"GITHUB_API_URL": forge.url, "GITHUB_REPOSITORY": "org/repo", "GITHUB_SHA": MERGE, "GITHUB_JOB": name}
    given.update(
        GITHUB_RUN_ID="9", GITHUB_OUTPUT="outputs", GITHUB_EVENT_NAME="workflow_dispatch" if by_hand else "push"
    )
    for step in yaml.safe_load(WORKFLOW.read_text())["jobs"][name]["steps"]:
        own = {key: expressions[value] for key, value in step.get("env", {}).items()}
        if "run" in step or "upload-artifact" in step["uses"]:
            yield step.get("run"), {**given, **own}, "if" in step


def gitlab_job(name, forge):
    jobs = yaml.safe_load(GITLAB_CI.read_text())
    job = {**jobs.get(jobs[name].get("extends"), {}), **jobs[name]}
    assert (job.get("when") == "manual") == (name in ("rest", "go-back"))
    given = {"GITLAB_CI": "true", "CI_API_V4_URL": forge.url, "CI_PROJECT_ID": "1", "GITLAB_TOKEN": TOKEN}
    given.update(CI_JOB_NAME=name, GITLAB_USER_LOGIN="reviewer")
    given.update({"CI_MERGE_REQUEST_IID": "7", "CI_COMMIT_SHA": HEAD} if name == "plan" else {"CI_COMMIT_SHA": MERGE})
    yield from ((command, given, False) for command in job["script"])
    yield from ((command, given, True) for command in job["after_script"])
    if name == "plan":
        yield None, given, job["artifacts"]["when"] == "always"


def test_no_apply_on_github_is_dropped_from_the_queue_or_outlasts_its_credentials():
    jobs = yaml.safe_load(WORKFLOW.read_text())["jobs"]
    assert [jobs[name]["concurrency"].get("queue") for name in ("first-wave", "rest")] == ["max", "max"]
    for name in ("plan", "first-wave", "rest", "go-back"):
        (role,) = (step["with"] for step in jobs[name]["steps"] if "role-to-assume" in step.get("with", {}))
        assert jobs[name]["timeout-minutes"] * 60 <= role.get("role-duration-seconds", 3600)


@pytest.mark.parametrize("steps_of", [github_job, gitlab_job])
def test_a_pipeline_applies_the_first_wave_and_then_the_rest_and_goes_back(sandbox, tmp_path, steps_of):
    ours = {
        key: value for key, value in environment(sandbox).items() if not key.startswith(("GITHUB", "GITLAB", "CI_"))
    }

    def run_job(name, edit=lambda text: text):
        """Each job has a checkout of its own. The tests' own Ansible takes the place of ci/install."""
        checkout, succeeded = tmp_path / "checkout", True
        shutil.rmtree(checkout, ignore_errors=True)
        shutil.copytree(EXAMPLE, checkout)
        (checkout / "stacksets.yml").write_text(edit((EXAMPLE / "stacksets.yml").read_text()))
        for command, variables, always in steps_of(name, forge):
            if command is None and (succeeded or always):
                forge.artifact = {path.name: path.read_bytes() for path in checkout.glob("stacksets-plan/*")}
            elif command != "sh ci/install" and (succeeded or always):
                succeeded &= shell(command, checkout, {**ours, **variables}).returncode == 0
        if name == "plan":
            forge.succeeded = succeeded
        return succeeded

    with running_forge() as forge:
        assert not run_job("plan", lambda text: text.replace("audit-log.yml", "gone.yml"))
        (comment,) = forge.own_comments
        assert ("cannot be applied" in comment, "gone.yml" in comment) == (True, True)
        forge.merged = True
        assert not run_job("first-wave")

        variables = {"stacksets_vars_file": str(tmp_path / "before.yml"), "deploy_files_dir": str(EXAMPLE)}
        (tmp_path / "before.yml").write_text((EXAMPLE / "stacksets.yml").read_text().replace("30", "7"))
        run_playbook(sandbox, "stacksets.aws.deploy", variables=variables)
        sandbox.world.clear_calls()
        assert run_job("plan")
        assert f"from the revision `{HEAD}`" in forge.own_comments[0]
        assert forge.own_comments[0].startswith("## The plan changes 1 of 1 stack set")
        assert not run_job("first-wave", lambda text: text.replace("30", "60"))
        assert ("no longer holds" in forge.own_comments[1], sandbox.world.writes()) == (True, [])

        assert run_job("first-wave")
        assert ("1 wave left" in forge.own_comments[1], retention(sandbox)) == (True, {"7", "30"})
        if steps_of is github_job:
            assert (tmp_path / "checkout" / "outputs").read_text() == "waves_left=1\n"
            assert (run_job("rest"), retention(sandbox)) == (False, {"7", "30"})
        forge.reviews = [{"state": "approved", "environments": [{"name": "approval"}], "user": {"login": "reviewer"}}]
        assert run_job("rest")
        _plan, result = forge.own_comments
        assert (result.startswith("## The plan is applied."), retention(sandbox)) == (True, {"30"})
        assert f"`{MERGE}`, approved by `reviewer`" in result

        assert run_job("go-back")
        assert (forge.own_comments[1].startswith("## The plan is taken back."), retention(sandbox)) == (True, {"7"})


def test_plan_leaves_its_files_in_check_mode_and_after_every_kind_of_failure(sandbox, tmp_path, monkeypatch):
    shutil.copytree(EXAMPLE, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    undefined = f"deploy_stack_sets: [{{name: a, parameters: {{Token: {SECRET}, B: '{{{{ missing }}}}'}}}}]\n"
    (tmp_path / "undefined.yml").write_text(undefined)

    def plan(*arguments, succeeds=False, **variables):
        variables = {"stacksets_vars_file": "stacksets.yml", "plan_dir": "out/plan", **variables}
        output = run_playbook(sandbox, "stacksets.aws.plan", *arguments, variables=variables, succeeds=succeeds)
        files = {path.name: path.read_text() for path in (tmp_path / "out" / "plan").iterdir()}
        assert (files.keys(), SECRET in str(files)) == ({"plan.json", "plan.md", "plan.html"}, False)
        return output, files["plan.md"], bool(json.loads(files["plan.json"])["checksums"])

    output, comment, approves = plan("--check", succeeds=True, plan_fail_on_changes="")
    assert (approves, "The plan changes 1 of 1" in output, "create all 10" in comment) == (True, True, True)
    _output, again, approves = plan(plan_fail_on_changes="yes")
    assert (again.partition("Planned at")[0], approves) == (comment.partition("Planned at")[0], True)
    for variables, says in (
        ({"stacksets_vars_file": "undefined.yml"}, "undefined variable"),
        ({"stacksets_call_as": "nobody"}, "Use one of SELF"),
        ({"deploy_stack_sets": f"- name: a\n  parameters: [{SECRET}"}, "Nothing was planned"),
        ({"plan_fail_on_changes": "perhaps"}, "fail_on_changes"),
    ):
        _output, comment, approves = plan(**variables)
        assert (says in comment, approves) == (True, False), comment
    assert "apply_plan_file is missing" in run_playbook(sandbox, "stacksets.aws.apply", succeeds=False)
    assert sandbox.world.writes() == []


def test_a_failed_apply_ends_with_its_cause_which_stays_text(sandbox, tmp_path, monkeypatch):
    shutil.copytree(EXAMPLE, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    variables = {"stacksets_vars_file": "stacksets.yml", "apply_plan_file": "stacksets-plan/plan.json"}
    run_playbook(sandbox, "stacksets.aws.plan", variables=variables)
    sandbox.world.fail_account("555555555555", "Quota {{ 6 * 7 }} is used up")
    output = run_playbook(sandbox, "stacksets.aws.apply", variables=variables, succeeds=False)
    assert "Quota {{ 6 * 7 }} is used up" in " ".join(output.partition("TASK [Show the outcome]")[2].split())
