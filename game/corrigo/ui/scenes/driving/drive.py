"""The scene in which someone drives, by any method that the window offers."""

import contextlib
import math
from dataclasses import replace
from functools import partial
from pathlib import Path

import msgspec
import pygame

from corrigo.errors import UserError
from corrigo.learn.live import Live, Setup
from corrigo.learn.methods.clips import ClipMethod
from corrigo.learn.modes import play_mode
from corrigo.learn.worker import Job
from corrigo.run.control import Handover
from corrigo.run.loop import REWIND_WAIT_S
from corrigo.store.lines import Called, Failed, Lapped, Line, Rewound, Tick
from corrigo.store.progress import Place, progress_file
from corrigo.ui.app import App, Scene
from corrigo.ui.controls import LOST_INPUT, pressed
from corrigo.ui.draw.canvas import Canvas
from corrigo.ui.draw.panels.dash import Dash
from corrigo.ui.draw.panels.hud import Heading, draw_hud
from corrigo.ui.draw.panels.notices import FAILED, draw_notice, draw_tip
from corrigo.ui.draw.theme import INK
from corrigo.ui.draw.world.paths import draw_intentions
from corrigo.ui.pacer import Pacer
from corrigo.ui.scenes.before_after import BeforeAfter
from corrigo.ui.scenes.cards import DEAF_S, Card, action_card
from corrigo.ui.scenes.driving.cues import CueSigns
from corrigo.ui.scenes.driving.exits import Exits, Task
from corrigo.ui.scenes.driving.overlays import Overlays
from corrigo.ui.widgets import ENTER, Hint, Row, choose_by_key, hint_bar, keyed

COUNTDOWN_S = 3.0
RESUME_S = 1.0
TIP_S = 2.5
"""A tip stays for long enough to be read."""


