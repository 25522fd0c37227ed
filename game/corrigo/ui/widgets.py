"""The pieces that screens share: key hints and a list of choices."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pygame

from corrigo.ui.controls import ARROWS, DEFAULT_KEYS, Controls, pressed
from corrigo.ui.draw.canvas import Box, Canvas
from corrigo.ui.draw.theme import INK, Colour
from corrigo.world.vehicles.base import Vehicle

Hint = tuple[str, str]
"""Keys, with spaces between them, and what they do."""

ENTER = (pygame.K_RETURN, pygame.K_KP_ENTER)
ROW_HEIGHT = 40
_MOVES = ARROWS | {key.scancode: button for button, key in DEFAULT_KEYS.items()}
_ARROWS = {"←": (-1, 0), "→": (1, 0), "↑": (0, -1), "↓": (0, 1)}


def worded(text: str, vehicle: Vehicle) -> str:
    """Fill in the vehicle's own words, so that "{drive}" is "fly" for a quadcopter."""
    return text.format_map(vehicle.words._asdict())


def arrow(canvas: Canvas, at: tuple[float, float], name: str, size: float, colour: Colour) -> None:
    x, y = _ARROWS[name]
    shape = np.array([(1, 0), (-0.7, 0.95), (-0.7, -0.95)]) @ np.array([[x, y], [-y, x]])
    canvas.polygon(shape * size + at, colour)


def direction(event: pygame.Event) -> str | None:
    """Which way a key press or the wheel moves in a menu."""
    if event.type == pygame.MOUSEWHEEL and event.y:
        return "up" if event.y > 0 else "down"
    return _MOVES.get(event.scancode) if event.type == pygame.KEYDOWN else None


def step_of(way: str) -> int:
    """The step along a list for this direction: 1 for right or down, and -1 for left or up."""
    return 1 if way in ("right", "down") else -1


def clicked(event: pygame.Event, boxes: Sequence[Box]) -> int | None:
    """The index of the box that this event is a click in, if any."""
    is_click = event.type == pygame.MOUSEBUTTONDOWN
    return next((i for i, box in enumerate(boxes) if is_click and box.holds(event.pos)), None)


def hint_bar(canvas: Canvas, hints: Sequence[Hint], left: float = 0) -> None:
    """Draw what to press or click along the bottom of the window, to the right of `left`."""

    def name(key: str) -> str:
        return canvas.key_names.get(key, key)

    def cap_width(key: str) -> float:
        return 24 if key in _ARROWS else max(24, canvas.measure(name(key), 14, True) + 14)

    hints = [(keys, label) for keys, label in hints if name(keys)]
    widths = [
        sum(cap_width(key) + 3 for key in keys.split()) + canvas.measure(label, 16) + 24
        for keys, label in hints
    ]
    x, y = (left + canvas.width - sum(widths)) / 2, canvas.height - 27
    canvas.panel(Box(x - 8, y - 19, sum(widths) + 4, 38))
    for keys, label in hints:
        for key in keys.split():
            cap = Box(x, y - 12, cap_width(key), 24)
            canvas.panel(cap, INK.text, 1, 5)
            if key in _ARROWS:
                arrow(canvas, cap.centre, key, 4.5, INK.panel)
            else:
                canvas.text(name(key), cap.centre, 14, INK.panel, "centre", bold=True)
            canvas.hotspots.append((Box(x, y - 19, cap.width + 3, 38), key))
            x = cap.right + 3
        width = canvas.text(label, (x + 4, y), 16)
        if " " not in keys:
            canvas.hotspots.append((Box(x, y - 19, width + 8, 38), keys))
        x += width + 24


@dataclass(frozen=True)
class Row:
    """A line of a menu. With `turn` it has a value that left and right change."""

    label: str
    choose: Callable[[], None] | None
    """What Enter does. Without this and `turn`, the row is greyed out."""
    note: str = ""
    """The value, or a few words about the choice."""
    turn: Callable[[int], None] | None = None


Rows = Sequence[Row] | Callable[[], Sequence[Row]]
"""Fixed rows, or a function that is asked for them anew at every use."""


def choose_by_key(event: pygame.Event, rows: Mapping[str, Row]) -> None:
    """Choose the row whose key was pressed. `rows` maps each letter to its row."""
    for key, row in rows.items():
        if row.choose and pressed(event, ord(key.lower())):
            row.choose()


def keyed(rows: Mapping[str, Row], controls: Controls) -> list[Row]:
    """The same rows for a card, each with the letter to press beside it."""
    return [replace(row, note=controls.shortcuts.names.get(key, key)) for key, row in rows.items()]


