"""The tutorial and the README print what they show."""

import re

from stacksets_sandbox import Sandbox
from support.playbooks import ROOT, run_playbook
from support.tutorial import as_pattern, follow_tutorial, steps_in


def test_the_tutorial_runs_as_shown_and_production_never_gets_the_mistake(tmp_path):
    follow_tutorial(tmp_path, {})


def test_the_preview_on_the_first_screen_of_the_readme_is_the_tutorial_s():
    steps = steps_in((ROOT / "docs" / "tutorial.md").read_text())
    (plan, preview), (apply, _) = steps_in((ROOT / "README.md").read_text())[:2]
    assert "DATA LOSS" in preview
    assert any(command == plan and shown.startswith(preview) for command, shown in steps)
    assert apply in dict(steps)


def test_the_playbook_of_the_readme_prints_what_is_shown(tmp_path):
    readme = (ROOT / "README.md").read_text()
    (playbook,) = re.findall(r"^```yaml\n(.*?)^```", readme, re.MULTILINE | re.DOTALL)
    (tmp_path / "site.yml").write_text(playbook)
    shown = dict(steps_in(readme))["stacksets-sandbox run -- ansible-playbook site.yml --diff"]
    with Sandbox() as sandbox:
        printed = run_playbook(sandbox, tmp_path / "site.yml", "--diff")
    assert re.fullmatch(as_pattern(shown), printed), printed
