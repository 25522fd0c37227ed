"""What a released Corrigo stored must open whole in every later one."""

import json
import shutil

import numpy as np
import pytest
import torch
from msgspec.structs import replace

import corrigo
from corrigo.drivers.onnx_file import open_onnx
from corrigo.drivers.policy import MixturePolicy, load_policy
from corrigo.lab.experiment.results import read_result
from corrigo.learn.data.labels import read_labels
from corrigo.learn.learner_trainer import LearnerTrainer
from corrigo.run.replay import check
from corrigo.store.home import Home
from corrigo.store.learners.pack import unpack
from corrigo.store.learners.recipe import ALL_AIDS
from corrigo.store.learners.roster import find_round
from corrigo.store.lines import PutBack
from corrigo.store.progress import progress_file
from corrigo.store.recording import Recording
from corrigo.store.settings import Key, settings_file
from corrigo.tracks.catalog import load_track
from tests.helpers import FIXTURES

FIRST = Home(FIXTURES / "format-1")
FIFTH = Home(FIXTURES / "format-5")


def test_format_1_recordings_keep_their_ticks_and_labels():
    labels = [read_labels(Recording(path)) for path in FIRST.recording_paths()]
    assert [(each.ticks, each.count) for each in labels] == [(30, 30), (30, 30), (54, 10)]
    assert False not in [check(Recording(path)).matches for path in FIRST.recording_paths()]


@pytest.mark.parametrize("name", ["car", "quad"])
def test_format_1_learners_still_do_what_they_were_taught(name):
    store, round_ = find_round(FIRST, name)
    recording = Recording(store.recording_paths()[0])
    driver = load_policy(store, round_).on(recording.track)
    for tick in recording.ticks():
        assert driver.act(tick.state) == pytest.approx(tick.action, abs=0.25)


ACTIONS = json.loads((FIXTURES / "actions.json").read_text())


@pytest.mark.parametrize("name", ACTIONS)
def test_released_learners_give_the_actions_that_they_gave_then(name):
    home, step = (FIRST, 12) if name in ("car", "quad") else (Home(FIXTURES / "format-2"), 30)
    layers = torch.nn.Linear(28, 8), torch.nn.ReLU(), torch.nn.Linear(8, 2)
    module = torch.nn.Sequential(*layers) if name == "own" else None
    policy = corrigo.load_policy(name, module=module, home=home.root)
    path = policy.store.recording_paths()[0] if home == FIRST else home.recordings / "bends.jsonl"
    recording = Recording(path)
    actions = [policy.on(recording.track).act(tick.state) for tick in recording.ticks()][::step]
    assert np.array(actions) == pytest.approx(np.array(ACTIONS[name]), abs=1e-4)


def test_a_format_1_track_keeps_every_feature():
    track = load_track(str(FIRST.root / "track.toml"))
    assert track.spec == Recording(FIRST.recording_paths()[0]).track.spec
    assert (track.open.sum(axis=1).tolist(), track.grip.min()) == ([20, 0], 0.5)
    assert track.spec.obstacles[0].period_s == 8


def test_format_1_settings_are_kept():
    settings = settings_file(FIRST).read()
    assert (settings.reaction_ms, settings.keys) == (320, {"left": Key(13, "J")})


def test_format_2_settings_progress_and_a_packed_mixture_are_kept(home):
    second = Home(FIXTURES / "format-2")
    settings, progress = settings_file(second).read(), progress_file(second).read()
    assert (settings.volume, settings.shake, settings.full_screen) == (0.2, False, True)
    assert (progress.medals, progress.steps) == ({1: "gold", 2: "bronze"}, {3: 1})
    assert (progress.last.track.name, progress.learners) == ("kite", {"graduate": "mix"})
    store = unpack(second.root / "mix.corrigo", home)
    last = store.read().rounds[-1]
    assert last.mixture == pytest.approx([1 / 1.9, 0.9 / 1.9])
    assert isinstance(load_policy(store, last), MixturePolicy)


def test_a_format_1_learner_and_settings_survive_being_changed(home):
    shutil.copytree(FIRST.root, home.root)
    settings_file(home).change(lambda old: replace(old, volume=0))
    (store := find_round(home, "car")[0]).change(lambda old: old)
    assert settings_file(home).read() == replace(settings_file(FIRST).read(), volume=0)
    assert store.read() == replace(find_round(FIRST, "car")[0].read(), format=7)


@pytest.mark.parametrize("name", ["aligned", "own"])
def test_format_3_learners_give_the_actions_that_they_gave_then(name):
    third = Home(FIXTURES / "format-3")
    policy = corrigo.load_policy(name, home=third.root)
    recording = Recording(policy.store.recording_paths()[0])
    actions = [policy.on(recording.track).act(tick.state) for tick in recording.ticks()][::10]
    then = json.loads((third.root / "actions.json").read_text())[name]
    assert np.array(actions) == pytest.approx(np.array(then), abs=1e-4)
    assert (policy.store.problems(), settings_file(third).read().whole_laps) == ([], True)
    assert read_labels(Recording(recording.path)).count == (25 if name == "own" else 30)


