"""A simulated player who goes through the career's screens by key events alone."""

import pygame

from corrigo.ui.scenes.before_after import BeforeAfter
from corrigo.ui.scenes.cards import Prompt
from corrigo.ui.scenes.career.paint_shop import PaintShop
from corrigo.ui.scenes.driving.drive import Drive
from corrigo.ui.scenes.driving.race import RaceScene
from corrigo.ui.scenes.library.covariate_shift import CovariateShiftMap
from corrigo.ui.scenes.track_screen import TrackScreen, Waiting
from scripts.player import Player

WORDS_PER_S = 3
TRAINER_S = 4.0
"""What each wait for the trainer is charged."""
RIGHT_ANSWER = "It meets things that I never showed it"


class OnlyUp:
    def __init__(self, track, role, seed):
        pass

    def press(self, state, cues):
        return 0, 1


class Student:
    """It reads every screen, and takes the first choice unless it knows the answer."""

    def __init__(self, game, teacher, seed=0):
        self.game, self._seed, self._teacher = game, seed, teacher
        self.seconds, self.seen, self.mended = 0.0, [], []
        self._course = self._player = None

    def play_until(self, has_arrived):
        game = self.game
        while not has_arrived():
            assert self.seconds < 3000, game.screen()
            top = game.top
            if isinstance(top, Drive):
                self._drive()
                continue
            self._let_go()
            if isinstance(top, Waiting) and not top.debrief:
                self._wait_for_trainer()
            elif isinstance(top, RaceScene) or (isinstance(top, TrackScreen) and not top.debrief):
                self._wait(1 / 30)
            elif isinstance(top, Prompt | PaintShop | BeforeAfter | CovariateShiftMap):
                self.mended += [top.mended] if isinstance(top, BeforeAfter) else []
                self._wait(6)
                self._read()
                game.press(pygame.K_RETURN)
            elif RIGHT_ANSWER in self._read():
                game.choose(RIGHT_ANSWER)
            else:
                game.press(pygame.K_RETURN)

    def has_before_it(self, words):
        """Whether a screen that waits for a choice has this as its first."""
        top = self.game.top
        waits = hasattr(top, "choices") and getattr(top, "debrief", True)
        return bool(waits) and top.choices.row.label == words

    def _drive(self):
        game, course = self.game, self.game.course
        if course is not self._course:
            self._let_go()
            self._seed += 1
            self._course, self._player = course, Player(course, self._seed, self._teacher)
            self._wait(0.5)
            if not course.method.needs_policy and game.app.on_top(game.drive):
                game.press(pygame.K_UP)
            return
        if game.app.executor.jobs and not course.ready:
            self._wait_for_trainer()
        game.send(*(self._player.events() if course.mode != "watch" else ()))
        self.seconds += 1 / 30

    def _let_go(self):
        if self._player:
            self.game.send(*self._player.let_go())
        self._course = self._player = None

    def _wait_for_trainer(self):
        self.seconds += TRAINER_S * bool(self.game.app.executor.jobs)
        self.game.settle()
        self.game.app.update([], 0)

    def _read(self):
        self._wait(0.8)
        self.seen.append(self.game.screen())
        prose = [text for text in self.seen[-1].split(" | ") if len(text.split()) > 3]
        self.seconds += len(" ".join(prose).split()) / WORDS_PER_S
        return self.seen[-1]

    def _wait(self, seconds):
        self.game.wait(seconds)
        self.seconds += seconds
