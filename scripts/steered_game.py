"""The game with its clock in a program's hands. It is only ever given events."""

import pickle
import time
from typing import Any, cast

import pygame

from corrigo.learn.executors import Background, Job
from corrigo.run.exam import silent
from corrigo.ui.app import App, Scene
from corrigo.ui.widgets import Tiles
from corrigo.world.state import TICK_S
from scripts.player import key_event


class SteeredGame:
    def __init__(self, app: App) -> None:
        self.app = app

    @property
    def top(self) -> Scene:
        return self.app.scenes[-1]

    def screen(self, size: tuple[int, int] = (1280, 720)) -> str:
        return " | ".join(self.app.draw(size).said)

    def send(self, *events: pygame.Event) -> None:
        if isinstance(self.app.executor, TrainerOnGameTime):
            self.app.executor.now_s += TICK_S
        self.app.update(events, TICK_S)

    def press(self, *keys: int) -> None:
        for key in keys:
            self.send(key_event(key), key_event(key, down=False))

    def choose(self, *labels: str) -> None:
        for label in labels:
            self.wait(0.8)
            top = cast(Any, self.top)
            for _ in range(30):
                if top.choices.row.label != label:
                    self.press(pygame.K_RIGHT if isinstance(top.choices, Tiles) else pygame.K_DOWN)
            assert top.choices.row.label == label, self.screen()
            self.press(pygame.K_RETURN)

    def wait(self, seconds: float) -> None:
        for _ in range(round(seconds / TICK_S)):
            self.send()

    def let_trainer_work(self) -> None:
        """A trainer in its own process works while game time stands still."""
        if not isinstance(self.app.executor, TrainerOnGameTime):
            self.settle()

    def settle(self) -> None:
        deadline = time.monotonic() + 120
        while self.app.executor.jobs and time.monotonic() < deadline:
            self.app.update([], 0)
            time.sleep(0.01)
        assert not self.app.executor.jobs, "the trainer did not finish"


class TrainerOnGameTime(Background):
    """Does each job at once, and hands it in when as much game time has passed as it really took.

    So a game that is played faster than real time waits as long for its trainer as a real one.
    """

    def __init__(self) -> None:
        self.now_s, self._due_s = 0.0, 0.0
        super().__init__(trains=False)
        self.trains = True

    def _feed(self) -> None:
        """It has no use for the thread."""

    def poll(self) -> list[Job]:
        if self._running and self.now_s >= self._due_s:
            self._finished.append(self._running)
            self._running = None
        elif self._waiting and not self._running:
            job = self._running = self._waiting.pop(0)
            began_s = time.perf_counter()
            job.result = pickle.loads(pickle.dumps(job.work))(silent)
            self._due_s = self.now_s + time.perf_counter() - began_s
        return super().poll()

    def cancel(self, job: Job | None) -> None:
        self._due_s = self.now_s if job and job is self._running else self._due_s
        super().cancel(job)
