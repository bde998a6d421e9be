"""The summary of a plan as lines for a job's output."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator

from ..._results.markup import printable
from .blocks import Block, Bullets, Heading, Inline, Paragraph, Table
from .content import Limits, Review
from .summary import summary

_LIMITS = Limits(summary_lines=40, items=10, loss_lines=100, named_losses=20)
_MAX_LENGTH, _WIDTH = 2000, 120
# A result has to fit an AWX event.
_MAX_LINES = 400


def summary_lines(review: Review) -> list[str]:
    top, rest = summary(review, _LIMITS)
    blocks = [*top, *(block for block in rest if isinstance(block, Bullets))]
    texts = [text for block in blocks for text in _texts(block)]
    lines = [
        line for text in texts for line in textwrap.wrap(text, _WIDTH, subsequent_indent="    ", break_on_hyphens=False)
    ]
    return lines if len(lines) <= _MAX_LINES else [*lines[:_MAX_LINES], "... The diff has the rest."]


def _texts(block: Block) -> Iterator[str]:
    if isinstance(block, (Heading, Paragraph)):
        yield _plain(block.text)
    elif isinstance(block, Table):
        yield from (f"  {' | '.join(filter(None, map(_plain, row.cells)))}" for row in block.rows)
    elif isinstance(block, Bullets):
        yield f"{block.title}:"
        yield from (f"  - {_plain(row.cells[0])}" for row in block.rows)


def _plain(inline: Inline) -> str:
    text = "".join(part if isinstance(part, str) else part.text for part in inline)
    return printable(text.replace(", below.", "."), _MAX_LENGTH)
