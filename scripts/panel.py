"""Measure how well each method teaches, with the panel of simulated players.

A main row is 20 learners: four players, each with five seeds, after five rounds of 36 s. Give a
regular expression to measure only some rows. Finished learners are kept in --out, so an
interrupted run goes on. Tune with another --first-seed, which also picks other tracks.
"""

import argparse
import dataclasses
import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from msgspec import structs

from corrigo.drivers.policy import Policy, load_policy
from corrigo.drivers.teachers import Teacher, teacher_for
from corrigo.lab.runner import ResultRow, Runner, Task
from corrigo.lab.stats import column, grouped, mean_text
from corrigo.learn.config import TeachingConfig
from corrigo.learn.course import teach
from corrigo.learn.learner_trainer import LearnerTrainer
from corrigo.names import METHODS, PLAYERS, VEHICLES
from corrigo.run.exam import exam_laps, exam_starts, examine
from corrigo.run.seeds import Stream
from corrigo.store.home import Home
from corrigo.store.learners.config import config_for
from corrigo.store.learners.recipe import ALL_AIDS, PLAIN, Aids, Recipe
from corrigo.store.learners.store import LearnerStore
from corrigo.tracks.catalog import load_track
from corrigo.tracks.track import Track
from corrigo.world.physics import World, world_of
from corrigo.world.referee import Score
from corrigo.world.state import ticks

ROUNDS, ROUND_S = 5, 36.0
TAUGHT, UNSEEN = 8, 15
LAPS = 30
"""Of the last round's exam. The rounds before it drive half as many."""
WORSE = 0.3
FEW_SEEDS = 2
"""For the rows that are not the main ones."""
CAR_AIDS = [aid for aid in Aids.__struct_fields__ if aid != "alignment"]
SLOW, FAST = ("tapper", "leadfoot"), "keys"


