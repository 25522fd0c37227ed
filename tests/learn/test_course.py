"""One course of teaching, whose terms a learner remembers."""

import json

import numpy as np
import pytest
from msgspec.structs import replace

import corrigo
from corrigo.drivers.teachers import teacher_for
from corrigo.learn.config import TeachingConfig
from corrigo.learn.course import Course, retrain_after_edit
from corrigo.learn.executors import Executor, Inline
from corrigo.learn.learner_trainer import LearnerTrainer
from corrigo.learn.rounds import CourseState
from corrigo.names import METHODS
from corrigo.store.learners.config import config_for
from corrigo.store.learners.roster import named
from corrigo.store.lines import PERSON, Erased, Swapped
from corrigo.store.recording import Recording
from corrigo.tracks.catalog import load_track
from tests.helpers import demonstration

QUICK = "--round-seconds 4 --exam-laps 1"


@pytest.fixture(autouse=True)
def at_home(home, monkeypatch, hasty):
    monkeypatch.setenv("CORRIGO_HOME", str(home.root))


class Held(Executor):
    """It does a job only when the test says so."""

    def __init__(self):
        self.jobs = []

    def submit(self, job):
        self.jobs.append(job)

    def do_next(self):
        if not (job := self.jobs.pop(0)).stale:
            Inline().submit(job)

    def do_all(self):
        while self.jobs:
            self.do_next()


def held_course(home, method):
    """A person teaches a copy of the cloned sample. Gives the course and its executor."""
    named(home, "sample-cloned").copy_to(store := named(home, "x"))
    teaching = TeachingConfig(METHODS[method](), (load_track("wild:1"),), exam_laps=1)
    person = type("Person", (type(keys := teacher_for("keys")),), {})(name=PERSON, make=keys.make)
    return Course(LearnerTrainer(store), teaching, person, held := Held()), held


def test_choosing_whole_laps_during_the_search_for_troubles_still_lets_new_rounds_drive(home):
    course, held = held_course(home, "dagger")
    assert course.state is CourseState.PREPARE
    course.change(METHODS["dagger"](whole_laps=True), course.teacher)
    held.do_all()
    while course.collector.label_count < 30:
        course.tick()
    course.end_round()
    held.do_all()
    assert (course.collector.round.round, course.collector.plan) == (2, None)


@pytest.mark.parametrize("method", ["takeover", "drill", "dagger"])
def test_teaching_goes_on_with_the_round_before_through_every_slow_step(home, method):
    course, held = held_course(home, method)
    held.do_all()
    while course.state is CourseState.COLLECT:
        course.tick()
    states = []
    while held.jobs:
        states.append(course.state.name)
        before = course.collector.seconds
        for _ in range(15):
            course.tick()
        assert course.collector.seconds - before >= 0.499
        assert (course.collector.round.round, bool(course.collector.episode.title)) == (1, True)
        held.do_next()
    assert (states, course.collector.round.round) == (["FIT", "EXAMINE", "PREPARE"], 2)
    begun = len(course.collector.recordings)
    while len(course.collector.recordings) == begun:
        course.tick()
    drove = [
        [line.round for line in Recording(path).read_on() if isinstance(line, Swapped)]
        for path in course.collector.recordings[-2:]
    ]
    assert drove == [[1], [2]]


def test_labels_that_an_earlier_course_left_are_fitted_by_the_users_own_method(home, oval):
    class Mine(METHODS["bc"]):
        pass

    (store := named(home, "x")).create(config_for(oval.vehicle))
    store.add_recordings(demonstration(home.recordings, oval, 2))
    teaching = TeachingConfig(Mine(), (oval.track,), exam_laps=0)
    Course(LearnerTrainer(store), teaching, teacher_for("keys"))
    assert [round_.method for round_ in store.read().rounds] == ["Mine"]


def test_a_learner_stays_plain_and_keeps_its_seed_until_it_is_told_otherwise(cli, home):
    cli(f"teach x --method bc --track oval --rounds 2 --plain --seed 7 {QUICK}")
    second = named(home, "x").read().recordings[1]
    cli("edit x --drop", second)
    assert [r["plain"] for r in cli("edit x --json --restore", second).json["rounds"]] == [True] * 4
    sums = [round_.sha256 for round_ in named(home, "x").read().rounds]
    assert sums[2:] == sums[:2] != sums[1::-1]
    assert cli(f"teach x --rounds 5 --json {QUICK}").json["rounds"][-1]["plain"] is True
    assert cli(f"teach x --rounds 6 --aided --json {QUICK}").json["rounds"][-1]["plain"] is False
    assert {round_.recipe.seed for round_ in named(home, "x").read().rounds} == {7}


