"""The Super Tux Kart experiment of Ross, Gordon and Bagnell, on `skyway`."""

import itertools
import random
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from corrigo.lab import plots
from corrigo.lab.report import Page
from corrigo.lab.runner import ResultRow, Runner, Task
from corrigo.lab.stats import column, grouped, last_of, mean_text
from corrigo.lab.studies import kart_view
from corrigo.lab.studies.ridge import Ridge
from corrigo.learn.methods.smile import ALPHA
from corrigo.run.seeds import Stream
from corrigo.run.solo import MAX_FAILURES_PER_LAP
from corrigo.tracks.catalog import load_track
from corrigo.tracks.track import Floats
from corrigo.world.batch import RefereedBatch
from corrigo.world.physics import World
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


class Drive(NamedTuple):
    pictures: Floats
    labels: Floats
    falls_per_lap: float


def drive(view: str, karts: Sequence[tuple[Steer, int]], laps: int) -> list[Drive]:
    """Each kart, a policy with a seed, decides five times a second. They drive side by side."""
    world = World(load_track("skyway"), CAR)
    batch = RefereedBatch.of((world, world.at_rest(0, seed)) for _, seed in karts)
    seen = [list[tuple[Floats, float]]() for _ in karts]
    going, covered, falls = batch.all, batch.tallies["laps"], batch.tallies["failures"]
    while len(going):
        pictures = kart_view.features(VIEWS[view](batch, going))
        actions = batch.expert_actions(going) * (1, 0)
        for action, run, picture in zip(actions, going.tolist(), pictures, strict=True):
            seen[run].append((picture, float(action[0])))
            action[0] = karts[run][0](*seen[run][-1])
        for _ in range(TICKS_A_DECISION):
            if batch.tick(going, actions):
                batch.respawn(batch.failed(going))
                goes_on = (covered[going] < laps) & (falls[going] < MAX_FAILURES_PER_LAP * laps)
                going, actions = going[goes_on], actions[goes_on]
    return [
        Drive(np.array([x for x, _ in its]), np.array([y for _, y in its]), float(rate))
        for its, rate in zip(seen, falls / covered, strict=True)
    ]


class Supervised:
    """The teacher drives every lap, and the policy is fitted to all of them."""

    def __init__(self, seed: int) -> None:
        self._data = Ridge(RIDGE)

    def driver(self) -> Steer:
        return teacher

    def learn(self, lap: Drive) -> None:
        self._data.add(lap.pictures, lap.labels)

    def policy(self) -> Steer:
        predict = self._data.fitted()
        return lambda picture, _: predict(picture)


class DAgger(Supervised):
    """After the first lap, the newest policy drives."""

    def driver(self) -> Steer:
        return self.policy() if len(self._data) else teacher


class Smile:
    """A mixture drives. Each lap gives it a new member, which takes some of the teacher's share."""

    def __init__(self, seed: int) -> None:
        self._rng, self._members, self._shares = random.Random(seed), list[Steer](), list[float]()

    def driver(self) -> Steer:
        return self._mixture([*self._members, teacher], [*self._shares, 1 - sum(self._shares)])

    def learn(self, lap: Drive) -> None:
        (member := Supervised(0)).learn(lap)
        self._members.append(member.policy())
        self._shares.append(ALPHA * (1 - sum(self._shares)))

    def policy(self) -> Steer:
        return self._mixture([*self._members], [*self._shares])

    def _mixture(self, members: list[Steer], shares: list[float]) -> Steer:
        return lambda picture, label: self._rng.choices(members, shares)[0](picture, label)


METHODS: dict[str, type[Supervised | Smile]] = {
    "Supervised": Supervised,
    "SMILe": Smile,
    "DAgger": DAgger,
}


def run_all(method: str, view: str, seeds: range, rounds: int, laps: int) -> list[ResultRow]:
    """Teach a learner for each seed, and give a row for each round that is examined."""
    learners, labels = {seed: METHODS[method](seed) for seed in seeds}, dict.fromkeys(seeds, 0)
    rows, examined = list[ResultRow](), list[tuple[Steer, int]]()
    for number in range(1, rounds + 1):
        karts = [
            (x.driver(), Stream.PRACTICE.seed(seed, number - 1)) for seed, x in learners.items()
        ]
        for (seed, learner), lap in zip(learners.items(), drive(view, karts, 1), strict=True):
            learner.learn(lap)
            labels[seed] += len(lap.labels)
            if number in EXAMINED:
                examined.append((learner.policy(), Stream.TEST.seed(seed)))
                row = {"view": view, "method": method, "seed": seed, "round": number}
                rows.append(row | {"labels": labels[seed]})
    exams = zip(rows, drive(view, examined, laps), strict=True)
    return [row | {"falls_per_lap": exam.falls_per_lap} for row, exam in exams]


def study(runner: Runner, quick: bool, seed: int) -> Page:
    seeds, rounds, laps = (1, 5, 1) if quick else (5, 15, 3)
    rows = runner(
        Task(f"{method}, {view}", run_all, (method, view, range(seed, seed + seeds), rounds, laps))
        for view, method in itertools.product(VIEWS, METHODS)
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
    pictured = RefereedBatch.of([(world, world.at_rest(PICTURED_AT_M, 0))])
    axes = plots.panels(len(VIEWS), across=4, height=2.4)
    for each, (name, view) in zip(axes, VIEWS.items(), strict=True):
        each.imshow(view(pictured, pictured.all)[0])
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
