"""The end of a race: its results, and the first three on their steps."""

from collections.abc import Callable, Sequence

import pygame

from corrigo.career.entry import PODIUM
from corrigo.career.race import Race
from corrigo.ui.app import App, Scene
from corrigo.ui.controls import pressed
from corrigo.ui.draw.canvas import Box, Canvas
from corrigo.ui.draw.panels.medals import METALS, draw_confetti
from corrigo.ui.draw.panels.portraits import draw_portrait
from corrigo.ui.draw.theme import BLACK, INK, PAINTS, look_of
from corrigo.ui.scenes.backdrop import COLUMN, INNER, LEFT, draw_column
from corrigo.ui.scenes.cards import BODY_INK, DEAF_S
from corrigo.ui.scenes.driving.race import PLACES
from corrigo.ui.widgets import Choices, Row, hint_bar

STEPS = ((0, 210), (-1, 150), (1, 104))
"""For each place: where its step stands, and how high it is."""
STEP_WIDTH = 230


class Podium(Scene):
    """The results of a race. Esc chooses the last row, and `banner` draws above the steps."""

    def __init__(
        self,
        app: App,
        race: Race,
        text: str,
        rows: Sequence[Row],
        banner: Callable[[Canvas, Box], None] | None = None,
    ) -> None:
        self.race, self._text, self._banner, self._age_s = race, text, banner, 0.0
        self.choices, self._leave = Choices(rows), rows[-1].choose
        self._cheers = race.place <= min(PODIUM, len(race.racers) // 2)
        app.sound.play("medal" if self._cheers else "stall")

    def handle(self, event: pygame.Event) -> None:
        if pressed(event, pygame.K_ESCAPE) and self._leave:
            self._leave()
        elif self._age_s > DEAF_S:
            self.choices.handle(event)

    def update(self, dt: float) -> None:
        self._age_s += dt

    def draw(self, canvas: Canvas) -> None:
        race, track = self.race, self.race.own.run.world.track
        middle, floor = (COLUMN + canvas.width) / 2, canvas.height / 2 + 270
        canvas.clear(look_of(track).ground.mix(INK.panel, 0.8))
        canvas.glow((middle, floor - 260), 430, look_of(track).accent.mix(BLACK, 0.65))
        canvas.bar(Box(0, floor, canvas.width, canvas.height - floor), INK.panel.mix(BLACK, 0.3))
        for place, (racer, (side, height)) in enumerate(zip(race.order, STEPS, strict=False)):
            risen = height * (1 - max(1 - self._age_s / 0.6, 0) ** 3)
            step = Box(middle + (side - 0.5) * STEP_WIDTH + 4, floor - risen, STEP_WIDTH - 8, risen)
            metal, x = list(METALS.values())[2 - place], step.centre[0]
            canvas.bar(step, INK.raised)
            canvas.bar(step._replace(height=8), metal)
            canvas.text(str(place + 1), (x, step.y + 44), 44, metal, "centre", bold=True)
            canvas.text(racer.name, (x, step.y + 82), 22, align="centre", bold=True, fit=200)
            vehicle, paint = racer.run.world.vehicle, PAINTS[racer.paint]
            draw_portrait(canvas, vehicle, paint, (x, step.y - 34), 150, self._age_s + place)
        if self._cheers:
            draw_confetti(canvas, self._age_s)
        if self._banner:
            self._banner(canvas, Box(COLUMN + 20, 16, canvas.width - COLUMN - 40, 64))
        self._draw_results(canvas, draw_column(canvas))
        hint_bar(canvas, self.choices.hints(leave="leave"), COLUMN)

    def _draw_results(self, canvas: Canvas, top: float) -> None:
        race, right = self.race, LEFT + INNER
        canvas.text(race.own.run.world.track.name, (LEFT, top + 36), 19, INK.muted, fit=INNER)
        title = f"{PLACES[race.place - 1]} place" if race.own.race_time_s else "Did not finish"
        canvas.text(title, (LEFT, top + 78), 48, bold=True)
        canvas.text("Failures", (right - 104, top + 130), 15, INK.muted, "right")
        canvas.text("Race time", (right, top + 130), 15, INK.muted, "right")
        y = top + 130.0
        for place, racer in enumerate(race.order, 1):
            y, own = y + 34, racer is race.own
            if own:
                canvas.panel(Box(LEFT - 10, y - 16, INNER + 20, 32), INK.raised, 1, 8)
            canvas.text(str(place), (LEFT, y), 19, INK.muted)
            canvas.circle((LEFT + 30, y), 7, PAINTS[racer.paint])
            canvas.text(racer.name, (LEFT + 46, y), 20, bold=own, fit=200)
            canvas.text(str(racer.run.failures), (right - 104, y), 19, align="right")
            time = f"{racer.race_time_s:.2f} s" if racer.race_time_s else "–"
            canvas.text(time, (right, y), 20, align="right", bold=own)
        height = canvas.paragraph_height(self._text, INNER, 19)
        canvas.paragraph(self._text, Box(LEFT, y + 32, INNER, height), 19, BODY_INK)
        self.choices.draw(canvas, LEFT, y + 48 + height, INNER)


def about_the_time(app: App, race: Race, best_s: float | None) -> str:
    """How the race time stands against the personal best from before this race."""
    time, news = race.own.race_time_s, ""
    if time and not best_s:
        news = "That is the time to beat."
    elif time and best_s and time < best_s - 0.005:
        news = f"A personal best, by {best_s - time:.2f} s!"
    elif best_s:
        news = f"Your best here is {best_s:.2f} s."
    if app.first_time("race time"):
        return f"Race time is seconds a lap, with 10 s for each failure. {news}"
    return news
