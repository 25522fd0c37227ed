"""A simulated player's career without the window, under the game's own rules.

`python -m scripts.career` prints the table of events in docs/figures.md. With `rivals` it teaches
the shipped rivals again.
"""

import itertools
import json
import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Any

from msgspec import structs

from corrigo.career import lessons, rivals
from corrigo.career.cups import CUPS, Event
from corrigo.career.entry import Entry
from corrigo.career.race import Race, Starter
from corrigo.drivers.policy import Policy, load_policy
from corrigo.drivers.teachers import teacher_for
from corrigo.lab.pool import processes
from corrigo.learn.config import Limits
from corrigo.learn.course import teach
from corrigo.learn.learner_trainer import LearnerTrainer
from corrigo.learn.setup import Setup
from corrigo.names import EXAM_LAPS, METHODS, PLAYERS, VEHICLES
from corrigo.run.exam import examine, shown_exam_score
from corrigo.run.seeds import Stream
from corrigo.store.home import Home
from corrigo.store.learners.config import config_for
from corrigo.store.learners.learner import Learner
from corrigo.store.learners.recipe import RecipeChoice
from corrigo.store.learners.store import LearnerStore
from corrigo.store.progress import CAR_SLOT, QUAD_SLOT
from corrigo.tracks.catalog import load_track
from corrigo.tracks.track import Track
from corrigo.world.physics import world_of
from corrigo.world.referee import Score

RIVAL_SEED = 50
TABLE_SEEDS = (110, 111)
ResultRow = dict[str, Any]


class Career:
    """One player with a car and a quadcopter."""

    def __init__(self, home: Home, player: str, methods: Sequence[str], seed: int) -> None:
        """In an event, the `methods` take turns."""
        self._teacher, self._methods, self._seed = teacher_for(player), methods, seed
        self.trainers = {}
        for part, kind in ((CAR_SLOT, "car"), (QUAD_SLOT, "quad")):
            (store := LearnerStore(home, part)).create(config_for(VEHICLES[kind]()))
            self.trainers[part] = LearnerTrainer(store)

    def school(self) -> None:
        """The teaching in the four lessons, and in the flying lesson."""
        self.sit(CAR_SLOT, "bc", load_track(lessons.OVAL))
        self.sit(CAR_SLOT, "takeover", load_track(lessons.DETOUR), lessons.SET_S)
        self.sit(CAR_SLOT, "drill", load_track(lessons.BACK_LOT), lessons.SET_S)
        self.sit(QUAD_SLOT, "bc", load_track(lessons.CAVE))

    def sit(self, part: str, method: str, track: Track, seconds: float = 600) -> None:
        """Teach until the time, the set of clips or the lap is over. Then train and examine."""
        trainer = self.trainers[part]
        setup = Setup(
            trainer.store, trainer.config, track, asked=RecipeChoice(self._seed),
            is_examined_here=True, stops_when_clean=False, thorough=True,
        )  # fmt: skip
        limits = Limits(laps=1, seconds=seconds, sets=1)
        teaching = replace(setup.teaching(METHODS[method]()), limits=limits)
        teach(trainer, teaching, self._teacher, starts={})

    def policy(self, part: str) -> Policy:
        store = self.trainers[part].store
        best = store.read().best
        assert best
        return load_policy(store, best)

    def enter(self, event: Event) -> tuple[Score, Score, Entry]:
        """Teach until the exam is clean or the clock is out. Gives the first and last exam.

        These exams stop the teaching, so they flatter the learner, and the table has others.
        """
        first = exam = shown_exam_score(self.policy(event.part), event.track)
        entry = Entry.of(event, self.trainers[event.part].store)
        methods = itertools.cycle(self._methods)
        while entry.left_s and (exam.failures or not entry.teaching.counts):
            method = METHODS[next(methods) if exam.failures else "bc"]
            assert method.play
            self.sit(
                event.part, method.name, event.track, entry.spell(method.play.name).limits.seconds
            )
            entry = Entry.of(event, entry.store)
            exam = shown_exam_score(self.policy(event.part), event.track)
        return first, exam, entry


