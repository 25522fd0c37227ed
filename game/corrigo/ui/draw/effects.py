"""What a run leaves behind and stirs up: its trail, skid marks, sparks, falls and the wind."""

import itertools
from collections import deque

import numpy as np
from msgspec.structs import replace

from corrigo.store.lines import Failed, Line, PutBack, Rewound, Tick
from corrigo.tracks.track import Floats
from corrigo.ui.draw.canvas import Canvas
from corrigo.ui.draw.sprites import draw_vehicle
from corrigo.ui.draw.theme import BLACK, INK, WHITE, Colour, look_of
from corrigo.ui.draw.view import View, placed
from corrigo.world.car import Car
from corrigo.world.physics import World
from corrigo.world.state import State, ticks
from corrigo.world.wind import wind_at

TRAIL_S = 4.0
SKID_FROM_MPS = 0.9
SPARK_S = 0.7
FALL_S = 1.4
STREAKS = 110
STREAK_FIELD_M = 150.0
STREAK_S = 0.3


class Effects:
    """Listens to a run's lines. All that it keeps is bounded, so a long run stays light."""

    def __init__(self, world: World) -> None:
        self._world, self._look = world, look_of(world)
        self._scale = world.vehicle.length_m / Car().length_m
        self.failures: deque[Failed] = deque(maxlen=30)
        self._trail: deque[tuple[float, float, bool]] = deque(maxlen=ticks(TRAIL_S))
        self._skids: deque[Floats] = deque(maxlen=300)
        self._tyres: Floats | None = None
        self._rng = np.random.default_rng(0)
        self._sparks, self._spark_age = np.zeros((0, 2)), FALL_S
        self._streaks = self._rng.uniform(0, STREAK_FIELD_M * self._scale, (STREAKS, 2))
        self._wind = np.zeros(2)

    def hear(self, line: Line) -> None:
        if isinstance(line, Tick):
            self._trail.append((line.state.x, line.state.y, any(line.control)))
            self._skid(line.state)
        elif isinstance(line, Failed | PutBack | Rewound):
            self._trail.clear()
            self._tyres = None
        if isinstance(line, Failed):
            self.failures.append(line)
            self._sparks = self._rng.normal(0, 4.5 * self._scale, (40 * (line.kind != "stall"), 2))
            self._spark_age = 0.0

    def update(self, state: State, dt: float) -> None:
        self._spark_age += dt
        self._wind = np.array(wind_at(self._world.track, state))
        self._streaks += self._wind * dt

    @property
    def _falling(self) -> bool:
        """Whether a car is dropping away beneath the road."""
        car = isinstance(self._world.vehicle, Car)
        return car and self._spark_age < FALL_S and self.failures[-1].kind == "fall"

    def draw_fall(self, canvas: Canvas, view: View, colour: Colour) -> None:
        if self._falling:
            age, state = self._spark_age / FALL_S, self.failures[-1].state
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
        for person, group in itertools.groupby(self._trail, key=lambda point: point[2]):
            colour = road.mix(INK.person if person else INK.learner, 0.6)
            canvas.line(view([point[:2] for point in group]), colour, 2)
        for failure in self.failures:
            canvas.cross(view((failure.state.x, failure.state.y)), 6, INK.danger, 3)

    def draw_above(self, canvas: Canvas, view: View) -> None:
        if np.hypot(*self._wind) > self._scale:
            half = STREAK_FIELD_M * self._scale / 2
            heads = (self._streaks - view.middle + half) % (2 * half) - half + view.middle
            streaks = np.stack([heads, heads - self._wind * STREAK_S], axis=1)
            canvas.lines(view(streaks), self._look.ground.mix(WHITE, 0.55))
        if self._spark_age < SPARK_S and not self._falling:
            age, state = self._spark_age / SPARK_S, self.failures[-1].state
            at = np.array([state.x, state.y])
            flown = np.array([age**0.5, age**0.5 - 0.25 * (1 - age)]).clip(0)
            sparks = at + self._sparks[:, None] * flown[:, None]
            canvas.lines(view(sparks), WHITE.mix(INK.person, age), 2)
            canvas.circle(
                view(at),
                (1 + 5 * age**0.5) * self._scale * view.zoom,
                INK.danger,
                4 * (1 - age) + 0.1,
            )

    def _skid(self, state: State) -> None:
        car = self._world.vehicle
        if not isinstance(car, Car):
            return
        forward, side, _ = car.motion(state)
        tyres = None
        if abs(side) > SKID_FROM_MPS or (state.actuators[1] < -0.9 and forward > 8):
            tyres = placed([(-car.wheelbase_m / 2, s * car.width_m * 0.42) for s in (1, -1)], state)
            if self._tyres is not None:
                self._skids.append(np.stack([self._tyres, tyres], axis=1))
        self._tyres = tyres
