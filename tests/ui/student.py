"""A simulated keyboard player who takes lessons by key events alone."""

import pygame

from corrigo.ui.scenes.driving.drive import Drive
from corrigo.ui.scenes.lesson import Result
from corrigo.ui.scenes.library.covariate_shift import CovariateShiftMap
from scripts.player import Player

WORDS_PER_S = 3
TRAINER_S = 4.0
"""What each wait for the trainer is charged."""
PREFERRED = ("It drifts to places that I never showed it", "Go on")


class Student:
    def __init__(self, game, seed, teacher="keys", look=lambda: None):
        self.game, self._seed, self._teacher, self._look = game, seed, teacher, look
        self.seconds, self.failures, self.seen = 0.0, 0, []
        self._live = self._player = None

    def take_lesson(self):
        """Up to its result card."""
        game = self.game
        while not isinstance(game.top, Result):
            assert self.seconds < 1500, game.screen()
            if isinstance(game.top, Drive):
                self._drive()
                continue
            self._let_go()
            if isinstance(game.top, CovariateShiftMap):
                self._read()
                self._wait(8)
                self._look()
                game.press(pygame.K_RETURN)
            elif game.top.covers:
                self._wait_for_trainer()
            else:
                text = self._read()
                game.choose(next(label for label in PREFERRED if label in text))
        self._let_go()
        self._read()

    def _drive(self):
        game, live = self.game, self.game.live
        if live is not self._live:
            self._let_go()
            self._seed += 1
            self._live, self._player = live, Player(game.live, self._seed, self._teacher)
            if not live.method.needs_policy:
                self._read()
                game.press(pygame.K_UP)
        if game.app.worker.jobs:
            self._wait_for_trainer(charged=not live.run.ticks)
        game.send(*(self._player.events() if live.mode != "watch" else ()))
        self.seconds += 1 / 30
        if live.run.ticks == 150:
            self._look()

    def _let_go(self):
        if self._player:
            self.failures += self._live.run.failures * (self._live.mode == "record")
            held, self._player = self._player.let_go(), None
            for event in held:
                self.game.app.controls.handle(event)

    def _wait_for_trainer(self, charged=True):
        self.seconds += TRAINER_S * (charged and bool(self.game.app.worker.jobs))
        self.game.settle()
        self.game.app.update([], 0)

    def _read(self):
        self._wait(0.7)
        self._look()
        self.seen.append(self.game.screen())
        prose = [text for text in self.seen[-1].split(" | ") if len(text.split()) > 3]
        self.seconds += len(" ".join(prose).split()) / WORDS_PER_S
        return self.seen[-1]

    def _wait(self, seconds):
        self.game.wait(seconds)
        self.seconds += seconds
