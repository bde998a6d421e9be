"""Tidies a task's arguments before Ansible validates them, while blanks and nulls can still be told apart.

An unanswered survey question sends a blank, and a table here says what that means for each option. Options that do not
come as a module's arguments get Ansible's own validation through `validated`.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import Any

from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from .._model.errors import StackSetError, key_name, near_matches
from .._model.ids import ACCOUNT_ID, OU_ID, REGION
from .._model.settings import SETTINGS
from .list_forms import LIST_FORMS, as_mapping
from .shapes import check_item, check_single, check_size, quoted
from .spec import PREFERENCES, SHARED, Options, Spec

# Their items may be names or paths, which hold spaces.
_NAMES = frozenset(
    (
        "accounts",
        "exclude_accounts",
        "organizational_unit_ids",
        "exclude_organizational_units",
        "delegated_administrators",
    )
)


def prepared(arguments: Mapping[str, Any], spec: Spec, path: str = "") -> Options:
    """Split lists, put choices into their own letter case, and drop or refuse blanks."""
    if not path:
        check_size(arguments)
    names = canonical_names(spec)
    result: Options = {}
    for key, value in arguments.items():
        if not path and key.startswith("_ansible"):
            result[key] = value
            continue
        if key not in names:
            raise StackSetError(f"{path}{key_name(key)} is not an option. {near_matches(str(key), names)}")
        name, option = names[key], f"{path}{key}"
        if any(names.get(other) == name for other in result):
            raise StackSetError(f"{option} is another name for {path}{name}, and both are given. Keep one.")
        if counts_as_omitted(value, name, spec[name]):
            continue
        if name in CHOSEN_GUARDS and (value is None or is_blank(value)):
            choices = ", ".join(spec[name]["choices"])
            raise StackSetError(f"{option} is empty ({value!r}), which would lift a guard. Use one of {choices}.")
        if is_blank(value) and name not in BLANK_IS_EMPTY:
            raise empty_error(option, value)
        tidy = None if value is None else _tidy(value, name, spec[name], option)
        if name in NEVER_EMPTY and not tidy:
            raise empty_error(option, tidy if isinstance(value, Mapping) else value)
        if value is None and name in ("accounts", "organizational_unit_ids"):
            tidy = []
        if tidy is not None:
            result[key] = tidy
    return result


def without_blanks(arguments: Mapping[str, Any], spec: Spec) -> Options:
    """Drop the blank lists and mappings from options that lie over others, where they would hide what is below."""
    collections = {name: rules for name, rules in spec.items() if rules.get("type") in ("list", "dict")}
    return {
        key: value
        for key, value in arguments.items()
        if not (key in collections and counts_as_omitted(value, key, collections[key]))
    }


def canonical_names(spec: Spec) -> dict[str, str]:
    return {key: name for name, rules in spec.items() for key in (name, *rules.get("aliases", ()))}


def empty_error(option: str, value: object) -> StackSetError:
    cure = _CURES_OF_EMPTY.get(option, "Give it a value, or skip the task with `when` if there is nothing to do.")
    return StackSetError(f"{option} is empty ({value!r}), and empty never means all. {cure}")


def _tidy(value: Any, name: str, rules: Mapping[str, Any], option: str) -> Any:
    if "options" in rules and rules["type"] == "list":
        groups = value if isinstance(value, list) else [value]
        return [_nested(group, rules["options"], f"{option}[{index}]") for index, group in enumerate(groups)]
    if "options" in rules:
        return _nested(value, rules["options"], option)
    if rules.get("type") == "list" and rules.get("elements") != "dict":
        items = value if isinstance(value, (list, tuple)) else [value]
        return [_choice(part, rules, option) for item in items for part in _split(item, name in _NAMES, option)]
    if rules.get("type") == "int" and (isinstance(value, bool) or not _is_countable(value)):
        raise StackSetError(f"{option} is {str(value)[:30].lower()}. Give a whole number of 15 digits at most.")
    if name in LIST_FORMS:
        value = as_mapping(value, name, option)
    check_single(value, name, rules, option)
    return _choice(value, rules, option)


def _is_countable(value: object) -> bool:
    """Ansible's own check of a number fails with a traceback on infinity, and works long on 1e999999."""
    try:
        return abs(float(str(value))) < 1e15
    except ValueError:
        return True


def _nested(value: object, spec: Spec, option: str) -> Options:
    if not isinstance(value, Mapping):
        raise StackSetError(f"{option} is not a mapping. Give one with keys among {', '.join(spec)}.")
    return prepared(value, spec, f"{option}.")