def test_format_4_learners_format_2_progress_and_the_first_hand_in_files_are_kept(tmp_path):
    fourth = Home(FIXTURES / "format-4")
    learner, progress = find_round(fourth, "pip")[0].read(), progress_file(fourth).read()
    assert (learner.paint, [track.name for track in learner.tracks]) == ("red", ["oval"])
    record = progress.record("career:orchard")
    assert (record.stars, record.race_time_s, progress.told) == ({"clean"}, 35.5, {"exam"})
    recording = Recording(fourth.recording_paths()[0])
    assert (recording.header.tags, recording.header.vehicle.rays.count) == ({"try": "2"}, 6)
    facts, packs = read_result(fourth.root / "participant.corrigo")
    assert (facts.participant, [*packs]) == (3, ["bc", "takeover"])
    (tmp_path / "bc.corrigo").write_bytes(packs["bc"])
    assert unpack(tmp_path / "bc.corrigo", Home(tmp_path)).read().rounds
    exported = open_onnx(fourth.root / "pip.onnx", [])
    for policy in (exported, corrigo.load_policy("pip", home=fourth.root)):
        assert policy(np.ones(28, "f")) == pytest.approx((0.28, 0.28), abs=1e-5)


def test_a_policy_that_the_third_release_exported_still_drives():
    score = corrigo.examine(FIXTURES / "format-3" / "exported.onnx", "oval", laps=1)
    assert score.failures == 0


def test_a_format_2_recording_keeps_its_plainness_and_its_put_back():
    (path,) = FIFTH.recording_paths()
    recording = Recording(path)
    assert (recording.header.format, recording.header.plain) == (2, True)
    assert PutBack(behind=True) in recording.read_on()
    assert check(Recording(path)).matches is not False


def test_a_format_5_learner_keeps_its_recipe_its_digest_and_its_actions():
    store, round_ = find_round(FIFTH, "plain")
    recipe, trainer = store.read().recipe, LearnerTrainer(store)
    assert (recipe.seed, recipe.is_plain, recipe.randomization.grip) == (7, True, 0.1)
    assert (round_.recipe, round_.labels, store.problems()) == (recipe, 30, [])
    dataset = trainer.dataset()
    assert (dataset.digest(), trainer.has_changed(dataset)) == (round_.digest, False)
    assert (*dataset.seconds_by_track,) == (*round_.seconds_by_track,) == recipe.focus
    recording = Recording(store.recording_paths()[0])
    driver = load_policy(store, round_).on(recording.track)
    actions = [driver.act(tick.state) for tick in recording.ticks()][::10]
    then = json.loads((FIFTH.root / "actions.json").read_text())["plain"]
    assert np.array(actions) == pytest.approx(np.array(then), abs=1e-4)


def test_an_aided_format_5_learner_gets_the_newer_aids_but_its_rounds_never_had_them(home):
    shutil.copytree(FIFTH.root, home.root)
    store = find_round(home, "plain")[0]
    stored = json.loads(store.file.read_text())
    for recipe in (stored["recipe"], stored["rounds"][0]["recipe"]):
        recipe["aids"] = dict.fromkeys(recipe["aids"], True)
    store.file.write_text(json.dumps(stored))
    store.change(lambda old: old)
    then = store.read().rounds[0].recipe.aids
    assert (store.read().recipe.aids, then.recovery, then.timing) == (ALL_AIDS, True, False)


def test_a_format_6_learner_keeps_what_it_learnt_alone_apart_from_what_it_was_taught():
    sixth = Home(FIXTURES / "format-6")
    store = find_round(sixth, "alone")[0]
    learner = store.read()
    assert [(x.method_in_full(), x.finetuned_steps) for x in learner.rounds] == [
        ("bc", 0),
        ("finetune", 60_000),
    ]
    assert (learner.recipe.aids, learner.best_taught.round, store.problems()) == (ALL_AIDS, 1, [])
    then = json.loads((sixth.root / "actions.json").read_text())["alone"]
    action = corrigo.load_policy("alone@2", home=sixth.root)(np.ones(28, "f"))
    assert action == pytest.approx(then, abs=1e-4)


def test_a_format_7_learner_a_race_of_format_3_and_format_3_progress_are_kept():
    seventh = Home(FIXTURES / "format-7")
    learner, progress = find_round(seventh, "passer")[0].read(), progress_file(seventh).read()
    assert (learner.body, learner.paint, learner.recipe.randomization.traffic) == (
        "pickup",
        "lime",
        6,
    )
    then = json.loads((seventh.root / "actions.json").read_text())["passer"]
    race = Recording(seventh.recordings / "race.jsonl")
    driver = corrigo.load_policy("passer", home=seventh.root).on(race.track)
    actions = [driver.act(tick.state) for tick in Recording(race.path).ticks()][::5]
    assert np.array(actions) == pytest.approx(np.array(then), abs=1e-4)
    assert (progress.record("career:orchard").place, progress.trophies) == (
        2,
        {"Harvest Cup": "silver"},
    )
    assert (race.header.mode, len(read_labels(race).bumped_at)) == ("race", 1)
    assert {len(tick.state.others) for tick in Recording(race.path).ticks()} == {2}
    assert check(Recording(race.path)).matches is not False
