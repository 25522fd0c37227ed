"""The ways out of a run, and the cards that offer them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from corrigo.career.steps import Go
from corrigo.learn.live import Live, Setup
from corrigo.learn.modes import play_mode, play_modes
from corrigo.tracks.catalog import load_track
from corrigo.ui.app import App
from corrigo.ui.scenes.cards import DEAF_S, Card, action_card
from corrigo.ui.scenes.options.settings import settings_card
from corrigo.ui.widgets import Row

NEW_TRACKS = 4
AFTER_FIRST_LAP = ("correct", "drill", "watch")


@dataclass(frozen=True)
class Task:
    """A run that is part of a lesson, an event or a test drive, and where it leads."""

    go: Go
    then: Callable[[], None]
    again: Callable[[], None] | None
    """None if it cannot be restarted, as in an event, whose clock has run."""
    leave: Callable[[], None]
    is_locked: bool = False
    """In an experiment nothing can be changed, and nothing more can be shown."""
    is_timed: bool = False
    """A program has asked for these very seconds, so Enter does not cut them short."""

    @property
    def may_end_early(self) -> bool:
        return self.go.clock_s is not None and not (self.is_locked or self.is_timed)


def pause_card(app: App, text: str, rows: list[Row], has_settings: bool = True) -> Card:
    """The last of the rows is the one that leaves."""
    settings = [Row("Settings", lambda: app.push(settings_card(app)))] * has_settings
    return Card(
        "Paused", text, lambda: [Row("Resume", app.pop), *rows[:-1], *settings, rows[-1]], app.pop
    )


@dataclass(frozen=True)
class Exits:
    app: App
    setup: Setup
    live: Live
    task: Task | None

    @property
    def restart(self) -> Callable[[], None] | None:
        return self.task.again if self.task else partial(self.switch, self.live.mode)

    def switch(self, mode: str) -> None:
        self.app.play(self.setup, mode)

    def leave(self) -> None:
        self.task.leave() if self.task else self.app.play(self.setup, None)

    def can_switch_to(self, mode: str) -> bool:
        taught = bool(self.live.learner.rounds or self.live.job or self.setup.guest)
        return not self.task and (taught or not play_mode(mode)[1].needs_policy)

    def paused(self) -> Card:
        saved = "Your driving so far is saved." * bool(self.live.session.recordings)
        return pause_card(
            self.app, saved, self._leaving_rows(), not (self.task and self.task.is_locked)
        )

    def stopped(self) -> Card:
        return Card("It cannot go on", self.live.problem, self._leaving_rows, self.leave, DEAF_S)

    def after_first_lap(self, seconds: float) -> Card:
        text = (
            f"{self.live.store.name} is learning to copy that lap. It has only seen the places "
            "where you were, so it may be lost when it drifts away from them."
        )
        rows = [*map(self._mode_row, AFTER_FIRST_LAP), Row("Record more", self.app.pop)]
        return Card(f"A lap in {seconds:.1f} s", text, lambda: rows, self.app.pop, DEAF_S)

    def finished(self) -> Card:
        """It names the round that practised, and says so if Watch would show another."""
        live, terrain = self.live, self.setup.config.vehicle.terrain

        def go_abroad() -> None:
            names = (f"wild:{self.app.next_seed() % 1000}" for _ in range(NEW_TRACKS))
            more = tuple(load_track(name, terrain) for name in names)
            self.app.play(replace(self.setup, more_tracks=more), live.mode)

        text = (
            f"Round {live.round} of {live.store.name} practised without a failure or a near miss."
        )
        if (best := live.learner.best) and best.round != live.round:
            text += f" Round {best.round} did better in the exam, so that is the one you watch."
        rows = [self._mode_row("watch"), Row("New tracks", go_abroad, "where it has never been")]
        return Card(
            "A clean run!", text, lambda: [*rows, Row("Menu", self.leave)], self.leave, DEAF_S
        )

    def _leaving_rows(self) -> list[Row]:
        def other_modes() -> None:
            rows = [self._mode_row(mode) for mode in play_modes() if mode != self.live.mode]
            self.app.push(action_card(self.app, "Another mode", "", rows))

        rows = [Row("Restart", self.restart)] * bool(self.restart)
        if self.task:
            return [*rows, Row("Leave", self.leave)]
        return [
            *rows,
            Row("Another mode", other_modes),
            Row("Quit" if self.setup.for_guest else "Menu", self.leave),
        ]

    def _mode_row(self, mode: str) -> Row:
        play, words = play_mode(mode)[0], self.setup.config.vehicle.words._asdict()
        if not self.can_switch_to(mode):
            return Row(play.title, None, "record a lap first")
        return Row(play.title, partial(self.switch, mode), play.note.format_map(words))
