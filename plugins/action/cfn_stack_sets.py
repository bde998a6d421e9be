from __future__ import annotations

from typing import Any

from ..plugin_utils._action import StackSetsAction
from ..plugin_utils._entries import sets_arguments
from ..plugin_utils._survey import is_blank


class ActionModule(StackSetsAction):
    def module_arguments(self) -> dict[str, Any]:
        return sets_arguments(self._task.args, self.locate)

    def _find_needle(self, dirname: str, needle: str) -> str:
        """Look for a file in `files_dir`, and then where Ansible looks."""
        own = self._task.args.get("files_dir")
        folders = [*([] if is_blank(own) else [str(own)]), *self._task.get_search_path()]
        found: str = self._loader.path_dwim_relative_stack(folders, dirname, needle)
        return found
