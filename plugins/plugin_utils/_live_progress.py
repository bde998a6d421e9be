"""Shows a running module's progress lines on the controller."""

from __future__ import annotations

import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO

from ..module_utils._results.progress_file import duration

_LOOK_EVERY_SECONDS = 0.25
_LONGEST_SILENCE_SECONDS = 19


@contextmanager
def live_progress(show: Callable[[str], None]) -> Iterator[str]:
    """Yield the path of a file. Each line that is appended to it is shown."""
    stop = threading.Event()
    with tempfile.NamedTemporaryFile("rb", prefix="stacksets-progress-") as file:
        follower = threading.Thread(target=_follow, args=(file, show, stop), daemon=True)
        follower.start()
        try:
            yield file.name
        finally:
            stop.set()
            follower.join()


def _follow(file: IO[bytes], show: Callable[[str], None], stop: threading.Event) -> None:
    began = last_shown = time.monotonic()
    unfinished, stopping = b"", False
    while not stopping:
        stopping = stop.wait(_LOOK_EVERY_SECONDS)
        *complete, unfinished = (unfinished + file.read()).split(b"\n")
        lines = [line.decode("utf-8", "replace") for line in complete]
        if not lines and time.monotonic() - last_shown >= _LONGEST_SILENCE_SECONDS:
            # Long reads, and modules on another host, write no lines.
            lines = [f"still working, {duration(time.monotonic() - began)} passed"]
        for line in lines:
            show("".join(character for character in line if character.isprintable()))
            last_shown = time.monotonic()
