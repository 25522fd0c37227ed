"""Taking things back from a learner. Nothing is deleted, so each of these can be undone."""

from pathlib import Path

from msgspec.structs import replace

from corrigo.errors import unknown
from corrigo.learn.labels import read_labels
from corrigo.store.folder import Folder
from corrigo.store.lines import Erased
from corrigo.store.recording import Recording


def set_dropped(folder: Folder, recording: str, dropped: bool) -> None:
    """Later rounds learn without a dropped recording."""
    if recording not in (known := folder.read().recordings):
        raise unknown(f"recording of '{folder.name}'", recording, known)
    folder.change(
        lambda old: replace(
            old,
            dropped=tuple(
                n for n in old.recordings if (dropped if n == recording else n in old.dropped)
            ),
        )
    )


def go_back(folder: Folder, number: int | None) -> None:
    """Make this round the learner's default until it learns again. None leaves it to the exams."""
    folder.change(lambda old: replace(old, chosen=number))


def restore_erasures(path: Path) -> None:
    """Bring back all that was erased from a recording."""
    recording = Recording(path)
    for first, end in sorted(read_labels(recording).erased):
        recording.erase_later(Erased(first, end, undo=True))
