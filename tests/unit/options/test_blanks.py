"""A blank list or mapping counts as omitted, or is refused where that would lift a guard. Only [] and {} clear."""

import pytest
from ansible_collections.stacksets.aws.plugins.module_utils._model.errors import StackSetError
from ansible_collections.stacksets.aws.plugins.module_utils._options.prepare import prepared
from ansible_collections.stacksets.aws.plugins.module_utils._options.spec import SHARED
from ansible_collections.stacksets.aws.plugins.plugin_utils._entries import sets_arguments, waves_arguments
from support.every_module import MODULES, label, option_paths, with_value
from support.scenes import NAME, OLD, A, X, in_accounts, in_units, instance, live, ok, self_managed, service_managed

BLANKS = ["", " \t\r\n", [""], [" ", ""], ", "]
GUARDS = {
    *("regions", "stack_instances", "update_targets", "operation_ids", "stack_ids", "account_tags"),
    *("allowed_caller_account_ids", "assume_role", "expected_plans", "detailed_status", "drift_status"),
    *("accounts", "organizational_unit_ids", "waves"),
}
# A task that removes the set does not read its targets.
COLLECTIONS = [(module, path) for module, path in option_paths("list", "dict") if module != "absent set"]


def cases(guards):
    chosen = [(module, path) for module, path in COLLECTIONS if (path[-1] in GUARDS) == guards]
    return pytest.mark.parametrize(("module", "path"), chosen, ids=label)


def tidied(module, path, value):
    spec, _task, arguments = MODULES[module]
    try:
        return prepared(with_value(arguments, spec, path, value), {**SHARED, **spec})
    except StackSetError as error:
        return error.message


@cases(guards=False)
def test_a_blank_is_the_same_as_no_value(module, path):
    assert [tidied(module, path, blank) for blank in BLANKS] == [tidied(module, path, None)] * len(BLANKS)


@cases(guards=True)
def test_a_blank_guard_is_refused(aws, module, path):
    spec, task, arguments = MODULES[module]
    for blank in BLANKS:
        assert task(aws, **with_value(arguments, spec, path, blank), check_mode=True)["failed"], blank


@pytest.mark.parametrize("blank", BLANKS)
def test_a_set_keeps_what_blanks_stand_for(aws, blank):
    ok(aws.stack_set(name="first", template_body=OLD, permission_model="SERVICE_MANAGED"))
    auto = {"enabled": True, "depends_on": ["first"]}
    service_managed(
        aws, X, capabilities=["CAPABILITY_IAM"], tags={"a": "b"}, parameters={"P": "p"}, auto_deployment=auto
    )
    ok(aws.instances(name=NAME, **in_units(X, overrides={"P": "own"})))
    blanks = {"capabilities": blank, "tags": blank, "parameters": blank, "auto_deployment": {"depends_on": blank}}
    aws.is_idle(aws.stack_set, name=NAME, **blanks, stack_instances=[in_units(X, overrides=blank)])


def test_a_literal_empty_value_clears(aws):
    self_managed(aws, capabilities=["CAPABILITY_IAM"], tags={"a": "b"})
    ok(aws.instances(name=NAME, **in_accounts(A, parameter_overrides={"P": "own"})))
    ok(aws.stack_set(name=NAME, capabilities=[], tags={}, stack_instances=[in_accounts(A, parameter_overrides={})]))
    assert (list(live(aws)["capabilities"]), live(aws)["tags"], instance(aws, A)["overrides"]) == ([], {}, {})


@pytest.mark.parametrize("blank", BLANKS)
def test_a_blank_that_lies_over_an_entry_hides_nothing(blank):
    entry = {"name": NAME, "parameters": {"P": "p"}}
    assert sets_arguments({"stack_sets": [entry], "override": {"parameters": blank}}, str)["stack_sets"] == [entry]
    assert "rollback" not in waves_arguments({"stack_set": entry, "rollback": {"parameters": blank}}, str, str)
