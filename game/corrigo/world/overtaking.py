"""What `expert` does about other vehicles: it passes where there is room, and else it follows."""

import math
from collections.abc import Sequence

from corrigo.kernels import kernel
from corrigo.tracks.lane import Lane, heading_at, locate, sample_at
from corrigo.world.obstacles import Hazards, next_obstacle
from corrigo.world.state import OtherRow, StateRow, clip, norm
from corrigo.world.traffic import ahead_m, following_mps
from corrigo.world.vehicles.base import Vehicle

PULLS_OUT_S, PULLS_OUT_LENGTHS = 2.0, 3.5
"""It pulls out this long before it would reach a vehicle, plus this far."""
CLEAR_LENGTHS = 1.8
"""It is past once its middle is this far ahead of the other's."""
BERTH_WIDTHS, LEAST_BERTH_WIDTHS, EDGE_WIDTHS = 1.7, 1.4, 0.95
"""From its middle to the other's middle, the least that it accepts, and to the edge."""
SLOW_PACE = 0.6
SURVEYED_LENGTHS = 7
MOST_BEND_RAD = 0.22
"""It does not begin to pass where the lane turns by more than this in a length."""


@kernel
def is_held_up(
    vehicle: Vehicle, lane: Lane, hazards: Hazards, own: StateRow, others: Sequence[OtherRow]
) -> bool:
    """Whether it is following a slow vehicle, although there is room to pass."""
    offset, speed = locate(lane, own.x, own.y, own.progress)[1], norm(own.vx, own.vy)
    for other in others:
        gap = ahead_m(lane, own.progress, other.progress) / vehicle.length_m
        is_behind = 1 < gap < 6 and abs(other.offset - offset) < 2 * vehicle.width_m
        keeps_pace = speed < 1.15 * norm(other.vx, other.vy)
        if is_behind and keeps_pace and 0 < other.pace < SLOW_PACE:
            return _way_past(vehicle, lane, hazards, own, other.offset, False)[1]
    return False


@kernel
def line_and_speed(
    vehicle: Vehicle, lane: Lane, hazards: Hazards, own: StateRow, others: Sequence[OtherRow]
) -> tuple[float, float]:
    """The offset to drive along, and the speed to stay below."""
    length, width, speed = vehicle.length_m, vehicle.width_m, norm(own.vx, own.vy)
    offset, grip = locate(lane, own.x, own.y, own.progress)[1], sample_at(lane, own.progress).grip
    most_mps, gap_m, its_offset, its_speed = math.inf, math.inf, 0.0, 0.0
    for other in others:
        most_mps = min(most_mps, following_mps(vehicle, lane, own.progress, offset, other, grip))
        each_m = ahead_m(lane, own.progress, other.progress)
        if other.pace and -CLEAR_LENGTHS * length < each_m < gap_m:
            gap_m, its_offset, its_speed = each_m, other.offset, norm(other.vx, other.vy)
    if gap_m > PULLS_OUT_LENGTHS * length + PULLS_OUT_S * max(speed - its_speed, 0.0):
        return 0.0, most_mps

    is_beside = gap_m < 1.3 * length and abs(offset - its_offset) > 0.8 * width
    line_m, is_safe = _way_past(vehicle, lane, hazards, own, its_offset, is_beside)
    if is_safe or is_beside:
        return line_m, most_mps
    behind_mps = its_speed + gap_m - 2.5 * length if gap_m > 0 else math.inf
    return 0.0, min(most_mps, max(behind_mps, 0.0))


@kernel
def _way_past(
    vehicle: Vehicle, lane: Lane, hazards: Hazards, own: StateRow, its_offset: float, beside: bool
) -> tuple[float, bool]:
    """The offset at which to pass a vehicle, and whether the road ahead allows that."""
    length, width, half_width, bend = vehicle.length_m, vehicle.width_m, math.inf, 0.0
    for step in range(SURVEYED_LENGTHS):
        there = own.progress + step * length
        half_width = min(half_width, sample_at(lane, there).half_width)
        turn = heading_at(lane, there + length) - heading_at(lane, there)
        bend = max(bend, abs(turn - 2 * math.pi * round(turn / (2 * math.pi))))
    offset = locate(lane, own.x, own.y, own.progress)[1]
    side = 1.0 if (offset > its_offset if beside else its_offset < 0) else -1.0
    edge_m = half_width - EDGE_WIDTHS * width
    obstacle = next_obstacle(lane, hazards, own, 2 * SURVEYED_LENGTHS * length)
    is_safe = (
        edge_m - side * its_offset > LEAST_BERTH_WIDTHS * width
        and bend < MOST_BEND_RAD
        and obstacle.progress - own.progress > 1.5 * SURVEYED_LENGTHS * length
    )
    line_m = side * max(side * its_offset + BERTH_WIDTHS * width, 0.0)
    return clip(line_m, max(edge_m, 0.0)), is_safe
