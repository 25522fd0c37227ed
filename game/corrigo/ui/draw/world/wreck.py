"""A crash, for show: the wreck, its debris and any cones nearby, in a pymunk space of their own.

Nothing here reaches the run, so it changes no score and no replay.
"""

import math

import numpy as np
import pymunk
from msgspec.structs import replace

from corrigo.names import Body
from corrigo.store.lines import Failed
from corrigo.tracks.track import Floats
from corrigo.ui.draw.canvas import Canvas
from corrigo.ui.draw.theme import BLACK, INK, WHITE, Colour, look_of
from corrigo.ui.draw.world.mesh import ring
from corrigo.ui.draw.world.sprites import draw_vehicle
from corrigo.ui.draw.world.view import View
from corrigo.world.obstacles import obstacles_near
from corrigo.world.physics import World
from corrigo.world.state import GRAVITY_MPS2

LIFE_S = 2.2
STEP_S = 1 / 60
DEBRIS = 14
WALLS_EACH_WAY = 18
CONES_WITHIN_M = 7.0
FULL_ROLL_MPS = 9.0


class Wreck:
    """`cones` has a row for each cone, as `draw_cones` takes them. Those that are hit are moved."""

    def __init__(self, world: World, failure: Failed, cones: Floats) -> None:
        self._world, self._state, self._cones = world, failure.state, cones
        vehicle, state = world.vehicle, failure.state
        rng = np.random.default_rng(state.clock)
        self.age_s, self._stepped_s, in_cave = 0.0, 0.0, vehicle.terrain.side_view
        self.is_falling = failure.kind == "fall" and not in_cave
        """Whether it is dropping away beneath the road."""
        self._space = space = pymunk.Space()
        space.gravity = 0, (-GRAVITY_MPS2 if in_cave else 0)
        space.damping = 0.6 if in_cave else 0.12
        if not self.is_falling:
            self._add_walls()

        here, velocity = np.array([state.x, state.y]), np.array([state.vx, state.vy])
        self._body = self._throw(here - velocity * STEP_S, velocity, 30, vehicle.outline())
        self._body.angle, self._body.angular_velocity = state.angle, state.spin + rng.normal(0, 3)
        size, burst = vehicle.length_m, vehicle.size + state.speed / 3
        self._debris = [
            self._throw(
                here, 0.5 * velocity + rng.normal(0, burst, 2), 0.2, ring(3, 0.06 * size).tolist()
            )
            for _ in range(0 if self.is_falling else DEBRIS)
        ]
        self._hit = np.flatnonzero(
            np.linalg.norm(cones[:, :2] - here, axis=1) < CONES_WITHIN_M * vehicle.size
        )
        self._cone_bodies = [
            self._throw(
                at,
                (at - here) * burst / 3 + velocity / 3,
                0.5,
                ring(5, 0.2 * world.track.size).tolist(),
            )
            for at in cones[self._hit, :2]
        ]
        self._hops = rng.uniform(0.5, 1.6, DEBRIS + len(self._hit)) * (not in_cave)

    def update(self, dt: float) -> None:
        self.age_s += dt
        while self._stepped_s < min(self.age_s, LIFE_S):
            self._space.step(STEP_S)
            self._stepped_s += STEP_S
        for row, body, hop in zip(self._hit, self._cone_bodies, self._hops[DEBRIS:], strict=True):
            self._cones[row] = *body.position, hop * self._bounce(), min(self.age_s * 14, 8)

    def draw(self, canvas: Canvas, view: View, colour: Colour, style: Body) -> None:
        vehicle, look, age = self._world.vehicle, look_of(self._world.track), self.age_s
        (x, y), gone = self._body.position, min(age / LIFE_S, 1) ** 6
        pose = replace(self._state, x=x, y=y, angle=self._body.angle, actuators=(0.0, 0.0))
        force = 0.0 if vehicle.terrain.side_view else min(self._state.speed / FULL_ROLL_MPS, 1)
        lift_m = -GRAVITY_MPS2 * age**2 if self.is_falling else 1.5 * force * self._bounce()
        roll = math.tau * (1 - (1 - min(age / 1.1, 1)) ** 2) if force > 0.6 else 0.0
        burnt = colour.mix(BLACK, 0.6).mix(look.ground if self.is_falling else look.road, gone)
        draw_vehicle(canvas, view, vehicle, pose, burnt, style, lift_m, roll)
        for i, (body, hop) in enumerate(zip(self._debris, self._hops, strict=False)):
            corners = [(*body.local_to_world(v), hop * self._bounce()) for v in _corners(body)]
            canvas.polygon(view(corners), (colour, INK.muted, BLACK)[i % 3].mix(look.road, gone))
        if age < 0.3 and not self.is_falling:
            spot, scale = view.with_scale((self._state.x, self._state.y))
            flash = WHITE.mix(INK.person, 0.6).mix(BLACK, round(age / 0.3, 1))
            canvas.glow(spot, 1.3 * vehicle.length_m * float(scale), flash)

    def _bounce(self) -> float:
        """The height of a thing that was thrown up, and bounces lower each time."""
        return (
            abs(math.sin(5 * self.age_s**1.3))
            * max(1 - self.age_s / 1.4, 0) ** 2
            * 1.7
            * self._world.vehicle.size
        )

    def _throw(
        self, at: Floats, velocity: Floats, mass: float, outline: list[tuple[float, float]]
    ) -> pymunk.Body:
        body = pymunk.Body(mass, pymunk.moment_for_poly(mass, outline))
        body.position, body.velocity = tuple(at), tuple(velocity)
        shape = pymunk.Poly(body, outline)
        # The pieces begin inside one another, so they only meet the walls.
        shape.elasticity, shape.friction, shape.filter = 0.6, 0.5, pymunk.ShapeFilter(group=1)
        self._space.add(body, shape)
        return body

    def _add_walls(self) -> None:
        track, fixed = self._world.track, self._space.static_body
        rows = track.index(self._state.progress) + np.arange(-WALLS_EACH_WAY, WALLS_EACH_WAY, 2)
        shapes: list[pymunk.Shape] = [
            pymunk.Circle(fixed, each.radius, (each.x, each.y))
            for each in obstacles_near(track, self._state, WALLS_EACH_WAY * track.size)
        ]
        thick_m = 0.5 * track.size
        for side, way in enumerate((1, -1)):
            edge = [
                track.place(
                    r * track.spacing, way * (track.half_width[r % track.samples] + thick_m)
                )[:2]
                for r in rows
            ]
            walled = ~track.open[side, rows % track.samples]
            shapes += [
                pymunk.Segment(fixed, edge[i], edge[i + 1], thick_m)
                for i in walled[:-1].nonzero()[0]
            ]
        for shape in shapes:
            shape.elasticity, shape.friction = 0.7, 0.6
        self._space.add(*shapes)


def _corners(body: pymunk.Body) -> list[pymunk.Vec2d]:
    return next(shape for shape in body.shapes if isinstance(shape, pymunk.Poly)).get_vertices()
