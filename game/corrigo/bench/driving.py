"""Exams against Gymnasium's CarRacing, and a long track against a short one."""

from collections.abc import Iterator
from pathlib import Path

import gymnasium
import numpy as np

from corrigo.bench.figure import Figure, medians, seconds_of
from corrigo.bench.learning import sample_data
from corrigo.drivers.policy import NetworkPolicy, Policy, load_policy
from corrigo.errors import needing
from corrigo.learn.training.supervised import fit
from corrigo.names import EXAM_LAPS
from corrigo.run.exam import alone, examine
from corrigo.run.seeds import Stream
from corrigo.store.home import SHIPPED, Home
from corrigo.store.learners.config import config_for
from corrigo.store.learners.roster import find_round
from corrigo.tracks.catalog import load_track
from corrigo.world.physics import World
from corrigo.world.state import TICKS_PER_S
from corrigo.world.vehicles.car import Car

CAR_RACING_STEPS = 200


def exams(home: Home) -> Iterator[Figure]:
    with needing("bench"):
        import Box2D  # noqa: F401
    env, world = gymnasium.make("CarRacing-v3"), World(load_track("circuit"), Car())
    camera = config_for(Car(), "camera")
    policies = _sample(), NetworkPolicy(camera, fit(camera, sample_data(camera), 0).weights)

    def car_racing() -> float:
        env.reset(seed=0)
        seconds = seconds_of(
            lambda: [env.step(np.array([0, 0.1, 0], "f")) for _ in range(CAR_RACING_STEPS)]
        )
        return float(CAR_RACING_STEPS / env.metadata["render_fps"] / seconds)

    def speed_of(policy: Policy | None) -> float:
        if policy is None:
            return car_racing()
        result = examine(policy, [world], EXAM_LAPS, Stream.TEST, 0)
        return result.sim_seconds / result.wall_seconds

    baseline, rays, pictures = medians(speed_of, [None, *policies])
    yield Figure("Exam with rays, simulated s a second", rays, "CarRacing-v3", baseline, least=150)
    steps = rays * TICKS_PER_S, "CarRacing-v3", baseline * env.metadata["render_fps"]
    yield Figure("Exam with rays, steps a second", *steps, least=90)
    yield Figure("Exam with the camera and CNN", pictures, "CarRacing-v3", baseline, least=40)


def long_track(home: Home) -> Iterator[Figure]:
    path, worlds = write_long_track(home), list[World]()
    loading = seconds_of(lambda: worlds.append(World(load_track(str(path)), Car())))
    yield Figure("Importing a 7 km circuit, s", loading, "The limit", 2, most=1)
    worlds.append(World(load_track("circuit"), Car()))

    def tick_us(world: World) -> float:
        run = alone(_sample(), world, world.at_rest(0, 0))
        return seconds_of(lambda: [run.tick() for _ in range(10_000)]) * 100

    long, short = medians(tick_us, worlds)
    yield Figure("A tick on it, µs", long, "circuit", short, most=1.3)


def write_long_track(home: Home) -> Path:
    """Write a 7 km circuit with a point every 5 m, as TUM's files have."""
    return write_track(home.root / "long.csv", 1400, 7000)


def write_track(path: Path, points: int, length_m: float) -> Path:
    turns, wiggle = np.linspace(0, 2 * np.pi, points, endpoint=False), length_m / 7000
    line = (5 + wiggle * (np.sin(5 * turns) + 0.35 * np.sin(17 * turns))) * np.exp(1j * turns)
    line *= length_m / np.abs(np.diff(line)).sum()
    np.savetxt(
        path, np.column_stack([line.real, line.imag, np.full((points, 2), 6)]), delimiter=","
    )
    return path


def _sample() -> Policy:
    return load_policy(*find_round(SHIPPED, "sample-corrected"))
