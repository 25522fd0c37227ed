"""The scene in which someone drives."""

import math
from dataclasses import replace
from functools import partial

import pygame

from corrigo.drivers.sway import sway
from corrigo.learn.background import News
from corrigo.learn.live import Live, Setup
from corrigo.names import PlayMode
from corrigo.run.foresight import Foresight
from corrigo.run.loop import REWIND_WAIT_S
from corrigo.store.lines import Failed, Lapped, Line, Rewound
from corrigo.ui.app import App, Scene
from corrigo.ui.draw.canvas import Box, Canvas
from corrigo.ui.scenes.cards import Card
from corrigo.ui.draw.hud import draw_hud, draw_progress, driver_colour
from corrigo.ui.scenes.modes import NEXT, WORDS
from corrigo.ui.draw.paths import draw_intentions
from corrigo.ui.draw.stage import Stage
from corrigo.ui.draw.theme import INK
from corrigo.ui.widgets import ENTER, Hint, Row, hint_bar

COUNTDOWN_S = 3.0
RESUME_S = 1.0
DEAF_S = 0.7
LOST_INPUT = (pygame.WINDOWFOCUSLOST, pygame.CONTROLLERDEVICEREMOVED)
AFTER_FIRST_LAP: tuple[PlayMode, ...] = ("drill", "watch", "correct")
FAILED = {"crash": "Crash!", "fall": "Fell!", "stall": "Stalled."}


