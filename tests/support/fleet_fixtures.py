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


def as_module(aws, work):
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


def deploying(aws):
    def work(arguments, check_mode, connect):
        options = validated(sets_arguments(arguments, _locate), {**SHARED, **STACK_SETS})
        entries = read_entries(options, check_mode)
        return converge_all(entries, connect, options)

    return as_module(aws, work)


def planning_waves(aws):
    def work(arguments, check_mode, connect):
        options = validated(waves_arguments(arguments, _locate, str), {**SHARED, **WAVES})
        return plan_rollout(read_rollout(options, check_mode), connect)

    return as_module(aws, work)


def rolling_out(aws):
    """Does what the rollout role does. `check(wave)` runs after each wave, and returns False to fail it.

    The result is that of the task that ended the run, with the `plan`, and `went_back` where it did.
    """
    deploy, plan_waves = deploying(aws), planning_waves(aws)

    def go_back(stack_set, rollback, plan):
        given = {} if isinstance(rollback, str) else rollback
        return deploy(stack_sets=stack_set, override=[plan["rollback"]["override"], given])

    def run(stack_set, check=lambda wave: True, before_going_back=lambda: None, **options):
        plan, rollback = plan_waves(stack_set=stack_set, **options), options.get("rollback")
        result = plan
        if not plan["failed"] and plan["rollback"]["now"]:
            result = go_back(stack_set, rollback, plan)
        for wave in plan.get("waves", ()):
            if wave["run"]:
                result = deploy(stack_sets=stack_set, override=wave["override"])
            if not result["failed"] and not options.get("check_mode") and check(wave) is False:
                result = {"failed": True, "msg": "The check failed."}
            if result["failed"]:
                break
        result = {**result, "plan": plan}
        if result["failed"] and not plan["failed"] and plan["rollback"]["on_failure"] and "approval_void" not in result:
            before_going_back()
            memory = plan["rollback"]["memory"]
            back = plan_waves(stack_set=stack_set, rollback=rollback, rollback_when="now", memory=memory)
            result.update(way_back=back, went_back=back if back["failed"] else go_back(stack_set, rollback, back))
        return result

    return run


@pytest.fixture
def deploy(aws):
    return deploying(aws)


@pytest.fixture
def plan_waves(aws):
    return planning_waves(aws)


@pytest.fixture
def roll_out(aws):
    return rolling_out(aws)
