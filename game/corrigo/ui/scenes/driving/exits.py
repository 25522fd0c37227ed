"""The ways out of a run, and the cards that offer them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Protocol

from corrigo.career.report import ExamReport
from corrigo.career.steps import DriveStep
from corrigo.learn.interactive import InteractiveTeaching
from corrigo.learn.modes import play_mode, play_modes
from corrigo.learn.setup import Setup
from corrigo.tracks.catalog import load_track
from corrigo.ui.app import App
from corrigo.ui.scenes.cards import KEY_DELAY_S, Card, action_card
from corrigo.ui.scenes.options.settings import settings_card
from corrigo.ui.widgets import Row, worded
from corrigo.world.vehicles.base import Vehicle

NEW_TRACKS = 4
AFTER_FIRST_LAP = ("correct", "drill", "watch")


class Exams(Protocol):
    """An event's exams, which run in the background while the person drives."""

    report: ExamReport | None

    def examine(self) -> None:
        """Start an exam of the new round. It is called after each round of training."""

    @property
    def is_clean(self) -> bool:
        """Whether the last exam leaves nothing to correct."""


@dataclass(frozen=True)
class DriveTask:
    """A run that is part of a lesson, an event or a test drive, and where it leads."""

    step: DriveStep
    then: Callable[[], None]
    again: Callable[[], None] | None
    """Restarts the run. It is None in an event, whose clock cannot be wound back."""
    leave: Callable[[], None]
    is_locked: bool = False
    """True in an experiment, where settings and overlays are out of reach."""
    is_timed: bool = False
    """True if a program has set the run's length, so that Enter does not cut it short."""
    exams: Exams | None = None

    @property
    def may_end_early(self) -> bool:
        is_open_ended = self.step.clock_s is not None or self.step.method is not None
        return is_open_ended and not (self.is_locked or self.is_timed)


def mode_row(mode: str, vehicle: Vehicle, choose: Callable[[], None]) -> Row:
    play = play_mode(mode)[0]
    return Row(play.title, choose, worded(play.note, vehicle))


def pause_card(app: App, text: str, rows: list[Row], has_settings: bool = True) -> Card:
    """The pause menu: Resume, these rows, and Settings just before the last, which leaves."""
    settings = [Row("Settings", lambda: app.push(settings_card(app)))] if has_settings else []
    return Card("Paused", text, [Row("Resume", app.pop), *rows[:-1], *settings, rows[-1]], app.pop)


@dataclass(frozen=True)
class Exits:
    app: App
    setup: Setup
    course: InteractiveTeaching
    task: DriveTask | None

    @property
    def restart(self) -> Callable[[], None] | None:
        return self.task.again if self.task else partial(self.switch, self.course.mode)

    def switch(self, mode: str) -> None:
        self.app.play(self.setup, mode)

    def leave(self) -> None:
        if self.task:
            self.task.leave()
        else:
            self.app.play(self.setup, None)

    def can_switch_to(self, mode: str) -> bool:
        guest, course = self.setup.guest, self.course
        can_drive = guest.driver if guest else course.learner.rounds or course.collector.recordings
        return not self.task and bool(can_drive or not play_mode(mode)[1].needs_policy)

    def paused(self) -> Card:
        saved = "Your driving so far is saved." if self.course.collector.recordings else ""
        return pause_card(
            self.app, saved, self._leaving_rows(), not (self.task and self.task.is_locked)
        )

    def stopped(self) -> Card:
        return Card(
            "It cannot go on", self.course.problem, self._leaving_rows, self.leave, KEY_DELAY_S
        )

    def after_first_lap(self, seconds: float) -> Card:
        text = (
            f"{self.course.store.name} is learning to copy that lap. It has only seen the places "
            "where you were, so it may be lost when it drifts away from them."
        )
        rows = [*map(self._mode_row, AFTER_FIRST_LAP), Row("Record more", self.app.pop)]
        return Card(f"A lap in {seconds:.1f} s", text, rows, self.app.pop, KEY_DELAY_S)

    def finished(self) -> Card:
        """The card after a clean run. It says so if Watch would show another round."""
        course, terrain = self.course, self.setup.config.vehicle.terrain

        def teach_on_new_tracks() -> None:
            names = (f"wild:{self.app.next_seed() % 1000}" for _ in range(NEW_TRACKS))
            more = tuple(load_track(name, terrain) for name in names)
            self.app.play(replace(self.setup, more_tracks=more), self.course.mode)

        text = f"Round {course.round} of {course.store.name} had no failure or near miss by itself."
        if (best := course.learner.best) and best.round != course.round:
            text += f" Round {best.round} did better in the exam, so that is the one you watch."
        rows = [
            self._mode_row("watch"),
            Row("New tracks", teach_on_new_tracks, "where it has never been"),
        ]
        return Card("A clean run!", text, [*rows, Row("Menu", self.leave)], self.leave, KEY_DELAY_S)

    def _leaving_rows(self) -> list[Row]:
        def other_modes() -> None:
            rows = [
                self._mode_row(mode)
                for mode, (_, method) in play_modes().items()
                if mode != self.course.mode and not (method.trains_alone and self.setup.guest)
            ]
            self.app.push(action_card(self.app, "Another mode", "", rows))

        rows = [Row("Restart", self.restart)] if self.restart else []
        if self.task:
            return [*rows, Row("Leave", self.leave)]
        leave = Row("Quit" if self.setup.guest else "Menu", self.leave)
        return [*rows, Row("Another mode", other_modes), leave]

    def _mode_row(self, mode: str) -> Row:
        if not self.can_switch_to(mode):
            return Row(play_mode(mode)[0].title, None, "record a lap first")
        return mode_row(mode, self.setup.config.vehicle, partial(self.switch, mode))
