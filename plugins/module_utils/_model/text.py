"""How text compares with what AWS gives back for it."""

from __future__ import annotations

MASK = "****"


def as_read_back(text: str) -> str:
    """Some of CloudFormation's reads turn each character outside ASCII into a question mark."""
    return text.encode("ascii", "replace").decode("ascii")


def same_text(wanted: str, live: str | None) -> bool:
    return live is not None and live in (wanted, as_read_back(wanted))


def size_of(text: str) -> int:
    """AWS states its limits in bytes, not in characters."""
    return len(text.encode("utf-8", "replace"))
