"""The live figures around a run."""

import math
from statistics import fmean

import numpy as np

from corrigo.drivers.policy import Values
from corrigo.learn.live import Live
from corrigo.run.calls import Caller
from corrigo.store.lines import Control
from corrigo.ui.draw.canvas import Box, Canvas
from corrigo.ui.draw.charts import exam_chart, minimap
from corrigo.ui.draw.seeing import draw_picture
from corrigo.ui.draw.stage import Stage
from corrigo.ui.draw.theme import INK, Colour
from corrigo.world.camera import Camera
from corrigo.world.referee import Referee
from corrigo.world.state import Action
from corrigo.world.wind import wind_at

MARGIN = 14
SIDE = 250
LAPS_SHOWN = 8
COUNTED = {"crash": "Crashes", "fall": "Falls", "stall": "Stalls", "takeover": "Takeovers"}
WHO_DRIVES = {
    "car": {
        (True, True): "YOU ARE DRIVING",
        (True, False): "YOU STEER, IT SETS THE SPEED",
        (False, True): "YOU SET THE SPEED, IT STEERS",
        (False, False): "THE LEARNER IS DRIVING",
    },
    "quad": {
        (True, True): "YOU ARE FLYING",
        (True, False): "YOU TILT, IT SETS THE THRUST",
        (False, True): "YOU SET THE THRUST, IT TILTS",
        (False, False): "THE LEARNER IS FLYING",
    },
}
AXES = {"car": ("Steering", "Throttle"), "quad": ("Tilt", "Thrust")}


def control_of(live: Live) -> Control:
    if live.run.last:
        return live.run.last.control
    return (0.0, 0.0) if live.learner_drives else (1.0, 1.0)


def driver_colour(live: Live) -> Colour:
    return INK.learner.mix(INK.person, max(control_of(live)))


def draw_hud(canvas: Canvas, live: Live, stage: Stage, sway: Values | None) -> None:
    right = canvas.width - MARGIN - SIDE
    _who_drives(canvas, live)
    if live.caller:
        _doubt(canvas, Box(MARGIN, canvas.height - 246, SIDE, 66), live.caller)
    _per_lap(canvas, Box(MARGIN, MARGIN + 104, SIDE, 0), live)
    _inputs(canvas, Box(MARGIN, canvas.height - 172, SIDE, 116), live)
    box = Box(right, MARGIN, SIDE, 176)
    canvas.panel(box)
    minimap(
        canvas, box.inset(16), live.track, stage.shown, driver_colour(live), stage.effects.failures
    )
    if live.mode != "practise":
        _learner(canvas, Box(right, box.bottom + 8, SIDE, 236), live)
    if isinstance(camera := live.learner.design.sensor, Camera) and live.mode != "practise":
        box = Box(right, canvas.height - 272, SIDE, 136)
        canvas.panel(box)
        words = "Yellow is what sways it." if sway is not None else "This is all that it sees."
        canvas.paragraph(words, Box(box.x + 14, box.y + 44, 96, 70), 16)
        frame = Box(box.right - 128, box.y + 8, 120, 120)
        draw_picture(canvas, frame, live.run.world, camera, live.run.state, sway)
    _speed_and_wind(canvas, Box(right, canvas.height - 128, SIDE, 72), live, stage)


def _who_drives(canvas: Canvas, live: Live) -> None:
    steering, speed = (share == 1 for share in control_of(live))
    words = WHO_DRIVES[live.run.world.vehicle.kind][steering, speed]
    colour = INK.person if steering or speed else INK.learner
    calling = live.caller is not None and live.caller.calling
    if calling and not (steering or speed):
        words, colour = "HELP! TAKE OVER", INK.danger
    elif live.mode == "dagger" and not steering:
        words = words.replace("THE LEARNER", "IT") + ", YOU LABEL"
    if live.learner_drives and (steering or speed or calling):
        width, height = canvas.width, canvas.height
        for edge in (
            (0, 0, width, 7),
            (0, height - 7, width, 7),
            (0, 0, 7, height),
            (width - 7, 0, 7, height),
        ):
            canvas.bar(Box(*edge), colour)
    box = Box(canvas.width / 2 - 175, canvas.height - 92, 350, 36)
    canvas.panel(box, colour, 1, 20)
    canvas.text(words, box.centre, 20, INK.panel, "centre", bold=True)


def draw_progress(
    canvas: Canvas, title: str, time: str, done: float, live: Live, mode: str
) -> None:
    """The top left corner: how far the lap or the drill has got."""
    box, finished = Box(MARGIN, MARGIN, SIDE, 96), live.run.referee.finished
    inner = box.inset(14)
    canvas.panel(box)
    canvas.text(title, (inner.x, box.y + 26), 26, bold=True)
    canvas.text(time, (inner.right, box.y + 26), 26, align="right", bold=True)
    canvas.bar(Box(inner.x, box.y + 50, inner.width, 4), INK.raised)
    canvas.bar(Box(inner.x, box.y + 50, inner.width * min(max(done, 0.0), 1.0), 4), INK.text)
    x = inner.x
    if live.teaches:
        canvas.circle((x + 5, box.y + 75), 5, INK.danger)
        x += 16
    canvas.text(mode, (x, box.y + 74), 15, INK.muted)
    last = f"last lap {finished[-1].seconds:.1f} s" if finished else live.track.name
    canvas.text(last, (inner.right, box.y + 74), 15, INK.muted, "right", fit=105)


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
    canvas.bar(gauge, INK.raised)
    filled = gauge._replace(width=gauge.width * min(caller.doubt / 1.5, 1))
    canvas.bar(filled, INK.danger if caller.doubt >= 1 else INK.learner)
    canvas.bar(Box(gauge.x + gauge.width / 1.5, gauge.y - 3, 2, 20), INK.text)


