"""What becomes of one stack, which may be deployed to twice, or be one that cannot be previewed for sure."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass

from .._model.preview import DELETE, RETAIN, WHOLE_STACK, Action, Change, Reason
from .._template.document import Document
from .._template.loops import has_loops, without_loops
from .._template.scope import Inputs
from .changes import Schemas, weakest_policy
from .comparison import Comparison, Finding, GrantChange
from .names import GlobalName, shared_name
from .resource_types import NESTED_STACK, holds_resources, is_custom, is_stateful

NO_STACK = Document()
ANY_STACK = Change(WHOLE_STACK, NESTED_STACK, Action.UNKNOWN, policy=DELETE, stateful=True)


@dataclass(frozen=True)
class Outcome:
    changes: tuple[Change, ...] = ()
    grants: tuple[GrantChange, ...] = ()
    # Each is a logical id with a message.
    problems: tuple[tuple[str, str], ...] = ()
    names: tuple[GlobalName, ...] = ()
    # The new template declares these resources, and the stack did not have them.
    absent: frozenset[str] = frozenset()
    # These changes rely on a Retain, or loosen one.
    leaning: tuple[Change, ...] = ()
    # These changes give a resource a Retain.
    tightening: tuple[Change, ...] = ()
    reread: tuple[str, ...] = ()
    # It is false where knowing more of the parameters could give other changes.
    certain: bool = True


class Stacks:
    def __init__(self, hidden: Collection[str], schemas: Schemas) -> None:
        self._hidden, self._schemas = hidden, schemas
        self._comparisons: dict[tuple[Document, Document], Comparison] = {}
        self._written_out: dict[Document, dict[str, Document] | None] = {}

    def outcome(self, old: Document, old_inputs: Inputs, new: Document, new_inputs: Inputs, retagged: bool) -> Outcome:
        """Work out one deployment. `NO_STACK` is the old template of a new stack, and the new one of a deleted one."""
        old, new = self._without_loops(old, old_inputs), self._without_loops(new, new_inputs)
        if old is not NO_STACK and not (old.readable and new.readable):
            return Outcome((ANY_STACK._replace(reason=Reason.UNREADABLE),))
        if (old, new) not in self._comparisons:
            self._comparisons[old, new] = Comparison(old, new, self._hidden, self._schemas)
        comparison = self._comparisons[old, new]
        findings = comparison.findings(old_inputs, new_inputs, retagged)
        doubted = (finding.logical_id for finding in findings if not finding.verdict.certain)
        changed = [(finding, finding.verdict.change) for finding in findings if finding.verdict.change]
        changes = [change for _finding, change in changed]
        if new is NO_STACK:
            changes = [change._replace(reason=Reason.INSTANCE) for change in changes]
        if old is NO_STACK and (new.rewritten or not new.readable):
            changes.append(ANY_STACK._replace(action=Action.ADD, policy=None))
        elif old.rewritten or new.rewritten:
            changes = [ANY_STACK._replace(reason=Reason.REWRITTEN), *_under_macro(findings)]
        problems = [(finding.logical_id, message) for finding, _change in changed for message in finding.problems]
        return Outcome(
            changes=tuple(changes),
            grants=tuple(grant for finding, _change in changed for grant in finding.grants),
            problems=() if new.rewritten else (*problems, *self._taken_names(changed)),
            names=tuple(finding.name for finding in findings if finding.name and not new.rewritten),
            absent=frozenset(item.logical_id for item in findings if item.old is None or item.old.exists is False),
            leaning=tuple(change for finding, change in changed if finding.leans_on_retain),
            tightening=tuple(change for finding, change in changed if finding.gains_retain),
            reread=tuple(finding.logical_id for finding in findings if finding.verdict.reread),
            certain=not any(map(comparison.takes_parameters, doubted)),
        )

    def _without_loops(self, document: Document, inputs: Inputs) -> Document:
        """Loops that come out the same give the same document, so that its comparisons are shared."""
        if document not in self._written_out:
            self._written_out[document] = {} if has_loops(document) else None
        known = self._written_out[document]
        if known is None:
            return document
        written = without_loops(document, inputs, self._hidden)
        return known.setdefault(repr(written), written)

    def _taken_names(self, changed: list[tuple[Finding, Change]]) -> Iterator[tuple[str, str]]:
        """AWS makes the new resources before it deletes the old, so a new logical id cannot keep a custom name."""
        leaving: dict[str, list[Finding]] = {}
        for finding, change in changed:
            if change.action in (Action.DELETE, Action.RETAIN):
                leaving.setdefault(change.type, []).append(finding)
        for finding, change in changed:
            if change.action is not Action.ADD or is_custom(change.type) or holds_resources(change.type):
                continue
            for other in leaving.get(change.type, ()):
                name = other.old and finding.new and shared_name(other.old, finding.new, self._schemas(change.type))
                if name:
                    message = (
                        f"It has the same {name} as {other.logical_id}, which is still there when AWS makes it. "
                        "Keep the old logical id, or change the name too."
                    )
                    yield finding.logical_id, message


def _under_macro(findings: Iterable[Finding]) -> Iterator[Change]:
    for finding in findings:
        old, new, seen = finding.old, finding.new, finding.verdict.change
        if seen and seen.loses and seen.action is not Action.UNKNOWN:
            yield likely(seen)
        elif resource := old or new:
            policy = weakest_policy(old, new or old) if old else None
            unknown = Change(finding.logical_id, resource.type, Action.UNKNOWN, seen.properties if seen else ())
            yield unknown._replace(policy=policy, stateful=is_stateful(resource.type), reason=Reason.REWRITTEN)


def likely(change: Change) -> Change:
    """A loss that the templates show stays in sight, so that accepting the whole stack does not let it through."""
    return change if change.action is Action.UNKNOWN else change._replace(action=Action.UNKNOWN, reason=Reason.LIKELY)


def one_after_another(first: Outcome, second: Outcome, in_waves: bool) -> Outcome:
    """A resource that either deployment loses is lost, even where the second undoes the first.

    One that the first has only just added holds nothing yet, unless waves and pauses lie between the two.
    """
    changes = {change.logical_id: change for change in first.changes}
    for change in second.changes:
        earlier = changes.get(change.logical_id, change)
        if earlier.action is not Action.ADD or (in_waves and change.loses):
            worse = min(earlier, change, key=lambda candidate: (not candidate.loses, candidate.rank))
            changes[change.logical_id] = worse._replace(
                properties=tuple(sorted({*earlier.properties, *change.properties}))
            )
        else:
            changes[change.logical_id] = earlier
    undone = {grant._replace(added=not grant.added) for grant in second.grants}
    made = {name.logical_id for name in first.names if name.is_new}
    return Outcome(
        changes=tuple(changes.values()),
        grants=(*(grant for grant in first.grants if grant.added or grant not in undone), *second.grants),
        problems=tuple(dict.fromkeys((*first.problems, *second.problems))),
        names=tuple(name._replace(is_new=name.is_new or name.logical_id in made) for name in second.names),
        absent=first.absent,
        leaning=(*first.leaning, *second.leaning),
        tightening=(*first.tightening, *second.tightening),
        reread=(*first.reread, *second.reread),
        certain=first.certain and second.certain,
    )


def detached(removal: Outcome) -> Outcome:
    """A stack that is left behind keeps all that its removal would take."""
    kept = (change._replace(action=Action.RETAIN, policy=RETAIN, reason=Reason.INSTANCE) for change in removal.changes)
    return Outcome(tuple(kept), certain=removal.certain)
