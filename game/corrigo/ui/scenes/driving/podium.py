"""The end of a race or of a cup: its table, and the first three on their steps."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import pygame

from corrigo.career.championship import POINTS
from corrigo.career.entry import PODIUM
from corrigo.career.race import Race
from corrigo.career.starters import Starter
from corrigo.store.progress import Medal
from corrigo.ui.app import App, Scene
from corrigo.ui.controls import pressed
from corrigo.ui.draw.canvas import Box, Canvas
from corrigo.ui.draw.panels.medals import METALS, draw_confetti, draw_trophy
from corrigo.ui.draw.panels.portraits import draw_portrait
from corrigo.ui.draw.theme import BLACK, INK, PAINTS, look_of
from corrigo.ui.scenes.backdrop import COLUMN, INNER, LEFT, banner_box, draw_column
from corrigo.ui.scenes.cards import BODY_INK, KEY_DELAY_S
from corrigo.ui.scenes.driving.race import PLACES
from corrigo.ui.widgets import Choices, Row, hint_bar
from corrigo.world.physics import World

STEPS = ((0, 210), (-1, 150), (1, 104))
"""For each place: where its step stands, and how high it is."""
STEP_WIDTH = 230


class Placing(NamedTuple):
    starter: Starter
    cells: Sequence[str]


@dataclass(frozen=True)
class Results:
    world: World
    heading: str
    title: str
    columns: dict[str, float]
    """Maps each column's heading to its distance from the table's right edge."""
    placings: Sequence[Placing]
    own: int
    """The index of the player's placing."""
    trophy: Medal | None = None

    @classmethod
    def of(cls, race: Race, has_points: bool = False) -> Results:
        columns = {"Failures": 138.0, "Time": 52.0, "Points": 0.0}
        columns = columns if has_points else {"Failures": 86.0, "Time": 0.0}
        placings = [
            Placing(x.starter, (str(x.failures), f"{x.time_s:.2f} s" if x.time_s else "–", str(n)))
            for x, n in zip(race.order, POINTS, strict=False)
        ]
        world, place = race.own.run.world, race.place
        heading = f"{world.track.name}, {race.laps} {'lap' if race.laps == 1 else 'laps'}"
        title = f"{PLACES[place - 1]} place" if race.own.time_s else "Did not finish"
        return cls(world, heading, title, columns, placings, place - 1)


class Podium(Scene):
    """Esc chooses the last row, and `banner` draws above the steps."""

    def __init__(
        self,
        app: App,
        results: Results,
        text: str,
        rows: Sequence[Row],
        banner: Callable[[Canvas, Box], None] | None = None,
    ) -> None:
        self.results, self._text, self._banner, self._age_s = results, text, banner, 0.0
        self.choices, self._leave = Choices(rows), rows[-1].choose
        self._cheers = results.own < min(PODIUM, len(results.placings) // 2)
        app.sound.play("medal" if self._cheers else "stall")

    def handle(self, event: pygame.Event) -> None:
        if pressed(event, pygame.K_ESCAPE) and self._leave:
            self._leave()
        elif self._age_s > KEY_DELAY_S:
            self.choices.handle(event)

    def update(self, dt: float) -> None:
        self._age_s += dt

    def draw(self, canvas: Canvas) -> None:
        results, look = self.results, look_of(self.results.world.track)
        middle, floor = (COLUMN + canvas.width) / 2, canvas.height / 2 + 270
        canvas.clear(look.ground.mix(INK.panel, 0.8))
        canvas.glow((middle, floor - 260), 430, look.accent.mix(BLACK, 0.65))
        canvas.bar(Box(0, floor, canvas.width, canvas.height - floor), INK.panel.mix(BLACK, 0.3))
        for place, ((starter, _), (side, height)) in enumerate(
            zip(results.placings, STEPS, strict=False)
        ):
            risen = height * (1 - max(1 - self._age_s / 0.6, 0) ** 3)
            step = Box(middle + (side - 0.5) * STEP_WIDTH + 4, floor - risen, STEP_WIDTH - 8, risen)
            metal, x = list(METALS.values())[2 - place], step.centre[0]
            canvas.bar(step, INK.raised)
            canvas.bar(step._replace(height=8), metal)
            canvas.text(str(place + 1), (x, step.y + 44), 44, metal, "centre", bold=True)
            canvas.text(starter.name, (x, step.y + 82), 22, align="centre", bold=True, fit=200)
            vehicle, paint = results.world.vehicle, PAINTS[starter.paint]
            age_s = self._age_s + place
            draw_portrait(canvas, vehicle, paint, (x, step.y - 34), 150, age_s, starter.body)
            if results.trophy and place == results.own:
                draw_trophy(canvas, (x, step.y - 210), 84, results.trophy)
        if self._cheers:
            draw_confetti(canvas, self._age_s)
        if self._banner:
            self._banner(canvas, banner_box(canvas))
        self._draw_table(canvas, draw_column(canvas))
        hint_bar(canvas, self.choices.hints(leave="leave"), COLUMN)

    def _draw_table(self, canvas: Canvas, top: float) -> None:
        results, right, y = self.results, LEFT + INNER, top + 130.0
        canvas.text(results.heading, (LEFT, top + 36), 19, INK.muted, fit=INNER)
        canvas.text(results.title, (LEFT, top + 78), 48, bold=True, fit=INNER)
        for heading, inset in results.columns.items():
            canvas.text(heading, (right - inset, y), 15, INK.muted, "right")
        for place, (starter, cells) in enumerate(results.placings):
            y, own = y + 34, place == results.own
            if own:
                canvas.panel(Box(LEFT - 10, y - 16, INNER + 20, 32), INK.raised, 1, 8)
            canvas.text(str(place + 1), (LEFT, y), 19, INK.muted)
            canvas.circle((LEFT + 30, y), 7, PAINTS[starter.paint])
            canvas.text(starter.name, (LEFT + 46, y), 20, bold=own, fit=170)
            for cell, inset in zip(cells, results.columns.values(), strict=False):
                canvas.text(cell, (right - inset, y), 19, align="right", bold=own)
        height = canvas.paragraph_height(self._text, INNER, 19)
        canvas.paragraph(self._text, Box(LEFT, y + 32, INNER, height), 19, BODY_INK)
        self.choices.draw(canvas, LEFT, y + 48 + height, INNER)


def about_the_time(race: Race, best_lap_s: float | None) -> str:
    """How far the player was from winning, and whether the laps were their best here."""
    if not (time_s := race.own.time_s):
        return ""
    first, second = (each.time_s or time_s for each in race.order[:2])
    if race.place > 1:
        margin = f"{time_s - first:.2f} s behind the winner."
    else:
        who = "It" if race.own.run.policy else "You"
        margin = f"{who} won by {second - first:.2f} s!" if second > first else ""
    is_best = best_lap_s and time_s / race.laps < best_lap_s - 0.005
    return f"{margin} {time_s / race.laps:.2f} s a lap is your best here." if is_best else margin
