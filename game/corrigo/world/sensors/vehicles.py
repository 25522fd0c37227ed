"""What a policy is told of other vehicles. Each value is 0 while none is near.

They are measured along and across the lane, so that a bend does not change them.
"""

import math
from collections.abc import MutableSequence, Sequence

from corrigo.kernels import kernel
from corrigo.tracks.lane import Lane, frame_at, locate, sample_at
from corrigo.world.state import OtherRow, StateRow, clip, norm
from corrigo.world.traffic import ahead_m
from corrigo.world.vehicles.base import Vehicle

INPUTS = {
    "vehicle_near": 1,
    "vehicle_to_the_left": -1,
    "vehicle_left_of_centre": -1,
    "vehicle_leaves_room": 1,
    "vehicle_in_the_way": 1,
    "vehicle_closing": 1,
    "vehicle_braking_needed": 1,
    "vehicle_alongside_left": -1,
}
"""Their names, and what each is multiplied by when left and right are swapped."""
NEAR, LEFT, LEFT_OF_CENTRE, ROOM, IN_THE_WAY, CLOSING, BRAKING, ALONGSIDE = range(len(INPUTS))
NOTICED_LENGTHS, NOTICED_S = 4.0, 2.5
"""A vehicle is noticed from this far off, plus this long at the speed at which the gap closes."""
SOON_S = 0.3
"""Where each is across the lane is taken from where it will be after this long."""


@kernel
def sense_others(
    vehicle: Vehicle,
    lane: Lane,
    own: StateRow,
    others: Sequence[OtherRow],
    inputs: MutableSequence[float],
) -> None:
    """Add to `inputs`, which begin as zeros. Lengths and speeds are in units of the vehicle."""
    length, width = vehicle.length_m, vehicle.width_m
    _, _, along_x, along_y = frame_at(lane, own.progress)
    offset = locate(lane, own.x, own.y, own.progress)[1]
    offset += SOON_S * (own.vy * along_x - own.vx * along_y)
    for other in others:
        gap = ahead_m(lane, own.progress, other.progress) / length
        closing = (norm(own.vx, own.vy) - norm(other.vx, other.vy)) / length
        if gap > 0:
            near = _share(1 - (gap - 1) / (NOTICED_LENGTHS + NOTICED_S * max(closing, 0.0)))
        else:
            near = _share(1 + (gap + 1) / (1 + max(-closing, 0.0)))
        if not (other.pace and near):
            continue
        left = (other.offset - offset) / width
        room_m = sample_at(lane, other.progress).half_width + abs(other.offset)
        in_the_way = _share(2 * (1.6 - abs(left))) * _share(2 * gap - 1)
        braking = max(closing, 0.0) ** 2 / max(gap - 1.2, 0.2)
        inputs[NEAR] = max(inputs[NEAR], near)
        inputs[LEFT] += near * math.tanh(2 * left) * _share((3 - abs(left)) / 2)
        inputs[LEFT_OF_CENTRE] += near * clip(other.offset / width, 1.5)
        inputs[ROOM] += near * clip(room_m / width - 2.8)
        inputs[IN_THE_WAY] = max(inputs[IN_THE_WAY], in_the_way * near)
        inputs[CLOSING] += in_the_way * near * clip(closing, 2.0)
        inputs[BRAKING] = max(inputs[BRAKING], in_the_way * min(braking, 2.0))
        inputs[ALONGSIDE] += _share(2 - abs(gap)) * math.tanh(3 * left) * _share(2.2 - abs(left))


@kernel
def _share(value: float) -> float:
    return min(max(value, 0.0), 1.0)
