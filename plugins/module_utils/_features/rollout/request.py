"""What a rollout in waves asks for."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from ..stack_sets.plan import Entry
from .plan import WantedWave

# Laid over the user's options. A wave is over only when AWS says so, and the approval is for the whole rollout.
EVERY_STEP: dict[str, Any] = {"wait": True, "retry_outdated": True, "expected_plan": None}
# New instances, overrides and removals would reach accounts outside a wave.
DEFINITION_ONLY: dict[str, Any] = {**EVERY_STEP, "stack_instances": None, "purge_instances": None}


@dataclass(frozen=True)
class Rollout:
    forward: Entry
    back: Entry | None
    # The options that `rollback` gives.
    restored: frozenset[str]
    waves: tuple[WantedWave, ...]
    pause: int
    check_tasks: str | None
    rollback_when: str

    @property
    def entries(self) -> list[Entry]:
        return [self.forward, *filter(None, (self.back,))]
