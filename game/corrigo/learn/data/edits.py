"""Taking things back from a learner. Nothing is deleted, so each of these can be undone."""

from collections.abc import Iterable
from pathlib import Path

from msgspec.structs import replace

from corrigo.errors import UserError, unknown
from corrigo.learn.data.labels import read_labels
from corrigo.store.fingerprint import Fingerprint
from corrigo.store.learners.learner import Learner
from corrigo.store.learners.store import LearnerStore
from corrigo.store.lines import Erased
from corrigo.store.recording import Recording


def dropping(learner: Learner, drop: Iterable[str] = (), restore: Iterable[str] = ()) -> Learner:
    """The learner with these recordings dropped from its later rounds, or restored."""
    drop, restore = set(drop), set(restore)
    if strangers := (drop | restore) - set(learner.recordings):
        raise unknown("recording of this learner", min(strangers), learner.recordings)
    dropped = (set(learner.dropped) | drop) - restore
    if drop and dropped >= set(learner.recordings):
        raise UserError("That would leave it nothing to learn from. Record another lap first.")
    # Restoring a recording accepts whatever its file holds now.
    known = learner.fingerprints | dict.fromkeys(restore, Fingerprint())
    return replace(learner, dropped=tuple(sorted(dropped)), fingerprints=known)


def go_back(store: LearnerStore, number: int | None) -> None:
    """Make this round the learner's default until it is taught again. None leaves it to exams."""
    store.change(lambda old: replace(old, chosen=number))


def toggle_erasures(path: Path) -> None:
    """Bring back all that was erased from a recording or, if that was done, erase it again."""
    recording = Recording(path)
    erased = read_labels(recording).erased
    for first, end in sorted(erased or {(e.first, e.end) for e in recording.later_erasures()}):
        recording.erase_later(Erased(first, end, undo=bool(erased)))
