"""Proves from a short digest that the work which is left lies within the work that was approved.

The digest of a set of places is the XOR of their hashes. If what is left, together with some of the places that have
been dealt with since, gives the approved digest, then nothing that is left is a stranger. A wrong guess about which
places were dealt with can only refuse a good approval. It cannot let a stranger pass.
"""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from operator import attrgetter

from .._model.checksum import WORK_DIGITS
from .._model.live import Place

# There are 2**36 ways to choose among 36 groups, and 2**72 digests, so a stranger passes once in 2**36 tries.
MAX_GROUPS = 36

Trait = Callable[[Place], Hashable]


def digest_of(places: Iterable[Place]) -> int:
    total = 0
    for account, region in places:
        total ^= int.from_bytes(hashlib.sha256(f"{account} {region}".encode()).digest()[: WORK_DIGITS // 2], "big")
    return total


def lies_within(approved: int, left: Collection[Place], dealt_with: set[Place], traits: Sequence[Trait]) -> bool:
    """Places that are alike in the first traits were most likely approved together, or not at all."""
    # Gaussian elimination finds out whether some of the groups add up to the missing part.
    basis: list[int] = []
    for group in _grouped(dealt_with.difference(left), traits):
        basis.append(_reduced(digest_of(group), basis))
    return _reduced(approved ^ digest_of(left), basis) == 0


def _reduced(value: int, basis: Iterable[int]) -> int:
    for vector in basis:
        value = min(value, value ^ vector)
    return value


def _grouped(places: set[Place], traits: Sequence[Trait]) -> list[list[Place]]:
    """Split by one trait after another, down to single places, for as long as the number of groups allows."""
    groups = [sorted(places)]
    finest: list[Trait] = [attrgetter("account"), attrgetter("region")]
    for trait in (*traits, *finest):
        room = MAX_GROUPS - len(groups)
        finer: list[list[Place]] = []
        for group in sorted(groups, key=len):
            parts: dict[Hashable, list[Place]] = {}
            for place in group:
                parts.setdefault(trait(place), []).append(place)
            if len(parts) - 1 <= room:
                room -= len(parts) - 1
                finer += parts.values()
            else:
                finer.append(group)
        groups = finer
    return groups
