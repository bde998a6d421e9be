"""Figures as Markdown."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from .figures import BenchmarkError, Figure

BEGIN, END = "<!-- figures: begin -->", "<!-- figures: end -->"


def table(measured: Mapping[str, Sequence[Figure]]) -> str:
    lines = ["| Row | Work | Measured | Target | Result |", "|---|---|---|---|---|"]
    for name, figures in measured.items():
        for figure in figures:
            result = "met" if figure.met else "**missed**"
            lines.append(f"| `{name}` | {figure.work} | {figure.measured} | {figure.target} | {result} |")
    return "\n".join(lines) + "\n"


def with_figures(page: str, figures: str) -> str:
    before, _begin, rest = page.partition(BEGIN)
    _old, end, after = rest.partition(END)
    if not end:
        raise BenchmarkError(f"The page has no place for the figures: it needs {BEGIN} and then {END}.")
    return f"{before}{BEGIN}\n{figures}{END}{after}"