def unseen_exam(policy: Policy, track: Track) -> Score:
    """An exam on seeds that the career never shows."""
    world = world_of(track, policy.config.vehicle)
    return examine(policy, [world], EXAM_LAPS, Stream.TEST, 1).score


def play(player: str, seed: int) -> list[ResultRow]:
    """A row for each event. The player corrects and drills in turn, and never takes a race over."""
    with tempfile.TemporaryDirectory() as folder:
        career = Career(Home(Path(folder)), player, ("takeover", "drill"), seed)
        career.school()
        graduates = {part: career.policy(part) for part in career.trainers}
        return [row | {"player": player, "seed": seed} for row in _events(career, graduates)]


def _events(career: Career, graduates: dict[str, Policy]) -> Iterator[ResultRow]:
    for cup in CUPS:
        for event in cup.events:
            arrival = career.policy(event.part)
            _, last, entry = career.enter(event)
            policy = career.policy(event.part)
            starters = [*rivals.rivals_in(cup), Starter("", "blue", policy)]
            race = Race(event.track, policy.config.vehicle, starters, None)
            while not race.is_over:
                race.tick()
            tested = {"graduate": graduates[event.part], "arrival": arrival, "last": policy}
            yield {
                key: unseen_exam(each, event.track).failures_per_lap for key, each in tested.items()
            } | {
                "event": event.key,
                "seconds": entry.spent_s,
                "stars": sorted(entry.stars(last, race.place)),
            }


def table(rows: list[ResultRow]) -> Iterator[str]:
    yield (
        "| Cup | Event | From School | On arrival | Arrived failing | Teaching, s | At the end "
        "| Clean | Podium | Quick study |"
    )
    yield "|---" * 10 + "|"
    for cup in CUPS:
        for event in cup.events:
            own = [row for row in rows if row["event"] == event.key]
            mean = {
                key: fmean(r[key] for r in own)
                for key in ("graduate", "arrival", "seconds", "last")
            }
            won = (
                sum(star in r["stars"] for r in own) for star in ("clean", "podium", "quick-study")
            )
            cells = [
                cup.name,
                event.track.name,
                *(f"{mean[k]:.2f}" for k in ("graduate", "arrival")),
            ]
            cells += [str(sum(row["arrival"] > 0 for row in own)), f"{mean['seconds']:.0f}"]
            yield f"| {' | '.join([*cells, format(mean['last'], '.2f'), *map(str, won)])} |"


def make_rival(rival: rivals.Rival) -> None:
    """Keep the round that it ends each cup with. Its recordings are not shipped."""
    with tempfile.TemporaryDirectory() as folder:
        career = Career(Home(Path(folder)), rival.player, rival.methods, RIVAL_SEED)
        career.school()
        for part, trainer in career.trainers.items():
            shutil.rmtree(rival.store(part).path, ignore_errors=True)
            rival.store(part).create(trainer.config)
            blank = Learner(shipped=True, paint=rival.paint, config=trainer.config)
            rival.store(part).change(lambda _, blank=blank: blank)  # type: ignore[misc]
        for cup in CUPS:
            exams = [career.enter(event)[:2] for event in cup.events]
            print(rival.name, cup.name, [[e.failures_per_lap for e in pair] for pair in exams])
            store = career.trainers[cup.part].store
            best = store.read().best
            assert best
            rival.store(cup.part).add_round(store.weights(best), structs.replace(best, ticks=()))


def main() -> None:
    with processes(None) as pool:
        if sys.argv[1:] == ["rivals"]:
            list(pool.map(make_rival, rivals.RIVALS))
            return
        jobs = [pool.submit(play, player, seed) for seed in TABLE_SEEDS for player in PLAYERS]
        rows = []
        for job in jobs:
            rows += job.result()
            print(json.dumps(job.result()), file=sys.stderr, flush=True)
    print("\n".join(table(rows)))


if __name__ == "__main__":
    main()
