"""Several stack sets in one task, and the order that they need.

Their jobs run at the same time, each as soon as those that it waits for have succeeded.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from graphlib import CycleError, TopologicalSorter

from ..._model.errors import StackSetError, near_matches
from .entry import Entry


def prerequisites(entries: Sequence[Entry]) -> dict[str, frozenset[str]]:
    """Return the sets that each one waits for, in an order that works. Sets that are both removed swap places."""
    absent = {entry.name: entry.wanted.set_absent for entry in entries}
    needs = {entry.name: _needs(entry, absent) for entry in entries}
    try:
        TopologicalSorter(needs).prepare()
    except CycleError as error:
        raise StackSetError(
            f"stack_sets has a cycle: {' after '.join(reversed(error.args[1]))}. "
            "Remove one of these from `after`, or the output or depends_on that implies it."
        ) from None
    waits: dict[str, list[str]] = {name: [] for name in needs}
    for name, others in needs.items():
        for other in others:
            later, earlier = (other, name) if absent[other] else (name, other)
            waits[later].append(earlier)
    return {name: frozenset(waits[name]) for name in TopologicalSorter(waits).static_order()}


def _needs(entry: Entry, absent: Mapping[str, bool]) -> list[str]:
    named = {**dict.fromkeys(entry.after, "after"), **{item.stack_set: str(item) for item in entry.references}}
    named = {entry.key_of(written): option for written, option in named.items()}
    for other, option in named.items():
        if other not in absent:
            raise StackSetError(
                f"{entry.name}: {option}: there is no set {other!r} in stack_sets. {_offer(other, absent)}"
            )
    needs = list(dict.fromkeys((*named, *(name for name in map(entry.key_of, entry.implied_after) if name in absent))))
    for other in needs:
        if absent[other] and not absent[entry.name]:
            raise StackSetError(
                f"{entry.name} stays, but needs {other}, which has state: absent. Remove both, or the dependency."
            )
    return needs


def _offer(written: str, known: Mapping[str, bool]) -> str:
    namesakes = [key for key in known if key.partition("@")[0] == written]
    return f"Write {' or '.join(namesakes)}." if namesakes else near_matches(written, known)


def run_in_order(
    waits_for: Mapping[str, frozenset[str]], job: Callable[[str], bool], workers: int
) -> dict[str, frozenset[str]]:
    """Run the jobs, and return those that never ran, each with the failed ones that held it back.

    `waits_for` must be in an order that works.
    """
    waiting = dict(waits_for)
    running: dict[Future[bool], str] = {}
    succeeded: set[str] = set()
    with ThreadPoolExecutor(workers) as pool:
        while True:
            for name in [name for name, others in waiting.items() if others <= succeeded]:
                running[pool.submit(job, name)] = name
                del waiting[name]
            if not running:
                break
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                name = running.pop(future)
                if future.result():
                    succeeded.add(name)
    causes: dict[str, frozenset[str]] = {}
    for name, others in waiting.items():
        causes[name] = frozenset(cause for other in others - succeeded for cause in causes.get(other, (other,)))
    return causes
