"""A study's files, from `experiment` to `mark` and the exports."""

import csv
import json
from contextlib import nullcontext

import pytest

from corrigo.lab.experiment.results import read_result
from corrigo.store.learners.pack import zipped
from tests.helpers import FIXTURES, SAMPLE
from tests.lab.test_downloads import members_of, saved

PROTOCOL = """track = "oval"
demonstration_seconds = 3
condition_seconds = 1
conditions = ["bc"]
"""


def participant(number, teacher="keys"):
    members = members_of(FIXTURES / "format-4" / "participant.corrigo")
    facts = json.loads(members["participant.json"]) | {"participant": number, "teacher": teacher}
    return zipped((members | {"participant.json": json.dumps(facts).encode()}).items())


@pytest.fixture
def mark(cli, tmp_path):
    return lambda folder: cli("mark --laps 1 --jobs 1 --json --out", tmp_path / "m", folder).json


def test_an_experiment_that_is_interrupted_in_each_exam_gives_the_unbroken_file(
    cli, home, hasty, tmp_path, monkeypatch
):
    (protocol := tmp_path / "pilot.toml").write_text(PROTOCOL)
    first, second = tmp_path / "1.corrigo", tmp_path / "2.corrigo"

    def run(number, out):
        return cli(f"experiment --teacher keys --participant {number} --out", out, protocol)

    run(1, first)
    home.root.rename(tmp_path / "unbroken")
    titles = set()

    def stage(title):
        def report(done):
            if title.endswith("finding its best round") and title not in titles:
                titles.add(title)
                raise KeyboardInterrupt

        return report

    with monkeypatch.context() as patch:
        patch.setattr("corrigo.cli.output.stages", lambda: nullcontext(stage))
        assert [run(1, second).status for _ in range(3)] == [130, 130, 0]
    assert read_result(second) == read_result(first)

    first.write_bytes(participant(2))
    assert "there already" in run(1, first).err
    assert (first.read_bytes(), run(1, second).status) == (participant(2), 0)


def test_simulated_players_are_never_pooled_with_people(mark, tmp_path):
    files = {"a": participant(1), "b": participant(1, "person"), "c": participant(2, "person")}
    result = mark(saved(tmp_path / "data", files))
    problems = {row["file"]: row["problem"] for row in result["entries"]}
    assert ("simulated" in problems.pop("a"), problems) == (True, {"b": None, "c": None})
    assert max(row["participants"] for row in result["comparisons"]) == 2


def test_an_export_has_the_participants_that_mark_finds(cli, mark, tmp_path):
    first = participant(1)
    files = {
        "1.corrigo": first,
        "again/1.corrigo": first,
        "site/2.zip": participant(2),
        "site/rest.zip": zipped([("3.corrigo", participant(3))]),
        "site/cut.corrigo": first[:100],
    }
    folder = saved(tmp_path / "data", files)
    marked = {row["file"] for row in mark(folder)["entries"] if not row["problem"]}
    assert marked == {"1.corrigo", "site/2.zip", "site/rest.zip/3.corrigo"}
    said = cli("export csv --out", sheet := tmp_path / "ticks.csv", folder).err
    rows = csv.DictReader(sheet.read_text("utf-8").splitlines())
    assert {row["learner"].rpartition("/")[0] for row in rows} == {"1", "site/2", "site/rest.zip/3"}
    assert ("again/1.corrigo" in said, "cut.corrigo" in said) == (True, True)


def test_an_export_counts_a_recording_once_and_leaves_out_a_homes_bin(cli, home, tmp_path):
    whole, short = SAMPLE.read_bytes(), b"".join(SAMPLE.read_bytes().splitlines(True)[:9])
    files = {"recordings/a.jsonl": whole, "b.zip": zipped([("a.jsonl", whole)])}
    saved(home.root, files | {"bin/recordings/old.jsonl": short})
    alone, folder = (
        cli("export csv --json --out", tmp_path / f"{i}.csv", given).json["rows"]
        for i, given in enumerate((SAMPLE, home.root))
    )
    assert alone == folder
