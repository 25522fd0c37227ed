"""Which column of a centre-line table is which."""

import re
from typing import NamedTuple

from corrigo.errors import UserError
from corrigo.tracks.spec import CONES_NOT_READ

USUAL_ROLES = ("x", "y", "right", "left")
WANTED = "It needs x, y, and the widths to the right and the left, or one column called width"
UNCERTAINTY = {"error", "err", "std", "sigma", "variance", "covariance"}
CONES = {"cone", "cones", "colour", "color", "tag"}
CONE_KINDS = {"blue", "yellow", "orange", "cone", "cones", "left", "right", "b", "y"}
METRES = {
    name: metres
    for metres, names in {
        1.0: "m metre metres meter meters",
        0.01: "cm centimetres centimeters",
        0.001: "mm millimetres millimeters",
        1000.0: "km kilometres kilometers",
        0.3048: "ft feet foot",
        0.0254: "inch inches",
        0.9144: "yd yards",
    }.items()
    for name in names.split()
}


class Column(NamedTuple):
    at: int
    metres: float
    """The length of the column's unit, in metres."""


def role_of(name: str) -> str:
    words = _words(name)
    if UNCERTAINTY & set(words):
        return ""
    if words[:1] == ["w"] and set(words[1:]) <= METRES.keys():
        return "width"
    return next((role for role in (*USUAL_ROLES, "width") if role in words), "")


def is_header(names: list[str]) -> bool:
    return {"x", "y"} <= set(map(role_of, names))


def are_units(cells: list[str]) -> bool:
    return sum(bool(METRES.keys() & _words(cell)) for cell in cells) >= 2


def lists_cones(lines: list[str]) -> bool:
    """Whether most rows name a kind of cone, or a header names the kinds beside x and y."""
    rows = [set(_words(line)) for line in lines]
    named = any({"x", "y"} <= row and row & {"cone", "cones", "blue", "yellow"} for row in rows)
    return named or 2 * sum(bool(row & CONE_KINDS) for row in rows) > max(len(rows), 4)


def named_columns(names: list[str], units: list[str]) -> dict[str, Column]:
    """Find the columns by name. `units` is the row of units beneath the header, or empty."""
    found = {}
    for at, name in enumerate(names):
        role, words = role_of(name), _words(" ".join([name, *units[at : at + 1]]))
        if role in found:
            raise UserError(f"two of its columns seem to be {role}. {WANTED}")
        if role:
            metres = next((METRES[word] for word in words if word in METRES), 1.0)
            found[role] = Column(at, metres * (2 if role == "width" and "half" in words else 1))
    if not ({"left", "right"} <= found.keys() or found.keys() == {"x", "y", "width"}):
        if CONES & set(_words(" ".join(names))):
            raise UserError(CONES_NOT_READ)
        raise UserError(f"its widths are missing, as in a racing line. {WANTED}")
    return found


def usual_columns(first: int, count: int) -> dict[str, Column]:
    """The columns of a table without a header: x, y, right width and left width."""
    if count == 2:
        raise UserError(f"it has two columns and no widths, as a racing line has. {WANTED}")
    if count != len(USUAL_ROLES):
        raise UserError(f"it has {count} columns, and no header to say which. {WANTED}")
    return {role: Column(first + at, 1.0) for at, role in enumerate(USUAL_ROLES)}


def _words(name: str) -> list[str]:
    return re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
