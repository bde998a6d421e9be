"""The stack set's settings as they will be: what the task gives, over what is there."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from .._model.errors import StackSetError, counted
from .._model.live import AutoDeployment, Live, StackSet
from .._model.plan import Notes, Unmet
from .._model.text import same_text
from .._model.wanted import SELF_MANAGED, SERVICE_MANAGED, Definition, Wanted

MAX_TAGS = 50


def is_service_managed(wanted: Wanted, stack_set: StackSet | None) -> bool:
    """The permission model that the task's targets are read under."""
    if wanted.definition and wanted.definition.permission_model:
        return wanted.definition.permission_model == SERVICE_MANAGED
    if stack_set:
        return stack_set.service_managed
    # A dry run ahead of the set's creation has only the task's own words to go by.
    hinted = wanted.call_as == "DELEGATED_ADMIN" or any(group.targets.units for group in wanted.groups)
    return hinted and not (wanted.definition and wanted.definition.template)


def merged_settings(wanted: Wanted, definition: Definition, live: Live, notes: Notes) -> StackSet:
    before = live.stack_set or StackSet(wanted.stack_set.name)
    model = definition.permission_model or before.permission_model
    if model != before.permission_model:
        if live.instances or before.units:
            raise StackSetError(
                f"permission_model is {model}, but {before.name} is {before.permission_model} and has "
                f"{counted(len(live.instances), 'instance')} and {counted(len(before.units), 'OU target')}. "
                "AWS changes the model of an empty set only: remove them first, or make a new set."
            )
        before = replace(before, administration_role_arn=None, execution_role_name=None, auto_deployment=None)
    after = replace(
        before,
        permission_model=model,
        description=definition.description or before.description,
        capabilities=before.capabilities if definition.capabilities is None else definition.capabilities,
        tags=_tags(definition, before.tags),
        managed_execution=before.managed_execution
        if definition.managed_execution is None
        else definition.managed_execution,
    )
    if model == SELF_MANAGED:
        return _self_managed(wanted, definition, after)
    return _service_managed(definition, after, live, notes)


def changed_settings(definition: Definition, before: StackSet, after: StackSet) -> list[str]:
    same_tags = before.tags.keys() == after.tags.keys() and all(
        same_text(value, before.tags[key]) for key, value in after.tags.items()
    )
    same_model = before.permission_model == after.permission_model
    bucket = definition.output_bucket
    differs = {
        "description": after.description is not None and not same_text(after.description, before.description),
        "capabilities": before.capabilities != after.capabilities,
        "tags": not same_tags,
        "permission_model": not same_model,
        "administration_role_arn": same_model and before.administration_role_arn != after.administration_role_arn,
        "execution_role_name": (same_model or after.has_custom_role)
        and before.execution_role_name != after.execution_role_name,
        "auto_deployment": after.service_managed
        and (before.auto_deployment or AutoDeployment()) != after.auto_deployment,
        "managed_execution": before.managed_execution != after.managed_execution,
        # AWS shows the bucket only once a role template has been stored in it.
        "output_bucket": bool(
            bucket and before.output_bucket_path and not _in_bucket(before.output_bucket_path, bucket)
        ),
    }
    return [option for option, changed in differs.items() if changed]


def _in_bucket(path: str, bucket: str) -> bool:
    return any(part == bucket or part.startswith(f"{bucket}.s3") for part in path.replace(":", "/").split("/"))


def _tags(definition: Definition, live: Mapping[str, str]) -> dict[str, str]:
    purging = definition.tags is not None and definition.purge_tags
    # Tags under aws: are AWS's own, and cannot be removed.
    kept = {key: value for key, value in live.items() if not purging or key.startswith("aws:")}
    tags = {**kept, **definition.default_tags, **(definition.tags or {})}
    if sum(not key.startswith("aws:") for key in tags) > MAX_TAGS:
        raise StackSetError(f"tags: the set would have {len(tags)} tags, and AWS takes {MAX_TAGS}. Remove some.")
    return tags


def _self_managed(wanted: Wanted, definition: Definition, after: StackSet) -> StackSet:
    only_service_managed = {
        "call_as: DELEGATED_ADMIN": wanted.call_as == "DELEGATED_ADMIN",
        "auto_deployment": definition.auto_deployment,
        "execution_role_template": definition.role_template,
        "use_admin_execution_role": definition.use_admin_execution_role,
        "output_bucket": definition.output_bucket,
    }
    for option, given in only_service_managed.items():
        if given:
            raise StackSetError(
                f"{option} is for service-managed sets, and {after.name} is {SELF_MANAGED}. "
                f"Set permission_model: {SERVICE_MANAGED}, or leave the option out."
            )
    return replace(
        after,
        administration_role_arn=definition.administration_role_arn or after.administration_role_arn,
        execution_role_name=definition.execution_role_name or after.execution_role_name,
    )


def _service_managed(definition: Definition, after: StackSet, live: Live, notes: Notes) -> StackSet:
    # Terraform prints the roles that AWS filled in, and people copy them; they are neither compared nor sent.
    role_arn, role_name = definition.administration_role_arn, definition.execution_role_name
    if role_arn and "/aws-service-role/" not in role_arn:
        notes.warnings.append(f"administration_role_arn {role_arn!r} is ignored: a service-managed set uses AWS's own.")
    named = replace(after, execution_role_name=role_name)
    if named.has_custom_role:
        if role_name != after.execution_role_name and not definition.role_template:
            raise StackSetError(
                f"execution_role_name {role_name!r} is a custom role. Give the template that makes it "
                "in execution_role_template, execution_role_template_body or execution_role_template_url."
            )
        after = named
    elif role_name and not role_name.startswith("stacksets-exec-"):
        notes.warnings.append(
            f"execution_role_name {role_name!r} is ignored: a service-managed set takes only stacksets-exec-custom-*."
        )
    if definition.role_template and not after.has_custom_role:
        raise StackSetError(
            f"{definition.role_template.option} needs the name of the role that it makes, and execution_role_name "
            f"is {role_name!r}. Give a name that starts with stacksets-exec-custom-."
        )
    if definition.use_admin_execution_role and after.has_custom_role:
        after = replace(after, execution_role_name=None)
    return replace(after, auto_deployment=_auto_deployment(definition, after.auto_deployment, live, notes))


def _auto_deployment(definition: Definition, before: AutoDeployment | None, live: Live, notes: Notes) -> AutoDeployment:
    before, given = before or AutoDeployment(), definition.auto_deployment
    if given is None:
        return before
    if not (before.enabled if given.enabled is None else given.enabled):
        if given.retain_stacks or given.depends_on:
            notes.warnings.append(
                "auto_deployment is off, so retain_stacks_on_account_removal and depends_on have no effect."
            )
        return AutoDeployment() if before.enabled else before
    depends_on = before.depends_on
    if given.depends_on is not None:
        for name in given.depends_on:
            if not live.dependencies.get(name):
                problem = f"auto_deployment.depends_on: there is no stack set {name!r}."
                notes.lacks(Unmet.DEPENDENCY, f"{problem} Create it first, or correct the name.")
        depends_on = tuple(sorted({live.dependencies.get(name) or name for name in given.depends_on}))
    retain = before.retain_stacks if given.retain_stacks is None else given.retain_stacks
    return AutoDeployment(True, retain, depends_on)
