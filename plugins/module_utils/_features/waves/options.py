"""Reads `waves` and the options that go with it."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ..._model.errors import StackSetError, listing
from ..._model.wanted import Wanted
from ..._options import values
from ..._options.prepare import validated
from ..._options.shapes import quoted, shape_of
from ..._options.shared import read_protection
from ..._options.spec import IN_WAVES, STACK_SET, Options, Spec
from ..._options.targets import read_wave
from ..files.store import checked_location
from .division import WantedWave
from .request import Rollback, Rollout, WantedAlarm

_WAVE: Spec = {**STACK_SET["update_targets"]["options"], "percent": {"type": "float"}}
_ALARM: Spec = {"name": {"type": "str", "required": True}, "region": {"type": "str"}, "account": {"type": "raw"}}
_ALARM_ARN = re.compile(r"arn:[a-z-]+:cloudwatch:(?P<region>[^:]+):(?P<account>[0-9]{12}):alarm:(?P<name>.+)")
_MAX_WAVES, _MAX_ALARMS, _MAX_NAME = 100, 1000, 255


def read_rollout(options: Options, wanted: Wanted) -> Rollout | None:
    """Return None for a task that goes out at once. Under waves: none, gates and a rollback make it one wave."""
    given = [option for option in IN_WAVES if option != "waves" and options[option] not in (None, [])]
    if wanted.set_absent or (not given and (options["waves"] is None or wanted.may_finish_rollout)):
        return None
    if options["waves"] is None:
        raise StackSetError(
            f"{listing(given)} is given without waves. Add a list such as waves: [{{percent: 25}}], or waves: none "
            "to update every instance at once."
        )
    if wanted.update_targets:
        raise StackSetError("update_targets is given beside waves. Give it as the first wave, with through_wave: 1.")
    waves = () if wanted.may_finish_rollout else read_waves(_as_list(options["waves"]))
    pause, through = options["wave_pause"] or 0, options["through_wave"]
    if pause < 0:
        raise StackSetError(f"wave_pause is {pause}. Give 0 seconds or more.")
    if through is not None and not 1 <= through <= len(waves) + 1:
        raise StackSetError(f"through_wave is {through}. Give a wave's number, from 1 to {len(waves) + 1}.")
    return Rollout(
        waves=waves,
        pause=pause,
        alarms=_alarms(_as_list(options["wave_alarms"])),
        through_wave=through,
        back=Rollback.previous(wanted, read_protection(options)) if options["rollback"] else None,
        backup=checked_location(options["rollback_backup"], "rollback_backup") if options["rollback_backup"] else None,
    )


def read_waves(given: Sequence[object]) -> tuple[WantedWave, ...]:
    if len(given) > _MAX_WAVES:
        raise StackSetError(f"waves has {len(given):,} items. Give {_MAX_WAVES} at most.")
    waves = tuple(_wave(wave, f"waves[{index}]") for index, wave in enumerate(given))
    total = sum(wave.percent or 0 for wave in waves if wave.targets.all_accounts and wave.targets.all_regions)
    if round(total, 6) > 100:
        raise StackSetError(
            f"waves: the percentages add up to {total:g}. Each is a further share of the accounts, not a running "
            "total; what is left over forms the last wave by itself."
        )
    return waves


def _as_list(given: object) -> Sequence[object]:
    return given if isinstance(given, (list, tuple)) else [] if given is None else [given]


def _wave(given: object, option: str) -> WantedWave:
    if not isinstance(given, Mapping):
        raise StackSetError(
            f"{option} is {quoted(given)}. Give a mapping such as {{percent: 25}}, with keys among {', '.join(_WAVE)}."
        )
    nested = given.get("update_targets")
    options = validated(nested if len(given) == 1 and isinstance(nested, Mapping) else given, _WAVE, f"{option}.")
    percent = options["percent"]
    if all(value is None for value in options.values()):
        raise StackSetError(f"{option} is empty, and empty never means all. Give one of {', '.join(_WAVE)}.")
    if percent is not None and not 0 < percent <= 100:
        raise StackSetError(f"{option}.percent is {percent:g}. Give a number above 0, and 100 at most.")
    try:
        return WantedWave(replace(read_wave(options), option=option), percent)
    except StackSetError as error:
        raise StackSetError(f"{option}: {error.message}") from None


def _alarms(given: Sequence[object]) -> tuple[WantedAlarm, ...]:
    if len(given) > _MAX_ALARMS:
        raise StackSetError(
            f"wave_alarms has {len(given):,} items. Give {_MAX_ALARMS:,} at most, or a composite alarm."
        )
    return tuple(dict.fromkeys(_alarm(alarm, f"wave_alarms[{index}]") for index, alarm in enumerate(given)))


def _alarm(given: object, option: str) -> WantedAlarm:
    if isinstance(given, str) and not shape_of(given):
        arn = _ALARM_ARN.fullmatch(given.strip())
        given = arn.groupdict() if arn else {"name": given}
    if not isinstance(given, Mapping):
        raise StackSetError(f"{option} is {quoted(given)}. Give an alarm's name as text, or {{name, region, account}}.")
    options = validated(given, _ALARM, f"{option}.")
    name, region, account = options["name"].strip(), options["region"], options["account"]
    if len(name) > _MAX_NAME:
        raise StackSetError(f"{option} has {len(name):,} characters, and an alarm's name has {_MAX_NAME} at most.")
    return WantedAlarm(
        name,
        None if region is None else values.regions([region], f"{option}.region")[0],
        None if account is None else values.account_references([account], f"{option}.account")[0],
    )
