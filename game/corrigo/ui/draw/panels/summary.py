"""What the garage shows of a learner or a recording."""

from corrigo.learn.analysis.summary import Summary
from corrigo.ui.draw.canvas import Box, Canvas
from corrigo.ui.draw.panels.charts import curves, minimap
from corrigo.ui.draw.theme import INK

LINE = 27


def draw_summaries(canvas: Canvas, box: Box, columns: list[Summary]) -> None:
    """One learner or recording, or two side by side."""
    left, top = box.x + 140, box.y + 60 + LINE * 6
    width, lowest = (box.right - left) / len(columns), 0.0
    for row, label in enumerate(next((each.table for each in columns if each.table), {})):
        canvas.text(label, (box.x, box.y + 56 + LINE * row), 17, INK.muted)
    for i, summary in enumerate(columns):
        x, colour = left + width * i, (INK.learner, INK.person)[i]
        at = (x if len(columns) > 1 else box.x), box.y + 16
        canvas.text(summary.name, at, 24, colour, bold=True, fit=x + width - at[0] - 12)
        below = Box(at[0], top if summary.table else box.y + 44, x + width - at[0] - 12, 160)
        canvas.paragraph(summary.problem[:400], below, 16, INK.danger)
        lowest = max(lowest, canvas.paragraph_height(summary.problem[:400], below.width, 16))
        for row, value in enumerate(summary.table.values()):
            canvas.text(value, (x, box.y + 56 + LINE * row), 17, fit=width - 12)
        if summary.track:
            area = Box(at[0], top + 10, x + width - at[0] - 20, box.bottom - top - 20)
            minimap(canvas, area, summary.track, failures=summary.failures)
    if learners := [(summary.name, summary.learner) for summary in columns if summary.learner]:
        top += (lowest + 12) * any(summary.problem for summary in columns)
        curves(canvas, Box(box.x, top, box.width, box.bottom - top), learners)
