"""Renaming, copying and deleting. What is deleted goes to a bin, which is a home of its own."""

from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from corrigo.errors import UserError
from corrigo.store.atomic import free_path, locked, write_atomically
from corrigo.store.home import Home
from corrigo.store.learners.learner import Learner
from corrigo.store.learners.roster import free_name, stores, vacant
from corrigo.store.learners.store import LearnerStore
from corrigo.store.naming import folded, require_name
from corrigo.store.progress import LastRun, Progress, progress_file
from corrigo.store.recording import ERASURES, SUFFIX, erasures_path


def bin_of(home: Home) -> Home:
    return Home(home.root / "bin")


def rename_learner(store: LearnerStore, name: str) -> LearnerStore:
    same = folded(name) == folded(store.name)
    renamed = LearnerStore(store.home, name) if same else vacant(store.home, name)
    _move_learner(store, renamed)

    def renamed_in(old: Progress) -> Progress:
        parts = {part: name if was == store.name else was for part, was in old.learners.items()}
        last = old.last
        if isinstance(last, LastRun) and last.learner == store.name:
            last = replace(last, learner=name)
        return replace(old, learners=parts, last=last)

    progress_file(store.home).change(renamed_in)
    return renamed


def bin_learner(store: LearnerStore) -> None:
    """Move the learner to the bin. Its recordings stay where they are."""
    _move_learner(store, free_name(bin_of(store.home), store.name))


def restore_learner(home: Home, binned: LearnerStore) -> LearnerStore:
    """Take the learner out of the bin, with those of its recordings that are there too."""
    learner, store = binned.try_read(), free_name(home, binned.name)
    for name in learner.kept if learner else []:
        if (path := binned.home.recordings / name).exists():
            restore_recording(home, path)
    _move_learner(binned, store)
    return store


def learners_of(home: Home, path: Path) -> list[LearnerStore]:
    """The learners that learn from this recording."""
    return [store for store, learner in _learners(home) if path.name in learner.kept]


def rename_recording(home: Home, path: Path, stem: str) -> Path:
    """The file has both names until every learner has the new one, so a crash loses nothing."""
    _refuse_sample(home, path)
    renamed = copy_recording(home, path, stem)
    for place in (home, bin_of(home)):
        _rename_in_learners(place, path.name, renamed.name)
    erasures = erasures_path(path)
    path.unlink()
    erasures.unlink(missing_ok=True)
    return renamed


def copy_recording(home: Home, path: Path, stem: str) -> Path:
    require_name("recording", stem)
    taken = (*home.recording_paths(), *bin_of(home).recording_paths())
    if folded(stem) in (folded(each.stem) for each in taken):
        raise UserError(f"There is already a recording called '{stem}', here or in the bin.")
    copy = home.recordings / f"{stem}{SUFFIX}"
    for old, new in _with_erasures(path, copy):
        write_atomically(new, old.read_bytes())
    return copy


def bin_recording(home: Home, path: Path) -> None:
    _refuse_sample(home, path)
    if learners := learners_of(home, path):
        raise UserError(
            f"{learners[0].name} learns from it. Leave it out in that learner's history first."
        )
    _move_recording(path, bin_of(home))


def restore_recording(home: Home, binned: Path) -> None:
    """If its name has been taken it gets a new one, and the learners in the bin are updated."""
    _rename_in_learners(bin_of(home), binned.name, _move_recording(binned, home).name)


def is_sample(home: Home, path: Path) -> bool:
    return any(x.shipped and path.name in x.recordings for _, x in _learners(home))


def _refuse_sample(home: Home, path: Path) -> None:
    if is_sample(home, path):
        raise UserError("That recording is shipped with the game. Copy it, and change the copy.")


def _learners(home: Home) -> Iterator[tuple[LearnerStore, Learner]]:
    return ((store, learner) for store in stores(home) if (learner := store.try_read()))


def _move_learner(store: LearnerStore, to: LearnerStore) -> None:
    if store.is_shipped():
        raise UserError(f"'{store.name}' is shipped with the game. Copy it, and change the copy.")
    to.home.policies.mkdir(parents=True, exist_ok=True)
    store.path.rename(to.path)


def _move_recording(path: Path, to: Home) -> Path:
    with locked(to.recordings):
        moved = free_path(to.recordings / path.name)
        for old, new in _with_erasures(path, moved):
            old.rename(new)
    return moved


def _rename_in_learners(home: Home, old: str, new: str) -> None:
    """Replace a recording's name in each of this home's learners that has it."""
    for store, learner in _learners(home):
        if old != new and old in learner.recordings:
            store.change(lambda each: each.renaming({old: new}))


def _with_erasures(old: Path, new: Path) -> list[tuple[Path, Path]]:
    """The old and new paths of a recording's erasures, if it has any, and then of itself."""
    pairs = [(erasures_path(old), new.with_suffix(ERASURES)), (old, new)]
    return pairs if erasures_path(old).exists() else pairs[1:]
