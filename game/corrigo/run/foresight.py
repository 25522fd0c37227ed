"""Where a policy is about to go."""

from collections import deque

from corrigo.drivers.driver import Driver
from corrigo.world.physics import Failure, World
from corrigo.world.state import State, quantize_action, ticks

AHEAD_S = 2.2
REDRAW_TICKS = 5
"""While the vehicle is off the predicted path, a new one is simulated this often."""


class Foresight:
    """The policy's path from the present state. While it drives, a tick only adds to the end."""

    def __init__(self, world: World, ahead_s: float = AHEAD_S) -> None:
        self._world, self._ticks = world, ticks(ahead_s)
        self._policy: Driver | None = None
        self._age = 0
        self.path: deque[State] = deque()
        self.failure: Failure | None = None
        """What the path ends in."""

    @property
    def warning(self) -> bool:
        """Whether the teacher is told that the policy needs help."""
        return self.failure is not None

    def update(self, policy: Driver, state: State) -> None:
        """Call this once a tick."""
        path, self._age = self.path, self._age + 1
        while path and path[0].clock < state.clock:
            path.popleft()
        near = path and path[0].clock == state.clock and abs(path[0].progress - state.progress) < 1
        stale = not near or (path[0] != state and self._age >= REDRAW_TICKS)
        if stale or policy is not self._policy:
            path = self.path = deque([state])
            self._policy, self.failure, self._age = policy, None, 0
        while not self.failure and len(path) <= self._ticks:
            after, self.failure = self._world.step(path[-1], quantize_action(policy.act(path[-1])))
            path.append(after)
