"""Runs every YAML example of the manual and of the plugins, top to bottom, one playbook for each file.

Each starts on the built-in organization with the set `baseline` in /Workloads, and examples/files as its files.
"""

import ast
import re
import shutil
from textwrap import indent

import pytest
import yaml
from stacksets_sandbox import Sandbox, World
from support.harness import Harness
from support.playbooks import ROOT, run_playbook

VARIABLES = {"vault_api_token": "a-token-from-the-vault", "vault_fingerprint_key": "a-long-key-from-the-vault"}
PLAY = "- hosts: localhost\n  gather_facts: false\n  tasks:\n"
SEES_ACCOUNTS = PLAY + "    - ansible.builtin.assert: {that: groups.stack_set_baseline | length == 5}\n"
STRICT = {"ANSIBLE_INVENTORY_ANY_UNPARSED_IS_FAILED": "true"}


def examples_in(path):
    text = path.read_text()
    if path.suffix == ".md":
        return re.findall(r"^```yaml\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
    assignments = (node for node in ast.parse(text).body if isinstance(node, ast.Assign))
    return [node.value.value for node in assignments if getattr(node.targets[0], "id", "") == "EXAMPLES"]


KINDS = ("modules", "filter", "inventory", "lookup")
# docs/reference repeats the plugins' examples.
PATTERNS = (
    "README.md",
    "sandbox/README.md",
    "docs/*.md",
    "roles/*/README.md",
    *(f"plugins/{kind}/*.py" for kind in KINDS),
)
SOURCES = [path for pattern in PATTERNS for path in sorted(ROOT.glob(pattern)) if examples_in(path)]


def as_plays(example):
    items = yaml.safe_load(example)
    assert isinstance(items, list), f"An example must be a list of tasks or of plays:\n{example}"
    text = example.removeprefix("\n").removeprefix("---\n")
    return text if "hosts" in items[0] or "import_playbook" in str(list(items[0])) else PLAY + indent(text, "    ")


def deploy_the_variables_file(text, folder):
    (folder / "params").mkdir()
    (folder / "params" / "baseline.json").write_text('[{"ParameterKey": "RetentionDays", "ParameterValue": "90"}]')
    alerts = "Parameters:\n  Email: {Type: String}\nResources:\n  Topic: {Type: AWS::SNS::Topic}\n"
    (folder / "files" / "alerts.yml").write_text(alerts)
    (folder / "stacksets.yml").write_text(text)
    with Sandbox() as sandbox:
        run_playbook(sandbox, "stacksets.aws.deploy", variables={"stacksets_vars_file": str(folder / "stacksets.yml")})
        assert sandbox.world.snapshot("alerts")["parameters"] == {"Email": "{{resolve:ssm:/team/email}}"}
        assert sandbox.world.snapshot("baseline")["parameters"]["RetentionDays"] == "90"


@pytest.mark.parametrize("source", SOURCES, ids=lambda path: str(path.relative_to(ROOT)))
def test_the_examples_run(source, tmp_path, monkeypatch):
    if source.parent.name == "sandbox":
        for example in examples_in(source):
            accounts = World(yaml.safe_load(example)).call("organizations", "ListAccounts")["Accounts"]
            assert all(account["Id"] in example for account in accounts)
        return
    shutil.copytree(ROOT / "examples" / "files", tmp_path / "files")
    if source.name == "values.md":
        (example,) = examples_in(source)
        deploy_the_variables_file(example, tmp_path)
        return
    playbook = tmp_path / "examples.yml"
    inventories = [example for example in examples_in(source) if re.search(r"^plugin: ", example, re.MULTILINE)]
    plays = [as_plays(example) for example in examples_in(source) if example not in inventories]
    playbook.write_text("\n".join(plays) or SEES_ACCOUNTS)
    arguments = []
    for number, text in enumerate(inventories):
        arguments += ["-i", tmp_path / f"{number}.stacksets_accounts.yml"]
        arguments[-1].write_text(text)
    monkeypatch.chdir(tmp_path)
    with Sandbox() as sandbox:
        group = {"deployment_targets": {"organizational_unit_ids": "/Workloads"}, "regions": "us-east-1, eu-west-1"}
        baseline = {"template_body": (tmp_path / "files" / "baseline.yml").read_text(), "stack_instances": [group]}
        assert Harness(sandbox.world).stack_set(name="baseline", permission_model="SERVICE_MANAGED", **baseline)[
            "changed"
        ]
        output = run_playbook(sandbox, playbook, *arguments, variables=VARIABLES, env=STRICT)
    assert "no hosts matched" not in output, output
    assert re.search(r"ok=[1-9]\d* .* failed=0 .* ignored=0", output), output
