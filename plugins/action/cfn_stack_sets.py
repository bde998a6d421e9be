from __future__ import annotations

from typing import Any

from ..plugin_utils._action import StackSetsAction
from ..plugin_utils._entries import sets_arguments, within


class ActionModule(StackSetsAction):
    def module_arguments(self) -> dict[str, Any]:
        return sets_arguments(self._task.args, self.locate)

    def locate(self, path: str) -> str:
        return super().locate(within(self._task.args.get("files_dir"), "files", path))
