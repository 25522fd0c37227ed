"""The scene in which someone drives, by any method that the window offers."""

import contextlib
import math
from dataclasses import replace
from functools import partial

import msgspec
import pygame

from corrigo.errors import UserError
from corrigo.learn.config import Limits
from corrigo.learn.methods.clips import ClipMethod
from corrigo.learn.modes import play_mode
from corrigo.learn.setup import Setup
from corrigo.run.control import Handover
from corrigo.run.loop import REWIND_WAIT_S
from corrigo.store.lines import Bumped, Called, Failed, Lapped, Line, Rewound, Tick
from corrigo.store.progress import LastRun, progress_file
from corrigo.ui.app import App, Scene
from corrigo.ui.controls import LOST_INPUT, pressed
from corrigo.ui.draw.canvas import Canvas
from corrigo.ui.draw.panels.dash import Dash
from corrigo.ui.draw.panels.hud import Heading, draw_hud
from corrigo.ui.draw.panels.notices import FAILED, draw_notice, draw_tip
from corrigo.ui.draw.theme import INK
from corrigo.ui.draw.world.paths import draw_intentions
from corrigo.ui.draw.world.stage import Figure
from corrigo.ui.pacer import Pacer
from corrigo.ui.scenes.before_after import BeforeAfter
from corrigo.ui.scenes.cards import KEY_DELAY_S, Card, more_card
from corrigo.ui.scenes.driving.cues import CueSigns
from corrigo.ui.scenes.driving.exits import DriveTask, Exits
from corrigo.ui.scenes.driving.overlays import Overlays
from corrigo.ui.widgets import ENTER, Hint, Row, choose_by_key, hint_bar, worded

RESUME_S = 1.0
MOST_CROSSES = 20
TIP_S = 2.5
"""A tip stays for long enough to be read."""


