"""The settings of a course of teaching, which the window and `teach` both follow."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

from corrigo.learn.data.aids import ALL_AIDS, Aids
from corrigo.names import EXAM_LAPS
from corrigo.run.randomization import NO_RANDOMIZATION, Randomization
from corrigo.run.seeds import Stream
from corrigo.tracks.track import Track

if TYPE_CHECKING:
    from corrigo.learn.methods.base import Method


@dataclass(frozen=True)
class TeachingConfig:
    method: "Method"
    tracks: tuple[Track, ...] = ()
    seed: int = 0
    randomization: Randomization = NO_RANDOMIZATION
    """Of the runs that collect labels, and of the exams."""
    aids: Aids = ALL_AIDS
    rounds: int = 1
    """How many the learner is to have in the end. The window goes on for as long as one likes."""
    round_seconds: float = math.inf
    """Teacher time. In the window a lap, or a set of episodes, ends a round instead."""
    exam_tracks: tuple[Track, ...] = ()
    """Where rounds are examined. The default is every track that the learner is taught on."""
    exam_laps: int = EXAM_LAPS
    """Shared between the exam's tracks. 0 leaves the exams out."""
    thorough: bool = False
    """If a practice shows no failure, look further. Against a clock, no teaching may be wasted."""
    tags: tuple[tuple[str, str], ...] = ()
    """Written into the header of each recording."""

    @property
    def training_seed(self) -> int:
        """Every round trains from the same seed, so that rounds differ by their labels alone."""
        return Stream.PRACTICE.seed(self.seed)

    def seed_for(self, round_number: int, *keys: int) -> int:
        return Stream.PRACTICE.seed(self.seed, round_number, *keys)
