"""The scene in which someone drives, by any method that the window offers."""

import contextlib
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import msgspec
import pygame

from corrigo.career.steps import Go
from corrigo.errors import UserError
from corrigo.learn.learner_trainer import LearnerTrainer
from corrigo.learn.live import Live, Setup
from corrigo.learn.methods.clips import ClipMethod
from corrigo.learn.modes import play_mode, play_modes
from corrigo.learn.worker import Job
from corrigo.run.control import Handover
from corrigo.run.loop import REWIND_WAIT_S
from corrigo.store.lines import Called, Failed, Lapped, Line, Rewound, Tick
from corrigo.store.progress import Place, progress_file
from corrigo.tracks.catalog import load_track
from corrigo.ui.app import App, Scene
from corrigo.ui.controls import pressed
from corrigo.ui.draw.canvas import Canvas
from corrigo.ui.draw.panels.dash import Dash
from corrigo.ui.draw.panels.hud import Heading, draw_hud
from corrigo.ui.draw.panels.learner import draw_learner
from corrigo.ui.draw.panels.notices import draw_goal, draw_notice
from corrigo.ui.draw.theme import INK
from corrigo.ui.draw.world.paths import draw_intentions
from corrigo.ui.pacer import Pacer
from corrigo.ui.scenes.cards import Card, action_card
from corrigo.ui.scenes.driving.cues import FAILED, CueSigns
from corrigo.ui.scenes.driving.overlays import Overlays
from corrigo.ui.scenes.options.settings import settings_card
from corrigo.ui.widgets import ENTER, Hint, Row, choose_by_key, hint_bar, keyed

COUNTDOWN_S = 3.0
RESUME_S = 1.0
DEAF_S = 0.7
"""A card that opens under a driver's fingers ignores keys for this long."""
NEW_TRACKS = 4
LOST_INPUT = (pygame.WINDOWFOCUSLOST, pygame.CONTROLLERDEVICEREMOVED)
AFTER_FIRST_LAP = ("correct", "drill", "dagger", "watch")


@dataclass(frozen=True)
class LessonRun:
    """A run that is a step of a lesson, and where each way out of it leads."""

    go: Go
    then: Callable[[], None]
    again: Callable[[], None]
    leave: Callable[[], None]


