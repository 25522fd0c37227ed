import csv
import os

import pytest
from distributed import LocalCluster

from corrigo.lab import plots
from corrigo.lab.report import Page, publish
from corrigo.lab.runner import Runner, Task, code_version

SMALL = "compare --method bc dagger --seeds 1 --rounds 2 --round-seconds 8 --laps 1 --plain --json"


def rows_in(out):
    with (out / "results.csv").open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_a_cluster_gives_the_numbers_of_a_serial_run_and_of_eval(cli, tmp_path):
    report = cli(f"{SMALL} --jobs 1 --learner sample-cloned --out", tmp_path / "serial").json[
        "report"
    ]
    with LocalCluster(n_workers=1, threads_per_worker=1, dashboard_address=None) as cluster:
        cli(
            f"{SMALL} --learner sample-cloned --scheduler {cluster.scheduler_address} --out",
            tmp_path,
        )
    serial = rows_in(tmp_path / "serial")
    assert serial == rows_in(tmp_path)
    assert [row["method"] for row in serial] == [
        "bc",
        "bc",
        "dagger",
        "dagger",
        "your sample-cloned",
    ]
    assert serial[0] | {"method": "dagger"} == serial[2]
    assert (
        float(serial[4]["mean_lap_s"])
        == cli("eval sample-cloned --laps 1 --json").json["mean_lap_s"]
    )
    page = (tmp_path / "serial" / report).read_text(encoding="utf-8")
    assert (page.count('src="data:image/png'), "http" in page.split("base64")[0]) == (4, False)
    files = sorted(path.name for path in (tmp_path / "corrigo-figures").iterdir())
    assert files == [f"figure-{n}.{kind}" for n in (1, 2, 3, 4) for kind in ("png", "svg")]


def test_a_failed_run_is_reported_and_a_rerun_does_only_what_is_missing(tmp_path):
    ran = []

    def work(number):
        ran.append(number)
        return [{"name": "=1+1", "value": 1 / (number - 1 + len(ran) // 4)}]

    def make(runner):
        return Page("<b>", "", runner([Task(f"run {n}", work, (n,)) for n in range(3)]))

    page = publish(make, Runner(tmp_path, jobs=1)).read_text()
    assert ("run 1: ZeroDivisionError" in page, "<b>" in page) == (True, False)
    assert [row["name"] for row in rows_in(tmp_path)] == ["'=1+1"] * 2
    assert "ZeroDivisionError" not in publish(make, Runner(tmp_path, jobs=1)).read_text()
    assert (ran, len(rows_in(tmp_path))) == ([0, 1, 2, 1], 3)


def test_results_of_other_code_are_never_served(tmp_path, monkeypatch):
    answers = iter("ab")

    def results():
        return Runner(tmp_path, jobs=1)([Task("run", lambda: [{"value": next(answers)}], ())])

    assert results() == results() == [{"value": "a"}]
    (tmp_path / "trainer.py").write_text("STEPS = 5")
    monkeypatch.setattr("corrigo.shipped.__file__", str(tmp_path / "shipped.py"))
    monkeypatch.setattr("corrigo.lab.runner.code_version", code_version.__wrapped__)
    assert results() == [{"value": "b"}]


@pytest.mark.parametrize(("seeds", "bands"), [(4, 0), (5, 1)])
def test_a_band_is_drawn_only_from_five_seeds_on(seeds, bands):
    rows = [{"m": "a", "round": r, "y": r + seed} for r in (1, 2) for seed in range(seeds)]
    plots.curves(axes := plots.panels(1)[0], rows, "m", "round", "y")
    dots, *drawn = axes.collections
    assert (len(dots.get_offsets()), len(drawn)) == (2 * seeds, bands)


def test_a_killed_worker_loses_no_finished_run(tmp_path):
    finished = Task("fine", sorted, ([{"value": 1}],))
    Runner(tmp_path, jobs=1)([finished])
    runner = Runner(tmp_path, jobs=2)
    assert (runner([finished, Task("doomed", os._exit, (1,))]), len(runner.failed)) == (
        [{"value": 1}],
        1,
    )


@pytest.mark.parametrize(
    ("options", "cause"), [("--method daggr", "dagger"), ("", "not from Corrigo")]
)
def test_a_wrong_method_or_somebody_elses_results_are_refused(cli, tmp_path, options, cause):
    (tmp_path / "results.csv").write_text("mine")
    assert cause in cli(f"compare {options} --out", tmp_path).err
    assert (tmp_path / "results.csv").read_text() == "mine"
