"""What `learner.json` holds."""

import math
from collections.abc import Iterable, Iterator, Mapping
from typing import Annotated, Literal

from msgspec import Meta, Struct, field
from msgspec.structs import replace

from corrigo.names import Body
from corrigo.store.fingerprint import Fingerprint
from corrigo.store.learners.config import PolicyConfig
from corrigo.store.learners.recipe import Recipe
from corrigo.tracks.spec import TrackSpec
from corrigo.world.referee import Score

FORMAT = 7
EDIT = "edit"
"""The method of a round that was retrained because something was taken back."""
FINETUNE = "finetune"
"""The method of a round in which the learner trained alone, by reinforcement learning."""
Paint = Literal[
    "blue", "red", "green", "violet", "pink", "white", "lemon", "teal",
    "midnight", "lime", "plum", "gold",
]  # fmt: skip

# A bare file name, so that someone else's learner cannot point outside the home folder.
FileName = Annotated[str, Meta(pattern=r"^[^/\\:\x00]+\.jsonl$", max_length=255)]


class Exam(Struct, frozen=True):
    tracks: tuple[str, ...]
    score: Score
    terms: str = ""
    """A digest of the tracks' shapes, the laps, the starts and the physics. Format 1 has none."""
    by_track: tuple[Score, ...] = ()
    """The score on each of `tracks`. Formats 1 and 2 have none."""

    def is_like(self, other: Exam) -> bool:
        return (self.tracks, self.terms) == (other.tracks, other.terms)


class Round(Struct, frozen=True, omit_defaults=True):
    """One policy of a learner. `labels` and the teacher time count all that it has learnt from."""

    round: int
    method: str
    labels: int
    teacher_seconds: float
    ticks: tuple[int, ...]
    """The number of ticks trained on in each of the learner's recordings: 0 if it was dropped."""
    validation_loss: float | None
    sha256: str
    exam: Exam | None = None
    mixture: tuple[Annotated[float, Meta(gt=0, le=1)], ...] = ()
    """For SMILe, the chance that this policy acts with the weights of each round so far."""
    graph_sha256: str = ""
    """The checksum of its graph, if that is a user's module other than the one in `model.onnx`."""
    recipe: Recipe | None = None
    """How it was trained. A user's own weights have none, nor has a round from before format 5."""
    options: dict[str, bool | int | float | str] = {}
    """The options of its method."""
    parent: int | None = None
    """The round that teaching went on from."""
    digest: str = ""
    """A checksum of the labels that it learnt."""
    seconds_by_track: dict[str, float] = {}
    """The teacher time on each track, by the track's key."""
    lines: dict[int, int] = {}
    """How many lines it read of each recording that was still open, by index in `recordings`."""
    erasures: dict[int, int] = {}
    """How many later erasures it read of each recording that had any, by index in `recordings`."""
    finetuned_steps: int = 0
    """The ticks of reinforcement learning in it, or in the rounds that it builds on."""

    def __post_init__(self) -> None:
        if self.mixture and self.round and len(self.mixture) != self.round:
            raise ValueError("a mixture needs one share for each round up to its own")

    @property
    def is_edit(self) -> bool:
        """Whether it was only retrained because something was taken back, and taught nothing."""
        return self.method == EDIT

    @property
    def is_finetuned(self) -> bool:
        """Whether any of its skill is from training alone, and so not from imitation."""
        return self.finetuned_steps > 0

    def method_in_full(self, method: str = "") -> str:
        """Its method, or this one, and `+finetune` if it builds on training alone."""
        method = method or self.method
        return f"{method}+{FINETUNE}" if self.is_finetuned and method != FINETUNE else method

    @property
    def failures_per_lap(self) -> float | None:
        return self.exam.score.failures_per_lap if self.exam else None


