"""Reads the options of `cfn_stack_set_waves`."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from ..._model.errors import StackSetError
from ..._model.settings import SETTINGS
from ..._model.wanted import WaveScope
from ..._options.shared import read_protection
from ..._options.spec import IN_WAVES, Options, Spec
from ..files.store import checked_location
from ..stack_sets.entry import Entry
from ..stack_sets.options import APPROVAL_AND_FILES, overlaid, read_entry, with_approvals
from ..waves.options import read_waves
from ..waves.request import PREVIOUS, Rollback, RollbackState, Rollout

# A rollback that inherited any of the change would spread it.
WITHOUT_CHANGE: dict[str, Any] = {
    **dict.fromkeys(("stack_instances", "override_rules", "purge_instances", "expected_plan")),
    **dict.fromkeys(("template", "parameters", "parameters_file", *SETTINGS)),
    **dict.fromkeys(("execution_role_template", "use_admin_execution_role", "output_bucket")),
}
WAVES: Spec = {
    "stack_set": {"type": "dict", "required": True},
    "waves": {"type": "list", "elements": "dict"},
    "waves_cover": {"type": "str", "choices": ["definition", "everything"], "default": "definition"},
    "pause": {"type": "int", "default": 0},
    "check_tasks": {"type": "path"},
    "rollback": {"type": "raw"},
    "rollback_when": {"type": "str", "choices": ["failure", "now", "never"], "default": "failure"},
    "backup": {"type": "str"},
    "memory": {"type": "raw"},
    **APPROVAL_AND_FILES,
}


@dataclass(frozen=True)
class RoleRequest:
    rollout: Rollout
    forward: Entry
    back: Entry | None
    # The role pauses and checks by itself, so these are no gates of the rollout.
    pause: int
    check_tasks: str | None
    memory: RollbackState | None

    @property
    def entries(self) -> list[Entry]:
        return [self.forward, *filter(None, (self.back,))]


def read_request(task: Options, check_mode: bool) -> RoleRequest:
    given, going_back = task["stack_set"], task["rollback_when"] == "now"
    to_previous = task["rollback"] == PREVIOUS
    rollback = {} if to_previous else task["rollback"] or {}
    if not isinstance(rollback, Mapping):
        raise StackSetError(
            f"rollback is neither {PREVIOUS} nor a mapping. Give {PREVIOUS}, or the options to go back to."
        )
    if task["pause"] < 0:
        raise StackSetError(f"pause is {task['pause']}. Give 0 seconds or more.")
    if going_back and not task["rollback"]:
        raise StackSetError(
            f"rollback_when is now, but rollback is empty. Give {PREVIOUS}, or the options to go back to."
        )
    if not (going_back or task["waves"]):
        raise StackSetError("waves is empty, and empty never means all. Give at least one, such as {percent: 25}.")
    forward, back = _entry(given, task, "stack_set", WaveScope()), None
    if task["rollback"]:
        back = _entry(overlaid(overlaid(given, WITHOUT_CHANGE), rollback), task, "rollback", WaveScope(going_back=True))
    if back and back.name != forward.name:
        raise StackSetError(
            f"rollback names the set {back.name!r}, and stack_set {forward.name!r}. Leave its name out."
        )
    if back and going_back:
        (back,) = with_approvals([back], task, check_mode)
    else:
        (forward,) = with_approvals([forward], task, check_mode)
    replaced = (forward.wanted.definition and forward.wanted.definition.parameters) or {}
    way_back = None
    if back:
        protection = read_protection(dict(back.options))
        way_back = Rollback(back.wanted, protection, frozenset(rollback), task["rollback_when"], replaced)
    rollout = Rollout(
        waves=read_waves(task["waves"] or ()),
        covers_instances=task["waves_cover"] == "everything",
        back=way_back,
        backup=checked_location(task["backup"], "backup") if task["backup"] else None,
    )
    memory = RollbackState.read(task["memory"]) if task["memory"] else None
    return RoleRequest(rollout, forward, back, task["pause"], task["check_tasks"], memory)


def _entry(given: Mapping[str, object], task: Options, option: str, wave: WaveScope) -> Entry:
    if own := [name for name in IN_WAVES if given.get(name) is not None]:
        raise StackSetError(
            f"{option} has {own[0]}, and the role rollout has variables of its own for its waves, checks and rollback. "
            "Use those, or give this entry to plan, apply or deploy."
        )
    entry = read_entry(given, task, option)
    misplaced = {
        "state: absent": entry.wanted.set_absent,
        "update_targets": entry.wanted.update_targets,
        "after": entry.after,
        "another set's output": entry.references,
        "saved_plan": entry.options["saved_plan"],
    }
    for what, found in misplaced.items():
        if found:
            cure = "Give it as one of the waves" if what == "update_targets" else "Use the deploy role for that"
            raise StackSetError(f"{option} has {what}, which a rollout does not take. {cure}.")
    return replace(entry, wanted=replace(entry.wanted, retry_outdated=True, wave=wave, written_in="rollout_stack_set"))
