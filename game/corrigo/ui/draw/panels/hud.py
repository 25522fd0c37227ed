"""The live figures around a run."""

import math
from typing import NamedTuple

import numpy as np

from corrigo.drivers.teachers import teacher_in_words
from corrigo.store.lines import PERSON
from corrigo.ui.draw.canvas import Box, Canvas
from corrigo.ui.draw.panels.charts import minimap
from corrigo.ui.draw.panels.dash import Dash
from corrigo.ui.draw.theme import INK, Colour
from corrigo.ui.draw.world.stage import Stage
from corrigo.world.state import Action, State
from corrigo.world.vehicles.base import Words
from corrigo.world.wind import wind_at

MARGIN = 14
SIDE = 250
MAP_HEIGHT = 176
LAPS_SHOWN = 8
COUNTED = {"crash": "Crashes", "fall": "Falls", "stall": "Stalls", "takeover": "Takeovers"}
WHO_DRIVES = {
    (True, True): "you are {driving}",
    (True, False): "you {steer}, it sets the {speed}",
    (False, True): "you set the {speed}, it {steer}s",
    (False, False): "the learner is {driving}",
}
"""By whether the person has the steering, and the throttle."""


def draw_hud(canvas: Canvas, dash: Dash, stage: Stage) -> None:
    right, words = canvas.width - MARGIN - SIDE, stage.world.vehicle.words
    _who_drives(canvas, dash, words)
    _per_lap(canvas, Box(MARGIN, MARGIN + 104, SIDE, 0), dash)
    _inputs(canvas, Box(MARGIN, canvas.height - 172, SIDE, 116), dash, words)
    box = Box(right, MARGIN, SIDE, MAP_HEIGHT)
    canvas.panel(box)
    failures = [failure.state for failure in stage.effects.failures]
    minimap(canvas, box.inset(16), stage.world.track, [(stage.shown, dash.colour)], failures)
    _speed_and_wind(canvas, Box(right, canvas.height - 128, SIDE, 72), dash.state, stage)


def _who_drives(canvas: Canvas, dash: Dash, vehicle: Words) -> None:
    steering, speed = (share == 1 for share in dash.control)
    words = WHO_DRIVES[steering, speed].format_map(vehicle._asdict()).upper()
    colour = INK.person if steering or speed else INK.learner
    if dash.teacher != PERSON and (steering or speed):
        words = teacher_in_words(dash.teacher).upper()
    elif dash.calling and not (steering or speed):
        words, colour = "HELP! TAKE OVER", INK.danger
    elif dash.only_labels and not steering and dash.teacher == PERSON:
        words = words.replace("THE LEARNER", "IT") + ", YOU LABEL"
    if dash.has_learner and (steering or speed or dash.calling):
        canvas.border(colour, 7)
    box = Box(canvas.width / 2 - 175, canvas.height - 92, 350, 36)
    canvas.panel(box, colour, 1, 20)
    canvas.text(words, box.centre, 20, INK.panel, "centre", bold=True, fit=330)


class Heading(NamedTuple):
    """The top left corner: how far the lap, the drill or the lesson's task has got."""

    title: str
    time: str
    done: float
    mode: str
    aside: str
    recording: bool = False

    @classmethod
    def of_lap(cls, dash: Dash, done: float, mode: str, track: str) -> "Heading":
        *finished, lap = dash.laps
        aside = f"last lap {finished[-1].seconds:.1f} s" if finished else track
        return cls(f"Lap {len(dash.laps)}", f"{lap.seconds:.1f} s", done, mode, aside)

    def draw(self, canvas: Canvas) -> None:
        box = Box(MARGIN, MARGIN, SIDE, 96)
        inner = box.inset(14)
        canvas.panel(box)
        canvas.text(self.title, (inner.x, box.y + 26), 26, bold=True)
        canvas.text(self.time, (inner.right, box.y + 26), 26, align="right", bold=True)
        canvas.gauge(Box(inner.x, box.y + 50, inner.width, 4), self.done)
        if self.recording:
            canvas.circle((inner.x + 5, box.y + 75), 5, INK.danger)
        canvas.text(self.mode, (inner.x + 16 * self.recording, box.y + 74), 15, INK.muted)
        canvas.text(self.aside, (inner.right, box.y + 74), 15, INK.muted, "right", fit=105)


