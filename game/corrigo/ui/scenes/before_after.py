"""A corner before and after a correction, side by side, from the very same state."""

from collections.abc import Callable

import pygame

from corrigo.learn.analysis.mended import Mended
from corrigo.names import Body
from corrigo.store.learners.learner import Learner
from corrigo.store.lines import Failed, Tick
from corrigo.ui.app import App, Scene
from corrigo.ui.controls import pressed
from corrigo.ui.draw.canvas import Box, Canvas
from corrigo.ui.draw.panels.notices import FAILED, draw_sign
from corrigo.ui.draw.theme import INK, PAINTS
from corrigo.ui.draw.world.stage import Stage
from corrigo.ui.draw.world.view import between
from corrigo.ui.scenes.cards import KEY_DELAY_S
from corrigo.ui.widgets import ENTER, hint_bar
from corrigo.world.physics import Failure, World, world_of
from corrigo.world.state import NEUTRAL, TICK_S, State

LINGER_S = 1.6
WRECK_S = 1.4
"""The side that failed stands still from then on, so that its wreck stays in the picture."""


class _Side:
    """One round's run, played back."""

    def __init__(
        self, world: World, states: list[State], failure: Failure | None, body: Body
    ) -> None:
        self.stage, self._states, self._failure = Stage(world, states[0]), states, failure
        self.stage.is_calm, self.stage.body, self._at = True, body, 0

    @property
    def is_over(self) -> bool:
        return self._at == len(self._states) - 1

    def play(self, age_s: float, dt: float) -> None:
        states, effects = self._states, self.stage.effects
        while not self.is_over and self._at + 1 <= age_s / TICK_S:
            effects.hear(Tick(states[self._at], NEUTRAL, (0.0, 0.0)))
            self._at += 1
            if self.is_over and self._failure:
                effects.hear(Failed(self._failure, states[-1]))
                self.stage.shows_vehicle = self._failure == "stall"
        if effects.wreck and effects.wreck.age_s > WRECK_S:
            return
        pair = states[self._at : self._at + 2]
        self.stage.animate(between(pair[0], pair[-1], age_s / TICK_S % 1), dt)


class BeforeAfter(Scene):
    """Replays both runs in a loop, until Enter or Esc calls `then`."""

    def __init__(
        self, app: App, mended: Mended, learner: Learner, then: Callable[[], None]
    ) -> None:
        self._app, self.mended, self._then = app, mended, then
        self._world = world_of(mended.track, learner.config.vehicle)
        self._paint, self._body = PAINTS[learner.paint], learner.body
        self._half, self._key_delay_s, self._age_s = Canvas((1, 1)), KEY_DELAY_S, 0.0
        self._rewind()

    def handle(self, event: pygame.Event) -> None:
        if self._key_delay_s <= 0 and pressed(event, *ENTER, pygame.K_ESCAPE):
            self._then()

    def update(self, dt: float) -> None:
        self._age_s, self._key_delay_s = self._age_s + dt, self._key_delay_s - dt
        for side, sound in zip(self._sides, (self.mended.failure, "medal"), strict=True):
            was_over = side.is_over
            side.play(self._age_s, dt)
            if side.is_over and not was_over:
                self._app.sound.play(sound)  # type: ignore[arg-type]
        if self._age_s > max(len(self.mended.before), len(self.mended.after)) * TICK_S + LINGER_S:
            self._rewind()
            self._app.fade_in()

    def draw(self, canvas: Canvas) -> None:
        width, height = canvas.surface.get_size()
        if self._half.surface.get_size() != (size := ((width + 1) // 2, height)):
            self._half = Canvas(size)
        canvas.said.clear()
        mended, middle = self.mended, canvas.width / 2
        captions = [
            ("Before", mended.old_failures, FAILED[mended.failure], INK.danger),
            ("After you taught it", mended.new_failures, "Through!", INK.good),
        ]
        for i, side in enumerate(self._sides):
            title, failures, outcome, colour = captions[i]
            side.stage.draw(self._half, self._paint)
            canvas.paste(self._half, (i * middle, 0))
            canvas.panel(box := Box((i + 0.5) * middle - 160, 14, 320, 74))
            canvas.text(title, (box.centre[0], box.y + 27), 30, colour, "centre", bold=True)
            about = f"Alone, it fails here in {failures} of {mended.tries} tries"
            canvas.text(about, (box.centre[0], box.y + 56), 16, align="centre")
            if side.is_over:
                draw_sign(canvas, outcome, colour, 0.25 + i / 2)
        canvas.bar(Box(middle - 3, 0, 6, canvas.height), INK.panel)
        hint_bar(canvas, [("Enter", "go on")])

    def _rewind(self) -> None:
        mended = self.mended
        self._age_s = 0.0
        self._sides: tuple[_Side, _Side] = (
            _Side(self._world, mended.before, mended.failure, self._body),
            _Side(self._world, mended.after, None, self._body),
        )
