"""Runs one operation through time: region by region, within its concurrency and failure tolerance."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from .deployment import Deployment
from .records import Key, Operation, Params, StackSet
from .state import State

_MAX_AT_ONCE = 100
_TOLERANCE_EXCEEDED = "Cancelled since failure tolerance has exceeded"
_STOPPED = "Cancelled since the operation was stopped"


@dataclass
class _Lane:
    """One region's share of the work."""

    waiting: deque[Key]
    tolerance: int
    concurrency: int
    strict: bool
    failures: int = 0
    running: list[Key] = field(default_factory=list)

    @property
    def width(self) -> int:
        return min(self.concurrency, self.tolerance + 1 - self.failures) if self.strict else self.concurrency


def _amount(preferences: Params, setting: str, accounts: int) -> int:
    return int(preferences.get(f"{setting}Count") or preferences.get(f"{setting}Percentage", 0) * accounts // 100)


def _lanes(operation: Operation, keys: list[Key], parallel: bool) -> list[_Lane]:
    preferences = operation.preferences
    by_region: dict[str, deque[Key]] = {
        name: deque() for name in (*preferences.get("RegionOrder", ()), *operation.regions)
    }
    for key in keys:
        by_region.setdefault(key[1], deque()).append(key)
    queues = [queue for queue in by_region.values() if queue]
    share = _MAX_AT_ONCE // len(queues) if parallel and queues else _MAX_AT_ONCE
    return [
        _Lane(
            queue,
            _amount(preferences, "FailureTolerance", len(queue)),
            max(1, min(share, _amount(preferences, "MaxConcurrent", len(queue)))),
            preferences.get("ConcurrencyMode") != "SOFT_FAILURE_TOLERANCE",
        )
        for queue in queues
    ]


class Rollout:
    def __init__(self, state: State, stack_set: StackSet, operation: Operation, on_end: Callable[[], None]) -> None:
        self._state = state
        self._operation = operation
        self._on_end = on_end
        self._failed = False
        operation.status, operation.started = "RUNNING", state.now
        self._deployment = Deployment(state, stack_set, operation)
        self._parallel = operation.preferences.get("RegionConcurrencyType") == "PARALLEL"
        self._lanes = _lanes(operation, self._deployment.prepare(), self._parallel)

        waves = [math.ceil(len(lane.waiting) / lane.width) for lane in self._lanes] or [1]
        whole = state.settings.operation_seconds if operation.seconds is None else operation.seconds
        self._deadline = None if whole is None else state.now + whole
        self._step = state.settings.instance_seconds or 0.0
        if whole is not None:
            self._step = whole / (max(waves) if self._parallel else sum(waves))

    def start(self) -> None:
        if self._lanes:
            self._advance()
        else:
            self._state.at(self._state.now + self._step, self._end)

    def stop(self) -> None:
        """Cancel what has not started, and let the rest finish."""
        self._operation.status = "STOPPING"
        self._cancel_waiting(_STOPPED)
        hurry = self._state.settings.stop_seconds
        for lane in self._lanes:
            if lane.running and hurry is not None:
                self._state.at(self._state.now + hurry, partial(self._complete, lane))
        self._advance()

    def _advance(self) -> None:
        open_lanes = [lane for lane in self._lanes if lane.waiting or lane.running]
        if not open_lanes:
            at_once = self._deadline is None or self._operation.status == "STOPPING"
            self._state.at(self._state.now if at_once else self._deadline or 0, self._end)
        for lane in open_lanes if self._parallel else open_lanes[:1]:
            if not lane.running:
                lane.running = [lane.waiting.popleft() for _ in range(min(lane.width, len(lane.waiting)))]
                for key in lane.running:
                    self._deployment.begin(key)
                self._state.at(
                    min(self._state.now + self._step, self._deadline or math.inf), partial(self._complete, lane)
                )

    def _complete(self, lane: _Lane) -> None:
        if not lane.running:  # a stop has hurried it
            return
        lane.failures += sum(self._deployment.complete(key).status == "FAILED" for key in lane.running)
        lane.running = []
        if lane.failures > lane.tolerance:
            self._failed = True
            self._cancel_waiting(_TOLERANCE_EXCEEDED)
        self._advance()

    def _cancel_waiting(self, reason: str) -> None:
        for lane in self._lanes:
            while lane.waiting:
                self._deployment.cancel(lane.waiting.popleft(), reason)

    def _end(self) -> None:
        operation = self._operation
        if operation.ended is not None:  # a stop has ended it sooner
            return
        if operation.status == "STOPPING":
            operation.status = "STOPPED"
        else:
            operation.status = "FAILED" if self._failed or operation.reason else "SUCCEEDED"
        operation.ended = self._state.now
        if operation.status == "SUCCEEDED":
            self._deployment.conclude()
        self._on_end()
