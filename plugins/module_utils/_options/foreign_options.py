"""Options of community.aws and Terraform that people bring along, and what to write instead."""

from __future__ import annotations

from collections.abc import Iterable

from .._model.errors import StackSetError

_GROUP_FORM = "stack_instances: [{accounts: [...], regions: [...]}], or a cfn_stack_set_instance task"

ON_STACK_SET = {
    "failure_tolerance": (
        "operation_preferences, where fail_count is failure_tolerance_count, fail_percentage is "
        "failure_tolerance_percentage, parallel_count is max_concurrent_count and parallel_percentage is "
        "max_concurrent_percentage"
    ),
    "purge_stacks": (
        "purge_instances: true to remove the instances with state: absent, and for purge_stacks: false "
        "add retain_stacks: true"
    ),
    "accounts": _GROUP_FORM,
    "regions": _GROUP_FORM,
    "deployment_targets": "stack_instances: [{deployment_targets: {...}, regions: [...]}]",
    "admin_role_arn": "administration_role_arn",
    "administration_role": "administration_role_arn",
    "admin_role": "administration_role_arn",
    "exec_role_name": "execution_role_name",
    "exec_role": "execution_role_name",
    "execution_role": "execution_role_name",
}

ON_INSTANCE = {
    "stack_set_instance_region": "regions",
    "parameters": "parameter_overrides; the set's own parameters belong to cfn_stack_set",
}


def refuse_foreign(given: Iterable[str], cures: dict[str, str]) -> None:
    found = [f"{option} is not an option here: write {cures[option]}." for option in given if option in cures]
    if found:
        raise StackSetError(" ".join(found))
