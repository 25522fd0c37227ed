"""A run on screen: ticked at its own rate, and drawn smoothly between ticks."""

import numpy as np

from corrigo.run.loop import Run
from corrigo.store.lines import Failed, Line, PutBack
from corrigo.ui.canvas import Canvas
from corrigo.ui.effects import Effects
from corrigo.ui.scenery import Scenery
from corrigo.ui.sprites import draw_car
from corrigo.ui.theme import INK, Colour, look_of
from corrigo.ui.view import View, between
from corrigo.world.rays import Rays
from corrigo.world.state import TICK_S, State


class Stage:
    def __init__(self, run: Run, anchor: tuple[float, float] = (0.5, 0.68)) -> None:
        self.run = run
        self.view = View(run.state, anchor)
        self.effects = Effects(run.world)
        self._scenery = Scenery(run.world.track)
        self._before = run.state
        self._owed_s = 0.0
        run.listeners += [self.effects.hear, self._hear]

    @property
    def shown(self) -> State:
        return between(self._before, self.run.state, min(self._owed_s / TICK_S, 1.0))

    def owe(self, dt: float) -> None:
        """Let game time pass. `step` then pays it off in whole ticks."""
        self._owed_s += dt

    def step(self) -> bool:
        """Advance one tick, if one is owed."""
        if self._owed_s < TICK_S - 1e-9:
            return False
        self._owed_s = max(self._owed_s - TICK_S, 0.0)
        self._before = self.run.state
        self.run.tick()
        return True

    def animate(self, dt: float) -> None:
        shown = self.shown
        self.view.follow(shown, dt)
        self.effects.update(shown, dt)

    def draw(self, canvas: Canvas, colour: Colour, rays: Rays | None) -> None:
        view, shown = self.view, self.shown
        view.aim(canvas)
        self._scenery.draw(canvas, view)
        self.effects.draw_below(canvas, view)
        if rays:
            self._draw_rays(canvas, rays, shown)
        draw_car(canvas, view, self.run.world.vehicle, shown, colour)
        self.effects.draw_above(canvas, view)

    def _draw_rays(self, canvas: Canvas, rays: Rays, state: State) -> None:
        track = self.run.world.track
        reach = rays.directions(state) * rays.distances(track, state)
        origin = self.view((state.x, state.y))
        ends = self.view(np.column_stack([reach.real + state.x, reach.imag + state.y]))
        faint = look_of(track).road.mix(INK.learner, 0.38)
        canvas.lines(np.stack([np.broadcast_to(origin, ends.shape), ends], axis=1), faint)
        for end in ends.tolist():
            canvas.circle(end, 2.4, INK.learner)

    def _hear(self, line: Line) -> None:
        if isinstance(line, Failed | PutBack):
            self._before = self.run.state
