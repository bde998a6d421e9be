from __future__ import annotations

from typing import Any

from ..plugin_utils._action import StackSetsAction
from ..plugin_utils._entries import with_lists
from ..plugin_utils._files import with_files


class ActionModule(StackSetsAction):
    def module_arguments(self) -> dict[str, Any]:
        return with_files(with_lists(self._task.args), self.locate)
