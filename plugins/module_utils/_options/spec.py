"""The argument specs that modules share."""

from __future__ import annotations

from typing import Any

from .._model.ids import CALL_AS
from .._model.preview import PREFLIGHT_MODES, PREVIEW_MODES, PROTECTION_LEVELS
from .._model.settings import SETTINGS

Spec = dict[str, dict[str, Any]]
Options = dict[str, Any]

# The items stay raw, so that an unquoted account id still shows as a number.
LIST: dict[str, Any] = {"type": "list", "elements": "raw"}

CONNECTION: Spec = {
    "access_key": {"type": "str", "aliases": ["aws_access_key_id", "aws_access_key"], "no_log": False},
    "secret_key": {"type": "str", "aliases": ["aws_secret_access_key", "aws_secret_key"], "no_log": True},
    "session_token": {"type": "str", "aliases": ["aws_session_token"], "no_log": True},
    "profile": {"type": "str", "aliases": ["aws_profile"]},
    "region": {"type": "str", "aliases": ["aws_region"]},
    "endpoint_url": {"type": "str", "aliases": ["aws_endpoint_url"]},
    "validate_certs": {"type": "bool", "default": True},
    "aws_ca_bundle": {"type": "path"},
    "aws_config": {"type": "dict"},
    "debug_botocore_endpoint_logs": {"type": "bool"},
    "allowed_caller_account_ids": LIST,
    "assume_role": {
        "type": "dict",
        "options": {
            "role_arn": {"type": "str", "required": True},
            "external_id": {"type": "str", "no_log": True},
            "session_name": {"type": "str", "default": "stacksets-aws"},
        },
    },
}

PREFERENCES: Spec = {
    "failure_tolerance_count": {"type": "int"},
    "failure_tolerance_percentage": {"type": "int"},
    "max_concurrent_count": {"type": "int"},
    "max_concurrent_percentage": {"type": "int"},
    "region_concurrency_type": {"type": "str", "choices": ["SEQUENTIAL", "PARALLEL"]},
    "region_order": LIST,
    "concurrency_mode": {"type": "str", "choices": ["STRICT_FAILURE_TOLERANCE", "SOFT_FAILURE_TOLERANCE"]},
}

BEHAVIOUR: Spec = {
    "call_as": {"type": "str", "choices": list(CALL_AS)},
    "operation_preferences": {"type": "dict", "options": PREFERENCES},
    "wait": {"type": "bool", "default": True},
    "wait_timeout": {"type": "int", "default": 86400},
    "ignore_failed_instances": {"type": "bool", "default": False},
    "default_tags": {"type": "dict"},
    "return_instances": {"type": "bool", "default": False},
    "detach_unreachable": {"type": "bool", "default": False},
    "acknowledge_auto_deployment": {"type": "bool", "default": False},
    "resource_preview": {"type": "str", "choices": list(PREVIEW_MODES), "default": "basic"},
    "protect_resources": {"type": "str", "choices": list(PROTECTION_LEVELS)},
    "allow_destroy": {"type": "list", "elements": "str"},
    "preflight": {"type": "str", "choices": list(PREFLIGHT_MODES), "default": "warn"},
    "update_no_echo": {"type": "str", "choices": ["on_change", "on_create"], "default": "on_change"},
    "ignore_alarms": {"type": "bool", "default": False},
    "member_role_name": {"type": "str"},
}

# Every module takes these, so that one module_defaults entry serves them all.
SHARED: Spec = {**CONNECTION, **BEHAVIOUR}

GROUP: Spec = {
    "accounts": {**LIST, "aliases": ["account_id"]},
    "deployment_targets": {
        "type": "dict",
        "options": {
            "organizational_unit_ids": LIST,
            "accounts": LIST,
            "accounts_url": {"type": "str"},
            "account_filter_type": {"type": "str", "choices": ["NONE", "INTERSECTION", "DIFFERENCE", "UNION"]},
            "exclude_organizational_units": LIST,
            "exclude_accounts": LIST,
            "account_tags": {"type": "dict"},
            "include_nested": {"type": "bool", "default": True},
        },
    },
    "regions": LIST,
    "exclude_regions": LIST,
    "parameter_overrides": {"type": "dict"},
}

_RULE: Spec = {
    "organizational_unit_ids": LIST,
    "accounts": LIST,
    "account_tags": {"type": "dict"},
    "regions": LIST,
    "parameter_overrides": {"type": "dict"},
}

_CONVERGENCE: Spec = {
    "override_rules": {"type": "list", "elements": "dict", "options": _RULE},
    "state": {"type": "str", "choices": ["present", "absent"], "default": "present"},
    "retain_stacks": {"type": "bool", "default": False, "aliases": ["retain_stack"]},
    "max_deletions": {"type": "int"},
    "retry_outdated": {"type": "bool", "default": True},
    "force_update": {"type": "bool", "default": False},
    "no_log_parameters": {"type": "list", "elements": "str"},
    "no_echo_fingerprint_key": {"type": "str", "no_log": True},
    "expected_plan": {"type": "str"},
}

IN_WAVES: Spec = {
    "waves": {"type": "raw"},
    "wave_pause": {"type": "int"},
    "wave_alarms": {"type": "raw"},
    "through_wave": {"type": "int"},
    "rollback": {"type": "str", "choices": ["previous"]},
    "rollback_backup": {"type": "str"},
}

STACK_SET: Spec = {
    "name": {"type": "str", "required": True, "aliases": ["stack_set_name"]},
    "template": {"type": "str"},
    "template_body": {"type": "raw"},
    "template_url": {"type": "str"},
    "template_bucket": {"type": "str"},
    "parameters": {"type": "dict"},
    "parameters_file": {"type": "str"},
    "parameters_file_body": {"type": "raw"},
    "purge_parameters": {"type": "bool", "default": True},
    **{option: dict(setting.spec) for option, setting in SETTINGS.items()},
    "execution_role_template": {"type": "str"},
    "execution_role_template_body": {"type": "raw"},
    "execution_role_template_url": {"type": "str"},
    "use_admin_execution_role": {"type": "bool", "default": False},
    "output_bucket": {"type": "str"},
    "purge_tags": {"type": "bool", "default": True},
    "stack_instances": {"type": "list", "elements": "dict", "options": GROUP, "aliases": ["stack_instances_group"]},
    "purge_instances": {"type": "bool", "default": False},
    "update_targets": {
        "type": "dict",
        "options": {"accounts": LIST, "organizational_unit_ids": LIST, "regions": LIST},
    },
    **IN_WAVES,
    **_CONVERGENCE,
}

STACK_SET_INSTANCE: Spec = {
    "stack_set_name": {"type": "str", "aliases": ["name"]},
    "id": {"type": "str"},
    **GROUP,
    **_CONVERGENCE,
}