class Learner(Struct, frozen=True, kw_only=True):
    format: Annotated[int, Meta(ge=1)] = FORMAT
    shipped: bool = False
    paint: Paint = "blue"
    body: Body = "coupe"
    config: PolicyConfig = field(name="design")
    recordings: tuple[FileName, ...] = ()
    fingerprints: dict[FileName, Fingerprint] = {}
    """What each recording held when it joined or was last learnt. Formats 1 and 2 have none."""
    tracks: tuple[TrackSpec, ...] = ()
    """The tracks on which it trained alone, or a user's module did, if no recording has them."""
    same_batch: tuple[FileName, ...] = field(default=(), name="peers")
    """Recordings that were added together with the one before them, and count as no newer."""
    recipe: Recipe = Recipe()
    """How it was last taught, and so how it will be unless something else is asked for."""
    graph_sha256: str = ""
    """The checksum of `model.onnx`, which only a learner with a user's own module has."""
    dropped: tuple[FileName, ...] = ()
    """The recordings that are left out of training."""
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
    def ticks_learnt(self) -> dict[str, int]:
        """How many ticks of each recording the last round was trained on."""
        return self.ticks_of(self.rounds[-1]) if self.rounds else {}

    def ticks_of(self, round_: Round) -> dict[str, int]:
        """How many ticks this round was trained on, of each recording that it learnt from."""
        return {name: n for name, n in zip(self.recordings, round_.ticks, strict=False) if n}

    def is_undone(self, round_: Round) -> bool:
        """Whether this round learnt from a recording that has since been dropped."""
        return not self.ticks_of(round_).keys().isdisjoint(self.dropped)

    def method_behind(self, round_: Round) -> str:
        """The method that last taught this round. A retraining after an edit is not one."""
        taught = (each for each in self.rounds[round_.round - 1 :: -1] if not each.is_edit)
        return round_.method_in_full(next((each.method for each in taught), "bc"))

    def lineage(self, round_: Round) -> Iterator[Round]:
        """This round, the one that it went on from, and so on."""
        yield round_
        while round_.parent and round_.parent < round_.round:
            yield (round_ := self.rounds[round_.parent - 1])

    def last_taught(self, round_: Round) -> Round:
        """This round, unless it was made by training alone. Then the one that it set out from."""
        return next((x for x in self.lineage(round_) if x.method != FINETUNE), round_)

    def renaming(self, names: Mapping[str, str]) -> Learner:
        """The learner with new names for these of its recordings."""

        def renamed(old: Iterable[str]) -> tuple[str, ...]:
            return tuple(names.get(name, name) for name in old)

        return replace(
            self,
            recordings=renamed(self.recordings),
            dropped=renamed(self.dropped),
            same_batch=renamed(self.same_batch),
            fingerprints={names.get(name, name): its for name, its in self.fingerprints.items()},
        )

    @property
    def teacher_seconds(self) -> float:
        return self.rounds[-1].teacher_seconds if self.rounds else 0.0

    @property
    def newest(self) -> Round | None:
        """The round that teaching continues from: the last, unless the person went back."""
        return self.rounds[(self.chosen or 0) - 1] if self.rounds else None

    @property
    def comparable(self) -> list[Round]:
        """The rounds that took the same exam as the last one examined. Only they are ranked."""
        examined = [(r, r.exam) for r in self.rounds if r.exam]
        return [r for r, exam in examined if exam.is_like(examined[-1][1])]

    @property
    def best(self) -> Round | None:
        """The round that is watched, raced and exported: the one with the fewest failures.

        A round that the person went back to wins instead, as does a last round not yet examined.
        """
        if self.chosen or not (self.rounds and self.rounds[-1].exam):
            return self.newest
        return self.top_ranked

    @property
    def best_taught(self) -> Round | None:
        """The best round that owes nothing to training alone. Only it can win a cup or a Daily."""
        if not (self.best and self.best.is_finetuned):
            return self.best
        taught = [each for each in self.rounds if not each.is_finetuned]
        return self._top([x for x in self.comparable if x in taught] or taught[-1:])

    @property
    def top_ranked(self) -> Round | None:
        return self._top(self.comparable)

    def _top(self, rounds: list[Round]) -> Round | None:
        """The one with the fewest failures and bumps. Ties go to the faster.

        Rounds that learnt from a recording which has since been dropped come last.
        """

        def rank(round_: Round) -> list[float]:
            is_undone = self.is_undone(round_)
            score = round_.exam.score if round_.exam else None
            figures = (score.mishaps_per_lap, score.mean_lap_s) if score else (None, None)
            return [is_undone, *(math.inf if figure is None else figure for figure in figures)]

        return min(reversed(rounds), key=rank, default=None)
