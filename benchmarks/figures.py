"""A measurement beside its target."""

from __future__ import annotations

from dataclasses import dataclass


class BenchmarkError(Exception):
    """A run failed, or did other work than the row is about, so its time means nothing."""


@dataclass(frozen=True)
class Figure:
    work: str
    measured: str
    target: str
    met: bool
    broken: bool = False


def at_most(work: str, value: float, limit: float, unit: str, detail: str = "") -> Figure:
    return Figure(work, _measured(value, unit, detail), f"at most {limit:g} {unit}", value <= limit)


def at_least(work: str, value: float, limit: float, unit: str, detail: str = "") -> Figure:
    return Figure(work, _measured(value, unit, detail), f"at least {limit:g} {unit}", value >= limit)


def under(work: str, value: float, limit: float, unit: str, detail: str = "") -> Figure:
    return Figure(work, _measured(value, unit, detail), f"under {limit:g} {unit}", value < limit)


def exactly(work: str, value: int, wanted: int, unit: str, detail: str = "") -> Figure:
    return Figure(work, _measured(value, unit, detail), f"{wanted} {unit}", value == wanted)


def require(condition: bool, problem: str) -> None:
    if not condition:
        raise BenchmarkError(problem)


def _measured(value: float, unit: str, detail: str) -> str:
    number = str(value) if isinstance(value, int) else f"{value:.2f}"
    return f"**{number}** {unit}" + (f" ({detail})" if detail else "")
