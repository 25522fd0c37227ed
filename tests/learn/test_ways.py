import numpy as np
import pytest

from corrigo.drivers.policy import load_policy
from corrigo.learn.analysis.troubles import practise
from corrigo.learn.config import TeachingConfig
from corrigo.learn.data.dataset import Dataset
from corrigo.learn.data.edits import dropping
from corrigo.learn.data.trajectory import Trajectory
from corrigo.learn.learner_trainer import LearnerTrainer
from corrigo.learn.methods.ask import Ask
from corrigo.learn.methods.bc import Editing
from corrigo.learn.rounds import fit_if_changed
from corrigo.run.exam import alone, silent
from corrigo.run.replay import check
from corrigo.store.home import SHIPPED
from corrigo.store.learners.roster import find_round
from corrigo.store.learners.store import LearnerStore
from corrigo.store.lines import Called, Lapped
from corrigo.store.recording import Recording
from tests.helpers import SAMPLE, advance, moving

CLONE = load_policy(*find_round(SHIPPED, "sample-cloned"))


def test_troubles_are_failures_first_and_the_policy_meets_each_again_from_its_lead_up(circuit):
    troubles = practise(CLONE, [circuit.track], 0, silent).troubles[:6]
    doomed = [trouble for trouble in troubles if trouble.failure]
    assert doomed == troubles[: len(doomed)] != []
    assert all(advance(alone(CLONE, circuit, trouble.before(3)), 90) for trouble in doomed)
    assert len({each.before(3).progress % circuit.track.length // 25 for each in troubles}) >= 3


def test_the_ensemble_disagrees_more_where_there_are_no_labels(circuit):
    dataset, ask = Dataset([Trajectory(SAMPLE, CLONE.config)]), Ask(calls_per_lap=4)
    ensemble = ask.prepare(CLONE, dataset, TeachingConfig(ask, (circuit.track,)), 0, silent)
    seen = [tick.state for tick in Recording(SAMPLE).ticks()][::40]
    astray = [moving(circuit, state.progress, state.speed, 1.5, turned=0.8) for state in seen]
    known, unknown = (
        np.mean([ensemble.disagreement(circuit.track, s) for s in states])
        for states in (seen, astray)
    )
    assert known < ensemble.threshold
    assert unknown > 1.2 * known


@pytest.mark.parametrize("track", ["circuit", "chimney"])
@pytest.mark.parametrize(
    "way", ["drill", "ask --calls-per-lap 5", "takeover --rewind", "dagger --speed 0.5"]
)
def test_every_way_costs_the_same_teacher_time_and_replays(cli, home, track, way, hasty):
    options = f"--teacher keys --track {track} --rounds 2 --round-seconds 22 --exam-laps 1 --json"
    first, second = cli(f"teach x --method {way} {options}").json["rounds"]
    assert second["teacher_seconds"] == pytest.approx(44, abs=1 if "rewind" in way else 0.1)
    assert 0 < second["labels"] - first["labels"] < first["labels"]
    paths = LearnerStore(home, "x").recording_paths()
    assert all(check(Recording(path)).matches for path in paths)
    if way.startswith("ask"):
        lines = list(Recording(paths[1]).read_on())
        laps = 1 + sum(isinstance(line, Lapped) for line in lines)
        assert 1 <= lines.count(Called(True)) <= 5 * laps


def test_dropping_a_recording_and_going_back_can_both_be_undone(cli, home, hasty):
    def edit(options):
        return cli(f"edit my-sample-corrected {options} --json").json

    best = cli("edit sample-corrected --json").json["best_round"]
    assert cli("edit sample-corrected --round 1 --json").json["best_round"] == 1
    assert edit("--round best")["best_round"] == best > 1
    assert edit("--drop sample.jsonl")["dropped"] == ["sample.jsonl"]
    assert edit("--restore sample.jsonl")["dropped"] == []
    before, without, again = LearnerStore(home, "my-sample-corrected").read().rounds[-3:]
    assert without.labels < before.labels / 2
    assert again.labels == before.labels


@pytest.mark.parametrize(
    ("drops", "cause"),
    [("sample.jsonl --drop typo.jsonl", "typo"), ("sample.jsonl", "nothing to learn")],
)
def test_an_edit_that_is_refused_changes_nothing(cli, home, drops, cause):
    assert cause in cli(f"edit sample-cloned --drop {drops}").err
    assert not home.root.exists()


def test_swapping_a_recording_for_one_of_the_same_size_retrains(cli, home, hasty):
    cli("teach x --method bc --track oval --rounds 2 --round-seconds 2 --exam-laps 1")
    store = LearnerStore(home, "x")
    a, b = store.read().recordings
    store.change(lambda old: dropping(old, [b]))
    args = LearnerTrainer(store), TeachingConfig(Editing()), silent
    assert [bool(fit_if_changed(*args)) for _ in range(2)] == [True, False]
    store.change(lambda old: dropping(old, [a], [b]))
    assert fit_if_changed(*args)