class Choices:
    """A column of rows, which scrolls past `most`."""

    def __init__(self, rows: Rows, selected: int = 0, most: int = 12) -> None:
        self._rows = rows if callable(rows) else lambda: rows
        self.selected, self._most = selected, most
        self._boxes: dict[int, Box] = {}
        self._first = 0

    @property
    def row(self) -> Row:
        rows = self._rows()
        return rows[min(self.selected, len(rows) - 1)]

    @property
    def height(self) -> float:
        return ROW_HEIGHT * min(len(self._rows()), self._most)

    def hints(self, enter: str = "choose", leave: str = "back") -> list[Hint]:
        turn = [("← →", "change")] if self.row.turn else []
        move = [("↑ ↓", "move")] if len(self._rows()) > 1 else []
        return [*move, *turn, ("Enter", enter), ("Esc", leave)]

    def handle(self, event: pygame.Event) -> None:
        way = direction(event)
        if way in ("up", "down"):
            self.selected = (self.selected + step_of(way)) % len(self._rows())
        elif way in ("left", "right") and (turn := self.row.turn):
            turn(step_of(way))
        elif pressed(event, *ENTER) and (choose := self.row.choose):
            choose()
        elif event.type in (pygame.MOUSEMOTION, pygame.MOUSEBUTTONDOWN):
            for i, box in self._boxes.items():
                if box.holds(event.pos):
                    self.selected = i
                    if event.type == pygame.MOUSEBUTTONDOWN:
                        self._click(box, event.pos[0])

    def draw(self, canvas: Canvas, x: float, y: float, width: float) -> None:
        rows = self._rows()
        self.selected = min(self.selected, len(rows) - 1)
        last_first = max(len(rows) - self._most, 0)
        self._first = min(
            max(self._first, self.selected + 1 - self._most), self.selected, last_first
        )
        self._boxes = {
            self._first + i: Box(x, y + i * ROW_HEIGHT, width, ROW_HEIGHT - 4)
            for i in range(min(len(rows), self._most))
        }
        if last_first:
            each = (self.height - 4) / len(rows)
            canvas.bar(Box(x + width + 6, y + each * self._first, 4, each * self._most), INK.faint)
        for i, box in self._boxes.items():
            row, selected, middle = rows[i], i == self.selected, box.centre[1]
            usable = row.choose or row.turn
            lit = selected and usable
            canvas.panel(box, INK.text if lit else INK.raised, 1 if selected else 0.55, 9)
            ink = INK.panel if lit else INK.text if usable else INK.muted.mix(INK.faint, 0.5)
            used = canvas.text(row.label, (x + 16, middle), 20, ink, bold=True, fit=width - 32)
            if row.turn:
                left, right = _value_span(box)
                arrow(canvas, (left, middle), "←", 6, ink)
                arrow(canvas, (right, middle), "→", 6, ink)
                at = (left + right) / 2, middle
                canvas.text(row.note, at, 20, ink, "centre", fit=right - left - 30)
            elif row.note and width - used > 80:
                at, soft = (box.right - 14, middle), INK.raised if lit else INK.muted
                canvas.text(row.note, at, 16, soft, "right", fit=width - used - 44)

    def _click(self, box: Box, x: float) -> None:
        row, (left, right) = self.row, _value_span(box)
        if row.turn and (abs(x - left) < 24 or x > right - 24 or not row.choose):
            row.turn(-1 if x < left + 24 else 1)
        elif row.choose:
            row.choose()


def _value_span(box: Box) -> tuple[float, float]:
    return box.x + box.width * 0.46, box.right - 22


class Tiles(Choices):
    """Rows that are laid out as a grid of pictures, which scrolls past `lines`."""

    def __init__(self, rows: Rows, across: int, lines: int = 1) -> None:
        super().__init__(rows)
        self._across, self._lines = across, lines

    def hints(self, enter: str = "choose", leave: str = "back") -> list[Hint]:
        return [("← → ↑ ↓" if self._lines > 1 else "← →", "move"), ("Enter", enter), ("Esc", leave)]

    def handle(self, event: pygame.Event) -> None:
        way, count = direction(event), len(self._rows())
        if way in ("left", "right"):
            self.selected = (self.selected + step_of(way)) % count
        elif way:
            wanted = self.selected + self._across * step_of(way)
            self.selected = min(wanted, count - 1) if wanted >= 0 else self.selected
        else:
            super().handle(event)

    def lay(self, canvas: Canvas, area: Box) -> dict[int, Box]:
        """Draw an empty tile for each row that is in sight, and give their boxes by number."""
        across, count, gap = self._across, len(self._rows()), 12
        self.selected = min(self.selected, count - 1)
        line = self.selected // across
        self._first = min(max(self._first, line + 1 - self._lines), line)
        width, height = (area.width + gap) / across, (area.height + gap) / self._lines
        self._boxes, first = {}, self._first * across
        for i in range(min(count - first, across * self._lines)):
            x, y = area.x + i % across * width, area.y + i // across * height
            self._boxes[first + i] = Box(x, y, width - gap, height - gap)
        if (total := math.ceil(count / across)) > self._lines:
            each = area.height / total
            canvas.bar(
                Box(area.right + 8, area.y + each * self._first, 4, each * self._lines), INK.faint
            )
        for i, box in self._boxes.items():
            if i == self.selected:
                canvas.panel(box.inset(-4), INK.text, 1, 16)
            canvas.panel(box, INK.panel.mix(INK.raised, 0.3), 1)
        return self._boxes
