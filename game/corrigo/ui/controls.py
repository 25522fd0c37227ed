"""The person as a teacher, from the events of a keyboard, a gamepad or a mouse.

Scancodes put WASD in the same place on every layout, and events catch taps shorter than a frame.
"""

import math
from collections import defaultdict
from dataclasses import dataclass, field

import pygame

from corrigo.drivers.driver import Cues, Input
from corrigo.drivers.teachers import Role, Teacher
from corrigo.store.lines import PERSON
from corrigo.store.settings import Button, Key
from corrigo.ui import layout
from corrigo.world.physics import World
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
NAMED_KEYS = {
    "Enter": (pygame.K_RETURN, pygame.KSCAN_RETURN),
    "Esc": (pygame.K_ESCAPE, pygame.KSCAN_ESCAPE),
    "Tab": (pygame.K_TAB, pygame.KSCAN_TAB),
    "←": (pygame.K_LEFT, pygame.KSCAN_LEFT),
    "→": (pygame.K_RIGHT, pygame.KSCAN_RIGHT),
    "↑": (pygame.K_UP, pygame.KSCAN_UP),
    "↓": (pygame.K_DOWN, pygame.KSCAN_DOWN),
}
FULL_DRAG = (110, 60)
"""How far the mouse is dragged for full steering and full throttle, in layout units."""
LOST_INPUT = (pygame.WINDOWFOCUSLOST, pygame.CONTROLLERDEVICEREMOVED)
COMMAND = pygame.KMOD_CTRL | pygame.KMOD_META
DEAD_ZONE = 0.15
FULL_AXIS = 32767
THROTTLE_AXIS, BRAKE_AXIS = pygame.CONTROLLER_AXIS_TRIGGERRIGHT, pygame.CONTROLLER_AXIS_TRIGGERLEFT


class Controls:
    """A tap is kept until a tick has used it. Of two opposite keys, the later one counts."""

    def __init__(self) -> None:
        self.device = "keyboard"
        """The device that was used last: keyboard, mouse or gamepad."""
        self.stick_sets_throttle = False
        """True for flying. In a car, a thumb that slips upwards must not take over the speed."""
        self._down: list[int] = []
        self._tapped: list[int] = []
        self._axes = defaultdict[int, float](float)
        self._drag_start: tuple[float, float] | None = None
        self._dragged = (0.0, 0.0)
        self.bind({})

    def bind(self, rebound: dict[Button, Key]) -> None:
        """Apply the person's key bindings over the defaults. The arrows always work too."""
        self.keys = DEFAULT_KEYS | rebound
        self._buttons = {key.scancode: button for button, key in self.keys.items()} | ARROWS
        self._down.clear()
        self._tapped.clear()
        self.follow_layout()

    def follow_layout(self) -> None:
        letters = layout.places()
        self.shortcuts = layout.Shortcuts(letters, self._buttons)
        on_key = {place: letter for letter, place in letters.items()}
        for button, key in self.keys.items():
            self.keys[button] = Key(key.scancode, on_key.get(key.scancode, key.name))

    def button(self, event: pygame.Event) -> Button | None:
        is_key = event.type in (pygame.KEYDOWN, pygame.KEYUP)
        return self._buttons.get(event.scancode) if is_key else None

    def press(self, name: str, down: bool, device: str) -> pygame.Event:
        """Make the event of the key that hints call `name`, on behalf of a mouse or gamepad."""
        bound = {str(button): (0, key.scancode) for button, key in self.keys.items()}
        key, scancode = (NAMED_KEYS | bound).get(name) or (ord(name.lower()), 0)
        kind = pygame.KEYDOWN if down else pygame.KEYUP
        return pygame.Event(kind, key=key, scancode=scancode, device=device)

    @property
    def touched(self) -> bool:
        return bool(self._down or self._tapped) or any(self._analog())

    def handle(self, event: pygame.Event) -> None:
        if event.type in (pygame.KEYMAPCHANGED, pygame.WINDOWFOCUSGAINED):
            self.follow_layout()
        elif event.type in LOST_INPUT:
            self._down.clear()
            self._axes.clear()
            self._end_drag()
        elif event.type == pygame.MOUSEBUTTONDOWN:
            self._drag_start, self.device = event.pos, "mouse"
        elif event.type == pygame.MOUSEBUTTONUP:
            self._end_drag()
        elif event.type == pygame.MOUSEMOTION and self._drag_start:
            across, along = ((self._drag_start[i] - event.pos[i]) / FULL_DRAG[i] for i in (0, 1))
            self._dragged = _beyond(across, 0.05), _beyond(along, DEAD_ZONE)
        elif event.type == pygame.CONTROLLERAXISMOTION:
            share = max(abs(event.value) / FULL_AXIS - DEAD_ZONE, 0.0) / (1 - DEAD_ZONE)
            self._axes[event.axis] = math.copysign(share, event.value)
            self.device = "gamepad" if share else self.device
        elif self.button(event) not in (None, "rewind"):
            self._down = [code for code in self._down if code != event.scancode]
            # Ctrl+S saves, and does not brake.
            if event.type == pygame.KEYDOWN and not event.dict.get("mod", 0) & COMMAND:
                self._down.append(event.scancode)
                self._tapped.append(event.scancode)
        if event.type == pygame.KEYDOWN:
            self.device = getattr(event, "device", "keyboard")

    def forget_taps(self) -> None:
        """Taps made in a menu are not driving."""
        self._tapped.clear()

    def respond(self, state: State, cues: Cues) -> Input:
        hold = any(self._buttons[code] == "hold" for code in self._down + self._tapped)
        return Input(self.direction(), hold)

    def direction(self) -> tuple[float, float]:
        """Give how far left and up is pressed, each from -1 to 1, and clear the pending taps."""
        buttons = [self._buttons[code] for code in self._down + self._tapped]
        self._tapped.clear()
        steering, throttle = self._analog()
        return _axis(buttons, "left", "right") or steering, _axis(buttons, "up", "down") or throttle

    def reset(self) -> None:
        """There is nothing to reset: a person sees a respawn on the screen."""

    def _analog(self) -> tuple[float, float]:
        axes, (across, along) = self._axes, self._dragged
        pedals = axes[THROTTLE_AXIS] - axes[BRAKE_AXIS]
        lift = axes[pygame.CONTROLLER_AXIS_LEFTY] if self.stick_sets_throttle else 0.0
        return clip(across - axes[pygame.CONTROLLER_AXIS_LEFTX]), clip(along + pedals - lift)

    def _end_drag(self) -> None:
        self._drag_start, self._dragged = None, (0.0, 0.0)


@dataclass(frozen=True)
class Person(Teacher):
    controls: Controls
    name: str = field(default=PERSON, kw_only=True)

    def join(self, world: World, role: Role, seed: int) -> Controls:
        return self.controls

    @property
    def device(self) -> str:
        return self.controls.device


def pressed(event: pygame.Event, *keys: int) -> bool:
    return event.type == pygame.KEYDOWN and event.key in keys


def _beyond(share: float, dead_zone: float) -> float:
    return share if abs(share) > dead_zone else 0.0


def _axis(buttons: list[Button], plus: Button, minus: Button) -> float:
    signs = [1.0 if button == plus else -1.0 for button in buttons if button in (plus, minus)]
    return signs[-1] if signs else 0.0
