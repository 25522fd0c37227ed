"""Running the game until it is closed."""

import gc
import time
from collections.abc import Callable
from contextlib import closing, suppress

import pygame

from corrigo.learn.executors import Background
from corrigo.store.home import Home
from corrigo.ui.app import App
from corrigo.ui.draw import raster
from corrigo.ui.draw.lettering import forget_fonts
from corrigo.ui.screens import SCREENS
from corrigo.ui.window import open_window
from corrigo.world.compiler import COMPILING, is_compiled, is_loading, loading_in_background

FRAME_S = 1 / 60
# After a hiccup the game slows down for a moment instead of jumping ahead of the player.
MAX_STEP_S = 0.1
MOST_PIXELS = 2560 * 1600


def launch(
    home: Home, begin: Callable[[App], None], seed: int | None = None, trains: bool = True
) -> None:
    """`begin` shows the first scene."""
    window = open_window()
    try:
        with closing(Background(trains)) as executor, loading_in_background(raster.code) as loader:
            app = App(home, executor, SCREENS, seed)
            begin(app)
            # Or each full collection would walk all the libraries, and drop a dozen frames.
            gc.freeze()
            try:
                frame(app, window, 0.0)
                loader.start()
                _run(app, window)
            finally:
                app.show()
    finally:
        gc.unfreeze()
        forget_fonts()
        pygame.quit()


def frame(app: App, window: pygame.Window, dt: float) -> None:
    """All the work of one frame."""
    app.update(pygame.event.get(), dt)
    screen = window.get_surface()
    # A full screen of fine pixels is too slow to draw, so there each drawn pixel is doubled.
    size = screen.get_size()
    if size[0] * size[1] > MOST_PIXELS and size != window.size:
        size = size[0] // 2, size[1] // 2
    canvas = app.canvas_of(size)
    canvas.density = size[0] / window.size[0]
    with canvas.onto(screen):
        app.draw(size)
    window.flip()


def _run(app: App, window: pygame.Window) -> None:
    last = due = time.perf_counter()
    full_screen, must_compile = False, not is_compiled()
    while app.scenes:
        if must_compile and is_loading():
            app.toast(COMPILING, seconds=0.5)
        if app.settings.full_screen != full_screen:
            full_screen = not full_screen
            with suppress(pygame.error):
                window.set_fullscreen(desktop=True) if full_screen else window.set_windowed()
        now = time.perf_counter()
        frame(app, window, min(now - last, MAX_STEP_S))
        last, due = now, max(due + FRAME_S, now)
        time.sleep(max(due - time.perf_counter(), 0))