class Drive(Scene):
    def __init__(self, app: App, setup: Setup, mode: PlayMode) -> None:
        self._app, self._setup, self.mode = app, replace(setup, pinned=None), mode
        self._words = WORDS[setup.design.vehicle.kind]
        self._show_sway = False
        self._problem = "Press Esc and choose Record to show it a lap."
        self._enter(Live(mode, setup, app.controls, app.background, app.next_seed(), app.settings))
        self._first_lap = mode == "record" and not self.live.learner.rounds
        app.controls.stick_sets_throttle = setup.design.vehicle.kind == "quad"

    def _enter(self, live: Live) -> None:
        self.live, self.stage = live, Stage(live.run)
        self._foresight = Foresight(live.run.world)
        live.run.listeners.append(self._announce)
        self._started = live.mode not in ("practise", "record")
        self._countdown_s = COUNTDOWN_S if live.teaches and live.learner_drives else 0.0
        self._waited_s = 0.0

    def _replace(self, live: Live) -> None:
        self.live.close()
        self._enter(live)

    def handle(self, event: pygame.Event) -> None:
        live, button = self.live, self._app.controls.button(event)
        under_way = live.run.ticks > 0
        if event.type in LOST_INPUT and live.teaches and self._started:
            # That lets go of every key, and an empty seat must not be recorded as driving.
            self._pause()
        elif event.type != pygame.KEYDOWN:
            return
        elif button:
            if button == "rewind" and live.mode in ("practise", "record", "correct"):
                live.run.rewind()
        elif event.key in (pygame.K_ESCAPE, pygame.K_p):
            self._pause()
        elif event.key == pygame.K_v:
            self._show_sway = not self._show_sway
        elif event.key == pygame.K_r:
            self._switch(self.mode)
        elif event.key == pygame.K_b and self.mode not in ("watch", "drill") and under_way:
            live.run.put_back()
        elif event.key == pygame.K_e and live.teaches and under_way:
            live.erase()
            self._app.toast("The last five seconds will not be learnt. Press U to undo.")
        elif event.key == pygame.K_u and live.unerase():
            self._app.toast("The erased labels are back.")
        elif event.key in ENTER and self._can(NEXT[self.mode]):
            self._switch(NEXT[self.mode])

    def update(self, dt: float) -> None:
        live, app = self.live, self._app
        self._started = self._started or app.controls.touched
        live.device = app.controls.device
        if live.trouble:
            app.push(Card("Cannot record", live.trouble, self._leaving_rows, self._to_menu, DEAF_S))
        elif not live.ready:
            app.controls.forget_taps()
        elif self._countdown_s > 0:
            self._countdown_s -= dt
            self._waited_s += dt
            app.controls.forget_taps()
            if self._countdown_s <= 0 and not live.run.ticks:
                live.begin(self._waited_s)
        elif self._started:
            self.stage.owe(dt)
            while self._may_tick() and self.stage.step():
                pass
        self.stage.animate(dt)

    def _may_tick(self) -> bool:
        return self.live.ready and self._app.on_top(self) and self._countdown_s <= 0

    def before_leaving(self) -> None:
        self.live.learn()

    def hear(self, news: News) -> None:
        live = self.live
        live.hear(news)
        if news.kind == "error" and news.folder == live.folder:
            self._problem = news.message
        if news.folder != live.folder or not self._app.on_top(self) or not live.run.ticks:
            return
        if news.kind == "trained" and live.round == news.round:
            self._app.toast(
                f"It has learnt from you. Round {news.round} is driving now.", INK.learner
            )
        elif news.kind == "examined" and live.learner.rounds[news.round - 1].failures_per_lap == 0:
            self._app.toast(
                f"Round {news.round} passed its exam without a failure! Try it on a new track.",
                INK.good,
            )

    def close(self) -> None:
        self.live.close()

    def draw(self, canvas: Canvas) -> None:
        live = self.live
        swayed = None
        if self._show_sway and live.driver:
            swayed = sway(live.driver.policy, live.driver.observe(live.run.state))
        sensor = None if live.mode == "practise" else live.learner.design.sensor
        self.stage.draw(canvas, driver_colour(live), sensor, swayed)
        self._draw_over_track(canvas)
        draw_hud(canvas, live, self.stage, swayed)
        self._draw_progress(canvas)
        if self._app.on_top(self):
            if notice := self._notice():
                self._draw_notice(canvas, *notice)
            hint_bar(canvas, [*self._hints(), ("Esc", "pause")])

    def _draw_over_track(self, canvas: Canvas) -> None:
        draw_intentions(canvas, self.stage.view, self.live, self._foresight)

    def _draw_progress(self, canvas: Canvas) -> None:
        referee = self.live.run.referee
        laps, time = len(referee.finished), f"{referee.lap.seconds:.1f} s"
        draw_progress(
            canvas,
            f"Lap {laps + 1}",
            time,
            referee.laps - laps,
            self.live,
            self._words[self.mode].title,
        )

    def _hints(self) -> list[Hint]:
        hints, following = list(self._words[self.mode].hints), NEXT[self.mode]
        hints += [("V", "what sways it")] if self.live.driver else []
        return hints + ([("Enter", self._words[following].title)] if self._can(following) else [])

    def _notice(self) -> tuple[str, str] | None:
        """A title and a text, while the run is held."""
        live = self.live
        text = "" if live.run.ticks else self._words[self.mode].briefing
        if not live.ready and live.learning:
            return "Learning from your driving…", "This takes a few seconds."
        if not live.ready:
            return "It cannot drive yet", self._problem
        if self._countdown_s > 0:
            return str(math.ceil(self._countdown_s)), text
        if not self._started:
            return (
                "Press Up to go"
                if live.run.world.vehicle.kind == "car"
                else "Press an arrow to go",
                text,
            )
        return None

    def _draw_notice(self, canvas: Canvas, title: str, text: str) -> None:
        width = 500 if text else 100
        height = canvas.paragraph_height(text, width - 48, 19) + 12 if text else 0
        box = Box((canvas.width - width) / 2, 16, width, 76 + height)
        if self.live.mode == "drill":
            # The doomed path is ahead, and must stay in view.
            box = box._replace(y=canvas.height - 98 - box.height)
        canvas.panel(box, opacity=0.92, radius=16)
        canvas.text(title, (box.centre[0], box.y + 38), 34, align="centre", bold=True)
        if text:
            body = Box(box.x + 24, box.y + 68, width - 48, height)
            canvas.paragraph(text, body, 19, align="centre")

    def _announce(self, line: Line) -> None:
        live = self.live
        if isinstance(line, Failed):
            alone = live.learner_drives and live.run.last and not any(live.run.last.control)
            rewind = self._app.canvas.key_names.get("rewind")
            advice = {
                "watch": " Press Enter to correct it.",
                "correct": f" Press {rewind} to rewind and save it.",
            }.get(self.mode, "")
            self._app.toast(FAILED[line.kind] + (advice if alone else ""), INK.danger, 2.5)
        elif isinstance(line, Rewound):
            self._countdown_s = REWIND_WAIT_S
            self._app.toast("Rewound. You have control.", INK.person, 2.0)
        elif isinstance(line, Lapped) and self._first_lap:
            self._first_lap = False
            self._app.push(self._first_lap_card(line))
        elif isinstance(line, Lapped):
            learning = " Learning from it…" if live.teaches and live.learning else ""
            self._app.toast(f"Lap in {line.seconds:.1f} s.{learning}")

    def _first_lap_card(self, lap: Lapped) -> Card:
        text = (
            f"{self.live.folder.name} is learning to copy that lap. It has only seen the places "
            "where you were, so it may be lost when it drifts away from them. "
            "Drills take you straight there."
        )
        rows = [self._mode_row(mode) for mode in AFTER_FIRST_LAP] + [
            Row("Record more", self._resume)
        ]
        return Card(f"A lap in {lap.seconds:.1f} s", text, lambda: rows, self._resume, DEAF_S)

    def _pause(self) -> None:
        def rows() -> list[Row]:
            return [Row("Resume", self._resume), *self._leaving_rows()]

        saved = "Your driving so far is saved." if self.live.teaches and self.live.run.ticks else ""
        self._app.push(Card("Paused", saved, rows, self._resume))

    def _leaving_rows(self) -> list[Row]:
        others = [self._mode_row(mode) for mode in self._words if mode != self.mode]
        restart = Row("Restart", partial(self._switch, self.mode))
        return [restart, *others, Row("Menu", self._to_menu)]

    def _mode_row(self, mode: PlayMode) -> Row:
        if not self._can(mode):
            return Row(self._words[mode].title, None, "record a lap first")
        return Row(self._words[mode].title, partial(self._switch, mode), self._words[mode].note)

    def _can(self, mode: PlayMode) -> bool:
        live = self.live
        taught = (
            live.learner.rounds or live.learning or (live.teaches and live.run.referee.finished)
        )
        return mode in ("practise", "record") or bool(taught)

    def _resume(self) -> None:
        self._app.pop()
        if self.live.mode != "watch" and self._started:
            self._countdown_s = max(self._countdown_s, RESUME_S)

    def _switch(self, mode: PlayMode) -> None:
        self._app.play(self._setup, mode)

    def _to_menu(self) -> None:
        self._app.play(self._setup, None)
