"""Reads what the resource preview needs, adds the preview to a plan, and stops a task that it refuses."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

from .._aws.documents import read_text
from .._aws.stack_sets import StackSetApi
from .._model.errors import StackSetError, counted, listing
from .._model.limits import MAX_TEMPLATE_BYTES
from .._model.live import Live, Operation
from .._model.operation_ids import may_have_redefined
from .._model.plan import Plan
from .._model.preview import Protection, Reason, ResourcePreview
from .._model.wanted import Wanted
from .._preview.build import PreviewBuilder
from .._preview.children import Children
from .._preview.refusal import refusal, warnings_of
from .._preview.steps import sequential_steps, slowness_warning
from .context import Context
from .own_stacks import OwnStacks
from .reader import Reader
from .regions import disabled_regions

_LOSSES_ONLY = Protection(preview="exact", preflight="none")


class Previewer:
    def __init__(self, context: Context, api: StackSetApi, wanted: Wanted, reader: Reader) -> None:
        self._context = context
        self._api = api
        self._wanted = wanted
        self._reader = reader
        self._children = Children(self._fetch)
        # This says why each of these templates of nested stacks could not be read.
        self._unread_children: dict[str, StackSetError] = {}
        self._own_stacks = OwnStacks(context, api, wanted)

    def previewed(self, plan: Plan, live: Live) -> Plan:
        """Return the plan with its preview and its warnings. A plan with nothing to do costs no call."""
        if not plan.stages:
            return plan
        protection = self._context.protection
        found = self._preview(plan, live, protection) if protection.previews else ResourcePreview(skipped=True)
        if protection.previews and protection.preflight != "none":
            found = replace(found, problems=(*disabled_regions(self._context, plan, live), *found.problems))
        steps = sequential_steps(plan, self._context.preferences)
        warnings = [*self._gaps(found), *warnings_of(found, protection), slowness_warning(plan, steps)]
        if plan.brought_along and not protection.guards:
            warnings.append(
                f"The change of {listing(plan.changes)} updates every instance, and so also brings the set's current "
                f"template and parameters to {counted(len(plan.brought_along), 'instance')} that an earlier update "
                "left behind."
            )
        return replace(
            plan,
            preview=replace(found, sequential_steps=steps),
            warnings=(*plan.warnings, *filter(None, warnings)),
        )

    def exactly(self, plan: Plan, live: Live) -> Plan:
        """Return the plan with a preview that guesses no override, whatever the task asks for."""
        return replace(plan, preview=self._preview(plan, live, _LOSSES_ONLY))

    def enforce(self, plan: Plan) -> None:
        protection, wave = self._context.protection, self._wanted.wave
        if wave and not protection.is_strict:
            protection = replace(protection, allow_destroy=protection.allow_destroy.union(wave.made))
        secrets = sorted({name for call in plan.calls for name in call.no_echo_values})
        message = refusal(self._wanted, plan.preview, protection, secrets)
        if message:
            raise StackSetError(message)

    def _preview(self, plan: Plan, live: Live, protection: Protection) -> ResourcePreview:
        if protection.guards and any(instance.status != "CURRENT" for instance in live.instances.values()):
            live = self._with_history(live)
        registry = self._context.registry
        regions = sorted({place.region for place in (*live.instances, *plan.to_create)})
        schemas = partial(registry.schema, regions=regions)
        while True:
            builder = PreviewBuilder(plan, self._wanted, live, protection, schemas, self._children)
            if not live.stacks and (with_stacks := self._own_stacks.added_to(live, builder.behind)).stacks:
                live = with_stacks
                continue
            if not (protection.exact and builder.unread):
                return self._scrubbed(builder.preview(registry.missing))
            read = self._reader.overrides_at(sorted(builder.unread), live)
            live = replace(live, overrides={**live.overrides, **read})

    def _fetch(self, url: str) -> str | None:
        # A network that shuts out S3 would cost a time-out for every file.
        if any(error.unreachable for error in self._unread_children.values()):
            return None
        try:
            return read_text(self._context.aws, url, "TemplateURL", MAX_TEMPLATE_BYTES)
        except StackSetError as error:
            if error.ends_task:
                raise
            self._unread_children[url] = error
            return None

    def _with_history(self, live: Live) -> Live:
        """The guard goes by the two newest updates, which may lie past the page that was read, or not be listed yet."""
        operations = dict(live.operations)
        if not _has_two_updates(operations.values()):
            listed = self._api.operations(_has_two_updates)
            operations = {**{operation.operation_id: operation for operation in listed}, **operations}
        named = {instance.last_operation_id for instance in live.instances.values() if instance.last_operation_id}
        described = self._context.aws.each(self._api.operation, sorted(named - operations.keys()))
        return replace(live, operations={**operations, **{key: found for key, found in described.items() if found}})

    def _scrubbed(self, found: ResourcePreview) -> ResourcePreview:
        """The evaluator masks what comes from a hidden parameter. A secret may also stand in the template itself."""
        scrub = self._context.secrets.scrub
        return replace(
            found,
            permissions=tuple(item._replace(grant=scrub(item.grant)) for item in found.permissions),
            problems=tuple(item._replace(message=scrub(item.message)) for item in found.problems),
        )

    def _gaps(self, found: ResourcePreview) -> Iterator[str]:
        yield from self._own_stacks.warnings()
        if self._unread_children:
            first = self._context.secrets.scrub(self._unread_children[min(self._unread_children)].message)
            yield f"The preview does not show what happens inside a nested stack whose template it cannot read. {first}"
        failures = dict(sorted(self._context.registry.failures.items()))
        unknown = sorted({item.change.type for item in found.resources if item.change.reason is Reason.NO_SCHEMA})
        if failures:
            yield (
                f"cloudformation:DescribeType failed in {listing(failures)}, so the preview may not know which changes "
                "replace a resource, or which types a region lacks. Allow that action, or set resource_preview: none. "
                f"{failures[min(failures)].message}"
            )
        elif unknown:
            yield (
                f"cloudformation:DescribeType knows no type {listing(unknown)} in this account, so the preview cannot "
                "tell which changes replace such a resource. Activate the type here too."
            )


def _has_two_updates(operations: Iterable[Operation]) -> bool:
    return sum(map(may_have_redefined, operations)) >= 2
