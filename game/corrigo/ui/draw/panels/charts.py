"""The minimap, and the charts of exam results."""

import math
from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np
import pygame
from numpy.typing import ArrayLike

from corrigo.store.learners.learner import Learner
from corrigo.tracks.track import Floats, Track
from corrigo.ui.draw.canvas import Box, Canvas
from corrigo.ui.draw.theme import INK, Colour
from corrigo.ui.draw.world.scenery import ICE, runs_of
from corrigo.ui.draw.world.view import framing
from corrigo.world.state import State

ROUNDS_SHOWN = 7


def minimap(
    canvas: Canvas,
    box: Box,
    track: Track,
    vehicles: Iterable[tuple[State, Colour]] = (),
    failures: Iterable[State] = (),
    colour: Colour = INK.muted,
) -> None:
    picture, middle, zoom = _map(track, box.width, box.height, canvas.scale, colour)

    def onto(points: ArrayLike) -> Floats:
        return np.asarray(np.subtract(points, middle) * (zoom, -zoom) + np.array(box.centre))

    canvas.surface.blit(picture, picture.get_rect(center=[at * canvas.scale for at in box.centre]))
    for state in failures:
        canvas.cross(onto((state.x, state.y)), 3, INK.danger)
    for state, paint in vehicles:
        canvas.circle(onto((state.x, state.y)), 6.5, INK.panel)
        canvas.circle(onto((state.x, state.y)), 4.5, paint)


@lru_cache(maxsize=64)
def _map(
    track: Track, width: float, height: float, scale: float, road: Colour
) -> tuple[pygame.Surface, Floats, float]:
    """Draw the road on a transparent surface. Also give the map's middle and its zoom."""
    edges = np.stack([track.left, track.right])
    middle, zoom = framing(edges.reshape(-1, 2), width, height)
    size = round(width * scale) + 8, round(height * scale) + 8
    canvas = Canvas(size)
    edges = (edges - middle) * (zoom * scale, -zoom * scale) + np.divide(size, 2)
    canvas.scale, canvas.pixels[:] = 1.0, (*road[::-1], 0)
    canvas.polygons(edges, road)
    centre = edges.mean(axis=0)
    canvas.line(centre, road, 2 * scale, closed=True)
    canvas.lines([centre[run] for run in runs_of(track.grip < 1)], ICE, 2 * scale)
    canvas.dots(
        centre[[track.index(each.at_m) for each in track.spec.obstacles]], 2.5 * scale, INK.person
    )
    canvas.line(edges[:, 0], INK.text, 2 * scale)
    return pygame.image.frombytes(canvas.pixels.tobytes(), size, "BGRA"), middle, zoom


def curves(canvas: Canvas, box: Box, learners: Sequence[tuple[str, Learner]]) -> None:
    """Failures per lap against teacher time, for one learner or two. Their markers differ.

    Rounds that trained alone are left out, because they improve without any teacher time.
    """
    scores = (
        [(r.teacher_seconds, r.failures_per_lap) for r in x.comparable if not r.is_finetuned]
        for _, x in learners
    )
    series = [np.array(points, float).reshape(-1, 2) for points in scores]
    most = np.nanmax(np.vstack([(60, 0.5), *series]), axis=0) * 1.08
    plot = Box(box.x + 40, box.y + 34, box.width - 56, box.height - 78)
    exams = [exam_in_words(x) for _, x in learners]
    where = exams[0] if len(set(exams)) == 1 else ", by different exams"
    canvas.text(f"Failures per lap{where}", (box.x, box.y + 10), 14, INK.muted, fit=box.width / 2)
    canvas.text("Teacher time, s", (plot.right, box.bottom - 8), 14, INK.muted, "right")

    def onto(points: ArrayLike) -> Floats:
        scaled = np.divide(points, most) * (plot.width, -plot.height)
        return np.asarray(scaled + np.array([plot.x, plot.bottom]))

    for seconds in _axis_ticks(most[0]):
        canvas.text(
            f"{seconds:g}", (onto((seconds, 0))[0], plot.bottom + 14), 13, INK.muted, "centre"
        )
    for rate in _axis_ticks(most[1]):
        y = onto((0, rate))[1]
        canvas.bar(Box(plot.x, y, plot.width, 1), INK.raised if rate else INK.faint)
        canvas.text(f"{rate:g}", (plot.x - 8, y), 13, INK.muted, "right")
    x = plot.right
    for i, ((name, _), points) in reversed(list(enumerate(zip(learners, series, strict=True)))):
        colour, spots = (INK.learner, INK.person)[i], onto(points[~np.isnan(points[:, 1])])
        x -= canvas.text(name, (x, box.y + 10), 14, colour, "right", bold=True, fit=130) + 12
        if len(spots):
            canvas.line(spots, colour, 2)
        for sx, sy in (*spots.tolist(), (x, box.y + 10)):
            if i:
                canvas.bar(Box(sx - 4.5, sy - 4.5, 9, 9), colour)
            else:
                canvas.circle((sx, sy), 5, colour)
        x -= 22


def exam_in_words(learner: Learner) -> str:
    """Where a learner's comparable rounds were examined, as in " on circuit"."""
    tracks = next((r.exam.tracks for r in learner.comparable if r.exam), ())
    return f" on {len(tracks)} tracks" if len(tracks) > 1 else f" on {tracks[0]}" if tracks else ""


def _axis_ticks(most: float) -> list[float]:
    power = 10 ** math.floor(math.log10(most / 5))
    step = next(each * power for each in (1, 2, 5, 10) if most / (each * power) <= 5)
    return [round(step * i, 6) for i in range(int(most / step) + 1)]


def exam_chart(canvas: Canvas, box: Box, learner: Learner) -> None:
    """A bar for each of the last rounds that took the latest exam."""
    comparable, best = learner.comparable, learner.best
    rounds = [r for r in learner.rounds if r in comparable or not r.exam][-ROUNDS_SHOWN:]
    heading = f"Failures per lap{exam_in_words(learner)}"
    canvas.text(heading, (box.x, box.y + 8), 14, INK.muted, fit=box.width)
    floor, top = box.bottom - 42, box.y + (56 if any(r.is_finetuned for r in rounds) else 40)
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
        canvas.text(_rate_in_short(rate), (x, floor - height - 10), 13, align="centre", bold=True)
        number = f"{round_.round}*" if round_.is_finetuned else str(round_.round)
        canvas.text(number, (x, floor + 13), 13, INK.muted, "centre")
    if best and best.exam:
        score = best.exam.score
        lap = f"{score.mean_lap_s:.1f} s a lap" if score.mean_lap_s else "no lap finished"
        canvas.text(f"Best: round {best.round}, {lap}", (box.x, box.bottom - 6), 14, INK.good)
    if any(round_.is_finetuned for round_ in rounds):
        canvas.text("* trained alone", (box.right, box.y + 26), 13, INK.muted, "right")


def _rate_in_short(rate: float | None) -> str:
    if rate is None:
        return "…"
    decimals = 2 if 0 < rate < 1 else 1 if 0 < rate < 10 else 0
    return f"{rate:.{decimals}f}"
