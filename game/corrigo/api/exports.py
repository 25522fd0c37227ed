"""From what a user gives `export` to the recordings that it stands for."""

import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

from corrigo.api.choices import notes
from corrigo.errors import UserError, blaming, describe
from corrigo.interop.sources import Source, sources_of
from corrigo.lab.experiment.results import read_result
from corrigo.lab.finding import Found, absolute, finding, repeats_of_participants
from corrigo.store.fingerprint import fingerprint
from corrigo.store.home import Home
from corrigo.store.learners import pack
from corrigo.store.learners.roster import visible
from corrigo.store.learners.store import LearnerStore
from corrigo.store.naming import folded
from corrigo.store.recording import Recording

Opened = tuple[Found, list[Source]]
"""A file, and the recordings in it."""


@contextmanager
def sources(given: Sequence[Path], home: Home) -> Iterator[list[Source]]:
    """The recordings in these recordings, learners, packs, participants' files, folders, zips."""
    meant = [_meaning(typed, home) for typed in given]
    paths = [each for each in meant if isinstance(each, Path)]
    with finding(paths) as found, tempfile.TemporaryDirectory() as scratch:
        by_origin, every = defaultdict[Path, list[Source]](list), list[Source]()
        for file, own in _without_copies(list(_opened(found, Path(scratch)))):
            by_origin[file.origin] += own
        for each in meant:
            every += (
                by_origin.pop(each, []) if isinstance(each, Path) else sources_of(each, each.name)
            )
        if not every:
            raise UserError(f"{given[0]}: there are no recordings in it.")
        yield every


def _meaning(typed: Path, home: Home) -> LearnerStore | Path:
    store = next((s for s in visible(home) if folded(s.name) == folded(str(typed))), None)
    if store and not typed.is_file():
        return store
    if not (path := typed if typed.is_dir() else home.find_recording(typed)).exists():
        raise UserError(f"There is no recording, learner, pack or folder called '{typed}'.")
    return absolute(path)


def _opened(found: Sequence[Found], scratch: Path) -> Iterator[Opened]:
    """A bad file stops the export only if the user named that very file."""
    repeats = repeats_of_participants(found)
    for file in found:
        try:
            if file.name in repeats:
                notes.info(f"Left out {file.name}: {repeats[file.name]}.")
            elif own := _of_file(file, scratch):
                yield file, own
        except (UserError, OSError) as error:
            if file.path == file.origin:
                raise
            notes.info(f"Left out {describe(error)}")


def _without_copies(opened: list[Opened]) -> Iterator[Opened]:
    """A copy of a file counts once. So does a recording that a pack among the files holds too."""
    first: dict[object, str] = {
        (_content(source.path),): file.name
        for file, own in opened
        for source in own
        if file.kind != "recording"
    }
    for file, own in opened:
        content: tuple[object, ...] = (_content(own[0].path),)
        if file.kind != "recording":
            content = tuple((_content(each.path), each.learnt) for each in own)
        # `repeats_of_participants` has left each participant one file.
        name = file.name if file.kind == "participant" else first.setdefault(content, file.name)
        if name == file.name:
            yield file, own
        else:
            notes.info(f"Left out {file.name}: {name} has the same driving.")


def _content(recording: Path) -> object:
    return fingerprint(recording), repr(Recording(recording).later_erasures())


def _of_file(file: Found, scratch: Path) -> list[Source]:
    stem = str(PurePosixPath(file.name).with_suffix(""))
    if file.kind == "recording" or (file.path == file.origin and file.kind == "other"):
        return [Source(Recording(file.path).path)]
    with blaming(file.name):
        if file.kind == "unreadable":
            raise UserError(file.problem)
        if file.kind == "pack":
            return _of_pack(file.path, stem, scratch)
        if file.kind != "participant":
            return []
        found = []
        for condition, data in read_result(file.path)[1].items():
            (path := scratch / f"{condition}{pack.SUFFIX}").write_bytes(data)
            found += _of_pack(path, f"{stem}/{condition}", scratch)
        return found


def _of_pack(path: Path, name: str, scratch: Path) -> list[Source]:
    try:
        store = pack.unpack(path, Home(Path(tempfile.mkdtemp(dir=scratch))))
    except UserError as error:
        raise UserError(str(error).removeprefix(f"{path}: ")) from None
    return list(sources_of(store, name))
