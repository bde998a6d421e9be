"""Reads what the resource preview needs, adds the preview to a plan, and stops a task that the guard refuses."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from .._aws.stack_sets import StackSetApi
from .._model.errors import StackSetError, listing
from .._model.live import Live
from .._model.plan import Plan
from .._model.preview import Reason, ResourcePreview
from .._model.wanted import Wanted
from .._preview.guard import refusal, warnings_of
from .._preview.history import may_have_defined
from .._preview.steps import sequential_steps, slowness_warning
from .._preview.survey import Survey
from .context import Context
from .reader import Reader


def with_preview(context: Context, api: StackSetApi, reader: Reader, wanted: Wanted, live: Live, plan: Plan) -> Plan:
    """A plan with nothing to do costs no call."""
    if not plan.stages:
        return plan
    found = _preview(context, api, reader, wanted, live, plan) if context.protection.previews else ResourcePreview()
    steps = sequential_steps(plan, context.preferences)
    warnings = (*_gaps(context, found), *warnings_of(found, context.protection), slowness_warning(plan, steps))
    return replace(
        plan,
        preview=replace(found, sequential_steps=steps),
        warnings=(*plan.warnings, *map(context.secrets.scrub, filter(None, warnings))),
    )


def enforce_guards(context: Context, wanted: Wanted, plan: Plan) -> None:
    message = refusal(wanted.stack_set.name, plan.preview, context.protection, plan.unverified_parameters)
    if message:
        raise StackSetError(message)


def _preview(
    context: Context, api: StackSetApi, reader: Reader, wanted: Wanted, live: Live, plan: Plan
) -> ResourcePreview:
    protection = context.protection
    if protection.guards and any(instance.status != "CURRENT" for instance in live.instances.values()):
        live = _with_history(context, api, live)
    regions = sorted({place.region for place in (*live.instances, *plan.to_create)})
    while True:
        survey = Survey(plan, wanted, live, protection, lambda kind: context.registry.schema(kind, regions))
        if not (protection.exact and survey.unread):
            return _scrubbed(survey.preview(context.registry.missing), context)
        live = replace(live, overrides={**live.overrides, **reader.overrides_at(sorted(survey.unread), live)})


def _with_history(context: Context, api: StackSetApi, live: Live) -> Live:
    """The guard goes by the newest update, which may lie past the page that was read, or not be listed yet."""
    operations = dict(live.operations)
    if not any(map(may_have_defined, operations.values())):
        listed = api.operations(lambda found: any(map(may_have_defined, found)))
        operations = {**{operation.operation_id: operation for operation in listed}, **operations}
    named = {instance.last_operation_id for instance in live.instances.values() if instance.last_operation_id}
    described = context.aws.each(api.operation, sorted(named - operations.keys()))
    return replace(live, operations={**operations, **{key: found for key, found in described.items() if found}})


def _scrubbed(found: ResourcePreview, context: Context) -> ResourcePreview:
    """The evaluator masks what comes from a hidden parameter. A secret may also stand in the template as plain text."""
    scrub = context.secrets.scrub
    return replace(
        found,
        permissions=tuple(item._replace(grant=scrub(item.grant)) for item in found.permissions),
        problems=tuple(item._replace(message=scrub(item.message)) for item in found.problems),
    )


def _gaps(context: Context, found: ResourcePreview) -> Iterator[str]:
    failures = dict(sorted(context.registry.failures.items()))
    unknown = sorted({item.change.type for item in found.resources if item.change.reason is Reason.NO_SCHEMA})
    if failures:
        yield (
            f"cloudformation:DescribeType failed in {listing(failures)}, so the preview cannot tell which changes "
            "replace a resource, or which types a region lacks. Allow that action, or set resource_preview: none. "
            f"{next(iter(failures.values())).message}"
        )
    elif unknown:
        yield (
            f"cloudformation:DescribeType knows no type {listing(unknown)} in this account, so the preview cannot "
            "tell which changes replace such a resource. Activate the type here too."
        )
