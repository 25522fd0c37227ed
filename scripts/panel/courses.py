"""The courses that the simulated players teach, and the exams that their learners take."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from msgspec import structs

from corrigo.drivers.policy import Policy, load_policy
from corrigo.drivers.teachers import teacher_for
from corrigo.lab.runner import ResultRow, code_version
from corrigo.learn.config import TeachingConfig
from corrigo.learn.course import teach
from corrigo.learn.learner_trainer import LearnerTrainer
from corrigo.names import METHODS, VEHICLES
from corrigo.run.exam import exam_laps, exam_starts, examine
from corrigo.run.seeds import Stream
from corrigo.store.home import Home
from corrigo.store.learners.config import config_for
from corrigo.store.learners.recipe import ALL_AIDS, PLAIN, Recipe
from corrigo.store.learners.store import LearnerStore
from corrigo.tracks.catalog import load_track
from corrigo.tracks.track import Track
from corrigo.world.physics import World, world_of
from corrigo.world.referee import Score
from corrigo.world.state import ticks

FOUR, BEGINNERS = ("keys", "tapper", "weaver", "leadfoot"), ("rusher", "fumbler")
ROUNDS, ROUND_S = 5, 36.0
TAUGHT, UNSEEN, LAPS = 8, 15, 300
PLAYERS_LAPS = 30
NAME = "pupil"


@dataclass(frozen=True)
class Venue:
    title: str
    kind: str

    @lru_cache(maxsize=2)  # noqa: B019
    def tracks(self, seed: int) -> tuple[Track, ...]:
        """Those to teach on, and then those to examine on. Each seed has its own."""
        terrain = VEHICLES[self.kind].terrain
        return tuple(load_track(f"wild:{100 * seed + i}", terrain) for i in range(TAUGHT + UNSEEN))

    def worlds(self, seed: int) -> list[World]:
        return [world_of(track, VEHICLES[self.kind]()) for track in self.tracks(seed)]

    def score(self, policy: Policy, seed: int, laps: int = LAPS) -> Score:
        return examine(policy, self.worlds(seed)[TAUGHT:], laps // UNSEEN, Stream.TEST, seed).score

    def players_score(self, player: str, seed: int) -> Score:
        """A player drives its learners' exam, with the clock where their teaching ended.

        An exam starts the clock at 0, and `leadfoot` is clumsy until the clock has run a while.
        """
        starts = exam_starts(self.worlds(seed)[TAUGHT:], PLAYERS_LAPS // UNSEEN, Stream.TEST, seed)
        later = ((w, structs.replace(s, clock=ticks(ROUNDS * ROUND_S))) for w, s in starts)
        return exam_laps(teacher_for(player), later).finish().score


ROADS, CAVES = Venue("Roads", "car"), Venue("Caves", "quad")


@dataclass(frozen=True)
class PanelCourse:
    """One learner's teaching. The learner is kept in `out`, for other measurements to build on."""

    out: Path
    venue: Venue
    method: str
    player: str
    seed: int
    plain: bool = False

    @property
    def teaching(self) -> TeachingConfig:
        recipe = Recipe(self.seed, PLAIN if self.plain else ALL_AIDS)
        tracks = self.venue.tracks(self.seed)[:TAUGHT]
        method = METHODS[self.method]()
        return TeachingConfig(method, tracks, recipe, ROUNDS, ROUND_S, exam_laps=0)

    def taught(self) -> LearnerStore:
        parts = self.venue.kind, self.method, self.player, self.seed, self.plain
        folder = self.out / code_version()[:12] / "-".join(map(str, parts))
        folder.mkdir(parents=True, exist_ok=True)
        store = LearnerStore(Home(folder), NAME)
        store.create(config_for(VEHICLES[self.venue.kind]()))
        if len(store.read().rounds) < ROUNDS:
            teach(LearnerTrainer(store), self.teaching, teacher_for(self.player))
        return store

    @contextmanager
    def copied(self) -> Iterator[LearnerTrainer]:
        """A copy of the taught learner, which may be taught more."""
        with TemporaryDirectory() as folder:
            shutil.copytree(self.taught().home.root, folder, dirs_exist_ok=True)
            yield LearnerTrainer(LearnerStore(Home(Path(folder)), NAME))

    def add_round(self, trainer: LearnerTrainer, teacher: str = "", **changes: Any) -> Policy:
        """One more round, with these changes to the teaching. Without a teacher it only trains."""
        teaching = replace(self.teaching, rounds=len(trainer.learner.rounds) + 1, **changes)
        teach(trainer, teaching, teacher_for(teacher) if teacher else None)
        return last_policy(trainer.store)

    def row(self, title: str, policy: Policy, laps: int = LAPS, **more: object) -> ResultRow:
        score = self.venue.score(policy, self.seed, laps)
        return row_of(self.venue, title, self.player, self.seed, score) | more


def last_policy(store: LearnerStore) -> Policy:
    return load_policy(store, store.read().rounds[-1])


def row_of(venue: Venue, title: str, player: str, seed: int, score: Score) -> ResultRow:
    return {"where": venue.title, "title": title, "player": player, "seed": seed} | {
        key: getattr(score, key) for key in ("failures_per_lap", "mean_lap_s", "race_time_s")
    }
