"""Where a policy is about to go."""

from collections import deque

from corrigo.drivers.driver import Driver
from corrigo.run.loop import tidy_pair
from corrigo.world.physics import Failure, World
from corrigo.world.state import State, ticks

AHEAD_S = 1.0
# A path that has to be found anew grows over a few calls, so that no frame is held up.
STEPS_AT_ONCE = 15


class Foresight:
    """While the policy drives, each call only adds a tick to the far end of the path."""

    def __init__(self, world: World, ahead_s: float = AHEAD_S) -> None:
        self._world, self._ticks = world, ticks(ahead_s)
        self._policy: Driver | None = None
        self.path: deque[State] = deque()
        self.failure: Failure | None = None
        """What the path ends in."""

    def update(self, policy: Driver, state: State) -> None:
        while self.path and self.path[0].clock < state.clock:
            self.path.popleft()
        if policy is not self._policy or not self.path or self.path[0] != state:
            self._policy, self.path, self.failure = policy, deque([state]), None
        for _ in range(STEPS_AT_ONCE):
            if self.failure or len(self.path) > self._ticks:
                break
            last = self.path[-1]
            after, self.failure = self._world.step(last, tidy_pair(policy.act(last)))
            self.path.append(after)
