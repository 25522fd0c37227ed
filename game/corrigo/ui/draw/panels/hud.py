"""The live figures around a run. Each is only drawn when it has something to say."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from corrigo.drivers.teachers import teacher_in_words
from corrigo.learn.methods.ask import QueryGate
from corrigo.store.lines import PERSON
from corrigo.ui.draw.canvas import Box, Canvas
from corrigo.ui.draw.panels.charts import minimap
from corrigo.ui.draw.panels.dash import Dash
from corrigo.ui.draw.panels.notices import draw_sign
from corrigo.ui.draw.theme import INK
from corrigo.ui.draw.world.stage import Figure, Stage
from corrigo.world.physics import World
from corrigo.world.state import State
from corrigo.world.vehicles.base import Words
from corrigo.world.wind import wind_at

MARGIN = 14
SIDE = 232
ROW = 26
WINDY_SHARE = 0.22
"""The wind dial is hidden if the track's gusts are below this share of the strongest allowed."""
WRONG_WAY_PACE = 0.25
COUNTED = {
    "crash": "Crashes",
    "fall": "Falls",
    "stall": "Stalls",
    "bump": "Bumps",
    "takeover": "Takeovers",
}
WHO_DRIVES = {
    (True, True): "you are {driving}",
    (True, False): "you {steer}, it sets the {speed}",
    (False, True): "you set the {speed}, it {steer}s",
    (False, False): "the learner is {driving}",
}
"""The key is whether the person controls the steering, and whether they control the throttle."""


class Heading(NamedTuple):
    """The top left corner: how far the lap, the drill or the race has got."""

    title: str
    time: str
    done: float
    aside: str = ""
    recording: bool = False

    @classmethod
    def of_lap(cls, dash: Dash, done: float, aside: str = "") -> Heading:
        return cls(f"Lap {len(dash.laps)}", f"{dash.laps[-1].seconds:.1f} s", done, aside)


def draw_hud(
    canvas: Canvas,
    dash: Dash,
    stage: Stage,
    heading: Heading,
    others: Iterable[Figure] | None = None,
    counts_failures: bool = True,
    crosses: Iterable[State] = (),
) -> float:
    """Give the y below which the left side is free. `crosses` adds failures to the minimap."""
    _who_drives(canvas, dash, stage.world.vehicle.words)
    box = Box(canvas.width - MARGIN - 190, MARGIN, 190, 134)
    canvas.panel(box, opacity=0.8)
    failures = [*crosses, *(failure.state for failure in stage.effects.failures)]
    vehicles = [
        *(x[:2] for x in (stage.traffic if others is None else others)),
        (stage.shown, dash.colour),
    ]
    minimap(canvas, box.inset(13), stage.world.track, vehicles, failures)
    _wind(canvas, (box.right - 26, box.bottom + 32), dash.state, stage)
    _speed(canvas, dash.state, stage)
    if is_going_backwards(stage.world, dash.state):
        draw_sign(canvas, "Wrong way!", INK.danger, lines_up=1)
    return _corner(canvas, dash, heading, _kinds(dash, stage.world) if counts_failures else [])


def draw_doubt(canvas: Canvas, y: float, gate: QueryGate) -> None:
    canvas.panel(box := Box(MARGIN, y, SIDE, 58))
    canvas.text("Doubt", (box.x + 14, y + 18), 16, bold=True)
    canvas.text(f"{gate.calls_left} calls left", (box.right - 14, y + 18), 15, INK.muted, "right")
    gauge = Box(box.x + 14, y + 35, SIDE - 28, 10)
    canvas.gauge(gauge, gate.doubt / 1.5, INK.danger if gate.doubt >= 1 else INK.learner)
    canvas.bar(Box(gauge.x + gauge.width / 1.5, gauge.y - 3, 2, 16), INK.text)


def is_going_backwards(world: World, state: State) -> bool:
    """Reversing away from a wall is not going the wrong way, so a car must face that way too."""
    heading, vehicle = world.track.place(state.progress)[2], world.vehicle
    along_mps = state.vx * math.cos(heading) + state.vy * math.sin(heading)
    faces_back = vehicle.terrain.side_view or math.cos(state.angle - heading) < 0
    return faces_back and along_mps < -WRONG_WAY_PACE * world.plan.mean_pace_mps


def _kinds(dash: Dash, world: World) -> list[str]:
    """The counters to show: those that are usual on this track, and any that lately rose."""
    laps = (*dash.practice, *dash.laps[-4:])
    shown = {kind for kind in COUNTED if any(lap.counts[kind] for lap in laps)} | {"crash"}
    shown |= {"fall"} if world.vehicle.terrain.side_view or world.track.open.any() else set()
    shown |= {"bump"} if dash.has_traffic else set()
    shown -= set() if dash.counts_takeovers else {"takeover"}
    return [kind for kind in COUNTED if kind in shown]


