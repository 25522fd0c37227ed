"""The rules for who has control. Each gives the teacher's share of the two axes."""

import random
from abc import ABC, abstractmethod
from dataclasses import dataclass

from corrigo.drivers.driver import Input
from corrigo.store.lines import Control
from corrigo.world.state import Action, ticks

TEACHER: Control = (1.0, 1.0)
POLICY: Control = (0.0, 0.0)

KEEP_S = 0.3
HAND_BACK_S = 0.2
INSISTED_S = (0.2, 0.0)
"""How long the opposite key must have been down, in all, on the steering and on the throttle."""
GRANT_S = 1.0
STRETCH_S = 1.0


class Rule(ABC):
    lets_teacher_step_in = False

    @abstractmethod
    def __call__(self, given: Input) -> Control: ...

    def meant(self, given: Input, proposed: Action) -> Action:
        """What the teacher is taken to want, when the policy has proposed this action."""
        return given.action

    def grant(self) -> None:  # noqa: B027
        """The run has been rewound, which may give the teacher control."""


@dataclass(frozen=True)
class Always(Rule):
    control: Control

    def __call__(self, given: Input) -> Control:
        return self.control


teacher_drives, policy_drives = Always(TEACHER), Always(POLICY)


class Intervention(Rule):
    """A key takes its axis at once and keeps it across the gaps between taps, then fades out.

    Holding Space takes both axes. Letting go of that is deliberate, so the fade starts at once.
    """

    lets_teacher_step_in = True

    def __init__(self) -> None:
        self._left, self._granted = [0, 0], 0
        self._key, self._pressed_ticks = [0.0, 0.0], [0, 0]
        """For each axis: the last key, and for how long it has been down in this takeover."""

    def grant(self) -> None:
        """Give the teacher both axes for a moment, as after a rewind."""
        self._left, self._granted = [ticks(HAND_BACK_S + GRANT_S)] * 2, ticks(GRANT_S)

    def __call__(self, given: Input) -> Control:
        fade, self._granted = ticks(HAND_BACK_S), self._granted - 1
        for axis, value in enumerate(given.action):
            if given.hold:
                self._left[axis] = fade
            elif value:
                self._left[axis] = max(self._left[axis] - 1, fade + ticks(KEEP_S))
            else:
                self._left[axis] = max(self._left[axis] - 1, 0)
            if not self._left[axis] or value * self._key[axis] < 0:
                self._pressed_ticks[axis] = 0
            self._key[axis] = value or self._key[axis]
            self._pressed_ticks[axis] += bool(value)
        steering, throttle = (min(left / fade, 1.0) for left in self._left)
        return steering, throttle

    def meant(self, given: Input, proposed: Action) -> Action:
        """What the teacher is taken to want, with the gaps between their taps filled in.

        A tap nudges the learner, so the learner's own action fills a gap and a bend goes on being
        steered. Only once the teacher has insisted on the opposite key does a gap mean zero.
        """
        if given.hold or self._granted >= 0:
            return given.action
        steering, throttle = (
            value or (0.0 if own * key < 0 and pressed >= ticks(insisted_s) else own)
            for value, own, key, pressed, insisted_s in zip(
                given.action, proposed, self._key, self._pressed_ticks, INSISTED_S, strict=True
            )
        )
        return steering, throttle


class Handover(Rule):
    """The policy drives at first, and from a set moment the teacher does."""

    def __init__(self, after_s: float) -> None:
        self.ticks_left = ticks(after_s)

    def __call__(self, given: Input) -> Control:
        self.ticks_left -= 1
        return POLICY if self.ticks_left >= 0 else TEACHER


class BetaMixture(Rule):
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
