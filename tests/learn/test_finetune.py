import datetime
import shutil
from dataclasses import replace

import numpy as np
import pytest

import corrigo
from corrigo.career.daily import daily
from corrigo.career.entry import Entry
from corrigo.drivers.onnx_file import open_onnx
from corrigo.drivers.policy import load_policy
from corrigo.drivers.teachers import teacher_for
from corrigo.learn.config import TeachingConfig
from corrigo.learn.course import teach
from corrigo.learn.learner_trainer import LearnerTrainer
from corrigo.learn.methods.bc import BehaviourCloning
from corrigo.learn.methods.finetune import Checkpoint, Finetune, best_of
from corrigo.learn.methods.takeover import Takeover
from corrigo.learn.practice import worlds_like
from corrigo.learn.training.rollouts import hold
from corrigo.run.exam import examine
from corrigo.run.seeds import Stream
from corrigo.store.home import Home
from corrigo.store.learners.config import config_for
from corrigo.store.learners.recipe import Recipe
from corrigo.store.learners.roster import named
from corrigo.tracks.catalog import Catalog, load_track
from corrigo.world.batch import RefereedBatch
from corrigo.world.physics import World
from corrigo.world.referee import Score
from corrigo.world.vehicles.car import Car
from tests.helpers import moving, slow_but

ROADS = tuple(load_track(f"random:{seed}") for seed in range(2))
UNSEEN = [World(load_track(f"random:{seed}"), Car()) for seed in range(20, 26)]
OVAL = "--track oval --loss mse"
BRIEFLY = "--method finetune --round-steps 60000 --exam-laps 1"


@pytest.fixture(scope="module")
def finetuned(tmp_path_factory):
    """Round 1 is a demonstration by `tapper`, and round 2 has trained alone."""
    store = named(Home(tmp_path_factory.mktemp("finetuned")), "x")
    store.create(config_for(Car()))
    shown = TeachingConfig(BehaviourCloning(), ROADS, rounds=1, round_seconds=40, exam_laps=4)
    teach(LearnerTrainer(store), shown, teacher_for("tapper"))
    teach(LearnerTrainer(store), replace(shown, method=Finetune(600_000), rounds=2))
    return store


@pytest.fixture
def store(finetuned, home):
    shutil.copytree(finetuned.home.root, home.root)
    return named(home, "x")


@pytest.fixture
def brief(monkeypatch, hasty):
    for name, value in {"TRAINING_TRACKS": 2, "EXAM_TRACKS": 1, "EXAM_LAPS": 1}.items():
        monkeypatch.setattr(f"corrigo.learn.methods.finetune.{name}", value)


def race_time(store, number):
    policy = load_policy(store, store.read().rounds[number - 1])
    return examine(policy, UNSEEN, 3, Stream.TEST, 0).score.race_time_s


@pytest.mark.slow
def test_training_alone_makes_it_faster_and_correcting_afterwards_keeps_that(store):
    more = TeachingConfig(Takeover(), (load_track("wild:1"),), rounds=3, round_seconds=15)
    teach(LearnerTrainer(store), replace(more, exam_laps=0, search_effort=1), teacher_for("tapper"))
    taught, alone, corrected = store.read().rounds
    assert max(race_time(store, 2), race_time(store, 3)) < 0.9 * race_time(store, 1)
    assert alone.teacher_seconds == taught.teacher_seconds == corrected.teacher_seconds - 15
    dataset = LearnerTrainer(store).dataset()
    with_its_actions, without = (dataset.samples(Recipe(), rounds) for rounds in (set(), {2}))
    assert len(without) < len(with_its_actions)
    assert alone.sha256 != corrected.sha256
    assert [x.method_in_full() for x in store.read().rounds] == [
        "bc",
        "finetune",
        "takeover+finetune",
    ]


def test_later_labels_still_change_what_a_finetuned_learner_does(store):
    def throttle(number):
        driver = load_policy(store, store.read().rounds[number - 1]).on(oval.track)
        return np.mean([driver.act(moving(oval, metres, 9))[1] for metres in range(0, 200, 10)])

    oval = World(load_track("oval"), Car())
    corrigo.teach("x", method="bc", teacher=creep, track="oval", rounds=3, home=store.home.root)
    assert throttle(3) < throttle(2) - 0.5


def creep(seen):
    return 1.5 * (seen[4] - seen[14]), 8 - seen[19]


@pytest.mark.usefixtures("hasty")
def test_dropping_what_it_was_taught_drops_what_it_learnt_alone_until_that_is_restored(cli, store):
    rounds = cli("edit x --json --drop", store.read().recordings[0]).json["rounds"]
    assert [each["finetuned_steps"] for each in rounds] == [0, 600_000, 0]
    assert store.read().best.round == 3
    cli("edit x --restore", store.read().recordings[0])
    assert store.read().rounds[3].sha256 == store.read().rounds[1].sha256