class Drive(Scene):
    def __init__(self, app: App, setup: Setup, mode: str, task: Task | None = None) -> None:
        self._app, self._task, self.mode, self._play = app, task, mode, play_mode(mode)[0]
        self._setup = replace(setup, pinned=None, start=None)
        self._overlays = Overlays(app, bool(task and task.go.shows_sight))
        self._tip, self._tip_left_s, self._signs = "", 0.0, CueSigns(app)
        self._must_brief, self._earlier_s = bool(task and task.go.briefing), 0.0
        self.recordings = list[Path]()
        """Of the sessions that have been closed."""
        self._enter(app.live(mode, setup))
        self._first_lap = mode == "record" and not (
            self.live.learner.rounds or task or setup.for_guest
        )
        app.controls.stick_sets_throttle = setup.config.vehicle.terrain.side_view

    def _enter(self, live: Live) -> None:
        self.live, self._started = live, live.method.needs_policy
        self._exits = Exits(self._app, self._setup, live, self._task)
        self._countdown_s = COUNTDOWN_S if self._started and self.mode != "watch" else 0.0
        self._show_run()

    def _show_run(self) -> None:
        self.pacer, self._episode = Pacer(self.live.run), self.live.session.episode
        self.live.run.listeners.append(self._announce)

    @property
    def _task_done(self) -> float:
        return self._task.go.done(self.live, self._earlier_s) if self._task else 0.0

    def handle(self, event: pygame.Event) -> None:
        live, button, task = self.live, self._app.controls.button(event), self._task
        if event.type in LOST_INPUT and self.mode != "watch" and self._started:
            # That lets go of every key, and an empty seat must not be recorded as driving.
            self._hold(self._exits.paused())
        elif event.type != pygame.KEYDOWN:
            return
        elif button:
            if button == "rewind" and live.method.rewinds and live.ready:
                live.run.rewind()
        elif pressed(event, pygame.K_ESCAPE, pygame.K_p):
            self._hold(self._exits.paused())
        elif pressed(event, pygame.K_TAB):
            self._hold(
                action_card(self._app, "More", "", keyed(self._actions(), self._app.controls))
            )
        elif pressed(event, *ENTER) and task and task.may_end_early and live.session.seconds:
            task.then()
        elif pressed(event, *ENTER) and self._exits.can_switch_to(self._play.then):
            self._exits.switch(self._play.then)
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
                app.toast("Those seconds will be learnt after all.")

        actions = {"R": Row("Restart", self._exits.restart), **self._overlays.actions(live)}
        if isinstance(live.method, ClipMethod) and not self._setup.for_guest:
            label, whole = "Whole laps, or cuts to its troubles", not live.method.whole_laps
            actions["L"] = Row(label, partial(app.change_settings, whole_laps=whole))
        if episode and episode.ends_at_failure and isinstance(live.run.rule, Handover):
            actions["R"] = Row("Try again", live.give_up)
        elif episode and live.run.ticks and live.run.teacher_name:
            actions["B"] = Row("Put me back on the track", live.run.put_back)
        if episode and live.run.ticks and live.teaches:
            actions["E"] = Row("Erase the last five seconds", erase)
            actions["U"] = Row("Undo an erasure", unerase)
        barred = "LVOG" if self._task and self._task.is_locked else ""
        return {key: row for key, row in actions.items() if row.choose and key not in barred}

    def update(self, dt: float) -> None:
        live, app, task = self.live, self._app, self._task
        if task and self._must_brief:
            # Only Enter dismisses it, so no tap that is left over from the last run can.
            self._must_brief, rows = False, [Row("Go", app.pop)]
            app.push(Card(task.go.goal, task.go.briefing, lambda: rows, task.leave, DEAF_S))
            return
        self._started |= app.controls.touched
        if self._signs.lingers or not (self._started and live.ready):
            app.controls.forget_taps()
        if live.problem:
            app.push(self._exits.stopped())
        elif self._settings_have_changed():
            self._earlier_s += live.session.seconds
            live.close()
            self.recordings += live.session.recordings
            start = None if live.method.prepares else live.run.state
            self._enter(app.live(self.mode, replace(self._setup, start=start)))
        elif task and (live.finished or self._task_done >= 1):
            if not self._signs.lingers:
                task.then()
        elif live.mended and not (task and task.is_locked):
            if not self._signs.lingers:
                self._hold(BeforeAfter(app, live.mended, live.learner, app.pop))
                live.mended = None
        elif live.finished and not live.job:
            app.push(self._exits.finished())
        elif live.ready and self._countdown_s > 0:
            self._count_down(dt) if app.focused else self._hold(self._exits.paused())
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
        self._tip_left_s -= dt
        if self._task and self._tip_left_s <= 0:
            self._tip = self._task.go.tip(live)
            self._tip_left_s = TIP_S * bool(self._tip)

    def _may_tick(self) -> bool:
        live = self.live
        held = live.problem or (live.ready and self._countdown_s > 0) or self._task_done >= 1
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
        return new_delay or live.method != live.method_under(settings)

    def before_leaving(self) -> None:
        self.live.learn()

    def hear(self, job: Job) -> None:
        live, before = self.live, self.live.round
        live.hear(job)
        if live.round > before and live.teaches and live.session.seconds:
            self._signs.flash("It has learnt from you", INK.learner)

    def close(self) -> None:
        self._overlays.close()
        self.recordings += self.live.session.recordings
        self.live.close()

    def draw(self, canvas: Canvas) -> None:
        live, stage, dash = self.live, self.pacer.stage, Dash.of_run(self.live, self._episode)

        def on_road() -> None:
            self._overlays.draw_on_road(canvas, self.pacer, live)
            if self.pacer.run is live.run:
                draw_intentions(canvas, stage.view, live.run, dash.only_labels)

        stage.draw(canvas, dash.colour, on_road)
        if not self._app.on_top(self):
            return
        heading = self._heading(dash)._replace(recording=live.teaches and live.ready)
        y = draw_hud(canvas, dash, stage, heading, counts_failures=live.teaches or dash.has_learner)
        self._overlays.draw_panels(canvas, live, y)
        if notice := self._notice():
            draw_notice(canvas, *notice, live.job.progress if live.job and not live.ready else None)
        else:
            draw_tip(canvas, self._tip.format_map(canvas.key_names) or self._caption())
            self._signs.draw(canvas)
        hint_bar(canvas, [*self._hints(), ("Tab", "more"), ("Esc", "pause")])

    def _heading(self, dash: Dash) -> Heading:
        live, episode, task = self.live, self._episode, self._task
        clip = episode.title if episode else ""
        if task and task.go.clock_s:
            left_s = max(task.go.clock_s - self._earlier_s - live.session.seconds, 0)
            return Heading("Clock", f"{left_s:.0f} s", self._task_done, clip or task.go.goal)
        if episode and clip:
            return Heading(clip, "", episode.done, f"{self._play.title}, round {live.round}")
        if task:
            return Heading.of_lap(dash, self._task_done, task.go.goal)
        aside = f"round {live.round}" if live.round else live.track.name
        return Heading.of_lap(dash, live.run.referee.laps % 1, f"{self._play.title}, {aside}")

    def _caption(self) -> str:
        """Why the person has been brought here, and to which track if it is not the usual one."""
        if not self._episode or not self._episode.caption:
            return ""
        track = self._episode.run.world.track
        return self._episode.caption + f" This is {track.name}." * (track is not self._setup.track)

    def _worded(self, text: str) -> str:
        return text.format_map(self._setup.config.vehicle.words._asdict())

    def _hints(self) -> list[Hint]:
        """In a lesson or an event, only the keys that drive. Tab lists the rest."""
        hints = [(keys, self._worded(does)) for keys, does in self._play.hints]
        if self._task:
            hints = [hint for hint in hints if not hint[0].isupper()]
            return hints + [("Enter", "done")] * self._task.may_end_early
        if self._exits.can_switch_to(self._play.then):
            hints.append(("Enter", play_mode(self._play.then)[0].title))
        return hints

    def _notice(self) -> tuple[str, str] | None:
        """A title and a text, while the run is held."""
        live = self.live
        text = "" if self._task or live.session.seconds else self._worded(self._play.briefing)
        if self._signs.lingers:
            return None
        if not live.ready and live.job:
            return live.job.title, "This takes a few seconds."
        if not live.ready:
            return "It cannot drive yet", "Press Esc and choose Record to show it a lap."
        if self._countdown_s > 0:
            return str(math.ceil(self._countdown_s)), text
        if self._started:
            return None
        call = {
            "mouse": "Press Up, or drag up, to go",
            "gamepad": "Pull the right trigger to go",
        }.get(self._app.controls.device, self._worded("Press {start_key} to go"))
        return call, text

    def _announce(self, line: Line) -> None:
        live, app = self.live, self._app
        if isinstance(line, Tick) and live.run.ticks == 1 and not live.session.recordings[1:]:
            self._remember()
        elif isinstance(line, Failed) and live.ready:
            if not (live.session.episode and live.session.episode.ends_at_failure):
                self._signs.flash(FAILED[line.kind], INK.danger)
            app.sound.play(line.kind)
        elif isinstance(line, Called) and line.on:
            app.sound.play("call")
        elif isinstance(line, Rewound):
            self._countdown_s = REWIND_WAIT_S
            self._signs.flash("Rewound. You have control.", INK.person, 2.0)
        elif isinstance(line, Lapped) and live.ready:
            app.sound.play("lap")
            self._signs.flash(f"Lap in {line.seconds:.1f} s", INK.text)
            if self._first_lap:
                self._first_lap = False
                live.learn()
                self._hold(self._exits.after_first_lap(line.seconds))

    def _remember(self) -> None:
        """For the workshop to open here again, which is not worth a message if it fails."""
        if not self._task and self.live.store.exists():
            place = Place(self.live.store.name, self.mode, self._setup.track.spec)
            with contextlib.suppress(OSError, UserError):
                progress_file(self._app.home).change(partial(msgspec.structs.replace, last=place))

    def _hold(self, scene: Scene) -> None:
        """Stop for a card or a replay. The run goes on after a short countdown."""
        self._app.push(scene)
        if self.mode != "watch" and self._started:
            self._countdown_s = max(self._countdown_s, RESUME_S)
