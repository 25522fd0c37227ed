"""Rebinding the keys."""

from functools import partial

import pygame

from corrigo.store.settings import Button, Key
from corrigo.ui.app import App, Scene
from corrigo.ui.controls import ARROWS
from corrigo.ui.draw.canvas import Canvas
from corrigo.ui.scenes.cards import Card, frame
from corrigo.ui.widgets import ENTER, Row, hint_bar

TAKEN = (*ENTER, pygame.K_TAB, pygame.K_F11)
BUTTON_NAMES: dict[Button, str] = {
    "left": "Left",
    "right": "Right",
    "up": "Throttle",
    "down": "Brake",
    "hold": "Teach it to go straight",
    "rewind": "Rewind",
}


def keys_card(app: App) -> Card:
    def rows() -> list[Row]:
        bindings = [
            Row(label, partial(app.push, Rebind(app, button)), app.controls.keys[button].name)
            for button, label in BUTTON_NAMES.items()
        ]
        return [*bindings, Row("Reset", lambda: app.change_settings(keys={})), Row("Back", app.pop)]

    return Card("Keys", "The arrows always work too, and so does a gamepad.", rows, app.pop)


class Rebind(Scene):
    """Waits for a new key. If another button has that key, the two buttons swap keys."""

    covers = False

    def __init__(self, app: App, button: Button) -> None:
        self._app, self._button, self._text = app, button, "Press its new key."

    def handle(self, event: pygame.Event) -> None:
        if event.type != pygame.KEYDOWN:
            return
        keys = self._app.controls.keys
        name = pygame.key.name(event.dict.get("symbol", 0), False).title().replace(" ", "")
        if event.key == pygame.K_ESCAPE:
            self._app.pop()
        elif event.key in TAKEN or event.scancode in ARROWS or not name:
            self._text = "The game needs that key. Press another."
        else:
            old, new = keys[self._button], Key(event.scancode, name)
            swapped = {button: old for button, key in keys.items() if key.scancode == new.scancode}
            self._app.pop()
            self._app.change_settings(keys=keys | swapped | {self._button: new})

    def draw(self, canvas: Canvas) -> None:
        frame(canvas, BUTTON_NAMES[self._button], self._text, 0)
        hint_bar(canvas, [("Esc", "back")])
