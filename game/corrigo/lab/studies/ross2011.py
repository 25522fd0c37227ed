"""The Super Tux Kart experiment of Ross, Gordon and Bagnell, on `skyway`."""

import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np
import scipy.linalg
from matplotlib.ticker import MaxNLocator

from corrigo.lab import plots
from corrigo.lab.report import Page
from corrigo.lab.runner import Row, Runner, Task
from corrigo.lab.stats import column, grouped, last_of, mean_text
from corrigo.lab.studies import kart_view
from corrigo.learn.methods.smile import ALPHA
from corrigo.run.control import policy_drives
from corrigo.run.exam import drive_laps
from corrigo.run.loop import Run
from corrigo.run.seeds import Stream
from corrigo.tracks.catalog import load_track
from corrigo.tracks.track import Floats
from corrigo.world.physics import World
from corrigo.world.state import Action, State
from corrigo.world.vehicles.base import controller
from corrigo.world.vehicles.car import Car

CAR = Car(steering_only=True, cruise_mps=14.0)
"""This is the highest speed at which `expert`, deciding five times a second, never falls."""
VIEWS = {"from behind": kart_view.from_behind, "from above": kart_view.from_above}
TICKS_A_DECISION = 6
RIDGE = 1e-3
CONTROL_ROUNDS = 2

Steer = Callable[[Floats, float], float]
"""A policy: it maps the picture and the teacher's label to a steering value."""


def teacher(picture: Floats, label: float) -> float:
    return label


@dataclass
class Kart:
    """Decides five times a second, and notes each picture with the teacher's label."""

    world: World
    view: str
    steer: Steer
    data: list[tuple[Floats, float]] = field(default_factory=list)
    _steering: float = 0.0

    def act(self, state: State) -> Action:
        if state.clock % TICKS_A_DECISION == 0:
            track = self.world.track
            picture = VIEWS[self.view](track, state)
            self.data.append((picture, controller(track, CAR).act(state)[0]))
            self._steering = self.steer(*self.data[-1])
        return self._steering, 0.0

    def drive(self, seed: int, laps: int) -> Run:
        run = Run(self.world, self.world.at_rest(0, seed), policy_drives, policy=self)
        drive_laps(run, laps)
        return run


def ridge(data: list[tuple[Floats, float]]) -> Steer:
    """Minimises the mean squared error plus RIDGE / 2 times the squared weights."""
    x, y = np.array([picture for picture, _ in data]), np.array([label for _, label in data])
    mean, level = x.mean(0), y.mean()
    x -= mean
    gram = x.T @ x / len(x) + RIDGE / 2 * np.eye(len(mean))
    weights = scipy.linalg.solve(gram, x.T @ (y - level) / len(x), assume_a="pos")
    return lambda picture, _: float((picture - mean) @ weights + level)


Lap = Callable[[Steer], list[tuple[Floats, float]]]
"""Drives one lap with this steering, and gives its labelled pictures."""


def supervised(lap: Lap, rng: random.Random) -> Iterator[Steer]:
    data = []
    while True:
        data += lap(teacher)
        yield ridge(data)


def dagger(lap: Lap, rng: random.Random) -> Iterator[Steer]:
    data, policy = [], teacher
    while True:
        data += lap(policy)
        yield (policy := ridge(data))  # type: ignore[assignment]


def smile(lap: Lap, rng: random.Random) -> Iterator[Steer]:
    def mixture(members: list[Steer], weights: list[float]) -> Steer:
        return lambda picture, label: rng.choices(members, weights)[0](picture, label)

    members, weights, teachers_share = list[Steer](), list[float](), 1.0
    while True:
        members.append(ridge(lap(mixture([*members, teacher], [*weights, teachers_share]))))
        weights.append(ALPHA * teachers_share)
        teachers_share *= 1 - ALPHA
        yield mixture(members, weights)


METHODS = {"Supervised": supervised, "SMILe": smile, "DAgger": dagger}


