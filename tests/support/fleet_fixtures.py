"""cfn_stack_sets and cfn_stack_set_waves in this process, from the action plugin's arguments on."""

import pytest
from ansible_collections.stacksets.aws.plugins.module_utils._features.rollout.options import WAVES, read_rollout
from ansible_collections.stacksets.aws.plugins.module_utils._features.rollout.run import plan_rollout
from ansible_collections.stacksets.aws.plugins.module_utils._features.stack_sets.options import STACK_SETS, read_entries
from ansible_collections.stacksets.aws.plugins.module_utils._features.stack_sets.run import converge_all
from ansible_collections.stacksets.aws.plugins.module_utils._model.errors import StackSetError
from ansible_collections.stacksets.aws.plugins.module_utils._options.spec import SHARED
from ansible_collections.stacksets.aws.plugins.module_utils._options.validation import validated
from ansible_collections.stacksets.aws.plugins.plugin_utils._entries import sets_arguments, waves_arguments
from support.playbooks import ROOT


def _locate(path):
    return str(ROOT / "examples" / "files" / path)


def _module(aws, work):
    def task(check_mode=False, **arguments):
        warnings = []
        try:
            result = work(
                arguments, check_mode, lambda options: aws.context(options, warnings.append, check_mode, True)
            )
        except StackSetError as error:
            flags = {"timed_out": False, **error.flags}
            result = {"changed": False, **error.result, **flags, "failed": True, "msg": error.message}
        return {"failed": False, **result, "warnings": warnings}

    return task


@pytest.fixture
def deploy(aws):
    def work(arguments, check_mode, connect):
        options = validated(sets_arguments(arguments, _locate), {**SHARED, **STACK_SETS})
        entries = read_entries(options, check_mode)
        return converge_all(entries, connect, options["max_parallel"], options["outputs_role_name"])

    return _module(aws, work)


@pytest.fixture
def plan_waves(aws):
    def work(arguments, check_mode, connect):
        options = validated(waves_arguments(arguments, _locate, str), {**SHARED, **WAVES})
        return plan_rollout(read_rollout(options, check_mode), connect)

    return _module(aws, work)
