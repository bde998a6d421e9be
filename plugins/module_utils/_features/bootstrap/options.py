"""Reads the options of `cfn_stack_set_roles`."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ..._model.errors import StackSetError, key_name, near_matches
from ..._model.wanted import Targets
from ..._options import values
from ..._options.shapes import quoted
from ..._options.spec import GROUP, LIST, Options, Spec
from ..._options.targets import read_group
from .plan import Statement, Statements, WantedRoles, allow, many

ROLES: Spec = {
    "name": {"type": "str", "aliases": ["stack_set_name"]},
    "accounts": GROUP["accounts"],
    "deployment_targets": GROUP["deployment_targets"],
    "regions": LIST,
    "administration_role_name": {"type": "str"},
    "execution_role_name": {"type": "str"},
    "member_role_name": {"type": "str", "default": "OrganizationAccountAccessRole"},
    "execution_actions": {"type": "list", "elements": "str"},
    "execution_statements": {"type": "list", "elements": "dict"},
    "execution_policy_arns": {"type": "list", "elements": "str"},
    "tags": {"type": "dict"},
    "extend_foreign_roles": {"type": "bool", "default": False},
}

_STATEMENT_KEYS = ("Sid", "Effect", "Action", "NotAction", "Resource", "NotResource", "Condition")


def wanted_roles(options: Options) -> WantedRoles:
    cure = "Give a role's name, with its path if it has one, not its ARN."
    values.matching(options["member_role_name"], r"[a-zA-Z_0-9+=,.@/-]{1,512}", "member_role_name", cure)
    return WantedRoles(
        targets=_targets(options),
        regions=values.regions(options["regions"], "regions"),
        administration_role_name=values.role_name(options["administration_role_name"], "administration_role_name"),
        execution_role_name=values.role_name(options["execution_role_name"], "execution_role_name"),
        member_role_name=options["member_role_name"].strip("/"),
        statements=_statements(options["execution_actions"], options["execution_statements"]),
        policy_arns=_policy_arns(options["execution_policy_arns"]),
        tags={
            **values.tags(options["default_tags"] or {}, "default_tags"),
            **values.tags(options["tags"] or {}, "tags"),
        },
        extend_foreign_roles=options["extend_foreign_roles"],
    )


def _targets(options: Options) -> Targets | None:
    if options["accounts"] is None and options["deployment_targets"] is None:
        return None
    # Roles are global, so any region stands in for a group's.
    return read_group({**dict.fromkeys(GROUP), **options, "regions": ["us-east-1"]}, "", absent=False).targets


def _statements(actions: list[str] | None, statements: list[dict[str, Any]] | None) -> Statements | None:
    if actions is None and statements is None:
        return None
    for action in actions or ():
        _check_action(action, "execution_actions")
    given = [_statement(item, f"execution_statements[{index}]") for index, item in enumerate(statements or ())]
    return (allow(set(actions)), *given) if actions else tuple(given)


def _statement(given: Mapping[str, Any], option: str) -> Statement:
    for key in given:
        if key not in _STATEMENT_KEYS:
            offer = near_matches(str(key), _STATEMENT_KEYS)
            shown = key_name(key) if isinstance(key, str) else key
            raise StackSetError(f"{option}: {shown!r} is no part of a statement. {offer}")
    statement = {"Effect": "Allow", **given}
    if statement["Effect"] not in ("Allow", "Deny"):
        raise StackSetError(f"{option}.Effect is {quoted(statement['Effect'])}. Give Allow or Deny.")
    for key in ("Action", "Resource"):
        if (key in given) == (f"Not{key}" in given) or not (given.get(key) or given.get(f"Not{key}")):
            raise StackSetError(f"{option} needs a value for exactly one of {key} and Not{key}.")
    for action in many(given.get("Action") or given["NotAction"]):
        _check_action(action, f"{option}.Action")
    for resource in many(given.get("Resource") or given["NotResource"]):
        values.matching(str(resource), r"\*|arn:.+", f"{option}.Resource", "Give an ARN, or * for all.")
    return statement


def _check_action(action: object, option: str) -> None:
    values.matching(str(action), r"\*|[a-zA-Z0-9-]+:[a-zA-Z0-9*?]+", option, "Give an IAM action, such as logs:Put*.")


def _policy_arns(arns: list[str] | None) -> tuple[str, ...] | None:
    if arns is None:
        return None
    cure = "Give a managed policy's ARN, such as arn:aws:iam::aws:policy/AmazonSNSFullAccess."
    for arn in arns:
        values.matching(arn, r"arn:aws[a-z-]*:iam::(aws|[0-9]{12}):policy/\S+", "execution_policy_arns", cure)
    return tuple(dict.fromkeys(arns))
