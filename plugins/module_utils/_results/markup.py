"""Keeps what users and AWS have written as plain text, in Markdown and in HTML."""

from __future__ import annotations

import base64
import hashlib
import html
import re
from collections.abc import Iterable, Sequence

# A forge makes links of the words that look like an address, an issue or a commit.
_HARMLESS_WORD = re.compile(r"(?!.*(www\.|gh-[0-9]|[0-9a-f]{7}))\(?[A-Za-z0-9][A-Za-z0-9'/.,-]*[),.:;]*", re.IGNORECASE)


def printable(text: str, limit: int) -> str:
    """Make one line of a text, without the control characters that could reorder or hide what stands beside it."""
    line = " ".join(text.split())
    return without_controls(line if len(line) <= limit else f"{line[: limit - 1]}…")


def without_controls(line: str) -> str:
    if line.isprintable():
        return line
    return "".join(char if char.isprintable() or char == "\t" else "\ufffd" for char in line)


def code_span(text: str, in_table: bool = True, limit: int = 200) -> str:
    """Only a code span keeps a forge from making links, mentions and emoji of text; backslashes do not."""
    line = printable(text, limit)
    if not line:
        return ""
    fence = "`" * (max(map(len, re.findall("`+", line)), default=0) + 1)
    padding = " " if len(fence) > 1 else ""
    span = f"{fence}{padding}{line}{padding}{fence}"
    return span.replace("|", "\\|") if in_table else span


def prose(text: str, limit: int = 1000, in_table: bool = False) -> str:
    words = printable(text, limit).split()
    return " ".join(word if _HARMLESS_WORD.fullmatch(word) else _guarded(word, in_table, limit) for word in words)


def _guarded(word: str, in_table: bool, limit: int) -> str:
    """The marks that end a clause or enclose an aside stay outside the code span."""
    inner = word.lstrip("(").rstrip("),.:;")
    opening, _inner, closing = word.partition(inner) if inner else ("", "", "")
    return f"{opening}{code_span(inner or word, in_table, limit)}{closing}"


def markdown_table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (head, ["---"] * len(head), *rows))


def page_head(title: str, style: str, script: str) -> list[str]:
    """Open a page that may load nothing, and run no script but this one."""
    script_hash = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = f"default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-{script_hash}'"
    return [
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f'<title>{html.escape(printable(title, 2000))}</title>\n<link rel="icon" href="data:,">',
        f"<style>{style}</style>",
    ]
