"""Compares two templates resource by resource, and follows each replacement to those that refer to it."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from .._model.errors import listing
from .._model.preview import RETAIN, Action, Change, Reason
from .._template.dependencies import dependencies_of
from .._template.document import Document
from .._template.resources import Resource, evaluate
from .._template.scope import ACCOUNT, REGION, Inputs, Scope
from .._template.values import CannotFollowError, Value
from .attributes import attribute_of
from .changes import Schemas, Verdict, gains_retain, judge, loosens_retain
from .grants import grants_of, may_grant
from .names import GlobalName, global_name, shared_name


class GrantChange(NamedTuple):
    logical_id: str
    added: bool
    line: str


@dataclass(frozen=True, eq=False)
class Finding:
    """This is all that an update does to one resource of a stack."""

    logical_id: str
    old: Resource | None = field(repr=False)
    new: Resource | None = field(repr=False)
    verdict: Verdict
    grants: tuple[GrantChange, ...] = ()
    problems: tuple[str, ...] = ()
    name: GlobalName | None = None
    # The change relies on a Retain, or loosens one.
    leans_on_retain: bool = False
    gains_retain: bool = False


class Comparison:
    """A resource is evaluated once for each set of values that can reach it, however many stacks have those."""

    def __init__(self, old: Document, new: Document, hidden: Collection[str], schemas: Schemas) -> None:
        self._old, self._new = old, new
        self._hidden, self._schemas = hidden, schemas
        before, after = dependencies_of(old), dependencies_of(new)
        self._old_order = before.order
        self._order = (*after.order, *(name for name in before.order if name not in new.resources))
        self._old_inputs = before.inputs
        self._refers_to = {name: sorted(after.resources.get(name, ())) for name in self._order}
        self._inputs: dict[str, frozenset[str]] = {}
        self._parameterized: set[str] = set()
        everything = frozenset().union(*before.inputs.values(), *after.inputs.values())
        for name in self._order:
            own = before.inputs.get(name, frozenset()) | after.inputs.get(name, frozenset())
            self._inputs[name] = everything if after.has_built_names else own
            if self._inputs[name] - {REGION, ACCOUNT} or not self._parameterized.isdisjoint(self._refers_to[name]):
                self._parameterized.add(name)
        sides = (*old.resources.items(), *new.resources.items())
        self._granting = {name for name, source in sides if may_grant(source)}
        self._old_resources: dict[tuple[str, int], Resource] = {}
        self._findings: dict[tuple[object, ...], Finding] = {}
        self._numbers: dict[tuple[object, ...], int] = {}
        self._groups = {*self._inputs.values(), *self._old_inputs.values()}

    def findings(self, old_inputs: Inputs, new_inputs: Inputs, retagged: bool) -> list[Finding]:
        old_keys, new_keys = self._keys(old_inputs), self._keys(new_inputs)
        olds = self._evaluated_before(old_inputs, old_keys)
        found: dict[str, Finding] = {}

        def attribute(logical_id: str, name: str) -> Value:
            finding = found.get(logical_id)
            if finding is None or finding.new is None:
                raise _circular(logical_id)
            return attribute_of(logical_id, name, finding.new, finding.verdict.change)

        scope = Scope(self._new, new_inputs, self._hidden, attribute)
        for name in self._order:
            # Its verdict also rests on the verdicts of those that it refers to.
            others = (found[other].verdict.change for other in self._refers_to[name] if other in found)
            key = (name, old_keys[self._inputs[name]], new_keys[self._inputs[name]], retagged, *others)
            if key not in self._findings:
                new = evaluate(self._new.resources[name], scope) if name in self._new.resources else None
                self._findings[key] = self._finding(name, olds.get(name), new, retagged)
            found[name] = self._findings[key]
        return list(found.values())

    def takes_parameters(self, logical_id: str) -> bool:
        return logical_id in self._parameterized

    def _keys(self, inputs: Inputs) -> dict[frozenset[str], int]:
        """Number the values of each group of inputs, so that a resource's key is quick to look up."""
        values = {group: (group, *map(inputs.get, sorted(group))) for group in self._groups}
        return {group: self._numbers.setdefault(held, len(self._numbers)) for group, held in values.items()}

    def _evaluated_before(self, inputs: Inputs, keys: Mapping[frozenset[str], int]) -> dict[str, Resource]:
        found: dict[str, Resource] = {}

        def attribute(logical_id: str, name: str) -> Value:
            if logical_id not in found:
                raise _circular(logical_id)
            return attribute_of(logical_id, name, found[logical_id])

        scope = Scope(self._old, inputs, self._hidden, attribute)
        for name in self._old_order:
            key = (name, keys[self._old_inputs[name]])
            if key not in self._old_resources:
                self._old_resources[key] = evaluate(self._old.resources[name], scope)
            found[name] = self._old_resources[key]
        return found

    def _finding(self, logical_id: str, old: Resource | None, new: Resource | None, retagged: bool) -> Finding:
        verdict = judge(logical_id, old, new, retagged, self._schemas)
        change, name = verdict.change, global_name(new)
        is_new = old is None or name != global_name(old)
        held = GlobalName(logical_id, new.type, name, is_new) if new and name else None
        if change is None:
            return Finding(logical_id, old, new, verdict, name=held)
        return Finding(
            logical_id,
            old,
            new,
            verdict,
            grants=tuple(_grant_changes(change, old, new)) if logical_id in self._granting else (),
            problems=tuple(self._problems(change, old, new)),
            name=held,
            leans_on_retain=change.policy == RETAIN or bool(old and new and loosens_retain(old, new)),
            gains_retain=bool(old and new and old.exists is not False and gains_retain(old, new)),
        )

    def _problems(self, change: Change, old: Resource | None, new: Resource | None) -> Iterator[str]:
        if new and new.fails:
            yield f"{new.obstacle}. Correct the template, or the value that it is given."
        if old is None or new is None:
            return
        cure = "To make a new resource in its place, give it another logical id."
        if change.reason is Reason.NEW_TYPE:
            yield f"AWS rejects a change of type, here from {old.type} to {new.type}. {cure}"
        if change.reason is Reason.FIXED_PROPERTY:
            yield f"AWS rejects a change of {listing(change.because)}. {cure}"
        schema = self._schemas(new.type) if change.action is Action.REPLACE else None
        name = shared_name(old, new, schema) if schema and not schema.deletes_first else None
        if name:
            yield (
                f"A change of {listing(change.because)} replaces it, and the new one cannot be made while the old one "
                f"has the same {name}. Change the name too, or leave it out."
            )


def _circular(logical_id: str) -> CannotFollowError:
    return CannotFollowError(f"its reference to {logical_id} may be circular")


def _grant_changes(change: Change, old: Resource | None, new: Resource | None) -> Iterator[GrantChange]:
    """A retained resource goes on granting what it did, and one that was not evaluated tells nothing."""
    present = [resource for resource in (old, new) if resource and resource.exists is not False]
    if change.action in (Action.RETAIN, Action.REJECTED) or not all(resource.evaluated for resource in present):
        return
    before, after = grants_of(old), grants_of(new)
    for added, own, other in ((True, after, before), (False, before, after)):
        yield from (GrantChange(change.logical_id, added, line) for key, line in own.items() if key not in other)
