"""From what a user gives `export` to the recordings that it stands for."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from corrigo.errors import UserError
from corrigo.interop.sources import Source, sources_of
from corrigo.lab.experiment.results import is_result, read_result
from corrigo.store import recording
from corrigo.store.home import Home, visible_files
from corrigo.store.learners import pack
from corrigo.store.learners.roster import visible
from corrigo.store.naming import folded


@contextmanager
def sources(given: Sequence[Path], home: Home) -> Iterator[list[Source]]:
    """Each is a recording, a learner's name, a pack, a participant's file or a folder of those."""
    with tempfile.TemporaryDirectory() as scratch:
        found = [source for typed in given for source in _of(typed, home, Path(scratch))]
        if not found:
            raise UserError(f"{given[0]}: there are no recordings in it.")
        yield found


def _of(typed: Path, home: Home, scratch: Path) -> Iterator[Source]:
    learner = next((s for s in visible(home) if folded(s.name) == folded(str(typed))), None)
    if typed.suffix.lower() == pack.SUFFIX and typed.is_file():
        for name, data in read_result(typed)[1].items() if is_result(typed) else [("", None)]:
            opened = Home(Path(tempfile.mkdtemp(dir=scratch)))
            if data is not None:
                (opened.root / typed.name).write_bytes(data)
            store = pack.unpack(opened.root / typed.name if name else typed, opened)
            yield from sources_of(store, f"{typed.stem}/{name}" if name else typed.stem)
    elif learner and not typed.is_file():
        yield from sources_of(learner, learner.name)
    elif typed.is_dir():
        for path in (*visible_files(typed, "*"), *Home(typed).recording_paths()):
            if path.suffix.lower() in (recording.SUFFIX, pack.SUFFIX):
                yield from _of(path, home, scratch)
    elif typed.suffix or home.find_recording(typed).is_file():
        yield Source(home.find_recording(typed))
    else:
        raise UserError(f"There is no recording, learner, pack or folder called '{typed}'.")
