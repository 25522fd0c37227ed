"""The card for taking things back: an earlier round, a dropped recording, an erasure."""

from functools import lru_cache

from corrigo.errors import UserError
from corrigo.learn.course import retrain_after_edit
from corrigo.learn.data import edits
from corrigo.learn.data.labels import read_labels
from corrigo.store.learners.learner import Learner
from corrigo.store.learners.store import LearnerStore
from corrigo.store.recording import Recording
from corrigo.ui.app import App
from corrigo.ui.scenes.cards import Card
from corrigo.ui.widgets import Row

UNREADABLE = "it cannot be read"


def history_row(app: App, store: LearnerStore, learner: Learner | None) -> Row:
    """The row that opens the history. It is greyed out for a sample or an untaught learner."""
    has_history = learner and learner.recordings and not learner.shipped
    show = (lambda: app.push(History(app, store))) if has_history else None
    return Row("History", show, "take teaching back")


class History(Card):
    """Closing this card retrains the learner, if its labels have changed."""

    def __init__(self, app: App, store: LearnerStore) -> None:
        self._app, self._store, self._learner = app, store, store.read()
        self._at = len(self._learner.recordings) - 1
        self._details = lru_cache(self._read_details)
        text = "Nothing is deleted here, so all of it can be undone."
        super().__init__(f"History of {store.name}", text, self._history_rows, app.pop)

    def close(self) -> None:
        retrain_after_edit(self._store, self._app.executor)

    def _history_rows(self) -> list[Row]:
        learner = self._learner
        name = learner.recordings[self._at]
        about, erasures, restored = self._details(name)
        dropped = name in learner.dropped
        toggle = None if dropped and about == UNREADABLE else lambda: self._drop(name, not dropped)
        driving = f"round {learner.chosen}" if learner.chosen else "the best round"
        if learner.chosen and learner.rounds[learner.chosen - 1].is_finetuned:
            driving += ", trained alone"
        place = f"{self._at + 1} of {len(learner.recordings)}"
        return [
            Row("Drive with", None, driving, self._turn_round),
            Row("Recording", None, place, self._turn_recording),
            Row("Learn from it" if dropped else "Leave it out", toggle, about),
            Row(
                "Erase them again" if restored and not erasures else "Undo its erasures",
                (lambda: self._toggle_erasures(name)) if erasures or restored else None,
                f"it has {erasures}",
            ),
            Row("Back", self._app.pop),
        ]

    def _read_details(self, name: str) -> tuple[str, int, bool]:
        try:
            recording = Recording(self._store.home.recordings / name)
            labels, restored = read_labels(recording), bool(recording.later_erasures())
        except UserError, OSError:
            return UNREADABLE, 0, False
        about = f"{labels.rule.title}, {recording.track.name}, {labels.seconds:.0f} s"
        return about, len(labels.erased), restored

    def _turn_round(self, step: int) -> None:
        number = ((self._learner.chosen or 0) + step) % (len(self._learner.rounds) + 1)
        edits.go_back(self._store, number or None)
        self._learner = self._store.read()

    def _turn_recording(self, step: int) -> None:
        self._at = (self._at + step) % len(self._learner.recordings)

    def _drop(self, name: str, dropped: bool) -> None:
        drop, restore = ([name], []) if dropped else ([], [name])
        self._store.change(lambda old: edits.dropping(old, drop, restore))
        self._learner = self._store.read()

    def _toggle_erasures(self, name: str) -> None:
        edits.toggle_erasures(self._store.home.recordings / name)
        self._details.cache_clear()
