"""The stack set's settings. Each is declared here once, and all other code reads this table.

A plain setting needs a row here, a field of the same name in `StackSet`, and its entry in the module's documentation.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from .live import AutoDeployment, StackSet
from .text import ROLE_ARN, ROLE_NAME, Form, same_text
from .wanted import SELF_MANAGED, SERVICE_MANAGED, WantedAutoDeployment


def _as_it_is(value: Any) -> Any:
    return value


class NewerPart(NamedTuple):
    """The oldest botocore that we support does not know this part of a setting."""

    option: str
    field: str


@dataclass(frozen=True)
class Setting:
    # The option's name is also the setting's name in `StackSet`, in results and in the checksum.
    option: str
    spec: Mapping[str, Any]
    # AWS's requests and replies call it this. A task that gives the option needs a botocore that knows the field.
    field: str
    form: Form | None = None
    from_option: Callable[[Any], Any] = _as_it_is
    from_reply: Callable[[Any], Any] = _as_it_is
    to_request: Callable[[Any], Any] = _as_it_is
    # Compares the value that is wanted with the one that AWS has.
    same: Callable[[Any, Any], bool] = operator.eq
    in_checksum: Callable[[Any], Any] = _as_it_is
    in_result: Callable[[Any], Any] = _as_it_is
    newer_part: NewerPart | None = None
    # A plain setting replaces the stored value, and goes with every call on the set.
    # The others have rules of their own in `_planner/settings.py` and `_aws/requests.py`.
    plain: bool = True


def _same_tags(wanted: Mapping[str, str], live: Mapping[str, str]) -> bool:
    return wanted.keys() == live.keys() and all(same_text(value, live[key]) for key, value in wanted.items())


def _tags_request(tags: Mapping[str, str]) -> list[dict[str, str]]:
    return [{"Key": key, "Value": value} for key, value in tags.items() if not key.startswith("aws:")]


def _auto_deployment_of(reply: Mapping[str, Any]) -> AutoDeployment:
    depends_on = tuple(sorted(reply.get("DependsOn") or ()))
    return AutoDeployment(bool(reply.get("Enabled")), bool(reply.get("RetainStacksOnAccountRemoval")), depends_on)


def _auto_deployment_request(auto: AutoDeployment) -> dict[str, Any]:
    if not auto.enabled:
        # AWS refuses any other field beside this one.
        return {"Enabled": False}
    request: dict[str, Any] = {"Enabled": True, "RetainStacksOnAccountRemoval": auto.retain_stacks}
    if auto.depends_on:
        request["DependsOn"] = list(auto.depends_on)
    return request


def _auto_deployment_facts(auto: WantedAutoDeployment) -> list[object]:
    return [auto.enabled, auto.retain_stacks, auto.depends_on and sorted(auto.depends_on)]


def _auto_deployment_result(auto: AutoDeployment) -> dict[str, object]:
    return {
        "enabled": auto.enabled,
        "retain_stacks_on_account_removal": auto.retain_stacks,
        "depends_on": list(auto.depends_on),
    }


_TABLE = (
    Setting(
        option="description",
        spec={"type": "str"},
        field="Description",
        form=Form(".{1,1024}", "Shorten it to 1,024 characters."),
        same=same_text,
    ),
    Setting(
        option="tags",
        spec={"type": "dict"},
        field="Tags",
        from_reply=lambda tags: {tag["Key"]: tag["Value"] for tag in tags},
        to_request=_tags_request,
        same=_same_tags,
        in_result=dict,
        plain=False,
    ),
    Setting(
        option="capabilities",
        spec={
            "type": "list",
            "elements": "str",
            "choices": ["CAPABILITY_IAM", "CAPABILITY_NAMED_IAM", "CAPABILITY_AUTO_EXPAND"],
        },
        field="Capabilities",
        from_option=frozenset,
        from_reply=frozenset,
        to_request=sorted,
        in_checksum=sorted,
        in_result=sorted,
    ),
    Setting(
        option="permission_model",
        spec={"type": "str", "choices": [SELF_MANAGED, SERVICE_MANAGED]},
        field="PermissionModel",
        plain=False,
    ),
    Setting(
        option="administration_role_arn",
        spec={"type": "str"},
        field="AdministrationRoleARN",
        form=ROLE_ARN,
        plain=False,
    ),
    Setting(
        option="execution_role_name",
        spec={"type": "str"},
        field="ExecutionRoleName",
        form=ROLE_NAME,
        plain=False,
    ),
    Setting(
        option="auto_deployment",
        spec={
            "type": "dict",
            "options": {
                "enabled": {"type": "bool"},
                "retain_stacks_on_account_removal": {"type": "bool"},
                "depends_on": {"type": "list", "elements": "str"},
            },
        },
        field="AutoDeployment",
        from_reply=_auto_deployment_of,
        to_request=_auto_deployment_request,
        same=lambda wanted, live: wanted == (live or AutoDeployment()),
        in_checksum=_auto_deployment_facts,
        in_result=_auto_deployment_result,
        newer_part=NewerPart("depends_on", "DependsOn"),
        plain=False,
    ),
    Setting(
        option="managed_execution",
        spec={"type": "raw"},
        field="ManagedExecution",
        from_reply=lambda execution: bool(execution.get("Active")),
        to_request=lambda active: {"Active": active},
        plain=False,
    ),
)
SETTINGS = {setting.option: setting for setting in _TABLE}
PLAIN_SETTINGS = tuple(setting.option for setting in _TABLE if setting.plain)


def settings_in_result(stack_set: StackSet) -> dict[str, object]:
    """Return each setting in the form that results and checksums hold it in."""
    settings: dict[str, object] = {}
    for option, setting in SETTINGS.items():
        value = getattr(stack_set, option)
        settings[option] = None if value is None else setting.in_result(value)
    return settings
