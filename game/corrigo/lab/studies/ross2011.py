"""The Super Tux Kart experiment of Ross, Gordon and Bagnell, on `skyway`."""

import itertools
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import scipy.linalg

from corrigo.lab import plots
from corrigo.lab.report import Page
from corrigo.lab.runner import ResultRow, Runner, Task
from corrigo.lab.stats import column, grouped, last_of, mean_text
from corrigo.lab.studies import kart_view
from corrigo.learn.methods.smile import ALPHA
from corrigo.run.control import policy_drives
from corrigo.run.exam import drive_laps
from corrigo.run.loop import Run
from corrigo.run.seeds import Stream
from corrigo.tracks.catalog import load_track
from corrigo.tracks.track import Floats
from corrigo.world.physics import Controller, World
from corrigo.world.state import Action, State
from corrigo.world.vehicles.car import Car

CAR = Car(steering_only=True, cruise_mps=14.0)
"""This is the highest speed at which `expert`, deciding five times a second, never falls."""
SKIES = (0, 40, 80, 120, 160, 200, 240)
"""Mean levels out of 255, evenly spaced from black to nearly white."""
VIEWS = {f"Sky {sky}": partial(kart_view.from_behind, sky=sky) for sky in SKIES}
VIEWS["From above"] = partial(kart_view.from_above)
EXAMINED = (1, 2, 5, 10, 15)
TICKS_A_DECISION = 6
RIDGE = 1e-3
PICTURED_AT_M = 120.0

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
            picture = kart_view.features(VIEWS[self.view](self.world, state))
            self.data.append((picture, Controller(self.world).act(state)[0]))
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


def run_one(method: str, view: str, seed: int, rounds: int, laps: int) -> list[ResultRow]:
    world, rows, labels = World(load_track("skyway"), CAR), list[ResultRow](), list[int]()

    def lap(steer: Steer) -> list[tuple[Floats, float]]:
        kart = Kart(world, view, steer)
        kart.drive(Stream.PRACTICE.seed(seed, len(labels)), 1)
        labels.append(len(kart.data))
        return kart.data

    policies = METHODS[method](lap, random.Random(seed))
    for number, policy in zip(range(1, rounds + 1), policies, strict=False):
        if number not in EXAMINED:
            continue
        run = Kart(world, view, policy).drive(Stream.TEST.seed(seed), laps)
        row = {"view": view, "method": method, "seed": seed, "round": number, "labels": sum(labels)}
        rows.append(row | {"falls_per_lap": run.failures / run.referee.laps})
    return rows


def study(runner: Runner, quick: bool, seed: int) -> Page:
    seeds, rounds, laps = (1, 5, 1) if quick else (5, 15, 3)
    rows = runner(
        Task(f"{method}, {view}, seed {each}", run_one, (method, view, each, rounds, laps))
        for view, each, method in itertools.product(VIEWS, range(seed, seed + seeds), METHODS)
    )
    page = Page(
        "Ross, Gordon and Bagnell (2011), on skyway",
        "The experiment that introduced DAgger: steer a kart round a road in space, from pixels, "
        "with a linear model. They found that supervised learning did not improve with data, that "
        "SMILe still fell about twice a lap, and that DAgger never fell after 15 rounds.",
        rows,
    )
    page.section(
        "It depends on the picture",
        "A linear model cannot learn to ignore a patchy sky. So how hard the task is depends on "
        "how bright the sky is, and the whole range is shown here, from 0 to 240 out of 255. The "
        "road's own level is 150. The last view has no sky. These are the pictures, "
        "before they are shrunk to 25 by 19.",
    )
    world, by_view = World(load_track("skyway"), CAR), grouped(rows, "view")
    axes = plots.panels(len(VIEWS), across=4, height=2.4)
    for each, (name, view) in zip(axes, VIEWS.items(), strict=True):
        each.imshow(view(world, world.at_rest(PICTURED_AT_M, 0)).astype(np.uint8))
        each.set(title=name, xticks=[], yticks=[])
    page.figure(axes)

    page.say("Falls per lap against the amount of data, in each view. A round adds one lap.")
    axes = plots.panels(len(by_view), across=4, height=3.2, sharex=True, sharey=True)
    for each, (name, own) in zip(axes, by_view.items(), strict=True):
        plots.curves(each, own, "method", "labels", "falls_per_lap")
        each.set(title=name, ylim=(-0.01, 1.5 * max(1.0, *column(rows, "falls_per_lap"))))
        each.label_outer()
        each.legend().set_visible(each is axes[0])
    page.figure(axes)
    page.say(f"Falls per lap after round {rounds}, over {laps} test laps on each of {seeds} seeds.")
    page.table(
        ["View", *METHODS],
        (
            [name, *(mean_text(column(ends.get(m, []), "falls_per_lap")) for m in METHODS)]
            for name, own in by_view.items()
            for ends in [grouped(last_of(own), "method")]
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
