"""A vehicle on its track, seen from behind or from the side, with any others that share it."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import compress
from typing import NamedTuple

import numpy as np

from corrigo.names import Body
from corrigo.tracks.track import Track
from corrigo.ui.draw.canvas import Canvas
from corrigo.ui.draw.theme import INK, Colour
from corrigo.ui.draw.world.cave import Cave
from corrigo.ui.draw.world.effects import Effects
from corrigo.ui.draw.world.landscape import Landscape
from corrigo.ui.draw.world.scenery import ICE, Scenery
from corrigo.ui.draw.world.sprites import draw_ghost, draw_shadow, draw_vehicle
from corrigo.ui.draw.world.view import Chase
from corrigo.world.physics import World
from corrigo.world.state import State

TRAFFIC = Colour(168, 172, 184)


@lru_cache(maxsize=12)
def scenery_of(track: Track) -> Scenery:
    return Cave(track) if track.spec.terrain.side_view else Landscape(track)


class Figure(NamedTuple):
    """A vehicle, as it is to be drawn."""

    state: State
    colour: Colour
    body: Body = "coupe"
    is_ghost: bool = False


class Stage:
    """The caller must pass each of the run's lines to `effects.hear`."""

    def __init__(self, world: World, state: State, across: float = 0.5) -> None:
        self.world, self.shown, self._scenery = world, state, scenery_of(world.track)
        self.view = Chase(world, state, across)
        self.effects = Effects(world, self._scenery.cones * world.track.size)
        self.is_calm = False
        """If True, as behind a menu, a failure neither shakes the view nor flashes."""
        self.shows_vehicle = True
        self.body: Body = "coupe"
        self.others_body: Body = "van"

    @property
    def traffic(self) -> list[Figure]:
        """The other vehicles in the state that is shown."""
        shown = self.shown
        return [Figure(each.beside(shown), TRAFFIC, self.others_body) for each in shown.others]

    def animate(self, shown: State, dt: float) -> None:
        self.shown = shown
        self.view.follow(shown, dt)
        self.effects.update(shown, dt)

    def draw(
        self,
        canvas: Canvas,
        colour: Colour,
        on_road: Callable[[], None] = lambda: None,
        others: Sequence[Figure] | None = None,
    ) -> None:
        """`on_road` draws what lies beneath the vehicles. `others` replace the run's traffic."""
        view, shown, scenery, vehicle = self.view, self.shown, self._scenery, self.world.vehicle
        view.aim(canvas, self.effects.jolt if canvas.shakes and not self.is_calm else 0.0)
        scenery.draw_ground(canvas, view, shown)
        self.effects.draw_below(canvas, view)
        on_road()
        figures = self.in_sight(self.traffic if others is None else others)
        figures += [Figure(shown, colour, self.body)] if self.shows_vehicle else []
        # Ghosts come first, so that none hides the player's own. The rest go from far to near.
        figures.sort(key=lambda each: (not each.is_ghost, -each.state.progress))
        for state in (each.state for each in figures if not each.is_ghost):
            icy = self.world.track.grip_at(state.progress) < 1
            draw_shadow(canvas, view, vehicle, state, ICE if icy else scenery.look.road)
        scenery.draw_solids(canvas, view, shown)
        self.effects.draw_standing(canvas, view, colour, self.body)
        for state, paint, body, is_ghost in figures:
            (draw_ghost if is_ghost else draw_vehicle)(canvas, view, vehicle, state, paint, body)
        if scenery.draw_overhead(canvas, view, shown):
            draw_ghost(canvas, view, vehicle, shown, colour, self.body)
        self.effects.draw_wind(canvas, view)
        if self.effects.impact and canvas.flashes and not self.is_calm:
            canvas.border(INK.danger, 22 * self.effects.impact)

    def in_sight(self, figures: Sequence[Figure]) -> list[Figure]:
        if not figures:
            return []
        places = np.array([(each.state.x, each.state.y) for each in figures])
        return [*compress(figures, self.view.near(places, self.world.vehicle.length_m))]
