import itertools
import math
from functools import partial

import numpy as np
import pytest

from corrigo.drivers.policy import MixturePolicy, load_policy
from corrigo.learn.analysis.troubles import Trouble, search_for_troubles
from corrigo.learn.config import TeachingConfig
from corrigo.learn.data.edits import dropping
from corrigo.learn.learner_trainer import LearnerTrainer
from corrigo.learn.methods.ask import Ask
from corrigo.learn.methods.bc import Editing
from corrigo.learn.methods.drill import tries_at
from corrigo.learn.rounds import fit
from corrigo.run.exam import alone, picking_laps, silent
from corrigo.run.replay import check
from corrigo.run.solo import Solos, Until
from corrigo.store.home import SHIPPED
from corrigo.store.learners.learner import Learner
from corrigo.store.learners.roster import find_round, named
from corrigo.store.learners.store import LearnerStore
from corrigo.store.lines import Called, Lapped
from corrigo.store.recording import Recording
from corrigo.tracks.spec import Ice
from corrigo.world.physics import World
from corrigo.world.vehicles.car import Car
from tests.helpers import SAMPLE, advance, moving, ring, slow_but

CLONE = load_policy(*find_round(SHIPPED, "sample-cloned"))


def test_troubles_are_failures_first_and_the_policy_meets_each_again_from_its_lead_up(circuit):
    troubles = search_for_troubles(
        CLONE, Learner(config=CLONE.config), TeachingConfig(None, (circuit.track,)), 0, silent
    ).troubles[:6]
    doomed = [trouble for trouble in troubles if trouble.failure]
    assert troubles[0] in doomed
    assert all(advance(alone(CLONE, circuit, trouble.before(3)), 90) for trouble in doomed)
    assert len({each.progress % circuit.track.length // 25 for each in troubles}) >= 2


def test_the_ensemble_disagrees_more_where_there_are_no_labels(circuit):
    pupil, ask = LearnerTrainer(CLONE.store), Ask(calls_per_lap=4)
    ensemble = ask.prepare(CLONE, pupil, TeachingConfig(ask, (circuit.track,)), 0, silent)
    seen = [tick.state for tick in Recording(SAMPLE).ticks()][::40]
    astray = [moving(circuit, state.progress, state.speed, 1.5, turned=0.8) for state in seen]
    known, unknown = (
        np.mean([ensemble.disagreement(circuit.track, s) for s in states])
        for states in (seen, astray)
    )
    assert known < ensemble.threshold
    assert unknown > 1.2 * known


@pytest.mark.parametrize("track", slow_but(["circuit", "chimney"], "circuit"))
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
    args = LearnerTrainer(store), TeachingConfig(Editing()), None, [], silent
    assert [bool(fit(*args)) for _ in range(2)] == [True, False]
    store.change(lambda old: dropping(old, [a], [b]))
    assert fit(*args)


def trouble_on(world, progress, speed):
    """Seven seconds at a steady speed, which end in a crash here."""
    path = (moving(world, progress - speed * tick / 30, speed) for tick in reversed(range(210)))
    return Trouble(world.track, tuple(path), "crash", -math.inf)


def test_a_drill_hands_over_on_the_dry_road_before_ice_and_each_retry_is_earlier_or_slower():
    world = World(ring(60, 10, ice=(Ice(150, 200, 0.4),)), Car())
    tries = list(tries_at(trouble := trouble_on(world, 195, 18)))
    assert all(trouble.before(lead_s).progress < 150 - 18 for lead_s, _ in tries)
    assert all(b[0] > a[0] or b[1] < a[1] for a, b in itertools.pairwise(tries))


def test_correct_cuts_to_the_troubles_unless_whole_laps_are_asked_for(cli, home, hasty):
    def corrected_share(name, options=""):
        named(home, "sample-cloned").copy_to(store := named(home, name))
        timing = "--track wild:1 --rounds 2 --round-seconds 30 --exam-laps 0"
        cli(f"teach {name} --method takeover --teacher tapper {timing} {options}")
        ticks = [tick for path in store.recording_paths()[1:] for tick in Recording(path).ticks()]
        return np.mean([any(tick.control) for tick in ticks]), len(store.read().recordings) - 1

    (cut, clips), (whole, runs) = corrected_share("cut"), corrected_share("whole", "--whole-laps")
    assert (clips >= 5, runs) == (True, 1)
    assert cut > 1.3 * whole


@pytest.mark.parametrize(
    ("options", "cuts"),
    [("--teacher tapper", True), ("--teacher tapper --plain", False), ("--teacher expert", False)],
)
def test_dagger_cuts_to_troubles_only_for_a_keyboard_teacher(cli, home, hasty, options, cuts):
    named(home, "sample-cloned").copy_to(store := named(home, "x"))
    cli(f"teach x --rounds 2 --round-seconds 10 --exam-laps 0 {options}")
    paths = store.recording_paths()[1:]
    assert (len(paths) > 1) == cuts
    assert not any(any(tick.control) for path in paths for tick in Recording(path).ticks())


def test_retraining_with_no_new_labels_gives_the_same_weights(cli, home, hasty):
    for _ in range(2):
        cli("train x sample.jsonl")
    first, second = LearnerStore(home, "x").read().rounds
    assert first.sha256 == second.sha256


def test_a_thorough_practice_looks_further_when_it_has_seen_no_failure(circuit, monkeypatch):
    monkeypatch.setattr("corrigo.learn.analysis.troubles.FURTHER_LAPS", 1)
    # Its first laps are cut short, so they show nothing.
    cut_short = partial(Solos, until=Until(seconds=0.3))
    monkeypatch.setattr("corrigo.learn.analysis.troubles.Solos", cut_short)
    brief, thorough = (
        search_for_troubles(
            CLONE,
            Learner(config=CLONE.config),
            TeachingConfig(None, (circuit.track,), thorough=x),
            0,
            silent,
        )
        for x in (False, True)
    )
    assert not brief.troubles
    assert thorough.troubles[0].failure


def test_a_fast_policy_is_searched_and_picked_by_many_more_laps_than_a_slow_one(circuit):
    slow = MixturePolicy([CLONE], [1])
    assert (picking_laps(CLONE, [circuit]), picking_laps(slow, [circuit])) == (70, 20)
    teaching = TeachingConfig(None, (circuit.track,))
    found = search_for_troubles(CLONE, Learner(config=CLONE.config), teaching, 0, silent)
    assert len(found.laps) == 80
