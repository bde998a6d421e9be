"""What the JSON files that one run leaves for another have in common."""

from __future__ import annotations

import json
from typing import Any

from ..._model.errors import StackSetError


def json_text(data: object, indent: int) -> str:
    return f"{json.dumps(data, indent=indent)}\n"


def parsed_json(content: bytes) -> Any:
    """Return None where the content is not JSON."""
    try:
        return json.loads(content)
    except (ValueError, RecursionError):
        return None


def has_version(data: object, version: int, source: str) -> bool:
    """Say whether the data is a mapping of this version. A later version is refused, since that is no damage."""
    found = data.get("version") if isinstance(data, dict) else None
    if isinstance(found, int) and found > version:
        raise StackSetError(f"{source} is of version {found}, which this release cannot read. Upgrade stacksets.aws.")
    return found == version
