"""A run on screen: ticked at its own rate, and drawn smoothly between ticks."""

from corrigo.drivers.policy import Values
from corrigo.run.loop import Run
from corrigo.store.lines import Failed, Line, PutBack, Rewound
from corrigo.ui.draw.canvas import Canvas
from corrigo.ui.draw.effects import Effects
from corrigo.ui.draw.scenery import Scenery
from corrigo.ui.draw.seeing import draw_rays
from corrigo.ui.draw.sprites import draw_vehicle
from corrigo.ui.draw.theme import Colour, look_of
from corrigo.ui.draw.view import View, between
from corrigo.world.rays import Rays
from corrigo.world.sensors import Sensor
from corrigo.world.state import TICK_S, State


class Stage:
    def __init__(self, run: Run, across: float = 0.5) -> None:
        self.run = run
        self.view = View(run.world.vehicle, run.state, across)
        self.effects = Effects(run.world)
        self._scenery = Scenery(run.world)
        self._before = run.state
        self._owed_s = 0.0
        run.listeners += [self.effects.hear, self._hear]

    @property
    def shown(self) -> State:
        return between(self._before, self.run.state, min(self._owed_s / TICK_S, 1.0))

    def owe(self, dt: float) -> None:
        """Let game time pass. `step` then pays it off in whole ticks."""
        self._owed_s += dt * self.run.speed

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

    def draw(
        self,
        canvas: Canvas,
        colour: Colour,
        sensor: Sensor | None = None,
        sway: Values | None = None,
    ) -> None:
        view, shown, world = self.view, self.shown, self.run.world
        view.aim(canvas)
        self._scenery.draw_ground(canvas, view)
        self.effects.draw_fall(canvas, view, colour)
        self._scenery.draw_track(canvas, view, shown)
        self.effects.draw_below(canvas, view)
        if isinstance(sensor, Rays):
            draw_rays(canvas, view, world, sensor, shown, look_of(world).road, sway)
        draw_vehicle(canvas, view, world.vehicle, shown, colour)
        self.effects.draw_above(canvas, view)

    def _hear(self, line: Line) -> None:
        if isinstance(line, Failed | PutBack | Rewound):
            self._before = self.run.state
