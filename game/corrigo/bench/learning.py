"""The trainer against a plain torch loop, and the wait for a new policy."""

import time
from collections.abc import Iterator
from contextlib import closing
from statistics import median

from corrigo.bench.figure import Figure, medians, seconds_of
from corrigo.drivers.policy import load_policy
from corrigo.drivers.teachers import teacher_for
from corrigo.errors import UserError
from corrigo.learn.config import TeachingConfig
from corrigo.learn.data.aids import ALL_AIDS
from corrigo.learn.data.dataset import Dataset, Samples
from corrigo.learn.data.trajectory import Trajectory
from corrigo.learn.methods.bc import BehaviourCloning
from corrigo.learn.rounds import fit_if_changed
from corrigo.learn.training.baseline import plain_loop
from corrigo.learn.training.supervised import FOR_VECTORS, fit
from corrigo.learn.worker import Worker
from corrigo.run.exam import alone, drive_laps
from corrigo.run.loop import recorded
from corrigo.store.home import SHIPPED, Home
from corrigo.store.learners.config import PolicyConfig, config_for
from corrigo.store.learners.store import LearnerStore
from corrigo.tracks.catalog import load_track
from corrigo.world.physics import World
from corrigo.world.vehicles.car import Car

LAPS_AN_HOUR = 77
REPEATS = 3
CONFIG = config_for(Car())


def sample_data(config: PolicyConfig) -> Samples:
    return Dataset([Trajectory(SHIPPED.recordings / "sample.jsonl", config)]).samples(ALL_AIDS)


def training(home: Home) -> Iterator[Figure]:
    data, settings = sample_data(CONFIG), FOR_VECTORS
    steps = settings.steps
    works = (lambda: fit(CONFIG, data, 0)), (lambda: plain_loop(data, steps, settings.batch))
    ours, plain = (steps * settings.batch / each / 1000 for each in medians(seconds_of, works))
    yield Figure(
        "Training, thousand samples a second", ours, "A plain torch loop", plain, least=0.9
    )


def retraining(home: Home) -> Iterator[Figure]:
    with closing(Worker()) as worker:
        (few, lap_s), (many, _) = (_wait(worker, home, laps) for laps in (5, LAPS_AN_HOUR))
    yield Figure("Lap's end to new policy, five laps of data, s", few, "The lap", lap_s, most=0.05)
    yield Figure("The same with an hour of data, s", many, "Five laps", few, most=2)


def _wait(worker: Worker, home: Home, laps: int) -> tuple[float, float]:
    """Give the seconds to retrain after one new lap, as in the game, and the seconds of a lap."""
    store, world = LearnerStore(home, f"laps-{laps}"), World(load_track("circuit"), Car())
    store.create(CONFIG)
    run, waits = alone(teacher_for("keys"), world, world.at_rest(0, 0)), []
    with recorded(run, home.recordings, run.header("record")) as path:
        store.add_growing(path)
        for done in range(laps - 2, laps - 1 + REPEATS):
            drive_laps(run, done)
            began = time.perf_counter()
            job = worker.submit(fit_if_changed, store, TeachingConfig(BehaviourCloning()))
            while not worker.poll():
                time.sleep(1 / 60)
            if job.error:
                raise UserError(job.error)
            load_policy(store, job.result)
            waits.append(time.perf_counter() - began)
    return median(waits[1:]), run.seconds / run.referee.laps
