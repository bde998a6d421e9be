from __future__ import annotations

from ..plugin_utils._action import StackSetsAction


class ActionModule(StackSetsAction):
    pass
