import numpy as np
import pytest
from msgspec.structs import replace

from corrigo.drivers.policy import NetworkPolicy, load_policy
from corrigo.learn.data.labels import read_labels
from corrigo.learn.learner_trainer import LearnerTrainer
from corrigo.learn.methods.dart import DartNoise
from corrigo.learn.training import supervised
from corrigo.run.replay import check
from corrigo.store.learners.store import LearnerStore
from corrigo.store.recording import Recording
from tests.helpers import moving

SHORT = "--round-seconds 10 --exam-laps 0 --json"


@pytest.fixture
def trained_on(monkeypatch):
    """How many labels each round was fitted to."""
    sizes, fit = [], supervised.fit
    monkeypatch.setattr(
        supervised, "fit", lambda *a, **k: sizes.append(a[1].taught.sum()) or fit(*a, **k)
    )
    return sizes


def test_interactive_bc_trains_on_the_newest_round_only(cli, trained_on):
    rounds = cli(f"teach x --method interactive-bc --rounds 2 {SHORT}").json["rounds"]
    assert (trained_on, [r["labels"] for r in rounds]) == ([300, 300], [300, 600])


def test_smile_draws_one_member_a_step_and_keeps_the_teacher_only_to_collect(
    cli, home, trained_on, circuit, hasty
):
    cli(f"teach x --method smile --rounds 3 {SHORT}")
    store = LearnerStore(home, "x")
    learner, weights = store.read(), np.array([1, 0.9, 0.81])
    shares = [
        np.mean([t.control[0] for t in Recording(p).ticks()]) for p in store.recording_paths()
    ]
    assert (trained_on, shares) == ([300] * 3, pytest.approx(weights, abs=0.06))

    members = [NetworkPolicy(learner.config, store.weights(r)) for r in learner.rounds]
    mixture, drawn = load_policy(store, learner.rounds[-1]).on(circuit.track), []
    for seed in range(900):
        state = replace(moving(circuit, 200, 9), seed=seed)
        drawn.append([m.on(circuit.track).act(state) for m in members].index(mixture.act(state)))
    assert np.bincount(drawn) / 900 == pytest.approx(weights / weights.sum(), abs=0.05)


@pytest.mark.parametrize("track", ["circuit", "cavern"])
def test_dart_executes_noise_and_labels_what_was_intended(cli, home, track):
    cli(f"teach x --method dart --track {track} --rounds 2 {SHORT}")
    path = LearnerStore(home, "x").recording_paths()[1]
    ticks = list(Recording(path).ticks())
    intended = np.array([tick.teacher for tick in ticks])
    assert 0.03 < np.std([tick.action for tick in ticks] - intended) < 0.4
    assert read_labels(Recording(path)).values()[-30:] == pytest.approx(intended[-30:], abs=1e-6)
    assert check(Recording(path)).matches


def test_darts_noise_follows_the_learners_error():
    def spread(error):
        noise = DartNoise(seed=0)
        return np.std([noise((error, 0), (0, 0))[0] for _ in range(9000)][2000:])

    assert (spread(0.03), spread(0.2)) == pytest.approx((0.03, 0.2), rel=0.2)


@pytest.mark.parametrize("method", ["feature-matching", "gail"])
def test_the_teachers_states_alone_teach_the_oval(cli, home, method):
    taught = cli(f"teach x --method {method} --track oval --rounds 1 --round-steps 120000 --json")
    (round_,) = taught.json["rounds"]
    # Random weights never get round. GAIL then often drives cleanly, and sometimes does not.
    assert (round_["labels"], round_["failures_per_lap"] < 5) == (0, True)
    assert round_["mean_lap_s"] < 30
    trainer = LearnerTrainer(LearnerStore(home, "x"))
    assert not trainer.has_changed(trainer.dataset())


def test_ctrl_c_keeps_the_finished_rounds_and_going_on_gives_the_same_learner(
    cli, home, monkeypatch, hasty
):
    def interrupted(*args, **more):
        raise KeyboardInterrupt

    cli(f"teach whole --rounds 2 {SHORT}")
    cli(f"teach split --rounds 1 {SHORT}")
    with monkeypatch.context() as patch:
        patch.setattr(supervised, "fit", interrupted)
        stopped = cli(f"teach split --rounds 2 {SHORT}")
    assert (stopped.status, "Traceback" in stopped.err) == (130, False)
    cli(f"teach split --rounds 2 {SHORT}")
    assert LearnerStore(home, "split").read().rounds == LearnerStore(home, "whole").read().rounds