class Drive(Scene):
    def __init__(self, app: App, setup: Setup, mode: str, task: DriveTask | None = None) -> None:
        self._app, self._task, self.mode, self._play = app, task, mode, play_mode(mode)[0]
        self._setup, self._vehicle = replace(setup, pinned=None, start=None), setup.config.vehicle
        self._tip, self._tip_left_s, self._signs = "", 0.0, CueSigns(app)
        self._must_brief, self._settings = bool(task and task.step.briefing), app.settings
        limits, method = (task.step.limits, task.step.method) if task else (Limits(), None)
        self.course = course = app.course(mode, setup, limits, method)
        self._exams = exams = task.exams if task else None
        self._first_report = self._report = exams.report if exams else None
        course.when_fitted = exams.examine if exams else None
        self._exits, self._round = Exits(app, self._setup, course, task), course.round
        self._overlays = Overlays(app, course, bool(task and task.step.shows_sight))
        is_demonstration = bool(course.method.labels and not course.method.needs_policy)
        self._first_lap = is_demonstration and not (course.learner.rounds or task or setup.guest)
        app.controls.stick_sets_throttle = self._vehicle.terrain.side_view
        self._begin()

    def _begin(self) -> None:
        method = self.course.method
        self._started = method.needs_policy
        self._countdown_s = RESUME_S if self._started and method.takes_input else 0.0
        self._show_run()

    def _show_run(self) -> None:
        self.pacer, self._episode = Pacer(self.course.run), self.course.collector.episode
        self.pacer.stage.body = self.course.learner.body
        self.course.run.listeners.append(self._announce)

    def handle(self, event: pygame.Event) -> None:
        course, button, task = self.course, self._app.controls.button(event), self._task
        if event.type in LOST_INPUT and self.course.method.takes_input and self._started:
            # Losing the focus or the gamepad releases every key, which must not be recorded.
            self._hold(self._exits.paused())
        elif event.type != pygame.KEYDOWN:
            return
        elif button:
            if button == "rewind" and course.method.rewinds and course.ready:
                course.run.rewind()
        elif pressed(event, pygame.K_ESCAPE, pygame.K_p):
            self._hold(self._exits.paused())
        elif pressed(event, pygame.K_TAB):
            self._hold(more_card(self._app, self._actions()))
        elif pressed(event, *ENTER) and task and task.may_end_early and course.collector.seconds:
            task.then()
        elif pressed(event, *ENTER) and self._exits.can_switch_to(self._play.then):
            self._exits.switch(self._play.then)
        else:
            choose_by_key(event, self._actions())

    def _actions(self) -> dict[str, Row]:
        """What each letter key does now. Tab lists them, for a gamepad or a mouse."""
        course, app, episode = self.course, self._app, self.course.collector.episode

        def erase() -> None:
            course.erase()
            undo = app.controls.shortcuts.names["U"]
            app.toast(f"The last five seconds will not be learnt. Press {undo} to undo.")

        def unerase() -> None:
            if course.unerase():
                app.toast("Those seconds will be learnt after all.")

        actions = {"R": Row("Restart", self._exits.restart), **self._overlays.actions()}
        if isinstance(course.method, ClipMethod) and not course.teaching.recipe.is_plain:
            label, whole = "Switch between whole laps and short clips", not course.method.whole_laps
            actions["L"] = Row(label, partial(app.change_settings, whole_laps=whole))
        if episode and episode.ends_at_failure and isinstance(course.run.rule, Handover):
            actions["R"] = Row("Try again", course.give_up)
        elif episode and course.run.ticks and course.run.teacher_name:
            actions["B"] = Row("Put me back on the track", course.run.put_back)
        if episode and course.run.ticks and course.method.labels:
            actions["E"] = Row("Erase the last five seconds", erase)
            actions["U"] = Row("Undo an erasure", unerase)
        barred = "LVOG" if self._task and self._task.is_locked else ""
        return {key: row for key, row in actions.items() if row.choose and key not in barred}

    def update(self, dt: float) -> None:
        course, app, task = self.course, self._app, self._task
        if task and self._must_brief:
            # Only Enter dismisses it, so no tap that is left over from the last run can.
            self._must_brief, rows = False, [Row("Go", app.pop)]
            app.push(Card(task.step.goal, task.step.briefing, rows, task.leave, KEY_DELAY_S))
            return
        self._started |= app.controls.touched
        if self._signs.lingers or not (self._started and course.ready):
            app.controls.forget_taps()
        if course.problem:
            app.push(self._exits.stopped())
        elif self._settings != app.settings:
            self._follow_settings()
        elif task and (course.is_over or (course.is_clean and not course.ready) or self._is_done):
            if not self._signs.lingers:
                task.then()
        elif course.mended and self._is_between_clips and not (task and task.is_locked):
            if not self._signs.lingers:
                self._hold(BeforeAfter(app, course.mended, course.learner, app.pop))
                course.mended = None
        elif course.is_clean and not (course.ready or course.job):
            app.push(self._exits.finished())
        elif course.ready and self._countdown_s > 0:
            if app.focused:
                self._count_down(dt)
            else:
                self._hold(self._exits.paused())
        elif self._started and course.ready:
            self._drive(dt)
        if course.round > self._round and course.collector.label_count and not self._exams:
            self._signs.flash("It has learnt from you", INK.learner)
        self._round = course.round
        self._tell_of_exam()
        self._signs.update(self.course, dt)
        if self.pacer.run is not self.course.run and not self._signs.lingers:
            self._show_run()
            app.fade_in()
        self._overlays.update()
        self.pacer.animate(dt)

    def idle(self, dt: float) -> None:
        self.pacer.animate(dt)

    def _drive(self, dt: float) -> None:
        course, run, ticks_before = self.course, self.course.run, self.course.run.ticks
        self.pacer.owe(dt if self.pacer.run is run else 0.0)
        while self._may_tick() and self.pacer.step(course.tick):
            pass
        if run.ticks == ticks_before:
            self._overlays.ghosts.prepare()
        self._app.sound.run_engine(run.world.vehicle, run.state)
        self._tip_left_s -= dt
        if self._task and self._tip_left_s <= 0:
            self._tip = self._task.step.tip(course)
            self._tip_left_s = TIP_S if self._tip else 0.0

    @property
    def is_driving(self) -> bool:
        return self._may_tick() and not self._signs.lingers

    def _may_tick(self) -> bool:
        course = self.course
        held = course.problem or self._countdown_s > 0 or not course.ready
        return self.pacer.run is course.run and self._app.on_top(self) and not held

    def _count_down(self, dt: float) -> None:
        if math.ceil(self._countdown_s - dt) < math.ceil(self._countdown_s):
            self._app.sound.play("count")
        self._countdown_s -= dt
        self._app.controls.forget_taps()

    @property
    def _is_between_clips(self) -> bool:
        episode = self.course.collector.episode
        return not (episode and episode.title and episode.run.ticks)

    @property
    def _is_done(self) -> bool:
        """Whether a new exam was clean, and the person is in neither a clip nor a takeover."""
        is_new = self._report is not self._first_report and self.course.method.prepares
        last = self.course.run.last
        is_calm = self._is_between_clips and not (last and any(last.control))
        return bool(is_new and self._exams and self._exams.is_clean and is_calm)

    def _tell_of_exam(self) -> None:
        was, self._report = self._report, self._exams.report if self._exams else None
        if was and (now := self._report) and now is not was:
            colour = INK.danger if now.is_worse_than(was) else INK.good
            self._signs.flash(f"Exam: {now.change_since(was)}", colour, TIP_S)

    def _follow_settings(self) -> None:
        """Apply changed settings. Those that change the method or its labels begin a new run."""
        course, old, new = self.course, self._settings, self._app.settings
        method, self._settings = course.method.from_settings(new), new
        is_delayed = course.method.labels and course.method.labels.only_watches
        if method != method.from_settings(old) or (
            is_delayed and new.reaction_ms != old.reaction_ms
        ):
            course.change(method, self._app.person())
            self._begin()

    def close(self) -> None:
        self._overlays.close()
        self.course.finish()

    def draw(self, canvas: Canvas) -> None:
        course, stage, dash = self.course, self.pacer.stage, Dash.of_run(self.course, self._episode)

        def on_road() -> None:
            self._overlays.draw_on_road(canvas, self.pacer)
            if self.pacer.run is course.run:
                draw_intentions(canvas, stage.view, course.run, dash.only_labels)

        stage.draw(canvas, dash.colour, on_road, [*stage.traffic, *self.ghosts()])
        if not self._app.on_top(self):
            return
        teaches = course.method.labels is not None
        heading = self._heading(dash)._replace(recording=teaches and course.ready)
        crosses = self._report.failed_at[-MOST_CROSSES:] if self._report else ()
        y = draw_hud(canvas, dash, stage, heading, None, teaches or dash.has_learner, crosses)
        self.draw_panels(canvas, y)
        if notice := self._notice():
            draw_notice(
                canvas, *notice, course.job.progress if course.job and not course.ready else None
            )
        else:
            draw_tip(canvas, self._tip.format_map(canvas.key_names) or self._caption())
            self._signs.draw(canvas)
        hint_bar(canvas, [*self._hints(), ("Tab", "more"), ("Esc", "pause")])

    def ghosts(self) -> list[Figure]:
        return []

    def draw_panels(self, canvas: Canvas, y: float) -> None:
        """Down the left side, from `y` on."""
        self._overlays.draw_panels(canvas, y)

    def _heading(self, dash: Dash) -> Heading:
        course, episode, task = self.course, self._episode, self._task
        clip = episode.title if episode else ""
        if task and task.step.clock_s:
            left_s = max(task.step.clock_s - course.collector.seconds, 0)
            return Heading("Clock", f"{left_s:.0f} s", course.progress, clip or task.step.goal)
        aside = f"round {course.round}" if course.round else course.track.name
        aside = f"{self._play.title}, {aside}"
        if course.collector.round and course.collector.round.is_finetuned:
            aside = f"Round {course.round}, trained alone"
        if episode and clip:
            aside = task.step.goal if task else aside
            return Heading(clip, "", episode.done, aside)
        if task:
            return Heading.of_lap(dash, course.progress, task.step.goal)
        return Heading.of_lap(dash, course.run.referee.laps % 1, aside)

    def _caption(self) -> str:
        """Why the person has been brought here, and to which track if it is not the usual one."""
        if not self._episode or not self._episode.caption:
            return ""
        track = self._episode.run.world.track
        elsewhere = "" if track is self._setup.track else f" This is {track.name}."
        return self._episode.caption + elsewhere

    def _hints(self) -> list[Hint]:
        """The keys to show. A lesson or an event shows only those that drive."""
        hints = [(keys, worded(does, self._vehicle)) for keys, does in self._play.hints]
        if self._task:
            hints = [hint for hint in hints if not hint[0].isupper()]
            return [*hints, ("Enter", "done")] if self._task.may_end_early else hints
        if self._exits.can_switch_to(self._play.then):
            hints.append(("Enter", play_mode(self._play.then)[0].title))
        return hints

    def _notice(self) -> tuple[str, str] | None:
        """The title and the text that say why the run is held up, if it is."""
        course = self.course
        text = (
            ""
            if self._task or course.collector.seconds
            else worded(self._play.briefing, self._vehicle)
        )
        if self._signs.lingers or course.is_over:
            return None
        if not course.ready and course.job:
            return course.job.title, "This takes a few seconds."
        if not course.ready:
            return "It cannot drive yet", "Press Esc, then choose Another mode and Record."
        if self._countdown_s > 0:
            return str(math.ceil(self._countdown_s)), text
        if self._started:
            return None
        call = {
            "mouse": "Press Up, or drag up, to go",
            "gamepad": "Pull the right trigger to go",
        }.get(self._app.controls.device, f"Press {self._vehicle.words.start_key} to go")
        return call, text

    def _announce(self, line: Line) -> None:
        course, app = self.course, self._app
        if isinstance(line, Tick) and course.run.ticks == 1 and not course.collector.recordings[1:]:
            self._remember()
        elif isinstance(line, Failed) and course.ready:
            if not (course.collector.episode and course.collector.episode.ends_at_failure):
                self._signs.flash(FAILED[line.kind], INK.danger)
            app.sound.play(line.kind)
        elif isinstance(line, Bumped):
            app.sound.bump(line.jolt_mps)
        elif isinstance(line, Called) and line.on:
            app.sound.play("call")
        elif isinstance(line, Rewound):
            self._countdown_s = REWIND_WAIT_S
            self._signs.flash("Rewound. You have control.", INK.person, 2.0)
        elif isinstance(line, Lapped) and course.ready:
            app.sound.play("lap")
            self._signs.flash(f"Lap in {line.seconds:.1f} s", INK.text)
            if self._first_lap:
                self._first_lap = False
                self._hold(self._exits.after_first_lap(line.seconds))

    def _remember(self) -> None:
        """Save this run as the place where the workshop opens. A failure to save is ignored."""
        if not self._task and self.course.store.exists():
            place = LastRun(self.course.store.name, self.mode, self._setup.track.spec)
            with contextlib.suppress(OSError, UserError):
                progress_file(self._app.home).change(partial(msgspec.structs.replace, last=place))

    def _hold(self, scene: Scene) -> None:
        """Stop for a card or a replay. The run goes on after a short countdown."""
        self._app.push(scene)
        if self.course.method.takes_input and self._started:
            self._countdown_s = max(self._countdown_s, RESUME_S)
