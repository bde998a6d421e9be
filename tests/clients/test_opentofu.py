"""OpenTofu's AWS provider on the sandbox, and the move from it that docs/migrating.md describes.

The provider has an SDK of its own, in Go, so it shares no code with the sandbox or with the modules.
"""

import json
import re
import shutil
from pathlib import Path

import pytest
from stacksets_sandbox import Sandbox
from support.harness import Harness
from support.organization import AUDIT, PROD, PROD_DATA, SECURITY, WORKLOADS
from support.playbooks import ROOT, run_playbook

SOURCES = Path(__file__).parent / "opentofu"
INSTANCES = {"queue": 1, "logs": 4, "baseline": 8, "alerts": 4}


class Project:
    """A folder for OpenTofu, and the sandbox that it works on."""

    def __init__(self, sandbox, folder, run_tool):
        self.sandbox, self.world, self.folder, self._run_tool = sandbox, sandbox.world, folder, run_tool

    def applied(self):
        folder = self.folder
        shutil.copytree(SOURCES, folder, dirs_exist_ok=True)
        shutil.copy(ROOT / "examples" / "files" / "baseline.yml", folder)
        # With a mirror and no `direct` block, no registry is asked.
        mirror = json.dumps(str(ROOT / ".dev" / "opentofu" / "plugins"))
        (folder / "tofurc").write_text(f"provider_installation {{\n  filesystem_mirror {{ path = {mirror} }}\n}}\n")
        self.tofu("init")
        self.tofu("apply", "-auto-approve")
        return self

    def tofu(self, *arguments):
        env = {
            "TF_CLI_CONFIG_FILE": str(self.folder / "tofurc"),
            "TF_CLI_ARGS": "-no-color",
            "TF_INPUT": "0",
            "CHECKPOINT_DISABLE": "1",
            "TF_VAR_sandbox": self.sandbox.url,
            "TF_VAR_delegated_key": self.world.access_key(AUDIT),
        }
        return self._run_tool(self.sandbox, "opentofu/bin/tofu", *arguments, env=env, cwd=self.folder).stdout

    def stored(self):
        resources = json.loads((self.folder / "terraform.tfstate").read_text())["resources"]
        return {f"{entry['type']}.{entry['name']}": entry["instances"][0]["attributes"] for entry in resources}

    def snapshots(self):
        return {name: self.world.snapshot(name) for name in INSTANCES}


@pytest.fixture(scope="module")
def project(tmp_path_factory, run_tool):
    """For tests that change nothing in the sandbox."""
    with Sandbox() as sandbox:
        yield Project(sandbox, tmp_path_factory.mktemp("opentofu"), run_tool).applied()


def adopt(project):
    variables = {"delegated_key": project.world.access_key(AUDIT)}
    output = run_playbook(project.sandbox, SOURCES / "adopt.yml", variables=variables)
    assert re.search(r"ok=4 +changed=0", output), output


def test_the_provider_reads_back_what_it_made(project):
    assert {name: len(found["instances"]) for name, found in project.snapshots().items()} == INSTANCES
    assert "No changes" in project.tofu("plan", "-detailed-exitcode")


def test_its_sets_are_adopted_with_no_write(project):
    project.world.clear_calls()
    adopt(project)
    assert project.world.writes() == []


def test_its_sets_are_exported_and_then_idle(project, exported_and_idle):
    exported = exported_and_idle(project.sandbox)
    assert exported.keys() == INSTANCES.keys()
    assert exported["queue"]["parameters"] == {"Delay": "5", "Token": {"use_previous_value": True}}
    assert exported["baseline"]["override_rules"] == [
        {"regions": ["us-east-1"], "parameter_overrides": {"RetentionDays": "365"}}
    ]
    assert "alerts" in exported_and_idle(project.sandbox, AUDIT, stacksets_call_as="DELEGATED_ADMIN")


