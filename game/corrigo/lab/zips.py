"""Unpacking other people's zips within limits.

Members are written under names of our own, so no name in a zip is used as a path.
"""

import hashlib
import re
import shutil
import tempfile
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from corrigo.errors import UserError, printable
from corrigo.store import recording
from corrigo.store.learners import pack
from corrigo.store.naming import as_name

MAX_FILES = 50_000
MAX_DEPTH = 4
"""Zips may lie this deep in one another."""
MAX_FOLDERS = 40

Tree = dict[str, "Tree | Path"]
"""A folder's files and subfolders, by name."""


@dataclass
class Allowance:
    """What may still be unpacked from one zip and the zips inside it."""

    most_bytes: int
    used_bytes: int = 0
    used_files: int = 0
    depth: int = 0

    def spend(self, members: Sequence[zipfile.ZipInfo]) -> None:
        self.used_bytes += sum(member.file_size for member in members)
        self.used_files += len(members)
        if self.used_bytes > self.most_bytes or self.used_files > MAX_FILES:
            raise UserError(
                f"it is too big: this zip may unpack to {self.most_bytes:,} bytes in "
                f"{MAX_FILES:,} files. Unzip it, and give the folder"
            )
        if self.depth >= MAX_DEPTH:
            raise UserError(f"it is a zip inside {MAX_DEPTH} other zips")


def unpacked(
    archive: zipfile.ZipFile, members: Sequence[tuple[list[str], zipfile.ZipInfo]], scratch: Path
) -> tuple[Tree, dict[Path, str]]:
    """The members as files, and the reason for each that could not be unpacked."""
    root, tree, lost = Path(tempfile.mkdtemp(dir=scratch)), Tree(), {}
    for parts, member in members:
        folder = tree
        for part in parts if member.is_dir() else parts[:-1]:
            if isinstance(inner := folder.setdefault(part, {}), Path):
                raise UserError(f"the zip file is damaged ({part} is a file and a folder)")
            folder = inner
        if member.is_dir():
            continue
        folder[parts[-1]] = path = _place(root, parts)
        path.parent.mkdir(exist_ok=True)
        try:
            with path.open("wb") as target, _zip_errors(), archive.open(member) as source:
                shutil.copyfileobj(source, target)
        except UserError as error:
            lost[path] = str(error)
    return tree, lost


def rezipped(tree: Tree, scratch: Path) -> Path:
    """A pack or a participant's file that somebody has unzipped, as one file again."""

    def add(tree: Tree, above: str) -> None:
        for name, each in tree.items():
            if isinstance(each, Path):
                archive.write(each, above + name)
            else:
                add(each, f"{above}{name}/")

    path = Path(tempfile.mkdtemp(dir=scratch), f"unzipped{pack.SUFFIX}")
    with zipfile.ZipFile(path, "w", strict_timestamps=False) as archive:
        add(tree, "")
    return path


def parts_of(member: zipfile.ZipInfo) -> list[str]:
    """The folders and the name of a member, or nothing if it is hidden."""
    name = member.filename
    if not member.flag_bits & 0x800:
        # Canvas and macOS write UTF-8 without setting the flag that says so.
        name = name.encode("cp437", "replace").decode("utf-8", "replace")
    parts = [as_text(part) for part in re.split(r"[/\\]", name) if part.strip(".")]
    return [] if any(map(is_hidden, parts)) else parts[:MAX_FOLDERS]


def _place(root: Path, parts: Sequence[str]) -> Path:
    """Where a member is unpacked. A recording keeps its name, and its erasures stay beside it."""
    suffix = next(
        end for end in (recording.ERASURES, recording.SUFFIX, "") if parts[-1].endswith(end)
    )
    stem = parts[-1].removesuffix(suffix)
    folder = hashlib.sha256("/".join((*parts[:-1], stem)).encode()).hexdigest()[:20]
    return root / folder / (as_name(stem, "file") + suffix)


def is_hidden(name: str) -> bool:
    return name.startswith((".", "__MACOSX", "__pycache__"))


def as_text(name: str) -> str:
    return unicodedata.normalize("NFC", printable(name))


@contextmanager
def opened_zip(path: Path) -> Iterator[zipfile.ZipFile]:
    with _zip_errors():
        archive = zipfile.ZipFile(path)
    with archive:
        # Python puts no bound on what a few bytes of bzip2 or LZMA unpack to.
        methods = {member.compress_type for member in archive.infolist()}
        if methods - {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
            raise UserError("this zip file is compressed in an unusual way. Zip it with Deflate")
        if any(member.flag_bits & 1 for member in archive.infolist()):
            raise UserError("this zip file needs a password")
        yield archive


@contextmanager
def _zip_errors() -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError) as error:
        raise UserError(f"the zip file is damaged ({error})") from None
