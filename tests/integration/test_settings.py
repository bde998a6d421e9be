"""The variables that the playbooks turn into shared options."""

import re

import pytest
import yaml
from stacksets_sandbox import Sandbox
from support.harness import Harness
from support.playbooks import ROOT, run_playbook
from support.scenes import NAME, OLD, R1, A, B, X, deleted, grid, in_units, retained, service_managed

ENTRY = {"name": NAME, "template_body": OLD}


@pytest.mark.parametrize(
    "setting",
    [
        {"stacksets_protect_resources": "{{ misspelt }}"},
        {"deploy_approved_checksums": {NAME: "{{ misspelt }}"}},
    ],
    ids=["of the playbook", "of the role"],
)
def test_an_undefined_variable_inside_a_guard_does_not_lift_it(setting):
    with Sandbox() as sandbox:
        variables = {"deploy_stack_sets": [ENTRY], **setting}
        output = run_playbook(sandbox, "stacksets.aws.deploy", variables=variables, succeeds=False)
        assert ("misspelt" in output, "undefined" in output, sandbox.world.calls()) == (True, True, [])


def test_every_variable_of_a_shared_option_is_checked_for_undefined_ones():
    playbooks = ROOT / "playbooks"
    shared = str(yaml.safe_load((playbooks / "vars" / "shared.yml").read_text()).values())
    check = yaml.safe_load((playbooks / "tasks" / "variables.yml").read_text())[-1]
    pattern = "|".join(check["vars"]["stacksets_optional_variables"][:-1])
    names = set(re.findall(r"stacksets_\w+", shared))
    assert "stacksets_preflight" in names
    assert [name for name in names if not re.fullmatch(pattern, name)] == []


def test_a_survey_s_answers_detach_and_acknowledge():
    with Sandbox() as sandbox:
        aws = Harness(sandbox.world)
        service_managed(aws, X, auto_deployment={"enabled": True})
        sandbox.world.make_inoperable(NAME, B, R1)
        group = in_units("/Workloads/Dev", overrides={"P": "dev"})
        variables = {
            "deploy_stack_sets": [{**ENTRY, "stack_instances": [group], "purge_instances": True, "max_deletions": 1}],
            "stacksets_detach_unreachable": "yes",
            "stacksets_acknowledge_auto_deployment": "yes",
            "stacksets_preflight": "{{ not_asked | default(omit) }}",
        }
        assert "auto-deployment is on" not in run_playbook(sandbox, "stacksets.aws.deploy", variables=variables)
        assert (deleted(aws), retained(aws)) == (grid([A]), grid([B]))
