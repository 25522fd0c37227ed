"""Gamepads, plugged in at any time. Their buttons become the keys that every screen knows."""

import contextlib

import pygame
from pygame._sdl2 import controller

from corrigo.store.settings import Button
from corrigo.ui.controls import Controls

_KEYS = {
    pygame.CONTROLLER_BUTTON_A: (pygame.K_RETURN, pygame.KSCAN_RETURN),
    pygame.CONTROLLER_BUTTON_B: (pygame.K_ESCAPE, pygame.KSCAN_ESCAPE),
    pygame.CONTROLLER_BUTTON_START: (pygame.K_ESCAPE, pygame.KSCAN_ESCAPE),
    pygame.CONTROLLER_BUTTON_Y: (pygame.K_b, 0),
    pygame.CONTROLLER_BUTTON_DPAD_LEFT: (pygame.K_LEFT, pygame.KSCAN_LEFT),
    pygame.CONTROLLER_BUTTON_DPAD_RIGHT: (pygame.K_RIGHT, pygame.KSCAN_RIGHT),
    pygame.CONTROLLER_BUTTON_DPAD_UP: (pygame.K_UP, pygame.KSCAN_UP),
    pygame.CONTROLLER_BUTTON_DPAD_DOWN: (pygame.K_DOWN, pygame.KSCAN_DOWN),
}
_BUTTONS: dict[int, Button] = {
    pygame.CONTROLLER_BUTTON_LEFTSHOULDER: "hold",
    pygame.CONTROLLER_BUTTON_RIGHTSHOULDER: "hold",
    pygame.CONTROLLER_BUTTON_X: "rewind",
}
NAMES = {"Enter": "A", "Esc": "B", "B": "Y", "hold": "LB", "rewind": "X"}
"""What hints call each key while a gamepad is in use."""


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
        elif event.type in (pygame.CONTROLLERBUTTONDOWN, pygame.CONTROLLERBUTTONUP):
            key, scancode = _KEYS.get(event.button, (0, 0))
            if event.button in _BUTTONS:
                scancode = self._controls.keys[_BUTTONS[event.button]].scancode
            kind = pygame.KEYDOWN if event.type == pygame.CONTROLLERBUTTONDOWN else pygame.KEYUP
            return pygame.Event(kind, key=key, scancode=scancode, device="gamepad")
        return event
