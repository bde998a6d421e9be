"""Divides a set's instances into waves.

The division ignores how far the rollout has come, so a rerun gets the same waves.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ..._model.errors import StackSetError
from ..._model.live import Live, Place
from ..._model.wanted import Targets, WavePart
from ..._planner.scopes import expand, without_instance


@dataclass(frozen=True)
class WantedWave:
    targets: Targets
    # This is a share of all the set's accounts.
    percent: float | None = None


@dataclass(frozen=True)
class Wave:
    places: frozenset[Place]
    # It says the same places in few words. The last wave has none.
    part: WavePart | None = None
    # This work is left. The last wave may update instances of the others, to change their overrides.
    to_update: frozenset[Place] = frozenset()
    to_create: frozenset[Place] = frozenset()

    @property
    def has_work(self) -> bool:
        return bool(self.to_update or self.to_create)


def divide(
    wanted: Sequence[WantedWave],
    live: Live,
    divided: frozenset[Place],
    coming: frozenset[Place],
    numbers: Mapping[Place, int],
) -> list[Wave]:
    """An instance belongs to the first wave that names it. The last wave has the rest, and those still to come.

    An instance in `numbers` keeps the wave in which a reviewer has seen it, though the percentages may have shifted.
    """
    left, known = set(divided), live.instances.keys() | coming
    total = len({place.account for place in divided})
    waves = []
    for number, wave in enumerate(wanted, 1):
        places = _named(wave.targets, live, known) & left
        if wave.percent is not None:
            chosen = set(sorted({place.account for place in places})[: math.ceil(total * wave.percent / 100)])
            places = {place for place in places if place.account in chosen}
        places = {place for place in left if numbers.get(place, number if place in places else 0) == number}
        left -= places
        by_account = wave.percent is not None or not wave.targets.all_accounts
        accounts = frozenset(place.account for place in places) if by_account else None
        part = WavePart(accounts, frozenset(place.region for place in places), frozenset())
        # The places of earlier waves may stay in it, since a wave includes those before it.
        others = frozenset(filter(part.holds, left | (known - divided)))
        waves.append(Wave(frozenset(places), part._replace(without=others)))
    return [*waves, Wave(frozenset(left | (coming - divided)))]


def check_matches(wanted: Sequence[WantedWave], live: Live, coming: frozenset[Place]) -> None:
    """A wave that names no instance most likely has a typing error, and would let the change through untested."""
    known = live.instances.keys() | coming
    for targets in (wave.targets for wave in wanted):
        if problems := without_instance(expand(targets, live, service_managed=True), known):
            raise StackSetError(problems[0])
        if known and not _named(targets, live, known):
            raise StackSetError(f"{targets.option} matches no instance of the set. Correct or remove it.")


def _named(targets: Targets, live: Live, known: set[Place]) -> set[Place]:
    scope = expand(targets, live, service_managed=True)
    return {
        place
        for place in known
        if (targets.all_accounts or place.account in scope.accounts)
        and (targets.all_regions or place.region in targets.regions)
    }
