"""Says what a blank means for each option. An unanswered survey question sends one."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from .._model.settings import SETTINGS
from .spec import PREFERENCES, SHARED

# Leaving one of these out means "all" or "unguarded", so a variable that came out empty must not pass for that.
NEVER_EMPTY = frozenset((
    "regions", "stack_instances", "update_targets", "operation_ids", "expected_plan", "allowed_caller_account_ids",
    "account_tags", "stack_ids",
))  # fmt: skip
# Whether an empty one of these would widen depends on the options beside it, so their readers get to see it.
BLANK_IS_EMPTY = frozenset(("accounts", "organizational_unit_ids", "detailed_status", "drift_status"))
# The default of each of these is its weaker choice.
CHOSEN_GUARDS = frozenset(("protect_resources", "preflight"))
_GUARDS = NEVER_EMPTY | BLANK_IS_EMPTY | CHOSEN_GUARDS | {"assume_role", "expected_plans"}
_FREE_TEXT_SETTINGS = [option for option, setting in SETTINGS.items() if setting.spec == {"type": "str"}]
_SINGLE_VALUES_THAT_MAY_BE_BLANK = frozenset((
    *SHARED, *PREFERENCES, *_FREE_TEXT_SETTINGS, "external_id", "session_name", "account_filter_type", "accounts_url",
    "template_bucket", "managed_execution", "plans", "title", "from_stack_set", "journal_path", "parameters_file",
    "parameters_file_body",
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
