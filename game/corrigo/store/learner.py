"""What `learner.json` holds."""

from typing import Annotated

from msgspec import Meta, Struct

from corrigo.store.design import Design
from corrigo.world.referee import Score

FORMAT = 2

# A bare file name, so that someone else's learner cannot point outside the home folder.
FileName = Annotated[str, Meta(pattern=r"^[^/\\:\x00]+\.jsonl$", max_length=255)]


class Exam(Struct, frozen=True):
    tracks: tuple[str, ...]
    score: Score
    terms: str = ""
    """A digest of the tracks' shapes, the laps, the starts and the physics. Format 1 has none."""

    def is_like(self, other: "Exam") -> bool:
        return self.tracks == other.tracks and len({self.terms, other.terms} - {""}) < 2


class Round(Struct, frozen=True):
    """`labels` and `teacher_seconds` count all rounds so far."""

    round: int
    method: str
    labels: int
    teacher_seconds: float
    ticks: tuple[int, ...]
    """How far into each of the learner's recordings it learnt: 0 for one that was dropped."""
    validation_loss: float | None
    sha256: str
    exam: Exam | None = None
    mixture: tuple[Annotated[float, Meta(gt=0, le=1)], ...] = ()
    """For SMILe: its policy draws the weights of each round up to itself with these chances."""

    def __post_init__(self) -> None:
        if self.mixture and self.round and len(self.mixture) != self.round:
            raise ValueError("a mixture needs one share for each round up to its own")

    @property
    def failures_per_lap(self) -> float | None:
        return self.exam.score.failures_per_lap if self.exam else None


class Learner(Struct, frozen=True, kw_only=True):
    format: Annotated[int, Meta(ge=1)] = FORMAT
    shipped: bool = False
    design: Design
    recordings: tuple[FileName, ...] = ()
    dropped: tuple[FileName, ...] = ()
    """Those of its recordings that it does not learn from."""
    chosen: int | None = None
    """A round that the person went back to. It counts as the best until the next round."""
    rounds: tuple[Round, ...] = ()

    def __post_init__(self) -> None:
        if [r.round for r in self.rounds] != list(range(1, len(self.rounds) + 1)):
            raise ValueError("its rounds are not numbered 1, 2, 3 and so on")
        if self.chosen is not None and not 1 <= self.chosen <= len(self.rounds):
            raise ValueError(f"it has no round {self.chosen} to go back to")

    @property
    def kept(self) -> list[str]:
        return [name for name in self.recordings if name not in self.dropped]

    @property
    def best(self) -> Round | None:
        """The fewest failures among the rounds that took the latest exam. Ties go to the later.

        Exams on other terms are not comparable. With no exam at all it is the last round.
        """
        if self.chosen:
            return self.rounds[self.chosen - 1]
        examined = [(r, r.exam) for r in reversed(self.rounds) if r.exam]
        if not examined:
            return self.rounds[-1] if self.rounds else None
        alike = [r for r, exam in examined if exam.is_like(examined[0][1])]
        return min(alike, key=lambda r: _or_worst(r.failures_per_lap))


def _or_worst(rate: float | None) -> float:
    return float("inf") if rate is None else rate
