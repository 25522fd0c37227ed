import csv
import os

import pytest
from distributed import LocalCluster

from corrigo.lab import plots
from corrigo.lab import runner as runner_module
from corrigo.lab.report import Page, publish
from corrigo.lab.runner import Runner, Task, code_version
from corrigo.store.atomic import write_atomically

SMALL = "compare --method bc dagger --seeds 1 --rounds 2 --round-seconds 8 --laps 1 --plain --json"


def rows_in(out):
    with (out / "results.csv").open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.mark.slow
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
    assert [row["plain"] for row in serial] == ["True"] * 4 + [""]
    assert serial[0] | {"method": "dagger"} == serial[2]
    assert (
        float(serial[4]["mean_lap_s"])
        == cli("eval sample-cloned --laps 1 --json").json["mean_lap_s"]
    )
    page = (tmp_path / "serial" / report).read_text(encoding="utf-8")
    assert (page.count('src="data:image/png'), "http" in page.split("base64")[0]) == (5, False)
    assert ("(--plain)" in page, "no rounds of equal teacher time" in page) == (True, True)
    files = sorted(path.name for path in (tmp_path / "corrigo-figures").iterdir())
    stems = "figure-1", "figure-2", "figure-3", "figure-4", "slide"
    assert files == [f"{stem}.{kind}" for stem in stems for kind in ("png", "svg")]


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


def test_a_learner_has_all_its_rounds_and_is_paired_at_equal_teacher_time(
    cli, home, hasty, tmp_path
):
    terms = "--track oval --round-seconds 3"
    cli(f"teach mine --method bc --rounds 3 --exam-laps 0 {terms}")
    cli("edit mine --round 1")
    compare = f"compare --method bc --rounds 2 --seeds 1 --laps 1 --jobs 1 --learner mine {terms}"
    cli(f"{compare} --out", out := tmp_path / "out")
    rates = {(r["method"], r["round"]): float(r["failures_per_lap"]) for r in rows_in(out)}
    assert [number for method, number in rates if method == "your mine"] == ["1", "2", "3"]
    difference = rates["your mine", "2"] - rates["bc", "2"]
    assert f"{difference:.2f} (round 2 minus round 2)" in (out / "report.html").read_text("utf-8")


def test_the_slide_names_the_methods_the_teacher_and_the_trainer(cli, hasty, tmp_path):
    terms = "--plain --teacher rusher --track wild:3 --rounds 2 --round-seconds 3 --laps 1"
    assert cli(f"compare {terms} --seeds 1 --jobs 1 --out", tmp_path).status == 0
    slide = (tmp_path / "corrigo-figures" / "slide.svg").read_text("utf-8")
    own = cli("eval rusher --track wild:3 --laps 1 --json").json["failures_per_lap"]
    assert {float(row["teacher_failures_per_lap"]) for row in rows_in(tmp_path)} == {own}
    for words in ("Behaviour cloning", "DAgger", "rusher (simulated player)", "Trainer: plain"):
        assert words in slide
    assert f"The teacher itself: {own:.2f}" in slide


def test_a_library_that_is_not_installed_stops_no_run(tmp_path, monkeypatch):
    monkeypatch.setattr(runner_module, "LIBRARIES", ("numpy", "not-installed"))
    versions = runner_module._library_versions.__wrapped__
    monkeypatch.setattr(runner_module, "_library_versions", versions)
    assert Runner(tmp_path, jobs=1)([Task("run", sorted, ([{"value": 1}],))]) == [{"value": 1}]


def test_an_interrupted_study_gives_the_unbroken_result(tmp_path):
    interruptions = [KeyboardInterrupt]

    def work(number):
        if number == 1 and interruptions:
            raise interruptions.pop()
        return [{"value": number / 3}]

    def make(runner):
        return Page("", "", runner([Task("run", work, (n,)) for n in range(3)]))

    with pytest.raises(KeyboardInterrupt):
        publish(make, Runner(tmp_path / "broken", jobs=1))
    for name in ("broken", "whole"):
        publish(make, Runner(tmp_path / name, jobs=1))
    assert rows_in(tmp_path / "broken") == rows_in(tmp_path / "whole") != []


def test_a_second_command_with_the_same_out_is_told_why_it_must_wait(cli, tmp_path):
    with Runner(tmp_path).claim():
        assert "Another command is writing" in cli("study explore --quick --out", tmp_path).err


def test_two_writers_of_one_file_both_finish(tmp_path, monkeypatch):
    others = [lambda: write_atomically(tmp_path / "file", b"second")]
    monkeypatch.setattr(os, "fsync", lambda _: others and others.pop()())
    write_atomically(tmp_path / "file", b"first")
    assert [path.read_bytes() for path in tmp_path.iterdir()] in ([b"first"], [b"second"])


def test_a_scheduler_without_corrigo_gives_one_message(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("distributed.Client.run_on_scheduler", lambda *args: None)
    with LocalCluster(n_workers=0, dashboard_address=None) as cluster:
        said = cli(f"study explore --quick --scheduler {cluster.scheduler_address} --out", tmp_path)
    assert (said.status, "scheduler has no Corrigo" in said.err) == (2, True)


@pytest.mark.parametrize("most", [0, 0.03, 0.7, 1, 4.9, 23, 900])
def test_the_failure_axis_has_a_tick_close_above_every_value(most):
    plots.per_lap_axis(axes := plots.panels(1)[0], [0, most])
    ticks = [float(label.get_text().replace(",", "")) for label in axes.get_yticklabels()]
    assert most < ticks[-1] == axes.get_ylim()[1] <= max(0.2, most * (2.5 if most < 50 else 10))
    assert ticks[0] == 0
    assert 3 <= len(ticks) <= 11


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("name", "is_drawn"), [("Überholen", True), ("\U000fabcd克隆", False)])
def test_a_name_is_drawn_or_else_is_spelt_out_under_the_figure(tmp_path, name, is_drawn):
    axes, page = plots.panels(1), Page("", "", [])
    plots.curves(axes[0], [{"m": name, "round": 1, "y": 1}], "m", "round", "y")
    page.figure(axes)
    assert axes[0].get_legend().get_texts()[0].get_text() == (name if is_drawn else "[1]")
    assert (f"[1] is {name}" in page.write(tmp_path).read_text("utf-8")) != is_drawn
