"""What every simulated player but `keys` sees, and the rules of thumb that it judges that by.

Nothing here uses the vehicle's model or its expert. A player sees the track a little late, and
assumes that whatever it saw moving has gone on moving in the same way.
"""

import math
from collections import deque
from typing import NamedTuple

from corrigo.drivers.driver import Cues
from corrigo.drivers.players.road import Road
from corrigo.world.state import Other, State, clip, ticks

GLANCES_S = (0.0, 0.4, 0.8, 1.2, 1.7, 2.3, 3.0)
"""How far ahead it looks to choose its speed."""


class Glimpse(NamedTuple):
    """Where the player believes that the vehicle is now."""

    state: State
    """The state that the player saw, one reaction time ago."""
    x: float
    y: float
    course: float
    progress: float
    offset: float
    warned: bool
    vehicles: tuple[Other, ...]


class Eyes:
    def __init__(self, road: Road, delay_ms: float, anticipation: float) -> None:
        """`anticipation` is the share of its delay that the player makes up for."""
        self._road, self._delay_s, self._anticipation = road, delay_ms / 1000, anticipation
        self.flying = road.vehicle.terrain.side_view
        terrain, size = road.vehicle.terrain, road.vehicle.size
        self.size, self.leeway = terrain.size * size, terrain.size**0.5 * size
        """What a standard car's distances along the road, and across it, are multiplied by."""
        self.tempo = min(size, math.sqrt(size))
        """What the standard vehicle's speeds are multiplied by.

        Grip allows the square root of the size, but a player reacts no sooner to a small vehicle.
        """
        self._slow_mps: float = 8 * size**0.25
        """Below this speed, it presses no less for a turn."""
        self._past: deque[tuple[State, Cues]] = deque(maxlen=ticks(self._delay_s) + 1)
        self._body_m = road.vehicle.length_m, road.vehicle.width_m
        self._side = 0
        """Which way it has decided to pass the next boulder: 1 is to the left."""

    def look(self, state: State, cues: Cues) -> Glimpse:
        self._past.append((state, cues))
        late = min(ticks(self._delay_s * cues.game_speed), len(self._past) - 1)
        seen, told = self._past[-1 - late]
        ahead_s = self._anticipation * late / ticks(1)
        x, y = seen.x + seen.vx * ahead_s, seen.y + seen.vy * ahead_s
        course = math.atan2(seen.vy, seen.vx) if seen.speed > 3 * self.tempo else seen.angle
        progress, offset = self._road.locate(x, y, seen.progress)
        return Glimpse(
            seen, x, y, course + seen.spin * ahead_s, progress, offset, told.warned, told.vehicles
        )

    def reset(self) -> None:
        self._past.clear()

    def line(self, at: Glimpse, progress: float, wander: float = 0.0) -> float:
        """The offset to make for at `progress`: the middle of the gap beside the next boulder.

        Elsewhere it is `wander` of the way from the centre line to the edge.
        """
        road, usual = self._road, wander * self._road.half_width_at(progress)
        for boulder in road.obstacles(at.state):
            gap_m = boulder.progress - progress
            if boulder.progress + boulder.radius < at.state.progress or gap_m > 24 * self.size:
                continue
            edge = road.half_width_at(boulder.progress)
            if not self._side:
                roomier = abs(boulder.offset) > 0.1 * edge
                self._side = 1 if (-boulder.offset if roomier else at.offset) > 0 else -1
            beside = (boulder.offset + self._side * (boulder.radius + edge)) / 2
            return usual + (beside - usual) * min((24 - gap_m / self.size) / 12, 1.0)
        self._side = 0
        way = self._way_past(at)
        return usual if way is None else way

    def following_speed(self, at: Glimpse) -> float:
        """The speed at which it stays off the tail of a vehicle that it is not yet clear of."""
        vehicle, speed = self._road.vehicle, math.inf
        for other in at.vehicles:
            gap = (other.progress - at.state.progress) / vehicle.length_m
            is_in_the_way = abs(other.offset - at.offset) < 1.3 * vehicle.width_m
            if gap > 0.7 and (is_in_the_way or self._way_past(at) is None):
                speed = min(speed, other.speed + 0.7 * (gap - 2.5) * vehicle.length_m)
        return max(speed, 0.0)

    def _way_past(self, at: Glimpse) -> float | None:
        """The middle of the gap beside the next vehicle, once that is near and looks wide."""
        road, (length_m, width_m) = self._road, self._body_m
        behind_m = at.state.progress - 1.6 * length_m
        if not (other := next((x for x in at.vehicles if x.progress > behind_m), None)):
            return None
        gap_m, closing = other.progress - at.state.progress, at.state.speed - other.speed
        if gap_m > 4 * length_m + 2 * max(closing, 0.0):
            return None
        is_beside = gap_m < 1.3 * length_m and abs(at.offset - other.offset) > 0.8 * width_m
        side = 1 if (at.offset > other.offset if is_beside else other.offset < 0) else -1
        places = [other.progress + k * length_m for k in (-1, 1.5, 4)]
        gap_width_m = min(map(road.half_width_at, places)) - side * other.offset - width_m / 2
        turn = math.remainder(road.place(places[-1])[2] - road.place(places[0])[2], math.tau)
        if not is_beside and (gap_width_m < 1.9 * width_m or abs(turn) > 0.9):
            return None
        return other.offset + side * (width_m / 2 + min(gap_width_m / 2, 1.4 * width_m))

    def safe_speed(self, at: Glimpse, cornering: float, braking: float, top: float) -> float:
        """The speed from which it thinks it can slow down for what lies ahead.

        It trusts `cornering` and `braking` metres a second squared, and goes at most `top`.
        """
        road, span_m = self._road, 8 * self.size
        speed = top = top * self.tempo
        cornering, braking = (x * self.tempo**2 / road.vehicle.size for x in (cornering, braking))
        boulders = [each.progress for each in road.obstacles(at.state)]
        for glance_s in GLANCES_S:
            ahead_m = glance_s * max(at.state.speed, top / 3)
            there = at.progress + ahead_m
            turn = math.remainder(road.place(there + span_m)[2] - road.place(there)[2], math.tau)
            grip = min(road.grip_at(there), road.grip_at(there + span_m))
            limit = math.sqrt(cornering * grip * span_m / max(abs(turn), 1e-3))
            limit = min(limit, top * road.half_width_at(there) / (4.5 * self.leeway))
            if any(abs(boulder - there) < 2 * span_m for boulder in boulders):
                limit = min(limit, 0.65 * top)
            speed = min(speed, math.sqrt(limit**2 + 2 * braking * grip * ahead_m))
        return min(speed, self.following_speed(at))

    def bearing(self, at: Glimpse, ahead_m: float, wander: float = 0.0) -> float:
        """The direction of the point on its line that is this far ahead."""
        there = at.progress + ahead_m
        x, y, _ = self._road.place(there, self.line(at, there, wander))
        return math.atan2(y - at.y, x - at.x)

    def urges(self, at: Glimpse, bearing: float, speed: float) -> tuple[float, float]:
        """How hard it feels that each axis must be pressed, to go this way at this speed."""
        seen = at.state
        if self.flying:
            vx, vy = speed * math.cos(bearing), speed * math.sin(bearing)
            # A quadcopter that is seen to lean is about to speed up that way.
            across = 0.14 * vx + 0.2 * (vx - seen.vx + 3 * seen.angle)
            return -across, 0.14 * vy + 0.2 * (vy - seen.vy)
        turn = clip(math.remainder(bearing - at.course, math.tau))
        return turn * max(seen.speed, self._slow_mps) / 6, 0.15 + 0.3 * (speed - seen.speed)

    def room(self, at: Glimpse, ahead_s: float) -> float:
        """The share of the way from the edge to the middle at which it is about to be."""
        seen, road = at.state, self._road
        progress, offset = road.locate(
            at.x + seen.vx * ahead_s, at.y + seen.vy * ahead_s, at.progress
        )
        return 1 - abs(offset) / road.half_width_at(progress)
