"""The probe, through boto3 and HTTP, against a sandbox whose switches it cannot see."""

import os
import random
import re
import subprocess
import sys
import time
from pathlib import Path

import pytest
from stacksets_sandbox import SWITCHES, ManualClock, Sandbox, default_organization
from stacksets_sandbox.cli import main
from stacksets_sandbox.environment import isolated
from stacksets_sandbox.probe.claims import CLAIMS
from stacksets_sandbox.probe.questions import EXPERIMENTS, OUT_OF_REACH
from stacksets_sandbox.switch_file import load_switches

A, B, OU = "121212121212", "343434343434", "ou-ab12-77777777"
WHERE = ["--accounts", A, B, "--ou", OU]
DEFAULTS = {name: switch.default for name, switch in SWITCHES.items()}
FLIPPED = {name: switch.values[1] for name, switch in SWITCHES.items()}
TOPIC = "Resources: {Topic: {Type: AWS::SNS::Topic}}"


def organization():
    whole = default_organization()
    inner = {"name": "Inner", "id": "ou-ab12-88888888", "accounts": [B]}
    whole["organizational_units"].append({"name": "Probe", "id": OU, "accounts": [A], "organizational_units": [inner]})
    return whole


class Bench:
    def __init__(self, sandbox, folder):
        self.sandbox, self.world, self.folder = sandbox, sandbox.world, folder

    def probe(self, *arguments):
        return main(["probe", "--output", str(self.folder), "--parallel", "1", *arguments], self.world.clock)

    def findings(self, switches):
        self.sandbox.reset(organization())
        self.world.configure(instance_seconds=20)
        for name, value in switches.items():
            self.world.set_switch(name, value)
        assert self.probe(*WHERE, "--yes") == 0
        assert left_in(self.sandbox) == []
        return load_switches(str(self.folder / "switches.yml"))

    @property
    def page(self):
        return (self.folder / "probe.md").read_text()


def left_in(sandbox):
    """The sets that exist, and the stacks in the test accounts."""
    sets = sandbox.client("cloudformation").get_paginator("list_stack_sets").paginate(Status="ACTIVE")
    names = list(sets.search("Summaries[].StackSetName"))
    for account, region in ((account, region) for account in (A, B) for region in ("us-east-1", "us-west-2")):
        pages = sandbox.client("cloudformation", account, region).get_paginator("list_stacks").paginate()
        names += pages.search("StackSummaries[?StackStatus != 'DELETE_COMPLETE'].StackName")
    return names


@pytest.fixture
def bench(tmp_path, monkeypatch):
    with Sandbox(organization(), ManualClock()) as sandbox:
        monkeypatch.setattr(os, "environ", isolated(os.environ, sandbox.environment()))
        yield Bench(sandbox, tmp_path / "out")


def test_it_finds_both_values_of_at_least_35_switches_and_never_a_wrong_one(bench):
    """`STACKSETS_SWITCHES=each` also flips every switch alone."""
    chance = random.Random(1)
    mixed = {name: chance.choice(switch.values) for name, switch in SWITCHES.items()}
    singly = [{**DEFAULTS, name: FLIPPED[name]} for name in SWITCHES if os.environ.get("STACKSETS_SWITCHES") == "each"]
    seen = set()
    for switches in (DEFAULTS, FLIPPED, mixed, *singly):
        found = bench.findings(switches)
        assert found.items() <= switches.items()
        assert f"checked {len(CLAIMS)} of the things that are relied on, of which 0 do not hold" in bench.page
        assert all(f"- {text}\n" in bench.page for text in CLAIMS), bench.page
        assert {name for name in SWITCHES if f"`{name}` `" in bench.page} == SWITCHES.keys() - found.keys()
        assert {name for name in found if f"`{name}` is `{found[name]}`, and not" in bench.page} == {
            name for name in found if found[name] != DEFAULTS[name]
        }
        seen |= found.items()
    both_ways = [name for name in SWITCHES if {(name, DEFAULTS[name]), (name, FLIPPED[name])} <= seen]
    assert len(both_ways) >= 35


def test_every_switch_has_an_experiment_or_a_reason_and_every_claim_is_in_the_manual():
    assert sorted((*EXPERIMENTS, *OUT_OF_REACH)) == sorted(SWITCHES)
    manual = (Path(__file__).parents[2] / "docs" / "assumptions.md").read_text()
    assert [text for text in CLAIMS if text not in manual] == []


