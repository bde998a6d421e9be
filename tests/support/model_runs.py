"""What the model-based tests share: the length of a run, and a scenario's world."""

import os
from copy import deepcopy

from hypothesis import HealthCheck, Phase, given, seed, settings
from stacksets_sandbox import ManualClock, World
from support.harness import Harness
from support.scenarios import ADMINISTRATOR

SCENARIOS = int(os.environ.get("STACKSETS_MODEL_SCENARIOS", "50"))
SEED = int(os.environ.get("STACKSETS_MODEL_SEED", "1"))
SHARDS = 2
NAME = "fleet"


class Killed(BaseException):
    """The controller died right after a call."""


def play_shard(shard, strategy, play):
    @seed(SEED * SHARDS + shard)
    @settings(
        max_examples=-(-SCENARIOS // SHARDS),
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
        phases=[Phase.generate, Phase.shrink] if os.environ.get("STACKSETS_MODEL_SHRINK") else [Phase.generate],
        report_multiple_bugs=False,
    )
    @given(strategy)
    def promises_hold(scenario):
        play(scenario)

    promises_hold()


class Stage:
    """A scenario's world, with the modules and the options that all its tasks share."""

    def __init__(self, scenario, world_class=World):
        self.scenario, self.tree = scenario, deepcopy(scenario.tree)
        self.world = world_class(self.tree.as_file(), ManualClock())
        for name, value in scenario.switches.items():
            self.world.set_switch(name, value)
        self.aws = Harness(self.world)
        self.aws.account = ADMINISTRATOR if "call_as" in scenario.shared else None
        self.service_managed = "permission_model" in scenario.settings
        self.hides_targets = {"unlisted", "empty"}.intersection(scenario.switches.values())

    def options(self, arguments):
        settings = self.scenario.settings if "template_body" in arguments else {}
        return {"name": NAME, **settings, **self.scenario.shared, **arguments}
