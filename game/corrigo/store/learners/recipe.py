"""The settings of a course that a learner remembers, so that its rounds can be made again."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Annotated, Any

from msgspec import Meta, Struct, json
from msgspec.structs import astuple, replace

from corrigo.tracks.spec import TrackSpec
from corrigo.world.randomization import NO_RANDOMIZATION, Randomization


class Aids(Struct, frozen=True):
    """What the trainer adds to the textbook algorithm. Every method gets the same aids.

    None of them consults the expert's actions. Timing, recovery and the aids that refine recovery
    do use the true vehicle parameters and the lane's geometry, which the teacher did not show.
    """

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
    alignment: bool = True
    """Turn a quadcopter's rays until the way ahead is up, so that one direction teaches all."""
    whitening: bool = True
    """Decorrelate the rays while training, so that a boulder's one short ray stands out."""
    timing: bool = True
    """Move steering and braking earlier, by as much as the teacher is found to be late."""
    evidence: bool = True
    """Label the approach to a failure with less throttle, if the vehicle ran wide."""
    gaps: bool = True
    """Before an obstacle, add head-on poses that steer for the gap which the teacher took."""
    widening: bool = True
    """Add poses on a wider copy of the track, which lead back to the teacher's path."""
    margins: bool = True
    """Recovery labels keep clear of the edges, and ease the throttle when they steer hard."""


ALL_AIDS = Aids()
PLAIN = Aids(*(False for _ in astuple(ALL_AIDS)))


class Recipe(Struct, frozen=True):
    """Everything besides its labels and its method that a round's weights depend on."""

    seed: Annotated[int, Meta(ge=0)] = 0
    aids: Aids = ALL_AIDS
    randomization: Randomization = NO_RANDOMIZATION
    """How the runs that collect labels, and the exams, differ from one another."""
    focus: tuple[str, ...] = ()
    """The keys of the tracks that are being taught, which get a fair share of the training."""

    @property
    def is_plain(self) -> bool:
        return self.aids == PLAIN


@dataclass(frozen=True)
class RecipeChoice:
    """What a user asked for. Whatever they left open stays as the learner remembers it."""

    seed: int | None = None
    plain: bool | None = None
    randomization: Mapping[str, Any] = field(default_factory=dict)
    """The fields of `Randomization` that were given."""

    def applied_to(self, old: Recipe) -> Recipe:
        return Recipe(
            old.seed if self.seed is None else self.seed,
            old.aids if self.plain is None else PLAIN if self.plain else ALL_AIDS,
            replace(old.randomization, **self.randomization),
            old.focus,
        )


@lru_cache(maxsize=256)
def track_key(spec: TrackSpec) -> str:
    """A track's name and a digest of its contents, under which a learner's file refers to it."""
    # Decoding makes every length a float, so equal tracks are written alike.
    written = json.encode(json.decode(json.encode(spec), type=TrackSpec))
    return f"{spec.name} {hashlib.sha256(written).hexdigest()[:12]}"
