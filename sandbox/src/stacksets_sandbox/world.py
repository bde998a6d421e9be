"""The service without its transport."""

from __future__ import annotations

from .controls_accounts import AccountControls
from .controls_alarms import AlarmControls
from .controls_calls import CallControls
from .controls_stacks import StackControls


class World(CallControls, AccountControls, StackControls, AlarmControls):
    """One organization and its stack sets: `call` makes AWS calls, and the other methods steer and inspect.

    `organization` is a mapping, the path of a YAML file, or None for the built-in one.
    """
