import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from corrigo.drivers.policy import load_policy
from corrigo.learn.dataset import Source, gather
from corrigo.learn.labels import read_labels
from corrigo.learn.live import Live, Setup
from corrigo.run.control import Takeover, teacher_drives
from corrigo.run.foresight import Foresight
from corrigo.run.loop import Run
from corrigo.run.replay import check
from corrigo.store.home import SHIPPED, Home
from corrigo.store.recording import Recording
from corrigo.store.roster import find_round, named, teachable
from corrigo.store.settings import Settings
from corrigo.world.referee import score
from tests.helpers import Steady, advance, moving, steady_run


class NoTrainer:
    def submit(self, job):
        pass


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
    run = Run(oval, moving(oval, 0, 10), Takeover(), policy=Steady(0.1, 0.5), teacher=Steady())
    run.rewinds_failures = True
    while not run.tick():
        pass
    assert run.state.clock == run.ticks - 60
    run.tick()
    assert run.last.control == (1, 1)


def test_the_path_ahead_is_where_the_policy_then_goes(circuit):
    policy = load_policy(*find_round(SHIPPED, "sample-cloned")).on(circuit.track)
    run, foresight = steady_run(circuit), Foresight(circuit)
    run.policy = policy
    for _ in range(3):
        run.tick()
        foresight.update(policy, run.state)
    advance(run, 30)
    assert (foresight.path[-1], foresight.failure) == (run.state, None)


def test_the_path_ahead_ends_at_a_coming_crash(oval):
    foresight = Foresight(oval)
    foresight.update(Steady(), moving(oval, 0, 20, turned=0.8))
    assert foresight.failure == "crash"


steps = st.tuples(st.sampled_from([-1, 0, 1]), st.sampled_from([0, 1]), st.integers(1, 50))
moves = st.lists(steps | st.sampled_from(["rewind", "erase", "unerase", "put back"]), max_size=14)


@given(st.sampled_from(["record", "correct", "dagger", "drill"]), moves)
def test_after_any_mix_it_replays_and_shown_listed_and_trained_labels_are_the_same(
    tmp_path_factory, oval, mode, moves
):
    home, person = Home(tmp_path_factory.mktemp("h")), Steady()
    folder = teachable(home, named(home, "sample-cloned"))
    design, settings = folder.read().design, Settings(rewind_on_failure=True, dagger_speed=0.5)
    live = Live(mode, Setup(folder, design, oval.track), person, NoTrainer(), 0, settings)
    live.begin(1.0)
    acts = {"rewind": live.run.rewind, "erase": live.erase, "unerase": live.unerase}
    for move in [(0, 1, 1), *moves]:
        if isinstance(move, str):
            acts.get(move, live.run.put_back)()
        else:
            person.action = move[:2]
            advance(live.run, move[2])
    live.close()

    path = folder.recording_paths()[-1]
    found, listed, source = (
        check(Recording(path)),
        read_labels(Recording(path)),
        Source(path, design),
    )
    source.catch_up()
    assert (found.matches, found.score) == (True, score([live.run.referee]))
    assert (listed.count, listed.seconds) == (live.labels.count, live.labels.seconds)
    shown = live.labels.values()
    shown = shown[~np.isnan(shown).all(axis=1)]
    assert len(shown) == listed.count
    if listed.count:
        assert np.array_equal(gather([source]).labels, shown, equal_nan=True)
