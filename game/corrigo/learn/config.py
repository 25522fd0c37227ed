"""The settings of a course of teaching, which the window and `teach` both follow."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

from corrigo.run.seeds import Stream
from corrigo.store.learners.recipe import Recipe
from corrigo.tracks.track import Track

if TYPE_CHECKING:
    from corrigo.learn.methods.base import Method


@dataclass(frozen=True)
class Limits:
    """A course ends at the first of these: laps of one run, teacher time, or sets of episodes."""

    laps: float = math.inf
    seconds: float = math.inf
    sets: float = math.inf


@dataclass(frozen=True)
class TeachingConfig:
    method: Method
    tracks: tuple[Track, ...] = ()
    recipe: Recipe = Recipe()  # noqa: RUF009
    rounds: int | None = None
    """How many rounds the learner is to have in the end.

    With None the course is open-ended: it gains a round whenever its labels have changed.
    """
    round_seconds: float = math.inf
    """The teacher time of a round. Without it, a lap or a set of episodes ends the round."""
    limits: Limits = Limits()
    exam_tracks: tuple[Track, ...] = ()
    """Where rounds are examined. The default is every track that the learner is taught on."""
    exam_laps: int | None = None
    """The exam's tracks share these laps. 0 leaves the exams out, and None is `picking_laps`."""
    search_effort: int = 10
    """A fast policy drives this many times the usual laps in a search for troubles."""
    thorough: bool = False
    """Whether a search for troubles that has found no failure goes on for more laps."""
    stops_when_clean: bool = False
    """Whether teaching stops once the method finds nothing left to teach."""
    imitation_only: bool = False
    """Whether what the learner has gained by training alone is set aside, as in the career."""
    fitter: Method | None = None
    """A user's method that fits the rounds, while `method` only collects them."""
    tags: tuple[tuple[str, str], ...] = ()
    """These are written into the header of each recording."""

    @property
    def training_seed(self) -> int:
        """Every round trains from the same seed, so that rounds differ by their labels alone."""
        return Stream.PRACTICE.seed(self.recipe.seed)

    def seed_for(self, round_number: int, *keys: int) -> int:
        return Stream.PRACTICE.seed(self.recipe.seed, round_number, *keys)
