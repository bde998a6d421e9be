"""What one run stores for another: the definition that a rollout saves in order to go back to it, and format versions.

As JSON, that definition is the backup. Version 2 is written only where it holds something that version 1 cannot.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from .errors import StackSetError
from .text import MASK

# A template has 1 MB at most, which escaping for JSON can make six times as long. Overrides take the rest.
MAX_BYTES = 64 * 2**20
_OF_VERSION_2 = ("description", "overrides")


@dataclass(frozen=True)
class OverrideChange:
    """A change takes the overrides of these instances from `old` to `new`. Hidden values are masked in both."""

    old: Mapping[str, str]
    new: Mapping[str, str]
    # Each region has its accounts here.
    instances: Mapping[str, Sequence[str]]

    @property
    def lost(self) -> set[str]:
        """The change takes these hidden overrides away, and nobody has their values."""
        return {name for name, text in self.old.items() if text == MASK and name not in self.new}


@dataclass(frozen=True)
class DefinitionBackup:
    stack_set_id: str
    # Hidden values, and their defaults in the template, are masked. It is empty where the set keeps its own.
    template: str = field(repr=False)
    parameters: Mapping[str, str]
    tags: Mapping[str, str]
    capabilities: list[str]
    description: str | None = None
    overrides: Sequence[OverrideChange] = ()

    def as_data(self) -> dict[str, Any]:
        data = {key: value for key, value in asdict(self).items() if value or key not in _OF_VERSION_2}
        data.update({"overrides": list(data["overrides"])} if self.overrides else {})
        return {"version": 2 if self.description or self.overrides or not self.template else 1, **data}


def read_backup(data: object, source: str) -> DefinitionBackup:
    if isinstance(data, dict) and (has_version(data, 2, source) or has_version(data, 1, source)):
        try:
            given = {name: data[name] for name in DefinitionBackup.__dataclass_fields__ if name in data}
            overrides = tuple(OverrideChange(**item) for item in data.get("overrides", ()))
            backup = DefinitionBackup(**{**given, "overrides": overrides})
            accounts = [account for item in overrides for ids in item.instances.values() for account in ids]
            texts = [backup.stack_set_id, *backup.capabilities, *accounts, *texts_in(backup)]
            if isinstance(backup.capabilities, list) and all(isinstance(text, str) for text in texts):
                return backup
        except (AttributeError, TypeError):
            pass
    raise StackSetError(f"{source} is not a saved definition, or is damaged. Restore it, or name another place.")


def texts_in(backup: DefinitionBackup) -> list[str]:
    """Return the texts that users have written."""
    texts = [backup.template, backup.description or ""]
    for values in (
        backup.parameters,
        backup.tags,
        *(side for item in backup.overrides for side in (item.old, item.new)),
    ):
        texts += values.values()
    return texts


def has_version(data: object, version: int, source: str) -> bool:
    """Say whether the data is a mapping of this version. A later version is refused, since that is no damage."""
    found = data.get("version") if isinstance(data, dict) else None
    if isinstance(found, int) and found > version:
        raise StackSetError(f"{source} is of version {found}, which this release cannot read. Upgrade stacksets.aws.")
    return found == version
