"""When cloning is enough, and three ways in which it is not."""

import random
from functools import lru_cache
from typing import cast

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from corrigo.drivers.driver import Driver
from corrigo.drivers.policy import NetworkPolicy, load_policy
from corrigo.lab import plots
from corrigo.lab.report import Page
from corrigo.lab.runner import ResultRow, Runner, Task
from corrigo.lab.stats import column, grouped, last_of, mean_text
from corrigo.lab.trial import loss
from corrigo.learn.data.samples import Samples
from corrigo.learn.training.supervised import Hyperparameters, fit
from corrigo.run.control import policy_drives
from corrigo.run.exam import examine
from corrigo.run.loop import Run
from corrigo.run.seeds import Stream
from corrigo.store.home import SHIPPED
from corrigo.store.learners.config import config_for
from corrigo.store.learners.roster import find_round
from corrigo.store.lines import Tick
from corrigo.tracks.catalog import load_track
from corrigo.tracks.track import Floats
from corrigo.world.physics import World
from corrigo.world.sensors.base import Observation
from corrigo.world.sensors.rays import Rays
from corrigo.world.state import Action, State, clip, ticks
from corrigo.world.vehicles.car import Car

MATCHED = config_for(Car(), loss="mse")
SHORT_SIGHTED = replace(MATCHED, sensor=Rays(reach_m=6.0))
PULL_S = 0.5
PULL = 0.3
PULLING = f"The teacher pulls {PULL} to a random side every {PULL_S} s"
CASES = {
    "A teacher that it can match": (MATCHED, "The same layers and rays"),
    "Too weak a model": (replace(MATCHED, model="linear"), "A linear model"),
    "The teacher sees more": (SHORT_SIGHTED, "Its rays reach 6 m, and the teacher's 60 m"),
    "An inconsistent teacher": (MATCHED, PULLING),
}
LONG_TRAINING = Hyperparameters(steps=4000, weight_decay=(0.02, 0.02))


class Inconsistent:
    """A teacher that pulls to a random side now and then, for no reason that a learner can see."""

    def __init__(self, driver: Driver) -> None:
        self._driver = driver

    def act(self, state: State) -> Action:
        rng = random.Random(state.seed * 1_000_003 + state.clock // ticks(PULL_S))
        steering, throttle = self._driver.act(state)
        return clip(steering + rng.choice((-PULL, PULL))), throttle


@lru_cache(maxsize=4)
def _demonstration(is_inconsistent: bool, seed: int, seconds: float) -> tuple[list[State], Floats]:
    """The teacher's states, and its action in each."""
    world = World(load_track("circuit"), MATCHED.vehicle)
    teacher: Driver = load_policy(*find_round(SHIPPED, "sample-corrected")).on(world.track)
    teacher = Inconsistent(teacher) if is_inconsistent else teacher
    run, lines = Run(world, world.at_rest(0, seed), policy_drives, policy=teacher), []
    for _ in range(ticks(seconds)):
        run.tick()
        lines.append(cast(Tick, run.last))
    return [each.state for each in lines], np.array([each.action for each in lines])


def run_one(case: str, seed: int, sizes_s: tuple[int, ...], laps: int) -> list[ResultRow]:
    config, rows = CASES[case][0], []
    world = World(load_track("circuit"), config.vehicle)

    def shown(seed: int, seconds: float) -> tuple[Observation, NDArray[np.float32]]:
        states, actions = _demonstration("inconsistent" in case, seed, seconds)
        return config.sensor.observe_all(world.track, config.vehicle, states), actions.astype("f")

    (views, feels), labels = shown(Stream.PRACTICE.seed(seed), sizes_s[-1])
    fresh, wanted = shown(Stream.TEST.seed(seed), 100)
    for count in map(ticks, sizes_s):
        data = Samples.of(Observation(views[:count], feels[:count]), labels[:count])
        policy = NetworkPolicy(config, fit(config, data, seed, hyper=LONG_TRAINING).weights)
        rows.append(
            {
                "case": case,
                "seed": seed,
                "labels": count,
                "squared_error": loss(policy.actions(fresh), wanted, world),
                "failures_per_lap": examine(
                    policy, [world], laps, Stream.TEST, seed
                ).score.failures_per_lap,
            }
        )
    return rows


def study(runner: Runner, quick: bool, seed: int) -> Page:
    seeds, sizes_s, laps = (1, (30, 120, 480), 4) if quick else (3, (15, 60, 240, 960), 10)
    rows = runner(
        Task(f"{case}, seed {each}", run_one, (case, each, sizes_s, laps))
        for each in range(seed, seed + seeds)
        for case in CASES
    )
    page = Page(
        "When is cloning enough?",
        "The teacher here is a network, the shipped sample-corrected, driving circuit. A clone "
        "with the same layers and rays can match it, so its error should go on falling with data. "
        "In the other three cases, look for the floor that no amount of data gets under, and see "
        "that the floor alone does not say who crashes.",
        rows,
    )
    axes = plots.panels(2)
    plots.curves(axes[0], rows, "case", "labels", "squared_error", "labels", log="xy")
    plots.curves(axes[1], rows, "case", "labels", "failures_per_lap", "labels", log="x")
    axes[0].set_title("On fresh states of the teacher's")
    axes[1].set_title(f"Driving {laps} laps alone")
    axes[1].legend().remove()
    page.figure(axes)
    page.section("With the most data", f"Means of {seeds} seeds, with 95% intervals.")
    ends, table = grouped(last_of(rows, "labels"), "case"), []
    for case, (_, how) in CASES.items():
        if own := ends.get(case):
            errors, rates = column(own, "squared_error"), column(own, "failures_per_lap")
            table.append([case, how, mean_text(errors, 4), mean_text(rates)])
    page.table(["Case", "How", "Squared error", "Failures per lap"], table)
    return page
