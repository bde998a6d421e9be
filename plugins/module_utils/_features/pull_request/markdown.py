"""A document as Markdown that fits a comment on a pull request."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator

from ..._results.markup import code_span, markdown_table, prose
from ..report.markdown import first_that_fits
from ..review.blocks import Alarm, Block, Bullets, Code, Diff, Fold, Heading, Inline, Paragraph, Prose, Table
from ..review.content import Limits

# GitHub takes 65,536 characters. The rest is for what a pipeline adds.
MAX_BYTES = 64_000
# The first of these that fits is used. Losses lose their words last, and are always counted.
_LIMITS = (
    Limits(40, items=20, diff_lines=60, loss_lines=300),
    Limits(40, items=8, diff_lines=20, loss_lines=300),
    Limits(40, items=3, diff_lines=0, sets=20, loss_lines=300),
    Limits(40, items=1, diff_lines=0, sets=0, loss_lines=300),
    Limits(40, items=1, diff_lines=0, sets=0, loss_lines=0),
    Limits(40, items=1, diff_lines=0, sets=0, loss_lines=0, named_losses=20),
    Limits(40, items=1, diff_lines=0, sets=0, loss_lines=0, named_losses=3),
    Limits(40, items=1, diff_lines=0, sets=0, loss_lines=0, named_losses=0),
)
_CUT = "**Even the count of each set's losses does not fit a comment. Read plan.html.**"
_MAX_DIFF_LINE = 200
_MAX_MESSAGE = 2000


def fitted_markdown(blocks_within: Callable[[Limits], Iterable[Block]]) -> str:
    return first_that_fits((_rendered(blocks_within(limits)) for limits in _LIMITS), MAX_BYTES, _CUT)


def _rendered(blocks: Iterable[Block]) -> Iterator[str]:
    for block in blocks:
        if isinstance(block, Heading):
            yield f"{'#' * (block.level + 1)} {_inline(block.text)}"
        elif isinstance(block, Paragraph):
            yield _inline(block.text)
        elif isinstance(block, Bullets):
            title = [f"### {block.title}"] if block.title else []
            yield "\n".join([*title, *(f"- {_inline(row.cells[0])}" for row in block.rows)])
        elif isinstance(block, Table):
            yield markdown_table(block.head, ([_inline(cell, True) for cell in row.cells] for row in block.rows))
        elif isinstance(block, Diff):
            yield _fenced(block)
        elif isinstance(block, Fold):
            yield from (f"<details><summary>{block.title}</summary>", *_rendered(block.blocks), "</details>")
        else:
            yield from _rendered(block.blocks)


def _inline(inline: Inline, in_table: bool = False) -> str:
    parts = []
    for part in inline:
        if isinstance(part, Code):
            parts.append(code_span(part.text, in_table, 300))
        elif isinstance(part, Prose):
            parts.append(prose(_with_its_end(part.text), _MAX_MESSAGE, in_table))
        else:
            parts.append(f"**{part.text}**" if isinstance(part, Alarm) else part)
    return "".join(parts)


def _with_its_end(message: str) -> str:
    """A long message loses its middle, since the cure comes last."""
    half = _MAX_MESSAGE // 2 - 2
    return message if len(message) <= _MAX_MESSAGE else f"{message[:half]} … {message[-half:]}"


def _fenced(diff: Diff) -> str:
    text = "\n".join(line if len(line) <= _MAX_DIFF_LINE else f"{line[:_MAX_DIFF_LINE]}…" for line in diff.lines)
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}diff\n{text}\n{fence}"
