"""Finding Corrigo's files in files, folders and zips. `mark` and the exports both use this.

A file is recognised by its content. Zips are unpacked into a scratch folder, and not into memory.
"""

import os
import re
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from corrigo.drivers.onnx_data import is_model
from corrigo.errors import UserError, describe
from corrigo.lab.experiment import results
from corrigo.lab.runner import RUNS
from corrigo.lab.zips import (
    Allowance,
    Tree,
    as_text,
    is_hidden,
    opened_zip,
    parts_of,
    rezipped,
    unpacked,
)
from corrigo.store import recording
from corrigo.store.course_names import MOODLE, student_of
from corrigo.store.home import visible_files
from corrigo.store.learners import pack

MAX_DOWNLOAD_BYTES = 4_000_000_000
MAX_ZIP_BYTES = 500_000_000
"""What a zip and the zips inside it may unpack to, unless it is a course system's download."""
LEARNER = "learner.json"

Kind = Literal["pack", "participant", "model", "recording", "checkpoint", "unreadable", "other"]

_CHECKPOINT = re.compile(rb'\x80[\x02\x03][\x8ac}(\]]|\x80[\x04\x05]\x95|(?s:.{4})\0{4}\{"')
"""How a pickle begins, as torch's older files do, or a safetensors file."""
_ZIP_ENDINGS = (pack.SUFFIX, ".zip")
_OTHER_ARCHIVES = (b"Rar!", b"7z\xbc\xaf", b"\x1f\x8b")
_DOCUMENT_PARTS = {"[Content_Types].xml", "mimetype", "Index/Document.iwa"}
"""Office documents are zips too, and each has one of these members."""


@dataclass(frozen=True)
class Found:
    name: str
    """Its path below what the user gave, with `/` after each folder or zip."""
    path: Path
    kind: Kind
    problem: str = ""
    """Why an unreadable file cannot be read."""
    folder: Mapping[str, Path] = field(default_factory=dict, repr=False)
    """This file and the files beside it, by name."""
    origin: Path = Path()
    """The absolute path that the user gave, which is this file or holds it."""

    @property
    def student(self) -> str | None:
        return student_of(self.name)


@contextmanager
def finding(given: Sequence[Path]) -> Iterator[list[Found]]:
    """Every file in and below these paths. What was unpacked is removed at the end."""
    for path in given:
        if not path.exists():
            raise UserError(f"{path}: there is no such file or folder.")
    paths = list(dict.fromkeys(map(absolute, given)))
    with tempfile.TemporaryDirectory(prefix="corrigo-", ignore_cleanup_errors=True) as scratch:
        finder, found = _Finder(Path(scratch)), dict[Path, Found]()
        for path in paths:
            for each in finder.in_given(path, _label(path, paths), is_alone=len(paths) == 1):
                found.setdefault(each.path, replace(each, origin=path))
        yield list(found.values())


def absolute(path: Path) -> Path:
    """Links are not followed, because a link's own name may tell whose the file is."""
    return Path(os.path.normpath(path.absolute()))


def repeats_of_participants(found: Sequence[Found]) -> dict[str, str]:
    """A participant counts once. This gives the name of each later file of theirs, and says so."""
    first, repeats = list[tuple[str, results.Participation]](), {}
    for file in (each for each in found if each.kind == "participant"):
        with suppress(UserError, OSError):
            facts = results.read_result(file.path)[0]
            if name := next((n for n, other in first if other.is_same_participant(facts)), None):
                repeats[file.name] = f"participant {facts.participant} is in {name} already"
            else:
                first.append((file.name, facts))
    return repeats


def _label(path: Path, among: Sequence[Path]) -> str:
    """The path's name, with any folders that name its student or tell it from its namesakes."""
    namesakes = [other.parts[:-1] for other in among if other.name == path.name]
    students = (i for i, part in enumerate(path.parts) if MOODLE.match(part))
    levels = enumerate(zip(*namesakes, strict=False))
    shared = next((i for i, names in levels if len(set(names)) > 1), min(map(len, namesakes)))
    return as_text("/".join(path.parts[min([shared, *students]) :]))


