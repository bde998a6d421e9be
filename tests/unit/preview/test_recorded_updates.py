"""Scores the preview against what real CloudFormation said of 104 updates."""

import json
from functools import cache

from support.previews import SHARED, needs, verdicts

pytestmark = needs("change-sets")


@cache
def scored(needs_transform):
    """Each case's id, with what AWS said and what the preview says."""
    found = {}
    for case in map(json.loads, (SHARED / "change-sets" / "cases.jsonl").read_text().splitlines()):
        if case["needs_transform"] == needs_transform:
            before, after = case["before"], case["after"]
            templates = json.dumps(before["template"]), json.dumps(after["template"])
            said = verdicts(*templates, before["parameters"], after["parameters"], case["region"])
            found[case["id"]] = case["expected"], said
    return found


def test_86_of_the_90_updates_without_a_transform_match_exactly():
    missed = {name: pair for name, pair in scored(False).items() if pair[0] != pair[1]}
    assert len(scored(False)) == 90
    assert len(missed) <= 4, missed


def test_all_30_replacements_and_deletions_are_found():
    pairs = [
        (action, said.get(logical_id))
        for expected, said in scored(False).values()
        for logical_id, action in expected.items()
        if action in ("replace", "delete")
    ]
    assert len(pairs) == 30
    assert [pair for pair in pairs if pair[0] != pair[1]] == []


def test_what_a_transform_changes_is_unknown_and_never_called_something_else():
    assert len(scored(True)) == 14
    for name, (expected, said) in scored(True).items():
        assert "unknown" in said.values(), name
        for logical_id, action in expected.items():
            assert said.get(logical_id, said.get("*")) in ("unknown", action), (name, logical_id)
        for logical_id, action in said.items():
            assert action in ("unknown", expected.get(logical_id)), (name, logical_id)