def _per_lap(canvas: Canvas, box: Box, dash: Dash) -> None:
    kinds = [*COUNTED][: 2 + dash.has_learner * (1 + (dash.has_teacher and not dash.practice))]
    left, right = box.x + 14, box.right - 14
    canvas.panel(box._replace(height=38 + 42 * len(kinds)))
    canvas.text("Here" if dash.practice else "This lap", (left, box.y + 18), 13, INK.muted)
    canvas.text(
        "Laps alone" if dash.practice else "Each lap", (left + 106, box.y + 18), 13, INK.muted
    )
    canvas.text("Per lap", (right, box.y + 18), 13, INK.muted, "right")
    for row, kind in enumerate(kinds):
        y, now = box.y + 52 + 42 * row, dash.laps[-1].counts[kind]
        colour = INK.person if kind == "takeover" else INK.danger
        canvas.text(str(now), (left + 11, y), 22, colour if now else INK.text, "centre", bold=True)
        canvas.text(COUNTED[kind], (left + 29, y + 1), 16)
        counts = [lap.counts[kind] for lap in (dash.practice or dash.laps[:-1])[-LAPS_SHOWN:]]
        canvas.bar(Box(left + 106, y + 14, 9 * LAPS_SHOWN - 2, 1), INK.faint)
        for i, count in enumerate(counts):
            height = max(2.0, 28 * count / max(3, *counts))
            canvas.bar(
                Box(left + 106 + 9 * i, y + 14 - height, 7, height), colour if count else INK.good
            )
        canvas.text(dash.recent_rate(kind), (right, y), 20, align="right", bold=True)


def _inputs(canvas: Canvas, box: Box, dash: Dash, vehicle: Words) -> None:
    last, control = dash.last, dash.control
    canvas.panel(box)
    across, along = vehicle.axes
    canvas.text(across, (box.x + 132, box.y + 18), 13, INK.muted, "centre")
    canvas.text(along, (box.x + 215, box.y + 18), 13, INK.muted, "centre")
    rows: list[tuple[str, Action | None, Colour, list[float]]] = [
        ("Learner", last.policy if last else None, INK.learner, [1 - share for share in control]),
        (
            "You" if dash.teacher == PERSON else "Teacher",
            last.teacher if last else None,
            INK.person,
            list(control),
        ),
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


def _speed_and_wind(canvas: Canvas, box: Box, state: State, stage: Stage) -> None:
    middle = box.centre[1]
    canvas.panel(box)
    canvas.text(f"{state.speed * 3.6:.0f}", (box.x + 72, middle), 34, align="right", bold=True)
    canvas.text("km/h", (box.x + 78, middle + 6), 15, INK.muted)
    wind = wind_at(stage.world.track, state)
    strength, dial = math.hypot(*wind), np.array([box.right - 38, middle])
    canvas.text("Wind", (box.right - 72, middle - 10), 13, INK.muted, "right")
    canvas.text(f"{strength:.1f} m/s", (box.right - 72, middle + 9), 16, align="right")
    canvas.circle(dial, 24, INK.raised)
    if strength > 0.2:
        along = (stage.view(wind) - stage.view((0, 0))) / stage.view.zoom / strength
        shape = np.array([(1, 0), (-0.8, 0.6), (-0.4, 0), (-0.8, -0.6)]) * min(8 + strength, 20)
        canvas.polygon(dial + shape @ np.array([along, (-along[1], along[0])]), INK.text)
