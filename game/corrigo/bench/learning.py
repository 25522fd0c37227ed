"""The trainer against a plain torch loop, and the wait for a new policy."""

import time
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from statistics import median

from corrigo.bench.figure import Figure, medians, seconds_of
from corrigo.drivers.policy import load_policy
from corrigo.drivers.teachers import teacher_for
from corrigo.errors import UserError
from corrigo.learn.config import TeachingConfig
from corrigo.learn.course import Course
from corrigo.learn.data.dataset import Dataset
from corrigo.learn.data.samples import Samples
from corrigo.learn.data.trajectory import Trajectory
from corrigo.learn.executors import Background, Job
from corrigo.learn.interactive import READ_AHEAD_S, read_ahead
from corrigo.learn.learner_trainer import LearnerTrainer
from corrigo.learn.methods.bc import BehaviourCloning
from corrigo.learn.training.baseline import plain_loop
from corrigo.learn.training.supervised import FOR_VECTORS, fit
from corrigo.run.exam import alone, drive_laps
from corrigo.run.loop import recorded
from corrigo.store.home import SHIPPED, Home
from corrigo.store.learners.config import PolicyConfig, config_for
from corrigo.store.learners.recipe import Recipe
from corrigo.store.learners.store import LearnerStore
from corrigo.tracks.catalog import load_track
from corrigo.world.physics import World
from corrigo.world.vehicles.car import Car

LAP_S, LAPS_AN_HOUR = 47, 77
REPEATS = 3
CONFIG = config_for(Car())


def sample_data(config: PolicyConfig) -> Samples:
    return Dataset([Trajectory(SHIPPED.recordings / "sample.jsonl", config)]).samples(Recipe())


def training(home: Home) -> Iterator[Figure]:
    data, settings = sample_data(CONFIG), FOR_VECTORS
    steps = settings.steps
    works = (lambda: fit(CONFIG, data, 0)), (lambda: plain_loop(data, steps, settings.batch))
    ours, plain = (steps * settings.batch / each / 1000 for each in medians(seconds_of, works))
    yield Figure(
        "Training, thousand samples a second", ours, "A plain torch loop", plain, least=0.9
    )


def retraining(home: Home) -> Iterator[Figure]:
    with closing(Background()) as executor:
        (policy_s, exam_s), (many_s, _) = (_waits(executor, home, n) for n in (5, LAPS_AN_HOUR))
    yield Figure("Lap's end to new policy, five laps of data, s", policy_s, "A second", 1, most=1)
    yield Figure("From then to its exam's result, s", exam_s, "Half a second", 0.5, most=1)
    yield Figure("To new policy with an hour of data, s", many_s, "Five laps", policy_s, most=2)


def _waits(executor: Background, home: Home, laps: int) -> tuple[float, float]:
    """The seconds from a lap's end until the new policy is loaded, and then until it is examined.

    As in the game, the trainer has read all but the last few seconds of the lap by then.
    """
    store, world = LearnerStore(home, f"laps-{laps}"), World(load_track("circuit"), Car())
    store.create(CONFIG)
    run, teaching = (
        alone(teacher_for("keys"), world, world.at_rest(0, 0)),
        TeachingConfig(BehaviourCloning()),
    )
    trainer, to_policy, to_exam = LearnerTrainer(store), [], []
    with recorded(run, home.recordings, run.header("record")) as path:
        store.add_growing(path, teaching.recipe)
        for done in range(laps - 2, laps - 1 + REPEATS):
            drive_laps(run, done - READ_AHEAD_S / LAP_S)
            executor.submit(Job("", partial(read_ahead, trainer, teaching), store))
            _next_job(executor)
            drive_laps(run, done)
            began = time.perf_counter()
            Course(trainer, teaching, executor=executor)
            load_policy(store, _next_job(executor).result)
            to_policy.append(time.perf_counter() - began)
            _next_job(executor)
            to_exam.append(time.perf_counter() - began - to_policy[-1])
    return median(to_policy[1:]), median(to_exam[1:])


def _next_job(executor: Background) -> Job:
    while not (ended := executor.poll()):
        time.sleep(1 / 60)
    if ended[0].error:
        raise UserError(ended[0].error)
    if ended[0].then:
        ended[0].then(ended[0])
    return ended[0]
