"""Describes a plan's waves and their gates."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from .._model.errors import counted
from .blocks import Block, Inline, Limits, Row, Table, joined, names
from .naming import count_of
from .review import SetReview

_NAMED_WAVES = 4
_NAMED_ALARMS = 5


def wave_rows(sets: Sequence[SetReview]) -> Iterator[Row]:
    for item in sets:
        waves = [
            [f"wave {number}: ", *item.names.where(wave)] for number, wave in enumerate(item.plan.waves, 1) if wave
        ]
        if waves:
            text = [
                *names([item.name]),
                ", ",
                *joined(waves, _NAMED_WAVES, "; "),
                ". " if item.gating else ".",
                *_gates(item),
            ]
            yield Row([text], [item.name])


def wave_details(item: SetReview, limits: Limits) -> Iterator[Block]:
    rows, is_first = [], True
    removed = len(item.plan.to_delete) + len(item.plan.to_detach)
    for number, wave in enumerate(item.plan.waves, 1):
        last = f", and then {counted(removed, 'removal')}" * bool(removed and number == len(item.plan.waves))
        if wave or last:
            accounts = sorted({place.account for place in wave})
            cells: list[Inline] = [
                [str(number)],
                [f"{count_of(wave):,}{last}"],
                joined(map(item.names.account, accounts), limits.items_times(2)),
                [", ".join(sorted({place.region for place in wave}))],
                _gate_before(item, is_first) or ["none"],
            ]
            rows.append(Row(cells, [item.name], accounts=frozenset(accounts)))
            is_first = False
    if rows:
        yield Table(("Wave", "Instances", "Accounts", "Regions", "Gate before it"), rows)


def _gate_before(item: SetReview, is_first: bool) -> Inline:
    if item.gating is None:
        return ["not known"]
    pause, alarms = item.gating.pause, item.gating.alarms
    parts: list[Inline] = [] if is_first else [["no failure so far"]]
    parts += [[f"a pause of {_duration(pause)}"]] if pause and not is_first else []
    parts += [["no alarm of ", *names(alarms, _NAMED_ALARMS)]] if alarms else []
    return joined(parts)


def _gates(item: SetReview) -> Inline:
    if item.gating is None:
        return []
    pause, alarms, goes_back, through_wave = item.gating
    causes: Inline = ["A failure", *([", or the alarm ", *names(alarms, _NAMED_ALARMS), ","] if alarms else [])]
    return [
        f"Each wave is followed by a pause of {_duration(pause)}. " * bool(pause),
        *causes,
        " takes the change back." if goes_back else " halts the rollout.",
        f" The apply stops after wave {through_wave}." * bool(through_wave),
    ]


def _duration(seconds: int) -> str:
    size, unit = next(pair for pair in ((3600, "hour"), (60, "minute"), (1, "second")) if seconds % pair[0] == 0)
    return counted(seconds // size, unit)
