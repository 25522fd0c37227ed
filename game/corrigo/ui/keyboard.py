"""The person as a teacher, from key events.

Scancodes put WASD in the same place on every layout, and events catch taps shorter than a frame.
"""

from typing import Literal

import pygame

from corrigo.drivers.driver import Input
from corrigo.store.lines import Tick
from corrigo.world.state import State

Button = Literal["left", "right", "up", "down", "hold"]

BUTTONS: dict[int, Button] = {
    pygame.KSCAN_LEFT: "left",
    pygame.KSCAN_A: "left",
    pygame.KSCAN_RIGHT: "right",
    pygame.KSCAN_D: "right",
    pygame.KSCAN_UP: "up",
    pygame.KSCAN_W: "up",
    pygame.KSCAN_DOWN: "down",
    pygame.KSCAN_S: "down",
    pygame.KSCAN_SPACE: "hold",
}


class Keyboard:
    """A tap is kept until a tick has used it. Of two opposite keys, the later one counts."""

    def __init__(self) -> None:
        self._down: list[int] = []
        self._tapped: list[int] = []

    @property
    def touched(self) -> bool:
        return bool(self._down or self._tapped)

    def handle(self, event: pygame.Event) -> None:
        if event.type == pygame.WINDOWFOCUSLOST:
            self._down.clear()
        elif event.type in (pygame.KEYDOWN, pygame.KEYUP) and event.scancode in BUTTONS:
            self._down = [code for code in self._down if code != event.scancode]
            if event.type == pygame.KEYDOWN:
                self._down.append(event.scancode)
                self._tapped.append(event.scancode)

    def forget_taps(self) -> None:
        """Taps made in a menu are not driving."""
        self._tapped.clear()

    def respond(self, state: State, last: Tick | None) -> Input:
        pressed = [BUTTONS[code] for code in self._down + self._tapped]
        self._tapped.clear()
        action = _axis(pressed, "left", "right"), _axis(pressed, "up", "down")
        return Input(action, hold="hold" in pressed)


def _axis(pressed: list[Button], plus: Button, minus: Button) -> float:
    signs = [1.0 if button == plus else -1.0 for button in pressed if button in (plus, minus)]
    return signs[-1] if signs else 0.0
