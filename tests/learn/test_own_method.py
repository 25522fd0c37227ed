"""A researcher's own method runs wherever a built-in one does."""

import csv
import dataclasses

import numpy as np
import pytest

import corrigo
from corrigo.learn.learner_trainer import LearnerTrainer
from corrigo.store.learners.recipe import Recipe
from corrigo.store.learners.roster import named
from tests.toys.least_squares import LeastSquares

TYPED = "tests.toys.least_squares:LeastSquares"


@pytest.fixture(autouse=True)
def at_home(home, monkeypatch, hasty):
    monkeypatch.setenv("CORRIGO_HOME", str(home.root))


def test_it_is_given_each_rounds_arrays_and_what_it_gives_back_drives(cli, home):
    class Noting(LeastSquares):
        def fit(self, rounds, seed):
            given.append([(len(each.labels), each.control.min()) for each in rounds])
            modules.append(super().fit(rounds, seed))
            return modules[-1]

    given, modules = [], []
    corrigo.teach("x", method=Noting, track="oval", rounds=2, round_seconds=3)
    assert given == [[(90, 1)], [(90, 1), (90, 0)]]
    assert [round_.method for round_ in named(home, "x").read().rounds] == ["Noting"] * 2
    assert corrigo.examine("x@2", laps=1).laps == pytest.approx(
        corrigo.examine(modules[1], "oval", laps=1).laps, abs=0.01
    )

    second = named(home, "x").read().recordings[1]
    assert "--method module:Noting" in cli("edit x --drop", second).err
    assert not named(home, "x").read().dropped
    cli("edit x --method", TYPED, "--drop", second)
    rounds = named(home, "x").read().rounds
    assert (len(rounds), rounds[2].sha256) == (3, rounds[0].sha256)
    assert len(corrigo.collect("x", method=Noting, teacher="expert", seconds=1).labels) == 30


@pytest.mark.slow
def test_compare_pools_it_over_seeds_at_equal_teacher_time(cli, tmp_path):
    line = f"compare --method bc {TYPED} --track oval --seeds 2 --rounds 1 --round-seconds 3"
    assert cli(line, "--laps", 1, "--jobs", 1, "--out", tmp_path).status == 0
    rows = csv.DictReader((tmp_path / "results.csv").read_text().splitlines())
    assert sorted((row["method"], row["seed"], row["teacher_seconds"]) for row in rows) == [
        (method, seed, "3.0") for method in ("LeastSquares", "bc") for seed in "01"
    ]


def test_samples_are_the_trainers_own_rows_or_plainly_the_labels(home):
    lap = corrigo.load_recording("sample.jsonl")
    labelled = ~np.isnan(lap.labels).all(axis=1)
    seen, labels, weights = corrigo.samples([lap], plain=True)
    assert np.array_equal(seen, lap.observations[labelled])
    assert (np.array_equal(labels, lap.labels[labelled]), set(weights)) == (True, {1})

    ours = LearnerTrainer(named(home, "sample-cloned")).dataset().samples(Recipe())
    aided = corrigo.samples([lap])
    assert np.array_equal(aided.labels, ours.labels)
    assert aided.weights == pytest.approx(ours.weights / ours.weights.mean())
    assert np.array_equal(aided.observations, np.hstack(ours.seen))

    relabelled = dataclasses.replace(lap, labels=lap.labels / 2)
    assert np.array_equal(corrigo.samples(relabelled, plain=True).labels, labels / 2)


def test_a_methods_own_rule_weighs_its_labels(home):
    class Trusting(corrigo.methods.Drills):
        labels = dataclasses.replace(corrigo.methods.Drills.labels, weight=30)

    def drills_share(method):
        more = corrigo.collect(
            "sample-cloned", method=method, teacher="expert", seconds=8, home=home.root
        )
        rows = corrigo.samples([corrigo.load_recording("sample.jsonl"), more])
        return rows.weights[0] / rows.weights[-1]

    assert drills_share(Trusting) == pytest.approx(20 * drills_share("drill"))


def test_a_mistake_in_it_is_one_message_with_its_line(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    code = "import corrigo\nclass M(corrigo.methods.Cloning):\n  def fit(self, *given):\n    1 / 0"
    (tmp_path / "broken_method.py").write_text(code)
    outcome = cli("teach x --method broken_method:M --track oval --round-seconds 1")
    assert (outcome.status, "broken_method.py, line 4: Zero" in outcome.err) == (2, True)
    assert "derives from one in corrigo.methods" in cli("teach x --method json:JSONDecoder").err
