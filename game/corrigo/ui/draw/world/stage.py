"""A vehicle on its track, seen from behind or from the side."""

from collections.abc import Callable

from corrigo.learn.analysis.saliency import Saliency
from corrigo.ui.draw.canvas import Canvas
from corrigo.ui.draw.theme import Colour, look_of
from corrigo.ui.draw.world.effects import Effects
from corrigo.ui.draw.world.scenery import scenery_of
from corrigo.ui.draw.world.sensing import draw_beams
from corrigo.ui.draw.world.sprites import draw_ghost, draw_vehicle
from corrigo.ui.draw.world.view import Chase
from corrigo.world.physics import World
from corrigo.world.sensors.base import Sensor
from corrigo.world.state import State


class Stage:
    """The caller must pass each of the run's lines to `effects.hear`."""

    def __init__(self, world: World, state: State, across: float = 0.5) -> None:
        self.world, self.shown = world, state
        self.view = Chase(world.vehicle, state, across)
        self.effects = Effects(world)
        self._scenery = scenery_of(world.track, world.vehicle)

    def animate(self, shown: State, dt: float) -> None:
        self.shown = shown
        self.view.follow(shown, dt)
        self.effects.update(shown, dt)

    def draw(
        self,
        canvas: Canvas,
        colour: Colour,
        sensor: Sensor | None = None,
        saliency: Saliency | None = None,
        on_road: Callable[[], None] = lambda: None,
    ) -> None:
        """`on_road` draws what lies beneath the vehicle."""
        view, shown, world = self.view, self.shown, self.world
        view.aim(canvas, self.effects.jolt * canvas.shakes)
        self._scenery.draw_ground(canvas, view)
        self.effects.draw_fall(canvas, view, colour)
        self._scenery.draw_track(canvas, view, shown)
        self.effects.draw_below(canvas, view)
        ends = sensor.beams(world.track, shown, world.vehicle.facing(shown)) if sensor else None
        if ends is not None:
            origin, road = view((shown.x, shown.y)), look_of(world.track).road
            draw_beams(canvas, origin, view(ends), road, saliency)
        on_road()
        draw_vehicle(canvas, view, world.vehicle, shown, colour)
        if self._scenery.draw_overhead(canvas, view, shown):
            draw_ghost(canvas, view, world.vehicle, shown, colour)
        self.effects.draw_above(canvas, view, colour)
