"""The action plugin of `cfn_stack_sets_plan` and `cfn_stack_sets_apply`, which leave their files after any failure."""

from __future__ import annotations

from typing import Any

from ..action.cfn_stack_sets import ActionModule as SetsAction
from ..module_utils._model.controller import BROKEN_OFF
from ._survey import is_blank

_FOR_THE_FILES = ("plan_dir", "plan_file", "revision", "approved_by")


class PullRequestAction(SetsAction):
    _error: str | None = None

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        if is_blank(self._task.args.get("plan_file", "none needed")):
            cure = "Give it, or the option plan_file, the path of the plan.json that stacksets.aws.plan wrote."
            return {"failed": True, "msg": f"apply_plan_file is missing or blank. {cure}"}
        result = super().run(tmp, task_vars)
        if result.get("failed") and "folder" not in result:
            # The module has not got as far as its files. It is run once more, only to put the error into them.
            crashed = "module_stderr" in result
            self._error = BROKEN_OFF if crashed else result["msg"]
            written = super().run(tmp, task_vars)
            result.update({key: written[key] for key in ("folder", "review") if key in written})
        return result

    def check(self, arguments: dict[str, Any], task_vars: dict[str, Any]) -> None:
        # A run that only writes an error into the files makes no call.
        if not arguments.get("error"):
            super().check(arguments, task_vars)

    def module_arguments(self) -> dict[str, Any]:
        error, given = self._error or self._task.args.get("error"), self._task.args
        if error:
            return {"error": error, **{key: given[key] for key in _FOR_THE_FILES if not is_blank(given.get(key))}}
        arguments = super().module_arguments()
        return {
            key: value
            for key, value in arguments.items()
            if key not in ("plan_dir", "fail_on_changes") or not is_blank(value)
        }