@dataclass
class _Finder:
    scratch: Path
    listings: dict[Path, dict[str, Path]] = field(default_factory=dict)

    def in_given(self, path: Path, label: str, is_alone: bool) -> Iterator[Found]:
        """The name of a lone folder or download would be in every row, so it is left out."""
        if path.is_dir():
            found = list(self._in_folder(_tree(path), label, None))
        else:
            if (folder := path.parent) not in self.listings:
                visible = (each for each in visible_files(folder, "*") if each.is_file())
                self.listings[folder] = {as_text(each.name): each for each in visible}
            beside = self.listings[folder] | {as_text(path.name): path}
            found = list(self._in_file(Found(label, path, "other", folder=beside), None))
        inside = [each.name.removeprefix(f"{label}/") for each in found]
        is_whole = is_alone and not MOODLE.match(label)
        if is_whole and (path.is_dir() or any(map(student_of, inside))):
            found = [replace(each, name=name) for each, name in zip(found, inside, strict=True)]
        yield from found

    def _in_folder(self, tree: Tree, name: str, allowance: Allowance | None) -> Iterator[Found]:
        files = {key: path for key, path in tree.items() if isinstance(path, Path)}
        has_packs = any(key.endswith(pack.SUFFIX) for key in files)
        if results.MANIFEST in files and not has_packs:
            return  # This is an experiment's working copy, and the participant's file has its data.
        if results.MANIFEST in files or {pack.MANIFEST, LEARNER} <= files.keys():
            yield from self._in_file(Found(name, rezipped(tree, self.scratch), "other"), allowance)
            return
        if not tree and student_of(name):
            yield Found(name, Path(tempfile.mkdtemp(dir=self.scratch)), "other")
        for key, each in sorted(tree.items()):
            if isinstance(each, Path):
                found = Found(f"{name}/{key}", each, "other", folder=files)
                yield from self._in_file(found, allowance)
            else:
                yield from self._in_folder(each, f"{name}/{key}", allowance)

    def _in_file(self, file: Found, allowance: Allowance | None) -> Iterator[Found]:
        try:
            if (kind := _kind_of(file)) == "zip":
                yield from self._in_zip(file, allowance)
            else:
                yield replace(file, kind=kind)
        except (UserError, OSError) as error:
            yield replace(file, kind="unreadable", problem=describe(error))

    def _in_zip(self, file: Found, allowance: Allowance | None) -> list[Found]:
        with opened_zip(file.path) as archive:
            members = [(parts, m) for m in archive.infolist() if (parts := parts_of(m))]
            is_download = not (allowance or file.student) and any(
                student_of("/".join(parts)) for parts, _ in members
            )
            allowance = allowance or Allowance(MAX_DOWNLOAD_BYTES if is_download else MAX_ZIP_BYTES)
            allowance.spend([member for _, member in members])
            tree, lost = unpacked(archive, members, self.scratch)
        allowance.depth += 1
        # Each student's zip has an allowance of its own, so that it cannot use up the others'.
        found = list(self._in_folder(tree, file.name, None if is_download else allowance))
        allowance.depth -= 1
        found = [
            replace(each, kind="unreadable", problem=lost[each.path]) if each.path in lost else each
            for each in found
        ]
        is_empty = not is_download and all(each.kind == "other" for each in found)
        if is_empty and file.name.lower().endswith(_ZIP_ENDINGS):
            raise UserError("this zip file is not a packed learner, and holds none")
        return [file] if is_empty else found


def _kind_of(file: Found) -> Kind | Literal["zip"]:
    with file.path.open("rb") as stream:
        head, name = stream.read(32), file.name.lower()
    if head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        with opened_zip(file.path) as archive:
            names = set(archive.namelist())
        if results.MANIFEST in names:
            return "participant"
        if LEARNER in names:
            return "pack"
        by_torch = any(n.endswith("/data.pkl") and f"{n[:-8]}version" in names for n in names)
        if by_torch or "_stable_baselines3_version" in names:
            return "checkpoint"
        return "other" if names & _DOCUMENT_PARTS else "zip"
    if _CHECKPOINT.match(head):
        return "checkpoint"
    if is_model(name.rpartition("/")[2], file.path):
        return "model"
    if name.endswith((".pt", ".pth")):
        return "checkpoint"
    if head.startswith(b'{"type":"header"') or name.endswith(recording.SUFFIX):
        return "recording"
    if head.startswith(_OTHER_ARCHIVES):
        raise UserError("it is an archive, but not a zip file, which is the only kind that is read")
    if name.endswith(_ZIP_ENDINGS):
        raise UserError("damaged, or not a packed learner (it is not a zip file)")
    return "other"


def _tree(folder: Path) -> Tree:
    """A folder on the disk, without what is hidden, a home's bin, or the runs of a report."""
    tree = Tree()
    for path in folder.iterdir():
        is_bin = path.name == "bin" and (folder / "recordings").is_dir()
        if is_hidden(path.name) or is_bin or path.name == RUNS:
            continue
        if path.is_file():
            tree[as_text(path.name)] = path
        elif path.is_dir() and not path.is_symlink():
            tree[as_text(path.name)] = _tree(path)
    return tree
