"""cfn_stack_sets and cfn_stack_set_waves in this process, from the action plugin's arguments on."""

from functools import partial

import pytest
from ansible_collections.stacksets.aws.plugins.module_utils._features.rollout.options import WAVES, read_request
from ansible_collections.stacksets.aws.plugins.module_utils._features.rollout.run import plan_rollout
from ansible_collections.stacksets.aws.plugins.module_utils._features.stack_sets.options import STACK_SETS, read_entries
from ansible_collections.stacksets.aws.plugins.module_utils._features.stack_sets.run import converge_all
from ansible_collections.stacksets.aws.plugins.module_utils._model.errors import StackSetError
from ansible_collections.stacksets.aws.plugins.module_utils._options.prepare import validated
from ansible_collections.stacksets.aws.plugins.module_utils._options.spec import SHARED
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
        return plan_rollout(read_request(options, check_mode), connect)

    return as_module(aws, work)


class Rollout(dict):
    """The result of running a rollout's saved plan. `plan` is what cfn_stack_set_waves returned.

    When to pause, check, halt or go back is the role's business, and is tested with ansible-playbook.
    """

    def __init__(self, aws, stack_set, through_wave=None, **options):
        self._aws, self._stack_set, self._rollback = aws, stack_set, options.get("rollback")
        self.plan = planning_waves(aws)(stack_set=stack_set, **options)
        self.update(self.plan)
        if not (self["failed"] or options.get("check_mode")):
            self.go_on(through_wave)

    def go_on(self, through_wave=None):
        back, given = self.plan["rollback"]["override"], {} if isinstance(self._rollback, str) else self._rollback
        override = [back, given] if back else {"saved_plan": self.plan["saved_plan"], "through_wave": through_wave}
        self.clear()
        self.update(deploying(self._aws)(stack_sets=self._stack_set, override=override))
        return self

    def go_back(self):
        now = {"rollback": self._rollback, "rollback_when": "now", "memory": self.plan["rollback"]["memory"]}
        assert now["memory"]
        return Rollout(self._aws, self._stack_set, **now)


def rolling_out(aws):
    return partial(Rollout, aws)


@pytest.fixture
def deploy(aws):
    return deploying(aws)


@pytest.fixture
def plan_waves(aws):
    return planning_waves(aws)


@pytest.fixture
def roll_out(aws):
    return rolling_out(aws)
