"""One start against varied starts and varied physics."""

from itertools import batched, chain
from statistics import fmean

import numpy as np

from corrigo.drivers.teachers import Expert
from corrigo.lab import plots
from corrigo.lab.report import Page
from corrigo.lab.runner import ResultRow, Runner, Task
from corrigo.lab.stats import column, grouped, half_interval, mean_text
from corrigo.lab.trial import taught
from corrigo.learn.config import TeachingConfig
from corrigo.names import METHODS
from corrigo.run.exam import exam_laps, exam_starts
from corrigo.run.seeds import Stream
from corrigo.run.solo import score_of
from corrigo.store.learners.config import config_for
from corrigo.store.learners.recipe import PLAIN, Recipe
from corrigo.tracks.catalog import load_track
from corrigo.world.physics import World
from corrigo.world.randomization import Randomization
from corrigo.world.vehicles.car import Car

TRACK = "oval"
"""This track has no wind, so from one start the teacher always drives the same line."""
SECONDS = 100
RANDOMIZATIONS = {
    "One start": Randomization("fixed"),
    "Varied starts": Randomization("varied"),
    "Varied starts and physics": Randomization("varied", grip=0.3, mass=0.3),
}


def run_one(name: str, seed: int, laps: int) -> list[ResultRow]:
    world = World(load_track(TRACK), Car())
    method, randomization = METHODS["bc"](), RANDOMIZATIONS[name]
    teaching = TeachingConfig(
        method, (world.track,), Recipe(seed, PLAIN, randomization), rounds=1, round_seconds=SECONDS
    )
    policy = taught(config_for(Car()), Expert(), teaching).policies[-1]
    exams = (exam_starts([world], laps, Stream.TEST, seed, x) for x in RANDOMIZATIONS.values())
    # One batch for all three exams takes half the time of three.
    driven, rows = exam_laps(policy, chain(*exams)).finish().laps(), []
    for exam, its_laps in zip(RANDOMIZATIONS, batched(driven, laps, strict=True), strict=True):
        score = score_of(its_laps)
        figures = {"failures_per_lap": score.failures_per_lap, "mean_lap_s": score.mean_lap_s}
        rows.append({"taught_with": name, "examined_with": exam, "seed": seed, **figures})
    return rows


def study(runner: Runner, quick: bool, seed: int) -> Page:
    seeds, laps = (2, 8) if quick else (6, 20)
    rows = runner(
        Task(f"{name}, seed {each}", run_one, (name, each, laps))
        for each in range(seed, seed + seeds)
        for name in RANDOMIZATIONS
    )
    page = Page(
        "One start, or many?",
        f"Three clones each get {SECONDS} s of expert on {TRACK}. One sees a single run from the "
        "line. One sees runs of 10 s that start anywhere, askew and off the centre. For the third, "
        "grip and mass also vary by 30%. See how the clone of one line fares off that line, and "
        "whether each kind of variety helps in the exam that has it.",
        rows,
    )
    (axes,), table = plots.panels(1, across=1, height=4.2), []
    for number, (name, own) in enumerate(grouped(rows, "taught_with").items()):
        exams, look = grouped(own, "examined_with").values(), plots.look(number)
        rates = [column(exam, "failures_per_lap") for exam in exams]
        xs = np.arange(len(rates)) + 0.2 * (number - 1)
        means, halves = [*map(fmean, rates)], [*map(half_interval, rates)]
        axes.errorbar(
            xs, means, halves, ls="", ms=9, capsize=5, label=f"Taught with {name.lower()}", **look
        )
        axes.scatter(xs.repeat(len(rates[0])), np.ravel(rates), s=14, alpha=0.35, **look)
        table.append([name, *map(mean_text, rates), mean_text(column(own, "mean_lap_s"), 1)])
    axes.set_xticks(
        range(len(RANDOMIZATIONS)), [f"Examined with {name.lower()}" for name in RANDOMIZATIONS]
    )
    axes.set(
        ylabel="Failures per lap", ylim=(-0.03, 1.3 * max(1, *column(rows, "failures_per_lap")))
    )
    axes.legend(ncols=3, loc="upper center")
    page.figure([axes])
    page.section("Failures per lap", f"Means of {seeds} seeds of {laps} laps, with 95% intervals.")
    page.table(
        ["Taught with", *(f"Exam: {name.lower()}" for name in RANDOMIZATIONS), "Lap time, s"], table
    )
    return page