@pytest.mark.parametrize("attribute", ["id", "stack_set_id", "arn"])
def test_a_stored_id_names_the_set(project, attribute):
    ours, stored = Harness(project.world, project.sandbox.url), project.stored()["aws_cloudformation_stack_set.logs"]
    result = ours.is_idle(ours.stack_set, name=stored[attribute], template_body=stored["template_body"])
    assert result["stack_set"]["arn"] == stored["arn"]


@pytest.mark.parametrize(("name", "count"), [("account", 1), ("units", 7)])
def test_a_stored_id_names_the_instances(project, name, count):
    ours = Harness(project.world, project.sandbox.url)
    stored = project.stored()[f"aws_cloudformation_stack_set_instance.{name}"]
    result = ours.is_idle(ours.instances, id=stored["id"], parameter_overrides=stored["parameter_overrides"])
    assert result["instance_counts"]["total"] == count


def test_the_stored_id_of_several_ous_has_the_documented_form(project):
    stored = project.stored()["aws_cloudformation_stack_set_instance.units"]
    assert stored["id"] == f"baseline,{SECURITY}/{WORKLOADS},us-east-1"


def test_the_stored_id_of_a_filtered_target_means_the_whole_ou(project):
    ours = Harness(project.world, project.sandbox.url)
    stored = project.stored()["aws_cloudformation_stack_set_instance.filtered"]
    assert stored["id"] == f"baseline,{PROD},eu-west-1"
    assert ours.instances(id=stored["id"], check_mode=True)["plan"]["to_create"] == {"eu-west-1": [PROD_DATA]}


@pytest.mark.parametrize(("name", "account"), [("accounts", None), ("delegated", AUDIT)])
def test_the_stored_values_of_stack_instances_are_valid_options(project, name, account):
    ours = Harness(project.world, project.sandbox.url)
    ours.account = account
    stored = project.stored()[f"aws_cloudformation_stack_instances.{name}"]
    result = ours.is_idle(
        ours.instances,
        stack_set_name=stored["id"],
        regions=stored["regions"],
        parameter_overrides=stored["parameter_overrides"],
        operation_preferences=next(iter(stored["operation_preferences"]), None),
        deployment_targets={key: value for key, value in stored["deployment_targets"][0].items() if value},
    )
    assert result["instance_counts"]["total"] == 4


def test_leaving_the_state_touches_no_stack(project, tmp_path, run_tool):
    own_project = Project(project.sandbox, shutil.copytree(project.folder, tmp_path / "copy", symlinks=True), run_tool)
    before, addresses = own_project.snapshots(), list(own_project.stored())
    by_command = [address for address in addresses if address.endswith((".logs", ".accounts"))]
    (block,) = re.findall(r"```hcl\n(.*?)```", (ROOT / "docs" / "migrating.md").read_text(), re.DOTALL)
    own_project.world.clear_calls()

    own_project.tofu("state", "rm", *by_command)
    blocks = [re.sub(r"from = \S+", f"from = {address}", block) for address in addresses if address not in by_command]
    (own_project.folder / "sets.tf").write_text("".join(blocks))
    own_project.tofu("apply", "-auto-approve")
    adopt(own_project)

    assert own_project.stored() == {}
    assert own_project.world.writes() == []
    assert own_project.snapshots() == before


def test_the_provider_updates_and_destroys_after_our_modules(sandbox, tmp_path, run_tool):
    own_project = Project(sandbox, tmp_path, run_tool).applied()
    ours = Harness(own_project.world, own_project.sandbox.url)
    ours.converges(ours.stack_set, name="logs", description="Changed by Ansible", parameters={"RetentionDays": 1})

    own_project.tofu("apply", "-auto-approve")
    assert own_project.snapshots()["logs"]["parameters"] == {"RetentionDays": "90", "Encrypt": "true"}
    own_project.tofu("destroy", "-auto-approve")

    assert own_project.snapshots() == dict.fromkeys(INSTANCES)
    assert len(own_project.world.deleted_stacks()) == sum(INSTANCES.values())
