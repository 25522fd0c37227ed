"""Ticking a run at its own rate, and showing it smoothly between ticks."""

from collections.abc import Callable

from corrigo.run.loop import Run
from corrigo.store.lines import Line, Moved
from corrigo.ui.draw.world.stage import Stage
from corrigo.ui.draw.world.view import between
from corrigo.world.compiler import is_loading
from corrigo.world.state import TICK_S, State


class Pacer:
    def __init__(self, run: Run, across: float = 0.5) -> None:
        self.run, self.stage = run, Stage(run.world, run.state, across)
        self._before, self._owed_s = run.state, 0.0
        run.listeners += [self.stage.effects.hear, self._hear]

    def owe(self, dt: float) -> None:
        """Add to the game time that has yet to be simulated. `step` uses it up in whole ticks."""
        if not is_loading():
            self._owed_s += dt * self.run.speed

    def step(self, tick: Callable[[], object]) -> bool:
        """Call `tick` if a whole tick of game time has passed, and say whether it had."""
        if self._owed_s < TICK_S - 1e-9:
            return False
        self._owed_s = max(self._owed_s - TICK_S, 0.0)
        self._before = self.run.state
        tick()
        return True

    def animate(self, dt: float) -> None:
        self.stage.animate(between(self._before, self.run.state, self._share_of_tick), dt)

    def roll(self, dt: float) -> None:
        """Do `owe`, `step` and `animate` in one call, for a run that never pauses."""
        self.owe(dt)
        while self.step(self.run.tick):
            pass
        self.animate(dt)

    def pose_in(self, step: tuple[State, State]) -> State:
        """Interpolate between two states of something that ticks with this run, such as a ghost."""
        return between(*step, self._share_of_tick)

    @property
    def _share_of_tick(self) -> float:
        return min(self._owed_s / TICK_S, 1.0)

    def _hear(self, line: Line) -> None:
        if isinstance(line, Moved):
            self._before = self.run.state
