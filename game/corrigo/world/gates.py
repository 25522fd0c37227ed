"""The gates that show a quadcopter the way. At rest in a cave, rays alone cannot tell it."""

import math

from corrigo.tracks.track import Track

GATE_EVERY_M = 10.0
# A gate this close is as good as passed, and its bearing would swing wildly.
PASSED_WITHIN_M = 2.5


def gate_spacing(track: Track) -> float:
    return track.length / round(track.length / GATE_EVERY_M)


def next_gate(track: Track, progress: float) -> float:
    """The progress of the gate to make for."""
    spacing = gate_spacing(track)
    return math.ceil((progress + PASSED_WITHIN_M) / spacing) * spacing
