"""A learner with its recordings in one zip file, to hand in or share."""

import io
import itertools
import lzma
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import IO, Annotated

from msgspec import Meta, Struct

from corrigo.errors import UserError
from corrigo.store import versioned
from corrigo.store.atomic import free_path, new_file
from corrigo.store.home import Home
from corrigo.store.learners.roster import free_name, vacant
from corrigo.store.learners.sources import changes
from corrigo.store.learners.store import LearnerStore
from corrigo.store.naming import MAX_NAME
from corrigo.store.recording import ERASURES, Recording, erasures_path

SUFFIX = ".corrigo"
FORMAT = 1
MAX_BYTES = 2_000_000_000
MAX_MEMBERS = 20_000
MANIFEST = "pack.json"

_BAD_ZIP = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    lzma.LZMAError,
    NotImplementedError,
    RuntimeError,
    UnicodeDecodeError,
)


class _Manifest(Struct):
    format: int
    name: Annotated[str, Meta(max_length=MAX_NAME)]


def pack(store: LearnerStore, path: Path) -> None:
    data = packed(store)
    with new_file(path) as draft:
        draft.write_bytes(data)


def packed(store: LearnerStore, anonymous: bool = False) -> bytes:
    """The learner as a pack. One that could not be unpacked is refused before it is handed in.

    An anonymous pack has numbers for its recordings' names, which tell when they were driven.
    """
    store.require_recordings()
    _check(store)
    learner = store.read()
    numbers = {name: f"{i}.jsonl" for i, name in enumerate(learner.recordings, 1)}
    names = numbers if anonymous else {}
    files = {
        MANIFEST: versioned.encode(_Manifest(FORMAT, store.name)),
        store.file.name: versioned.encode(learner.renaming(names)),
    }
    stored = ((m, f.read_bytes()) for m, f in _members(store, names).items() if f.exists())
    return zipped(itertools.chain(files.items(), stored))


def zipped(members: Iterable[tuple[str, bytes]]) -> bytes:
    """A zip file of these members, without their times."""
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, data in members:
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def read_members(
    file: Path | IO[bytes], wanted: Callable[[str], object], most_bytes: int
) -> dict[str, bytes]:
    """Those members of a zip file whose names are wanted."""
    try:
        with zipfile.ZipFile(file) as archive:
            infos = [info for info in archive.infolist() if wanted(info.filename)]
            if sum(info.file_size for info in infos) > most_bytes:
                raise UserError(f"it is too big: it may hold {most_bytes:,} bytes")
            # A member may unpack to more than its header says.
            return {info.filename: archive.open(info).read(info.file_size) for info in infos}
    except _BAD_ZIP as error:
        raise UserError(f"damaged, or not a packed learner ({error})") from None


def export(store: LearnerStore, home: Home) -> Path:
    """Pack it under a free name among the home's exports."""
    pack(store, path := free_path(home.exports / f"{store.name}{SUFFIX}"))
    return path


def unpack(path: Path, home: Home, name: str | None = None) -> LearnerStore:
    """Check the whole pack, and then add its learner to the home. Nothing there is replaced.

    Only the members that the learner names are read, so no name in the zip is used as a path.
    """
    if not path.is_file():
        raise UserError(f"{path}: there is no such file.")
    wanted = vacant(home, name) if name else None
    with tempfile.TemporaryDirectory() as scratch:
        opened = LearnerStore(Home(Path(scratch)), "learner")
        try:
            manifest = _extract(path, opened)
            if changed := changes(opened.read(), opened.home):
                recording, what = next(iter(changed.items()))
                raise UserError(f"the pack is damaged. Its recording {recording} {what}.")
            _check(opened)
        except _BAD_ZIP as error:
            raise UserError(f"{path}: damaged, or not a packed learner ({error}).") from None
        except (UserError, FileNotFoundError) as error:
            inside = str(error).replace(str(opened.path), "").replace(scratch, "")
            raise UserError(f"{path}: " + inside.lstrip("/\\")) from None
        store = wanted or free_name(home, manifest.name)
        opened.copy_to(store)
    return store


def _members(store: LearnerStore, renamed: Mapping[str, str] = {}) -> dict[str, Path]:
    weights = [store.weights_path(round_.round) for round_ in store.read().rounds]
    weights += store.graph_paths().values()
    members = {path.name: path for path in weights}
    for path in store.recording_paths():
        name = Path(renamed.get(path.name, path.name))
        members[f"recordings/{name}"] = path
        members[f"recordings/{name.with_suffix(ERASURES)}"] = erasures_path(path)
    return members


def _extract(path: Path, store: LearnerStore) -> _Manifest:
    with zipfile.ZipFile(path) as archive:
        sizes = {info.filename: info.file_size for info in archive.infolist()}
        if len(sizes) > MAX_MEMBERS or sum(sizes.values()) > MAX_BYTES:
            raise UserError(f"it may hold at most {MAX_MEMBERS:,} files and {MAX_BYTES:,} bytes.")
        if not {MANIFEST, store.file.name} <= sizes.keys():
            raise UserError("this zip file is not a packed learner.")

        def extract(member: str, to: Path) -> None:
            to.parent.mkdir(parents=True, exist_ok=True)
            with archive.open(member) as source, to.open("wb") as target:
                shutil.copyfileobj(source, target)

        with archive.open(MANIFEST) as file:
            manifest = versioned.decode(file.read(10_000), _Manifest, FORMAT, MANIFEST, "pack")
        extract(store.file.name, store.file)
        for member, file_path in _members(store).items():
            if member in sizes:
                extract(member, file_path)
    return manifest


def _check(store: LearnerStore) -> None:
    learner = store.read()
    store.graphs()
    for round_ in learner.rounds:
        store.weights(round_)
    for path in store.recording_paths():
        if path.exists() or path.name in learner.kept:
            recording = Recording(path)
            recording.later_erasures()
            for _ in recording.read_on():
                pass
