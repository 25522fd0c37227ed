"""Cards that stop the scene beneath them: a list of choices, and a line to type."""

from collections.abc import Callable, Sequence

import pygame

from corrigo.errors import UserError, describe
from corrigo.ui.app import App, Scene
from corrigo.ui.draw.canvas import Box, Canvas
from corrigo.ui.draw.theme import INK
from corrigo.ui.widgets import ENTER, ROW_HEIGHT, Choices, Row, hint_bar

WIDTH = 520
PAD = 26
MAX_TYPED = 300


def frame(canvas: Canvas, title: str, text: str, body_height: float) -> Box:
    """Draw a card's heading and give the box left for its body."""
    width = WIDTH - 2 * PAD
    text_height = canvas.paragraph_height(text, width) + 14 if text else 0
    height = 74 + text_height + body_height + PAD - 4
    box = Box((canvas.width - WIDTH) / 2, (canvas.height - height) / 2 - 10, WIDTH, height)
    canvas.dim(0.45)
    canvas.panel(box, opacity=0.97, radius=16)
    canvas.text(title, (box.x + PAD, box.y + 40), 30, bold=True, fit=width)
    if text:
        canvas.paragraph(text, Box(box.x + PAD, box.y + 70, width, text_height))
    return Box(box.x + PAD, box.y + 74 + text_height, width, body_height)


class Card(Scene):
    """Esc calls `back`. It ignores keys for `deaf_s`, if it opens under a driver's fingers."""

    def __init__(
        self,
        title: str,
        text: str,
        rows: Callable[[], Sequence[Row]],
        back: Callable[[], None],
        deaf_s: float = 0.0,
    ) -> None:
        self._title, self._text, self._rows, self._back = title, text, rows, back
        self._choices, self._deaf_s = Choices(rows), deaf_s

    def handle(self, event: pygame.Event) -> None:
        if event.type == pygame.KEYDOWN and event.key == pygame.K_ESCAPE:
            self._back()
        elif self._deaf_s <= 0:
            self._choices.handle(event)

    def update(self, dt: float) -> None:
        self._deaf_s -= dt

    def draw(self, canvas: Canvas) -> None:
        body = frame(canvas, self._title, self._text, ROW_HEIGHT * len(self._rows()))
        self._choices.draw(canvas, body.x, body.y, body.width)
        turn = [("← →", "change")] if self._choices.row.turn else []
        hint_bar(canvas, [("↑ ↓", "move"), *turn, ("Enter", "choose"), ("Esc", "back")])


class Prompt(Scene):
    """Typing replaces the suggestion. `accept` may refuse the text, or give the next card."""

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

    def handle(self, event: pygame.Event) -> None:
        if event.type == pygame.TEXTINPUT:
            self._typed, self._problem = (self._typed + event.text)[:MAX_TYPED], ""
        elif event.type != pygame.KEYDOWN:
            return
        elif event.key == pygame.K_BACKSPACE:
            self._typed, self._problem = self._typed[:-1], ""
        elif event.key == pygame.K_ESCAPE:
            self._app.pop()
        elif event.key in ENTER:
            try:
                following = self._accept(self._typed.strip() or self._suggestion)
            except (UserError, OSError) as error:
                self._problem = describe(error)
            else:
                self._app.pop()
                if following:
                    self._app.push(following)

    def draw(self, canvas: Canvas) -> None:
        width = WIDTH - 2 * PAD
        problem_height = (
            canvas.paragraph_height(self._problem, width, 16) + 10 if self._problem else 0
        )
        body = frame(canvas, self._title, self._text, 52 + problem_height)
        field = body._replace(height=48)
        canvas.panel(field, INK.raised, 1, 9)
        shown, at = self._typed, (field.x + 14, field.centre[1])
        while canvas.measure(shown, 22) > width - 36:
            shown = shown[1:]
        used = canvas.text(shown or self._suggestion, at, 22, INK.text if shown else INK.muted)
        canvas.bar(Box(at[0] + (used + 1 if shown else -3), at[1] - 13, 2, 26), INK.person)
        if self._problem:
            box = Box(body.x, field.bottom + 10, width, problem_height)
            canvas.paragraph(self._problem, box, 16, INK.danger)
        hint_bar(canvas, [("Enter", "accept"), ("Esc", "back")])
