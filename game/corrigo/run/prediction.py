"""Where a policy is about to go, and the warning that it is heading for trouble."""

from collections import deque
from typing import TYPE_CHECKING, Literal

from msgspec.structs import replace

from corrigo.drivers.driver import Driver, fork
from corrigo.world.batch import BUMP_ROOM_M
from corrigo.world.physics import Failure, World
from corrigo.world.state import State, quantize_action, ticks

if TYPE_CHECKING:
    from corrigo.run.loop import Run

AHEAD_S = 2.2
REDRAW_TICKS = 6
"""While the vehicle is off the predicted path, a new one is simulated this often."""
TICKS_AT_A_TIME = 7
NOWHERE_M = 1.0
SLOWER = 0.7
HELD_UP_S = 1.0
"""A policy that follows for this long, where it could pass, needs help."""

Cause = Literal["steering", "speed", "stuck", "bump", "held up"]


class PredictedRollout:
    """The policy's path from the present state. While it drives, a tick only adds to the end."""

    def __init__(self, world: World, bounces: bool = True) -> None:
        """Without `bounces` the path goes on through other vehicles, which is quicker."""
        self._world, self._bounces = world, bounces
        self._policy: Driver | None = None
        self._ahead: Driver | None = None
        """The policy as it is at the end of the path."""
        self.reset()

    def reset(self) -> None:
        """The vehicle has been moved."""
        self.path: deque[State] = deque()
        self.failure: Failure | None = None
        """What the path ends in."""
        self.trouble: State | None = None
        """Where a path failed or nearly did. It stays until the vehicle is past that place."""
        self.known_cause: Cause | None = None
        self._age = self._held_ticks = 0

    @property
    def stuck(self) -> bool:
        whole = len(self.path) > ticks(AHEAD_S)
        nowhere_m = NOWHERE_M * self._world.vehicle.size
        return whole and self.path[-1].progress < self.path[0].progress + nowhere_m

    @property
    def warning(self) -> bool:
        """Whether the teacher is told that the policy needs help."""
        return self.trouble is not None or self.stuck

    @property
    def cause(self) -> Cause | None:
        """The trouble is speed if the policy would get past it by only going slower."""
        if not (self.trouble and self.path and self._policy and self._ahead):
            return "stuck" if self.stuck else None
        if not self.known_cause:
            state, failure, driver = self.path[0], None, fork(self._policy) or self._ahead
            most_mps = SLOWER * min(state.speed, self.trouble.speed)
            for _ in range(ticks(AHEAD_S / SLOWER) * 5 // 4):
                share = min(most_mps / max(state.speed, 1e-3), 1.0)
                state, failure = self._step(
                    driver, replace(state, vx=state.vx * share, vy=state.vy * share)
                )
                if failure or self._is_past(state):
                    break
            helps = not failure and self._is_past(state) and self.failure is not None
            self.known_cause = "speed" if helps else "steering"
        return self.known_cause

    def follow(self, run: Run) -> None:
        """The run calls this after each tick."""
        assert run.policy
        self._catch_up(run.state)
        strayed = not self.path or (self.path[0] != run.state and self._age >= REDRAW_TICKS)
        if strayed or run.policy is not self._policy:
            self.begin(run.policy, run.state)
        self.extend(ticks(AHEAD_S))

    def _catch_up(self, state: State) -> None:
        self._age += 1
        while self.path and self.path[0].clock < state.clock:
            self.path.popleft()
        if self._is_past(state):
            self.trouble = self.known_cause = None

    def begin(self, policy: Driver, state: State) -> None:
        self.path, self._policy, self._ahead = deque([state]), policy, fork(policy)
        self.failure, self._age, self._held_ticks = None, 0, 0

    def extend(self, most_ticks: int) -> bool:
        """Add to the path. Gives whether it is whole."""
        for _ in range(most_ticks):
            if not self._ahead or self.failure or len(self.path) > ticks(AHEAD_S):
                return True
            after, self.failure = self._step(self._ahead, self.path[-1])
            self.path.append(after)
            self._held_ticks = self._held_ticks + 1 if self._world.is_held_up(after) else 0
            if self.failure or (room_m := self._world.spare_room(after)) < 0:
                self.known_cause = None if self.failure and self._age else self.known_cause
                self.trouble = after
                if not self.failure and room_m == BUMP_ROOM_M:
                    self.known_cause = "bump"
            elif self._held_ticks >= ticks(HELD_UP_S):
                self.trouble, self.known_cause = after, "held up"
        return False

    def _step(self, driver: Driver, state: State) -> tuple[State, Failure | None]:
        return self._world.step(state, quantize_action(driver.act(state)), self._bounces)

    def _is_past(self, state: State) -> bool:
        length_m = self._world.vehicle.length_m
        return self.trouble is not None and state.progress > self.trouble.progress + length_m / 2


class StaggeredRollout(PredictedRollout):
    """For a race, in which no path holds for long, because rivals do not drive as traffic does.

    The next path is made a little in each tick, so that no frame is late. It warns only of what
    the latest path meets: a failure or a bump.
    """

    def reset(self) -> None:
        super().reset()
        self._next: PredictedRollout | None = None
        self._has_work = False

    @property
    def cause(self) -> Cause | None:
        return self.known_cause

    def follow(self, run: Run) -> None:
        assert run.policy
        self.work()
        self._catch_up(run.state)
        if not self._next:
            self._next = PredictedRollout(self._world, bounces=False)
            self._next.begin(run.policy, run.state)
        self._has_work = True

    def work(self) -> None:
        """Do the last tick's share now, as in a frame without a tick. Else the next tick does."""
        draft, had_work, self._has_work = self._next, self._has_work, False
        for _ in range(TICKS_AT_A_TIME) if had_work else ():
            # What follows a bump is a guess, so the path ends there.
            if draft and (draft.extend(1) or draft.known_cause == "bump"):
                self.path, self.failure, self._next = draft.path, draft.failure, None
                self.known_cause = "steering" if draft.failure else draft.known_cause
                self.trouble = draft.trouble if self.known_cause else None
                return
