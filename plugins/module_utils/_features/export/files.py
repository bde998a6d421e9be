"""Compares the export with what its folder holds, and writes it without losing a file."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from ..._model.errors import StackSetError


class Change(NamedTuple):
    path: Path
    # None where there is no such file yet.
    before: bytes | None
    after: bytes


def changes_in(folder: Path, texts: Mapping[str, str]) -> list[Change]:
    _check_links(folder, texts)
    changes = [Change(folder / name, _read(folder / name), text.encode("utf-8")) for name, text in texts.items()]
    # Git on Windows checks files out with other line ends, which change neither a template nor a variable.
    return [item for item in changes if item.before is None or _unix(item.before) != _unix(item.after)]


def write(changes: Sequence[Change], move: Callable[[str, str], None]) -> None:
    """Every draft is finished before the first takes its place, so a full disk changes nothing."""
    path = None
    try:
        with ExitStack() as cleanup:
            folders: dict[Path, str] = {}
            drafts = {}
            for number, change in enumerate(changes):
                path = Path(os.path.realpath(change.path))
                if path.parent not in folders:
                    path.parent.mkdir(parents=True, exist_ok=True)
                    scratch = tempfile.TemporaryDirectory(prefix=".export-", dir=path.parent)
                    folders[path.parent] = cleanup.enter_context(scratch)
                drafts[path] = Path(folders[path.parent], str(number))
                drafts[path].write_bytes(change.after)
            for path, draft in drafts.items():
                move(str(draft), str(path))
    except OSError as error:
        raise StackSetError(
            f"dest: could not write {str(path)!r}: {error.strerror}. Give a folder that this user may write to."
        ) from None


def _check_links(folder: Path, texts: Mapping[str, str]) -> None:
    """Through links, one set's template could overwrite another's."""
    first: dict[str, str] = {}
    for name, text in texts.items():
        other = first.setdefault(os.path.realpath(folder / name), name)
        if texts[other] != text:
            raise StackSetError(
                f"dest: {other} and {name} in {str(folder)!r} lead to one file, and the export has different texts "
                "for them. Remove the link, or give another folder."
            )


def _read(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise StackSetError(
            f"dest: could not read {str(path)!r}: {error.strerror}. Move what is in the way, or give another folder."
        ) from None


def _unix(content: bytes) -> bytes:
    return content.replace(b"\r\n", b"\n")
