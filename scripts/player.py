"""A simulated player at the game's own keyboard, for tests and benchmarks."""

import pygame

from corrigo.drivers.teachers import Teacher, teacher_for
from corrigo.learn.interactive import InteractiveTeaching
from corrigo.run.control import Handover
from corrigo.run.loop import Run
from corrigo.store.lines import Line, Moved
from corrigo.world.state import NEUTRAL, Action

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

    def __init__(
        self, course: InteractiveTeaching, seed: int, teacher: Teacher | str = "keys"
    ) -> None:
        self._course, self._seed = course, seed
        self._teacher = teacher_for(teacher) if isinstance(teacher, str) else teacher
        self._run: Run | None = None
        self._held: set[int] = set()
        self._seen_ticks = -1

    def events(self) -> list[pygame.Event]:
        """The keys that go down or up before the next frame."""
        run = self._course.run
        if not self._course.ready:
            return self.let_go()
        if run is not self._run:
            rule = self._course.method.labels
            role = rule.role if rule and not isinstance(run.rule, Handover) else "drive"
            self._source = self._teacher.join(run.world, role, self._seed)
            self._run, self._seen_ticks, self._seed = run, -1, self._seed + 1
            run.listeners.append(self._hear)
        # A demonstration waits for the first key, while the player finds their bearings.
        is_awaited = not (run.ticks or run.policy or self._held)
        if run.ticks == self._seen_ticks and not is_awaited:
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
        if isinstance(line, Moved):
            self._source.reset()
