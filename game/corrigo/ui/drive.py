"""The scene in which someone drives."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import pygame

from corrigo.drivers.sway import sway
from corrigo.learn.background import News
from corrigo.learn.live import Live, Setup
from corrigo.names import PlayMode
from corrigo.store.lines import Failed, Lapped, Line
from corrigo.store.roster import teachable
from corrigo.ui.app import App, Scene
from corrigo.ui.canvas import Box, Canvas
from corrigo.ui.cards import Card
from corrigo.ui.hud import draw_hud, driver_colour
from corrigo.ui.keyboard import BUTTONS
from corrigo.ui.modes import NEXT, WORDS
from corrigo.ui.stage import Stage
from corrigo.ui.theme import INK
from corrigo.ui.widgets import ENTER, Row, hint_bar

COUNTDOWN_S = 3.0
RESUME_S = 1.0
DEAF_S = 0.7
FAILED = {"crash": "Crash!", "fall": "Fell!", "stall": "Stalled."}


ToMenu = Callable[[App, Setup], Scene]


def start(app: App, setup: Setup, mode: PlayMode, menu: ToMenu) -> None:
    """Leave the present scene for a new run. If the run cannot be made, the scene stays."""
    own = teachable(app.home, setup.folder) if mode in ("record", "correct") else setup.folder
    for scene in app.scenes:
        if isinstance(scene, Drive):
            scene.live.learn()
    app.show(Drive(app, replace(setup, folder=own), mode, menu))
    if own != setup.folder:
        app.toast(f"The sample stays as it is. You are teaching its copy, {own.name}.")


class Drive(Scene):
    def __init__(self, app: App, setup: Setup, mode: PlayMode, menu: ToMenu) -> None:
        self._app, self._setup, self._menu = app, replace(setup, pinned=None), menu
        self.live = Live(mode, setup, app.keyboard, app.background, app.next_seed())
        self._words = WORDS[self.live.run.world.vehicle.kind]
        self._show_sway = False
        self.stage = Stage(self.live.run)
        self.live.run.listeners.append(self._announce)
        self._started = self.live.learner_drives
        self._countdown_s = COUNTDOWN_S if mode == "correct" else 0.0
        self._first_lap = mode == "record" and not self.live.learner.rounds

    def handle(self, event: pygame.Event) -> None:
        if event.type == pygame.WINDOWFOCUSLOST and self.live.teaches and self.live.run.ticks:
            # Losing focus lets go of every key, and that must not be recorded as driving.
            self._pause()
        elif event.type != pygame.KEYDOWN or event.scancode in BUTTONS:
            return
        elif event.key in (pygame.K_ESCAPE, pygame.K_p):
            self._pause()
        elif event.key == pygame.K_v:
            self._show_sway = not self._show_sway
        elif event.key == pygame.K_r:
            self._switch(self.live.mode)
        elif event.key == pygame.K_b and self.live.mode != "watch" and self.live.run.ticks:
            self.live.run.put_back()
        elif event.key in ENTER and self._can(NEXT[self.live.mode]):
            self._switch(NEXT[self.live.mode])

    def update(self, dt: float) -> None:
        live, app = self.live, self._app
        self._started = self._started or app.keyboard.touched
        if live.trouble:
            app.push(Card("Cannot record", live.trouble, self._leaving_rows, self._to_menu, DEAF_S))
        elif not live.ready:
            app.keyboard.forget_taps()
        elif self._countdown_s > 0:
            self._countdown_s -= dt
            app.keyboard.forget_taps()
        elif self._started:
            self.stage.owe(dt)
            while live.ready and app.on_top(self) and self.stage.step():
                pass
        self.stage.animate(dt)

    def hear(self, news: News) -> None:
        live = self.live
        live.hear(news)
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
        draw_hud(canvas, live, self.stage, swayed)
        if not self._app.on_top(self):
            return
        self._draw_briefing(canvas)
        onward = [("Enter", NEXT[live.mode].capitalize())] if self._can(NEXT[live.mode]) else []
        onward += [("V", "what sways it")] if live.driver else []
        hint_bar(
            canvas, [*self._words[live.mode].hints, *onward, ("R", "restart"), ("Esc", "pause")]
        )

    def _draw_briefing(self, canvas: Canvas) -> None:
        live = self.live
        text = "" if live.run.ticks else self._words[live.mode].briefing
        if not live.ready and live.learning:
            title, text = "Learning from your driving…", "This takes a few seconds."
        elif not live.ready:
            title, text = "Nothing learnt yet", "Press Esc and choose Record to show it a lap."
        elif self._countdown_s > 0:
            title = str(math.ceil(self._countdown_s))
        elif not self._started:
            title = (
                "Press Up or W to go"
                if live.run.world.vehicle.kind == "car"
                else "Press an arrow to go"
            )
        else:
            return
        width = 500 if text else 100
        height = canvas.paragraph_height(text, width - 48, 19) + 12 if text else 0
        box = Box((canvas.width - width) / 2, canvas.height * 0.24, width, 76 + height)
        canvas.panel(box, opacity=0.92, radius=16)
        canvas.text(title, (box.centre[0], box.y + 38), 34, align="centre", bold=True)
        if text:
            body = Box(box.x + 24, box.y + 68, width - 48, height)
            canvas.paragraph(text, body, 19, align="centre")

    def _announce(self, line: Line) -> None:
        live = self.live
        if isinstance(line, Failed):
            alone = live.learner_drives and live.run.last and not any(live.run.last.control)
            advice = {
                "watch": " Press Enter to correct it.",
                "correct": " Step in a little before this place on the next lap.",
            }.get(live.mode, "")
            self._app.toast(FAILED[line.kind] + (advice if alone else ""), INK.danger, 2.5)
        elif isinstance(line, Lapped) and self._first_lap:
            self._first_lap = False
            self._app.push(self._first_lap_card(line))
        elif isinstance(line, Lapped):
            learning = " Learning from it…" if live.teaches and live.learning else ""
            self._app.toast(f"Lap in {line.seconds:.1f} s.{learning}")

    def _first_lap_card(self, lap: Lapped) -> Card:
        text = (
            f"{self.live.folder.name} is learning to copy that lap. It has only seen the places "
            "where you were, so see what it does when it drifts away from them."
        )
        rows = [
            self._mode_row("watch"),
            self._mode_row("correct"),
            Row("Record more", self._resume),
        ]
        return Card(f"A lap in {lap.seconds:.1f} s", text, lambda: rows, self._resume, DEAF_S)

    def _pause(self) -> None:
        def rows() -> list[Row]:
            return [Row("Resume", self._resume), *self._leaving_rows()]

        saved = "Your driving so far is saved." if self.live.teaches and self.live.run.ticks else ""
        self._app.push(Card("Paused", saved, rows, self._resume))

    def _leaving_rows(self) -> list[Row]:
        others = [self._mode_row(mode) for mode in self._words if mode != self.live.mode]
        restart = Row("Restart", partial(self._switch, self.live.mode))
        return [restart, *others, Row("Menu", self._to_menu)]

    def _mode_row(self, mode: PlayMode) -> Row:
        if not self._can(mode):
            return Row(mode.capitalize(), None, "record a lap first")
        return Row(mode.capitalize(), partial(self._switch, mode), self._words[mode].note)

    def _can(self, mode: PlayMode) -> bool:
        live = self.live
        taught = (
            live.learner.rounds or live.learning or (live.teaches and live.run.referee.finished)
        )
        return mode in ("practise", "record") or bool(taught)

    def _resume(self) -> None:
        self._app.pop()
        if self.live.mode != "watch" and self.live.run.ticks:
            self._countdown_s = RESUME_S

    def _switch(self, mode: PlayMode) -> None:
        start(self._app, self._setup, mode, self._menu)

    def _to_menu(self) -> None:
        self._app.show(self._menu(self._app, self._setup))