def test_such_a_round_is_named_wherever_it_goes(cli, store, tmp_path):
    assert store.read().best.round == 2
    cli("pack x --out", tmp_path / "x.corrigo")
    for command in (("list",), ("eval x --laps 1",), ("eval --laps 1", tmp_path / "x.corrigo")):
        assert "trained alone" in cli(*command).out
    cli("export onnx x --out", tmp_path / "x.onnx")
    assert open_onnx(tmp_path / "x.onnx", []).origin.method == "finetune"
    assert store.read().method_behind(store.read().best) == "finetune"
    refused = cli("compare --method bc finetune --out", tmp_path / "compared")
    assert (refused.status, "not imitation" in refused.err) == (2, True)


@pytest.mark.usefixtures("hasty")
def test_a_cup_or_a_daily_sets_training_alone_aside_and_teaching_elsewhere_takes_it_up(store):
    entry = Entry.of(event := daily(datetime.date(2027, 1, 2)), store)
    assert (store.read().best.round, entry.round.round) == (2, 1)
    spell = replace(entry.setup.teaching(BehaviourCloning()), rounds=3, round_seconds=3)
    teach(LearnerTrainer(store), spell, teacher_for("keys"))
    assert [each.is_finetuned for each in store.read().rounds] == [False, True, False]
    assert Entry.of(event, store).round.round in (1, 3)
    teach(
        LearnerTrainer(store), replace(spell, rounds=4, imitation_only=False), teacher_for("keys")
    )
    assert store.read().rounds[3].is_finetuned


@pytest.mark.usefixtures("brief")
@pytest.mark.parametrize("kind", slow_but([OVAL, "--track cavern"], OVAL))
def test_the_command_adds_rounds_without_teacher_time_that_can_be_made_again(cli, home, kind):
    cli(f"teach x --method bc --rounds 1 --round-seconds 5 --exam-laps 1 {kind}")
    rounds = cli(f"teach x {BRIEFLY} --rounds 3 --track random:4 --json").json["rounds"]
    facts = [(x["method"], x["teacher_seconds"], x["finetuned_steps"]) for x in rounds]
    assert facts == [("bc", 5, 0), ("finetune", 5, 60_000), ("finetune", 5, 120_000)]
    kept, again = (f("x@3", home=home.root).weights for f in (corrigo.load_policy, corrigo.remake))
    assert all(np.array_equal(kept[key], again[key]) for key in kept)


@pytest.mark.usefixtures("brief")
def test_a_learner_that_cannot_train_alone_is_told_why(cli, home):
    untaught = cli(f"teach x {BRIEFLY}")
    assert (untaught.status, "Teach it first" in untaught.err) == (2, True)
    assert not named(home, "x").exists()
    cli("teach x --method smile --track oval --rounds 2 --round-seconds 2 --exam-laps 0")
    assert "is a mixture" in cli(f"teach x {BRIEFLY} --rounds 3").err


def test_the_checkpoint_that_is_kept_never_buys_pace_with_many_failures():
    def checkpoint(done, failures, lap_s):
        return Checkpoint(done, {}, Score(100, failures, 0, 0, failures / 100, lap_s))

    safe, stuck = checkpoint(0.5, 0, 36.0), checkpoint(0, 0, None)
    assert best_of([stuck, checkpoint(0.2, 0, 40.0), safe, checkpoint(1, 10, 32.0)]) is safe


def test_it_practises_on_tracks_of_its_own_kind_and_size_that_nobody_can_type():
    given = [load_track("wild:1:9"), load_track("circuit")]
    hard, plain = (x.track for x in worlds_like([World(x, Car()) for x in given], 2))
    assert (len(hard.spec.obstacles), len(plain.spec.obstacles)) == (4, 0)
    with pytest.raises(corrigo.UserError):
        load_track(hard.name)
    big = Catalog(scale=2).reshaped(given[1], size=2).track
    assert worlds_like([World(big, Car())], 1)[0].track.size == 2


def test_a_held_action_stops_at_its_runs_failure_and_the_others_go_on(oval):
    starts = moving(oval, 0, 20), moving(oval, 0, 20, turned=1.5)
    batch = RefereedBatch.of((oval, start) for start in starts)
    gained_m, failed = hold(batch, np.zeros((2, 2), "f"), 15)
    assert (failed.tolist(), batch.tallies["failures"].tolist()) == ([False, True], [0, 1])
    assert gained_m == pytest.approx([9.8, 0.3], abs=0.4)
    assert batch.state(1).speed == 0