def test_it_writes_only_to_its_own_sets_and_accounts_and_its_page_names_nobody(bench):
    bench.world.call(
        "cloudformation", "CreateStackSet", {"StackSetName": "stacksets-probe-mine", "TemplateBody": TOPIC}
    )
    bench.world.clear_calls()
    bench.world.inject("denied", "UpdateStackSet", times=None)
    bench.world.fail_account(B, "execution_role", actions="CREATE")
    assert bench.probe(*WHERE, "--yes") == 0
    assert all(
        re.fullmatch(r"stacksets-probe-\w{8}-\d+", call["params"]["StackSetName"]) for call in bench.world.writes()
    )
    assert {stack["account"] for stack in bench.world.deleted_stacks()} == {A}
    assert left_in(bench.sandbox) == ["stacksets-probe-mine"]
    assert all(word in bench.page for word in ("AccessDenied", "<account>", "<principal>"))
    assert not re.search(r"\d{12}|ou-ab12|user/sandbox", bench.page)
    assert load_switches(str(bench.folder / "switches.yml")).items() <= DEFAULTS.items()


def test_a_service_that_breaks_an_assumption_is_named_first(bench, monkeypatch):
    monkeypatch.setattr("stacksets_sandbox.deployment.Deployment.conclude", lambda _self: None)
    for name in list(EXPERIMENTS):
        monkeypatch.setitem(EXPERIMENTS, name, lambda _lab, name=name: DEFAULTS[name])
    bench.probe(*WHERE, "--yes")
    assert "## Relied on, and not so\n\n- Deleting an OU's instances" in bench.page


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        (WHERE, 1, ["stacksets-probe-*", A, "minutes", "add --yes"]),
        (["--accounts", A, B, "--ou", "ou-ab12-22222222", "--yes"], 2, ["holds 444444444444", "no other"]),
        (["--accounts", A, A, "--ou", "ou-ab12-88888888", "--yes"], 2, ["no other"]),
        (["--accounts", A, "12", "--ou", OU, "--yes"], 2, ["--accounts is '12'"]),
        (["--accounts", A, B, "--ou", "ou-ab12-00000000", "--yes"], 2, ["--ou"]),
        (["--yes"], 2, ["--accounts or --ou is missing"]),
        ([*WHERE, "--yes", "--output", f"{os.devnull}/out"], 2, ["--output"]),
    ],
)
def test_it_creates_nothing_unless_all_is_in_order(bench, capsys, arguments, code, words):
    assert (bench.probe(*arguments), bench.world.writes()) == (code, [])
    printed = "".join(capsys.readouterr())
    assert [word for word in words if word not in printed] == []


def test_clean_removes_what_a_killed_probe_has_left(tmp_path):
    command = [sys.executable, "-m", "stacksets_sandbox", "probe", "--output", str(tmp_path)]
    with Sandbox(organization()) as sandbox:
        variables = isolated(os.environ, sandbox.environment())
        with subprocess.Popen([*command, *WHERE, "--yes"], env=variables, stdout=subprocess.DEVNULL) as probe:
            while probe.poll() is None and len(sandbox.world.calls(action="CreateStackInstances")) < 4:
                time.sleep(0.02)
            probe.kill()
        assert left_in(sandbox)
        subprocess.run([*command, "--clean"], env=variables, check=True, capture_output=True)
        assert left_in(sandbox) == []


@pytest.mark.parametrize(
    ("text", "code", "printed"),
    [
        ("version: 1\r\nswitches:\r\n  reported_ou: Parent\r\n", 0, '"reported_ou": "parent"'),
        ("switches: {reported_ou: both}", 2, "give 'target' or 'parent'"),
        ("version: 2", 2, "upgrade"),
        ("switches: [", 2, "--switches"),
    ],
)
def test_the_sandbox_loads_a_file_of_switches(tmp_path, text, code, printed):
    (tmp_path / "switches.yml").write_text(text)
    url = "os.environ['AWS_ENDPOINT_URL'] + '/_sandbox/switches'"
    show = f"import os, urllib.request; print(urllib.request.urlopen({url}, b'').read())"
    run = ["run", "--switches", str(tmp_path / "switches.yml"), "--", sys.executable, "-c", show]
    ended = subprocess.run(
        [sys.executable, "-m", "stacksets_sandbox", *run], capture_output=True, text=True, check=False
    )
    assert (ended.returncode, printed in ended.stdout + ended.stderr) == (code, True)
