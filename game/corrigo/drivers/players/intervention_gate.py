"""When `expert` and `keys` step in to correct a learner."""

import math

from corrigo.drivers.driver import vehicles_near
from corrigo.drivers.players.road import Road
from corrigo.world.physics import Controller
from corrigo.world.state import State, ticks

LOOK_AHEAD_S = 0.75
NEAR_EDGE_M = 0.5
ASTRAY_WIDTHS = 0.21
"""The teacher steps in this many usual road widths off its line, even if no wall is near."""
CALM_S = 0.5
TOO_FAST = 1.1
TOO_SLOW = 0.25
PATIENCE_S = 1.5


class InterventionGate:
    """Steps in at a warning, near an edge or at a wrong speed, and lets go after some calm."""

    def __init__(self, road: Road) -> None:
        self._road, self._expert = road, Controller(road.world)
        self._alert = self._slow = 0

    def steps_in(self, seen: State, warned: bool) -> bool:
        """Call this once a tick."""
        pace = seen.speed / self._road.world.plan.speed_at(seen.progress)
        self._slow = self._slow + 1 if pace < TOO_SLOW else 0
        wrong_speed = pace > TOO_FAST or self._slow > ticks(PATIENCE_S)
        trouble = warned or wrong_speed or self._strays(seen)
        self._alert = ticks(CALM_S) if trouble else self._alert - 1
        return self._alert > 0

    def _strays(self, state: State) -> bool:
        road, vehicle = self._road, self._road.vehicle
        turn = vehicle.turn_rate(state) * LOOK_AHEAD_S / 2
        cos, sin = math.cos(turn), math.sin(turn)
        x = state.x + (state.vx * cos - state.vy * sin) * LOOK_AHEAD_S
        y = state.y + (state.vx * sin + state.vy * cos) * LOOK_AHEAD_S
        progress, offset = road.locate(x, y, state.progress)
        room = road.half_width_at(progress) - abs(offset) - vehicle.width_m / 2
        astray = abs(offset - self._expert.offset_at(state, progress))
        # Beside another vehicle, being off the centre line is right.
        astray = 0.0 if vehicles_near(road.world.track, state) else astray
        usual_width = vehicle.terrain.needs.usual_width * road.world.track.size
        return room < NEAR_EDGE_M * vehicle.size or astray > ASTRAY_WIDTHS * usual_width
