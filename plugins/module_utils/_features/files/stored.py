"""Writes and parses the JSON of the files that one run leaves for another."""

from __future__ import annotations

import json
from typing import Any


def json_text(data: object, indent: int) -> str:
    return f"{json.dumps(data, indent=indent)}\n"


def parsed_json(content: bytes) -> Any:
    """Return None where the content is not JSON."""
    try:
        return json.loads(content)
    except (ValueError, RecursionError):
        return None
