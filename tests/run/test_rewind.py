import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from corrigo.drivers.policy import load_policy
from corrigo.learn.config import Limits
from corrigo.learn.data.dataset import Dataset
from corrigo.learn.data.labels import read_labels
from corrigo.learn.data.trajectory import Trajectory
from corrigo.learn.interactive import InteractiveTeaching
from corrigo.learn.modes import play_mode
from corrigo.learn.setup import Setup
from corrigo.run.control import Intervention, policy_drives, teacher_drives
from corrigo.run.loop import Run
from corrigo.run.prediction import PredictedRollout
from corrigo.run.replay import check
from corrigo.store.home import SHIPPED, Home
from corrigo.store.learners.recipe import PLAIN, Recipe
from corrigo.store.learners.roster import find_round, named, teachable
from corrigo.store.recording import Recording
from corrigo.store.settings import Settings
from corrigo.ui.controls import Person
from corrigo.world.physics import Controller, World
from corrigo.world.referee import score
from corrigo.world.vehicles.car import Car
from tests.helpers import Steady, advance, moving, ring


class NoTrainer:
    def __getattr__(self, name):
        return lambda *args: None


def test_a_rewind_goes_back_two_seconds_and_uncounts_no_failure(oval):
    run = Run(oval, moving(oval, 0, 10), teacher_drives, teacher=Steady(0.1, 0.5))
    states = [run.state]
    while not run.tick():
        states.append(run.state)
    covered = run.referee.laps
    run.rewind()
    assert run.state == states[-60]
    advance(run, 30)
    assert (score([run.referee]).crashes, run.referee.laps) == (1, covered)


def test_a_failure_can_rewind_and_gives_the_teacher_control(oval):
    run = Run(oval, moving(oval, 0, 10), Intervention(), policy=Steady(0.1, 0.5), teacher=Steady())
    run.rewinds_failures = True
    while not run.tick():
        pass
    assert run.state.clock == run.ticks - 60
    run.tick()
    assert run.last.control == (1, 1)


def predicted(world, start, policy):
    run = Run(world, start, policy_drives, policy=policy, prediction=PredictedRollout(world))
    run.tick()
    return run, run.prediction


def test_the_path_ahead_is_where_the_policy_then_goes(circuit):
    policy = load_policy(*find_round(SHIPPED, "sample-cloned")).on(circuit.track)
    run, prediction = predicted(circuit, circuit.at_rest(0, 0), policy)
    advance(run, 2)
    run.prediction = None
    advance(run, len(prediction.path) - 1)
    assert (prediction.path[-1], prediction.failure) == (run.state, None)


def test_the_path_ahead_ends_at_a_coming_crash(oval):
    _, prediction = predicted(oval, moving(oval, 0, 20, turned=0.8), Steady())
    assert prediction.failure == "crash"


@pytest.mark.parametrize(("speed", "steering", "cause"), [(22, 1, "speed"), (10, 0, "steering")])
def test_the_warning_comes_early_and_says_when_the_trouble_is_speed(speed, steering, cause):
    world = World(ring(22, 10), Car())
    driver = Controller(world) if steering else Steady(0, 0.2)
    _, prediction = predicted(world, moving(world, 0, speed), driver)
    assert (prediction.warning, prediction.cause) == (True, cause)
    assert len(prediction.path) > 20


steps = st.tuples(st.sampled_from([-1, 0, 1]), st.sampled_from([0, 1]), st.integers(1, 50))
moves = st.lists(steps | st.sampled_from(["rewind", "erase", "unerase", "put back"]), max_size=14)


@given(st.sampled_from(["record", "correct", "dagger"]), moves)
def test_after_any_mix_it_replays_and_shown_listed_and_trained_labels_are_the_same(
    tmp_path_factory, oval, mode, moves
):
    home, person = Home(tmp_path_factory.mktemp("h")), Steady()
    store = teachable(home, named(home, "sample-cloned"))
    config, settings = (
        store.read().config,
        Settings(rewind_on_failure=True, whole_laps=True, dagger_speed=0.5),
    )
    course = InteractiveTeaching(
        Setup(store, config, oval.track),
        play_mode(mode)[1].from_settings(settings),
        Person(person, label_delay_ms=250),
        NoTrainer(),
        Limits(),
    )
    person.device = "keyboard"
    acts = {"rewind": course.run.rewind, "erase": course.erase, "unerase": course.unerase}
    for move in [(0, 1, 1), *moves]:
        if isinstance(move, str):
            acts.get(move, course.run.put_back)()
        else:
            person.action = move[:2]
            advance(course.run, move[2])
    labels, referee = course.collector.labels, course.run.referee
    course.finish()

    path = store.recording_paths()[-1]
    found, listed, source = (
        check(Recording(path)),
        read_labels(Recording(path)),
        Trajectory(path, config),
    )
    assert (found.matches, found.score) == (True, score([referee]))
    assert (listed.count, listed.seconds) == (labels.count, labels.seconds)
    shown = labels.values()
    shown = shown[~np.isnan(shown).all(axis=1)]
    assert len(shown) == listed.count
    if listed.count:
        assert np.array_equal(
            Dataset([source]).samples(Recipe(aids=PLAIN)).labels, shown, equal_nan=True
        )