def _split(item: object, keeps_spaces: bool, option: str) -> list[object]:
    check_item(item, option)
    if not isinstance(item, str):
        return [item]
    if not keeps_spaces:
        return list(item.replace(",", " ").split())
    return [part for line in re.split(r"[\r\n]", item) for part in _ids_and_names(line)]


def _ids_and_names(line: str) -> Iterator[str]:
    """A comma may belong to a name. Only the organization can tell, so what may be one name stays whole here."""
    name: list[str] = []
    for piece in (*line.split(","), ""):
        words = piece.split()
        only_ids = all(ACCOUNT_ID.fullmatch(word) or OU_ID.fullmatch(word) or REGION.fullmatch(word) for word in words)
        if name and (only_ids or words[0].startswith("/")):
            yield ",".join(name).strip()
            name = []
        if only_ids:
            yield from words
        elif name or any(map(str.isalpha, piece)) or words[0].startswith("/"):
            name.append(piece)
        else:
            yield piece.strip()


def _choice(value: object, rules: Mapping[str, Any], option: str) -> object:
    if "choices" not in rules:
        return value
    for choice in rules["choices"]:
        if str(choice).lower() == str(value).strip().lower():
            return choice
    raise StackSetError(f"{option} is {quoted(value)}. Use one of {', '.join(map(str, rules['choices']))}.")


# Leaving one of these out means "all" or "unguarded", so a variable that came out empty must not pass for that.
NEVER_EMPTY = frozenset((
    "regions", "stack_instances", "update_targets", "operation_ids", "expected_plan", "allowed_caller_account_ids",
    "account_tags", "stack_ids", "waves",
))  # fmt: skip
_CURES_OF_EMPTY = {
    "waves": "Give a list such as [{percent: 25}], or none to update every instance at once.",
    "through_wave": "Give a wave's number. For all waves, leave it out, or the playbook's apply_through_wave.",
    "wave_pause": "Give the seconds, or 0 for no pause.",
    "wave_alarms": "Give the alarms, or [] for none.",
}
# Whether an empty one of these would widen depends on the options beside it, so their readers get to see it.
BLANK_IS_EMPTY = frozenset(("accounts", "organizational_unit_ids", "detailed_status", "drift_status"))
# The default of each of these is its weaker choice.
CHOSEN_GUARDS = frozenset(("protect_resources", "preflight"))
_GUARDS = NEVER_EMPTY | BLANK_IS_EMPTY | CHOSEN_GUARDS | {"assume_role", "expected_plans"}
_FREE_TEXT_SETTINGS = [option for option, setting in SETTINGS.items() if setting.spec == {"type": "str"}]
_SINGLE_VALUES_THAT_MAY_BE_BLANK = frozenset((
    *SHARED, *PREFERENCES, *_FREE_TEXT_SETTINGS, "external_id", "session_name", "account_filter_type", "accounts_url",
    "template_bucket", "managed_execution", "plans", "title", "from_stack_set", "journal_path", "parameters_file",
    "parameters_file_body", "rollback", "rollback_backup",
))  # fmt: skip


def is_blank(value: object) -> bool:
    """Ansible and Jinja turn blank text into a list of blanks, and only a literal `[]` is meant to be empty."""
    if isinstance(value, (list, tuple)):
        return bool(value) and all(isinstance(item, str) and is_blank(item) for item in value)
    return isinstance(value, str) and not value.strip()


def counts_as_omitted(value: object, name: str, rules: Mapping[str, Any]) -> bool:
    if name in _GUARDS:
        return False
    if rules.get("type") in ("list", "dict"):
        return is_blank(value) or _has_only_commas(value)
    return name in _SINGLE_VALUES_THAT_MAY_BE_BLANK and is_blank(value)


def _has_only_commas(value: object) -> bool:
    """This is what joining blank answers gives."""
    items = value if isinstance(value, (list, tuple)) else [value]
    return bool(items) and all(isinstance(item, str) and is_blank(item.replace(",", "")) for item in items)


def validated(arguments: Mapping[str, Any], spec: Spec, path: str = "") -> Options:
    """Return what a module's `params` would be, for options that come inside another option or from a test."""
    result = ArgumentSpecValidator(spec).validate(prepared(arguments, spec, path))
    if result.error_messages:
        raise StackSetError(f"{path.rstrip('.')}: {result.error_messages[0]}" if path else result.error_messages[0])
    options: Options = result.validated_parameters
    return options
