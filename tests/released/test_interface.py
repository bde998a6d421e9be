"""All that release 1.1.0 documents is still there, and all that is new says since when."""

import json
import os
import subprocess

import pytest
from support.playbooks import BIN, ROOT

KINDS = {"module": "plugins/modules/*.py", "filter": "plugins/filter/*.py", "role": "roles/*"}
# The changelog has the upgrade step for each.
SAFER_DEFAULTS = ("protect_resources",)


def documented(root, collections, kind):
    """Map the path of each plugin, option and return value to what ansible-doc says of it."""
    names = [f"stacksets.aws.{path.stem}" for path in root.glob(KINDS[kind])]
    env = {**os.environ, "ANSIBLE_COLLECTIONS_PATH": str(collections)}
    command = [BIN / "ansible-doc", "--json", "--type", kind, *names]
    printed = subprocess.run(command, env=env, stdin=subprocess.DEVNULL, capture_output=True, check=True).stdout
    found = {}
    for name, plugin in json.loads(printed).items():
        main = plugin["entry_points"]["main"] if kind == "role" else plugin["doc"]
        found.update(with_parts((name,), main))
        for key, value in (plugin.get("return") or {}).items():
            found.update(with_parts((name, f"returns {key}"), value))
    return found


def with_parts(path, entry):
    yield path, entry
    for key in ("options", "suboptions", "contains"):
        for name, part in (entry.get(key) or {}).items():
            yield from with_parts((*path, name), part)


@pytest.fixture(scope="module", params=KINDS)
def then_and_now(request, released):
    then = documented(released, released.parents[2], request.param)
    assert then
    return then, documented(ROOT, ROOT / ".dev", request.param)


def test_each_released_option_takes_what_it_took_and_each_return_value_keeps_its_type(then_and_now):
    then, now = then_and_now
    assert sorted(then.keys() - now.keys()) == []
    for path, old in then.items():
        new = now[path]
        assert new.get("type") in (old.get("type"), "raw"), path
        assert new.get("default") == old.get("default") or path[-1].endswith(SAFER_DEFAULTS), path
        assert old.get("required") or not new.get("required"), path
        assert set(old.get("aliases", ())) <= set(new.get("aliases", ())), path
        if "choices" in new:
            assert set() < set(old.get("choices", ())) <= set(new["choices"]), path


def test_all_that_is_new_is_optional_and_has_version_added(then_and_now):
    then, now = then_and_now
    new = [path for path in now.keys() - then.keys() if len(path) == 1 or path[:-1] in then]
    assert sorted(path for path in new if now[path].get("version_added", "1.0.0") < "2") == []
    assert sorted(path for path in new if now[path].get("required")) == []


def test_each_released_playbook_is_still_there(released):
    names = [path.name for path in released.glob("playbooks/*.yml")]
    assert names
    assert [name for name in names if not (ROOT / "playbooks" / name).exists()] == []
