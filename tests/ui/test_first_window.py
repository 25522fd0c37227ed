"""The size in which the window opens."""

import pygame
import pytest

from corrigo.ui.window import open_window

TITLE_BAR, TASKBAR = 32, 48


@pytest.fixture
def size_on(monkeypatch):
    """Gives the first window's size in points on a desktop, as SDL would report that desktop."""

    def size_on(driver, desktop, scaling):
        class Scaled(pygame.Window):
            def get_surface(self):
                return pygame.Surface([points * scaling for points in self.size])

        monkeypatch.setattr(pygame, "Window", Scaled)
        monkeypatch.setattr(pygame.display, "get_driver", lambda: driver)
        monkeypatch.setattr(pygame.display, "get_desktop_sizes", lambda: [desktop])
        window = open_window()
        size = window.size
        window.destroy()
        return size

    return size_on


@pytest.mark.parametrize(
    ("pixels", "scaling"),
    [((1920, 1080), 1.5), ((1920, 1080), 2), ((1366, 768), 1), ((1080, 1920), 1.25)],
)
def test_on_a_small_or_scaled_windows_desktop_it_clears_the_taskbar(size_on, pixels, scaling):
    width, height = size_on("windows", pixels, scaling)
    beside, above = (pixels[0] / scaling - width) / 2, (pixels[1] / scaling - height) / 2
    assert TASKBAR <= min(beside, above) < TASKBAR + TITLE_BAR
    assert width / height == pytest.approx(16 / 9, abs=0.01)


@pytest.mark.parametrize(
    "desktop",
    [("windows", (1920, 1080), 1.25), ("windows", (3840, 2160), 2), ("cocoa", (1440, 900), 2)],
)
def test_where_there_is_room_it_has_the_size_of_the_layout(size_on, desktop):
    assert size_on(*desktop) == (1280, 720)
