"""Fetches what the options only point to, and checks what needs the connection but no stack set."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from .._aws.documents import read_text
from .._aws.gateway import Gateway
from .._model.errors import Failure, StackSetError, near_matches
from .._model.limits import MAX_TEMPLATE_BYTES, REGIONS
from .._model.settings import SETTINGS
from .._model.wanted import Definition, Group, Template, Wanted
from .._options.accounts_file import read_accounts
from .._template import template

_MAX_ACCOUNT_LIST_BYTES = 10 * 2**20
_REQUEST = "UpdateStackSetInput"


def with_sources(wanted: Wanted, aws: Gateway) -> tuple[Wanted, str | None]:
    """Fetch what the URLs point to, and say why `template_url` cannot be read, if so.

    Only an existing set makes that an error.
    """
    _check_regions(wanted, aws)
    wanted = replace(wanted, groups=tuple(_with_accounts(group, aws) for group in wanted.groups))
    definition, problem = wanted.definition, None
    if definition is None:
        return wanted, None
    _check_botocore(definition, aws)
    definition = replace(definition, role_template=_with_text(definition.role_template, aws))
    try:
        definition = replace(definition, template=_with_text(definition.template, aws))
    except StackSetError as error:
        if error.kind is not Failure.UNREADABLE_DOCUMENT:
            raise
        problem = error.message
    return replace(wanted, definition=definition), problem


def changed_sources(wanted: Wanted, aws: Gateway) -> list[str]:
    """Return the options whose URL gives another template than it did when the task began."""
    definition = wanted.definition or Definition()
    fetched = [source for source in (definition.template, definition.role_template) if source and source.text]
    return [source.option for source in fetched if _with_text(source, aws) != source]


def _with_text(source: Template | None, aws: Gateway) -> Template | None:
    if source is None or source.url is None:
        return source
    text = read_text(aws, source.url, source.option, MAX_TEMPLATE_BYTES)
    return replace(source, text=template.checked(text, source.option))


def _with_accounts(group: Group, aws: Gateway) -> Group:
    targets = group.targets
    if targets.accounts_url is None:
        return group
    option = f"{targets.option}.accounts_url"
    text = read_text(aws, targets.accounts_url, option, _MAX_ACCOUNT_LIST_BYTES)
    listed = read_accounts(text, option)
    return replace(group, targets=replace(targets, accounts=tuple(dict.fromkeys(targets.accounts + listed))))


def _check_regions(wanted: Wanted, aws: Gateway) -> None:
    common = {*REGIONS, aws.region}
    for targets in wanted.all_targets:
        for region in (*targets.regions, *targets.excluded_regions):
            if region not in common and region not in aws.clients.known_regions():
                raise StackSetError(
                    f"regions (beside {targets.option}): there is no region {region!r}. {near_matches(region, common)} "
                    "If AWS has only just opened it, upgrade botocore."
                )


def _check_botocore(definition: Definition, aws: Gateway) -> None:
    for option, shape, member in _fields_needed(definition):
        if not aws.knows_field(shape, member):
            raise StackSetError(
                f"{option} needs a newer botocore, one that knows {member}: pip install --upgrade boto3"
            )


def _fields_needed(definition: Definition) -> Iterator[tuple[str, str, str]]:
    """Yield each option that the task gives, with the shape and the member of AWS's API that carry it."""
    for option, value in definition.settings.items():
        setting = SETTINGS[option]
        yield option, _REQUEST, setting.field
        part = setting.newer_part
        if part and getattr(value, part.option) is not None:
            yield f"{option}.{part.option}", setting.field, part.field
    # These only instruct an update. AWS does not give them back, so they are no settings.
    if definition.role_template:
        yield "execution_role_template", _REQUEST, "ExecutionRoleTemplateBody"
    if definition.use_admin_execution_role:
        yield "use_admin_execution_role", _REQUEST, "UseAdminExecutionRole"
    if definition.output_bucket:
        yield "output_bucket", _REQUEST, "StackSetOutputBucket"
