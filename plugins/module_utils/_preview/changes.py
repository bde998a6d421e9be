"""Decides what an update does to one resource, from its two evaluated definitions."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import NamedTuple

from .._model.preview import DELETE, RETAIN, SNAPSHOT, Action, Change, Reason, Schema
from .._template.difference import Difference, difference, greatest, part_at
from .._template.resources import Resource
from .._template.values import Value, leaves
from .resource_types import FIXED_PROPERTIES, NESTED_STACK, holds_resources, is_custom, is_stateful

# It gives None for a schema that could not be read.
Schemas = Callable[[str], "Schema | None"]

_POLICIES = {DELETE: DELETE, SNAPSHOT: SNAPSHOT, RETAIN: RETAIN, "RetainExceptOnCreate": RETAIN}
_WEAKEST_FIRST = (DELETE, SNAPSHOT, RETAIN)
_TAGS = "Tags"


class Verdict(NamedTuple):
    change: Change | None = None
    # It is false where knowing more of the values could give another change, or none.
    certain: bool = True
    # AWS reads some part of it anew: a value from Parameter Store, or a nested template.
    reread: bool = False


def judge(logical_id: str, old: Resource | None, new: Resource | None, retagged: bool, schemas: Schemas) -> Verdict:
    """`old` and `new` are None where a template does not declare the resource."""
    if old is None or old.exists is False:
        if new is None or new.exists is False:
            return Verdict()
        return Verdict(Change(logical_id, new.type, Action.ADD, stateful=is_stateful(new.type)), new.exists is True)
    base = Change(logical_id, old.type, Action.UNKNOWN, stateful=is_stateful(old.type))
    if new and (old.has_macro or new.has_macro):
        return Verdict(base._replace(policy=weakest_policy(old, new), reason=Reason.MACRO))
    if new is None or new.exists is False:
        policy = deletion_policy(old)
        action = Action.RETAIN if policy == RETAIN else Action.DELETE
        gone = base._replace(action=action, policy=policy, reason=Reason.CONDITION if new else Reason.DROPPED)
        return Verdict(gone, old.exists is True and _has_plain_policies(old))
    if not (old.evaluated and new.evaluated):
        return Verdict(base._replace(policy=weakest_policy(old, new), reason=Reason.NOT_FOLLOWED), certain=False)
    verdict = _Update(base, old, new, retagged, schemas).verdict()
    return verdict if old.exists is True and new.exists is True else _under_open_condition(verdict, base, old, new)


def deletion_policy(resource: Resource) -> str:
    alone = resource.type == "AWS::RDS::DBInstance" and "DBClusterIdentifier" not in resource.properties
    default = SNAPSHOT if alone or resource.type == "AWS::RDS::DBCluster" else DELETE
    return _policy(resource.attributes.get("DeletionPolicy") or default)


def replace_policy(resource: Resource) -> str:
    return _policy(resource.attributes.get("UpdateReplacePolicy"))


def weakest_policy(old: Resource, new: Resource) -> str:
    """Return the worst fate of a resource that may be either removed or replaced."""
    return min(deletion_policy(old), replace_policy(new), key=_WEAKEST_FIRST.index)


def loosens_retain(old: Resource, new: Resource) -> bool:
    return any(policy(old) == RETAIN != policy(new) for policy in (deletion_policy, replace_policy))


def gains_retain(old: Resource, new: Resource) -> bool:
    return deletion_policy(new) == RETAIN != deletion_policy(old)


def _policy(value: Value) -> str:
    """A policy that cannot be worked out protects nothing."""
    return _POLICIES.get(value, DELETE) if isinstance(value, str) else DELETE


def _has_plain_policies(resource: Resource) -> bool:
    return all(
        isinstance(resource.attributes.get(name) or "", str) for name in ("DeletionPolicy", "UpdateReplacePolicy")
    )


def _under_open_condition(verdict: Verdict, base: Change, old: Resource, new: Resource) -> Verdict:
    """Correct the verdict on a resource whose condition is undecided, before the update or after it."""
    both_open = not isinstance(old.exists, bool) and not isinstance(new.exists, bool)
    if both_open and old.exists == new.exists and not getattr(new.exists, "volatile", False):
        return verdict._replace(certain=verdict.change is None)
    found = verdict.change or base
    policies = [found.policy] if found.policy else []
    if new.exists is not True:
        policies.append(deletion_policy(old))
    policy = min(policies, key=_WEAKEST_FIRST.index, default=None)
    return Verdict(found._replace(action=Action.UNKNOWN, policy=policy, reason=Reason.UNDECIDED), certain=False)


class _Update:
    """This is the update of a resource that both templates have."""

    def __init__(self, base: Change, old: Resource, new: Resource, retagged: bool, schemas: Schemas) -> None:
        self._base, self._old, self._new = base, old, new
        self._retagged = retagged and not is_custom(new.type)
        self._schemas = schemas
        self._properties = _differences(old.properties, new.properties)
        self._reread = Difference.REREAD in self._properties.values()
        # What looks the same and yet may differ counts like a value that AWS reads again.
        blurred = (name for name, value in new.properties.items() if self._is_blurred(value))
        self._properties = {**dict.fromkeys(blurred, Difference.REREAD), **self._properties}
        self._attributes = _differences(old.attributes, new.attributes)
        self._doubts = [*self._properties.values(), *self._attributes.values()]

    def verdict(self) -> Verdict:
        change = self._change()
        rests_on_policy = change is not None and change.policy is not None
        certain = Difference.MAYBE not in self._doubts and (_has_plain_policies(self._new) or not rests_on_policy)
        reread = self._reread or (self._new.type == NESTED_STACK and change is None)
        return Verdict(change, certain, reread)

    def _change(self) -> Change | None:
        kind = self._new.type
        if self._old.type != kind:
            return self._as(Action.REJECTED, reason=Reason.NEW_TYPE)
        if holds_resources(kind) and (self._properties or self._retagged or "Globals" in self._attributes):
            # Its own policies do not reach the resources inside it.
            return self._as(Action.UNKNOWN, self._properties, reason=Reason.NESTED)._replace(policy=DELETE)
        if not (self._properties or self._retagged):
            return self._in_place()
        if is_custom(kind):
            return self._as(Action.MAYBE_REPLACE, self._properties, self._properties, Reason.CUSTOM)
        fixed = self._fixed_properties()
        if fixed:
            return self._as(Action.REJECTED, because=fixed, reason=Reason.FIXED_PROPERTY)
        schema = self._schemas(kind)
        if schema is None:
            return self._as(Action.UNKNOWN, [_TAGS] if self._retagged else [], reason=Reason.NO_SCHEMA)
        return self._by_schema(schema)

    def _fixed_properties(self) -> list[str]:
        return [
            name
            for name, default in FIXED_PROPERTIES.get(self._new.type, {}).items()
            if difference(self._old.properties.get(name, default), self._new.properties.get(name, default))
            is Difference.CERTAIN
        ]

    def _by_schema(self, schema: Schema) -> Change | None:
        tags = [schema.tag_property] if self._retagged and schema.tag_property else []
        forcing = self._along(schema.create_only) if schema.updatable else self._properties
        certain = [name for name, found in forcing.items() if found is Difference.CERTAIN]
        if certain:
            return self._as(Action.REPLACE, tags, certain)
        possible = {**self._along(schema.maybe_create_only), **forcing}
        if possible:
            unseen = Reason.REREAD if self._reread else Reason.BLURRED
            reason = unseen if greatest(possible.values()) is Difference.REREAD else None
            return self._as(Action.MAYBE_REPLACE, [*tags, *possible], possible, reason)
        if tags and (not schema.updatable or tuple(tags) in (*schema.create_only, *schema.maybe_create_only)):
            return self._as(Action.MAYBE_REPLACE, tags, tags, Reason.STACK_TAGS)
        return self._in_place(tags)

    def _along(self, paths: Iterable[tuple[str, ...]]) -> dict[str, Difference]:
        """Return how much each property differs at these paths."""
        found: dict[str, Difference] = {}
        for path in paths:
            if path[0] in self._properties:
                new = part_at(self._new.properties, path)
                here = difference(part_at(self._old.properties, path), new)
                if not here and self._is_blurred(new):
                    here = Difference.REREAD
                self._doubts.append(here)
                found[path[0]] = max(here, found.get(path[0], Difference.NONE))
        return {name: here for name, here in found.items() if here}

    def _is_blurred(self, value: Value) -> bool:
        return self._new.blurred and any(isinstance(leaf, str) and "?" in leaf for leaf in leaves(value))

    def _in_place(self, tags: Iterable[str] = ()) -> Change | None:
        change = self._as(Action.MODIFY, tags)
        return change if change.properties else None

    def _as(
        self, action: Action, also: Iterable[str] = (), because: Iterable[str] = (), reason: Reason | None = None
    ) -> Change:
        differences = (*self._properties.items(), *self._attributes.items())
        changed = {name for name, found in differences if found > Difference.REREAD}
        stays = action in (Action.MODIFY, Action.REJECTED)
        return self._base._replace(
            action=action,
            properties=tuple(sorted(changed.union(also))),
            because=tuple(sorted(because)),
            policy=None if stays else replace_policy(self._new),
            reason=reason,
        )


def _differences(old: dict[str, Value], new: dict[str, Value]) -> dict[str, Difference]:
    found = {name: difference(old.get(name), new.get(name)) for name in old.keys() | new.keys()}
    return {name: here for name, here in found.items() if here}
