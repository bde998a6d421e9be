"""The arguments of cfn_stack_sets and cfn_stack_set_waves: survey text parsed, and template files read."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any

from ..module_utils._features.rollout.options import WITHOUT_CHANGE
from ..module_utils._features.stack_sets.options import labelled, overlaid
from ..module_utils._features.waves.request import PREVIOUS
from ..module_utils._model.errors import StackSetError
from ..module_utils._options.prepare import without_blanks
from ..module_utils._options.shapes import check_single
from ..module_utils._options.spec import SHARED, STACK_SET
from ._files import with_files
from ._survey import is_blank, mapping, mappings, structured

Locate = Callable[[str], str]

_ENTRY = {**SHARED, **STACK_SET}
_OPTIONS = "the options of cfn_stack_set"
# A survey sends a blank for an unanswered question. The options of an approval are not here, since that would lift it.
_BLANK_IS_UNSET = (
    "state", "purge_instances", "max_parallel", "outputs_role_name", "files_dir", "override",
    "waves", "pause", "check_tasks", "rollback", "rollback_when", "waves_cover", "backup", "memory",
    "revision", "approved_by", "record",
)  # fmt: skip


def sets_arguments(given: Mapping[str, Any], locate: Locate) -> dict[str, Any]:
    arguments = _tidied(given, "deploy")
    overrides = mappings(arguments.pop("override"), "override", _OPTIONS) if arguments.get("override") else []
    overrides = [without_blanks(override, _ENTRY) for override in overrides]
    entries = mappings(arguments.get("stack_sets"), "stack_sets", _OPTIONS)
    removing = _is_absent(arguments)
    arguments["stack_sets"] = [
        _entry_with_files(reduce(overlaid, overrides, entry), f"stack_sets[{index}]", locate, removing)
        for index, entry in enumerate(entries)
    ]
    return arguments


def waves_arguments(given: Mapping[str, Any], locate: Locate, locate_tasks: Locate) -> dict[str, Any]:
    arguments = _tidied(given, "rollout")
    entry = mapping(arguments.get("stack_set"), "stack_set", _OPTIONS)
    to_previous = _is_word(arguments.get("rollback"), PREVIOUS)
    if to_previous and _is_word(arguments.get("rollback_when"), "now"):
        # The way back must not depend on the files of a change that has gone wrong.
        entry = overlaid(entry, WITHOUT_CHANGE)
    arguments["stack_set"] = _entry_with_files(entry, "stack_set", locate)
    if "waves" in arguments:
        arguments["waves"] = mappings(arguments["waves"], "waves", "update_targets or {percent: 25}")
    if "memory" in arguments:
        arguments["memory"] = mapping(arguments["memory"], "memory", "what cfn_stack_set_waves returned")
    if "check_tasks" in arguments:
        arguments["check_tasks"] = locate_tasks(str(arguments["check_tasks"]).strip())
    if to_previous:
        return {**arguments, "rollback": PREVIOUS}
    rollback = mapping(arguments.pop("rollback", {}), "rollback", f"the options to go back to, or the word {PREVIOUS}")
    rollback = without_blanks(rollback, _ENTRY)
    if rollback:
        arguments["rollback"] = _entry_with_files(rollback, "rollback", locate)
    return arguments


def with_lists(options: Mapping[str, Any]) -> dict[str, Any]:
    """A survey gives waves and alarms as text. Text that is no list is the word none, or the name of one alarm."""
    texts = {key: options[key] for key in ("waves", "wave_alarms") if isinstance(options.get(key), str)}
    lists = {key: structured(text, key) for key, text in texts.items() if re.match(r"\s*([\[{]|-\s)", text)}
    return {**options, **lists}


def _tidied(given: Mapping[str, Any], role: str) -> dict[str, Any]:
    if is_blank(given.get("require_approval", False)):
        raise StackSetError(
            f"require_approval (the variable {role}_require_approval) is blank, which would lift a guard. "
            "Give yes or no."
        )
    arguments = {key: value for key, value in given.items() if not (key in _BLANK_IS_UNSET and is_blank(value))}
    for option in ("files_dir", "check_tasks"):
        check_single(arguments.get(option), option, {"type": "path"}, option)
    if "expected_plans" in arguments:
        content = "the checksums of a dry run by set name"
        arguments["expected_plans"] = mapping(arguments["expected_plans"], "expected_plans", content)
    return arguments


def _is_absent(options: Mapping[str, object]) -> bool:
    return _is_word(options.get("state"), "absent")


def _is_word(value: object, word: str) -> bool:
    return isinstance(value, str) and value.strip().lower() == word


def _entry_with_files(
    entry: dict[str, object], option: str, locate: Locate, removing: bool = False
) -> dict[str, object]:
    if removing or _is_absent(entry):
        # The file of a set that is being retired may be gone already.
        return entry
    try:
        return with_files(with_lists(entry), locate)
    except StackSetError as error:
        raise StackSetError(f"{labelled(option, entry)}: {error.message}") from None
