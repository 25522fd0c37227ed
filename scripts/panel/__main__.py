"""Measure how well each method teaches, with the panel of simulated players.

Name the tables to measure, or none for all. Finished work is kept in --out, so an interrupted run
goes on. Tune with another --first-seed, which also picks other tracks.
"""

import argparse
import itertools
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from corrigo.lab.runner import ResultRow, Runner, Task
from corrigo.learn.methods.finetune import Finetune
from corrigo.names import METHODS, PLAYERS
from scripts.panel import imitation, reinforcement, tables, traffic
from scripts.panel.courses import CAVES, ROADS, PanelCourse, Venue

CORRECT = "takeover"
MAIN_METHODS = (CORRECT, "bc", "drill", "dagger")
CURVE_ROUNDS, CURVE_ROUND_S = 10, 30.0
FEW_SEEDS, FEW_PLAYERS = 2, ("keys", "rusher")


@dataclass(frozen=True)
class Panel:
    runner: Runner
    seeds: range
    circuits: Sequence[Path]
    release: Path | None

    def teaching(self) -> Iterator[str]:
        both = [self._courses(venue, MAIN_METHODS) for venue in (ROADS, CAVES)]
        rows = self._run(imitation.last_round, itertools.chain(*both))
        rows += self._run(imitation.from_another_seed, self._courses(ROADS, [CORRECT]))
        if self.release:
            rows += self._run(imitation.by_release, self._courses(ROADS, ["bc"]), self.release)
        if self.circuits:
            taught = self._courses(ROADS, [CORRECT, "bc"])
            rows += self._run(imitation.on_circuits, taught, self.circuits)
        return tables.scores(rows + self._players(), "bc")

    def alone(self) -> Iterator[str]:
        steps, work = Finetune.round_steps, reinforcement.trained_alone
        rows = self._run(work, self._courses(ROADS, [CORRECT]), steps, True)
        rows += self._run(work, self._courses(ROADS, [CORRECT], 1), steps // 3, False)
        rows += self._run(work, self._courses(CAVES, [CORRECT], FEW_SEEDS), steps, False)
        rows += self._run(reinforcement.from_random_weights, self.seeds)
        rows += self._run(reinforcement.stable_baselines, self.seeds)
        return tables.scores(rows + self._players(), "the player")

    def traffic(self) -> Iterator[str]:
        courses = self._courses(ROADS, [CORRECT], FEW_SEEDS)
        return tables.encounters(self._run(traffic.among_traffic, courses, (CORRECT, "bc")))

    def aids(self) -> Iterator[str]:
        courses = [*self._courses(ROADS, [CORRECT], FEW_SEEDS), *self._courses(CAVES, [CORRECT], 1)]
        return tables.scores(self._run(imitation.without_each_aid, courses), "all aids")

    def curves(self) -> Iterator[str]:
        others = [x for x in METHODS if x not in MAIN_METHODS and not METHODS[x].trains_alone]
        terms = itertools.chain(
            itertools.product(MAIN_METHODS, (False, True), PLAYERS),
            itertools.product(others, (False, True), FEW_PLAYERS),
        )
        out, seed = self.runner.out, self.seeds[0]
        courses = (
            PanelCourse(out, ROADS, method, player, seed, plain, CURVE_ROUNDS, CURVE_ROUND_S)
            for method, plain, player in terms
        )
        return tables.curves(self._run(imitation.every_round, courses))

    def _courses(
        self, venue: Venue, methods: Sequence[str], seeds: int | None = None
    ) -> list[PanelCourse]:
        terms = itertools.product(methods, self.seeds[:seeds], PLAYERS)
        return [PanelCourse(self.runner.out, venue, x, player, seed) for x, seed, player in terms]

    def _players(self) -> list[ResultRow]:
        terms = itertools.product((ROADS, CAVES), self.seeds, PLAYERS)
        tasks = (Task("", imitation.the_player, (x, player, seed)) for x, seed, player in terms)
        return self.runner(tasks)

    def _run(self, work: Callable[..., Any], each: Iterable[Any], *more: Any) -> list[ResultRow]:
        rows = self.runner(Task(repr(one), work, (one, *more)) for one in each)
        with (self.runner.out / "rows.jsonl").open("a", encoding="utf-8") as file:
            file.writelines(json.dumps(row | {"task": work.__name__}) + "\n" for row in rows)
        return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", help="teaching, traffic, alone, aids or curves")
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--first-seed", type=int, default=1100)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--circuits", type=Path, nargs="*", default=[], help="track files")
    parser.add_argument("--release", type=Path, help="a copy of an earlier release")
    parser.add_argument("--out", type=Path, default=Path("results/panel"))
    asked = parser.parse_args()
    seeds = range(asked.first_seed, asked.first_seed + asked.seeds)
    panel = Panel(Runner(asked.out, asked.jobs), seeds, asked.circuits, asked.release)
    for name in asked.tables or ("teaching", "traffic", "alone", "aids", "curves"):
        print(*getattr(panel, name)(), "", sep="\n", flush=True)
    print(*panel.runner.failed, sep="\n")


if __name__ == "__main__":
    main()