class Drive(Scene):
    def __init__(self, app: App, setup: Setup, mode: str, lesson: LessonRun | None = None) -> None:
        self._app, self._lesson, self.mode, self._play = app, lesson, mode, play_mode(mode)[0]
        self._setup, self._overlays = replace(setup, pinned=None, start=None), Overlays(app)
        self._tip, self._tip_left_s, self._signs = "", 0.0, CueSigns(app)
        self._enter(app.live(mode, setup))
        self._first_lap = mode == "record" and not self.live.learner.rounds and not lesson
        app.controls.stick_sets_throttle = setup.config.vehicle.terrain.side_view

    def _enter(self, live: Live) -> None:
        self.live, self._started = live, live.method.needs_policy
        self._countdown_s = COUNTDOWN_S if self._started and self.mode != "watch" else 0.0
        self._hands_were_off = not (self._lesson and self._app.controls.touched)
        self._show_run()

    def _show_run(self) -> None:
        self.pacer, self._episode = Pacer(self.live.run), self.live.session.episode
        self.live.run.listeners.append(self._announce)

    def handle(self, event: pygame.Event) -> None:
        live, button = self.live, self._app.controls.button(event)
        if event.type in LOST_INPUT and self.mode != "watch" and self._started:
            # That lets go of every key, and an empty seat must not be recorded as driving.
            self._pause()
        elif event.type != pygame.KEYDOWN:
            return
        elif button:
            if button == "rewind" and live.method.rewinds and live.ready:
                live.run.rewind()
        elif pressed(event, pygame.K_ESCAPE, pygame.K_p):
            self._pause()
        elif pressed(event, pygame.K_TAB):
            self._hold(
                action_card(self._app, "More", "", keyed(self._actions(), self._app.controls))
            )
        elif pressed(event, *ENTER) and self._can(self._play.then):
            self._switch(self._play.then)
        else:
            choose_by_key(event, self._actions())

    def _actions(self) -> dict[str, Row]:
        """By key. Tab lists them, for a gamepad or a mouse."""
        live, app, episode = self.live, self._app, self.live.session.episode

        def erase() -> None:
            live.erase()
            undo = app.controls.shortcuts.names["U"]
            app.toast(f"The last five seconds will not be learnt. Press {undo} to undo.")

        def unerase() -> None:
            if live.unerase():
                app.toast("The erased labels are back.")

        actions = {"R": Row("Restart", self._start_over), **self._overlays.actions(live)}
        if isinstance(live.method, ClipMethod):
            label, whole = "Whole laps, or cuts to its troubles", not live.method.whole_laps
            actions["L"] = Row(label, partial(app.change_settings, whole_laps=whole))
        if episode and episode.ends_at_failure and isinstance(live.run.rule, Handover):
            actions["R"] = Row("Try again", live.give_up)
        elif episode and live.run.ticks and live.run.teacher_name:
            actions["B"] = Row("Put me back on the track", live.run.put_back)
        if episode and live.run.ticks and live.teaches:
            actions["E"] = Row("Erase the last five seconds", erase)
            actions["U"] = Row("Undo an erasure", unerase)
        return actions

    def update(self, dt: float) -> None:
        live, app, lesson = self.live, self._app, self._lesson
        # A key that is still held from a lesson's last run must not start the next.
        self._started |= app.controls.touched and self._hands_were_off
        self._hands_were_off |= not app.controls.touched
        if self._signs.lingers or not (self._started and live.ready):
            app.controls.forget_taps()
        if live.problem:
            app.push(Card("It cannot go on", live.problem, self._leaving_rows, self._leave, DEAF_S))
        elif self._settings_have_changed():
            live.close()
            start = None if live.method.prepares else live.run.state
            self._enter(app.live(self.mode, replace(self._setup, start=start)))
        elif lesson and (live.finished or lesson.go.done(live) >= 1):
            lesson.then()
        elif live.finished and not live.job:
            app.push(self._finished_card())
        elif live.ready and self._countdown_s > 0:
            self._count_down(dt) if app.focused else self._pause()
        elif self._started and (live.ready or live.run.policy):
            self._drive(dt)
        self._signs.update(self.live, dt)
        if self.pacer.run is not self.live.run and not self._signs.lingers:
            self._show_run()
            app.fade_in()
        self._overlays.update(self.live)
        self.pacer.animate(dt)

    def idle(self, dt: float) -> None:
        self.pacer.animate(dt)

    def _drive(self, dt: float) -> None:
        live, run, ticks_before = self.live, self.live.run, self.live.run.ticks
        self.pacer.owe(dt * (self.pacer.run is run))
        while self._may_tick() and self.pacer.step(live.tick):
            pass
        if run.ticks == ticks_before:
            live.ghosts.prepare()
        self._app.sound.run_engine(run.world.vehicle, run.state)
        # A tip stays for long enough to be read.
        self._tip_left_s -= dt
        if self._lesson and self._tip_left_s <= 0:
            self._tip = self._lesson.go.tip(live)
            self._tip_left_s = 2.5 * bool(self._tip)

    def _may_tick(self) -> bool:
        live = self.live
        held = live.problem or (live.ready and self._countdown_s > 0)
        return self.pacer.run is live.run and self._app.on_top(self) and not held

    def _count_down(self, dt: float) -> None:
        if math.ceil(self._countdown_s - dt) < math.ceil(self._countdown_s):
            self._app.sound.play("count")
        self._countdown_s -= dt
        self._app.controls.forget_taps()

    def _settings_have_changed(self) -> bool:
        """Whether it takes a new run, and so a new recording, to follow the settings."""
        live, settings = self.live, self._app.settings
        delayed = live.method.recorded_as == "dagger"
        new_delay = delayed and live.session.teacher.label_delay_ms != settings.reaction_ms
        return new_delay or live.method != live.method.from_settings(settings)

    def before_leaving(self) -> None:
        self.live.learn()

    def hear(self, job: Job) -> None:
        live, before = self.live, self.live.round
        live.hear(job)
        if job.store != live.store or not self._app.on_top(self) or not live.session.seconds:
            return
        last = live.learner.rounds[-1] if live.learner.rounds else None
        if live.round > before and live.teaches:
            self._app.toast(f"It has learnt from you. Round {live.round} drives now.", INK.learner)
        elif (
            job.work is LearnerTrainer.examine
            and job.result
            and last
            and last.failures_per_lap == 0
        ):
            self._app.toast(f"Round {last.round} passed its exam without a failure!", INK.good)

    def close(self) -> None:
        self._overlays.close()
        self.live.close()

    def draw(self, canvas: Canvas) -> None:
        live, stage, dash = self.live, self.pacer.stage, Dash.of_run(self.live, self._episode)
        saliency, about_learner = self._overlays.saliency(live), live.teaches or dash.has_learner

        def on_road() -> None:
            self._overlays.draw_on_road(canvas, self.pacer, live)
            if self.pacer.run is live.run:
                draw_intentions(canvas, stage.view, live)

        sensor = live.learner.config.sensor if about_learner else None
        stage.draw(canvas, dash.colour, sensor, saliency, on_road)
        draw_hud(canvas, dash, stage)
        if about_learner:
            draw_learner(canvas, live, saliency)
        self._overlays.draw_legend(canvas)
        self._heading(dash)._replace(recording=live.teaches and live.ready).draw(canvas)
        if not self._app.on_top(self):
            return
        episode = self._episode
        if notice := self._notice():
            draw_notice(canvas, *notice, live.job.progress if live.job and not live.ready else None)
        elif episode and episode.caption:
            go = self._lesson and self._lesson.go
            draw_goal(canvas, episode.caption, go.done(live) if go else episode.done, "")
        elif self._lesson:
            go = self._lesson.go
            draw_goal(canvas, go.goal, go.done(live), self._tip.format_map(canvas.key_names))
        if not notice:
            self._signs.draw(canvas)
        hint_bar(canvas, [*self._hints(), ("Tab", "more"), ("Esc", "pause")])

    def _heading(self, dash: Dash) -> Heading:
        live, episode = self.live, self._episode
        if episode and episode.title:
            return Heading(episode.title, "", episode.done, self._play.title, live.track.name)
        return Heading.of_lap(dash, live.run.referee.laps % 1, self._play.title, live.track.name)

    def _worded(self, text: str) -> str:
        return text.format_map(self._setup.config.vehicle.words._asdict())

    def _hints(self) -> list[Hint]:
        hints, then = (
            [(keys, self._worded(does)) for keys, does in self._play.hints],
            self._play.then,
        )
        if isinstance(self.live.method, ClipMethod):
            hints.append(("L", "cut to trouble" if self.live.method.whole_laps else "whole laps"))
        return hints + ([("Enter", play_mode(then)[0].title)] if self._can(then) else [])

    def _notice(self) -> tuple[str, str] | None:
        """A title and a text, while the run is held."""
        live, lesson = self.live, self._lesson
        text = (lesson and lesson.go.briefing) or self._worded(self._play.briefing)
        if self._signs.lingers:
            return None
        if not live.ready and live.job:
            return live.job.title, "This takes a few seconds."
        if not live.ready:
            return "It cannot drive yet", "Press Esc and choose Record to show it a lap."
        if self._countdown_s > 0:
            return str(math.ceil(self._countdown_s)), "" if live.session.seconds else text
        if self._started:
            return None
        call = {
            "mouse": "Press Up, or drag up, to go",
            "gamepad": "Pull the right trigger to go",
        }.get(self._app.controls.device, self._worded("Press {start_key} to go"))
        return call, f"{lesson.go.goal}. {text}" if lesson else text

    def _announce(self, line: Line) -> None:
        live, app = self.live, self._app
        if isinstance(line, Tick) and live.run.ticks == 1 and not live.session.recordings[1:]:
            self._remember()
        elif isinstance(line, Failed) and live.ready:
            alone = live.run.last and not any(live.run.last.control)
            cut = live.session.episode and live.session.episode.ends_at_failure
            advice = {
                "watch": "" if self._lesson else " Press Enter to correct it.",
                "correct": f" Press {app.canvas.key_names.get('rewind')} to rewind and save it.",
            }.get(self.mode, "")
            if not cut:
                app.toast(FAILED[line.kind] + (advice if alone else ""), INK.danger, 2.5)
            app.sound.play(line.kind)
        elif isinstance(line, Called) and line.on:
            app.sound.play("call")
        elif isinstance(line, Rewound):
            self._countdown_s = REWIND_WAIT_S
            app.toast("Rewound. You have control.", INK.person, 2.0)
        elif isinstance(line, Lapped) and live.ready:
            app.sound.play("lap")
            self._lapped(line)

    def _lapped(self, lap: Lapped) -> None:
        if not self._first_lap:
            self._app.toast(f"Lap in {lap.seconds:.1f} s.")
            return
        self._first_lap = False
        text = (
            f"{self.live.store.name} is learning to copy that lap. It has only seen the places "
            "where you were, so it may be lost when it drifts away from them."
        )
        rows = [self._mode_row(mode, True) for mode in AFTER_FIRST_LAP]
        rows.append(Row("Record more", self._app.pop))
        self._hold(Card(f"A lap in {lap.seconds:.1f} s", text, lambda: rows, self._app.pop, DEAF_S))

    def _finished_card(self) -> Card:
        """It names the round that practised, and says so if Watch would show another."""
        live, terrain = self.live, self._setup.config.vehicle.terrain

        def go_abroad() -> None:
            names = (f"wild:{self._app.next_seed() % 1000}" for _ in range(NEW_TRACKS))
            more = tuple(load_track(name, terrain) for name in names)
            self._app.play(replace(self._setup, more_tracks=more), self.mode)

        text = (
            f"Round {live.round} of {live.store.name} practised without a failure or a near miss."
        )
        if (best := live.learner.best) and best.round != live.round:
            text += f" Round {best.round} did better in the exam, so that is the one you watch."
        rows = [
            self._mode_row("watch"),
            Row("New tracks", go_abroad, "where it has never been"),
            Row("Menu", self._leave),
        ]
        return Card("A clean run!", text, lambda: rows, self._leave, DEAF_S)

    def _remember(self) -> None:
        """For Continue, which is not worth a message if it cannot be saved."""
        if not self._lesson and self.live.store.exists():
            place = Place(self.live.store.name, self.mode, self._setup.track.spec)
            with contextlib.suppress(OSError, UserError):
                progress_file(self._app.home).change(partial(msgspec.structs.replace, last=place))

    def _hold(self, card: Card) -> None:
        """Stop for a card. The run goes on after a short countdown."""
        self._app.push(card)
        if self.mode != "watch" and self._started:
            self._countdown_s = max(self._countdown_s, RESUME_S)

    def _pause(self) -> None:
        def rows() -> list[Row]:
            *middle, leave = self._leaving_rows()
            settings = Row("Settings", lambda: self._app.push(settings_card(self._app)))
            return [Row("Resume", self._app.pop), *middle, settings, leave]

        saved = "Your driving so far is saved." if self.live.session.recordings else ""
        self._hold(Card("Paused", saved, rows, self._app.pop))

    def _leaving_rows(self) -> list[Row]:
        others = [self._mode_row(m) for m in play_modes() if m != self.mode and not self._lesson]
        leave = Row("Leave" if self._lesson else "Menu", self._leave)
        return [Row("Restart", self._start_over), *others, leave]

    def _mode_row(self, mode: str, surely: bool = False) -> Row:
        play = play_mode(mode)[0]
        if not (surely or self._can(mode)):
            return Row(play.title, None, "record a lap first")
        return Row(play.title, partial(self._switch, mode), self._worded(play.note))

    def _can(self, mode: str) -> bool:
        taught = bool(self.live.learner.rounds or self.live.job)
        return not self._lesson and (taught or not play_mode(mode)[1].needs_policy)

    def _start_over(self) -> None:
        self._lesson.again() if self._lesson else self._switch(self.mode)

    def _switch(self, mode: str) -> None:
        self._app.play(self._setup, mode)

    def _leave(self) -> None:
        self._lesson.leave() if self._lesson else self._app.play(self._setup, None)
