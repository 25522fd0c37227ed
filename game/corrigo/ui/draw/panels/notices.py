"""Words over a run: what holds it up, and a lesson's goal."""

from corrigo.ui.draw.canvas import Box, Canvas
from corrigo.ui.draw.theme import INK, Colour

WIDTH = 520


def draw_notice(canvas: Canvas, title: str, text: str, progress: float | None = None) -> None:
    width = WIDTH if text else max(100, canvas.measure(title, 34, True) + 48)
    height = canvas.paragraph_height(text, width - 48, 19) + 12 if text else 0
    box = Box((canvas.width - width) / 2, 16, width, 76 + height)
    canvas.panel(box, opacity=0.92, radius=16)
    canvas.text(title, (box.centre[0], box.y + 38), 34, align="centre", bold=True)
    if text:
        canvas.paragraph(text, Box(box.x + 24, box.y + 68, width - 48, height), 19, align="centre")
    if progress is not None:
        canvas.gauge(Box(box.x + 24, box.bottom - 12, width - 48, 4), progress, INK.good)


def draw_goal(canvas: Canvas, goal: str, done: float, tip: str) -> None:
    box = Box(canvas.width / 2 - 150, 14, 300, 46)
    canvas.panel(box)
    canvas.text(goal, (box.centre[0], box.y + 18), 19, align="centre", bold=True)
    canvas.gauge(Box(box.x + 16, box.y + 35, box.width - 32, 4), done, INK.good)
    if tip:
        width = canvas.measure(tip, 19) + 32
        pill = Box((canvas.width - width) / 2, box.bottom + 6, width, 34)
        canvas.panel(pill, INK.text, 0.95, 17)
        canvas.text(tip, pill.centre, 19, INK.panel, "centre")


def draw_sign(canvas: Canvas, words: str, colour: Colour) -> None:
    """A few large words, just behind the vehicle, which must be taken in at a glance."""
    width = canvas.measure(words, 30, True) + 44
    box = Box((canvas.width - width) / 2, canvas.height - 205, width, 50)
    canvas.panel(box, colour, 1, 14)
    canvas.text(words, box.centre, 30, INK.panel, "centre", bold=True)
