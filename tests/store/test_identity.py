"""A learner learns from what its owner thinks it does."""

import shutil
import sys

import pytest

from corrigo.learn.data.labels import read_labels
from corrigo.learn.data.timeline import Timeline
from corrigo.store import fingerprint
from corrigo.store.learners.store import LearnerStore
from corrigo.store.recording import Recording
from tests.helpers import FIXTURES, demonstration, rewrite

pytestmark = pytest.mark.usefixtures("hasty")


@pytest.fixture
def lap(tmp_path, oval):
    return demonstration(tmp_path, oval, 6, "expert").rename(tmp_path / "lap.jsonl")


@pytest.fixture
def other(tmp_path, oval):
    return demonstration(tmp_path, oval, 6, "expert", 1).rename(tmp_path / "other.jsonl")


@pytest.mark.parametrize("erased", ["at home", "where it came from"])
def test_training_again_after_an_erasure_counts_the_recording_once(cli, home, lap, erased):
    assert cli("train e --json", lap).json["labels"] == 180
    Timeline(home.recordings / lap.name if erased == "at home" else lap).erase(0, 100)
    assert [cli("train e --json", lap).json["labels"] for _ in range(2)] == [80, 80]
    assert len(home.recording_paths()) == 1


def test_copies_count_once_whatever_their_line_ends_and_however_much_of_them_is_there(cli, lap):
    (windows := lap.with_stem("a")).write_bytes(lap.read_bytes().replace(b"\n", b"\r\n"))
    (part := lap.with_stem("b")).write_bytes(lap.read_bytes()[:20_000])
    cli("train x", part)
    assert cli("train x --json", lap, windows, part).json["labels"] == 180


def test_neither_the_order_nor_the_names_of_the_files_change_the_weights(cli, home, lap, other):
    cli("train x", lap, other)
    cli("train y", other.rename(other.with_stem("a")), lap.rename(lap.with_stem("z")))
    x, y = (LearnerStore(home, name).read().rounds[0].sha256 for name in "xy")
    assert x == y


DAMAGE = {
    "missing": lambda path, other: path.unlink(),
    "cut short": lambda path, other: path.write_bytes(path.read_bytes()[:20_000]),
    "replaced": lambda path, other: shutil.copy(other, path),
}


@pytest.mark.parametrize("what", DAMAGE)
def test_list_teach_and_pack_name_a_recording_that_has_changed(cli, home, lap, other, what):
    cli("train x", lap)
    DAMAGE[what](home.recordings / lap.name, other)
    (problem,) = cli("list --json").json["problems"]
    refusals = cli("teach x --rounds 2"), cli("pack x --out", lap.with_suffix(".corrigo"))
    assert [each.status for each in refusals] == [2, 2]
    assert all(
        "lap.jsonl" in text and what in text for text in (problem, *(x.err for x in refusals))
    )


def test_restoring_a_recording_that_was_cut_short_accepts_it(cli, home, lap):
    cli("train x", lap)
    DAMAGE["cut short"](home.recordings / lap.name, None)
    assert cli("edit x --restore lap.jsonl").status == 0
    assert cli("list --json").json["problems"] == []
    assert LearnerStore(home, "x").read().rounds[-1].labels < 100


def test_a_released_learner_knows_by_its_ticks_that_a_recording_was_cut_short(cli, home):
    shutil.copytree(FIXTURES / "format-1", home.root)
    assert cli("list --json").json["problems"] == []
    path = LearnerStore(home, "quad").recording_paths()[0]
    path.write_bytes(path.read_bytes()[:-2000])
    assert "cut short" in cli("list --json").json["problems"][0]


def test_a_recording_that_is_renamed_by_hand_keeps_its_erasures_and_its_learner(cli, home, lap):
    cli("train x", lap)
    Timeline(path := home.recordings / lap.name).erase(0, 100)
    renamed = path.rename(path.with_stem("my best lap"))
    assert read_labels(Recording(renamed)).count == 80
    assert cli("list --json").json["problems"] == []
    cli("pack x --out", pack := lap.with_suffix(".corrigo"))
    cli("unpack --name y", pack)
    for name in "xy":
        rounds = cli(f"teach {name} --rounds 2 --round-seconds 1 --exam-laps 0 --json").json[
            "rounds"
        ]
        assert rounds[-1]["labels"] == 110


