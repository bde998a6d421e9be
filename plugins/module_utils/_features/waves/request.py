"""What a rollout in waves asks for, whether an entry or the role `rollout` gives it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from ..._approval.checksum import Checksum, read_checksum
from ..._model.errors import StackSetError
from ..._model.preview import Protection
from ..._model.stored import DefinitionBackup, read_backup
from ..._model.wanted import Definition, Wanted, WaveScope
from ..files.store import Location
from .division import WantedWave

PREVIOUS = "previous"


class WantedAlarm(NamedTuple):
    name: str
    # None stands for the set's own region, and for the caller's account.
    region: str | None = None
    account: str | None = None

    def __str__(self) -> str:
        return self.name + "".join(f" in {part}" for part in (self.account, self.region) if part)


@dataclass(frozen=True)
class RollbackState:
    """This is what a run knew before its first wave, and needs in order to go back."""

    checksum: Checksum
    # The digest of what `rollback` asked for.
    rollback: str
    backup: DefinitionBackup | None
    # The resources that the rollout makes.
    made: tuple[str, ...] = ()

    def as_data(self) -> dict[str, Any]:
        backup = self.backup and self.backup.as_data()
        return {"checksum": str(self.checksum), "rollback": self.rollback, "backup": backup, "made": list(self.made)}

    @classmethod
    def read(cls, data: Any) -> RollbackState:
        try:
            backup = data["backup"] and read_backup(data["backup"], "memory")
            return cls(read_checksum(data["checksum"]), data["rollback"], backup, tuple(data["made"]))
        except (KeyError, TypeError):
            raise StackSetError("memory is damaged. Give it exactly as cfn_stack_set_waves returned it.") from None


@dataclass(frozen=True)
class Rollback:
    # The task that goes back.
    wanted: Wanted
    protection: Protection
    # The options that the user gives to go back to. There are none where the rollback is `previous`.
    given: frozenset[str] = frozenset()
    # It is `failure`, `now` or `never`.
    when: str = "failure"
    # The parameters of the change.
    replaced: Mapping[str, object] = field(default_factory=dict, repr=False)

    @classmethod
    def previous(cls, forward: Wanted, protection: Protection, when: str = "failure") -> Rollback:
        """A rollback that inherited any of the change would spread it."""
        definition = Definition(template_bucket=(forward.definition or Definition()).template_bucket)
        wanted = replace(forward, definition=definition, groups=(), rules=None, update_targets=None, set_absent=False)
        wanted = replace(wanted, purge_instances=False, force_update=False, retry_outdated=True, expected_plan=None)
        return cls(replace(wanted, wave=WaveScope(going_back=True)), protection, when=when)

    @property
    def to_previous(self) -> bool:
        return not self.given


@dataclass(frozen=True)
class Rollout:
    # A last wave follows these, and takes all the instances that are left.
    waves: tuple[WantedWave, ...] = ()
    covers_instances: bool = True
    pause: int = 0
    alarms: tuple[WantedAlarm, ...] = ()
    through_wave: int | None = None
    back: Rollback | None = None
    backup: Location | None = None
    # An earlier plan has saved this. It counts only where AWS's marks vouch for it.
    earlier: DefinitionBackup | None = None

    @property
    def to_previous(self) -> bool:
        return self.back is not None and self.back.to_previous
