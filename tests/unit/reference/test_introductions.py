"""What the collection's own modules and playbooks say about themselves is true."""

import re
from pathlib import Path

import pytest

from scripts.reference import sources

ROOT = Path(__file__).parents[3]
MODULES = [plugin for plugin in sources.plugins(ROOT) if plugin.kind == "module"]


def tasks_of(kind, name):
    pattern = f"roles/{name}/tasks/*.yml" if kind == "role" else f"playbooks/{name}.yml"
    return "".join(path.read_text() for path in ROOT.glob(pattern))


@pytest.mark.parametrize("module", MODULES, ids=lambda module: module.name)
def test_a_module_says_first_that_it_is_for_users_or_names_what_calls_it(module):
    fronts = sources.fronts(module)
    assert fronts or module.documentation["description"][0] == "This module is meant for users."
    assert [front for front in fronts if f" stacksets.aws.{module.name}:" not in tasks_of(*front)] == []


@pytest.mark.parametrize("playbook", sources.playbooks(ROOT), ids=lambda playbook: playbook.name)
def test_the_pages_that_a_playbook_names_document_its_variables(playbook):
    tasks = tasks_of("playbook", playbook.name)
    # A variable that the user may set is read with a default, unlike a result, which is read by its keys.
    variables = set(re.findall(rf"\b((?:{playbook.name}|deploy)_\w+) \| default\(", tasks))
    for role in sources.plugins(ROOT):
        if role.kind == "role" and f"- stacksets.aws.{role.name}\n" in tasks:
            variables |= set(role.documentation["options"])
    text = "".join((ROOT / page).read_text() for page in playbook.pages)
    assert variables
    assert sorted(name for name in variables if f"`{name}`" not in text) == []
