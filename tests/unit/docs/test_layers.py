"""Holds the imports to the table in docs/architecture.md."""

import ast

import pytest
from support.playbooks import ROOT

UTILS = ROOT / "plugins" / "module_utils"
MAY_IMPORT = {
    "_core": set(),
    "_input": {"_core", "ansible"},
    "_aws": {"_core", "boto3", "botocore"},
    "_output": {"_core"},
    "_run": {"_core", "_input", "_aws", "_output"},
}
WATCHED = {*MAY_IMPORT, "_module", "boto3", "botocore", "ansible", "stacksets_sandbox"}


def imported(folder):
    names = set()
    for path in folder.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                names.update(alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.level != 1 and node.module:
                names.add(node.module.partition(".")[0])
    assert names
    return names


@pytest.mark.parametrize("layer", MAY_IMPORT)
def test_data_flows_one_way(layer):
    assert imported(UTILS / layer) & WATCHED <= MAY_IMPORT[layer]


def test_the_collection_and_the_sandbox_know_nothing_of_each_other():
    assert "stacksets_sandbox" not in imported(ROOT / "plugins")
    assert imported(ROOT / "sandbox" / "src").isdisjoint({"ansible", "ansible_collections", "plugins"})
