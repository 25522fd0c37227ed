"""Opening the window, and running it until it is closed."""

import os
import time
from collections.abc import Callable
from contextlib import closing, suppress

import cv2
import pygame

from corrigo.errors import UserError
from corrigo.learn.background import Background
from corrigo.store.home import Home
from corrigo.ui.app import MIN_SIZE, App
from corrigo.ui.draw.canvas import LAYOUT, Canvas, forget_fonts
from corrigo.ui.draw.theme import INK
from corrigo.ui.screens import SCREENS

FRAME_S = 1 / 60
# After a hiccup the game slows down for a moment instead of jumping ahead of the player.
MAX_STEP_S = 0.1


def launch(home: Home, begin: Callable[[App], None], seed: int | None = None) -> None:
    """`begin` shows the first scene."""
    window = open_window()
    try:
        with closing(Background()) as background:
            app = App(home, background, SCREENS, seed)
            begin(app)
            try:
                _run(app, window)
            finally:
                app.show()
    finally:
        forget_fonts()
        pygame.quit()


def open_window() -> pygame.Window:
    """SDL falls back to an invisible window when there is no display, so look at its driver."""
    try:
        pygame.display.init()
        invisible = pygame.display.get_driver() in ("offscreen", "dummy")
    except pygame.error as error:
        raise UserError(f"There is no display to open the game on ({error}).") from None
    if invisible and not os.environ.get("SDL_VIDEODRIVER"):
        raise UserError(
            "There is no display to open the game on. The other commands need none: see --help."
        )
    if pygame.display.get_driver() == "x11":
        # Else SDL copies each frame through OpenGL, which takes 10 ms where that is software.
        os.environ.setdefault("SDL_FRAMEBUFFER_ACCELERATION", "0")
    pygame.font.init()
    cv2.setNumThreads(1)
    width, height = pygame.display.get_desktop_sizes()[0]
    window = pygame.Window(
        "Corrigo", (min(LAYOUT[0], width), min(LAYOUT[1], height)), resizable=True
    )
    window.minimum_size = MIN_SIZE
    window.set_icon(_icon())
    return window


def frame(app: App, window: pygame.Window, dt: float) -> None:
    """All the work of one frame."""
    app.update(pygame.event.get(), dt)
    screen = window.get_surface()
    screen.blit(app.draw(screen.get_size()).surface)
    window.flip()


def _run(app: App, window: pygame.Window) -> None:
    last = due = time.perf_counter()
    full_screen = False
    while app.scenes:
        if app.settings.full_screen != full_screen:
            full_screen = not full_screen
            with suppress(pygame.error):
                window.set_fullscreen(desktop=True) if full_screen else window.set_windowed()
        now = time.perf_counter()
        frame(app, window, min(now - last, MAX_STEP_S))
        last, due = now, max(due + FRAME_S, now)
        time.sleep(max(due - time.perf_counter(), 0))


def _icon() -> pygame.Surface:
    canvas = Canvas((64, 64))
    canvas.clear(INK.panel)
    canvas.circle((640, 640), 400, INK.learner, 170)
    canvas.circle((930, 380), 210, INK.person)
    return canvas.surface.copy()
