"""The HUD's panels about the learner: its exams, its doubt and its camera."""

from corrigo.learn.analysis.saliency import Saliency
from corrigo.learn.live import Live
from corrigo.learn.methods.ask import QueryGate
from corrigo.ui.draw.canvas import Box, Canvas
from corrigo.ui.draw.panels.charts import exam_chart
from corrigo.ui.draw.panels.hud import MAP_HEIGHT, MARGIN, SIDE
from corrigo.ui.draw.theme import INK
from corrigo.ui.draw.world.sensing import draw_picture


def draw_learner(canvas: Canvas, live: Live, saliency: Saliency | None) -> None:
    right = canvas.width - MARGIN - SIDE
    _exams(canvas, Box(right, MARGIN + MAP_HEIGHT + 8, SIDE, 236), live)
    if isinstance(gate := live.run.foresight, QueryGate):
        _doubt(canvas, Box(MARGIN, canvas.height - 246, SIDE, 66), gate)
    state, config = live.run.state, live.learner.config
    picture = config.sensor.picture(live.track, state, config.vehicle.facing(state))
    if picture is not None:
        box = Box(right, canvas.height - 272, SIDE, 136)
        canvas.panel(box)
        words = (
            "Yellow is what it is using." if saliency is not None else "This is all that it sees."
        )
        canvas.paragraph(words, Box(box.x + 14, box.y + 44, 96, 70), 16)
        frame = Box(box.right - 128, box.y + 8, 120, 120)
        draw_picture(canvas, frame, picture, saliency)


def _exams(canvas: Canvas, box: Box, live: Live) -> None:
    inner = box.inset(14)
    canvas.panel(box)
    canvas.text(live.store.name, (inner.x, box.y + 24), 20, INK.learner, bold=True, fit=inner.width)
    learnt = live.learner.rounds[-1].labels if live.learner.rounds else 0
    labels = (
        f"{live.session.label_count:,} labels this run" if live.teaches else f"{learnt:,} labels"
    )
    canvas.text(labels, (inner.x, box.y + 50), 16, INK.person if live.teaches else INK.text)
    if job := live.job:
        canvas.gauge(Box(inner.x, box.y + 64, inner.width, 3), job.progress, INK.good)
    exam_chart(
        canvas, Box(inner.x, box.y + 72, inner.width, box.height - 86), live.learner, live.round
    )


def _doubt(canvas: Canvas, box: Box, gate: QueryGate) -> None:
    inner = box.inset(14)
    canvas.panel(box)
    canvas.text("Doubt", (inner.x, box.y + 20), 16, bold=True)
    canvas.text(
        f"calls left this lap: {gate.calls_left}",
        (inner.right, box.y + 20),
        14,
        INK.muted,
        "right",
    )
    gauge = Box(inner.x, box.y + 38, inner.width, 14)
    canvas.gauge(gauge, gate.doubt / 1.5, INK.danger if gate.doubt >= 1 else INK.learner)
    canvas.bar(Box(gauge.x + gauge.width / 1.5, gauge.y - 3, 2, 20), INK.text)
