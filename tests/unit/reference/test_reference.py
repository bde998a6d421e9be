"""The generator of docs/reference/, on a collection of its own."""

import pytest

from scripts.reference.__main__ import main
from scripts.reference.markup import inline

FILES = {
    "plugins/doc_fragments/shared.py": '''
class ModuleDocFragment:
    DOCUMENTATION = """
options:
  wait: {description: Whether to wait., type: bool}
"""
''',
    "plugins/inventory/shelves.py": '''
DOCUMENTATION = """
short_description: List shelves
extends_documentation_fragment: [stacksets.aws.connection, ansible.builtin.inventory_cache]
options:
  depth: {description: How deep., type: int}
"""
''',
    "plugins/lookup/label.py": '''
DOCUMENTATION = """
short_description: Read a label
extends_documentation_fragment: [stacksets.aws.connection]
seealso: [{plugin: stacksets.aws.shelves, plugin_type: inventory}]
"""
''',
    "plugins/doc_fragments/connection.py": '''
class ModuleDocFragment:
    DOCUMENTATION = """
options:
  region: {description: Where the set lives., type: str, aliases: [aws_region]}
"""
''',
    "plugins/doc_fragments/extra.py": '''
class ModuleDocFragment:
    LIMITS = """
options:
  limit: {description: At most so many., type: int, default: 0}
attributes:
  check_mode: {description: Predicts., support: none}
"""
''',
    "plugins/modules/widget.py": '''
DOCUMENTATION = """
short_description: Make widgets
description: [This module is meant for users., It makes widgets.]
extends_documentation_fragment: [stacksets.aws.connection, stacksets.aws.shared, stacksets.aws.extra.limits]
attributes:
  check_mode: {support: full}
options:
  name: {description: Either C(a|b)., required: true}
  groups:
    description: Groups.
    type: list
    elements: dict
    suboptions:
      mode: {description: How., choices: [FAST, SLOW], default: SLOW}
"""
EXAMPLES = """
- name: Make one
"""
RETURN = """
plan:
  description: The plan.
  type: dict
  returned: always
  contains:
    complete: {description: Whether it is., type: bool, sample: false}
"""
''',
    "plugins/modules/glue.py": '''
DOCUMENTATION = """
short_description: Glue widgets
description: This module stands behind the role C(stacksets.aws.assemble) and the playbook C(stacksets.aws.build).
"""
''',
    "playbooks/build.yml": """---
# Builds it all.
# Its variables are documented in roles/assemble/README.md and docs/building.md.
- hosts: localhost
""",
    "roles/assemble/meta/argument_specs.yml": """
argument_specs:
  main:
    short_description: Assemble widgets
    options:
      assemble_parts: {description: Parts., type: list, elements: str}
""",
}


@pytest.fixture
def root(tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert main(tmp_path, []) == 0
    return tmp_path


def page(root, name):
    return (root / "docs/reference" / name).read_text()


def test_a_module_page_lists_its_own_options_in_order_and_then_those_of_fragments(root):
    assert (
        "| `name` | str | required | Either `a\\|b`. |\n"
        "| `groups` | list of dict |  | Groups. |\n"
        "| `groups[].mode` | str | `SLOW` | How.<br>Choices: `FAST`, `SLOW`. |\n"
        "| `limit` | int | `0` | At most so many. |\n"
    ) in page(root, "widget.md")


def test_a_module_page_has_examples_return_values_and_attributes(root):
    text = page(root, "widget.md")
    assert "```yaml\n- name: Make one\n```" in text
    assert "| `plan.complete` | bool |  | Whether it is.<br>Example: `false` |" in text
    assert "| `check_mode` | full | Predicts. |" in text


def test_shared_options_stand_once(root):
    assert "| `region`<br>or `aws_region` | str |" in page(root, "shared_options.md")
    assert "`region`" not in page(root, "widget.md")
    assert "(shared_options.md)" in page(root, "widget.md")


def test_an_inventory_and_a_lookup_have_pages_that_link_to_the_options_of_others(root):
    assert "| [`shelves`](shelves.md) | inventory | List shelves |" in page(root, "README.md")
    assert "| `depth` | int |  | How deep. |" in page(root, "shelves.md")
    assert "(shared_options.md#connection) and Ansible's [cache options](https://" in page(root, "shelves.md")
    assert "It also takes the [connection options](shared_options.md#connection)." in page(root, "label.md")
    assert "- [`shelves`](shelves.md)" in page(root, "label.md")
    connection, behaviour = page(root, "shared_options.md").split("## Behaviour")
    assert ("`region`" in connection, "`wait`" in connection, "`wait`" in behaviour) == (True, False, True)


def test_a_role_has_a_page_and_a_row_in_the_index(root):
    assert "| `assemble_parts` | list of str |  | Parts. |" in page(root, "assemble.md")
    assert "| [`assemble`](assemble.md) | role | Assemble widgets |" in page(root, "README.md")


def test_the_index_says_whom_each_module_is_for_and_lists_those_for_users_first(root):
    assert (
        "| [`widget`](widget.md) | users | Make widgets |\n"
        "| [`glue`](glue.md) | the role `assemble` and the playbook `build` | Glue widgets |\n"
    ) in page(root, "README.md")


def test_the_index_links_each_playbook_to_the_pages_of_its_variables(root):
    assert (
        "| `build` | Builds it all. | [roles/assemble/README.md](../../roles/assemble/README.md)"
        " and [docs/building.md](../building.md) |"
    ) in page(root, "README.md")


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("plugins/modules/widget.py", "This module is meant", "It is quick., This module is meant"),
        ("plugins/modules/widget.py", "is meant for users", "stands behind a role"),
        ("plugins/modules/glue.py", "stands behind", "has nothing to do with"),
        ("playbooks/build.yml", "# Builds it all.\n", ""),
    ],
)
def test_a_module_or_playbook_that_does_not_introduce_itself_is_refused(root, name, old, new):
    (root / name).write_text(FILES[name].replace(old, new))
    with pytest.raises(SystemExit, match=f"{name} must begin with"):
        main(root, ["--check"])


@pytest.mark.parametrize("name", ["widget.md", "left_over.md"])
def test_check_names_a_stale_page_and_leaves_it_to_a_real_run(root, capsys, name):
    (root / "docs/reference" / name).write_text("old")
    assert main(root, ["--check"]) == 1
    assert name in capsys.readouterr().err
    assert page(root, name) == "old"
    assert main(root, []) == 0
    assert main(root, ["--check"]) == 0


@pytest.mark.parametrize(
    ("markup", "markdown"),
    [
        ("O(state=absent) or RV(plan.checksum)", "`state: absent` or `plan.checksum`"),
        ("M(stacksets.aws.widget), M(ansible.builtin.copy)", "[`widget`](widget.md), `ansible.builtin.copy`"),
        ("P(stacksets.aws.assemble#role)", "[`assemble`](assemble.md)"),
        ("**** is <b>, a_b is _c_", r"\*\*\*\* is \<b>, a_b is \_c\_"),
        ("C(a`b) in L(the guide,https://example.com/)", "`` a`b `` in [the guide](https://example.com/)"),
    ],
)
def test_markup_becomes_markdown(markup, markdown):
    assert inline(markup) == markdown
