"""Centre lines in CSV files, as TUM and F1TENTH publish them and as spreadsheets save them."""

import csv
import re
from pathlib import Path

import numpy as np

from corrigo.errors import UserError
from corrigo.tracks.importers.outline import MAX_ROWS, Outline, read_within

MAX_BYTES = 20_000_000
SEPARATORS = (";", "\t", ",", "|", " ")
SNIFFED_ROWS = 60
METRES = {"m": 1.0, "cm": 0.01, "mm": 0.001, "km": 1000.0, "ft": 0.3048}
USUAL = ("x", "y", "right", "left")
WANTED = "It needs x, y, and the widths to the right and the left, or one column called width"

_NUMBER = re.compile(r"[-+]?((\d+([.,]\d*)?|[.,]\d+)(e[-+]?\d+)?|nan|inf)", re.I | re.A)


def read_table(path: Path) -> Outline:
    # A title may be in any encoding. It is not needed, and the numbers are ASCII.
    text = read_within(path, MAX_BYTES).decode("utf-8-sig", "replace")
    if "\0" in text:
        raise UserError("this is not UTF-8 text. Save it as CSV UTF-8")
    lines = [(n, line) for n, line in enumerate(text.splitlines(), 1) if line.strip(' \t,;|"')]
    if len(lines) > MAX_ROWS:
        raise UserError(f"a track may have at most {MAX_ROWS:,} points")
    separator = max(SEPARATORS, key=lambda each: _numbers_with(each, lines[:SNIFFED_ROWS]))
    rows = [(n, _cells(line, separator)) for n, line in lines]
    first = next((i for i, (_, cells) in enumerate(rows) if _is_data(cells)), None)
    if first is None:
        raise UserError(f"it has no rows of numbers. {WANTED}")
    data = [(n, cells) for n, cells in rows[first:] if not cells[0].startswith("#")]
    above = [cells for _, cells in rows[:first]]
    indent = min(len(cells) - len(_from_first(cells)) for _, cells in data)
    columns = _columns(above, indent, len(data[0][1]))
    marks = {mark for _, cells in data for cell in cells for mark in ".," if mark in cell}
    for n, cells in data:
        if len(cells) != len(data[0][1]):
            raise UserError(
                f"line {n} has {len(cells)} values, and line {data[0][0]} has {len(data[0][1])}"
            )
        for at, _ in columns.values():
            if not _NUMBER.fullmatch(cells[at]):
                raise UserError(f"line {n}: '{cells[at][:30]}' is not a number")
    if len(marks) > 1:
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
        cells = [
            cell.strip()
            for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))
        ]
    except csv.Error as error:
        raise UserError(f"this is not a CSV file ({error})") from None
    while len(cells) > 1 and not cells[-1]:
        cells.pop()
    return cells


def _from_first(cells: list[str]) -> list[str]:
    return cells[next((i for i, cell in enumerate(cells) if cell), 0) :]


def _is_data(cells: list[str]) -> bool:
    """A row with one mistyped number is still data, and so is reported instead of skipped."""
    numbers = sum(bool(_NUMBER.fullmatch(cell)) for cell in cells)
    return numbers >= 2 and 2 * numbers > sum(map(bool, cells)) and not cells[0].startswith("#")


def _numbers_with(separator: str, lines: list[tuple[int, str]]) -> int:
    """How many rows are nothing but numbers if this is the separator, then how many nearly are."""
    rows = [cells for _, line in lines if _is_data(cells := _cells(line, separator))]
    return len(rows) + sum(all(_NUMBER.fullmatch(c) for c in cells if c) for cells in rows)


def _columns(above: list[list[str]], indent: int, count: int) -> dict[str, tuple[int, float]]:
    """For each of x, y and the widths: its column, and its unit in metres."""
    for cells in reversed(above):
        names = cells[1:] if cells[0] == "#" else cells
        roles = [_role(name) for name in names]
        if not {"x", "y"} <= {role for role, _ in roles}:
            continue
        if len(names) != count:
            raise UserError(
                f"the header names {len(names)} columns, and the rows have {count}. "
                "With decimal commas, the separator must be a semicolon or a tab"
            )
        found = {role: (at, metres) for at, (role, metres) in enumerate(roles) if role}
        if len(found) < sum(bool(role) for role, _ in roles):
            raise UserError(f"two of its columns seem to mean the same. {WANTED}")
        if not ({"left", "right"} <= found.keys() or found.keys() == {"x", "y", "width"}):
            raise UserError(f"its widths are missing, as in a racing line. {WANTED}")
        return found
    if above and sum(map(bool, above[-1])) == count - indent > 2:
        raise UserError(f"its columns are called {', '.join(above[-1])[:80]}. {WANTED}")
    if count - indent == 2:
        raise UserError(f"it has two columns and no widths, as a racing line has. {WANTED}")
    if count - indent != len(USUAL):
        raise UserError(f"it has {count - indent} columns, and no header to say which. {WANTED}")
    return {role: (indent + at, 1.0) for at, role in enumerate(USUAL)}


def _role(name: str) -> tuple[str, float]:
    words = re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
    metres = next((METRES[word] for word in words if word in METRES), 1.0)
    role = next((role for role in (*USUAL, "width") if role in words), "")
    return ("width" if words[:1] == ["w"] and set(words[1:]) <= {*METRES} else role), metres
