"""Checks the format version of a file that an earlier run has stored."""

from __future__ import annotations

from .errors import StackSetError


def has_version(data: object, version: int, source: str) -> bool:
    """Say whether the data is a mapping of this version. A later version is refused, since that is no damage."""
    found = data.get("version") if isinstance(data, dict) else None
    if isinstance(found, int) and found > version:
        raise StackSetError(f"{source} is of version {found}, which this release cannot read. Upgrade stacksets.aws.")
    return found == version
