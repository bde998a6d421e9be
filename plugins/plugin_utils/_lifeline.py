"""The controller's end of a module's lifeline: a file that lasts for as long as Ansible waits for the module."""

from __future__ import annotations

import multiprocessing
import os
import signal
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ..module_utils._model.stopping import UNKNOWN_NOTICE

_LOOK_EVERY_SECONDS = 0.05


def controller_pid() -> int:
    """Return the id of the process that forked this worker, even if it has died since."""
    parent = multiprocessing.parent_process()
    return (parent and parent.pid) or os.getppid()


def end_if_orphaned(lifeline: Path | None = None) -> None:
    """A worker outlives a killed ansible-playbook, and would go on to its next loop item or retry."""
    if os.getppid() != controller_pid():
        if lifeline:
            lifeline.unlink(missing_ok=True)
        # This is how Ansible itself ends a worker.
        os.kill(os.getpid(), signal.SIGTERM)


@contextmanager
def held_lifeline(show: Callable[[str], None]) -> Iterator[str]:
    """Yield the file's path. Where the wait is broken off, as by `timeout:`, show what AWS goes on with."""
    descriptor, name = tempfile.mkstemp(prefix="stacksets-lifeline-")
    path, released = Path(name), threading.Event()
    threading.Thread(target=_watch, args=(path, released), daemon=True).start()
    with open(descriptor, encoding="utf-8", errors="replace") as file:
        try:
            yield name
        except BaseException as error:
            # The file goes first, so that no operation starts after its notice is read.
            path.unlink(missing_ok=True)
            # A time-out and Ctrl-C are no `Exception`, on any version of Ansible.
            if not isinstance(error, Exception):
                show(f"The task was stopped. {file.readline().strip() or UNKNOWN_NOTICE}")
            raise
        finally:
            path.unlink(missing_ok=True)
            released.set()


def _watch(lifeline: Path, released: threading.Event) -> None:
    while not released.wait(_LOOK_EVERY_SECONDS):
        end_if_orphaned(lifeline)
