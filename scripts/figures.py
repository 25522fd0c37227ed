"""Measure the driving figures of docs/figures.md with the product's own commands.

Give words to measure only the rows whose titles hold all of them, and --first-seed to use seeds
other than the published ones while tuning.
"""

import argparse
import multiprocessing
import os
import tempfile
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from corrigo.lab.runner import ResultRow
from corrigo.lab.stats import column, mean_text
from corrigo.tracks.catalog import BUILT_IN
from scripts.commands import corrigo


def randoms(first: int, last: int) -> str:
    return " ".join(f"--track random:{n}" for n in range(first, last + 1))


RANDOM_50 = randoms(1, 50)


@dataclass(frozen=True)
class Figure:
    """`taught` makes the learner x, and is empty for a teacher. `exam` follows `eval`."""

    title: str
    taught: str
    exam: str
    seeds: int = 3


def teacher(name: str, track: str) -> Figure:
    return Figure(f"{track}, {name}", "", f"{name} --track {track} --laps 40", 1)


def clone(name: str, track: str) -> Figure:
    taught = f"record --teacher {name} --track {track} --laps 1"
    return Figure(f"{track}, clone of one {name} lap", taught, f"x --track {track} --laps 40")


def course(method: str, name: str, track: str, rounds: int = 5, options: str = "") -> Figure:
    taught = f"teach x --method {method} --teacher {name} --track {track} --rounds {rounds}"
    title = f"{track}, {method} with {name}, {rounds} rounds {options}"
    exam = f"x@{rounds} --track {track} --laps 40"
    return Figure(title, f"{taught} --round-seconds 40 --exam-laps 0 {options}", exam)


def shifted(track: str, delay_ms: int, shift_ms: int) -> Figure:
    """Three minutes of classic DAgger from `keys`, whose labels are moved by the wrong time."""
    options = f"--delay-ms {delay_ms} --shift-ms {shift_ms}"
    taught = f"teach x --method dagger --whole-laps --teacher keys --track {track} {options}"
    timing = "--rounds 5 --round-seconds 36 --exam-laps 0"
    return Figure(f"{track}, {options}", f"{taught} {timing}", f"x@5 --track {track} --laps 20")


FIGURES = [
    *(teacher(name, track) for track in BUILT_IN for name in ("expert", "keys")),
    Figure("50 random tracks, expert", "", f"expert {RANDOM_50} --laps 1", 1),
    Figure("50 random caves, expert", "", f"expert --vehicle quad {RANDOM_50} --laps 1", 1),
    clone("keys", "circuit"),
    *(course(m, "expert", t) for t in BUILT_IN for m in ("bc", "dagger")),
    *(course(m, "expert", "wild:3") for m in ("bc", "dagger")),
    *(course(m, "expert", "circuit", options="--plain") for m in ("bc", "dagger")),
    *(shifted("circuit", 250, shift) for shift in (0, 150, 250, 350)),
]


def measure(job: tuple[Figure, int]) -> ResultRow:
    figure, seed = job
    with tempfile.TemporaryDirectory() as folder:
        home, made = Path(folder), {}
        if figure.taught:
            made = corrigo(home, figure.taught, "--seed", seed)
        if "path" in made:
            made = corrigo(home, "train x", made["path"], "--seed", seed)
        last = made["rounds"][-1] if "rounds" in made else made
        return {
            **corrigo(home, f"eval {figure.exam}", "--seed", seed),
            "labels": last.get("labels"),
            "teacher_seconds": last.get("teacher_seconds"),
        }


def row(figure: Figure, results: list[ResultRow]) -> str:
    rates = column(results, "failures_per_lap")
    cells = [
        figure.title.strip(),
        mean_text(rates, 3),
        " ".join(f"{rate:.2f}" for rate in rates),
        mean_text(column(results, "mean_lap_s"), 1),
        mean_text(column(results, "labels"), 0),
        f"{fmean(column(results, 'teacher_seconds') or [0]):.0f}",
    ]
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--first-seed", type=int, default=1500)
    asked = parser.parse_args()
    figures = [f for f in FIGURES if all(word in f.title for word in asked.words)]
    jobs = [(f, asked.first_seed + seed) for f in figures for seed in range(f.seeds)]
    os.environ["OMP_NUM_THREADS"] = "1"
    print("| Driver | Failures per lap | Each seed | Lap, s | Labels | Teacher, s |")
    with multiprocessing.get_context("spawn").Pool() as pool:
        results = pool.imap(measure, jobs)
        for figure in figures:
            seeds = [next(results) for _ in range(figure.seeds)]
            print(row(figure, seeds), flush=True)


if __name__ == "__main__":
    main()
