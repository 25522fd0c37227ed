"""A simulated player at the game's own keyboard, for tests and benchmarks."""

import pygame

from corrigo.drivers.teachers import Role, Teacher, teacher_for
from corrigo.learn.live import Live
from corrigo.run.loop import Run
from corrigo.store.lines import Failed, Line, PutBack, Rewound
from corrigo.world.state import NEUTRAL, Action

ROLES: dict[str | None, Role] = {"correct": "correct", "ask": "correct", "dagger": "label"}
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
    """Looks at whichever run the window shows, and gives key events."""

    def __init__(self, live: Live, seed: int, teacher: Teacher | str = "keys") -> None:
        self._live, self._seed = live, seed
        self._teacher = teacher_for(teacher) if isinstance(teacher, str) else teacher
        self._run: Run | None = None
        self._held: set[int] = set()
        self._seen_ticks = -1

    def events(self) -> list[pygame.Event]:
        """The keys that go down or up before the next frame."""
        run = self._live.run
        if not self._live.ready:
            return self.let_go()
        if run is not self._run:
            role = ROLES.get(self._live.method.recorded_as, "drive")
            self._source = self._teacher.join(run.world, role, self._seed)
            self._run, self._seen_ticks, self._seed = run, -1, self._seed + 1
            run.listeners.append(self._hear)
        if run.ticks == self._seen_ticks:
            return []
        self._seen_ticks = run.ticks
        return self.hold(self._source.respond(run.state, run.cues).action)

    def let_go(self) -> list[pygame.Event]:
        return self.hold(NEUTRAL)

    def hold(self, action: Action) -> list[pygame.Event]:
        wanted = {
            pygame.K_LEFT: action[0] > 0,
            pygame.K_RIGHT: action[0] < 0,
            pygame.K_UP: action[1] > 0,
            pygame.K_DOWN: action[1] < 0,
        }
        keys = {key for key, down in wanted.items() if down}
        changed, self._held = sorted(keys ^ self._held), keys
        return [key_event(key, key in keys) for key in changed]

    def _hear(self, line: Line) -> None:
        if isinstance(line, Failed | PutBack | Rewound):
            self._source.reset()
