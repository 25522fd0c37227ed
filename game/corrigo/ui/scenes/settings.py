"""The settings: sound and picture, the ways of correcting, the reaction test, and the keys."""

import random
import statistics
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import pygame

from corrigo.store.settings import Button, Key
from corrigo.ui.app import App, Scene
from corrigo.ui.controls import ARROWS
from corrigo.ui.draw.canvas import Canvas
from corrigo.ui.draw.theme import INK
from corrigo.ui.scenes.cards import Card, frame
from corrigo.ui.widgets import ENTER, Row, arrow, hint_bar

TEST_S = 10.0
WAIT_S = (0.6, 1.3)
PLAUSIBLE_S = (0.1, 1.0)
MIN_ANSWERS = 3
TAKEN = (*ENTER, pygame.K_TAB, *map(ord, "begoprtuv"))
BUTTON_NAMES: dict[Button, str] = {
    "left": "Left",
    "right": "Right",
    "up": "Throttle",
    "down": "Brake",
    "hold": "Hold both axes",
    "rewind": "Rewind",
}


def settings_card(app: App) -> Card:
    def turned(label: str, field: str, values: Sequence[Any], show: Callable[[Any], str]) -> Row:
        now = getattr(app.settings, field)
        at = min(range(len(values)), key=lambda i: abs(values[i] - now))
        return Row(
            label,
            None,
            show(now),
            lambda step: app.change_settings(**{field: values[(at + step) % len(values)]}),
        )

    def switch(label: str, field: str) -> Row:
        return turned(label, field, (False, True), lambda on: "yes" if on else "no")

    def teaching() -> list[Row]:
        return [
            turned("Reaction time", "reaction_ms", range(100, 701, 25), "{:.0f} ms".format),
            Row("Reaction test", lambda: app.push(ReactionTest(app)), "measure it in ten seconds"),
            switch("A failure rewinds", "rewind_on_failure"),
            turned("DAgger's speed", "dagger_speed", (0.5, 0.75, 1.0), "{:.0%}".format),
            turned("DAgger's beta", "beta", (0.0, 0.25, 0.5), "you drive {:.0%}".format),
            turned("Calls for help", "calls_per_lap", range(1, 11), "{} a lap".format),
            Row("Back", app.pop),
        ]

    def rows() -> list[Row]:
        card = Card("Teaching", "Classic DAgger allows for your reaction time.", teaching, app.pop)
        return [
            turned("Volume", "volume", [step / 10 for step in range(11)], "{:.0%}".format),
            switch("Full screen", "full_screen"),
            switch("Shake", "shake"),
            switch("Flashes", "flashes"),
            Row("Teaching", partial(app.push, card), "reaction time, slow motion, calls"),
            Row("Keys", lambda: app.push(_keys_card(app)), "rebind them"),
            Row("Back", app.pop),
        ]

    return Card("Settings", "", rows, app.pop)


def _keys_card(app: App) -> Card:
    def rows() -> list[Row]:
        bindings = [
            Row(label, partial(app.push, Rebind(app, button)), app.controls.keys[button].name)
            for button, label in BUTTON_NAMES.items()
        ]
        return [*bindings, Row("Reset", lambda: app.change_settings(keys={})), Row("Back", app.pop)]

    return Card("Keys", "The arrows always work too, and so does a gamepad.", rows, app.pop)


class Rebind(Scene):
    """A key that another button has is swapped with it."""

    covers = False

    def __init__(self, app: App, button: Button) -> None:
        self._app, self._button, self._text = app, button, "Press its new key."

    def handle(self, event: pygame.Event) -> None:
        if event.type != pygame.KEYDOWN:
            return
        keys, name = self._app.controls.keys, pygame.key.name(event.key).title().replace(" ", "")
        if event.key == pygame.K_ESCAPE:
            self._app.pop()
        elif event.key in TAKEN or event.scancode in ARROWS or not name:
            self._text = "The game needs that key. Press another."
        else:
            swapped = {
                b: keys[self._button] for b, k in keys.items() if k.scancode == event.scancode
            }
            self._app.pop()
            self._app.change_settings(
                keys=keys | swapped | {self._button: Key(event.scancode, name)}
            )

    def draw(self, canvas: Canvas) -> None:
        frame(canvas, BUTTON_NAMES[self._button], self._text, 0)
        hint_bar(canvas, [("Esc", "back")])


class ReactionTest(Scene):
    """A choice of left or right, as steering is. The median of the right answers is kept."""

    covers = False

    def __init__(self, app: App) -> None:
        self._app, self._rng = app, random.Random(app.next_seed())
        self._clock_s, self._answers = 0.0, list[float]()
        self._ask(after_s=1.0)

    @property
    def shown(self) -> Button | None:
        return self._side if self._clock_s >= self._due_s else None

    def handle(self, event: pygame.Event) -> None:
        if event.type != pygame.KEYDOWN:
            return
        button = self._app.controls.button(event)
        if event.key == pygame.K_ESCAPE:
            self._app.pop()
        elif button in ("left", "right"):
            late_s = self._clock_s - self._due_s
            if button == self.shown and PLAUSIBLE_S[0] <= late_s <= PLAUSIBLE_S[1]:
                self._answers.append(late_s)
            self._ask()

    def update(self, dt: float) -> None:
        self._clock_s += dt
        if self._clock_s >= TEST_S:
            self._app.pop()
            if len(self._answers) < MIN_ANSWERS:
                self._app.complain("Too few right answers, so your reaction time stays as it was.")
            else:
                self._app.change_settings(
                    reaction_ms=round(statistics.median(self._answers) * 1000)
                )

    def draw(self, canvas: Canvas) -> None:
        body = frame(canvas, "Reaction test", "When an arrow appears, press that way at once.", 190)
        if self.shown:
            arrow(
                canvas,
                (body.centre[0], body.y + 75),
                "←" if self.shown == "left" else "→",
                56,
                INK.person,
            )
        last = f"{self._answers[-1] * 1000:.0f} ms" if self._answers else ""
        canvas.text(last, (body.centre[0], body.bottom - 30), 18, INK.muted, "centre")
        canvas.gauge(body._replace(y=body.bottom - 6, height=4), 1 - self._clock_s / TEST_S)
        hint_bar(canvas, [("← →", "answer"), ("Esc", "back")])

    def _ask(self, after_s: float = 0.0) -> None:
        self._side: Button = "left" if self._rng.random() < 0.5 else "right"
        self._due_s = self._clock_s + after_s + self._rng.uniform(*WAIT_S)
