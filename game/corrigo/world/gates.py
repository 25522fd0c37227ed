"""The gates that show a quadcopter the way. At rest in a cave, rays alone cannot tell it."""

import math

from corrigo.kernels import kernel
from corrigo.tracks.lane import Lane

GATE_EVERY_M = 10.0
# A gate this close is as good as passed, and its bearing would swing wildly.
PASSED_WITHIN_M = 2.5


@kernel
def gate_spacing(lane: Lane) -> float:
    return lane.length / round(lane.length / (GATE_EVERY_M * lane.size))


@kernel
def next_gate(lane: Lane, progress: float) -> float:
    """The progress of the gate to make for."""
    spacing = gate_spacing(lane)
    return math.ceil((progress + PASSED_WITHIN_M * lane.size) / spacing) * spacing
