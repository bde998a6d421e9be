"""The parts of a document for people. Markdown, HTML and plain text are all rendered from them.

A plain string is our own wording. Whatever a user or AWS wrote goes into `Code` or `Prose`, and so stays text.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TypeAlias


@dataclass(frozen=True)
class Code:
    """This is a name or a value."""

    text: str


@dataclass(frozen=True)
class Prose:
    """This is a message, which may quote names and values."""

    text: str


@dataclass(frozen=True)
class Alarm:
    """These are our own words, which must not be overlooked."""

    text: str


Inline = Sequence["str | Code | Prose | Alarm"]


@dataclass(frozen=True)
class Row:
    """A row is a line of a table or an item of a list. The page filters by all but its cells."""

    cells: Sequence[Inline]
    stack_sets: Sequence[str] = ()
    action: str = ""
    # None stands for every account of its sets.
    accounts: frozenset[str] | None = None


@dataclass(frozen=True)
class Heading:
    level: int
    text: Inline


@dataclass(frozen=True)
class Paragraph:
    text: Inline


@dataclass(frozen=True)
class Bullets:
    title: str
    rows: Sequence[Row]


@dataclass(frozen=True)
class Table:
    head: Sequence[str]
    rows: Sequence[Row]


@dataclass(frozen=True)
class Diff:
    lines: Sequence[str]


@dataclass(frozen=True)
class Fold:
    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Section:
    """A section holds the details of one stack set."""

    stack_set: str
    blocks: Sequence[Block]


Block: TypeAlias = "Heading | Paragraph | Bullets | Table | Diff | Fold | Section"


def joined(parts: Iterable[Inline], limit: int | None = None, separator: str = ", ") -> Inline:
    listed, line = list(parts), list[str | Code | Prose | Alarm]()
    for index, part in enumerate(listed[:limit]):
        line += [separator, *part] if index else part
    if limit is not None and len(listed) > limit:
        line.append(f" and {len(listed) - limit:,} more")
    return line


def names(texts: Iterable[str], limit: int | None = None) -> Inline:
    return joined(([Code(text)] for text in texts), limit)
