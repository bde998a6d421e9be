"""The command line."""

from __future__ import annotations

import argparse
import sys
import time
from collections.abc import Sequence

from . import ROOT, machine, report
from .figures import BenchmarkError, Figure
from .rows import ROWS

PAGE = ROOT / "docs" / "benchmarks.md"


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description="Measure the collection on the sandbox.")
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"any of {', '.join(ROWS)}; all by default")
    parser.add_argument("--write", action="store_true", help="put the figures into docs/benchmarks.md")
    options = parser.parse_args(arguments)
    for name in options.rows:
        if name not in ROWS:
            parser.error(f"there is no row {name!r}: choose from {', '.join(ROWS)}")
    if options.write and options.rows:
        parser.error("--write records one whole run: name no rows")

    began, load = time.monotonic(), machine.load()
    measured = {name: _measure(name) for name in dict.fromkeys(options.rows or ROWS)}
    text = f"{report.table(measured)}\n{machine.description(load, time.monotonic() - began)}\n"
    print(text)
    figures = [figure for row in measured.values() for figure in row]
    if options.write and any(figure.broken for figure in figures):
        print(f"{PAGE.name} is left as it was, since a row could not be measured.", file=sys.stderr)
    elif options.write:
        PAGE.write_text(report.with_figures(PAGE.read_text(encoding="utf-8"), text), encoding="utf-8")
    return 0 if all(figure.met for figure in figures) else 1


def _measure(name: str) -> list[Figure]:
    print(f"Measuring {name} ...", file=sys.stderr, flush=True)
    try:
        return ROWS[name]()
    except BenchmarkError as error:
        print(f"{name} could not be measured: {error}", file=sys.stderr)
        return [Figure("See the error above", "nothing", "", met=False, broken=True)]


if __name__ == "__main__":
    sys.exit(main())
