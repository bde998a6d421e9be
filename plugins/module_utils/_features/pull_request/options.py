"""The options of `cfn_stack_sets_plan` and `cfn_stack_sets_apply`."""

from __future__ import annotations

from ..._options.spec import Spec
from ..stack_sets.options import STACK_SETS

_OF_DEPLOY = ("state", "purge_instances", "max_parallel", "outputs_role_name", "files_dir")
_SETS: Spec = {
    "stack_sets": {"type": "list", "elements": "dict"},
    **{option: STACK_SETS[option] for option in _OF_DEPLOY},
    "error": {"type": "str"},
}
PLAN: Spec = {
    **_SETS,
    "plan_dir": {"type": "path", "default": "stacksets-plan"},
    "fail_on_changes": {"type": "bool", "default": False},
}
APPLY: Spec = {**_SETS, "plan_file": {"type": "path", "required": True}}
