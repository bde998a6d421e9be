"""Each module with arguments that work, for tests that go through all options of all of them."""

import os
from functools import partial

from ansible_collections.stacksets.aws.plugins.module_utils._features.bootstrap.access import ACCESS, ensure_access
from ansible_collections.stacksets.aws.plugins.module_utils._features.bootstrap.options import ROLES, wanted_roles
from ansible_collections.stacksets.aws.plugins.module_utils._features.drift.run import DRIFT, wanted_detection
from ansible_collections.stacksets.aws.plugins.module_utils._features.export.reading import EXPORT, read_export_request
from ansible_collections.stacksets.aws.plugins.module_utils._features.info.run import INFO, read_query
from ansible_collections.stacksets.aws.plugins.module_utils._features.operation.run import (
    OPERATION,
    read_operation_request,
)
from ansible_collections.stacksets.aws.plugins.module_utils._features.repair.options import REPAIR, wanted_repair
from ansible_collections.stacksets.aws.plugins.module_utils._features.report.options import REPORT, read_report_request
from ansible_collections.stacksets.aws.plugins.module_utils._features.rollout.options import WAVES, read_request
from ansible_collections.stacksets.aws.plugins.module_utils._features.stack_import.options import IMPORT, wanted_import
from ansible_collections.stacksets.aws.plugins.module_utils._features.stack_sets.options import STACK_SETS, read_entries
from ansible_collections.stacksets.aws.plugins.module_utils._model.errors import StackSetError
from ansible_collections.stacksets.aws.plugins.module_utils._options.spec import SHARED, STACK_SET, STACK_SET_INSTANCE
from ansible_collections.stacksets.aws.plugins.plugin_utils._entries import sets_arguments, waves_arguments
from support.harness import Harness
from support.scenes import NAME, R1, A, in_accounts


def _reading(spec, read, on_controller=dict):
    """The task only reads its options, which is where these modules check them."""

    def task(aws, check_mode, **arguments):
        try:
            arguments = on_controller(arguments)
        except StackSetError as error:
            return {"failed": True, "msg": error.message}
        return aws.run(spec, lambda options, _connect: {"read": bool(read(options))}, arguments)

    return task


def _module(spec, read, on_controller=dict, **arguments):
    return spec, _reading(spec, read, on_controller), arguments


def _access(aws, **arguments):
    return aws.run(ACCESS, ensure_access, arguments)


MODULES = {
    "set": (STACK_SET, Harness.stack_set, {"name": NAME, "stack_instances": [in_accounts(A)]}),
    "absent set": (STACK_SET, Harness.stack_set, {"name": NAME, "state": "absent", "purge_instances": True}),
    "instance": (STACK_SET_INSTANCE, Harness.instances, {"stack_set_name": NAME, **in_accounts(A)}),
    "access": (ACCESS, _access, {}),
    "roles": _module(ROLES, wanted_roles),
    "drift": _module(DRIFT, wanted_detection, name=NAME),
    "export": _module(EXPORT, read_export_request, dest="export"),
    "info": _module(INFO, read_query),
    "operation": _module(OPERATION, read_operation_request, name=NAME, operation_ids=["all"]),
    "repair": _module(REPAIR, wanted_repair, name=NAME, fix=["rollback"], member_role_name="Reader"),
    "report": _module(REPORT, read_report_request, path=f"{os.devnull}.html"),
    "import": _module(IMPORT, wanted_import, name=NAME, stack_ids=[f"arn:aws:cloudformation:{R1}:{A}:stack/a/b"]),
    "sets": _module(
        STACK_SETS,
        partial(read_entries, check_mode=True),
        partial(sets_arguments, locate=str),
        stack_sets=[{"name": NAME}],
    ),
    "waves": _module(
        WAVES,
        partial(read_request, check_mode=True),
        partial(waves_arguments, locate=str, locate_tasks=str),
        stack_set={"name": NAME},
        waves=[{"percent": 25}],
    ),
}


def _paths(spec, prefix=()):
    for name, rules in spec.items():
        yield (*prefix, name), rules
        yield from _paths(rules.get("options", {}), (*prefix, name))


def option_paths(*types):
    """Each module with the path of each of its options, or of those of these types. One module has the shared ones."""
    return [
        (module, path)
        for module, (spec, _task, _arguments) in MODULES.items()
        for path, rules in _paths({**SHARED, **spec} if module == "set" else spec)
        if not types or rules["type"] in types
    ]


def label(part):
    return part if isinstance(part, str) else ".".join(part)


def with_value(arguments, spec, path, value):
    name, *below = path
    if below:
        rules = {**SHARED, **spec}[name]
        if rules["type"] == "list":
            value = [with_value(arguments.get(name, [{}])[0], rules["options"], below, value)]
        else:
            value = with_value(arguments.get(name, {}), rules["options"], below, value)
    return {**arguments, name: value}
