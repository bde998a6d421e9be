"""Decides which overrides a moved stack gets, so that none of its values changes."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from ..._model.live import StackSet
from ..._model.text import MASK


@dataclass(frozen=True)
class Correction:
    # The overrides to send, or None where none are. A value of None keeps the one that AWS has.
    overrides: Mapping[str, str | None] | None = field(default=None, repr=False)
    # The names of the overrides that are not as the source had them, and stay so.
    unrestored: tuple[str, ...] = ()


def differing_values(source: StackSet, destination: StackSet | None) -> dict[str, str]:
    """Return the source's values that the destination would replace."""
    others = destination.parameters if destination else source.parameters
    return {name: value for name, value in source.parameters.items() if others.get(name) != value}


def overrides_to_keep(own: Mapping[str, str], source: StackSet, destination: StackSet | None) -> dict[str, str]:
    declared = {name: value for name, value in own.items() if name in source.parameters}
    return {**differing_values(source, destination), **declared}


def correction(
    wanted: Mapping[str, str], imported: Mapping[str, str], destination: StackSet, failed_before: bool
) -> Correction:
    """Compare the overrides that an import has left with the wanted ones.

    AWS takes them from the stack itself, so they are its true values, and none is replaced. But an override that
    equals the set's value may be lost, and a value that was none may have become one.
    """
    kept = {
        name
        for name, value in imported.items()
        if name in wanted or value != destination.parameters.get(name) or not _is_exact(value)
    }
    lost = {name: value for name, value in wanted.items() if name not in imported and name in destination.parameters}
    changed = [
        name for name in kept if wanted.get(name, destination.parameters.get(name)) not in (imported[name], MASK)
    ]
    unknown = [name for name, value in lost.items() if not _is_exact(value)]
    unrestored = tuple(sorted((*changed, *unknown)))
    # Any call without the unknown ones would deploy the set's values in their place.
    if unknown or not (lost or kept != imported.keys() or failed_before):
        return Correction(None, unrestored)
    return Correction({**dict.fromkeys(sorted(kept)), **lost}, unrestored)


def _is_exact(value: str) -> bool:
    """AWS may have put a question mark in place of a character outside ASCII."""
    return value != MASK and "?" not in value
