"""A simulated player who goes through the career's screens by key events alone."""

from collections.abc import Callable
from typing import cast

import pygame

from corrigo.career.co_driving import Meter
from corrigo.drivers.teachers import Teacher
from corrigo.learn.analysis.mended import Mended
from corrigo.learn.interactive import InteractiveTeaching
from corrigo.run.control import Handover
from corrigo.ui.scenes.before_after import BeforeAfter
from corrigo.ui.scenes.cards import Prompt
from corrigo.ui.scenes.career.event_map import EventMap
from corrigo.ui.scenes.career.paint_shop import PaintShop
from corrigo.ui.scenes.driving.drive import Drive
from corrigo.ui.scenes.driving.race import RaceScene
from corrigo.ui.scenes.library.covariate_shift import CovariateShiftMap
from corrigo.ui.scenes.track_screen import TrackScreen
from corrigo.world.state import TICK_S
from scripts.player import Player
from scripts.steered_game import SteeredGame

WORDS_PER_S = 4
RIGHT_ANSWER = "It meets things that I never showed it"
LONGEST_S = 3000


class Student:
    """It reads each sentence once, and takes the first choice unless it knows better.

    `idle_s` is the time in which no key of a driver or a menu did anything: countdowns, wrecks,
    waits for the trainer, exams that are only watched, and an empty meter.
    """

    def __init__(self, game: SteeredGame, teacher: Teacher | str, seed: int = 0) -> None:
        self.game, self._seed, self._teacher = game, seed, teacher
        self.seconds = self.idle_s = 0.0
        self.seen, self.mended, self._read_before = list[str](), list[Mended](), set[str]()
        self._course: InteractiveTeaching | None = None
        self._player: Player | None = None
        self._undone_in: object = None

    def play_until(self, has_arrived: Callable[[], bool]) -> None:
        limit_s = self.seconds + LONGEST_S
        while not has_arrived():
            assert self.seconds < limit_s, self.game.screen()
            self.step()

    def step(self) -> None:
        game, top = self.game, self.game.top
        if isinstance(top, Drive | RaceScene) and top.course:
            self._drive(top, top.course)
            return
        self._let_go()
        if self._must_wait():
            self._wait(TICK_S, is_idle=True)
            game.let_trainer_work()
        elif isinstance(top, Prompt | PaintShop | BeforeAfter | CovariateShiftMap):
            self.mended += [top.mended] if isinstance(top, BeforeAfter) else []
            self._wait(6)
            self.read()
            game.press(pygame.K_RETURN)
        elif RIGHT_ANSWER in self.read():
            game.choose(RIGHT_ANSWER)
        elif self.has_before_it("Undo"):
            # Undoing gives the clock back, so a player who always undid would never finish.
            frame, undone_in = cast(EventMap, top).frame, self._undone_in
            self._undone_in = frame
            game.press(*[pygame.K_DOWN] * (frame == undone_in), pygame.K_RETURN)
        elif top is game.top and not self._must_wait():
            game.press(pygame.K_RETURN)

    def has_before_it(self, words: str) -> bool:
        """Whether a screen that waits for a choice has this as its first."""
        choices = getattr(self.game.top, "choices", None)
        return bool(choices and not self._must_wait() and choices.row.label == words)

    def read(self) -> str:
        self._wait(0.8)
        self.seen.append(self.game.screen())
        prose = {text for text in self.seen[-1].split(" | ") if len(text.split()) > 3}
        self._wait(len(" ".join(prose - self._read_before).split()) / WORDS_PER_S)
        self._read_before |= prose
        return self.game.screen()

    def _must_wait(self) -> bool:
        top = self.game.top
        if isinstance(top, EventMap) and top.is_waiting:
            return True
        return isinstance(top, RaceScene) or (isinstance(top, TrackScreen) and not top.debrief)

    def _drive(self, scene: Drive | RaceScene, course: InteractiveTeaching) -> None:
        game, rule = self.game, course.run.rule
        if course is not self._course or not self._player:
            self._let_go()
            self._seed += 1
            self._course, self._player = course, Player(course, self._seed, self._teacher)
            self._wait(0.5, is_idle=True)
            if not course.method.needs_policy and game.app.on_top(scene):
                game.press(pygame.K_UP)
            return
        if not course.ready:
            game.let_trainer_work()
        is_locked_out = isinstance(rule, Meter) and rule.is_empty
        is_locked_out |= isinstance(rule, Handover) and rule.ticks_left > 0
        is_live = scene.is_driving and course.method.takes_input and not is_locked_out
        game.send(*(self._player.events() if course.method.takes_input else ()))
        self._count(TICK_S, not is_live)

    def _let_go(self) -> None:
        if self._player:
            self.game.send(*self._player.let_go())
        self._course = self._player = None

    def _wait(self, seconds: float, is_idle: bool = False) -> None:
        self.game.wait(seconds)
        self._count(seconds, is_idle)

    def _count(self, seconds: float, is_idle: bool) -> None:
        self.seconds += seconds
        self.idle_s += seconds if is_idle else 0.0
