"""Opening the window."""

import os

import cv2
import pygame

from corrigo.errors import UserError
from corrigo.ui.draw.canvas import LAYOUT, MIN_SIZE, Canvas
from corrigo.ui.draw.theme import INK

DESKTOP_MARGIN = 64
"""The points left on each side of the first window, for its title bar and a taskbar or a dock."""


def open_window(must_be_seen: bool = True) -> pygame.Window:
    """Open the window. `must_be_seen` refuses the invisible one that SDL gives with no display."""
    # Else Windows stretches the picture on a scaled screen, which blurs it.
    os.environ.setdefault("SDL_WINDOWS_DPI_SCALING", "1")
    os.environ.setdefault("SDL_IME_SHOW_UI", "1")
    try:
        pygame.display.init()
        invisible = pygame.display.get_driver() in ("offscreen", "dummy")
    except pygame.error as error:
        raise UserError(f"There is no display to open the game on ({error}).") from None
    if must_be_seen and invisible and not os.environ.get("SDL_VIDEODRIVER"):
        raise UserError(
            "There is no display to open the game on. The other commands need none: see --help."
        )
    if pygame.display.get_driver() == "x11":
        # Else SDL copies each frame through OpenGL, which takes 10 ms where that is software.
        os.environ.setdefault("SDL_FRAMEBUFFER_ACCELERATION", "0")
    pygame.font.init()
    cv2.setNumThreads(1)
    window = pygame.Window("Corrigo", _first_size(), resizable=True, allow_high_dpi=True)
    pygame.key.stop_text_input()
    window.minimum_size = MIN_SIZE
    window.set_icon(_icon())
    return window


def _first_size() -> tuple[int, int]:
    """The layout's size, or as much of it as fits in the middle of the desktop."""
    desktop, density = pygame.display.get_desktop_sizes()[0], 1.0
    if pygame.display.get_driver() == "windows":
        # There SDL measures the desktop in pixels, but a window in points, which are 1.5 pixels
        # at 150% scaling. Only a window can tell pygame that ratio.
        probe = pygame.Window(size=MIN_SIZE, hidden=True, allow_high_dpi=True)
        density = probe.get_surface().get_width() / probe.size[0]
        probe.destroy()
    width, height = (pixels / density - 2 * DESKTOP_MARGIN for pixels in desktop)
    scale = min(1, width / LAYOUT[0], height / LAYOUT[1])
    return round(LAYOUT[0] * scale), round(LAYOUT[1] * scale)


def _icon() -> pygame.Surface:
    canvas = Canvas((64, 64))
    canvas.clear(INK.panel)
    canvas.circle((640, 640), 400, INK.learner, 170)
    canvas.circle((930, 380), 210, INK.person)
    return canvas.surface.copy()
