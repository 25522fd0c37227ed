"""Whatever is done to a learner, its rounds can be made again and its clock does not understate."""

import datetime
import tempfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from corrigo.career.daily import daily, result_line
from corrigo.career.entry import Entry
from corrigo.career.purpose import Agreement
from corrigo.drivers.teachers import teacher_for
from corrigo.errors import UserError
from corrigo.learn.config import Limits
from corrigo.learn.course import Course, retrain_after_edit
from corrigo.learn.data import edits
from corrigo.learn.executors import Inline
from corrigo.learn.methods.bc import BehaviourCloning
from corrigo.learn.methods.takeover import Takeover
from corrigo.learn.remake import remake
from corrigo.learn.setup import Setup
from corrigo.learn.training.supervised import Hyperparameters
from corrigo.store.home import Home
from corrigo.store.learners.config import config_for
from corrigo.store.learners.store import LearnerStore
from corrigo.store.lines import PERSON, Erased
from corrigo.store.progress import Logbook
from corrigo.store.recording import Recording
from corrigo.tracks.catalog import Catalog
from corrigo.world.referee import Score
from corrigo.world.vehicles.car import Car

DAILY = replace(daily(datetime.date(2027, 1, 2)), clock_s=6, quick_s=3)
EVENT = replace(DAILY, counts_every_track=False)
TRACKS = EVENT.track, Catalog(reverse=True).find(DAILY.key).track
MEANT = Agreement(100, 100)
CLEAN = Score(20, 0, 0, 0, 0.0, 30.0)
PLAYER = replace(teacher_for("keys"), name=PERSON)


class History:
    """Each of its actions is something that a player can do. It notes the teaching by itself."""

    def __init__(self, folder):
        self.store, self.taught = LearnerStore(Home(Path(folder)), "x"), {}
        self.setup = Setup(self.store, config_for(Car()), TRACKS[0])

    def teach(self, n, method=BehaviourCloning(), finishes=True):  # noqa: B008
        setup, seconds = replace(self.setup, track=TRACKS[n % 2]), 2 + n // 2
        teaching = replace(setup.teaching(method), limits=Limits(seconds=seconds), exam_laps=0)
        course = Course(setup.pupil(), teaching, PLAYER)
        for tick in range(30 * seconds - (not finishes)):
            if tick == 40 and n > 3:
                # A lap ends here, so a round is fitted while the recording goes on.
                course.end_round()
                course.collector.episode.run.tell(Erased(5, 25))
            course.tick()
        for path in course.collector.recordings:
            self.taught[path.name] = setup.track
            course.collector._recorder and course.collector._recorder.close()

    def correct(self, n):
        self.teach(n, Takeover(whole_laps=True))

    def teach_and_be_killed(self, n):
        self.teach(n, finishes=False)

    def restart(self, n):
        self.setup.catch_up(Inline())

    def erase(self, n):
        Recording(self._path(n)).erase_later(Erased(5 * n, 5 * n + 20))
        retrain_after_edit(self.store, Inline())

    def drop(self, n, restore=False):
        names = [self._path(n).name]
        with suppress(UserError):
            self.store.change(lambda x: edits.dropping(x, names * (not restore), names * restore))
        retrain_after_edit(self.store, Inline())

    def restore(self, n):
        self.drop(n, restore=True)

    def go_back(self, n):
        edits.go_back(self.store, n % len(self.store.read().rounds) + 1)

    def seconds_behind(self, round_, tracks):
        learnt = self.store.read().ticks_of(round_).items()
        return sum(ticks for name, ticks in learnt if self.taught[name] in tracks) / 30

    def _path(self, n):
        return (paths := self.store.recording_paths())[n % len(paths)]


ACTIONS = "teach correct teach_and_be_killed restart erase drop restore go_back"


@pytest.fixture
def tiny(monkeypatch):
    """Exams are left out, so the round that drives is the newest or the one gone back to."""
    monkeypatch.setattr("corrigo.learn.training.supervised.FOR_VECTORS", Hyperparameters(steps=4))
    monkeypatch.setattr("corrigo.learn.learner_trainer.LearnerTrainer.examine", lambda *args: None)


@settings(max_examples=12, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.tuples(st.sampled_from(ACTIONS.split()), st.integers(0, 5)), min_size=3, max_size=7)
)
@example([("teach", 4), ("teach", 4), ("go_back", 4), ("drop", 1), ("drop", 2)])
@example([("teach", 5), ("teach_and_be_killed", 3), ("restart", 0), ("erase", 2), ("erase", 0)])
def test_the_newest_round_can_be_made_again_and_no_result_understates_its_teaching(tiny, actions):
    with tempfile.TemporaryDirectory() as folder:
        history = History(folder)
        store, logbook = history.store, Logbook(history.store.home)
        for action, n in (("teach", 0), *actions):
            getattr(history, action)(n)
            learner = store.read()
            kept, again = (
                store.weights(learner.rounds[-1]),
                remake(store, learner.rounds[-1]).weights,
            )
            assert all(np.array_equal(kept[name], again[name]) for name in kept)

            entry = Entry.of(EVENT, store)
            here_s, all_s = (history.seconds_behind(entry.round, x) for x in (TRACKS[:1], TRACKS))
            entry = replace(entry, teaching=entry.teaching._replace(agreement=MEANT))
            assert entry.is_eligible == (here_s <= EVENT.clock_s + 1.5 + 1e-3)
            assert entry.is_quick == (here_s <= EVENT.quick_s + 1.5 + 1e-3)
            assert entry.spent_s >= here_s - 1e-3

            entry = Entry.of(DAILY, store)
            entry = replace(entry, teaching=entry.teaching._replace(agreement=MEANT))
            line = result_line(logbook, entry, CLEAN)
            assert bool(line) == (all_s <= DAILY.clock_s + 1.5 + 1e-3)
            assert not line or float(line.split()[-2]) >= round(all_s - 1e-3)