def run_one(method: str, view: str, seed: int, rounds: int, laps: int) -> list[Row]:
    world, rows, labels = World(load_track("skyway"), CAR), list[Row](), []

    def lap(steer: Steer) -> list[tuple[Floats, float]]:
        kart = Kart(world, view, steer)
        kart.drive(Stream.PRACTICE.seed(seed, len(rows)), 1)
        labels.append(len(kart.data))
        return kart.data

    policies = METHODS[method](lap, random.Random(seed))
    for number, policy in zip(range(1, rounds + 1), policies, strict=False):
        run = Kart(world, view, policy).drive(Stream.TEST.seed(seed), laps)
        row = {"view": view, "method": method, "seed": seed, "round": number, "labels": sum(labels)}
        rows.append(row | {"failures_per_lap": run.failures / run.referee.laps})
    return rows


def study(runner: Runner, quick: bool, seed: int) -> Page:
    seeds, rounds, laps = (2, 6, 2) if quick else (5, 20, 6)
    everything = runner(
        Task(f"{method} {view}, seed {each}", run_one, (method, view, each, count, laps))
        for view, count in zip(VIEWS, (rounds, CONTROL_ROUNDS), strict=True)
        for each in range(seed, seed + seeds)
        for method in METHODS
    )
    rows, control = (grouped(everything, "view").get(view, []) for view in VIEWS)
    page = Page(
        "Ross, Gordon and Bagnell (2011), on skyway",
        "The experiment that introduced DAgger: steer a kart round a road in space, from pixels, "
        "with a linear model. See whether more laps help when the teacher drives them all, and how "
        "soon they help when the learner does.",
        everything,
    )
    axes = plots.panels(1, across=1, height=4.6)
    plots.curves(axes[0], rows, "method", "round", "failures_per_lap")
    axes[0].set(xlabel="Round: one lap of labels each", ylabel="Falls per lap")
    axes[0].xaxis.set_major_locator(MaxNLocator(integer=True))
    page.figure(axes)
    shown = sorted({min(number, rounds) for number in (1, 5, 15, 20)})
    found = {
        "Supervised": "Did not improve with data",
        "SMILe": "Still fell about twice a lap",
        "DAgger": "Almost never fell after 5 rounds, and never after 15",
    }
    page.section(
        "Ours beside theirs",
        f"Falls per lap over {laps} test laps: the mean of {seeds} seeds, with its 95% interval.",
    )
    table = []
    for name, own in grouped(rows, "method").items():
        rates = (column(grouped(own, "round")[number], "failures_per_lap") for number in shown)
        table.append([name, *map(mean_text, rates), found[name]])
    page.table(["Method", *(f"Round {number}" for number in shown), "They found"], table)
    page.section(
        "It depends on the picture",
        "Above, the road floats before a bright, patchy sky, which a linear model cannot learn to "
        "ignore. We tuned its brightness, on other seeds, until a clone fell and DAgger could mend "
        "it. Seen from above on black, the model can match the teacher, and round "
        f"{CONTROL_ROUNDS} leaves DAgger nothing to mend:",
    )
    page.table(
        ["Method", "Falls per lap, seen from above"],
        (
            [name, mean_text(column(last_of(own), "failures_per_lap"))]
            for name, own in grouped(control, "method").items()
        ),
    )
    page.section(
        "How the set-up differs",
        "Both steer only, at a fixed speed, five times a second, by ridge regression (1e-3) on a "
        "25 by 19 LAB picture, with a lap a round.",
    )
    page.table(
        ["", "Theirs", "Ours"],
        [
            [
                "World",
                "Super Tux Kart's Star Track, in 3D",
                f"skyway, in 2D, at {CAR.cruise_mps:g} m/s",
            ],
            ["Teacher", "A person with a joystick", "expert, a controller with no delay or noise"],
            [
                "Picture",
                "The game's own view",
                "From behind: a plain road before a sky, scaled 0 to 1",
            ],
            ["What varies a lap", "The person, and the game", "Gusts of wind"],
            ["A failure", "A fall", "A fall, or a crash on the walled start straight"],
        ],
    )
    return page