def recent_rate(referee: Referee, kind: str) -> str:
    """Per lap, over the last three finished laps."""
    laps = referee.finished[-3:]
    return f"{fmean(lap.counts[kind] for lap in laps):.1f}" if laps else "–"


def _per_lap(canvas: Canvas, box: Box, live: Live) -> None:
    kinds = [*COUNTED][: 3 if live.mode == "watch" else 4 if live.learner_drives else 2]
    referee, left, right = live.run.referee, box.x + 14, box.right - 14
    canvas.panel(box._replace(height=38 + 42 * len(kinds)))
    canvas.text("This lap", (left, box.y + 18), 13, INK.muted)
    canvas.text("Each lap", (left + 106, box.y + 18), 13, INK.muted)
    canvas.text("Per lap", (right, box.y + 18), 13, INK.muted, "right")
    for row, kind in enumerate(kinds):
        y, now = box.y + 52 + 42 * row, referee.lap.counts[kind]
        colour = INK.person if kind == "takeover" else INK.danger
        canvas.text(str(now), (left + 11, y), 22, colour if now else INK.text, "centre", bold=True)
        canvas.text(COUNTED[kind], (left + 29, y + 1), 16)
        counts = [lap.counts[kind] for lap in referee.finished[-LAPS_SHOWN:]]
        canvas.bar(Box(left + 106, y + 14, 9 * LAPS_SHOWN - 2, 1), INK.faint)
        for i, count in enumerate(counts):
            height = max(2.0, 28 * count / max(3, *counts))
            canvas.bar(
                Box(left + 106 + 9 * i, y + 14 - height, 7, height), colour if count else INK.good
            )
        canvas.text(recent_rate(referee, kind), (right, y), 20, align="right", bold=True)


def _learner(canvas: Canvas, box: Box, live: Live) -> None:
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


def _inputs(canvas: Canvas, box: Box, live: Live) -> None:
    last, control = live.run.last, control_of(live)
    canvas.panel(box)
    across, along = AXES[live.run.world.vehicle.kind]
    canvas.text(across, (box.x + 132, box.y + 18), 13, INK.muted, "centre")
    canvas.text(along, (box.x + 215, box.y + 18), 13, INK.muted, "centre")
    rows: list[tuple[str, Action | None, Colour, list[float]]] = [
        ("Learner", last.policy if last else None, INK.learner, [1 - share for share in control]),
        ("You", last.teacher if last else None, INK.person, list(control)),
    ]
    for row, (name, action, colour, shares) in enumerate(rows):
        y = box.y + 50 + 40 * row
        steering, throttle = action or (0.0, 0.0)
        inks = [INK.faint.mix(colour, 0.35 + 0.65 * share) for share in shares]
        canvas.text(
            name, (box.x + 14, y), 16, INK.faint.mix(colour, 0.5 + max(shares) / 2), bold=True
        )
        x = box.x + 132
        canvas.bar(Box(x - 54, y - 7, 108, 14), INK.raised)
        canvas.bar(Box(x - 54 * max(steering, 0), y - 7, 54 * abs(steering), 14), inks[0])
        canvas.bar(Box(x - 1, y - 10, 2, 20), INK.muted)
        x = box.x + 215
        canvas.bar(Box(x - 7, y - 16, 14, 32), INK.raised)
        canvas.bar(Box(x - 7, y - 16 * max(throttle, 0), 14, 16 * abs(throttle)), inks[1])
        canvas.bar(Box(x - 10, y - 1, 20, 2), INK.muted)


def _speed_and_wind(canvas: Canvas, box: Box, live: Live, stage: Stage) -> None:
    state, middle = live.run.state, box.centre[1]
    canvas.panel(box)
    canvas.text(f"{state.speed * 3.6:.0f}", (box.x + 72, middle), 34, align="right", bold=True)
    canvas.text("km/h", (box.x + 78, middle + 6), 15, INK.muted)
    wind = wind_at(live.track, state)
    strength, dial = math.hypot(*wind), np.array([box.right - 38, middle])
    canvas.text("Wind", (box.right - 72, middle - 10), 13, INK.muted, "right")
    canvas.text(f"{strength:.1f} m/s", (box.right - 72, middle + 9), 16, align="right")
    canvas.circle(dial, 24, INK.raised)
    if strength > 0.2:
        along = (stage.view(wind) - stage.view((0, 0))) / stage.view.zoom / strength
        shape = np.array([(1, 0), (-0.8, 0.6), (-0.4, 0), (-0.8, -0.6)]) * min(8 + strength, 20)
        canvas.polygon(dial + shape @ np.array([along, (-along[1], along[0])]), INK.text)
