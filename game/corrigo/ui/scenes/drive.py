"""The scene in which someone drives."""

import contextlib
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import msgspec
import pygame

from corrigo.errors import UserError
from corrigo.learn.background import News
from corrigo.learn.live import MODES, Live, Setup
from corrigo.lessons.steps import Go
from corrigo.names import PlayMode
from corrigo.run.loop import REWIND_WAIT_S
from corrigo.store.lines import Called, Failed, Lapped, Line, Rewound, Tick
from corrigo.store.progress import Place, progress_file
from corrigo.ui.app import App, Scene
from corrigo.ui.controls import pressed
from corrigo.ui.draw.canvas import Canvas
from corrigo.ui.draw.dash import Dash
from corrigo.ui.draw.hud import Heading, draw_hud
from corrigo.ui.draw.notices import draw_goal, draw_notice
from corrigo.ui.draw.paths import draw_intentions
from corrigo.ui.draw.pupil import draw_pupil
from corrigo.ui.draw.theme import INK
from corrigo.ui.pacer import Pacer
from corrigo.ui.scenes.cards import Card, action_card
from corrigo.ui.scenes.modes import NEXT, WORDS
from corrigo.ui.scenes.overlays import Overlays
from corrigo.ui.scenes.settings import settings_card
from corrigo.ui.widgets import ENTER, Hint, Row, choose_by_key, hint_bar, keyed

COUNTDOWN_S = 3.0
RESUME_S = 1.0
DEAF_S = 0.7
LOST_INPUT = (pygame.WINDOWFOCUSLOST, pygame.CONTROLLERDEVICEREMOVED)
AFTER_FIRST_LAP: tuple[PlayMode, ...] = ("drill", "correct", "dagger", "watch")
FAILED = {"crash": "Crash!", "fall": "Fell!", "stall": "Stalled."}


@dataclass(frozen=True)
class Errand:
    """A run that is a step of a lesson."""

    go: Go
    then: Callable[[], None]
    again: Callable[[], None]
    leave: Callable[[], None]


