"""Looks up how a whole number was written. From ansible-core 2.19 on, a value knows its place in its file."""

from __future__ import annotations

import linecache
import re

try:
    from ansible._internal._datatag._tags import Origin
except ImportError:
    Origin = None

# An anchor may come first, and then one of the forms that YAML reads as a number, though it is not plain digits.
_OTHER_THAN_DIGITS = re.compile(r"(&\S+\s+)?(\+[0-9]|-?0[0-9xb_]|-?[0-9]+[:_][0-9])")


def was_respelled(value: object) -> bool:
    """Say whether YAML has made this number of text such as 0755, 0x1F, 12:30, 1_000 or +49."""
    origin = Origin.get_tag(value) if Origin and isinstance(value, int) else None
    if not (origin and origin.path and origin.line_num and origin.col_num):
        return False
    return bool(_OTHER_THAN_DIGITS.match(linecache.getline(origin.path, origin.line_num), origin.col_num - 1))
