import json
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import safetensors.numpy

from corrigo.drivers.policy import load_policy
from corrigo.errors import UserError
from corrigo.learn.training.supervised import new_module
from corrigo.store.home import SHIPPED, find_home
from corrigo.store.learners.config import config_for
from corrigo.store.learners.learner import Exam, Round
from corrigo.store.learners.roster import find_round, named, teachable
from corrigo.store.learners.store import LearnerStore
from corrigo.world.referee import Lap, Score
from corrigo.world.vehicles.car import Car
from tests.helpers import SAMPLE

FACTS = Round(0, "bc", 1, 1.0, (), None, "")


def random_weights(config, seed):
    return new_module(config, seed).weights()


def exam(track, failures, lap_s=40):
    return Exam((track,), Score.of(10, [Lap(30 * lap_s, Counter(crash=failures))], []))


WEIGHTS = random_weights(config_for(Car()), 0)


def taught(home, *exams):
    store = LearnerStore(home, "pat")
    store.create(config_for(Car()))
    for each in exams:
        number = store.add_round(WEIGHTS, FACTS).round
        store.add_exams({number: exam(*each)} if each else {})
    return store


def test_a_name_means_the_best_round_and_ties_go_to_the_later(home):
    taught(home, ("oval", 5), ("oval", 1), ("oval", 1), ("oval", 2))
    assert [find_round(home, name)[1].round for name in ("pat", "PAT", "pat@1")] == [3, 3, 1]


def test_of_two_rounds_with_as_few_failures_the_faster_is_the_best(home):
    assert taught(home, ("oval", 1, 39), ("oval", 1, 41), ("oval", 2, 30)).read().best.round == 1


def test_a_last_round_is_not_passed_over_before_its_exam(home):
    assert taught(home, ("oval", 0), None).read().best.round == 2


def test_an_exam_on_an_easier_track_does_not_keep_an_old_round_the_best(home):
    assert taught(home, ("oval", 0), ("circuit", 9), ("circuit", 4)).read().best.round == 3


def test_two_writers_at_once_lose_no_round(home):
    store = taught(home)
    weights = [random_weights(config_for(Car()), seed) for seed in range(12)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda each: store.add_round(each, FACTS), weights))
    rounds = store.read().rounds
    assert len({store.weights(round_)["dense0.weight"].tobytes() for round_ in rounds}) == 12


def test_a_full_disk_leaves_the_learner_as_it_was(home, monkeypatch):
    store = taught(home, ("oval", 1))
    before = store.read()

    def full(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(OSError, match="No space"):
        store.add_exams({1: exam("other", 0)})
    assert store.read() == before
    assert not list(store.path.glob("*.part"))


def test_transposed_weights_are_kept_as_they_are(home):
    store, turned = taught(home), np.arange(6, dtype=np.float32).reshape(2, 3).T
    assert np.array_equal(store.weights(store.add_round({"w": turned}, FACTS))["w"], turned)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda data: data[:-9] + b"\x01" + data[-8:], "checksum"),
        (lambda data: data[:100], "damaged"),
        (lambda data: b"", "damaged"),
        (lambda data: safetensors.numpy.save({"view_mean": np.float32([np.nan])}), "not finite"),
    ],
)
def test_bad_weights_are_refused_with_the_cause(home, damage, cause):
    path = taught(home, ("oval", 0)).weights_path(1)
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(UserError, match=f"round-1.safetensors.*{cause}"):
        load_policy(*find_round(home, "pat"))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda learner: learner.update(format=99), "newer"),
        (lambda learner: learner.update(recordings=["../../x.jsonl"]), "recordings"),
        (lambda learner: learner["design"].update(model="linear"), "do not fit"),
        (lambda learner: learner["design"]["sensor"].update(version=99), "version 99"),
        (lambda learner: learner["rounds"][0].update(round=7), "numbered"),
    ],
)
def test_a_bad_learner_file_is_refused_with_the_cause(home, change, cause):
    file = taught(home, ("oval", 0)).file
    learner = json.loads(file.read_text())
    change(learner)
    file.write_text(json.dumps(learner))
    with pytest.raises(UserError, match=cause):
        load_policy(*find_round(home, "pat"))


@pytest.mark.parametrize("name", ["../up", "a/b", "a\\b", "", ".", "x.", "CON", "keys", "a" * 41])
def test_a_name_cannot_leave_the_home_or_clash(home, name):
    with pytest.raises(UserError, match="cannot be a learner's name"):
        named(home, name)


def test_teaching_a_shipped_learner_makes_a_whole_copy(home):
    shipped = named(home, "sample-corrected")
    copy = teachable(home, shipped)
    assert (shipped.home, copy.home, copy.read().shipped) == (SHIPPED, home, False)
    assert copy.read().rounds == shipped.read().rounds
    assert [path.read_bytes() for path in copy.recording_paths()] == [
        path.read_bytes() for path in shipped.recording_paths()
    ]
    assert teachable(home, shipped) != copy


def test_a_recording_brought_home_never_replaces_one_of_the_same_name(home):
    store, mine = taught(home), home.recordings / SAMPLE.name
    home.recordings.mkdir()
    mine.write_text("mine")
    store.add_recordings(SAMPLE)
    store.add_recordings(SAMPLE)
    assert mine.read_text() == "mine"
    assert [path.read_bytes() for path in store.recording_paths()] == [SAMPLE.read_bytes()]


def test_the_home_is_the_option_then_the_variable_then_the_checkout(tmp_path, monkeypatch):
    assert find_home() == SHIPPED
    monkeypatch.setenv("CORRIGO_HOME", str(tmp_path / "variable"))
    assert find_home().root.name == "variable"
    assert find_home(tmp_path / "option").root.name == "option"
