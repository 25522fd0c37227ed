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
from corrigo.names import METHODS, PLAYERS
from scripts.panel import imitation, reinforcement, tables, traffic
from scripts.panel.courses import CAVES, ROADS, PanelCourse, Venue

CORRECT = "takeover"
MAIN_METHODS = (CORRECT, "bc", "drill", "dagger")
TABLES = ("teaching", "curves", "traffic", "alone", "aids", "methods")
FEW_PLAYERS = ("keys", "rusher")
FEW_SEEDS = 2
"""Correct and demonstrations on roads get every seed. The rest gets this many, or only one."""


@dataclass(frozen=True)
class Panel:
    runner: Runner
    seeds: range
    circuits: Sequence[Path]

    def teaching(self) -> Iterator[str]:
        pair, others = MAIN_METHODS[:2], MAIN_METHODS[2:]
        courses = self._courses(ROADS, pair) + self._courses(ROADS, others, FEW_SEEDS)
        courses += self._courses(CAVES, pair, FEW_SEEDS) + self._courses(CAVES, others, 1)
        rows = self._run(imitation.last_round, courses)
        rows += self._run(imitation.from_another_seed, self._courses(ROADS, [CORRECT], FEW_SEEDS))
        if self.circuits:
            taught = self._courses(ROADS, [CORRECT, "bc"], 1)
            rows += self._run(imitation.on_circuits, taught, self.circuits)
        return tables.scores(rows + self._players(), "bc")

    def curves(self) -> Iterator[str]:
        """The earlier rounds of the main table's learners."""
        courses = self._courses(ROADS, [CORRECT, "bc"])
        rows = self._run(imitation.earlier_rounds, courses) + self._run(
            imitation.last_round, courses
        )
        return tables.curves_by_group(rows)

    def methods(self) -> Iterator[str]:
        """The main methods without the aids, and the other methods with them."""
        others = [x for x in METHODS if x not in MAIN_METHODS and not METHODS[x].trains_alone]
        terms = itertools.chain(
            itertools.product(MAIN_METHODS, [True], PLAYERS),
            itertools.product(others, [False], FEW_PLAYERS),
        )
        out, seed = self.runner.out, self.seeds[0]
        courses = (PanelCourse(out, ROADS, x, player, seed, plain) for x, plain, player in terms)
        return tables.scores(self._run(imitation.last_round, courses, imitation.FEW_LAPS), "")

    def alone(self) -> Iterator[str]:
        work = reinforcement.trained_alone
        rows = self._run(work, self._courses(ROADS, [CORRECT], 1), True)
        rows += self._run(work, self._courses(CAVES, [CORRECT], 1), False)
        rows += self._run(reinforcement.from_random_weights, self.seeds[:3])
        rows += self._run(reinforcement.stable_baselines, self.seeds[:3])
        return tables.scores(
            rows + self._run(imitation.last_round, self._courses(ROADS, [CORRECT], 1)), ""
        )

    def traffic(self) -> Iterator[str]:
        courses = self._courses(ROADS, [CORRECT], 1)
        return tables.encounters(self._run(traffic.among_traffic, courses, (CORRECT, "bc")))

    def aids(self) -> Iterator[str]:
        courses = [*self._courses(ROADS, [CORRECT], 1), *self._courses(CAVES, [CORRECT], 1)]
        return tables.scores(self._run(imitation.without_each_aid, courses), "all aids")

    def _courses(
        self, venue: Venue, methods: Sequence[str], seeds: int | None = None
    ) -> list[PanelCourse]:
        terms = itertools.product(methods, self.seeds[:seeds], PLAYERS)
        return [PanelCourse(self.runner.out, venue, x, player, seed) for x, seed, player in terms]

    def _players(self) -> list[ResultRow]:
        terms = itertools.product((ROADS, CAVES), self.seeds[:FEW_SEEDS], PLAYERS)
        tasks = (Task("", imitation.the_player, (x, player, seed)) for x, seed, player in terms)
        return self.runner(tasks)

    def _run(self, work: Callable[..., Any], each: Iterable[Any], *more: Any) -> list[ResultRow]:
        rows = self.runner(Task(repr(one), work, (one, *more)) for one in each)
        with (self.runner.out / "rows.jsonl").open("a", encoding="utf-8") as file:
            file.writelines(json.dumps(row | {"task": work.__name__}) + "\n" for row in rows)
        return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", help=", ".join(TABLES))
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--first-seed", type=int, default=1500)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--circuits", type=Path, nargs="*", default=[], help="track files")
    parser.add_argument("--out", type=Path, default=Path("results/panel"))
    asked = parser.parse_args()
    seeds = range(asked.first_seed, asked.first_seed + asked.seeds)
    panel = Panel(Runner(asked.out, asked.jobs), seeds, asked.circuits)
    for name in asked.tables or TABLES:
        print(*getattr(panel, name)(), "", sep="\n", flush=True)
    print(*panel.runner.failed, sep="\n")


if __name__ == "__main__":
    main()
