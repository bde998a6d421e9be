from __future__ import annotations

from typing import Any

from ansible.errors import AnsibleError

from ..module_utils._model.errors import StackSetError
from ..plugin_utils._entries import waves_arguments
from ..plugin_utils._files import cause_of
from .cfn_stack_sets import ActionModule as SetsAction


class ActionModule(SetsAction):
    def module_arguments(self) -> dict[str, Any]:
        return waves_arguments(self._task.args, self.locate, self._locate_tasks)

    def _locate_tasks(self, path: str) -> str:
        """A file that is missing or broken would otherwise show only after the first wave."""
        try:
            found = self._find_needle("tasks", path)
            tasks = self._loader.load_from_file(found)
        except (AnsibleError, OSError) as error:
            raise StackSetError(
                f"check_tasks {path!r} cannot be read. Correct the path or the file. {cause_of(error)}"
            ) from None
        if not (tasks and isinstance(tasks, list) and all(map(_is_task, tasks))):
            raise StackSetError(f"check_tasks {path!r} is not a list of tasks. Give a file that include_tasks takes.")
        return found


def _is_task(item: object) -> bool:
    """A mapping with `hosts` is a play."""
    return isinstance(item, dict) and "hosts" not in item
