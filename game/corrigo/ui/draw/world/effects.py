"""What a run leaves behind and stirs up: its trail, skid marks, dust, wrecks and the wind."""

import itertools
import math
from collections import deque

import numpy as np

from corrigo.names import Body
from corrigo.store.lines import Bumped, Failed, Line, Moved, Tick
from corrigo.tracks.track import Floats
from corrigo.ui.draw.canvas import Canvas
from corrigo.ui.draw.theme import BLACK, INK, WHITE, Colour, look_of
from corrigo.ui.draw.world.particles import Puffs
from corrigo.ui.draw.world.paths import draw_ribbon
from corrigo.ui.draw.world.sprites import draw_cones
from corrigo.ui.draw.world.view import View, unit_of
from corrigo.ui.draw.world.wreck import LIFE_S, Wreck
from corrigo.world.physics import World
from corrigo.world.state import State, ticks
from corrigo.world.wind import wind_at

TRAIL_S = 1.6
SHAKE_S = 0.35
SHAKE = 11.0
HARD_BUMP_MPS = 6.0
SPARK = Colour(255, 240, 170)
FLAKES = 110
FLAKE_FIELD_M = 70.0
_FLAKE = np.array([(1.0, 0), (0, 0.5), (-1.0, 0), (0, -0.5)])


class Effects:
    """Listens to a run's lines. All that it keeps is bounded, so a long run stays light."""

    def __init__(self, world: World, cones: Floats) -> None:
        self._world, self._look = world, look_of(world.track)
        self._scale = world.vehicle.terrain.size * unit_of(world)
        self.failures: deque[Failed] = deque(maxlen=30)
        self.wreck: Wreck | None = None
        self._cones = np.pad(cones, ((0, 0), (0, 2)))
        self._trail: deque[tuple[float, float, bool]] = deque(maxlen=ticks(TRAIL_S))
        self._skids: deque[Floats] = deque(maxlen=60)
        self._tyres: Floats | None = None
        self._rng = np.random.default_rng(0)
        count = (
            FLAKES if world.track.spec.gust_mps > 3 * world.vehicle.terrain.size else FLAKES // 3
        )
        self._flakes = (
            self._rng.random((count, 3)) * np.array([FLAKE_FIELD_M] * 2 + [5]) * self._scale
        )
        self._last: State | None = None
        self._bump = 0.0
        """How much the last bump still shakes the view, from 0 to 1."""
        self._sparks = Puffs(0.35, 0.1 * self._scale, SPARK, INK.person)
        road = self._look.road
        if not world.vehicle.terrain.side_view:
            self._puffs = Puffs(0.6, 0.36 * world.vehicle.size, road.mix(WHITE, 0.4), road)
        else:
            self._puffs = Puffs(0.4, 0.025 * world.vehicle.size, road.mix(WHITE, 0.6), road)

    def hear(self, line: Line) -> None:
        if isinstance(line, Tick):
            self._trail.append((line.state.x, line.state.y, any(line.control)))
            self._leave_marks(line.state)
            self._last = line.state
        elif isinstance(line, Bumped):
            self._strike_sparks(line.jolt_mps)
        elif isinstance(line, Moved):
            self._trail.clear()
            self._tyres = None
        if isinstance(line, Failed):
            self.failures.append(line)
            self.wreck = None if line.kind == "stall" else Wreck(self._world, line, self._cones)

    def update(self, state: State, dt: float) -> None:
        if self.wreck:
            self.wreck.update(dt)
            self.wreck = self.wreck if self.wreck.age_s < LIFE_S else None
        self._puffs.update(dt)
        self._sparks.update(dt)
        self._bump = max(self._bump - dt / SHAKE_S, 0.0)
        self._flakes[:, :2] += np.multiply(wind_at(self._world.track, state), dt)

    @property
    def impact(self) -> float:
        """1 at the moment of a crash or a fall, and soon 0 again."""
        return max(1 - self.wreck.age_s / SHAKE_S, 0.0) if self.wreck else 0.0

    @property
    def jolt(self) -> Floats:
        """How far an impact shakes the view, in layout units."""
        force = max(self.impact, self._bump)
        return np.asarray(SHAKE * force**2 * np.sin(np.array([25, 19]) * force))

    def draw_below(self, canvas: Canvas, view: View) -> None:
        road = self._look.road
        if self._skids:
            skids = np.concatenate(self._skids)
            canvas.lines(view(skids[view.near(skids[:, 0])]), road.mix(BLACK, 0.35), 2)
        self._puffs.draw(canvas, view)
        for person, group in itertools.groupby(self._trail, key=lambda point: point[2]):
            colour = road.mix(INK.person if person else INK.learner, 0.55)
            draw_ribbon(canvas, view, [point[:2] for point in group], 0.14 * self._scale, colour)
        for failure in self.failures:
            if view.near(spot := np.array([(failure.state.x, failure.state.y)]))[0]:
                canvas.cross(view(spot[0]), 6, INK.danger, 3)

    def draw_standing(self, canvas: Canvas, view: View, colour: Colour, body: Body) -> None:
        draw_cones(canvas, view, self._cones, self._world.track.size)
        if self.wreck:
            self.wreck.draw(canvas, view, colour, body)
        self._sparks.draw(canvas, view)

    def draw_wind(self, canvas: Canvas, view: View) -> None:
        """Leaves, snow or sparks, which the wind carries."""
        flakes, field = self._flakes.copy(), FLAKE_FIELD_M * self._scale
        flakes[:, :2] = (flakes[:, :2] - view.target + field / 2) % field - field / 2 + view.target
        spots, scales = view.with_scale(flakes[seen := view.near(flakes)])
        turns = scales * 0.13 * self._scale * np.exp(1j * self._flakes[seen].sum(axis=1))
        points = _FLAKE.view(complex).T * turns[:, None]
        canvas.faces(np.stack([points.real, points.imag], -1) + spots[:, None], self._look.flake)

    def _strike_sparks(self, jolt_mps: float) -> None:
        """Shake the view and throw sparks from between the vehicle and its nearest neighbour."""
        force = min(0.4 + jolt_mps / self._scale / HARD_BUMP_MPS, 1.0)
        self._bump = 0.85 * force
        if (own := self._last) and own.others:
            other = min(own.others, key=lambda each: math.hypot(each.x - own.x, each.y - own.y))
            place = np.array([own.x + other.x, own.y + other.y]) / 2
            for scatter in self._rng.normal(0, 5 * self._scale, (round(14 * force), 2)):
                self._sparks.add(place, scatter + np.array([own.vx, own.vy]))

    def _leave_marks(self, state: State) -> None:
        vehicle, scatter = self._world.vehicle, self._rng.normal(0, 1, 2)
        tyres = vehicle.tyre_marks(state)
        if tyres is not None and self._tyres is not None:
            self._skids.append(np.stack([self._tyres, tyres], axis=1))
        self._tyres = tyres
        for place, velocity in vehicle.dust(self._world.track, state, scatter):
            self._puffs.add(place, velocity)
