"""What a module and its action plugin share about progress. The controller loads this, so it imports nothing."""

from __future__ import annotations

PROGRESS_VARIABLE = "STACKSETS_PROGRESS_FILE"


def duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    if hours:
        return f"{hours}h {minutes:02}m"
    return f"{minutes}m {rest:02}s" if minutes else f"{rest}s"
