"""An event's clock, and what its three stars are for."""

from collections.abc import Collection

from corrigo.career.cups import Event
from corrigo.career.entry import MOST_BUMPS, PODIUM, Entry
from corrigo.names import EXAM_LAPS
from corrigo.store.progress import Star
from corrigo.ui.draw.canvas import Box, Canvas
from corrigo.ui.draw.panels.medals import draw_star
from corrigo.ui.draw.theme import INK


def draw_clock(entry: Entry, has_stars: bool, canvas: Canvas, box: Box) -> None:
    event, bar = entry.event, Box(box.x, box.y + 32, box.width, 12)
    canvas.text("Teaching time left", (box.x, box.y + 12), 19, bold=True)
    left = f"{entry.left_s:.0f} of {event.clock_s:.0f} s"
    canvas.text(left, (box.right, box.y + 12), 19, INK.person, "right", bold=True)
    canvas.gauge(bar, entry.left_s / event.clock_s, INK.person)
    if has_stars:
        at = bar.x + bar.width * (1 - event.quick_s / event.clock_s), bar.centre[1]
        canvas.circle(at, 13, INK.panel)
        draw_star(canvas, at, 10, entry.is_quick)


def draw_goals(event: Event, won: Collection[Star], canvas: Canvas, box: Box) -> None:
    in_traffic = f"{EXAM_LAPS // 2} passes, up to {MOST_BUMPS} bumps"
    goals: dict[Star, tuple[str, str]] = {
        "clean": ("Clean exam", in_traffic if event.traffic else "no failure in any lap"),
        "podium": ("Podium", f"top {PODIUM} in the race"),
        "quick-study": ("Quick study", f"clean in {event.quick_s:.0f} s of the clock"),
    }
    width = min(box.width / len(goals), 268)
    for i, (star, (name, what)) in enumerate(goals.items()):
        chip = Box(box.centre[0] + (i - 1.5) * width + 4, box.y, width - 8, box.height)
        canvas.panel(chip)
        draw_star(canvas, (chip.x + 32, chip.centre[1]), 19, star in won)
        canvas.text(name, (chip.x + 60, chip.y + 22), 20, bold=True)
        canvas.text(what, (chip.x + 60, chip.y + 44), 16, INK.muted, fit=chip.width - 66)
