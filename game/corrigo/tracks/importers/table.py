"""Centre lines in CSV files, as TUM and F1TENTH publish them and as spreadsheets save them."""

import csv
import re
from pathlib import Path

import numpy as np

from corrigo.errors import UserError
from corrigo.tracks.importers.columns import (
    WANTED,
    Column,
    are_units,
    is_header,
    lists_cones,
    named_columns,
    role_of,
    usual_columns,
)
from corrigo.tracks.importers.outline import MAX_ROWS, Outline, read_within
from corrigo.tracks.spec import CONES_NOT_READ

MAX_BYTES = 20_000_000
SEPARATORS = (";", "\t", ",", "|", " ")
SNIFFED_ROWS = 60
PANDAS_HEADER = ["0", "1", "2", "3"]

# Not a spreadsheet's error, such as #N/A or #DIV/0!.
_COMMENT = re.compile(r"#(?!N/A|[A-Z/0]+[!?])")
_NUMBER = re.compile(r"[-+]?((\d+([.,]\d*)?|[.,]\d+)(e[-+]?\d+)?|nan|inf)", re.I | re.A)


def read_table(path: Path) -> Outline:
    # A title may be in any encoding. It is not needed, and the numbers are ASCII.
    text = read_within(path, MAX_BYTES).decode("utf-8-sig", "replace").replace("−", "-")
    if "\0" in text:
        raise UserError("this is not UTF-8 text. Save it as CSV UTF-8")
    lines = [(n, line) for n, line in enumerate(text.splitlines(), 1) if line.strip(' \t,;|"')]
    if len(lines) > MAX_ROWS:
        raise UserError(f"a track may have at most {MAX_ROWS:,} points")
    try:
        return _centre_line(lines)
    except UserError as error:
        if lists_cones([line[:500] for _, line in lines[:SNIFFED_ROWS]]):
            raise UserError(CONES_NOT_READ) from error
        raise


def _centre_line(lines: list[tuple[int, str]]) -> Outline:
    """`lines` are those that are not blank, each with its number."""
    separator = max(SEPARATORS, key=lambda each: _separator_score(each, lines[:SNIFFED_ROWS]))
    columns, count, first = _layout([line for _, line in lines[:SNIFFED_ROWS]], separator)
    data = [(n, _cells(line, separator)) for n, line in lines[first:] if not _COMMENT.match(line)]
    for n, cells in data:
        if len(cells) > count:
            raise UserError(
                f"line {n} has {len(cells)} values, for {count} columns. "
                "With decimal commas, the separator must be a semicolon or a tab"
            )
        for at, _ in columns.values():
            if at >= len(cells):
                raise UserError(f"line {n} has {len(cells)} values, for {count} columns")
            if not _NUMBER.fullmatch(cells[at]):
                raise UserError(f"line {n}: '{cells[at][:30]}' is not a number")
    numbers = "".join(cells[at] for _, cells in data for at, _ in columns.values())
    if "." in numbers and "," in numbers:
        raise UserError("its numbers have both points and commas, so their decimals are unclear")
    values = {
        role: np.array([float(cells[at].replace(",", ".")) for _, cells in data]) * metres
        for role, (at, metres) in columns.items()
    }
    left, right = (
        values[side] if side in values else values["width"] / 2 for side in ("left", "right")
    )
    return Outline.of(np.column_stack([values["x"], values["y"]]), left, right)


def _cells(line: str, separator: str) -> list[str]:
    try:
        row = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    except csv.Error as error:
        raise UserError(f"this is not a CSV file ({error})") from None
    cells = [cell.strip() for cell in row]
    while len(cells) > 1 and not cells[-1]:
        cells.pop()
    return cells


def _is_data(cells: list[str]) -> bool:
    """A row with one mistyped number is still data, and so is reported instead of skipped."""
    numbers = sum(bool(_NUMBER.fullmatch(cell)) for cell in cells)
    return numbers >= 2 and 2 * numbers > sum(map(bool, cells)) and not _COMMENT.match(cells[0])


def _separator_score(separator: str, lines: list[tuple[int, str]]) -> int:
    """Score a separator: 1 for each row that it splits into mostly numbers, and 2 if all."""
    rows = [cells for _, line in lines if _is_data(cells := _cells(line, separator))]
    return len(rows) + sum(all(_NUMBER.fullmatch(c) for c in cells if c) for cells in rows)


def _layout(lines: list[str], separator: str) -> tuple[dict[str, Column], int, int]:
    """The columns that matter, how many there are in all, and where the data begin."""
    rows = [_cells(line, separator) for line in lines]
    for at, line in enumerate(lines):
        if names := next(filter(is_header, _readings(line, separator)), None):
            units = next(
                (row for row in rows[at + 1 : at + 2] if are_units(row) and not _is_data(row)), []
            )
            return named_columns(names, units), len(names), at + 1 + bool(units)
    first = next(
        (at for at, row in enumerate(rows) if _is_data(row) and row != PANDAS_HEADER), None
    )
    if first is None:
        raise UserError(f"it has no rows of numbers. {WANTED}")
    count = sum(map(bool, rows[first]))
    for line in lines[:first]:
        for names in _readings(line, separator):
            is_prose = names == line.lstrip("# ").split() and not any(map(role_of, names))
            if sum(map(bool, names)) == count > 2 and names != PANDAS_HEADER and not is_prose:
                raise UserError(f"its columns are called {', '.join(names)[:80]}. {WANTED}")
    return usual_columns(len(rows[first]) - count, count), len(rows[first]), first


def _readings(line: str, separator: str) -> list[list[str]]:
    """Split a header by every separator, since numpy's often differs from that of its rows."""
    return [_cells(re.sub(r"^#\s+", "", line), each) for each in (separator, *SEPARATORS)]
