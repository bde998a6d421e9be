"""Splits (row, region) cells into full rectangles, since every call is a cross product."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from typing import TypeVar

Row = TypeVar("Row", bound=Hashable)
Column = TypeVar("Column", bound=Hashable)


def split(cells: Iterable[tuple[Row, str]]) -> list[tuple[frozenset[Row], frozenset[str]]]:
    """Return rectangles that cover every cell once and nothing else.

    The true minimum is NP-hard. Each cluster of regions that share rows is grouped
    by row and by region, and the way with fewer rectangles wins.
    """
    by_row = _merge_equal_lines(cells)
    rectangles = []
    for cluster in _clusters(by_row):
        flipped = ((region, row) for rows, regions in cluster for row in rows for region in regions)
        by_region = cluster if len(cluster) == 1 else [(rows, regions) for regions, rows in _merge_equal_lines(flipped)]
        rectangles += min(cluster, by_region, key=len)
    return rectangles


def _merge_equal_lines(cells: Iterable[tuple[Row, Column]]) -> list[tuple[frozenset[Row], frozenset[Column]]]:
    lines: dict[Row, set[Column]] = {}
    for row, column in cells:
        lines.setdefault(row, set()).add(column)
    merged: dict[frozenset[Column], set[Row]] = {}
    for row, columns in lines.items():
        merged.setdefault(frozenset(columns), set()).add(row)
    return [(frozenset(rows), columns) for columns, rows in merged.items()]


def _clusters(
    rectangles: list[tuple[frozenset[Row], frozenset[str]]],
) -> list[list[tuple[frozenset[Row], frozenset[str]]]]:
    spans: list[frozenset[str]] = []
    for rectangle in rectangles:
        touching = [span for span in spans if span & rectangle[1]]
        spans = [span for span in spans if span not in touching] + [rectangle[1].union(*touching)]
    return [[rectangle for rectangle in rectangles if rectangle[1] <= span] for span in spans]
