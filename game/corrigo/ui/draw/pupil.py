"""The HUD's panels about the learner: its exams, its doubt and its camera."""

from corrigo.drivers.policy import Values
from corrigo.learn.live import Live
from corrigo.run.calls import Caller
from corrigo.ui.draw.canvas import Box, Canvas
from corrigo.ui.draw.charts import exam_chart
from corrigo.ui.draw.hud import MAP_HEIGHT, MARGIN, SIDE
from corrigo.ui.draw.seeing import draw_picture
from corrigo.ui.draw.theme import INK
from corrigo.world.camera import Camera


def draw_pupil(canvas: Canvas, live: Live, sway: Values | None) -> None:
    right = canvas.width - MARGIN - SIDE
    _exams(canvas, Box(right, MARGIN + MAP_HEIGHT + 8, SIDE, 236), live)
    if live.caller:
        _doubt(canvas, Box(MARGIN, canvas.height - 246, SIDE, 66), live.caller)
    if isinstance(camera := live.learner.design.sensor, Camera):
        box = Box(right, canvas.height - 272, SIDE, 136)
        canvas.panel(box)
        words = "Yellow is what sways it." if sway is not None else "This is all that it sees."
        canvas.paragraph(words, Box(box.x + 14, box.y + 44, 96, 70), 16)
        frame = Box(box.right - 128, box.y + 8, 120, 120)
        draw_picture(canvas, frame, live.run.world, camera, live.run.state, sway)


def _exams(canvas: Canvas, box: Box, live: Live) -> None:
    inner = box.inset(14)
    canvas.panel(box)
    canvas.text(
        live.folder.name, (inner.x, box.y + 24), 20, INK.learner, bold=True, fit=inner.width
    )
    learnt = live.learner.rounds[-1].labels if live.learner.rounds else 0
    labels = f"{live.labels.count:,} labels this run" if live.teaches else f"{learnt:,} labels"
    canvas.text(labels, (inner.x, box.y + 50), 16, INK.person if live.teaches else INK.text)
    if live.learning:
        canvas.text("learning…", (inner.right, box.y + 50), 15, INK.good, "right")
    exam_chart(
        canvas, Box(inner.x, box.y + 72, inner.width, box.height - 86), live.learner, live.round
    )


def _doubt(canvas: Canvas, box: Box, caller: Caller) -> None:
    inner = box.inset(14)
    canvas.panel(box)
    canvas.text("Doubt", (inner.x, box.y + 20), 16, bold=True)
    canvas.text(
        f"calls left this lap: {caller.calls_left}",
        (inner.right, box.y + 20),
        14,
        INK.muted,
        "right",
    )
    gauge = Box(inner.x, box.y + 38, inner.width, 14)
    canvas.gauge(gauge, caller.doubt / 1.5, INK.danger if caller.doubt >= 1 else INK.learner)
    canvas.bar(Box(gauge.x + gauge.width / 1.5, gauge.y - 3, 2, 20), INK.text)
