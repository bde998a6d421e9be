"""One name in two regions, through the playbooks as they are typed."""

import json

import yaml
from stacksets_sandbox import Sandbox
from support.playbooks import run_playbook
from support.scenes import NAME, OLD, R1, R2, A, B

KEYS = [f"{NAME}@{R1}", f"{NAME}@{R2}"]


def test_sets_of_two_regions_are_exported_checked_reported_and_mended(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with Sandbox() as sandbox:

        def run(playbook, typed, succeeds=True):
            return run_playbook(sandbox, f"stacksets.aws.{playbook}", "-e", typed, succeeds=succeeds)

        for home, account in ((R1, A), (R2, B)):
            client = sandbox.client("cloudformation", None, home)
            set_id = client.create_stack_set(StackSetName=NAME, TemplateBody=OLD)["StackSetId"]
            client.create_stack_instances(StackSetName=NAME, Accounts=[account], Regions=[R1])
        sandbox.world.settle()
        exported = "stacksets_vars_file=stacksets-export/stacksets.yml"
        run("export", f"export_regions={R1},{R2}")
        run("plan", exported)
        plan = json.loads((tmp_path / "stacksets-plan/plan.json").read_text())
        assert (sorted(plan["plans"]), plan["changed"]) == (sorted(KEYS), False)

        resource = next(iter(yaml.safe_load(OLD)["Resources"]))
        sandbox.world.drift(set_id, B, R1, resource, "/DisplayName", "a", "b")
        for typed in (exported, f"drift_regions={R1},{R2}"):
            output = run("drift", typed, succeeds=False)
            assert [word for word in (*KEYS, B, f"Regions read: {R2}, {R1}") if word not in output] == [], output
        run("report", f"report_regions={R1},{R2} report_path=report.md")
        assert f"managed from {R2}, {R1}" in (tmp_path / "report.md").read_text()

        mending = f"repair_stack_set={NAME} repair_fix=drift repair_accounts={B} repair_regions={R1}"
        run("repair", f"{mending} stacksets_region={R2} stacksets_member_role_name=Mender")
        run("drift", exported)
