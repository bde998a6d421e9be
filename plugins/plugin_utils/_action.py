"""The action plugin that every module runs behind: template files and live progress."""

from __future__ import annotations

import os
from typing import Any

from ansible.plugins.action import ActionBase
from ansible.utils.display import Display

from ..module_utils import _fast_start
from ..module_utils._core.errors import StackSetError
from ..module_utils._output.progress_file import PROGRESS_VARIABLE
from ._live_progress import live_progress

_MODULE_UTILS = os.path.dirname(_fast_start.__file__)


class StackSetsAction(ActionBase):  # type: ignore[misc]
    _supports_async = True
    _supports_check_mode = True

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        result: dict[str, Any] = super().run(tmp, task_vars)
        try:
            arguments = self.module_arguments()
        except StackSetError as error:
            # Without an invocation of ours, Ansible would echo the parameters.
            return {**result, "failed": True, "changed": False, "msg": error.message, "invocation": {"module_args": {}}}
        in_background = bool(self._task.async_val) and not self._connection.has_native_async
        try:
            # Display knows nothing of no_log, and under async this process is gone before the module is.
            if self._task.no_log or self._task.async_val:
                return {**result, **self._execute(arguments, task_vars, in_background)}
            return {**result, **self._execute_with_progress(arguments, task_vars)}
        finally:
            if not in_background:
                self._remove_tmp_path(self._connection._shell.tmpdir)

    def module_arguments(self) -> dict[str, Any]:
        return dict(self._task.args)

    def locate(self, path: str) -> str:
        """As `copy` finds `src`, a vaulted file included."""
        found: str = self._loader.get_real_file(self._find_needle("files", path))
        return found

    def _execute(
        self, arguments: dict[str, Any], task_vars: dict[str, Any] | None, in_background: bool
    ) -> dict[str, Any]:
        result: dict[str, Any] = self._execute_module(
            module_args=arguments, task_vars=task_vars, wrap_async=in_background
        )
        return result

    def _execute_with_progress(self, arguments: dict[str, Any], task_vars: dict[str, Any] | None) -> dict[str, Any]:
        environment = self._task.environment
        with live_progress(lambda line: Display().display(f"  {line}")) as path:
            if self._connection.transport.rpartition(".")[2] == "local":
                given = environment if isinstance(environment, list) else [environment or {}]
                self._task.environment = [{PROGRESS_VARIABLE: path, _fast_start.SOURCE_VARIABLE: _MODULE_UTILS}, *given]
            try:
                return self._execute(arguments, task_vars, False)
            finally:
                self._task.environment = environment
