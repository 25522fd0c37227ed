import csv
import json
import os
import zipfile

import numpy as np
from onnx import helper

from corrigo.store.learners.pack import zipped
from tests.helpers import FIXTURES, linear_onnx


def endless_model():
    """Hours of plain arithmetic. It depends on the input, so it cannot be worked out once."""
    nodes = [helper.make_node("ReduceSum", ["product"], ["sum"], keepdims=0)]
    nodes.append(helper.make_node("Expand", ["sum", "size"], ["m0"]))
    nodes += [helper.make_node("MatMul", [f"m{i}", "m0"], [f"m{i + 1}"]) for i in range(500)]
    nodes.append(helper.make_node("ReduceMin", ["m500"], ["least"], keepdims=0))
    nodes.append(helper.make_node("Add", ["product", "least"], ["late"]))
    return linear_onnx(more_nodes=nodes, more_tensors={"size": np.array([3000, 3000])})


def test_each_hand_in_gets_a_row_and_the_bad_ones_stop_nothing(cli, tmp_path):
    folder, out = tmp_path / "in", tmp_path / "marks"
    cli("pack sample-corrected --out", folder / "ann" / "pip.corrigo")
    cli("pack sample-quad --out", folder / "bo" / "pip.corrigo")
    whole = (folder / "ann" / "pip.corrigo").read_bytes()
    files = {
        "=slow<b>.onnx": linear_onnx(speed=8),
        "parked.onnx": linear_onnx(speed=-1),
        "endless.onnx": endless_model(),
        "code.onnx": linear_onnx(
            more_nodes=[helper.make_node("Run", ["product"], ["x"], domain="os")]
        ),
        "cut.corrigo": whole[:5000],
        "bomb.corrigo": zipped([("learner.json", bytes(60_000_000))]),
        "empty.onnx": b"",
    }
    for name, data in files.items():
        (folder / name.replace("<b>", "<b>" * (os.name != "nt"))).write_bytes(data)
    outcome = cli(
        "mark --track oval --laps 2 --seed 5 --time-limit 3 --jobs 1 --json --out", out, folder
    )
    entries = outcome.json["entries"]
    assert outcome.status == 0
    assert [(row["rank"], row["file"][:5]) for row in entries[:2]] == [(1, "ann/p"), (2, "=slow")]
    alone = cli("eval sample-corrected --track oval --laps 2 --seed 5 --json").json
    assert (entries[0]["race_time_s"], entries[0]["method"]) == (alone["race_time_s"], "takeover")
    problems = {row["file"]: row["problem"] for row in entries[2:]}
    for name, words in {
        "bo/pip.corrigo": "for the quadcopter",
        "bomb.corrigo": "too big",
        "code.onnx": "not plain arithmetic",
        "cut.corrigo": "damaged",
        "empty.onnx": "not an ONNX model",
        "endless.onnx": "did not finish",
        "parked.onnx": "never finished a lap",
    }.items():
        assert words in problems.pop(name)
    assert not problems
    rows = list(csv.DictReader((out / "results.csv").read_text().splitlines()))
    assert (len(rows), rows[1]["file"][:2]) == (9, "'=")
    assert "<b>" not in (out / "report.html").read_text()


def test_a_faster_car_of_ones_own_gives_no_advantage(cli, home, tmp_path):
    cli("pack sample-corrected --out", honest := tmp_path / "honest.corrigo")
    with zipfile.ZipFile(honest) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    learner = json.loads(members["learner.json"])
    learner["design"]["vehicle"]["engine_mps2"] = 30
    members["learner.json"] = json.dumps(learner).encode()
    (tuned := tmp_path / "tuned.corrigo").write_bytes(zipped(members.items()))
    entries = cli("mark --laps 1 --jobs 1 --json --out", tmp_path / "m", honest, tuned).json[
        "entries"
    ]
    assert [(row["rank"], row["taught_on_standard_vehicle"]) for row in entries] == [
        (1, True),
        (1, False),
    ]


def test_a_condition_that_never_finishes_a_lap_still_counts_by_its_failures(cli, tmp_path):
    file = FIXTURES / "format-4" / "participant.corrigo"
    result = cli(
        "mark --track skyway --scale 3 --laps 1 --jobs 1 --json --out", tmp_path, file
    ).json
    assert [row["problem"] for row in result["entries"]] == [None, None]
    assert "failures_per_lap" in [row["measure"] for row in result["comparisons"]]
    assert None in [row["race_time_s"] for row in result["entries"]]
