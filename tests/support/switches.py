"""Runs a test under each answer that AWS might give where its behaviour is not established.

By default: the sandbox's defaults, and every switch flipped at once. `STACKSETS_SWITCHES=each` flips every switch
singly, and `STACKSETS_SWITCHES=reported_ou,non_ascii` those named.
"""

import os

import pytest
from stacksets_sandbox import SWITCHES

# Where AWS resets the parameters, a retry has to fail. That switch has tests of its own.
SURVIVABLE = [name for name in SWITCHES if name != "parameters_left_out"]


def _flipped(*names):
    return {name: SWITCHES[name].values[1] for name in names}


def settings():
    asked = os.environ.get("STACKSETS_SWITCHES", "").strip()
    if not asked:
        return [pytest.param({}, id="defaults"), pytest.param(_flipped(*SURVIVABLE), id="flipped")]
    names = SURVIVABLE if asked == "each" else asked.split(",")
    unknown = [name for name in names if name not in SWITCHES]
    if unknown:
        raise pytest.UsageError(f"STACKSETS_SWITCHES has {unknown}: give each, or some of {', '.join(SWITCHES)}")
    return [pytest.param(_flipped(name), id=name) for name in names]


def switched(harness, switches):
    for name, value in switches.items():
        harness.world.set_switch(name, value)
    return harness
