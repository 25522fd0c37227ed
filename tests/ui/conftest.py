from functools import partial

import pygame
import pytest

from corrigo.learn.config import TeachingConfig
from corrigo.learn.executors import Background
from corrigo.learn.setup import Setup
from corrigo.names import VEHICLES
from corrigo.store.learners.config import config_for
from corrigo.store.learners.roster import named
from corrigo.tracks.catalog import load_track
from corrigo.ui.app import App
from corrigo.ui.scenes.driving.drive import Drive
from corrigo.ui.scenes.workshop import Workshop
from corrigo.ui.screens import SCREENS
from corrigo.ui.window import open_window
from scripts.player import Player
from scripts.steered_game import SteeredGame


class Game(SteeredGame):
    def __init__(self, app, trainer):
        super().__init__(app)
        self._trainer = trainer

    def quit(self):
        """As when the window is closed, a busy trainer is killed."""
        self.app.show()
        if self.app.executor.jobs:
            self._trainer.stop()

    def open(self, learner="rookie", track="circuit"):
        app, track = self.app, load_track(track)
        config = config_for(VEHICLES[track.spec.vehicle]())
        app.show(Workshop(app, Setup(named(app.home, learner), config, track)))

    @property
    def drive(self):
        return next(scene for scene in self.app.scenes if isinstance(scene, Drive))

    @property
    def course(self):
        return self.drive.course

    def click(self, point, button=pygame.BUTTON_LEFT):
        kinds = pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP
        self.send(*(pygame.Event(kind, pos=point, button=button) for kind in kinds))

    def pad(self, *buttons):
        kinds = pygame.CONTROLLERBUTTONDOWN, pygame.CONTROLLERBUTTONUP
        for button in buttons:
            self.send(*(pygame.Event(kind, button=button) for kind in kinds))

    def type(self, text):
        self.send(pygame.Event(pygame.TEXTINPUT, text=text))

    def play_laps(self, laps, seed=0):
        """As the simulated keyboard player."""
        player, referee = Player(self.course, seed), self.course.run.referee
        for lap in range(len(referee.finished), len(referee.finished) + laps):
            for _ in range(30 * 120):
                if len(referee.finished) == lap:
                    self.send(*player.events())
            self.settle()
        self.app.update(player.let_go(), 0)


class Trainer:
    """Shared between tests, because one takes seconds to start."""

    executor = None

    def get(self):
        self.executor = self.executor or Background()
        return self.executor

    def stop(self):
        if self.executor:
            self.executor.close()
        self.executor = None


@pytest.fixture(scope="session")
def trainer():
    open_window()
    trainer = Trainer()
    yield trainer
    trainer.stop()


@pytest.fixture
def whole_game(home, trainer):
    game = Game(App(home, trainer.get(), SCREENS, seed=0), trainer)
    yield game
    game.quit()


@pytest.fixture
def game(whole_game, monkeypatch):
    """Its exams and searches are short, which saves minutes in all."""
    for module in ("learn.setup", "learn.course"):
        short = partial(TeachingConfig, exam_laps=6, search_effort=1)
        monkeypatch.setattr(f"corrigo.{module}.TeachingConfig", short)
    monkeypatch.setattr("corrigo.run.exam.EXAM_LAPS", 6)
    return whole_game
