import zipfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from corrigo.errors import UserError
from corrigo.learn.data.labels import read_labels
from corrigo.store.home import Home
from corrigo.store.learners import garage, pack
from corrigo.store.learners.roster import named, stores
from corrigo.store.lines import Erased
from corrigo.store.naming import as_name, require_name
from corrigo.store.recording import Recording
from tests.helpers import SAMPLE


@pytest.fixture
def mine(home):
    named(home, "sample-cloned").copy_to(store := named(home, "mine"))
    Recording(store.recording_paths()[0]).erase_later(Erased(100, 200))
    return store


def labels_of(store):
    return [read_labels(Recording(path)).count for path in store.recording_paths()]


def test_a_renamed_recording_keeps_its_learner_and_its_erasures(home, mine):
    before = labels_of(mine)
    garage.rename_recording(home, mine.recording_paths()[0], "best lap")
    assert [path.name for path in home.recording_paths()] == ["best lap.jsonl"]
    assert labels_of(mine) == before


def test_a_recording_in_use_stays_and_a_restored_learner_brings_its_own_back(home, mine):
    before, path = labels_of(mine), mine.recording_paths()[0]
    with pytest.raises(UserError, match="mine learns from it"):
        garage.bin_recording(home, path)
    garage.bin_learner(mine)
    garage.bin_recording(home, path)
    assert (stores(home), home.recording_paths()) == ([], [])
    assert labels_of(garage.restore_learner(home, *stores(garage.bin_of(home)))) == before


@pytest.mark.parametrize("name", ["../up", "SAMPLE-QUAD", "con", ""])
def test_a_bad_or_taken_name_changes_nothing(home, mine, name):
    with pytest.raises(UserError):
        garage.rename_learner(mine, name)
    assert stores(home) == [mine]


def test_a_pack_opens_whole_elsewhere_and_overwrites_nothing(cli, mine, tmp_path):
    path = tmp_path / "mine.corrigo"
    assert [cli("pack mine --out", path).status for _ in range(2)] == [0, 2]
    there = pack.unpack(path, Home(tmp_path / "elsewhere"))
    assert (there.name, there.read(), labels_of(there)) == ("mine", mine.read(), labels_of(mine))
    assert cli("unpack --json", path).json["name"] == "mine-2"


def test_a_pack_keeps_its_erasures_beside_the_same_driving_without_them(mine, tmp_path):
    pack.pack(mine, tmp_path / "a.corrigo")
    named(there := Home(tmp_path / "there"), "sample-cloned").copy_to(named(there, "other"))
    assert labels_of(pack.unpack(tmp_path / "a.corrigo", there)) == labels_of(mine)


SAMPLE_LINES = len(SAMPLE.read_bytes().splitlines())


@pytest.mark.parametrize(
    ("member", "change", "cause"),
    [
        ("learner.json", lambda b: b.replace(b"sample.jsonl", b"../../x.jsonl"), "recordings"),
        ("round-1.safetensors", lambda b: b[:-4] + b"\0\0\0\0", "damaged"),
        ("recordings/sample.jsonl", lambda b: b.replace(b"tick", b"tock"), "damaged.*sample.jsonl"),
        ("recordings/sample.jsonl", lambda b: b + b'{"tock": 1}\n{}\n', f"line {SAMPLE_LINES + 1}"),
        ("pack.json", lambda b: b.replace(b"mine", b"x" * 99), "name"),
    ],
)
def test_a_bad_pack_is_refused_and_leaves_nothing(mine, tmp_path, member, change, cause):
    good, bad, there = tmp_path / "a.corrigo", tmp_path / "b.corrigo", Home(tmp_path / "there")
    pack.pack(mine, good)
    with zipfile.ZipFile(good) as source, zipfile.ZipFile(bad, "w") as target:
        for name in source.namelist():
            target.writestr(
                name, change(source.read(name)) if name == member else source.read(name)
            )
    with pytest.raises(UserError, match=cause):
        pack.unpack(bad, there)
    assert not there.root.exists()


def test_a_restored_learner_keeps_its_driving_when_another_took_the_recordings_name(home, mine):
    before, path = labels_of(mine), mine.recording_paths()[0]
    garage.bin_learner(mine)
    garage.bin_recording(home, path)
    path.write_bytes(named(home, "sample-quad").recording_paths()[0].read_bytes())
    assert labels_of(garage.restore_learner(home, *stores(garage.bin_of(home)))) == before


def test_a_learner_that_could_not_be_unpacked_is_not_packed(home, mine, tmp_path):
    mine.recording_paths()[0].unlink()
    with pytest.raises(UserError, match=r"sample\.jsonl"):
        pack.pack(mine, tmp_path / "mine.corrigo")
    assert not (tmp_path / "mine.corrigo").exists()


def test_a_folder_copied_by_a_file_manager_can_be_packed_and_deleted(home, mine, tmp_path):
    mine.path.rename(home.policies / "mine (1)")
    (copied,) = stores(home)
    pack.pack(copied, tmp_path / "mine.corrigo")
    garage.bin_learner(copied)
    assert pack.unpack(tmp_path / "mine.corrigo", home).name == "mine -1"


@given(st.text())
def test_any_text_becomes_a_name_that_stays_in_its_folder(text):
    require_name("learner", name := as_name(text, "learner"))
    assert Path("policies", name).parent == Path("policies")
