import time
from contextlib import closing

import pytest

from corrigo.learn.config import TeachingConfig
from corrigo.learn.methods.bc import BehaviourCloning
from corrigo.learn.worker import Worker
from corrigo.store.learners.config import config_for
from corrigo.store.learners.store import LearnerStore
from corrigo.world.vehicles.car import Car
from tests.helpers import demonstration

CLONING = TeachingConfig(BehaviourCloning())


@pytest.fixture(scope="module")
def worker():
    with closing(Worker()) as worker:
        yield worker


@pytest.fixture
def store(home):
    (store := LearnerStore(home, "x")).create(config_for(Car()))
    return store


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def finish(worker):
    ended = []
    wait_until(lambda: ended.extend(worker.poll()) or not worker.jobs)
    return ended


def endless(trainer, report):
    while True:
        report(0.5)


def echo(trainer, value, report):
    return value


def test_the_trainer_survives_being_killed_and_a_bad_file_and_skips_old_labels(worker, store, oval):
    store.add_recordings(demonstration(store.home.recordings, oval, 20))
    worker.retrain(store, CLONING)
    worker._process.kill()
    trained, examined = finish(worker)
    assert (trained.result.round, examined.result) == (1, [1])

    worker.submit(echo, LearnerStore(store.home, "missing"), 1)
    worker.retrain(store, CLONING)
    assert sorted(bool(job.error) for job in finish(worker)) == [False, False, True]
    assert [r.exam.tracks for r in store.read().rounds] == [("oval",)]


def test_a_job_reports_its_progress_and_stale_ones_are_dropped_or_stopped(worker, store):
    running = worker.submit(endless, store)
    wait_until(lambda: running.progress == 0.5)
    for value in range(50):
        worker.submit(echo, store, value)
    assert len(worker.jobs) == 2
    worker.cancel(running)
    assert [job.result for job in finish(worker)] == [49]
