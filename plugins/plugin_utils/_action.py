"""The action plugin that every module runs behind: template files and live progress."""

from __future__ import annotations

from typing import Any

from ansible.plugins.action import ActionBase
from ansible.utils.display import Display

from ..module_utils._model.errors import StackSetError
from ..module_utils._results.progress_file import PROGRESS_VARIABLE
from ._launch import LAUNCHER, launch_arguments, launcher_folder
from ._live_progress import live_progress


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
        """Find a file as `copy` finds `src`, and decrypt it if it is vaulted."""
        found: str = self._loader.get_real_file(self._find_needle("files", path))
        return found

    def _execute(
        self, arguments: dict[str, Any], task_vars: dict[str, Any] | None, in_background: bool
    ) -> dict[str, Any]:
        module = None
        if self._can_launch():
            # Each action plugin has its module's name.
            name = type(self).__module__.rpartition(".")[2]
            self._shared_loader_obj.module_loader.add_directory(launcher_folder())
            module, arguments = LAUNCHER, launch_arguments(name, arguments)
        result: dict[str, Any] = self._execute_module(
            module_name=module, module_args=arguments, task_vars=task_vars, wrap_async=in_background
        )
        return result

    def _is_local(self) -> bool:
        return bool(self._connection.transport.rpartition(".")[2] == "local")

    def _can_launch(self) -> bool:
        """Another user may not read our files, and whoever turns pipelining on wants no arguments on disk."""
        ordinary = self._connection.become or self._task.async_val or self._is_pipelining_enabled("new")
        return self._is_local() and not ordinary

    def _execute_with_progress(self, arguments: dict[str, Any], task_vars: dict[str, Any] | None) -> dict[str, Any]:
        environment = self._task.environment
        with live_progress(lambda line: Display().display(f"  {line}")) as path:
            if self._is_local():
                given = environment if isinstance(environment, list) else [environment or {}]
                self._task.environment = [{PROGRESS_VARIABLE: path}, *given]
            try:
                return self._execute(arguments, task_vars, False)
            finally:
                self._task.environment = environment
