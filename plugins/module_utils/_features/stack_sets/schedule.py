"""Runs named jobs at the same time, each as soon as those that it waits for have succeeded."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait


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
