"""The definition that a rollout started from, as digests that fit into an operation's id.

AWS shows only a set's newest definition. These digests tell a later run what the instances outside the waves still run.

A backup holds the definition itself, without its secrets, and can be turned back into a task's definition.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import replace

from .._model.errors import Failure, StackSetError, listing
from .._model.limits import MAX_BODY_BYTES
from .._model.live import Live, Place, StackSet
from .._model.operation_ids import Baseline, mark_of_last_redefinition
from .._model.stored import DefinitionBackup
from .._model.text import MASK, as_read_back, digest, size_of, trimmed, without_byte_order_mark
from .._model.wanted import Definition, Template, Wanted
from .._template import template
from .._template.masking import hidden_in, with_defaults_from, without_defaults
from .._template.template import Likeness, summary_if_readable
from .._template.tree import Node, parse
from .instance_state import InstanceState, state_of

PARTS = ("template", "parameters", "tags")
# Each value of a definition under its path, which begins with one of PARTS.
Facts = dict[tuple[str, ...], str]


def facts_of(stack_set: StackSet, named: Collection[str]) -> Facts:
    """Hidden values and their defaults are left out."""
    hidden = hidden_in(stack_set, named)
    text = without_byte_order_mark(stack_set.template)
    try:
        template = dict(_leaves(parse(text), ("template",)))
    except StackSetError:
        template = {("template",): text}
    defaults = {("template", "Parameters", name, "Default") for name in hidden}
    lists = {name for name, declaration in summary_if_readable(text).parameters.items() if declaration.is_list}
    shown = {name: trimmed(value, name in lists) for name, value in stack_set.parameters.items() if name not in hidden}
    facts: Facts = {
        **{path: value for path, value in template.items() if path[:4] not in defaults},
        **{("parameters", name): value for name, value in shown.items()},
        **{("tags", key): value for key, value in stack_set.tags.items() if not key.startswith("aws:")},
    }
    return {tuple(map(as_read_back, path)): as_read_back(value) for path, value in facts.items()}


def digests_of(facts: Facts) -> str:
    return "".join(digest(sorted(item for item in facts.items() if item[0][0] == part), 6) for part in PARTS)


def differing_parts(first: str, second: str) -> list[str]:
    spans = {part: slice(6 * index, 6 * index + 6) for index, part in enumerate(PARTS)}
    return [part for part, span in spans.items() if first[span] != second[span]]


def recorded_baseline(live: Live) -> Baseline | None:
    mark = mark_of_last_redefinition(live.operations.values())
    return mark.baseline if mark else None


def left_out(live: Live) -> set[Place]:
    """Return the instances that were never sent the set's present definition, since a rollout of it has halted."""
    return {
        place
        for place, instance in live.instances.items()
        if instance.detailed_status != "FAILED"
        and not instance.suspended
        and state_of(instance, live) is InstanceState.BEHIND
    }


def next_baseline(
    live: Live, before: StackSet, named: Collection[str], secrets_differ: bool, in_waves: bool = False
) -> Baseline:
    """A change on top of a halted rollout keeps that one's baseline."""
    halted, recorded = bool(left_out(live)), recorded_baseline(live)
    if halted and recorded:
        secrets_differ, in_waves = recorded.secrets_differ or secrets_differ, recorded.in_waves or in_waves
        return replace(recorded, secrets_differ=secrets_differ, going_back=False, in_waves=in_waves)
    return Baseline(digests_of(facts_of(before, named)), secrets_differ, uncertain=halted, in_waves=in_waves)


def _leaves(node: Node, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], str]]:
    path = (*path, node.tag) if node.tag else path
    children = node.entries() if node.kind == "map" else dict(enumerate(node.children))
    if not children:
        yield path, node.text
    for key, child in children.items():
        yield from _leaves(child, (*path, str(key)))


def no_way_back(cause: str) -> StackSetError:
    return StackSetError(cause, Failure.NO_WAY_BACK)


def backup_from(stack_set: StackSet, hidden: Collection[str]) -> DefinitionBackup:
    text = without_defaults(without_byte_order_mark(stack_set.template), hidden)
    if not text:
        raise no_way_back("The set's template cannot be parsed, so it cannot be saved.")
    return DefinitionBackup(
        stack_set_id=stack_set.stack_set_id or "",
        template=text,
        parameters={name: MASK if name in hidden else value for name, value in stack_set.parameters.items()},
        tags={key: value for key, value in stack_set.tags.items() if not key.startswith("aws:")},
        capabilities=sorted(stack_set.capabilities),
        description=stack_set.description,
    )


def restoring(saved: DefinitionBackup, present: StackSet | None, wanted: Wanted) -> Definition:
    """Whatever is as it was is kept and not sent again, because AWS may have damaged it in the reading."""
    if present is None or present.stack_set_id != saved.stack_set_id:
        raise StackSetError(
            f"rollback: the saved definition is that of {saved.stack_set_id}, which is not the stack set "
            f"{wanted.stack_set.name} of this account and region. Correct the name, the region or the backup."
        )
    hidden = [name for name, value in saved.parameters.items() if value == MASK]
    declared = template.summary_if_readable(present.template).parameters
    old = template.summary_if_readable(saved.template).parameters
    defaulted = [name for name in hidden if name in old and old[name].default == MASK]
    lost = [name for name in hidden if name not in declared or (name in defaulted and declared[name].default is None)]
    if lost:
        raise no_way_back(
            f"Hidden values cannot be saved, and the change drops the parameter {listing(lost)} or its default, so "
            "there is none to keep."
        )
    text = with_defaults_from(present.template or "", saved.template, defaulted)
    unchanged = template.compare(text, present.template or "") is not Likeness.DIFFERENT
    # AWS cannot take a description off a set.
    described = {"description": saved.description} if saved.description not in (None, present.description) else {}
    return Definition(
        template=None if unchanged else _template(text, wanted),
        parameters={
            name: MASK if value == present.parameters.get(name) else {"value": value}
            for name, value in saved.parameters.items()
        },
        settings={
            "tags": dict(saved.tags),
            "capabilities": present.capabilities.union(saved.capabilities),
            **described,
        },
    )


def _template(text: str, wanted: Wanted) -> Template:
    bucket = wanted.definition.template_bucket if wanted.definition else None
    if size_of(text) > MAX_BODY_BYTES and not bucket:
        raise no_way_back(
            f"The old template has {size_of(text):,} bytes, and AWS takes {MAX_BODY_BYTES:,} directly. "
            "Name an S3 bucket in template_bucket, and it is uploaded there."
        )
    return Template("template", text, bucket=bucket)
