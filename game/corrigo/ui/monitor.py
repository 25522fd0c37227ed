"""Showing a run that somebody else's code drives: as pictures, or in a window of its own."""

import time

import cv2
import numpy as np
import pygame
from numpy.typing import NDArray

from corrigo.run.loop import Run
from corrigo.ui.controls import pressed
from corrigo.ui.draw.canvas import LAYOUT, Canvas
from corrigo.ui.draw.panels.dash import Dash
from corrigo.ui.draw.panels.hud import Heading, draw_hud
from corrigo.ui.draw.world.stage import Stage
from corrigo.ui.widgets import hint_bar
from corrigo.ui.window import open_window
from corrigo.world.state import TICK_S

PICTURE = (854, 480)


class Monitor:
    def __init__(self, in_window: bool, must_be_seen: bool = False) -> None:
        pygame.font.init()
        self._window = open_window(must_be_seen) if in_window else None
        self._canvas, self._due = Canvas(LAYOUT if in_window else PICTURE), 0.0

    @property
    def is_open(self) -> bool:
        return self._window is not None

    def follow(self, run: Run) -> None:
        self._run, self._stage, self._drawn_at = run, Stage(run.world, run.state), 0
        run.listeners.append(self._stage.effects.hear)

    def picture(self) -> NDArray[np.uint8]:
        return np.asarray(cv2.cvtColor(self._draw().pixels, cv2.COLOR_BGRA2RGB), np.uint8)

    def show(self) -> None:
        """Draw a frame and then wait, so that calling this once per tick runs in real time."""
        if self._window is None:
            return
        if any(e.type == pygame.QUIT or pressed(e, pygame.K_ESCAPE) for e in pygame.event.get()):
            self.close()
            return
        screen = self._window.get_surface()
        if screen.get_size() != self._canvas.surface.get_size():
            self._canvas = Canvas(screen.get_size())
        with self._canvas.onto(screen):
            self._draw()
        self._window.flip()
        self._due = max(self._due + TICK_S, time.perf_counter())
        time.sleep(max(self._due - time.perf_counter(), 0))

    def close(self) -> None:
        if self._window:
            self._window.destroy()
        self._window = None

    def _draw(self) -> Canvas:
        run, stage, canvas = self._run, self._stage, self._canvas
        stage.animate(run.state, (run.ticks - self._drawn_at) * TICK_S)
        self._drawn_at = run.ticks
        dash = Dash.of_driver(run)
        stage.draw(canvas, dash.colour)
        draw_hud(
            canvas, dash, stage, Heading.of_lap(dash, run.referee.laps % 1, run.world.track.name)
        )
        if self._window:
            hint_bar(canvas, [("Esc", "close")])
        return canvas


def watch_run(run: Run) -> None:
    """Drive the run in a window until the window is closed."""
    monitor = Monitor(in_window=True, must_be_seen=True)
    monitor.follow(run)
    try:
        while monitor.is_open:
            run.tick()
            monitor.show()
    finally:
        monitor.close()
