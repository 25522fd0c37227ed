"""Words over a run: what holds it up, what to do next, and what has just happened."""

from corrigo.ui.draw.canvas import Box, Canvas
from corrigo.ui.draw.theme import INK, Colour

WIDTH = 560
FAILED = {"crash": "Crash!", "fall": "Fell!", "stall": "Stalled."}


def draw_notice(canvas: Canvas, title: str, text: str, progress: float | None = None) -> None:
    width = WIDTH if text else max(90, canvas.measure(title, 34, True) + 56)
    height = canvas.paragraph_height(text, width - 48, 20) + 12 if text else 0
    box = Box((canvas.width - width) / 2, 14, width, 74 + height)
    canvas.panel(box, opacity=0.92, radius=16)
    canvas.text(title, (box.centre[0], box.y + 36), 34, align="centre", bold=True)
    if text:
        canvas.paragraph(
            text, Box(box.x + 24, box.y + 64, width - 48, height), 20, INK.text, "centre"
        )
    if progress is not None:
        canvas.gauge(Box(box.x + 24, box.bottom - 12, width - 48, 4), progress, INK.good)


def draw_tip(canvas: Canvas, tip: str) -> None:
    if tip:
        width = canvas.measure(tip, 21) + 40
        box = Box((canvas.width - width) / 2, 14, width, 40)
        canvas.panel(box, INK.text, 0.95, 20)
        canvas.text(tip, box.centre, 21, INK.panel, "centre")


def draw_sign(
    canvas: Canvas, words: str, colour: Colour, across: float = 0.5, lines_up: int = 0
) -> None:
    """A few large words, just behind the vehicle, which must be taken in at a glance."""
    width = canvas.measure(words, 30, True) + 44
    box = Box(canvas.width * across - width / 2, canvas.height - 144 - 58 * lines_up, width, 50)
    canvas.panel(box, colour, 1, 14)
    canvas.text(words, box.centre, 30, INK.panel, "centre", bold=True)
