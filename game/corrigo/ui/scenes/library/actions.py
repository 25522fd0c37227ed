"""What the garage can do with a learner, a group of recordings or one recording."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from corrigo.career.drivers import may_be_driver, set_driver
from corrigo.errors import UserError
from corrigo.learn.analysis.summary import Item, RecordingGroup
from corrigo.learn.setup import Setup
from corrigo.store.learners import garage, pack
from corrigo.store.learners.roster import free_name, vacant
from corrigo.store.learners.store import LearnerStore
from corrigo.tracks.catalog import load_track
from corrigo.ui.app import App
from corrigo.ui.draw.theme import INK
from corrigo.ui.scenes.cards import Prompt, action_card
from corrigo.ui.scenes.career.paint_shop import PaintShop
from corrigo.ui.scenes.driving.friendly import ghost_race
from corrigo.ui.scenes.library.covariate_shift import CovariateShiftMap
from corrigo.ui.scenes.library.history import history_row
from corrigo.ui.scenes.library.viewer import Viewer
from corrigo.ui.widgets import Row

Changed = LearnerStore | Path | None


@dataclass(frozen=True)
class Actions:
    app: App
    refresh: Callable[[Changed], None]
    """Reads the shelf again, and selects the learner or recording that it is given."""
    compare: Callable[[Item], None]

    def in_bin(self, item: Item) -> list[Row]:
        def restore() -> None:
            if isinstance(item, LearnerStore):
                garage.restore_learner(self.app.home, item)
            for path in item.paths if isinstance(item, RecordingGroup) else ():
                garage.restore_recording(self.app.home, path)

        return [Row("Restore", self._changing(restore))]

    def on(self, item: Item) -> list[Row]:
        comparing = Row("Compare", partial(self.compare, item), "side by side with another")
        if isinstance(item, LearnerStore):
            return self._on_learner(item, comparing)
        if len(item.paths) == 1:
            return [*self._on_recording(item.paths[0]), comparing]
        runs = [
            self._submenu(f"Run {i}", partial(self._on_recording, path), path.stem[-24:])
            for i, path in enumerate(item.paths, 1)
        ]
        return [*runs, comparing, Row("Delete them all", self._binning(*item.paths), "to the bin")]

    def _on_learner(self, store: LearnerStore, comparing: Row) -> list[Row]:
        app, learner = self.app, store.try_read()

        def refuse_while_learning() -> None:
            if app.executor.job_for(store):
                raise UserError(f"{store.name} is still learning. Try again in a moment.")

        def copy(name: str) -> LearnerStore:
            store.copy_to(made := vacant(app.home, name))
            return made

        def rename(name: str) -> LearnerStore:
            refuse_while_learning()
            return garage.rename_learner(store, name)

        def delete() -> None:
            refuse_while_learning()
            garage.bin_learner(store)

        def take_on() -> LearnerStore:
            set_driver(app.logbook, store.name)
            app.save_progress()
            return store

        def race() -> None:
            ghost_race(app, _setup_of(store), app.to_title)

        def shift() -> None:
            app.push(CovariateShiftMap(app, _setup_of(store), app.pop))

        def save() -> None:
            app.toast(f"Saved {pack.export(store, app.home)}", INK.good, 8)

        if not learner:
            return [Row("Delete", self._changing(delete), "to the bin")]
        own, taught = not learner.shipped, bool(learner.rounds)
        may_drive = own and may_be_driver(learner.config)
        changes = [
            Row("Rename", self._ask_name("Rename", store.name, rename) if own else None),
            Row("Paint", (lambda: app.push(PaintShop(app, store, lambda: None))) if own else None),
            Row("Copy", self._ask_name("Copy", free_name(app.home, store.name).name, copy)),
            history_row(app, store, learner),
            Row(
                "Make it my driver", self._changing(take_on) if may_drive else None, "in the career"
            ),
            Row("Delete", self._changing(delete) if own else None, "to the bin"),
        ]
        return [
            Row("Race its ghost", race if taught else None),
            Row("Take it to the workshop", lambda: app.play(_setup_of(store), None)),
            Row("Where it drives", shift if taught else None, "and where it leaves your line"),
            comparing,
            Row("Pack", save, "one file to hand in or share"),
            self._submenu("Change", lambda: changes, "name, paint, history, delete"),
        ]

    def _on_recording(self, path: Path) -> list[Row]:
        app, home = self.app, self.app.home
        own = path.parent == home.recordings and not garage.is_sample(home, path)
        rename = self._ask_name("Rename", path.stem, partial(garage.rename_recording, home, path))
        copy = partial(garage.copy_recording, home, path)
        return [
            Row("Replay", lambda: app.push(Viewer(app, path, app.pop)), "scrub, erase, film"),
            Row("Rename", rename if own else None),
            Row("Copy", self._ask_name("Copy", f"my-{path.stem}"[:40].rstrip(". "), copy)),
            Row("Delete", self._binning(path) if own else None, "to the bin"),
        ]

    def _submenu(self, title: str, rows: Callable[[], list[Row]], note: str) -> Row:
        return Row(title, lambda: self.app.push(action_card(self.app, title, "", rows())), note)

    def _binning(self, *paths: Path) -> Callable[[], None]:
        def delete() -> None:
            for path in paths:
                garage.bin_recording(self.app.home, path)

        return self._changing(delete)

    def _changing(self, change: Callable[[], Changed]) -> Callable[[], None]:
        def run() -> None:
            changed = None
            try:
                changed = change()
            finally:
                self.refresh(changed)

        return run

    def _ask_name(
        self, title: str, suggestion: str, change: Callable[[str], Changed]
    ) -> Callable[[], None]:
        def accept(name: str) -> None:
            self.refresh(change(name))

        return lambda: self.app.push(Prompt(self.app, title, "Type a name.", suggestion, accept))


def _setup_of(store: LearnerStore) -> Setup:
    """A setup for this learner on the tracks that it was taught on."""
    config = store.read().config
    first, *more = store.tracks() or [load_track(config.vehicle.terrain.default_track)]
    return Setup(store, config, first, more_tracks=tuple(more))
