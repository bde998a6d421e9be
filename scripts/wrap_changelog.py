"""Wraps the changelog, in which antsibull-changelog gives each entry one long line."""

import textwrap
from pathlib import Path


def wrapped(line: str) -> str:
    indent = "  " if line.startswith("- ") else ""
    return textwrap.fill(line, 100, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False)


if __name__ == "__main__":
    changelog = Path("CHANGELOG.rst")
    lines = changelog.read_text(encoding="utf-8").splitlines()
    changelog.write_text("".join(f"{wrapped(line)}\n" for line in lines), encoding="utf-8")
