"""The minimap, and the chart of exam results by round."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from corrigo.store.learner import Learner
from corrigo.store.lines import Failed
from corrigo.tracks.track import Floats, Track
from corrigo.ui.draw.canvas import Box, Canvas
from corrigo.ui.draw.theme import INK, Colour
from corrigo.world.state import State

MAP_POINTS = 220
ROUNDS_SHOWN = 7


def minimap(
    canvas: Canvas, box: Box, track: Track, state: State, colour: Colour, failures: Iterable[Failed]
) -> None:
    edges, middle, extent = _outline(track)
    zoom = min(box.width / extent[0], box.height / extent[1]) * np.array([1, -1])

    def onto(points: ArrayLike) -> Floats:
        return np.asarray(np.subtract(points, middle) * zoom + np.array(box.centre))

    canvas.polygons(onto(edges), INK.faint.mix(INK.muted, 0.4))
    canvas.line(onto([track.left[0], track.right[0]]), INK.text, 2)
    for failure in failures:
        canvas.cross(onto((failure.state.x, failure.state.y)), 3, INK.danger)
    canvas.circle(onto((state.x, state.y)), 6.5, INK.panel)
    canvas.circle(onto((state.x, state.y)), 4.5, colour)


@lru_cache(maxsize=8)
def _outline(track: Track) -> tuple[Floats, Floats, Floats]:
    edges = np.stack([track.left, track.right])[:, :: max(1, track.samples // MAP_POINTS)]
    low, high = edges.min(axis=(0, 1)), edges.max(axis=(0, 1))
    return edges, (low + high) / 2, high - low


def exam_chart(canvas: Canvas, box: Box, learner: Learner, driving: int = 0) -> None:
    """A bar for each of the latest rounds. The round that is `driving` has its number lit."""
    canvas.text("Exam: failures per lap, by round", (box.x, box.y + 8), 14, INK.muted)
    rounds, best = learner.rounds[-ROUNDS_SHOWN:], learner.best
    floor, top = box.bottom - 42, box.y + 40
    canvas.bar(Box(box.x, floor, box.width, 1), INK.faint)
    if not rounds:
        middle = box.centre[0], (top + floor) / 2 - 6
        canvas.text("No rounds yet", middle, 16, INK.muted, "centre")
        return
    highest = max(0.5, *(r.failures_per_lap or 0 for r in rounds))
    step = box.width / max(len(rounds), 4)
    for i, round_ in enumerate(rounds):
        x, rate = box.x + step * (i + 0.5), round_.failures_per_lap
        height = max(2.0, (floor - top) * (rate or 0) / highest)
        if rate is not None:
            bar = Box(x - step * 0.28, floor - height, step * 0.56, height)
            canvas.bar(bar, INK.good if round_ == best else INK.learner)
        figure = (
            "…" if rate is None else f"{rate:.{2 if 0 < rate < 1 else 1 if 0 < rate < 10 else 0}f}"
        )
        canvas.text(figure, (x, floor - height - 10), 13, align="centre", bold=True)
        lit = round_.round == driving
        if lit:
            canvas.circle((x, floor + 13), 9.5, INK.learner)
        ink = INK.panel if lit else INK.muted
        canvas.text(str(round_.round), (x, floor + 13), 13, ink, "centre", bold=lit)
    if best and best.exam:
        score = best.exam.score
        lap = f"{score.mean_lap_s:.1f} s a lap" if score.mean_lap_s else "no lap finished"
        canvas.text(f"Best: round {best.round}, {lap}", (box.x, box.bottom - 6), 14, INK.good)