class Drive(Scene):
    def __init__(
        self, app: App, setup: Setup, mode: PlayMode, errand: Errand | None = None
    ) -> None:
        self._app, self._errand, self.mode = app, errand, mode
        self._setup = replace(setup, pinned=None, start=None)
        self._words = WORDS[setup.design.vehicle.kind]
        self._overlays = Overlays(app)
        self._problem = "Press Esc and choose Record to show it a lap."
        self._tip, self._tip_left_s = "", 0.0
        self._enter(Live(mode, setup, app.controls, app.background, app.next_seed(), app.settings))
        self._first_lap = mode == "record" and not self.live.learner.rounds and not errand
        app.controls.stick_sets_throttle = setup.design.vehicle.kind == "quad"

    def _enter(self, live: Live) -> None:
        self.live, self.pacer = live, Pacer(live.run)
        live.run.listeners.append(self._announce)
        self._started = live.rules.needs_policy
        self._countdown_s = COUNTDOWN_S if self._started and live.mode != "watch" else 0.0
        self._waited_s, self._hands_were_off = (
            0.0,
            not (self._errand and self._app.controls.touched),
        )

    def _replace(self, live: Live) -> None:
        self.live.close()
        self._enter(live)

    def handle(self, event: pygame.Event) -> None:
        live, button = self.live, self._app.controls.button(event)
        if event.type in LOST_INPUT and live.mode != "watch" and self._started:
            # That lets go of every key, and an empty seat must not be recorded as driving.
            self._pause()
        elif event.type != pygame.KEYDOWN:
            return
        elif button:
            if button == "rewind" and live.rules.rewinds:
                live.run.rewind()
        elif pressed(event, pygame.K_ESCAPE, pygame.K_p):
            self._pause()
        elif pressed(event, pygame.K_TAB):
            self._hold(action_card(self._app, "More", "", keyed(self._actions())))
        elif pressed(event, *ENTER) and self._can(NEXT[self.mode]):
            self._switch(NEXT[self.mode])
        else:
            choose_by_key(event, self._actions())

    def _actions(self) -> dict[str, Row]:
        """By key. Tab lists them, for a gamepad or a mouse."""
        live, app = self.live, self._app

        def erase() -> None:
            live.erase()
            app.toast("The last five seconds will not be learnt. Press U to undo.")

        def unerase() -> None:
            if live.unerase():
                app.toast("The erased labels are back.")

        actions = {"R": Row("Restart", self._restart), **self._overlays.actions(live)}
        if live.run.ticks and self.mode not in ("watch", "drill"):
            actions["B"] = Row("Put me back on the track", live.run.put_back)
        if live.run.ticks and live.teaches:
            actions["E"] = Row("Erase the last five seconds", erase)
            actions["U"] = Row("Undo an erasure", unerase)
        return actions

    def update(self, dt: float) -> None:
        live, app = self.live, self._app
        # A key that is still held from a lesson's last run must not start the next.
        self._started |= app.controls.touched and self._hands_were_off
        self._hands_were_off |= not app.controls.touched
        if not self._started:
            app.controls.forget_taps()
        live.device = app.controls.device
        if live.trouble:
            app.push(Card("Cannot record", live.trouble, self._leaving_rows, self._leave, DEAF_S))
        elif live.outdated_by(app.settings):
            setup, seed = replace(self._setup, start=live.run.state), app.next_seed()
            self._replace(Live(self.mode, setup, app.controls, app.background, seed, app.settings))
        elif self._errand and self._errand.go.done(live) >= 1:
            self._errand.then()
        elif not live.ready:
            app.controls.forget_taps()
        elif self._countdown_s > 0 and not app.focused:
            self._pause()
        elif self._countdown_s > 0:
            self._count_down(dt)
        elif self._started:
            ticks_before = live.run.ticks
            self.pacer.owe(dt)
            while self._may_tick() and self.pacer.step():
                pass
            if live.run.ticks == ticks_before:
                live.ghosts.prepare()
            app.sound.run_engine(live.run.world.vehicle, live.run.state)
            self._advise(dt)
        if live.driver:
            live.foresight.update(live.driver, live.run.state)
        self.pacer.animate(dt)

    def idle(self, dt: float) -> None:
        self.pacer.animate(dt)

    def _count_down(self, dt: float) -> None:
        if math.ceil(self._countdown_s - dt) < math.ceil(self._countdown_s):
            self._app.sound.play("count")
        self._countdown_s -= dt
        self._waited_s += dt
        self._app.controls.forget_taps()
        if self._countdown_s <= 0 and not self.live.run.ticks:
            self.live.begin(self._waited_s)

    def _advise(self, dt: float) -> None:
        """A tip stays for long enough to be read."""
        self._tip_left_s -= dt
        if self._errand and self._tip_left_s <= 0:
            self._tip = self._errand.go.tip(self.live)
            self._tip_left_s = 2.5 * bool(self._tip)

    def _may_tick(self) -> bool:
        return self.live.ready and self._app.on_top(self) and self._countdown_s <= 0

    def before_leaving(self) -> None:
        self.live.learn()

    def hear(self, news: News) -> None:
        live = self.live
        live.hear(news)
        self._overlays.hear(news, live)
        if news.kind == "error" and news.folder == live.folder:
            self._problem = news.message
        if news.folder != live.folder or not self._app.on_top(self) or not live.run.ticks:
            return
        if news.kind == "trained" and live.round == news.round:
            self._app.toast(
                f"It has learnt from you. Round {news.round} is driving now.", INK.learner
            )
        elif news.kind == "examined" and live.learner.rounds[news.round - 1].failures_per_lap == 0:
            self._app.toast(f"Round {news.round} passed its exam without a failure!", INK.good)

    def close(self) -> None:
        self.live.close()

    def draw(self, canvas: Canvas) -> None:
        live, stage, dash = self.live, self.pacer.stage, Dash.of_run(self.live)
        swayed, teaching = self._overlays.sway(live), live.teaches or live.learner_drives

        def on_road() -> None:
            self._overlays.draw_shift(canvas, self.pacer, live)
            self._draw_over_track(canvas)
            self._overlays.draw_ghosts(canvas, self.pacer, live)

        sensor = live.learner.design.sensor if teaching else None
        stage.draw(canvas, dash.colour, sensor, swayed, on_road)
        draw_hud(canvas, dash, stage)
        if teaching:
            draw_pupil(canvas, live, swayed)
        self._overlays.draw_legend(canvas, live)
        self._heading(dash)._replace(recording=live.teaches).draw(canvas)
        if not self._app.on_top(self):
            return
        if notice := self._notice():
            # A drill's doomed path is ahead, and must stay in view.
            draw_notice(canvas, *notice, low=live.mode == "drill")
        elif self._errand and self.mode != "drill":
            go = self._errand.go
            draw_goal(canvas, go.goal, go.done(live), self._tip.format_map(canvas.key_names))
        hint_bar(canvas, [*self._hints(), ("Tab", "more"), ("Esc", "pause")])

    def _draw_over_track(self, canvas: Canvas) -> None:
        draw_intentions(canvas, self.pacer.stage.view, self.live)

    def _heading(self, dash: Dash) -> Heading:
        done = self.live.run.referee.laps % 1
        return Heading.of_lap(dash, done, self._words[self.mode].title, self.live.track.name)

    def _hints(self) -> list[Hint]:
        hints, following = list(self._words[self.mode].hints), NEXT[self.mode]
        if self._setup.axes == 1:
            hints = [("← →", "take the steering"), ("rewind", "rewind")]
        return hints + ([("Enter", self._words[following].title)] if self._can(following) else [])

    def _notice(self) -> tuple[str, str] | None:
        """A title and a text, while the run is held."""
        live, errand = self.live, self._errand
        text = errand.go.briefing if errand else self._words[self.mode].briefing
        if not live.ready and live.learning:
            return "Learning from your driving…", "This takes a few seconds."
        if not live.ready:
            return "It cannot drive yet", self._problem
        if self._countdown_s > 0:
            return str(math.ceil(self._countdown_s)), "" if live.run.ticks else text
        if self._started:
            return None
        flies = live.run.world.vehicle.kind == "quad"
        call = {
            "mouse": "Press Up, or drag up, to go",
            "gamepad": "Pull the right trigger to go",
        }.get(self._app.controls.device, "Press an arrow to go" if flies else "Press Up to go")
        return call, f"{errand.go.goal}. {text}" if errand else text

    def _announce(self, line: Line) -> None:
        live, app = self.live, self._app
        if isinstance(line, Tick) and live.run.ticks == 1:
            self._remember()
        elif isinstance(line, Failed):
            alone = live.learner_drives and live.run.last and not any(live.run.last.control)
            advice = {
                "watch": "" if self._errand else " Press Enter to correct it.",
                "correct": f" Press {app.canvas.key_names.get('rewind')} to rewind and save it.",
            }.get(self.mode, "")
            app.toast(FAILED[line.kind] + (advice if alone else ""), INK.danger, 2.5)
            app.sound.play(line.kind)
        elif isinstance(line, Called) and line.on:
            app.sound.play("call")
        elif isinstance(line, Rewound):
            self._countdown_s = REWIND_WAIT_S
            app.toast("Rewound. You have control.", INK.person, 2.0)
        elif isinstance(line, Lapped):
            app.sound.play("lap")
            self._lapped(line)

    def _lapped(self, lap: Lapped) -> None:
        if not self._first_lap:
            learning = " Learning from it…" if self.live.teaches and self.live.learning else ""
            self._app.toast(f"Lap in {lap.seconds:.1f} s.{learning}")
            return
        self._first_lap = False
        text = (
            f"{self.live.folder.name} is learning to copy that lap. It has only seen the places "
            "where you were, so it may be lost when it drifts away from them. "
            "Drills take you straight there."
        )
        rows = [*map(self._mode_row, AFTER_FIRST_LAP), Row("Record more", self._app.pop)]
        self._hold(Card(f"A lap in {lap.seconds:.1f} s", text, lambda: rows, self._app.pop, DEAF_S))

    def _remember(self) -> None:
        """For Continue, which is not worth a message if it cannot be saved."""
        if not self._errand and self.live.folder.exists():
            place = Place(self.live.folder.name, self.mode, self._setup.track.spec)
            with contextlib.suppress(OSError, UserError):
                progress_file(self._app.home).change(partial(msgspec.structs.replace, last=place))

    def _hold(self, card: Card) -> None:
        """Stop for a card. The run goes on after a short countdown."""
        self._app.push(card)
        if self.live.mode != "watch" and self._started:
            self._countdown_s = max(self._countdown_s, RESUME_S)

    def _pause(self) -> None:
        def rows() -> list[Row]:
            *middle, leave = self._leaving_rows()
            settings = Row("Settings", lambda: self._app.push(settings_card(self._app)))
            return [Row("Resume", self._app.pop), *middle, settings, leave]

        saved = "Your driving so far is saved." if self.live.teaches and self.live.run.ticks else ""
        self._hold(Card("Paused", saved, rows, self._app.pop))

    def _leaving_rows(self) -> list[Row]:
        others = [self._mode_row(m) for m in self._words if m != self.mode and not self._errand]
        leave = Row("Leave" if self._errand else "Menu", self._leave)
        return [Row("Restart", self._start_over), *others, leave]

    def _mode_row(self, mode: PlayMode) -> Row:
        if not self._can(mode):
            return Row(self._words[mode].title, None, "record a lap first")
        return Row(self._words[mode].title, partial(self._switch, mode), self._words[mode].note)

    def _can(self, mode: PlayMode) -> bool:
        live = self.live
        taught = (
            live.learner.rounds or live.learning or (live.teaches and live.run.referee.finished)
        )
        return not self._errand and (not MODES[mode].needs_policy or bool(taught))

    def _restart(self) -> None:
        """The key R, which in a drill means another try."""
        self._start_over()

    def _start_over(self) -> None:
        if self._errand:
            self._errand.again()
        else:
            self._switch(self.mode)

    def _switch(self, mode: PlayMode) -> None:
        self._app.play(self._setup, mode)

    def _leave(self) -> None:
        if self._errand:
            self._errand.leave()
        else:
            self._app.play(self._setup, None)
