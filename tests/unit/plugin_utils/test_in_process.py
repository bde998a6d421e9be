"""The inventory and the lookup connect from Ansible's own process."""

import gc
import os
import signal
import threading

import pytest
import yaml
from ansible_collections.stacksets.aws.plugins.doc_fragments.connection import ModuleDocFragment
from ansible_collections.stacksets.aws.plugins.inventory import accounts
from ansible_collections.stacksets.aws.plugins.lookup import stack_output
from ansible_collections.stacksets.aws.plugins.module_utils._features.inventory.census import read_query
from ansible_collections.stacksets.aws.plugins.module_utils._features.inventory.run import cache_digest, take_census
from ansible_collections.stacksets.aws.plugins.module_utils._features.stack_output.run import STACK_OUTPUT
from ansible_collections.stacksets.aws.plugins.module_utils._model.errors import StackSetError
from ansible_collections.stacksets.aws.plugins.module_utils._options.prepare import validated
from ansible_collections.stacksets.aws.plugins.plugin_utils import _in_process
from ansible_collections.stacksets.aws.plugins.plugin_utils._in_process import PLUGIN_CONNECTION, connect, failing_with
from ansible_collections.stacksets.aws.plugins.plugin_utils._inventory import SPEC
from support.module_fixtures import models_parsed_once  # noqa: F401
from support.organization import AUDIT
from support.scenes import OTHER_SECRET, SECRET

ROLE = f"arn:aws:iam::{AUDIT}:role/Reader"


def digest(**arguments):
    options = validated(arguments, SPEC)
    connection, context = connect(options)
    return cache_digest(connection, context.aws, read_query(options))


def process_state():
    handlers = [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)]
    pool_threads = [thread for thread in threading.enumerate() if thread.name.startswith("ThreadPoolExecutor")]
    return dict(os.environ), handlers, gc.get_threshold(), pool_threads


def test_blank_variables_count_as_unset_and_the_process_stays_as_it_is(stacksets_sandbox, monkeypatch):
    for name in ("PROFILE", "DEFAULT_PROFILE", "CA_BUNDLE", "SESSION_TOKEN", "MAX_ATTEMPTS", "RETRY_MODE", "URL"):
        monkeypatch.setenv(f"AWS_{name}", "")
    monkeypatch.setenv("AWS_REGION", " ")
    before, frozen, options = process_state(), gc.get_freeze_count(), validated({}, SPEC)
    assert len(take_census(connect(options)[1], read_query(options)).accounts) == 9
    assert process_state() == before
    # The count falls when a frozen object is freed, and only a new freeze raises it.
    assert gc.get_freeze_count() <= frozen


def test_other_credentials_or_options_share_no_cache(stacksets_sandbox):
    variants = [
        {},
        {"access_key": "another-key-of-the-same-account", "secret_key": "dummy"},
        {"assume_role": {"role_arn": ROLE}},
        {"assume_role": {"role_arn": f"{ROLE}2"}},
        {"region": "eu-west-1"},
        {"endpoint_url": f"{stacksets_sandbox.url}/"},
        {"call_as": "DELEGATED_ADMIN"},
        {"stack_sets": []},
        {"stack_sets": ["a"]},
        {"read_account_tags": False},
    ]
    assert len({digest(**variant) for variant in variants}) == len(variants)


def test_a_profile_that_now_stands_for_someone_else_shares_no_cache(stacksets_sandbox, monkeypatch, tmp_path):
    monkeypatch.setenv("AWS_CONFIG_FILE", str(tmp_path / "config"))
    found = set()
    for account in (None, AUDIT):
        key = stacksets_sandbox.world.access_key(account)
        (tmp_path / "config").write_text(f"[profile ops]\naws_access_key_id = {key}\naws_secret_access_key = dummy\n")
        found.add(digest(profile="ops"))
    assert len(found) == 2


def test_neither_a_secret_nor_a_sessions_name_is_part_of_the_caches_key(stacksets_sandbox):
    def with_secret(secret):
        role = {"role_arn": ROLE, "external_id": secret, "session_name": secret}
        return digest(access_key="key", secret_key=secret, session_token=secret, assume_role=role)

    assert with_secret(SECRET) == with_secret(OTHER_SECRET)


def test_an_error_shows_no_secret():
    arguments = {"aws_secret_key": SECRET, "assume_role": {"external_id": OTHER_SECRET}}
    with pytest.raises(ValueError, match=r"^AWS refused \*{4} and \*{4}$"), failing_with(ValueError, arguments):
        raise StackSetError(f"AWS refused {SECRET} and {OTHER_SECRET}")


def test_missing_credentials_have_a_cure_that_fits_a_plugin(stacksets_sandbox, monkeypatch):
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.setenv("BOTO_CONFIG", os.devnull)
    with pytest.raises(ValueError, match="Neither module_defaults nor environment"), failing_with(ValueError, {}):
        digest()


def test_missing_boto3_has_its_cure(monkeypatch):
    monkeypatch.setattr(_in_process, "HAS_BOTO3", False)
    with pytest.raises(StackSetError, match="-m pip install 'boto3>="):
        digest()


@pytest.mark.parametrize(("plugin", "spec"), [(accounts, SPEC), (stack_output, {**PLUGIN_CONNECTION, **STACK_OUTPUT})])
def test_the_documented_options_are_those_that_are_read(plugin, spec):
    """Ansible's gates compare the two only for modules."""

    def outline(options):
        keys = ("type", "elements", "default", "choices", "aliases")
        return {name: [rules.get(key) for key in keys] for name, rules in options.items()}

    texts = (plugin.DOCUMENTATION, ModuleDocFragment.DOCUMENTATION, ModuleDocFragment.PLUGINS)
    documented = {name: rules for text in texts for name, rules in yaml.safe_load(text)["options"].items()}
    assert outline({name: documented[name] for name in documented.keys() - {"plugin", "_terms"}}) == outline(spec)