def test_each_of_many_renamed_recordings_is_found_after_reading_it_once(
    cli, home, tmp_path, oval, monkeypatch
):
    laps = [demonstration(tmp_path, oval, 1 + i / 10, "expert", i) for i in range(12)]
    cli("train pip", *laps)
    store, opened = LearnerStore(home, "pip"), []
    renamed = [x.rename(x.with_stem(f"new-{i}")) for i, x in enumerate(store.recording_paths())]
    lines_of = fingerprint._whole_lines
    monkeypatch.setattr(fingerprint, "_whole_lines", lambda x: opened.append(x) or lines_of(x))
    assert store.recording_paths() == renamed
    assert sorted(opened) == sorted(renamed)


def test_erasures_do_not_pass_to_another_recording_and_list_names_orphans(cli, home, lap, other):
    cli("train x", lap)
    Timeline(path := home.recordings / lap.name).erase(0, 100)
    shutil.copy(other, path)
    assert read_labels(Recording(path)).count == 180
    assert "orphaned" in cli("list --json").json["problems"][0]


def test_list_names_missing_weights_and_passes_over_the_hidden_files_of_macos(cli, home, lap):
    cli("train x", lap)
    (home.recordings / "._lap.jsonl").write_bytes(b"\0\5\26\7")
    LearnerStore(home, "x").weights_path(1).unlink()
    (problem,) = cli("list --json").json["problems"]
    assert "round-1.safetensors" in problem


def test_labels_that_never_change_are_remarked_on(cli, lap):
    def straighten(lines):
        for line in lines[1:]:
            line["teacher"] = [0, 1]

    assert "never change" not in cli("train x", lap).err
    assert "never change" in cli("train y", rewrite(lap, lap, straighten)).err


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_file_name_that_is_not_utf_8_is_read_like_any_other(cli, lap):
    odd = lap.rename(lap.with_stem("N\udcfcrburg"))
    track = shutil.copy(FIXTURES / "format-1" / "track.toml", odd.with_suffix(".toml"))
    lines = "train x", "replay --json", f"export csv --out {lap.with_suffix('.csv')}"
    assert [cli(line, odd).status for line in lines] == [0, 0, 0]
    assert [cli(line, track).status for line in ("track import", "record --track")] == [0, 0]


def test_a_longer_copy_keeps_the_erasures_of_the_shorter(cli, home, lap):
    (part := lap.with_stem("part")).write_bytes(lap.read_bytes()[:35_000])
    cli("train x", part)
    Timeline(home.recordings / part.name).erase(0, 50)
    assert cli("train x --json", lap).json["labels"] == 130


def test_erasures_that_were_learnt_cannot_go_missing_in_silence(cli, home, lap):
    Timeline(lap).erase(0, 50)
    cli("train x", lap)
    (home.recordings / "lap.erasures.json").unlink()
    assert "lost erasures" in cli("list --json").json["problems"][0]


def test_training_refuses_a_file_that_was_cut_short_and_takes_the_whole_one_back(cli, home, lap):
    cli("train x", lap)
    DAMAGE["cut short"](cut := home.recordings / lap.name, None)
    assert "cut short" in cli("train x", cut).err
    cut.unlink()
    assert cli("train x --json", lap).json["labels"] == 180


@pytest.mark.skipif(sys.platform == "win32", reason="Windows refuses such a name")
def test_a_name_that_a_learner_cannot_store_is_not_followed(cli, home, lap):
    cli("train x", lap)
    (home.recordings / lap.name).rename(home.recordings / "lap 10:30.jsonl")
    cli("edit x --round 1")
    assert "lap.jsonl is missing" in cli("list --json").json["problems"][0]
