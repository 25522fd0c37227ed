"""The simulated keyboard player at the game's own keyboard, for tests and benchmarks."""

import random

import pygame

from corrigo.drivers.driver import Teacher
from corrigo.drivers.teachers import Scripted
from corrigo.names import REACTION_MS
from corrigo.ui.scenes.drive import Drive
from corrigo.world.state import ticks

CLUMSY_MS = 350.0
SLIP_EVERY_S = 25.0
SLIP_S = 0.7
SCANCODES = {
    pygame.K_LEFT: pygame.KSCAN_LEFT,
    pygame.K_RIGHT: pygame.KSCAN_RIGHT,
    pygame.K_UP: pygame.KSCAN_UP,
    pygame.K_DOWN: pygame.KSCAN_DOWN,
    pygame.K_SPACE: pygame.KSCAN_SPACE,
    pygame.K_BACKSPACE: pygame.KSCAN_BACKSPACE,
}


def key_event(key: int, down: bool = True) -> pygame.Event:
    kind = pygame.KEYDOWN if down else pygame.KEYUP
    return pygame.Event(kind, key=key, scancode=SCANCODES.get(key, 0))


class Player:
    """Looks at a run and gives key events. In Correct it only steps in when it sees trouble."""

    def __init__(self, drive: Drive, seed: int, clumsy: bool = False) -> None:
        """A clumsy one is later, and now and then holds a wrong key for most of a second."""
        self._run, world = drive.live.run, drive.live.run.world
        scripted = Scripted("keys", CLUMSY_MS if clumsy else REACTION_MS)
        self._rng, self._clumsy, self._slip = random.Random(seed), clumsy, (0, 0)
        hands = {"correct": scripted.watching, "ask": scripted.on_call}.get(
            drive.live.mode, scripted.driving
        )
        self._teacher: Teacher = hands(world.track, world.vehicle, seed)
        self._run.listeners.append(self._teacher.hear)
        self._held: set[int] = set()
        self._seen_ticks = -1

    def events(self) -> list[pygame.Event]:
        """The keys that go down or up before the next frame."""
        if self._run.ticks == self._seen_ticks:
            return []
        self._seen_ticks = self._run.ticks
        (steering, throttle), hold = self._teacher.respond(self._run.state, self._run.last)
        if self._clumsy and hold and self._rng.random() < 1 / ticks(SLIP_EVERY_S):
            self._slip = self._run.ticks + ticks(SLIP_S), self._rng.choice((-1, 1))
        if self._run.ticks < self._slip[0]:
            steering = self._slip[1]
        wanted = {
            pygame.K_LEFT: steering > 0,
            pygame.K_RIGHT: steering < 0,
            pygame.K_UP: throttle > 0,
            pygame.K_DOWN: throttle < 0,
            pygame.K_SPACE: hold,
        }
        return self.hold({key for key, down in wanted.items() if down})

    def hold(self, keys: set[int]) -> list[pygame.Event]:
        changed, self._held = sorted(keys ^ self._held), keys
        return [key_event(key, key in keys) for key in changed]
