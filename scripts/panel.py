"""Measure how well each method teaches, with the panel of simulated players.

A row is 20 learners: four players, each with five seeds, after five rounds of 36 s. Give words to
measure only the rows whose titles hold all of them. Finished learners are kept in --out, so an
interrupted run goes on. Tune with another --first-seed, which also picks other tracks.
"""

import argparse
import dataclasses
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from corrigo.drivers.policy import Policy, load_policy
from corrigo.drivers.teachers import Teacher, teacher_for
from corrigo.lab.runner import Row, Runner, Task
from corrigo.lab.stats import column, grouped, mean_text
from corrigo.learn.config import TeachingConfig
from corrigo.learn.data.aids import ALL_AIDS, Aids
from corrigo.learn.learner_trainer import LearnerTrainer
from corrigo.learn.rounds import teach
from corrigo.names import METHODS, PLAYERS, VEHICLES
from corrigo.run.exam import examine
from corrigo.run.seeds import Stream
from corrigo.store.home import Home
from corrigo.store.learners.config import config_for
from corrigo.store.learners.store import LearnerStore
from corrigo.tracks.catalog import load_track
from corrigo.tracks.track import Track
from corrigo.world.physics import world_of
from corrigo.world.referee import Score

ROUNDS, ROUND_S = 5, 36.0
TAUGHT, UNSEEN = 8, 15
LAPS = 30
"""Of the last round's exam. The rounds before it drive half as many."""
WORSE = 0.3


@dataclass(frozen=True)
class Place:
    title: str
    kind: str = "car"
    unseen: bool = True
    level: int = 5
    folder: Path | None = None
    """Of tracks named teach-* and exam-*, to use instead of wild ones."""

    def tracks(self, seed: int) -> tuple[list[Track], list[Track]]:
        """To teach on, and to examine on. Each seed has wild tracks of its own."""
        names = [f"wild:{100 * seed + i}:{self.level}" for i in range(TAUGHT + UNSEEN)]
        if self.folder:
            names = [str(p) for x in ("teach-*", "exam-*") for p in sorted(self.folder.glob(x))]
        terrain = VEHICLES[self.kind].terrain
        tracks = [load_track(name, terrain) for name in (names if self.unseen else names[:1])]
        return tracks[:TAUGHT], tracks[TAUGHT:] or tracks

    def score(self, who: Policy | Teacher, seed: int, laps: int = LAPS) -> Score:
        worlds = [world_of(track, VEHICLES[self.kind]()) for track in self.tracks(seed)[1]]
        return examine(who, worlds * (laps // len(worlds)), 1, Stream.TEST, seed).score


@dataclass(frozen=True)
class Course:
    place: Place
    method: str
    """A method's name, or `teacher` for the player alone."""
    aids: Aids = ALL_AIDS
    note: str = ""
    every_round: bool = False

    @property
    def title(self) -> str:
        return ", ".join(filter(None, (self.place.title, self.method, self.note)))


def new_trainer(folder: str, kind: str) -> LearnerTrainer:
    store = LearnerStore(Home(Path(folder)), "pupil")
    store.create(config_for(VEHICLES[kind]()))
    return LearnerTrainer(store)


def lessons(
    method: str, tracks: Sequence[Track], seed: int, rounds: int = ROUNDS
) -> TeachingConfig:
    return TeachingConfig(
        METHODS[method](), tuple(tracks), seed, rounds=rounds, round_seconds=ROUND_S, exam_laps=0
    )


def measure(course: Course, player: str, seed: int) -> list[Row]:
    place, teacher, before = course.place, teacher_for(player), list[Score]()
    if course.method == "teacher":
        last = place.score(teacher, seed, LAPS // 2)
    else:
        with TemporaryDirectory() as folder:
            trainer = new_trainer(folder, place.kind)
            teaching = lessons(course.method, place.tracks(seed)[0], seed)
            teach(trainer, teacher, dataclasses.replace(teaching, aids=course.aids))
            *earlier, final = (load_policy(trainer.store, r) for r in trainer.store.read().rounds)
        before = [place.score(policy, seed, LAPS // 2) for policy in earlier if course.every_round]
        last = place.score(final, seed)
    rates = [score.failures_per_lap for score in (*before, last)]
    return [_row(course.title, player, seed, last) | {"rates": rates}]


def _row(title: str, player: str, seed: int, score: Score) -> Row:
    return {"title": title, "player": player, "seed": seed} | {
        key: getattr(score, key) for key in ("failures_per_lap", "mean_lap_s", "race_time_s")
    }


HOME, ROADS, CAVES = Place("One road", unseen=False), Place("Roads"), Place("Caves", "quad")


def courses(folder: Path | None) -> Iterator[Course]:
    for place in (HOME, ROADS, CAVES):
        yield from (Course(place, method, every_round=True) for method in ("takeover", "drill"))
        yield from (Course(place, method) for method in ("dagger", "bc", "teacher"))
    yield Course(ROADS, "ask")
    yield Course(Place("Level 10", level=10), "takeover")
    if folder:
        given = Place("Given roads", folder=folder)
        yield from (Course(given, method) for method in ("takeover", "drill", "bc"))


def table(rows: list[Row]) -> Iterator[str]:
    yield f"| Course | Failures per lap | {' | '.join(PLAYERS)} | Race time, s | Worse rounds |"
    for title, own in grouped(rows, "title").items():
        by_player = (fmean(column(x, "failures_per_lap")) for x in grouped(own, "player").values())
        steps = [b - a for row in own for a, b in itertools.pairwise(row.get("rates", ()))]
        cells = (
            title,
            mean_text(column(own, "failures_per_lap"), 3),
            *(f"{mean:.3f}" for mean in by_player),
            mean_text(column(own, "race_time_s"), 1),
            f"{sum(step > WORSE for step in steps)} of {len(steps)}" if steps else "",
        )
        yield f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--first-seed", type=int, default=700)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--tracks", type=Path, help="a folder of teach-* and exam-* tracks")
    parser.add_argument("--out", type=Path, default=Path("results/panel"))
    asked = parser.parse_args()
    seeds = range(asked.first_seed, asked.first_seed + asked.seeds)
    tasks = [
        Task(course.title, measure, (course, player, seed))
        for course in courses(asked.tracks)
        if all(word in course.title for word in asked.words)
        for player, seed in itertools.product(PLAYERS, seeds)
    ]
    runner = Runner(asked.out)
    print(*table(runner(tasks)), *runner.failed, sep="\n")


if __name__ == "__main__":
    main()
