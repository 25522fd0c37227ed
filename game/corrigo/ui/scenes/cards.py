"""Cards that stop the scene beneath them: a list of choices, and a line to type."""

import os
import string
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import pygame

from corrigo.errors import UserError, describe
from corrigo.ui.app import App, Scene
from corrigo.ui.controls import COMMAND, pressed
from corrigo.ui.draw.canvas import Box, Canvas
from corrigo.ui.draw.theme import INK
from corrigo.ui.widgets import ENTER, Choices, Row, Rows, hint_bar, keyed

WIDTH = 520
PAD = 26
BODY_INK = INK.muted.mix(INK.text, 0.75)
MAX_TYPED = 300
KEY_DELAY_S = 0.7
"""A screen that opens while the person may still be driving ignores keys for this long."""
LETTERS = string.ascii_lowercase + string.digits + "-"


def frame(canvas: Canvas, title: str, text: str, body_height: float) -> Box:
    """Draw a card's heading and give the box left for its body."""
    width = WIDTH - 2 * PAD
    text_height = canvas.paragraph_height(text, width, 19) + 14 if text else 0
    height = 74 + text_height + body_height + PAD - 4
    box = Box((canvas.width - WIDTH) / 2, (canvas.height - height) / 2 - 10, WIDTH, height)
    canvas.dim(0.45)
    canvas.panel(box.inset(-1.5), INK.raised, 1, 17.5)
    canvas.panel(box, opacity=1, radius=16)
    canvas.text(title, (box.x + PAD, box.y + 40), 30, bold=True, fit=width)
    if text:
        canvas.paragraph(text, Box(box.x + PAD, box.y + 70, width, text_height), 19, BODY_INK)
    return Box(box.x + PAD, box.y + 74 + text_height, width, body_height)


class Card(Scene):
    """A list of choices. For the first `key_delay_s` seconds, only Esc works."""

    covers = False

    def __init__(
        self, title: str, text: str, rows: Rows, back: Callable[[], None], key_delay_s: float = 0.0
    ) -> None:
        self._title, self._text, self._back = title, text, back
        self.choices, self._key_delay_s = Choices(rows), key_delay_s

    def handle(self, event: pygame.Event) -> None:
        if pressed(event, pygame.K_ESCAPE):
            self._back()
        elif self._key_delay_s <= 0:
            self.choices.handle(event)

    def update(self, dt: float) -> None:
        self._key_delay_s -= dt

    def draw(self, canvas: Canvas) -> None:
        body = frame(canvas, self._title, self._text, self.choices.height)
        self.choices.draw(canvas, body.x, body.y, body.width)
        hint_bar(canvas, self.choices.hints())


def closing_rows(app: App, rows: Iterable[Row]) -> list[Row]:
    """Make each row close its card when it is chosen, and add a Back row."""

    def closing(choose: Callable[[], None]) -> None:
        app.pop()
        choose()

    closers = [replace(row, choose=row.choose and partial(closing, row.choose)) for row in rows]
    return [*closers, Row("Back", app.pop)]


def action_card(app: App, title: str, text: str, rows: Sequence[Row]) -> Card:
    return Card(title, text, closing_rows(app, rows), app.pop)


def more_card(app: App, actions: Mapping[str, Row]) -> Card:
    """The card that Tab opens. It lists what each letter key does."""
    return action_card(app, "More", "", keyed(actions, app.controls))


def typed_path(typed: str) -> Path:
    """The path that a person typed or pasted, without the quotes that file managers add."""
    return Path(os.path.expanduser(typed.strip("\"'")))  # noqa: PTH111 (pathlib's raises on ~nobody)


class Prompt(Scene):
    """A card that asks for a line of text. `accept` may refuse it, or give the next card.

    Typing replaces the suggestion. The arrows spell too, as in an arcade, for a gamepad or a mouse.
    """

    covers = False
    takes_text = True

    def __init__(
        self,
        app: App,
        title: str,
        text: str,
        suggestion: str,
        accept: Callable[[str], Scene | None],
    ) -> None:
        self._app, self._title, self._text, self._accept = app, title, text, accept
        self._suggestion, self._typed, self._problem = suggestion, "", ""
        self._composing = ""
        """What an input method has been given, and has not yet turned into text."""

    def handle(self, event: pygame.Event) -> None:
        typed = self._typed
        if event.type == pygame.TEXTINPUT:
            self._type(typed + event.text)
        elif event.type == pygame.TEXTEDITING:
            self._composing = event.text
        elif self._composing:
            return
        elif pressed(event, pygame.K_v) and event.dict.get("mod", 0) & COMMAND:
            self._type(typed + pygame.scrap.get_text().strip())
        elif pressed(event, pygame.K_DELETE):
            self._type("")
        elif pressed(event, pygame.K_BACKSPACE, pygame.K_LEFT):
            self._type(typed[:-1])
        elif pressed(event, pygame.K_RIGHT):
            self._type(typed + LETTERS[0] if typed else self._suggestion)
        elif pressed(event, pygame.K_UP, pygame.K_DOWN):
            at = LETTERS.find(typed[-1:] or "?") + (1 if event.key == pygame.K_DOWN else -1)
            self._type(typed[:-1] + LETTERS[at % len(LETTERS)])
        elif pressed(event, pygame.K_ESCAPE):
            self._app.pop()
        elif pressed(event, *ENTER):
            try:
                following = self._accept(typed.strip() or self._suggestion)
            except (UserError, OSError) as error:
                self._problem = describe(error)
                return
            if self in self._app.scenes:
                self._app.scenes.remove(self)
            if following:
                self._app.push(following)

    def _type(self, text: str) -> None:
        self._typed, self._problem, self._composing = text[:MAX_TYPED], "", ""

    def draw(self, canvas: Canvas) -> None:
        width = WIDTH - 2 * PAD
        problem_height = (
            canvas.paragraph_height(self._problem, width, 16) + 10 if self._problem else 0
        )
        body = frame(canvas, self._title, self._text, 52 + problem_height)
        field = body._replace(height=48)
        canvas.panel(field, INK.raised, 1, 9)
        # An input method puts its list of candidates beside this.
        pygame.key.set_text_input_rect([round(x * canvas.scale / canvas.density) for x in field])
        shown, at = self._typed + self._composing, (field.x + 14, field.centre[1])
        while canvas.measure(shown, 22) > width - 36:
            shown = shown[1:]
        used = canvas.text(
            shown or self._suggestion, at, 22, INK.text if shown else INK.muted, fit=width - 28
        )
        canvas.bar(Box(at[0] + (used + 1 if shown else -3), at[1] - 13, 2, 26), INK.person)
        if self._problem:
            box = Box(body.x, field.bottom + 10, width, problem_height)
            canvas.paragraph(self._problem, box, 16, INK.danger)
        spelling = [("↑ ↓", "letter"), ("← →", "delete, add")]
        hint_bar(canvas, [*spelling, ("Enter", "accept"), ("Esc", "back")])
