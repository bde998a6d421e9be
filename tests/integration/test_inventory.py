"""The inventory in real Ansible: hostile names, the cache, and files with mistakes."""

import json
import subprocess

import pytest
from stacksets_sandbox import Sandbox
from support.playbooks import BIN, environment, run_playbook
from support.scenes import SECRET, lacking

JINJA = "{{ 6 * 7 }}"
TAGS = {"env": "prod", "note": JINJA, JINJA: "key", "list": "[1, 2]", "__ansible_vault": "x"}
NAMES = [JINJA, "localhost", "prod", "server", "chosen", "Log Archive"]
IDS = [f"{number:012}" for number in range(1, len(NAMES) + 1)]
ACCOUNTS = [{"id": key, "name": name, "tags": TAGS} for key, name in zip(IDS, NAMES, strict=True)]
ORGANIZATION = {"version": 1, "organizational_units": [{"name": JINJA, "accounts": ACCOUNTS}]}
INVENTORY = """
plugin: stacksets.aws.accounts
access_key: "{{ lookup('env', 'AWS_ACCESS_KEY_ID') }}"
secret_key: %s
call_as: "{{ caller }}"
cache: true
cache_plugin: ansible.builtin.jsonfile
cache_connection: %s
compose:
  label: account_name ~ '/' ~ account_tags.get('note', '')
  copied: account_tags
  keys: account_tags | list
groups:
  chosen: account_id == '000000000006'
leading_separator: false
keyed_groups:
  - key: account_tags.env
  - {key: account_tags.note, prefix: note, parent_group: "in{{ organizational_unit_path }}"}
"""
SHOW = """
- hosts: "6_7"
  gather_facts: false
  vars:
    seen:
      groups: "{{ groups }}"
      texts: ["{{ account_name }}", "{{ organizational_unit_path }}", "{{ label }}", "{{ account_tags.list }}"]
      tags: ["{{ account_tags }}", "{{ copied }}", "{{ hostvars[inventory_hostname].account_tags }}"]
      keys: "{{ keys }}"
      server: "{{ hostvars.server.ansible_connection | default('untouched') }}"
  tasks:
    - ansible.builtin.meta: "%s"
    - ansible.builtin.copy: {content: "{{ seen | to_json }}", dest: "{{ playbook_dir }}/seen.json"}
"""


def vaulted(sandbox, password_file):
    command = [BIN / "ansible-vault", "encrypt_string", "--vault-password-file", password_file, SECRET]
    return subprocess.run(
        command, env=environment(sandbox), stdin=subprocess.DEVNULL, capture_output=True, text=True, check=True
    ).stdout


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """What a play saw, and which actions it called: first from AWS, and then with the cache that this left."""
    folder, found = tmp_path_factory.mktemp("inventory"), {}
    (folder / "password").write_text("open sesame")
    with Sandbox(ORGANIZATION) as sandbox:
        # The oldest botocore knows only this field, and would warn without it.
        sandbox.world.set_switch("account_state_field", "Status")
        source = folder / "stacksets_accounts.yml"
        source.write_text(INVENTORY % (vaulted(sandbox, folder / "password"), folder / "cache"))
        common = ["-i", "server,", "-i", source, "--vault-password-file", folder / "password", "-e", "caller=self"]

        def run(name, *arguments, meta="noop"):
            (folder / "show.yml").write_text(SHOW % meta)
            sandbox.world.clear_calls()
            output = run_playbook(sandbox, folder / "show.yml", *common, *arguments, "-vvv")
            assert "[WARNING]" not in output, output
            assert SECRET not in output
            found[name] = json.loads((folder / "seen.json").read_text())
            found[name]["calls"] = [call["action"] for call in sandbox.world.calls()]

        run("first")
        sandbox.world.add_account("000000000007", "/", "late")
        run("cached")
        run("refreshed", meta="refresh_inventory")
        sandbox.world.add_account("000000000008", "/", "later")
        run("flushed", "--flush-cache")
    found["cache"] = "".join(path.name + path.read_text() for path in (folder / "cache").iterdir())
    return found


@pytest.mark.parametrize("run", ["first", "cached"])
def test_nothing_from_aws_is_run_as_jinja(runs, run):
    assert runs[run]["texts"] == [JINJA, f"/{JINJA}", f"{JINJA}/{JINJA}", "[1, 2]"]
    assert runs[run]["tags"] == [TAGS] * 3
    assert sorted(runs[run]["keys"]) == sorted(TAGS)
    assert runs[run]["groups"]["in____6___7___"] == runs[run]["groups"]["note____6___7___"] != []


def test_no_host_takes_the_name_of_localhost_a_group_or_an_earlier_host(runs):
    groups, expected = runs["first"]["groups"], sorted(["6_7", *IDS[1:5], "Log_Archive"])
    assert sorted(groups["ou____6___7___"]) == sorted(groups["prod"]) == expected
    assert sorted(groups["all"]) == sorted([*expected, "management", "server"])
    assert groups["chosen"] == ["Log_Archive"]
    assert runs["first"]["server"] == "untouched"


def test_the_cache_serves_until_it_is_refreshed_or_flushed(runs):
    assert runs["first"]["calls"].count("ListTagsForResource") == 7
    assert runs["cached"]["calls"] == ["GetCallerIdentity"]
    assert runs["cached"]["groups"] == runs["first"]["groups"]
    assert "late" in runs["refreshed"]["groups"]["all"]
    assert "later" in runs["flushed"]["groups"]["all"]


def test_the_cache_is_renewed_and_holds_no_credentials(runs):
    assert "later" in runs["cache"]
    assert SECRET not in runs["cache"]
    assert "SANDBOXKEY" not in runs["cache"]


MISTAKES = {
    "regoin: us-east-1": ["regoin is not an option", "Did you mean 'region'"],
    "region: '{{ nowhere }}'": ["region could not be templated", "nowhere"],
    f"session_token: '{{{{ {SECRET}'": ["session_token could not be templated"],
    f"assume_role: [external_id: {SECRET}]": ["assume_role is not a mapping"],
    "allowed_caller_account_ids: [012345670123]": ["put the account id in quotes"],
    "allowed_caller_account_ids: ['222222222222']": ["belong to account 111111111111"],
}


def test_a_mistake_in_the_file_gets_its_cure_and_shows_no_secret(tmp_path):
    for number, line in enumerate(MISTAKES):
        text = f"plugin: stacksets.aws.accounts\naccess_key: key\nsecret_key: {SECRET}\n{line}\n"
        (tmp_path / f"{number}.stacksets_accounts.yml").write_text(text)
    with Sandbox() as sandbox:
        strictly = {"ANSIBLE_INVENTORY_UNPARSED_FAILED": "true"}
        output = run_playbook(sandbox, "stacksets.aws.report", "-i", tmp_path, env=strictly, succeeds=False)
    assert not lacking(" ".join(output.split()), *(word for words in MISTAKES.values() for word in words))
    assert SECRET not in output
