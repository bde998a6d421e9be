"""Reads the file behind `accounts_url`: bare ids, a JSON array, or a table with a header row."""

from __future__ import annotations

import csv
import json
import re
from itertools import takewhile

from .._model.errors import StackSetError
from . import values

_ID_COLUMN = re.compile(r"(?i)(aws[ _-]?)?(account[ _-]?(ids?|numbers?|no\.?)|accounts?|ids?)")
# Spreadsheets write ="0123" or '0123 in order to keep a leading zero.
_WORD = re.compile(r"[^\s,;\"'=\ufeff]+")
_MAX_ROWS_ABOVE_HEADER = 20


def read_accounts(text: str, option: str) -> tuple[str, ...]:
    if "\0" in text:
        raise StackSetError(f"{option} is not UTF-8 text. Save it as UTF-8.")
    text = text.removeprefix("\ufeff").strip()
    listed = values.account_ids(_array(text, option) if text.startswith(("[", "{")) else _cells(text, option), option)
    if not listed:
        raise StackSetError(f"{option} holds no account id, and empty never means all. Fill the file.")
    return listed


def _array(text: str, option: str) -> list[object]:
    try:
        document = json.loads(text)
    except (ValueError, RecursionError):
        document = None
    if not isinstance(document, list) or not all(isinstance(item, (str, int)) for item in document):
        raise StackSetError(f'{option} is not a JSON array of account ids. Write ["111122223333", ...], in quotes.')
    return document


def _cells(text: str, option: str) -> list[object]:
    lines = [line for line in text.splitlines() if not line.lstrip().startswith("#")]
    try:
        for number, line in enumerate(lines[:_MAX_ROWS_ABOVE_HEADER]):
            if re.search(r"[0-9]{9}", line):
                # What lies above a header is passed over, and that must never be an account.
                break
            delimiter = max(",;\t|", key=line.count)
            header = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            if any(_ID_COLUMN.fullmatch(cell.strip()) for cell in header) and not _has_header(lines[number + 1 :]):
                rows = list(csv.reader(lines[number + 1 :], delimiter=delimiter, skipinitialspace=True))
                return _column(header, rows, option)
    except csv.Error as error:
        raise StackSetError(f"{option} is not a table that can be read: {error}. Save it as CSV.") from None
    return [word for line in lines for word in _WORD.findall(line)]


def _has_header(lines: list[str]) -> bool:
    """A title such as "Accounts" looks like a header, until the true one follows."""
    cells = (cell for line in lines[:_MAX_ROWS_ABOVE_HEADER] for cell in re.split(r"[,;\t|]", line))
    above_ids = takewhile(lambda cell: not re.search(r"[0-9]{9}", cell), cells)
    return any(_ID_COLUMN.fullmatch(cell.strip('" ')) for cell in above_ids)


def _column(header: list[str], rows: list[list[str]], option: str) -> list[object]:
    rows = [row for row in rows if "".join(row).strip()]
    if sum(bool(cell.strip()) for cell in header) == 1:
        return [word for row in rows for word in _WORD.findall(",".join(row))]
    named = [index for index, cell in enumerate(header) if _ID_COLUMN.fullmatch(cell.strip())]
    columns = [["".join(row[index : index + 1]).strip().strip("=\"'") for row in rows] for index in named]
    # A column called Account may hold the names.
    with_ids = [column for column in columns if any(re.match(r"[0-9]{9}", cell) for cell in column)]
    if len(with_ids) > 1:
        raise StackSetError(f"{option} has several columns of account ids. Keep one of them.")
    return list((with_ids or columns)[0])
