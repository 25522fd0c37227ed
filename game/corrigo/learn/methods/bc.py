"""Behaviour cloning (Pomerleau, "ALVINN", 1988): the teacher drives, and the policy copies.

The labels cover only the states that the teacher reaches.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

from corrigo.learn.methods.base import Episode, Method, PlayMode, RoundContext
from corrigo.run.control import teacher_drives
from corrigo.store.lines import Mode


@dataclass(frozen=True)
class BehaviourCloning(Method):
    name = "bc"
    recorded_as: ClassVar[Mode | None] = "record"
    needs_policy = False
    rewinds = True
    play: ClassVar[PlayMode | None] = PlayMode(
        "record",
        "Record",
        "{drive} a lap for it to copy",
        "{how} The learner will copy your lap, so clean beats fast.",
        (("← →", "{steer}"), ("↑ ↓", "{up_down}"), ("rewind", "rewind"), ("E", "erase 5 s"),
         ("B", "back on track")),
        then="correct",
    )  # fmt: skip

    def episodes(self, context: RoundContext) -> Iterator[Episode]:
        for world, start, seconds in context.turns():
            yield Episode(context.run(world, start, teacher_drives, "drive", policy=False), seconds)


@dataclass(frozen=True)
class Editing(BehaviourCloning):
    """Retraining after a recording was dropped, restored or erased. It collects nothing."""

    name = "edit"
