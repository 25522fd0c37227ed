"""The rules for who has control. Each gives the teacher's share of the two axes."""

import random
from collections.abc import Callable

from corrigo.drivers.driver import Input
from corrigo.store.lines import Control
from corrigo.world.state import ticks

Rule = Callable[[Input], Control]

TEACHER: Control = (1.0, 1.0)
POLICY: Control = (0.0, 0.0)

KEEP_S = 0.3
HAND_BACK_S = 0.2
GRANT_S = 1.0
STRETCH_S = 1.0


def teacher_drives(given: Input) -> Control:
    return TEACHER


def policy_drives(given: Input) -> Control:
    return POLICY


class Intervention:
    """A key takes its axis at once and keeps it across the gaps between taps, then fades out.

    Holding takes both axes. Letting go of that is deliberate, so the fade starts at once.
    """

    def __init__(self, axes: int = 2) -> None:
        """With one axis, only the steering can be taken."""
        self._left, self._axes = [0, 0], axes

    def grant(self) -> None:
        """Give the teacher both axes for a moment, as after a rewind."""
        self._left = [ticks(HAND_BACK_S + GRANT_S)] * 2

    def __call__(self, given: Input) -> Control:
        fade = ticks(HAND_BACK_S)
        for axis, value in enumerate(given.action):
            if given.hold:
                self._left[axis] = fade
            elif value:
                self._left[axis] = max(self._left[axis] - 1, fade + ticks(KEEP_S))
            else:
                self._left[axis] = max(self._left[axis] - 1, 0)
        steering, throttle = (min(left / fade, 1.0) for left in self._left)
        return steering, throttle if self._axes == 2 else 0.0


class Handover:
    """The policy drives at first, and from a set moment the teacher does."""

    def __init__(self, after_s: float) -> None:
        self.ticks_left = ticks(after_s)

    def __call__(self, given: Input) -> Control:
        self.ticks_left -= 1
        return POLICY if self.ticks_left >= 0 else TEACHER


class BetaMixture:
    """DAgger's beta: the teacher drives that share of the time.

    Control changes hands in stretches, because a coin toss at every tick feels like lag.
    """

    def __init__(self, beta: float, seed: int, stretch_s: float = STRETCH_S) -> None:
        self.beta, self._rng = beta, random.Random(f"beta {seed}")
        self._control, self._left, self._stretch = POLICY, 0, ticks(stretch_s)

    def __call__(self, given: Input) -> Control:
        if not self._left:
            self._control = TEACHER if self._rng.random() < self.beta else POLICY
            self._left = self._stretch
        self._left -= 1
        return self._control
