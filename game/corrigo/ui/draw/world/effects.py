"""What a run leaves behind and stirs up: its trail, skid marks, dust, sparks, falls and wind."""

import itertools
from collections import deque

import numpy as np
from msgspec.structs import replace

from corrigo.store.lines import Failed, Line, PutBack, Rewound, Tick
from corrigo.tracks.track import Floats
from corrigo.ui.draw.canvas import Canvas
from corrigo.ui.draw.theme import BLACK, INK, WHITE, Colour, look_of
from corrigo.ui.draw.world.particles import Puffs
from corrigo.ui.draw.world.sprites import draw_vehicle
from corrigo.ui.draw.world.view import View
from corrigo.world.physics import World
from corrigo.world.state import State, ticks
from corrigo.world.wind import wind_at

TRAIL_S = 4.0
USUAL_LENGTH_M = 3.8
"""Sparks and streaks of wind are sized for a vehicle this long, and scale with it."""
SPARK_S = 0.7
FALL_S = 1.4
SHAKE_S = 0.35
SHAKE = 11.0
STREAKS = 110
STREAK_FIELD_M = 150.0
STREAK_S = 0.3


class Effects:
    """Listens to a run's lines. All that it keeps is bounded, so a long run stays light."""

    def __init__(self, world: World) -> None:
        self._world, self._look = world, look_of(world.track)
        self._scale = world.vehicle.length_m / USUAL_LENGTH_M
        self.failures: deque[Failed] = deque(maxlen=30)
        self._trail: deque[tuple[float, float, bool]] = deque(maxlen=ticks(TRAIL_S))
        self._skids: deque[Floats] = deque(maxlen=300)
        self._tyres: Floats | None = None
        self._rng = np.random.default_rng(0)
        self._sparks, self._failure_age_s = np.zeros((0, 2)), FALL_S
        self._streaks = self._rng.uniform(0, STREAK_FIELD_M * self._scale, (STREAKS, 2))
        self._wind = np.zeros(2)
        road = self._look.road
        if not world.vehicle.terrain.side_view:
            self._puffs = Puffs(0.7, 0.42, road.mix(self._look.verge, 0.6), road)
        else:
            self._puffs = Puffs(0.55, 0.035, road.mix(WHITE, 0.5), road)

    def hear(self, line: Line) -> None:
        if isinstance(line, Tick):
            self._trail.append((line.state.x, line.state.y, any(line.control)))
            self._leave_marks(line.state)
        elif isinstance(line, Failed | PutBack | Rewound):
            self._trail.clear()
            self._tyres = None
        if isinstance(line, Failed):
            self.failures.append(line)
            self._sparks = self._rng.normal(0, 4.5 * self._scale, (40 * (line.kind != "stall"), 2))
            self._failure_age_s = 0.0

    def update(self, state: State, dt: float) -> None:
        self._failure_age_s += dt
        self._puffs.update(dt)
        self._wind = np.array(wind_at(self._world.track, state))
        self._streaks += self._wind * dt

    @property
    def jolt(self) -> Floats:
        """How far an impact shakes the view, in layout units."""
        left = max(1 - self._failure_age_s / SHAKE_S, 0) * (len(self._sparks) > 0)
        return np.asarray(SHAKE * left**2 * np.sin(np.array([71, 53]) * self._failure_age_s))

    @property
    def _fell(self) -> bool:
        return self._failure_age_s < FALL_S and self.failures[-1].kind == "fall"

    @property
    def _falling(self) -> bool:
        """Whether the vehicle is dropping away beneath the road."""
        return self._fell and not self._world.vehicle.terrain.side_view

    def draw_fall(self, canvas: Canvas, view: View, colour: Colour) -> None:
        if self._falling:
            age, state = self._failure_age_s / FALL_S, self.failures[-1].state
            flown_s = FALL_S * age * (1 - age / 2) / 2
            x, y = state.x + state.vx * flown_s, state.y + state.vy * flown_s
            tumbling = replace(state, x=x, y=y, angle=state.angle + 7 * age**2)
            faded = colour.mix(self._look.ground, age**2)
            draw_vehicle(canvas, view, self._world.vehicle, tumbling, faded, (1 - age) ** 1.3)

    def draw_below(self, canvas: Canvas, view: View) -> None:
        road = self._look.road
        if self._skids:
            skids = np.concatenate(self._skids)
            canvas.lines(
                view(skids[view.near(skids[:, 0])]), road.mix(BLACK, 0.35), 0.2 * view.zoom
            )
        self._puffs.draw(canvas, view)
        for person, group in itertools.groupby(self._trail, key=lambda point: point[2]):
            colour = road.mix(INK.person if person else INK.learner, 0.6)
            canvas.line(view([point[:2] for point in group]), colour, 2)
        for failure in self.failures:
            canvas.cross(view((failure.state.x, failure.state.y)), 6, INK.danger, 3)

    def draw_above(self, canvas: Canvas, view: View, colour: Colour) -> None:
        if self._fell and not self._falling:
            self._draw_wreck(canvas, view, colour)
        if canvas.flashes and self._failure_age_s < SHAKE_S:
            canvas.border(INK.danger, 22 * (1 - self._failure_age_s / SHAKE_S))
        if np.hypot(*self._wind) > self._scale:
            half = STREAK_FIELD_M * self._scale / 2
            heads = (self._streaks - view.middle + half) % (2 * half) - half + view.middle
            streaks = np.stack([heads, heads - self._wind * STREAK_S], axis=1)
            canvas.lines(view(streaks), self._look.ground.mix(WHITE, 0.55))
        if self._failure_age_s < SPARK_S and not self._falling:
            age, state = self._failure_age_s / SPARK_S, self.failures[-1].state
            at = np.array([state.x, state.y])
            flown = np.array([age**0.5, age**0.5 - 0.25 * (1 - age)]).clip(0)
            sparks = at + self._sparks[:, None] * flown[:, None]
            canvas.lines(view(sparks), WHITE.mix(INK.person, age), 2)
            radius_m = (1 + 5 * age**0.5) * self._scale
            canvas.circle(view(at), radius_m * view.zoom, INK.danger, 4 * (1 - age) + 0.1)

    def _draw_wreck(self, canvas: Canvas, view: View, colour: Colour) -> None:
        """In a cave, the vehicle bounces along the floor and rolls over."""
        age, state = self._failure_age_s / FALL_S, self.failures[-1].state
        settled = 1 - (1 - age) ** 2
        wreck = replace(
            state,
            x=state.x + np.clip(state.vx, -2, 2) * 0.4 * settled,
            y=state.y + abs(np.sin(3 * np.pi * age**1.3)) * 0.9 * (1 - age) ** 2,
            angle=state.angle - np.copysign(np.pi, state.vx) * settled,
            actuators=(0.0, 0.0),
        )
        draw_vehicle(canvas, view, self._world.vehicle, wreck, colour.mix(self._look.road, age**3))

    def _leave_marks(self, state: State) -> None:
        vehicle, scatter = self._world.vehicle, self._rng.normal(0, 1, 2)
        tyres = vehicle.tyre_marks(state)
        if tyres is not None and self._tyres is not None:
            self._skids.append(np.stack([self._tyres, tyres], axis=1))
        self._tyres = tyres
        for place, velocity in vehicle.dust(self._world.track, state, scatter):
            self._puffs.add(place, velocity)
