"""A toy vehicle: it turns on the spot, and its speed follows the throttle."""

import math

import numpy as np
from msgspec import Struct

from corrigo.kernels import kernel
from corrigo.tracks.lane import point_at
from corrigo.tracks.terrain import ROAD
from corrigo.world.planning import SpeedPlan
from corrigo.world.state import clip, norm
from corrigo.world.vehicles.base import Vehicle, Words


class Puck(Struct, Vehicle, frozen=True, tag="puck", tag_field="kind"):
    kind = "puck"
    terrain = ROAD
    words = Words("puck")
    feel_mirror = (1,)

    mass_kg: float = 10.0
    length_m: float = 1.0
    width_m: float = 1.0
    gyration_m: float = 0.5

    def outline(self):
        return [(0.5, 0), (-0.5, 0.5), (-0.5, -0.5)]

    @kernel
    def feel(self, lane, state):
        return (norm(state.vx, state.vy),)

    @kernel
    def actuate(self, actuators, action, angle, speed, spin, dt):
        return action

    @kernel
    def accelerate(self, angle, velocity, spin, actuators, around):
        speed = 20 * actuators[1]
        ax, ay = speed * math.cos(angle) - velocity[0], speed * math.sin(angle) - velocity[1]
        return 5 * ax, 5 * ay, 10 * (2 * actuators[0] - spin)

    def speed_plan(self, track):
        return SpeedPlan(track, np.full(track.samples, 14.0), 10, 10)

    @kernel
    def expert_action(self, lane, hazards, plan, state, effort):
        x, y = point_at(lane, state.progress + 10, 0.0)
        return clip(2 * math.sin(math.atan2(y - state.y, x - state.x) - state.angle)), 0.7
