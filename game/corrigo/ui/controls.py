"""The person as a teacher, from the events of a keyboard or a gamepad.

Scancodes put WASD in the same place on every layout, and events catch taps shorter than a frame.
"""

import math

import pygame

from corrigo.drivers.driver import Input
from corrigo.store.lines import Line, Tick
from corrigo.store.settings import Button, Key
from corrigo.world.state import State, clip

ARROWS: dict[int, Button] = {
    pygame.KSCAN_LEFT: "left",
    pygame.KSCAN_RIGHT: "right",
    pygame.KSCAN_UP: "up",
    pygame.KSCAN_DOWN: "down",
}
DEFAULT_KEYS: dict[Button, Key] = {
    "left": Key(pygame.KSCAN_A, "A"),
    "right": Key(pygame.KSCAN_D, "D"),
    "up": Key(pygame.KSCAN_W, "W"),
    "down": Key(pygame.KSCAN_S, "S"),
    "hold": Key(pygame.KSCAN_SPACE, "Space"),
    "rewind": Key(pygame.KSCAN_BACKSPACE, "Backspace"),
}
DEAD_ZONE = 0.15
FULL_AXIS = 32767


class Controls:
    """A tap is kept until a tick has used it. Of two opposite keys, the later one counts."""

    def __init__(self) -> None:
        self.device = "keyboard"
        """What was used last."""
        self.stick_sets_throttle = False
        """For flying. In a car a thumb that slips upwards must not take the speed over."""
        self._down: list[int] = []
        self._tapped: list[int] = []
        self._axes: dict[int, float] = {}
        self.bind({})

    def bind(self, rebound: dict[Button, Key]) -> None:
        """The arrows always work too."""
        self.keys = DEFAULT_KEYS | rebound
        self._buttons = {key.scancode: button for button, key in self.keys.items()} | ARROWS
        self._down.clear()
        self._tapped.clear()

    def button(self, event: pygame.Event) -> Button | None:
        return (
            self._buttons.get(event.scancode)
            if event.type in (pygame.KEYDOWN, pygame.KEYUP)
            else None
        )

    @property
    def touched(self) -> bool:
        return bool(self._down or self._tapped) or any(self._analog())

    def handle(self, event: pygame.Event) -> None:
        if event.type in (pygame.WINDOWFOCUSLOST, pygame.CONTROLLERDEVICEREMOVED):
            self._down.clear()
            self._axes.clear()
        elif event.type == pygame.CONTROLLERAXISMOTION:
            share = max(abs(event.value) / FULL_AXIS - DEAD_ZONE, 0.0) / (1 - DEAD_ZONE)
            self._axes[event.axis] = math.copysign(share, event.value)
            self.device = "gamepad" if share else self.device
        elif self.button(event) not in (None, "rewind"):
            self._down = [code for code in self._down if code != event.scancode]
            if event.type == pygame.KEYDOWN:
                self._down.append(event.scancode)
                self._tapped.append(event.scancode)
                self.device = getattr(event, "device", "keyboard")

    def forget_taps(self) -> None:
        """Taps made in a menu are not driving."""
        self._tapped.clear()

    def respond(self, state: State, last: Tick | None) -> Input:
        pressed = [self._buttons[code] for code in self._down + self._tapped]
        self._tapped.clear()
        steering, throttle = self._analog()
        action = (
            _axis(pressed, "left", "right") or steering,
            _axis(pressed, "up", "down") or throttle,
        )
        return Input(action, hold="hold" in pressed)

    def hear(self, line: Line) -> None:
        """A person sees the screen instead."""

    def _analog(self) -> tuple[float, float]:
        def axis(number: int) -> float:
            return self._axes.get(number, 0.0)

        pedals = axis(pygame.CONTROLLER_AXIS_TRIGGERRIGHT) - axis(
            pygame.CONTROLLER_AXIS_TRIGGERLEFT
        )
        lift = axis(pygame.CONTROLLER_AXIS_LEFTY) * self.stick_sets_throttle
        return clip(-axis(pygame.CONTROLLER_AXIS_LEFTX)), clip(pedals - lift)


def _axis(pressed: list[Button], plus: Button, minus: Button) -> float:
    signs = [1.0 if button == plus else -1.0 for button in pressed if button in (plus, minus)]
    return signs[-1] if signs else 0.0