def _speed(canvas: Canvas, state: State, stage: Stage) -> None:
    canvas.panel(box := Box(canvas.width - MARGIN - 132, canvas.height - 72, 132, 58), opacity=0.7)
    canvas.text(f"{3.6 * state.speed:.0f}", (box.x + 74, box.y + 24), 34, align="right", bold=True)
    canvas.text("km/h", (box.x + 82, box.y + 29), 16, INK.muted)
    share = state.speed / (2 * stage.world.plan.mean_pace_mps)
    canvas.gauge(Box(box.x + 12, box.bottom - 12, box.width - 24, 4), share)


def _corner(canvas: Canvas, dash: Dash, heading: Heading, kinds: list[str]) -> float:
    top = MARGIN + 56 + (ROW if heading.aside else 0)
    box = Box(MARGIN, MARGIN, SIDE, top - MARGIN + (ROW * len(kinds) + 24 if kinds else 0) + 4)
    left, right = box.x + 14, box.right - 14
    canvas.panel(box, opacity=0.8)
    canvas.text(heading.title, (left, box.y + 24), 24, bold=True)
    canvas.text(heading.time, (right, box.y + 24), 24, align="right", bold=True)
    canvas.gauge(Box(left, box.y + 44, right - left, 4), heading.done)
    if heading.recording:
        canvas.circle((left + 5, box.y + 66), 5, INK.danger)
    at = left + (16 if heading.recording else 0), box.y + 65
    canvas.text(heading.aside, at, 16, INK.muted, fit=right - at[0])
    if kinds:
        canvas.text(
            "here" if dash.practice else "this lap", (left + 122, top + 8), 14, INK.muted, "right"
        )
        canvas.text(
            "usual lap" if dash.practice else "per lap", (right, top + 8), 14, INK.muted, "right"
        )
    for row, kind in enumerate(kinds):
        y, now = top + 30 + ROW * row, dash.laps[-1].counts[kind]
        alarm = INK.person if kind == "takeover" else INK.danger
        canvas.text(COUNTED[kind], (left, y), 18)
        canvas.text(str(now), (left + 122, y), 20, alarm if now else INK.text, "right", bold=True)
        canvas.text(dash.recent_rate(kind), (right, y), 20, align="right", bold=True)
    return box.bottom + 8


def _who_drives(canvas: Canvas, dash: Dash, vocabulary: Words) -> None:
    steering, speed = (share == 1 for share in dash.control)
    words = WHO_DRIVES[steering, speed].format_map(vocabulary._asdict()).upper()
    colour = INK.person if steering or speed else INK.learner
    if dash.is_replay or (dash.teacher != PERSON and (steering or speed)):
        who = teacher_in_words(dash.teacher) if steering or speed else "the learner"
        words = (f"replay of {who}" if dash.is_replay else who).upper()
    elif not dash.has_learner:
        return
    elif dash.calling and not (steering or speed):
        words, colour = "HELP! TAKE OVER", INK.danger
    elif dash.only_labels and not steering:
        words = words.replace("THE LEARNER", "IT") + ", YOU ADVISE"
    if dash.has_learner and (steering or speed or dash.calling):
        canvas.border(colour, 7)
    width = min(canvas.measure(words, 18, True), 400) + 36
    box = Box((canvas.width - width) / 2, canvas.height - 84, width, 30)
    canvas.panel(box, colour, 1, 15)
    canvas.text(words, box.centre, 18, INK.panel, "centre", bold=True, fit=400)


def _wind(canvas: Canvas, dial: tuple[float, float], state: State, stage: Stage) -> None:
    track, most_mps = stage.world.track, stage.world.vehicle.terrain.most_gust_mps
    if track.spec.gust_mps < WINDY_SHARE * most_mps:
        return
    canvas.panel(Box(dial[0] - 76, dial[1] - 24, 102, 48), opacity=0.55)
    canvas.text("Wind", (dial[0] - 64, dial[1]), 16)
    wind = complex(*wind_at(track, state)) * np.exp(1j * (math.pi / 2 - stage.view.heading))
    size = min(6 + 14 * abs(wind) / track.spec.gust_mps, 20) / max(abs(wind), 1e-6)
    points = np.array([1, -0.8 + 0.6j, -0.4, -0.8 - 0.6j]) * wind * size
    canvas.polygon(np.column_stack([points.real, -points.imag]) + dial, INK.text)