@dataclass(frozen=True)
class Venue:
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

    def score(self, policy: Policy, seed: int, laps: int = LAPS) -> Score:
        return examine(policy, self._worlds(seed, laps), 1, Stream.TEST, seed).score

    def warmed_up_score(self, player: Teacher, seed: int) -> Score:
        """A player drives its learners' exam, with the clock where their teaching ended.

        An exam starts the clock at 0, and `leadfoot` is clumsy until the clock has run a while.
        """
        starts = exam_starts(self._worlds(seed, LAPS), 1, Stream.TEST, seed)
        later = ((w, structs.replace(s, clock=ticks(ROUNDS * ROUND_S))) for w, s in starts)
        return exam_laps(player, later).finish().score

    def _worlds(self, seed: int, laps: int) -> list[World]:
        """A world for each lap of an exam."""
        worlds = [world_of(track, VEHICLES[self.kind]()) for track in self.tracks(seed)[1]]
        return worlds * (laps // len(worlds))


@dataclass(frozen=True)
class PanelRow:
    place: Venue
    method: str
    """A method's name, or `alone` for the player's own driving."""
    every_round: bool = False

    @property
    def is_main(self) -> bool:
        return self.place in (HOME, ROADS, CAVES) and self.method not in ("ask", "dagger")

    @property
    def title(self) -> str:
        return f"{self.place.title}, {self.method}"


def new_trainer(folder: str, kind: str) -> LearnerTrainer:
    store = LearnerStore(Home(Path(folder)), "pupil")
    store.create(config_for(VEHICLES[kind]()))
    return LearnerTrainer(store)


def lessons(
    method: str, tracks: Sequence[Track], seed: int, rounds: int = ROUNDS
) -> TeachingConfig:
    return TeachingConfig(
        METHODS[method](),
        tuple(tracks),
        Recipe(seed),
        rounds=rounds,
        round_seconds=ROUND_S,
        exam_laps=0,
    )


def measure(course: PanelRow, player: str, seed: int) -> list[ResultRow]:
    place, teacher, before = course.place, teacher_for(player), list[Score]()
    if course.method == "alone":
        last = place.warmed_up_score(teacher, seed)
    else:
        with TemporaryDirectory() as folder:
            trainer = new_trainer(folder, place.kind)
            teaching = lessons(course.method, place.tracks(seed)[0], seed)
            teach(trainer, teaching, teacher)
            *earlier, final = policies(trainer)
        before = [place.score(policy, seed, LAPS // 2) for policy in earlier if course.every_round]
        last = place.score(final, seed)
    rates = [score.failures_per_lap for score in (*before, last)]
    return [_row(course.title, player, seed, last) | {"rates": rates}]


def without_new_labels(player: str, seed: int) -> list[ResultRow]:
    """The control: round 1, and the same labels trained on again, from its seed and another."""
    with TemporaryDirectory() as folder:
        trainer = new_trainer(folder, ROADS.kind)
        teaching = lessons("takeover", ROADS.tracks(seed)[0], seed)
        # Round 1 of a course of five takes the first two tracks.
        first = dataclasses.replace(teaching, tracks=teaching.tracks[:2], rounds=1)
        teach(trainer, first, teacher_for(player))
        for again in (seed, seed + 1000):
            refit(trainer, first, seed=again)
        titles = "round 1", "retrained", "retrained from another seed"
        return [
            _row(f"Control, {title}", player, seed, ROADS.score(policy, seed, LAPS // 2))
            for title, policy in zip(titles, policies(trainer), strict=True)
        ]


def sped_up(player: str, seed: int) -> list[ResultRow]:
    """Three minutes of Correct with a slow player, and then two with the fastest."""
    with TemporaryDirectory() as folder:
        trainer, teaching = (
            new_trainer(folder, HOME.kind),
            lessons("takeover", HOME.tracks(seed)[0], seed),
        )
        teach(trainer, teaching, teacher_for(player))
        faster = dataclasses.replace(teaching, rounds=ROUNDS + 4, round_seconds=30.0)
        teach(trainer, faster, teacher_for(FAST))
        slow, fast = policies(trainer)[ROUNDS - 1 :: 4]
    return [
        _row(f"Faster, after {player}, before", player, seed, HOME.score(slow, seed)),
        _row(f"Faster, after {player}, with {FAST}", player, seed, HOME.score(fast, seed)),
    ]


def without_each_aid(place: Venue, player: str, seed: int) -> list[ResultRow]:
    """One course of Correct, whose recordings are then learnt again with each aid left out."""
    names = ["alignment"] if place.kind == "quad" else CAR_AIDS
    chosen = {f"no {name}": structs.replace(ALL_AIDS, **{name: False}) for name in names}
    chosen["no aid at all"] = PLAIN
    with TemporaryDirectory() as folder:
        trainer = new_trainer(folder, place.kind)
        teaching = lessons("takeover", place.tracks(seed)[0], seed)
        teach(trainer, teaching, teacher_for(player))
        for aids in chosen.values():
            refit(trainer, teaching, aids=aids)
        return [
            _row(f"Aids, {place.title}, {title}", player, seed, place.score(policy, seed))
            for title, policy in zip(("all", *chosen), policies(trainer)[ROUNDS - 1 :], strict=True)
        ]


def refit(trainer: LearnerTrainer, teaching: TeachingConfig, **changes: object) -> None:
    """Add a round that learns the same labels, with these changes to the learner's recipe."""
    recipe, rounds = structs.replace(trainer.learner.recipe, **changes), len(trainer.learner.rounds)
    teach(trainer, dataclasses.replace(teaching, recipe=recipe, rounds=rounds + 1))


def policies(trainer: LearnerTrainer) -> list[Policy]:
    return [load_policy(trainer.store, round_) for round_ in trainer.store.read().rounds]


def _row(title: str, player: str, seed: int, score: Score) -> ResultRow:
    return {"title": title, "player": player, "seed": seed} | {
        key: getattr(score, key) for key in ("failures_per_lap", "mean_lap_s", "race_time_s")
    }


HOME, ROADS, CAVES = Venue("One road", unseen=False), Venue("Roads"), Venue("Caves", "quad")


def courses(folder: Path | None) -> Iterator[PanelRow]:
    for place in (HOME, ROADS, CAVES):
        yield from (PanelRow(place, method, every_round=True) for method in ("takeover", "drill"))
        yield from (PanelRow(place, method) for method in ("dagger", "bc", "alone"))
    yield PanelRow(ROADS, "ask")
    yield PanelRow(Venue("Level 10", level=10), "takeover")
    if folder:
        given = Venue("Given roads", folder=folder)
        yield from (PanelRow(given, method) for method in ("takeover", "drill", "bc"))


def table(rows: list[ResultRow]) -> Iterator[str]:
    yield f"| Course | Failures per lap | {' | '.join(PLAYERS)} | Lap, s | Race, s | Worse |"
    for title, own in grouped(rows, "title").items():
        by_player = [column(grouped(own, "player").get(x, []), "failures_per_lap") for x in PLAYERS]
        steps = [b - a for row in own for a, b in itertools.pairwise(row.get("rates", ()))]
        cells = (
            title,
            mean_text(column(own, "failures_per_lap"), 3),
            *(f"{fmean(rates):.3f}" if rates else "" for rates in by_player),
            mean_text(column(own, "mean_lap_s"), 1),
            mean_text(column(own, "race_time_s"), 1),
            f"{sum(step > WORSE for step in steps)} of {len(steps)}" if steps else "",
        )
        yield f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="")
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--first-seed", type=int, default=900)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--tracks", type=Path, help="a folder of teach-* and exam-* tracks")
    parser.add_argument("--out", type=Path, default=Path("results/panel"))
    asked = parser.parse_args()
    seeds = range(asked.first_seed, asked.first_seed + asked.seeds)
    few = seeds[:FEW_SEEDS]
    tasks = [
        Task(course.title, measure, (course, player, seed))
        for course in courses(asked.tracks)
        for player, seed in itertools.product(PLAYERS, seeds if course.is_main else few)
    ]
    tasks += [Task("Control", without_new_labels, x) for x in itertools.product(PLAYERS, few)]
    tasks += [Task("Faster", sped_up, x) for x in itertools.product(SLOW, few)]
    each = itertools.product((ROADS, CAVES), PLAYERS, seeds[:1])
    tasks += [Task("Aids", without_each_aid, x) for x in each]
    runner = Runner(asked.out, asked.jobs)
    chosen = (task for task in tasks if re.search(asked.pattern, task.label))
    print(*table(runner(chosen)), *runner.failed, sep="\n")


if __name__ == "__main__":
    main()
