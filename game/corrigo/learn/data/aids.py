"""What the trainer adds to the textbook algorithm. Every method gets the same aids.

None of them consults the expert. Recovery does use more than the teacher showed: the simulator
senses new poses for it, and its labels use the true vehicle parameters and lane geometry.
"""

from dataclasses import dataclass, fields


@dataclass(frozen=True)
class Aids:
    recovery: bool = True
    """Add labels from displaced poses, which lead back to the teacher's path."""
    smoothing: bool = True
    """Average the labels over neighbouring ticks, so that a burst of taps is one steady action."""
    rehearsal: bool = True
    """Also train on the learner's own driving in Correct, where the teacher let it be."""
    recency: bool = True
    """Weight newer teaching above older teaching at the same place, and corrections above both."""
    mirroring: bool = True
    """Mirror some of each batch, once there are several tracks."""
    noise: bool = True
    """Add noise to the inputs, above all to those that repeat the last action."""
    alignment: bool = True
    """Turn a quadcopter's rays until the way ahead is up, so that one direction teaches all."""
    whitening: bool = True
    """Decorrelate the rays while training, so that a boulder's one short ray stands out."""


ALL_AIDS = Aids()
PLAIN = Aids(*[False] * len(fields(Aids)))


def aids_for(plain: bool) -> Aids:
    return PLAIN if plain else ALL_AIDS
