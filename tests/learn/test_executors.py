import time
from contextlib import closing
from functools import partial

import pytest

from corrigo.learn.config import TeachingConfig
from corrigo.learn.course import Course
from corrigo.learn.executors import Background, Job
from corrigo.learn.learner_trainer import LearnerTrainer
from corrigo.learn.methods.bc import BehaviourCloning
from corrigo.store.learners.config import config_for
from corrigo.store.learners.store import LearnerStore
from corrigo.world.vehicles.car import Car
from tests.helpers import demonstration

CLONING = TeachingConfig(BehaviourCloning())


@pytest.fixture(scope="module")
def executor():
    with closing(Background()) as executor:
        yield executor


@pytest.fixture
def store(home):
    (store := LearnerStore(home, "x")).create(config_for(Car()))
    return store


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def finish(executor):
    def is_idle():
        for job in executor.poll():
            ended.append(job)
            if job.then:
                job.then(job)
        return not executor.jobs

    ended = []
    wait_until(is_idle)
    return ended


def endless(report):
    while True:
        report(0.5)


def echo(value, report):
    return value


def test_the_trainer_survives_being_killed_and_a_bad_file_and_skips_old_labels(
    executor, store, oval
):
    store.add_recordings(demonstration(store.home.recordings, oval, 20))
    Course(LearnerTrainer(store), CLONING, executor=executor)
    executor._process.kill()
    trained, examined = finish(executor)
    assert (trained.result.round, examined.title) == (1, "Finding its best round…")

    missing = LearnerStore(store.home, "missing")
    executor.submit(Job("", missing.graph, store))
    Course(LearnerTrainer(store), CLONING, executor=executor)
    assert sorted(bool(job.error) for job in finish(executor)) == [False, True]
    assert [r.exam.tracks for r in store.read().rounds] == [("oval",)]


def test_a_job_reports_its_progress_and_stale_ones_are_dropped_or_stopped(executor, store):
    running = executor.submit(Job("", endless, store))
    wait_until(lambda: running.progress == 0.5)
    for value in range(50):
        executor.cancel(next(iter(executor.jobs[1:]), None))
        executor.submit(Job("", partial(echo, value), store))
    assert len(executor.jobs) == 2
    executor.cancel(running)
    assert [job.result for job in finish(executor)] == [49]
