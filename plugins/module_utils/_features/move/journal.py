"""The move's journal: a file with the stacks that may be in neither set, which AWS then lists nowhere."""

from __future__ import annotations

import fcntl
import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple

from ..._model.clock import Deadline
from ..._model.errors import StackSetError, counted
from ..._model.live import Place
from ..._model.operation_ids import read_mark
from ..._model.stored import has_version
from ..._model.text import MASK
from ..files.writing import json_text, parsed_json, replace_durably
from ..stack_import.plan import place_of
from .options import MovingStack

VERSION = 1
_MAX_BYTES = 64 * 2**20
_LOCK_POLL_SECONDS = 1


class SetPair(NamedTuple):
    """A journal belongs to these sets. It goes by their names, so that it outlives a set that is made anew."""

    from_stack_set: str
    to_stack_set: str
    region: str
    # The account that holds the destination. It is empty in a dry run ahead of that set.
    account: str

    def __str__(self) -> str:
        if self.from_stack_set == self.to_stack_set:
            return f"within {self.to_stack_set} in {self.account} ({self.region})"
        return f"from {self.from_stack_set} to {self.to_stack_set} in {self.account} ({self.region})"


class Journal:
    def __init__(self, path: Path, hidden: Collection[str]) -> None:
        self._path = path
        self._hidden = hidden
        self._route: SetPair | None = None
        # Whether the file tells of this very move, finished or not.
        self.knows_route = False
        self.stacks: dict[Place, MovingStack] = {}
        # The operation that was sent last, or was about to be. AWS's lists may not show it yet.
        self.last_operation_id: str | None = None

    def __str__(self) -> str:
        return f"journal_path {str(self._path)!r}"

    def check_writable(self) -> None:
        """Fail where the file could not be written. This writes nothing, so check mode can ask too."""
        folder = next(parent for parent in (*self._path.parents, self._path) if os.path.exists(parent))
        if os.path.exists(self._path) and not os.path.isfile(self._path):
            raise StackSetError(f"{self} is not a file. Give a file's path, such as move.json.")
        if not (os.path.isdir(folder) and os.access(folder, os.W_OK | os.X_OK)):
            raise self._unwritable(f"{str(folder)!r} is no writable folder")

    @contextmanager
    def locked(self, deadline: Deadline) -> Iterator[None]:
        """Keep other moves out. The system ends the lock with the process, so a killed run blocks no other."""
        lock = Path(f"{self._path}.lock")
        while (held := self._try_lock(lock)) is None:
            deadline.pause(_LOCK_POLL_SECONDS, f"another move that uses {self}")
        with held:
            try:
                yield
            finally:
                lock.unlink(missing_ok=True)

    def load(self, route: SetPair) -> None:
        self._route = route
        data = self._read()
        if data is None:
            return
        own = SetPair(*(data[name] for name in SetPair._fields))
        self.knows_route = own == route._replace(account=route.account or own.account)
        if data["stacks"] and not self.knows_route:
            raise StackSetError(
                f"{self} belongs to the move {own}, which has {counted(len(data['stacks']), 'stack')} under way. "
                "Run that move again to finish it, or give this one another journal_path."
            )
        if self.knows_route:
            self.last_operation_id = data["last_operation_id"]
            stacks = (MovingStack(item["stack_id"], item["overrides"], item.get("ou")) for item in data["stacks"])
            self.stacks = {place: stack for stack in stacks if (place := place_of(stack.stack_id))}

    def note(self, operation_id: str, stacks: Mapping[Place, MovingStack]) -> None:
        """Write down an operation, and the stacks that it releases, before it is sent."""
        self._write({**self.stacks, **stacks}, operation_id)

    def strike_out(self, places: Iterable[Place]) -> None:
        """Forget the stacks that have arrived with their overrides."""
        arrived = set(places)
        if not arrived.isdisjoint(self.stacks):
            left = {place: stack for place, stack in self.stacks.items() if place not in arrived}
            self._write(left, self.last_operation_id)

    def _try_lock(self, lock: Path) -> IO[bytes] | None:
        try:
            lock.parent.mkdir(parents=True, exist_ok=True)
            file = lock.open("ab")
        except OSError as error:
            raise self._unwritable(error.strerror) from None
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            # Whoever held the lock may have removed its file in the meantime.
            if os.path.samestat(os.fstat(file.fileno()), lock.stat()):
                return file
        except (BlockingIOError, FileNotFoundError):
            pass
        except OSError as error:
            file.close()
            raise self._unwritable(error.strerror) from None
        file.close()
        return None

    def _read(self) -> dict[str, Any] | None:
        try:
            with self._path.open("rb") as file:
                data: dict[str, Any] = parsed_json(file.read(_MAX_BYTES))
        except FileNotFoundError:
            return None
        except OSError as error:
            raise StackSetError(f"{self} cannot be read: {error.strerror}. Correct the path.") from None
        if not (has_version(data, VERSION, str(self)) and _is_whole(data)):
            raise StackSetError(f"{self} is not a move's journal, or is damaged. Restore it, or name another file.")
        return data

    def _write(self, stacks: dict[Place, MovingStack], operation_id: str | None) -> None:
        data = {
            "version": VERSION,
            **(self._route._asdict() if self._route else {}),
            "last_operation_id": operation_id,
            "stacks": [self._entry(stacks[place]) for place in sorted(stacks)],
        }
        try:
            replace_durably(self._path, json_text(data, indent=2).encode())
        except OSError as error:
            raise self._unwritable(error.strerror) from None
        self.stacks, self.last_operation_id, self.knows_route = stacks, operation_id, True

    def _entry(self, stack: MovingStack) -> dict[str, Any]:
        overrides = {name: MASK if name in self._hidden else value for name, value in stack.overrides.items()}
        return {"stack_id": stack.stack_id, "overrides": overrides, **({"ou": stack.ou} if stack.ou else {})}

    def _unwritable(self, cause: str | None) -> StackSetError:
        return StackSetError(f"{self} cannot be written: {cause}. Name a file that can.")


def _is_whole(data: dict[str, Any]) -> bool:
    if not all(isinstance(data.get(name), str) for name in (*SetPair._fields, "last_operation_id")):
        return False
    stacks = data.get("stacks")
    return bool(read_mark(data["last_operation_id"])) and isinstance(stacks, list) and all(map(_is_entry, stacks))


def _is_entry(item: object) -> bool:
    if not (isinstance(item, dict) and isinstance(item.get("overrides"), dict)):
        return False
    texts = [item.get("stack_id"), item.get("ou", ""), *item["overrides"].values()]
    return all(isinstance(text, str) for text in texts) and place_of(item["stack_id"]) is not None
