"""The preview of a whole plan: each group of instances is evaluated once, and the outcomes are added up."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache

from .._model.live import Live, Place
from .._model.plan import Plan
from .._model.preview import Action, Affected, Change, Passed, Permission, Problem, Protection, Reason, ResourcePreview
from .._model.wanted import Wanted
from .._template.document import type_of
from .changes import Schemas
from .children import Children
from .definitions import definitions_of
from .grants import GrantChange
from .instance_groups import Fate, Grouper, InstanceGroup
from .missed import Marks
from .outcomes import ANY_STACK, Outcome, clashes
from .problems import MissingTypes, beyond_service_managed, found_by_linter, types_that_regions_lack
from .resource_types import is_stateful
from .simulate import Simulator


class PreviewBuilder:
    def __init__(
        self, plan: Plan, wanted: Wanted, live: Live, protection: Protection, schemas: Schemas, children: Children
    ) -> None:
        self._plan, self._live, self._protection = plan, live, protection
        self._definitions = definitions_of(plan, wanted, live)
        self._simulator = Simulator(self._definitions, schemas, children, in_waves=wanted.wave is not None)
        self._steady = Simulator(self._definitions, schemas, children, in_waves=wanted.wave is not None, steady=True)
        marks, known = Marks(live, protection), None
        # A nested template may single out an account, and is only read while the groups are simulated.
        while known != len(children.texts):
            known = len(children.texts)
            self._follow(Grouper(plan, wanted, live, self._definitions, marks, children.texts).groups())
        open_groups = (
            group for group, guess in self._outcomes.items() if self._simulator.rests_on_unread(group, guess)
        )
        # The overrides of these instances were not read, and could change a verdict.
        self.unread = frozenset[Place]().union(*(self._groups[group] for group in open_groups))
        behind = (group for group in self._outcomes if group.missed and group.fate is not Fate.UNTOUCHED)
        # Only their own stacks can tell what these instances run.
        self.behind = frozenset[Place]().union(*(self._groups[group] for group in behind))

    def _follow(self, groups: dict[InstanceGroup, frozenset[Place]]) -> None:
        self._groups = groups
        self._listed = [group for group in groups if group.listed]
        # Once the definition is stored, its mark lets it through to the others, so the guard has to judge them now.
        self._unlisted = [group for group in groups if not group.listed and group.fate is not Fate.UNTOUCHED]
        judged = [*self._listed, *self._unlisted] if self._protection.guards else self._listed
        self._outcomes = {group: self._simulator.outcome(group) for group in judged}
        new_names = any(name.is_new for group in self._listed for name in self._outcomes[group].names)
        if new_names and self._protection.preflight != "none":
            # Any other stack may hold such a name already.
            others = groups.keys() - self._outcomes.keys()
            self._outcomes.update({group: self._simulator.outcome(group) for group in others})

    def preview(self, missing_types: MissingTypes) -> ResourcePreview:
        resources = self._affected(self._listed, self._changes)
        guards, preflight = self._protection.guards, self._protection.preflight != "none"
        strict, behind = self._protection.is_strict, self._plan.brought_along
        judged = resources if strict or not guards else self._affected(self._listed, self._own_losses)
        if behind:
            judged += (Affected(ANY_STACK._replace(reason=Reason.BROUGHT_ALONG), behind),)
        return ResourcePreview(
            resources=resources,
            permissions=self._permissions(),
            problems=_added_up(self._problems(resources, missing_types)) if preflight else (),
            instances=sum(len(self._groups[group]) for group in self._listed),
            judged=judged,
            elsewhere=self._affected(self._unlisted, self._changes if strict else self._own_losses) if guards else (),
            unread=self.unread,
            reread=tuple(sorted({name for group in self._listed for name in self._outcomes[group].reread})),
            passed=self._passed() if guards else None,
        )

    def _changes(self, group: InstanceGroup) -> Iterable[Change]:
        return self._simulator.as_far_as_known(group, self._outcomes[group]).changes

    def _own_losses(self, group: InstanceGroup) -> Iterable[Change]:
        """Return the stateful resources that the task's update itself would or might lose."""
        if group.fate is not Fate.DEPLOYED:
            return ()
        outcome = self._outcomes[group]
        if any(item.stateful and item.action in (Action.MAYBE_REPLACE, Action.UNKNOWN) for item in outcome.changes):
            outcome = self._steady.outcome(group)
        lacking = self._simulator.lacking(group.missed) if group.missed else set()
        lost = (change for change in outcome.changes if change.stateful and change.loses)
        return [change for change in lost if change.logical_id.partition("/")[0] not in lacking]

    def _affected(
        self, groups: Iterable[InstanceGroup], changes_of: Callable[[InstanceGroup], Iterable[Change]]
    ) -> tuple[Affected, ...]:
        where: dict[Change, list[frozenset[Place]]] = {}
        for group in groups:
            for change in changes_of(group):
                where.setdefault(change, []).append(self._groups[group])
        # Most resources change in the very same instances, and those are put together once.
        united = cache(frozenset[Place]().union)
        found = [Affected(change, united(*places)) for change, places in where.items()]
        return tuple(sorted(found, key=lambda item: (item.change.rank, item.change.logical_id, repr(item.change))))

    def _permissions(self) -> tuple[Permission, ...]:
        where: dict[GrantChange, list[frozenset[Place]]] = {}
        for group in self._listed:
            for grant in set(self._outcomes[group].grants):
                where.setdefault(grant, []).append(self._groups[group])
        united = cache(frozenset[Place]().union)
        # A lost Deny is the easiest to overlook, so it comes before the gains.
        ordered = sorted(where, key=lambda grant: (not grant.widens, grant.added == grant.widens, grant))
        return tuple(Permission(*grant, united(*where[grant])) for grant in ordered)

    def _problems(self, resources: Iterable[Affected], missing_types: MissingTypes) -> Iterator[Problem]:
        definitions, after = self._definitions, self._plan.after
        deployed = {group: self._groups[group] for group in self._listed if group.fate is Fate.DEPLOYED}
        for group, places in deployed.items():
            found = self._simulator.as_far_as_known(group, self._outcomes[group]).problems
            yield from (Problem(logical_id, message, len(places)) for logical_id, message in found)
        holders = (
            (name if group.listed else name._replace(is_new=False), self._groups[group])
            for group, outcome in self._outcomes.items()
            for name in outcome.names
        )
        yield from (Problem(logical_id, message, len(places)) for logical_id, message, places in clashes(holders))
        yield from types_that_regions_lack(resources, definitions.old, self._live, missing_types)
        if after and (deployed or definitions.stored_anew):
            yield from beyond_service_managed(definitions.new, after, sum(map(len, deployed.values())))
        if definitions.new.readable:
            yield from found_by_linter(definitions, deployed)

    def _passed(self) -> Passed:
        """Write down what a later task must know of an instance that misses this plan's operations."""
        covers = self._protection.covers
        stacks = {group: outcome for group, outcome in self._outcomes.items() if group.fate is Fate.DEPLOYED}
        stacks = {group: outcome for group, outcome in stacks.items() if group.has_stack}
        missed = {group.missed for group in stacks if group.missed}
        changes = {change for outcome in stacks.values() for change in outcome.changes if covers(change.stateful)}
        tightening = (change for outcome in stacks.values() for change in outcome.tightening)
        return Passed(
            level=self._protection.level,
            released=any(item.released for item in missed) or any(item.action is Action.RETAIN for item in changes),
            tightened=any(item.tightened for item in missed) or any(covers(item.stateful) for item in tightening),
            retyped=any(item.retyped for item in missed) or any(item.reason is Reason.NEW_TYPE for item in changes),
            added=self._added(stacks),
        )

    def _added(self, stacks: Mapping[InstanceGroup, Outcome]) -> tuple[int, ...]:
        """Return the positions of the protected resources that no stack has yet."""
        old, new = self._definitions.old, self._definitions.new
        if not (stacks and self._definitions.stored_anew and old.readable) or old.rewritten or new.rewritten:
            return ()
        absent = set(new.resources)
        for group, outcome in stacks.items():
            # Of a stack that is behind, only the mark tells what it lacks.
            absent &= self._simulator.lacking(group.missed) if group.missed else outcome.absent
        protected = {name for name in absent if self._protection.covers(is_stateful(type_of(new.resources[name])))}
        return tuple(position for position, name in enumerate(sorted(new.resources)) if name in protected)


def _added_up(problems: Iterable[Problem]) -> tuple[Problem, ...]:
    counts: Counter[tuple[str, str]] = Counter()
    for logical_id, message, instances in problems:
        counts[logical_id, message] += instances
    return tuple(Problem(*key, counts[key]) for key in sorted(counts))
