import numpy as np
import pytest

from corrigo.drivers.policy import load_policy
from corrigo.drivers.teachers import Scripted
from corrigo.learn.committee import convene
from corrigo.learn.dataset import Source, gather
from corrigo.learn.drills import find_drills
from corrigo.learn.pupil import Pupil
from corrigo.learn.undo import dropping
from corrigo.run.exam import alone
from corrigo.run.replay import check
from corrigo.store.folder import Folder
from corrigo.store.home import SHIPPED
from corrigo.store.lines import Called, Lapped
from corrigo.store.recording import Recording
from corrigo.store.roster import find_round
from tests.helpers import SAMPLE, advance, moving

CLONE = load_policy(*find_round(SHIPPED, "sample-cloned"))


def test_drills_start_where_the_policy_is_doomed_and_the_teacher_is_not(circuit):
    drills = find_drills(CLONE, [circuit], 6, seed=0)
    doomed = [drill for drill in drills if drill.failure]
    assert doomed == drills[: len(doomed)] != []
    assert all(advance(alone(CLONE, circuit, drill.start), len(drill.path)) for drill in doomed)
    assert not any(advance(alone(Scripted("expert"), circuit, d.start), 90) for d in drills)
    assert len({drill.start.progress % circuit.track.length // 25 for drill in drills}) >= 3


def test_the_committee_disagrees_more_where_there_are_no_labels(circuit):
    source = Source(SAMPLE, CLONE.design)
    source.catch_up()
    committee = convene(CLONE, gather([source]), [circuit], 4, seed=0)
    seen = [tick.state for tick in Recording(SAMPLE).ticks()][::40]
    astray = [moving(circuit, state.progress, state.speed, 1.5, turned=0.8) for state in seen]
    known, unknown = (
        np.mean([committee.disagreement(circuit.track, s) for s in states])
        for states in (seen, astray)
    )
    assert known < committee.threshold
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
    paths = Folder(home, "x").recording_paths()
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
    before, without, again = Folder(home, "my-sample-corrected").read().rounds[-3:]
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
    folder = Folder(home, "x")
    a, b = folder.read().recordings
    folder.change(lambda old: dropping(old, [b]))
    pupil = Pupil(folder, 0)
    pupil.retrain("edit")
    assert not pupil.has_new_labels()
    folder.change(lambda old: dropping(old, [a], [b]))
    assert pupil.has_new_labels()
