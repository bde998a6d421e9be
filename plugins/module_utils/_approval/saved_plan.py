"""A set's saved plan, which is what the executor runs: a checksum, the instances that it approves, and its waves.

As data it is a mapping. The `plan` that a module returns is one, and so is each plan in plan.json.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from .._model.errors import StackSetError
from .._model.live import Place, by_region, labels_of, places_of
from .._model.stored import DefinitionBackup, read_backup
from .._model.wanted import WavePart, WaveScope
from .checksum import Checksum, InstanceAction, digest_of, read_checksum
from .digests import joined_overrides


@dataclass
class Approval:
    """An approval holds the instances for which each action is approved, as far as those are known.

    A saved plan lists them. A bare checksum has only their digests, and learns them from the first plan that fits.
    """

    checksum: Checksum
    places: dict[InstanceAction, frozenset[Place]] = field(default_factory=dict)
    # The digests of the overrides that the instances had in the dry run. It is None until they are known.
    old_overrides: Mapping[Place, str] | None = None

    def learn(self, action: InstanceAction, places: Collection[Place]) -> bool:
        """Take these for the approved instances if they give the checksum's digest, and say whether those are known."""
        if action not in self.places and digest_of(places) == self.checksum.work.get(action, 0):
            self.places[action] = frozenset(places)
        return action in self.places

    def learn_overrides(self, old_overrides: Mapping[Place, str]) -> None:
        if self.old_overrides is not None:
            return
        work = self.checksum.work
        if work.get(InstanceAction.OVERRIDE) == work.get(InstanceAction.CREATE) and not self.checksum.old_overrides:
            # The plan gave overrides only to new instances.
            self.old_overrides = {}
        elif old_overrides and joined_overrides(old_overrides) == self.checksum.old_overrides:
            self.old_overrides = old_overrides


@dataclass(frozen=True)
class SavedPlan:
    checksum: str
    # These are to_create, to_update, to_delete and to_detach. A list that is cut or missing is of no use, and no harm.
    lists: Mapping[str, frozenset[Place]] = field(default_factory=dict)
    old_overrides: Mapping[Place, str] = field(default_factory=dict)
    # Each wave includes those before it. A plan that goes out at once has none.
    waves: Sequence[WaveScope] = ()
    # A dry run has put these instances into the waves of these numbers.
    wave_numbers: Mapping[Place, int] = field(default_factory=dict)
    # The set had this before the plan. Only plan.json holds it.
    way_back: DefinitionBackup | None = None
    # An earlier run started these operations under the same approval, so they are no waves of this plan.
    earlier_operations: frozenset[str] = frozenset()

    def through(self, wave: int | None) -> SavedPlan:
        if wave is not None and not 1 <= wave <= len(self.waves):
            raise StackSetError(
                f"through_wave is {wave}. Give the number of one of the plan's {len(self.waves)} waves."
            )
        return replace(self, waves=self.waves[:wave])

    def approval(self) -> Approval:
        approval = Approval(read_checksum(self.checksum))
        create, update, delete, detach = (self.lists.get(key, frozenset()) for key in _LISTS)
        approval.learn(InstanceAction.CREATE, create)
        approval.learn(InstanceAction.OVERRIDE, create.union(self.old_overrides))
        approval.learn(InstanceAction.UPDATE, create | update)
        approval.learn(InstanceAction.REMOVE, delete | detach)
        approval.learn(InstanceAction.DELETE, delete)
        approval.learn_overrides(self.old_overrides)
        return approval


_LISTS = ("to_create", "to_update", "to_delete", "to_detach")


def read_saved_plan(data: Mapping[str, Any], option: str) -> SavedPlan:
    try:
        backup = (data.get("rollback") or {}).get("backup")
        return SavedPlan(
            checksum=str(read_checksum(data["checksum"].strip())),
            lists={key: places_of(data.get(key) or {}) for key in _LISTS},
            old_overrides=labels_of(data.get("old_overrides") or {}),
            waves=_read_waves(data["rollout"]) if "rollout" in data else (),
            wave_numbers={
                place: int(wave["number"]) for wave in data.get("waves") or () for place in places_of(wave["instances"])
            },
            way_back=backup and read_backup(backup, "its rollback"),
            earlier_operations=frozenset(data.get("earlier_operations") or ()),
        )
    except StackSetError as error:
        raise error.reworded(f"{option}: {error.message}") from None
    except (AttributeError, KeyError, TypeError, ValueError):
        raise StackSetError(f"{option} is damaged. Give the plan exactly as the dry run returned it.") from None


def rollout_data(parts: Iterable[WavePart], whole: WaveScope) -> dict[str, Any]:
    """`parts` are the waves but the last, which is `whole`. A way back that spares instances is one part alone."""
    return {
        "waves": [_part_data(part) for part in parts],
        "covers_instances": whole.covers_instances,
        "going_back": whole.going_back,
        "backup": whole.backup and whole.backup.as_data(),
        "dry_run": whole.dry_run,
        "made": list(whole.made),
        "changed": whole.changed and _part_data(whole.changed),
    }


def _part_data(part: WavePart) -> dict[str, Any]:
    accounts, regions = (None if names is None else sorted(names) for names in part[:2])
    return {"accounts": accounts, "regions": regions, "without": by_region(part.without)}


def _read_waves(data: Mapping[str, Any]) -> list[WaveScope]:
    backup = data["backup"] and read_backup(data["backup"], "its backup")
    changed, made = data["changed"] and _read_part(data["changed"]), tuple(data["made"])
    whole = WaveScope(None, data["covers_instances"], data["going_back"], backup, data["dry_run"], made, changed)
    parts = tuple(map(_read_part, data["waves"]))
    waves = [replace(whole, parts=parts[: index + 1]) for index in range(len(parts))]
    return waves if waves and whole.going_back else [*waves, whole]


def _read_part(data: Mapping[str, Any]) -> WavePart:
    accounts, regions = (None if data[key] is None else frozenset(data[key]) for key in ("accounts", "regions"))
    return WavePart(accounts, regions, places_of(data["without"]))