def test_plain_takeover_drives_whole_laps_and_labels_only_what_was_pressed(cli, home):
    named(home, "sample-cloned").copy_to(store := named(home, "x"))
    line = "teach x --method takeover --teacher tapper --track wild:1 --rounds 2 --plain"
    cli(line, "--round-seconds", 30, "--exam-laps", 0)
    (lap,) = map(corrigo.load_recording, store.recording_paths()[1:])
    labelled = ~np.isnan(lap.labels)
    assert (len(lap.labels), labelled.sum() > 20) == (900, True)
    assert np.array_equal(labelled, (lap.teacher != 0) & labelled)
    assert np.array_equal(lap.labels[labelled], lap.teacher[labelled])


@pytest.mark.parametrize("method", ["takeover", "drill"])
def test_varied_physics_reach_the_clips_and_the_exams_and_are_remembered(cli, home, method):
    named(home, "sample-cloned").copy_to(store := named(home, "x"))
    line = (
        f"teach x --method {method} --teacher keys --track wild:1 --round-seconds 8 --exam-laps 1"
    )
    cli(line, "--rounds", 2, "--vary-grip", 0.3, "--vary-mass", 0.2)
    cli(line, "--rounds", 3)
    starts = [next(Recording(path).ticks()).state for path in store.recording_paths()[1:]]
    assert all(start.speed > 0 and start.grip != 1 != start.mass for start in starts[-2:])
    store.copy_to(other := named(home, "y"))
    cli(line.replace(" x ", " y "), "--rounds", 4, "--vary-grip", 0, "--vary-mass", 0)
    usual = other.read().rounds[-1].exam.terms
    assert store.read().rounds[1].exam.terms == store.read().rounds[2].exam.terms != usual


def test_moving_an_erasure_retrains_and_moving_it_back_gives_the_old_weights(cli, home):
    cli(f"teach x --method bc --track oval --rounds 1 {QUICK}")
    store = named(home, "x")
    recording = Recording(store.recording_paths()[0])
    here, there = Erased(10, 40), Erased(60, 90)
    for erasures in (
        [here],
        [replace(here, undo=True), there],
        [replace(there, undo=True), here],
        [],
    ):
        recording.erase_later(*erasures)
        retrain_after_edit(store, Inline())
    _, first, moved, back = store.read().rounds
    assert (first.labels, first.sha256) == (moved.labels, back.sha256)
    assert moved.sha256 != first.sha256


def test_collect_cuts_to_troubles_as_the_method_does_unless_it_is_plain():
    clips, laps = (
        corrigo.collect(
            "sample-cloned", "wild:1", method="takeover", teacher="keys", seconds=10, plain=plain
        )
        for plain in (False, True)
    )
    assert (len(clips.paths) > 1, len(laps.paths)) == (True, 1)
    assert np.hypot(*clips.states[0, 3:5]) > 0 == np.hypot(*laps.states[0, 3:5])


@pytest.mark.parametrize("method", ["smile", "interactive-bc", "gail --round-steps 2000"])
def test_any_round_of_any_method_can_be_made_again(cli, home, method):
    cli(f"teach x --method {method} --track oval --rounds 3 --round-seconds 2 --exam-laps 0")
    store = named(home, "x")
    kept, again = store.weights(store.read().rounds[1]), corrigo.remake("x@2").weights
    assert all(np.array_equal(kept[name], again[name]) for name in kept)


def test_a_round_whose_labels_are_lost_is_not_made_again_from_others(cli, home):
    cli(f"teach x --method bc --track oval --rounds 1 {QUICK}")
    path = named(home, "x").recording_paths()[0]
    lines = [json.loads(line) for line in path.read_text().splitlines()]
    lines[50]["teacher"] = [0.123, 0.456]
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    with pytest.raises(corrigo.UserError, match="no longer give the labels"):
        corrigo.remake("x")


def test_a_round_that_was_taught_among_traffic_is_made_again_with_its_weights(cli, home, hasty):
    cli("teach x --method bc --track oval --traffic 3 --rounds 1 --round-seconds 8 --exam-laps 0")
    stored, again = corrigo.load_policy("x", home=home.root), corrigo.remake("x@1", home=home.root)
    assert again.config.sensor.senses_vehicles
    assert all(np.array_equal(stored.weights[name], x) for name, x in again.weights.items())
