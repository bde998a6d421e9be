"""The default of a hidden parameter is masked in the diff however it is spelt, in the old template and in the new."""

import json
import re

import pytest
from ansible_collections.stacksets.aws.plugins.module_utils._template.masking import without_defaults
from support.scenes import NAME, OLD, diff_text, ok, self_managed

PIECES = "horse|battery|taple"
SPELLINGS = {
    "folded": ">-\n      horse\n      battery staple",
    "literal": "|\n      horse battery\n\n      staple\n",
    "indented block": "|2+ # why\n        horse\n      battery",
    "plain over lines": "horse\n      battery staple",
    "on the next line": "\n      horse\n      battery",
    "single quotes": "'horse''s\n      battery'",
    "escapes": '"horse\\x41battery\\\n      \\u0073taple"',
    "anchor": "&note >-\n      horse\n      battery",
    "read as an anchor": "&horse-battery",
    "tag": "!!str horse\n      battery",
    "outside ASCII": ">-\n      hörse \U0001f40e\n      battery staple",
}


def spelt(default, topic="Topic", no_echo="true"):
    return (
        f"Parameters:\n  Token:\n    Default: {default}\n    Type: String\n    NoEcho: {no_echo}\n"
        f"Resources:\n  {topic}:\n    Type: AWS::SNS::Topic\n"
    )


def shown(aws, text, **options):
    result = ok(aws.stack_set(name=NAME, template_body=text, **options))
    assert not re.search(PIECES, json.dumps(result)), result["diff"]
    return diff_text(result)


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("default", SPELLINGS.values(), ids=SPELLINGS)
def test_a_default_that_comes_stays_and_goes(aws, default, line_end):
    first, second = (spelt(default, topic).replace("\n", line_end) for topic in ("Topic", "Renamed"))
    assert "+    Type: String\n" in shown(aws, first, parameters={"Token": "given"})
    assert "+  Renamed:\n" in shown(aws, second)
    assert "-    Type: String\n" in shown(aws, OLD)


@pytest.mark.parametrize("indent", [None, 2, "\t"])
def test_json_with_escapes(aws, indent):
    declared = {"Token": {"Type": "String", "NoEcho": "True", "Default": "horse/battery"}}
    text = json.dumps({"Parameters": declared, "Resources": {"Topic": {"Type": "AWS::SNS::Topic"}}}, indent=indent)
    assert '"Default": "****"' in shown(aws, text.replace("/", "\\/"))


@pytest.mark.parametrize(("before", "after"), [("true", "false"), ("false", "true")])
def test_what_one_template_hides_is_hidden_in_both(aws, before, after):
    self_managed(aws, template_body=spelt(SPELLINGS["folded"], no_echo=before))
    assert f"+    NoEcho: {after}" in shown(aws, spelt(SPELLINGS["escapes"], no_echo=after))


def test_a_parameter_that_only_the_task_hides(aws):
    assert '"****"' in shown(aws, spelt(SPELLINGS["folded"], no_echo="false"), no_log_parameters=["Token"])


def test_a_folded_copy_elsewhere_is_masked_too(aws):
    copy = "Metadata:\n  Copy: >\n    horse\n    battery\n"
    assert '+  Copy: "****"' in shown(aws, spelt("horse battery") + copy)


def test_a_template_in_which_the_default_cannot_be_located_is_withheld(aws):
    # JSON allows a line end before a colon, and YAML does not.
    declared = '{"Token": {"Type": "String", "NoEcho": true, "Default"\n: "horse\\/battery"}}'
    text = f'{{"Parameters": {declared}, "Resources": {{"Topic": {{"Type": "AWS::SNS::Topic"}}}}}}'
    assert "withheld" in shown(aws, text)


def test_a_password_that_reads_as_an_alias_is_not_quoted(aws):
    message = aws.refuses(aws.stack_set, name=NAME, template_body=spelt("*horse-battery"))
    assert "alias at line 3" in message
    assert not re.search(PIECES, message)


@pytest.mark.parametrize("text", [
    "Metadata: {Kept: &kept horse}\nParameters: {Token: {Default: *kept}, Other: {Default: shown}}",
    "Metadata: {Kept: &kept {Default: horse}}\nParameters: {Token: {<<: [*kept]}, Other: {Default: shown}}",
    "Parameters: {Token: {Default: &all [&a x, horse, *all], Default: *a}, Other: {Default: shown}}",
])  # fmt: skip
def test_aliases_and_merges_are_followed(text):
    masked = without_defaults(text, ["Token"])
    assert "horse" not in masked
    assert masked.endswith("Other: {Default: shown}}")


def test_a_byte_order_mark_that_comes_back_as_a_question_mark_hides_no_default(aws):
    aws.world.set_switch("non_ascii", "question_marks")
    self_managed(aws, template_body="\ufeff" + spelt("horse-battery") + "Metadata:\n  Copy: horse-battery\n")
    assert "-    Type: String\n" in shown(aws, OLD)
