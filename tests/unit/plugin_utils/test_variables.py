"""A setting that would have no effect is an error, and the user's own variables are left alone."""

import pytest
from ansible_collections.stacksets.aws.plugins.module_utils._model.errors import StackSetError
from ansible_collections.stacksets.aws.plugins.module_utils._options.variables_file import load_variables, no_log_names
from ansible_collections.stacksets.aws.plugins.plugin_utils._other_defaults import refuse_other_defaults
from ansible_collections.stacksets.aws.plugins.plugin_utils._variables import idle_variables, misspelt_settings
from support.playbooks import ROOT


def problems(text, deploys=True):
    return list(idle_variables(load_variables(text, "the file"), text, deploys))


@pytest.mark.parametrize(
    ("name", "cure"),
    [
        ("protect_resources", "Write stacksets_protect_resources"),
        ("protect_resource", "Write stacksets_protect_resources"),
        ("stacksets_protect_resource", "Write stacksets_protect_resources"),
        ("stacksets-protect-resources", "Write stacksets_protect_resources"),
        ("STACKSETS_PREFLIGHT", "Write stacksets_preflight"),
        ("stackset_region", "Write stacksets_region"),
        ("region", "Write stacksets_region"),
        ("aws_profile", "Write stacksets_profile"),
        ("assume_role", "Write stacksets_role_arn"),
        ("deploy_allow_destroy", "Write stacksets_allow_destroy"),
        ("deploy_stacksets", "Write deploy_stack_sets"),
        ("require_approval", "Write deploy_require_approval"),
        ("waves", "Give waves in the entry"),
        ("stacksets_endpoint_url", "Give endpoint_url in the entry"),
        ("no_log_parameters", "Give no_log_parameters in the entry"),
        ("stacksets_max_deletions", "Give max_deletions in the entry"),
        ("rollout_waves", "Give waves in the entry"),
        ("rollout_rollback", "Give rollback in the entry"),
    ],
)
def test_a_variable_without_effect_gets_the_right_spelling(name, cure):
    (problem,) = problems(f"{name}: x\n")
    assert (problem.startswith(name), cure in problem) == (True, True), problem


@pytest.mark.parametrize(
    "text",
    [
        "regions: [a]\ntags: {}\nteam: b\nvault_api_token: c\ndeploy_window: d\nstacksets_owner: e\nplan_b: f",
        "region: a\nstacksets_region: '{{ region }}'",
        "default_tags: &tags {a: b}\ndeploy_stack_sets: [{tags: *tags}]",
        "profile: a\ndeploy_stack_sets: >-\n  {% if\n  profile %}x{% endif %}",
        "rollout_waves: []\nrollout_stack_set: {}",
        "",
        *(path.read_text() for path in (ROOT / "examples").glob("*/*.yml") if "deploy_stack_sets:" in path.read_text()),
    ],
)
def test_the_users_own_variables_are_left_alone(text):
    assert problems(text) == []


def test_a_comment_or_an_attribute_is_no_use():
    assert len(problems("# {{ region }}\nregion: a\nother: '{{ item.region }}'")) == 1


def test_the_waves_are_for_the_playbook_rollout():
    assert problems("rollout_waves: []", deploys=False) == []


def test_outside_the_file_only_a_misspelt_shared_option_counts():
    names = ["region", "deploy_stage", "stacksets_plans", "stacksets_playbook_variables", "stacksets_protect_resource"]
    (problem,) = misspelt_settings(names, "")
    assert "Write stacksets_protect_resources" in problem


@pytest.mark.parametrize("line", ["b: *hunter2", "b: !hunter2 x", "b: hunter2: x", "b: 'hunter2", "\tb: hunter2"])
def test_a_syntax_error_has_its_line_and_no_value(line):
    with pytest.raises(StackSetError, match=r"not valid YAML at line 2, column") as raised:
        load_variables(f"a: !vault x\n{line}", "the file")
    assert "hunter2" not in raised.value.message


def test_the_hidden_names_of_each_set_are_found():
    text = "x: &x {no_log_parameters: 'A, B'}\ndeploy_stack_sets: [{name: one, <<: *x}, {name: two}, text]"
    assert no_log_names(load_variables(text, "the file")) == {"one": ["A", "B"]}


@pytest.mark.parametrize(
    ("theirs", "ours", "missing"),
    [
        ({"aws_profile": "prod", "region": "a"}, {"region": "b"}, "profile"),
        ({"access_key": "k", "secret_key": "hunter2"}, {"profile": ""}, "access_key, secret_key"),
        ({"endpoint_url": "u"}, {"stack_sets": [{"endpoint_url": "u"}, {}]}, "endpoint_url"),
        ({"access_key": "k", "secret_key": "s"}, {"profile": "other"}, None),
        ({"region": "a"}, {"stack_sets": [{"aws_region": "a"}]}, None),
        ({"region": "a"}, {"stack_set": {"region": "a"}}, None),
        ({"profile": None, "region": "", "validate_certs": True}, {}, None),
    ],
)
def test_what_only_the_group_of_amazon_aws_gives_is_refused(theirs, ours, missing):
    if missing is None:
        assert refuse_other_defaults(theirs, ours) is None
        return
    with pytest.raises(StackSetError, match=f"give {missing} for amazon.aws's group") as raised:
        refuse_other_defaults(theirs, ours)
    assert ("group/stacksets.aws.aws:" in raised.value.message, "hunter2" in raised.value.message) == (True, False)
