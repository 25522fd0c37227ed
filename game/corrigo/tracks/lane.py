"""Lane coordinates: progress along the centre line, and offset to the left of it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from corrigo.kernels import kernel
from corrigo.tracks.crossings import Crossing

# No vehicle passes this many samples in a tick, so `locate` cannot wander to another leg.
MAX_WALK = 40


class Sample(NamedTuple):
    """A point of the centre line."""

    x: float
    y: float
    tangent_x: float
    tangent_y: float
    half_width: float
    grip: float


class Lane(NamedTuple):
    """A closed centre line, whose samples are `spacing` metres apart."""

    samples: Sequence[Sample]
    spacing: float
    length: float
    size: float
    """The size of the vehicle that the track is for, as a multiple of the standard one's."""


@kernel
def index(lane: Lane, progress: float) -> int:
    """The number of the last sample at or before `progress`, which may be of any lap."""
    return math.floor(progress / lane.spacing) % len(lane.samples)


@kernel
def sample_at(lane: Lane, progress: float) -> Sample:
    return lane.samples[index(lane, progress)]


@kernel
def frame_at(lane: Lane, progress: float) -> tuple[float, float, float, float]:
    """The x and y of the centre line, and those of its tangent, between two samples."""
    whole = math.floor(progress / lane.spacing)
    part, count = progress / lane.spacing - whole, len(lane.samples)
    a, b = lane.samples[whole % count], lane.samples[(whole + 1) % count]
    return (
        a.x + (b.x - a.x) * part,
        a.y + (b.y - a.y) * part,
        a.tangent_x + (b.tangent_x - a.tangent_x) * part,
        a.tangent_y + (b.tangent_y - a.tangent_y) * part,
    )


@kernel
def point_at(lane: Lane, progress: float, offset: float) -> tuple[float, float]:
    """The x and y of a place that is given in lane coordinates."""
    x, y, tangent_x, tangent_y = frame_at(lane, progress)
    return x - tangent_y * offset, y + tangent_x * offset


@kernel
def heading_at(lane: Lane, progress: float) -> float:
    _, _, tangent_x, tangent_y = frame_at(lane, progress)
    return math.atan2(tangent_y, tangent_x)


@kernel
def locate(lane: Lane, x: float, y: float, near: float) -> tuple[float, float]:
    """The progress and offset of a position, followed on from the progress `near`.

    It walks along the centre line instead of seeking the nearest point, so progress keeps
    counting across laps and never jumps to a hairpin's other leg or over a crossing.
    """
    i, count, left_of_a = math.floor(near / lane.spacing), len(lane.samples), 0.0
    for _ in range(MAX_WALK):
        a, b = lane.samples[i % count], lane.samples[(i + 1) % count]
        past = (x - a.x) * a.tangent_x + (y - a.y) * a.tangent_y
        short = (b.x - x) * b.tangent_x + (b.y - y) * b.tangent_y
        left_of_a = (y - a.y) * a.tangent_x - (x - a.x) * a.tangent_y
        if past < 0:
            i -= 1
        elif short <= 0:
            i += 1
        else:
            part = past / (past + short)
            left_of_b = (y - b.y) * b.tangent_x - (x - b.x) * b.tangent_y
            return (i + part) * lane.spacing, left_of_a + (left_of_b - left_of_a) * part
    return i * lane.spacing, left_of_a


@kernel
def sight(lane: Lane, crossings: Sequence[Crossing], row: int, each_way: int) -> tuple[int, int]:
    """How many samples back and ahead a sensor may look: only one level of any bridge."""
    back, ahead, count = each_way, each_way, len(lane.samples)
    for crossing in crossings:
        under, over = (crossing.under - row) % count, (crossing.over - row) % count
        to_under, to_over = min(under, count - under), min(over, count - over)
        other = under if to_under >= to_over else over
        if min(to_under, to_over) < each_way + crossing.reach:
            ahead = min(ahead, max(other - crossing.reach, 1))
            back = min(back, max(count - other - crossing.reach, 1))
    return back, ahead
