"""`mark` on what Moodle and Canvas give a lecturer."""

import io
import tracemalloc
import zipfile

import numpy as np
import pytest
import torch

from corrigo.store.course_names import student_of
from corrigo.store.learners.pack import zipped
from tests.helpers import linear_onnx
from tests.lab.test_compare import rows_in
from tests.lab.test_onnx_data import split_onnx

LAYOUTS = {
    "Moodle": "学生 É_{0}_assignsubmission_file_/{2}",
    "Moodle, flat": "学生 É_{0}_assignsubmission_file_{2}",
    "Canvas": "学生é_LATE_{0}_{1}_{2}",
}


@pytest.fixture
def mark(cli, tmp_path):
    command = "mark --track oval --laps 1 --json --jobs 1 --out"
    return lambda *given: cli(command, tmp_path / "marks", *given)


def saved(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder


def members_of(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_every_student_in_a_download_gets_one_row_and_unzipping_changes_nothing(
    cli, mark, tmp_path, layout
):
    cli("pack sample-cloned --out", pack := tmp_path / "a.corrigo")
    cli("export onnx sample-cloned --out", export := tmp_path / "a.onnx")
    torch.save({"w": torch.ones(2)}, checkpoint := io.BytesIO())
    page, (graph, data) = zipped([("[Content_Types].xml", b"")]), split_onnx(9)
    rezipped = zipped((f"work/{name}", data) for name, data in members_of(pack).items())
    handed_in = {
        101: {"a.corrigo": pack.read_bytes(), "a.onnx": export.read_bytes(), "page.docx": page},
        102: {"mine.corrigo.txt": pack.read_bytes(), "dagger.py": b"", "a.pt": b"\x80\x02c"},
        103: {"all.zip": zipped([("work/b.corrigo", pack.read_bytes()), ("page.pdf", b"%PDF")])},
        104: {"unzipped-and-zipped.zip": rezipped},
        105: {"export.bin": export.read_bytes()},
        106: {"model-1.onnx": graph, "model.onnx-1.data": data},
        107: {"own.onnx": linear_onnx(speed=8)},
        108: {"model.onnx": graph},
        109: {"mine.pt": checkpoint.getvalue(), "dagger.py": b""},
        110: {"page.docx": page},
        111: {"cut.corrigo": pack.read_bytes()[:5000]},
    }
    files = {
        layout.format(number, 5000 + 10 * number + i, name): data
        for number, own in handed_in.items()
        for i, (name, data) in enumerate(own.items())
    }
    text = "_assignsubmission_onlinetext_/onlinetext.html" if "assign" in layout else "_text.html"
    files |= {f"学生_112{text}": b"<p>Sorry</p>", f"__MACOSX/._{next(iter(files))}": b"\0"}
    (download := tmp_path / "download.zip").write_bytes(zipped(files.items()))

    entries = mark(download).json["entries"]
    rows = {int(row["student"][-3:]): row for row in entries}
    assert (len(entries), sorted(rows)) == (12, list(range(101, 113)))
    assert all(row["file"].startswith("学生") for row in entries)
    assert sorted(number for number, row in rows.items() if row["rank"]) == list(range(101, 108))
    reasons = {108: "another file", 109: "torch", 110: "page.docx", 111: "damaged", 112: ".html"}
    assert [n for n, words in reasons.items() if words not in rows[n]["problem"]] == []
    copies = {rows[number]["file"] for number in range(101, 106)}
    for row, line in zip(entries, rows_in(tmp_path / "marks"), strict=True):
        assert set(row["copies"]) == (copies - {row["file"]} if row["file"] in copies else set())
        assert line["copies"] == "; ".join(row["copies"])
    assert (tmp_path / "marks" / "report.html").read_text("utf-8").count("(a copy)") == 5
    assert mark(saved(tmp_path / "unzipped", files)).json["entries"] == entries


@pytest.mark.parametrize(
    ("path", "student"),
    [
        ("STUDENT_103_assignsubmission_file/studentb_7_8_a.onnx", "STUDENT_103"),
        ("week 5/Group 2_14_assignsubmission_file_/a.corrigo", "Group 2_14"),
        ("studenta_103_9001_run_1_2_final-1.corrigo", "studenta_103"),
        ("studenta_LATE_103_link.html", "studenta_103"),
        ("LATE_anon_x7Qk2_9001_a.corrigo", "anon_x7Qk2"),
        ("anon_x7Qk2_9001_a.corrigo", "anon_x7Qk2"),
        ("notes_2027_01_02.txt", None),
        ("pair-1.corrigo", None),
    ],
)
def test_a_student_is_told_from_the_name_that_the_course_system_gave(path, student):
    assert student_of(path) == student


def test_a_name_in_utf_8_is_read_from_a_zip_that_does_not_say_so(mark, tmp_path):
    data = zipped([("XXX_7_8_a.onnx", linear_onnx())]).replace(b"XXX_7", "学_7".encode())
    (download := tmp_path / "download.zip").write_bytes(data)
    assert mark(download).json["entries"][0]["student"] == "学_7"


def test_a_file_that_is_given_by_itself_keeps_its_students_folder(mark, tmp_path):
    name = "STUDENT_103_assignsubmission_file_/final.onnx"
    (row,) = mark(saved(tmp_path, {name: linear_onnx()}) / name).json["entries"]
    assert (row["file"], row["student"]) == (name, "STUDENT_103")


@pytest.mark.parametrize("files", [{"page.pdf": b"%PDF"}, {"STUDENT_1_2_page.pdf": b"%PDF"}])
def test_marking_nobody_is_an_error(mark, tmp_path, files):
    assert mark(saved(tmp_path / "in", files)).status == 2


def test_a_zip_that_is_too_big_is_refused_unopened_and_stops_no_other_student(
    mark, tmp_path, monkeypatch
):
    bomb = zipped([("zeros.onnx", bytes(2000))])
    files = {"a_1_1_bomb.zip": bomb, "b_2_2_b.zip": zipped([("b.onnx", linear_onnx())])}
    (download := tmp_path / "download.zip").write_bytes(zipped(files.items()))
    monkeypatch.setattr("corrigo.lab.finding.MAX_ZIP_BYTES", 1000)
    marked, refused = mark(download).json["entries"]
    assert (marked["rank"], "too big" in refused["problem"]) == (1, True)
    monkeypatch.setattr("corrigo.lab.finding.MAX_DOWNLOAD_BYTES", 100)
    monkeypatch.delattr(zipfile.ZipFile, "open")
    outcome = mark(download)
    assert (outcome.status, "too big" in outcome.err) == (2, True)


def test_a_zips_member_is_never_written_outside_the_scratch_folder(mark, tmp_path):
    names = (f"{tmp_path.as_posix()}/one.onnx", f"{'../' * 9}{tmp_path.as_posix()}/two.onnx")
    (download := tmp_path / "download.zip").write_bytes(zipped((n, linear_onnx()) for n in names))
    assert [row["rank"] for row in mark(download).json["entries"]] == [1, 1]
    assert list(tmp_path.glob("*.onnx")) == []


def test_memory_does_not_grow_with_the_class(mark, tmp_path):
    def peak(count, size=2_000_000):
        models = (linear_onnx(more_tensors={"x": np.full(size // 4, i, "f")}) for i in range(count))
        download = tmp_path / f"{count}.zip"
        download.write_bytes(zipped((f"s_{i}_1_a.onnx", data) for i, data in enumerate(models)))
        tracemalloc.start()
        try:
            assert mark(download).status == 0
            return tracemalloc.get_traced_memory()[1] / size
        finally:
            tracemalloc.stop()

    peak(1)
    assert peak(12) < peak(2) + 4
