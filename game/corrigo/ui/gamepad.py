"""Gamepads, plugged in at any time. Their buttons become the keys that every screen knows."""

import contextlib
import string

import pygame
from pygame._sdl2 import controller

from corrigo.ui.controls import Controls

_BUTTON_EVENTS = (pygame.CONTROLLERBUTTONDOWN, pygame.CONTROLLERBUTTONUP)
_KEYS = {
    pygame.CONTROLLER_BUTTON_A: "Enter",
    pygame.CONTROLLER_BUTTON_B: "Esc",
    pygame.CONTROLLER_BUTTON_START: "Esc",
    pygame.CONTROLLER_BUTTON_BACK: "Tab",
    pygame.CONTROLLER_BUTTON_X: "rewind",
    pygame.CONTROLLER_BUTTON_Y: "B",
    pygame.CONTROLLER_BUTTON_LEFTSHOULDER: "hold",
    pygame.CONTROLLER_BUTTON_RIGHTSHOULDER: "hold",
    pygame.CONTROLLER_BUTTON_DPAD_LEFT: "←",
    pygame.CONTROLLER_BUTTON_DPAD_RIGHT: "→",
    pygame.CONTROLLER_BUTTON_DPAD_UP: "↑",
    pygame.CONTROLLER_BUTTON_DPAD_DOWN: "↓",
}
NAMES = dict.fromkeys([*string.ascii_uppercase, "- ="], "") | {
    "Enter": "A",
    "Esc": "B",
    "Tab": "Back",
    "B": "Y",
    "hold": "LB",
    "rewind": "X",
}
"""What hints call each key on a gamepad. Keys without a button are listed on Tab's card."""


class Gamepads:
    def __init__(self, controls: Controls) -> None:
        controller.init()
        self._controls = controls
        self._open: list[controller.Controller] = []

    def translate(self, event: pygame.Event) -> pygame.Event:
        if event.type == pygame.CONTROLLERDEVICEADDED:
            # It may be gone again already.
            with contextlib.suppress(pygame.error, RuntimeError, IndexError):
                self._open.append(controller.Controller(event.device_index))
        elif event.type == pygame.CONTROLLERDEVICEREMOVED:
            self._open = [pad for pad in self._open if pad.attached()]
        elif event.type in _BUTTON_EVENTS and event.button in _KEYS:
            down = event.type == pygame.CONTROLLERBUTTONDOWN
            return self._controls.press(_KEYS[event.button], down, "gamepad")
        return event
