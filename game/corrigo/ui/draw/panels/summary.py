"""What the garage shows of a learner or a group of recordings."""

import math
from collections.abc import Sequence

from corrigo.learn.analysis.summary import Summary
from corrigo.store.learners.learner import Learner
from corrigo.store.progress import Record
from corrigo.ui.draw.canvas import Box, Canvas
from corrigo.ui.draw.panels.charts import curves, minimap
from corrigo.ui.draw.panels.medals import draw_stars
from corrigo.ui.draw.panels.portraits import draw_portrait
from corrigo.ui.draw.theme import INK, PAINTS
from corrigo.world.referee import failures_in_words

LINE = 28
TRACKS_SHOWN = 4


def draw_summaries(
    canvas: Canvas,
    box: Box,
    columns: list[Summary],
    records: Sequence[tuple[str, Record]],
    age_s: float,
) -> None:
    """Draw one summary, or two side by side. `records` are a career learner's, by track."""
    left, top, alone = box.x + 110, box.y + 70 + LINE * 5, len(columns) == 1
    width, lowest = (box.right - left) / len(columns), 0.0
    for row, label in enumerate(next((each.table for each in columns if each.table), {})):
        canvas.text(label, (box.x, box.y + 60 + LINE * row), 18, INK.muted)
    for i, summary in enumerate(columns):
        x, colour = left + width * i, INK.text if alone else (INK.learner, INK.person)[i]
        at = (box.x if alone else x), box.y + 16
        canvas.text(summary.name, at, 28, colour, bold=True, fit=x + width - at[0] - 12)
        below = Box(at[0], top if summary.table else box.y + 44, x + width - at[0] - 12, 160)
        canvas.paragraph(summary.problem[:400], below, 16, INK.danger)
        lowest = max(lowest, canvas.paragraph_height(summary.problem[:400], below.width, 16))
        for row, value in enumerate(summary.table.values()):
            canvas.text(value, (x, box.y + 60 + LINE * row), 18, fit=width - 12)
        if summary.track:
            area = Box(at[0], top + 10, x + width - at[0] - 20, box.bottom - top - 20)
            minimap(canvas, area, summary.track, failures=summary.failures)
    if any(summary.problem for summary in columns):
        top += lowest + 12
    rest = Box(box.x, top, box.width, box.bottom - top)
    if alone and (learner := columns[0].learner):
        at = box.right - 140, box.y + 118
        draw_portrait(
            canvas, learner.config.vehicle, PAINTS[learner.paint], at, 180, age_s, learner.body
        )
        if records:
            _draw_records(canvas, rest, records)
            return
        rest = _draw_tracks(canvas, rest, learner)
    if learners := [(summary.name, summary.learner) for summary in columns if summary.learner]:
        curves(canvas, rest, learners)


def _draw_records(canvas: Canvas, box: Box, records: Sequence[tuple[str, Record]]) -> None:
    canvas.text("Its stars and best time a lap on each track", (box.x, box.y + 14), 16, INK.muted)
    width, down = box.width / 2, max(math.ceil(len(records) / 2), 3)
    step = min((box.height - 36) / down, 42)
    for i, (name, record) in enumerate(records):
        x, y = box.x + (width + 14) * (i // down), box.y + 54 + step * (i % down)
        canvas.panel(Box(x, y - 18, width - 14, 36), INK.raised, 0.6, 8)
        canvas.text(name, (x + 12, y), 18, bold=True, fit=140)
        draw_stars(canvas, (x + 160, y), 11, record.stars)
        time = f"{record.race_time_s:.2f} s" if record.race_time_s else "–"
        canvas.text(time, (x + width - 26, y), 18, align="right")


def _draw_tracks(canvas: Canvas, box: Box, learner: Learner) -> Box:
    """Draw the best round's exam, track by track, and give the room that is left."""
    exam = learner.best.exam if learner.best else None
    scores = (
        list(zip(exam.tracks, exam.by_track, strict=False)) if exam and len(exam.tracks) > 1 else []
    )
    for i, (name, score) in enumerate(scores[: 2 * TRACKS_SHOWN]):
        x, y = box.x + box.width / 2 * (i % 2), box.y + 14 + LINE * (i // 2)
        canvas.text(name, (x, y), 17, bold=True, fit=120)
        ink = INK.danger if score.failures else INK.good
        canvas.text(failures_in_words(score), (x + 130, y), 17, ink)
    used = LINE * min(math.ceil(len(scores) / 2), TRACKS_SHOWN) + 10
    return Box(box.x, box.y + used, box.width, box.height - used)
