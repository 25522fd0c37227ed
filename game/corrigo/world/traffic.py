"""Other vehicles on the track: how traffic drives, and how near it is.

Traffic has the same physics as the run's own vehicle. Each is driven by a slow `expert`, which
keeps to a line of its own and passes nobody.
"""

import math
from collections.abc import Sequence

from corrigo.kernels import kernel
from corrigo.tracks.lane import Lane, frame_at, index, locate, point_at, sample_at
from corrigo.world.contacts import between_segments
from corrigo.world.motion import SUBSTEPS, integrate
from corrigo.world.obstacles import Hazards
from corrigo.world.state import (
    TICK_S,
    AnyState,
    OtherRow,
    StateRow,
    Surroundings,
    clip,
    norm,
    quantize,
    quantize_state,
)
from corrigo.world.vehicles.base import Vehicle

FURTHEST_LINE_WIDTHS = 2.0
"""However wide the road is, traffic keeps within this many of its widths of the centre line."""
IN_THE_WAY_WIDTHS = 1.3
"""A vehicle is in another's way while their middles are less than this far apart, across."""
FOLLOWING_LENGTHS, FOLLOWING_MPS2, CLOSING_PER_S = 2.0, 3.0, 1.0
"""A follower keeps this far behind, plans to brake this hard, and closes a small gap this fast."""


@kernel
def ahead_m(lane: Lane, progress: float, other: float) -> float:
    """How far the progress `other` is ahead of this one, by the shorter way round."""
    return other - progress - lane.length * round((other - progress) / lane.length)


@kernel
def line_room_m(vehicle: Vehicle, lane: Lane, progress: float) -> float:
    """How far from the centre line traffic may drive, given the narrowest place just ahead."""
    half_width = math.inf
    for step in range(4):
        there = progress + 1.5 * step * vehicle.length_m
        half_width = min(half_width, sample_at(lane, there).half_width)
    room = min(half_width - 0.8 * vehicle.width_m, FURTHEST_LINE_WIDTHS * vehicle.width_m)
    return max(room, 0.0)


@kernel
def following_mps(
    vehicle: Vehicle, lane: Lane, progress: float, offset: float, other: OtherRow, grip: float
) -> float:
    """The speed from which a vehicle at this place can stay behind the other, if it has to."""
    gap_m = ahead_m(lane, progress, other.progress)
    is_in_the_way = abs(other.offset - offset) < IN_THE_WAY_WIDTHS * vehicle.width_m
    if not (other.pace and is_in_the_way and gap_m > vehicle.length_m / 2):
        return math.inf
    spare_m = gap_m - FOLLOWING_LENGTHS * vehicle.length_m
    closing = min(CLOSING_PER_S * spare_m, math.sqrt(2 * FOLLOWING_MPS2 * grip * abs(spare_m)))
    return max(norm(other.vx, other.vy) + closing, 0.0)


@kernel
def drive_other(
    vehicle: Vehicle,
    lane: Lane,
    hazards: Hazards,
    plan: Sequence[float],
    own: StateRow,
    others: Sequence[OtherRow],
    other: OtherRow,
) -> None:
    """Advance one of the others by a tick. It never fails: pushed to an edge, it slides along."""
    planned, grip = plan[index(lane, other.progress)], sample_at(lane, other.progress).grip
    speed = other.pace * planned
    for ahead in others:
        speed = min(speed, following_mps(vehicle, lane, other.progress, other.offset, ahead, grip))
    behind_m = ahead_m(lane, other.progress, own.progress)
    if 0 < behind_m < 2 * FOLLOWING_LENGTHS * vehicle.length_m:
        own_offset = locate(lane, own.x, own.y, own.progress)[1]
        if abs(own_offset - other.offset) < IN_THE_WAY_WIDTHS * vehicle.width_m:
            spare_m = behind_m - FOLLOWING_LENGTHS * vehicle.length_m
            speed = min(speed, max(norm(own.vx, own.vy) + CLOSING_PER_S * spare_m, 0.0))

    line_m = other.line * line_room_m(vehicle, lane, other.progress)
    on_line = Hazards(hazards.obstacles, hazards.gust_mps, hazards.draws, line_m)
    other.clock = own.clock
    action = vehicle.expert_action(lane, on_line, plan, other, speed / planned)
    for _ in range(SUBSTEPS):
        integrate(vehicle, other, action, Surroundings((0.0, 0.0), grip, 1.0))
    progress, offset = locate(lane, other.x, other.y, other.progress)
    edge_m = max(sample_at(lane, progress).half_width - 0.6 * vehicle.width_m, 0.0)
    if abs(offset) > edge_m:
        offset = clip(offset, edge_m)
        other.x, other.y = point_at(lane, progress, offset)
        _, _, along_x, along_y = frame_at(lane, progress)
        along = other.vx * along_x + other.vy * along_y
        other.vx, other.vy = along * along_x, along * along_y
    other.progress = own.progress + ahead_m(lane, own.progress, progress)
    other.offset = quantize(offset)
    quantize_state(other)


@kernel
def least_gap_m(vehicle: Vehicle, lane: Lane, own: StateRow, others: Sequence[OtherRow]) -> float:
    """About how far its body will be from the nearest other, a tick from now."""
    gap_m = math.inf
    for other in others:
        # One that is far off along the track may be on the other level of a bridge.
        if other.pace and abs(ahead_m(lane, own.progress, other.progress)) < 4 * vehicle.length_m:
            (a, b), (p, q) = _axis_next_tick(vehicle, own), _axis_next_tick(vehicle, other)
            gap_m = min(gap_m, between_segments(a, b, p, q) - vehicle.width_m)
    return gap_m


@kernel
def _axis_next_tick(
    vehicle: Vehicle, state: AnyState
) -> tuple[tuple[float, float], tuple[float, float]]:
    """The segment that the body lies round, like a capsule."""
    x, y = state.x + state.vx * TICK_S, state.y + state.vy * TICK_S
    angle, half_m = state.angle + state.spin * TICK_S, abs(vehicle.length_m - vehicle.width_m) / 2
    dx, dy = half_m * math.cos(angle), half_m * math.sin(angle)
    return (x - dx, y - dy), (x + dx, y + dy)
